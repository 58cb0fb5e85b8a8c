// Sorting more rows than fit in memory into numbered buckets.
//
// Rows gather in runs small enough for the cache, and a full run is ordered by bucket. When the runs fill the memory,
// each bucket's rows go to the spill file in segments, each of which starts with the place of the one before it.
#pragma once

#include <algorithm>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::writing {

/// Every part of a packed column starts at a multiple of this.
inline constexpr size_t packed_alignment = 8;

struct PackedColumn {
  uint32_t length;
  uint32_t null_count;
  uint32_t validity_bytes;
  uint32_t offset_bytes;
  uint64_t value_bytes;
};

constexpr size_t packed_size(size_t bytes) {
  return (bytes + packed_alignment - 1) / packed_alignment * packed_alignment;
}

inline Status pack_bytes(Bytes bytes, Buffer& out) {
  constexpr uint8_t zeros[packed_alignment] = {};
  LAKEKIT_CHECK(out.append(bytes));
  return out.append({zeros, packed_size(bytes.size()) - bytes.size()});
}

inline Status pack_column(const Column& column, Buffer& out) {
  const PackedColumn header{static_cast<uint32_t>(column.length), static_cast<uint32_t>(column.null_count),
                            static_cast<uint32_t>(column.validity.size()), static_cast<uint32_t>(column.offsets.size()),
                            column.values.size()};
  LAKEKIT_CHECK(pack_bytes({reinterpret_cast<const uint8_t*>(&header), sizeof header}, out));
  for (const Buffer* part : {&column.validity, &column.offsets, &column.values}) {
    LAKEKIT_CHECK(pack_bytes(part->bytes(), out));
  }
  for (const Column& child : column.children) LAKEKIT_CHECK(pack_column(child, out));
  return {};
}

inline Column unpack_column(const Type& type, const Buffer& packed, size_t& offset) {
  const auto next = [&](size_t bytes) {
    return packed.slice(std::exchange(offset, offset + packed_size(bytes)), bytes);
  };
  const auto header = load<PackedColumn>(next(sizeof(PackedColumn)).data());
  Column column{.type = type, .length = header.length, .null_count = header.null_count};
  column.validity = next(header.validity_bytes);
  column.offsets = next(header.offset_bytes);
  column.values = next(static_cast<size_t>(header.value_bytes));
  for (const Field& field : type.fields()) column.children.push_back(unpack_column(field.type, packed, offset));
  return column;
}

/// The batch shares the memory of `packed`.
inline Batch unpack_batch(const Schema& schema, const Buffer& packed, size_t offset) {
  Batch batch{.schema = schema};
  for (const Field& field : schema.fields()) batch.columns.push_back(unpack_column(field.type, packed, offset));
  batch.rows = batch.columns[0].length;
  return batch;
}

struct Buckets::State {
  struct Bucket {
    uint64_t rows = 0;
    ByteRange last_segment = {};
  };
  struct Run {
    Batch rows;
    std::vector<RowRange> ranges;
  };

  std::shared_ptr<Storage> storage;
  std::string folder;
  size_t memory_bytes;
  std::vector<Bucket> buckets = {};
  std::optional<BatchBuilder> builder = std::nullopt;
  Buffer open_ids = {};
  std::vector<Run> runs = {};
  size_t held_bytes = 0;
  uint32_t first_held = UINT32_MAX;  // no lower bucket has rows in `runs`
  std::unique_ptr<SpillFile> spill_file = nullptr;
  Buffer unwritten = {};

  size_t run_bytes() const { return std::clamp<size_t>(memory_bytes / 8, 1, 2 << 20); }

  Status close_run() {
    if (open_ids.empty()) return {};
    Buffer order;
    std::vector<uint32_t> counts;
    const size_t count = open_ids.size() / sizeof(uint32_t);
    LAKEKIT_TRY(auto ranges, group_rows({open_ids.as<uint32_t>(), count}, order, counts));
    open_ids.truncate(0);
    LAKEKIT_TRY(const Batch rows, builder->finish());
    LAKEKIT_TRY(Batch ordered, take(rows, {order.as<uint32_t>(), count}));
    hold({std::move(ordered), std::move(ranges)});
    return {};
  }

  void hold(Run run) {
    for (const RowRange& range : run.ranges) {
      if (range.id >= buckets.size()) buckets.resize(size_t{range.id} + 1);
      buckets[range.id].rows += range.count;
    }
    held_bytes += byte_size(run.rows) + run.ranges.capacity() * sizeof(RowRange);
    first_held = std::min(first_held, run.ranges[0].id);
    runs.push_back(std::move(run));
  }

  /// The open run and its copy need room too.
  Status spill_if_full() { return held_bytes + 3 * run_bytes() > memory_bytes ? spill() : Status(); }

  /// The bucket's rows that are in memory, joined into batches of a useful size.
  Status gather(uint32_t bucket, const TakeBatch& take) {
    const auto hand_over = [&]() -> Status {
      LAKEKIT_TRY(const Batch rows, builder->finish());
      return take(rows);
    };
    for (const Run& run : runs) {
      const auto range = std::partition_point(run.ranges.begin(), run.ranges.end(),
                                              [&](const RowRange& other) { return other.id < bucket; });
      if (range == run.ranges.end() || range->id != bucket) continue;
      if (run.ranges.size() == 1 && builder->size() == 0) {
        LAKEKIT_CHECK(take(run.rows));
        continue;
      }
      builder->append_rows(run.rows, range->start, range->count);
      if (builder->byte_size() >= run_bytes() / 4) LAKEKIT_CHECK(hand_over());
    }
    return builder->size() == 0 ? Status() : hand_over();
  }

  Status write_out() {
    LAKEKIT_CHECK(spill_file->append(unwritten.bytes()));
    unwritten.truncate(0);
    return {};
  }

  Status add_segment(Bucket& bucket, const Batch& rows) {
    const size_t start = unwritten.size();
    LAKEKIT_CHECK(unwritten.append({reinterpret_cast<const uint8_t*>(&bucket.last_segment), sizeof(ByteRange)}));
    for (const Column& column : rows.columns) {
      LAKEKIT_TRY(const Column plain, without_dictionaries(column));
      LAKEKIT_CHECK(pack_column(plain, unwritten));
    }
    bucket.last_segment = {spill_file->size() + start, unwritten.size() - start};
    return unwritten.size() >= run_bytes() / 4 ? write_out() : Status();
  }

  Status spill() {
    if (!spill_file) {
      LAKEKIT_TRY(spill_file, storage->create_spill(folder));
    }
    for (uint32_t id = std::exchange(first_held, UINT32_MAX); id < buckets.size(); ++id) {
      LAKEKIT_CHECK(gather(id, [&](const Batch& rows) { return add_segment(buckets[id], rows); }));
    }
    runs.clear();
    held_bytes = 0;
    return write_out();
  }

  Status read_segments(ByteRange last, const TakeBatch& take) const {
    std::vector<ByteRange> segments;
    while (last.size > 0) {
      segments.push_back(last);
      LAKEKIT_CHECK(spill_file->read_into(last.offset, {reinterpret_cast<uint8_t*>(&last), sizeof last}));
    }
    Buffer packed;
    for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
      LAKEKIT_CHECK(spill_file->read(segment->offset, segment->size, packed));
      LAKEKIT_CHECK(take(unpack_batch(builder->schema(), packed, sizeof(ByteRange))));
    }
    return {};
  }
};

LAKEKIT_INLINE Buckets::Buckets(std::shared_ptr<Storage> storage, std::string folder, size_t memory_bytes)
    : state_(new State{std::move(storage), std::move(folder), memory_bytes}) {}
LAKEKIT_INLINE Buckets::Buckets(Buckets&& other) noexcept = default;
LAKEKIT_INLINE Buckets& Buckets::operator=(Buckets&& other) noexcept = default;
LAKEKIT_INLINE Buckets::~Buckets() = default;

LAKEKIT_INLINE Status Buckets::add(const Batch& rows, std::span<const uint32_t> bucket_of) {
  State& state = *state_;
  if (!state.builder) state.builder.emplace(rows.schema);
  const size_t step = rows_within(rows, state.run_bytes() / 2);
  for (size_t start = 0; start < rows.rows; start += step) {
    const auto ids = bucket_of.subspan(start, std::min(step, rows.rows - start));
    state.builder->append_rows(rows, start, ids.size());
    LAKEKIT_CHECK(state.open_ids.append({reinterpret_cast<const uint8_t*>(ids.data()), ids.size_bytes()}));
    if (state.builder->byte_size() + state.open_ids.size() < state.run_bytes()) continue;
    LAKEKIT_CHECK(state.close_run());
    LAKEKIT_CHECK(state.spill_if_full());
  }
  return {};
}

LAKEKIT_INLINE Status Buckets::add_to(uint32_t bucket, const Batch& rows) {
  State& state = *state_;
  if (!state.builder) state.builder.emplace(rows.schema);
  LAKEKIT_CHECK(state.close_run());
  state.hold({rows, {{bucket, 0, static_cast<uint32_t>(rows.rows)}}});
  // Buffers grow by doubling, so a batch may pin twice what it holds.
  state.held_bytes += byte_size(rows) + rows.columns.size() * 512;
  return state.spill_if_full();
}

LAKEKIT_INLINE uint64_t Buckets::rows_in(uint32_t bucket) const {
  const State& state = *state_;
  const uint32_t* open = state.open_ids.as<uint32_t>();
  const auto unsorted = std::count(open, open + state.open_ids.size() / sizeof(uint32_t), bucket);
  return static_cast<uint64_t>(unsorted) + (bucket < state.buckets.size() ? state.buckets[bucket].rows : 0);
}

LAKEKIT_INLINE Status Buckets::read(uint32_t bucket, const TakeBatch& take) {
  State& state = *state_;
  LAKEKIT_CHECK(state.close_run());
  if (rows_in(bucket) == 0) return {};
  LAKEKIT_CHECK(state.read_segments(state.buckets[bucket].last_segment, take));
  return state.gather(bucket, take);
}

}  // namespace lakekit::detail::writing
