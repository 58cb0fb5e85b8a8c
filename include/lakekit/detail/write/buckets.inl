// Sorting more rows than fit in memory into numbered buckets.
//
// Rows gather in runs small enough for the cache, and a full run is ordered by bucket. When the runs fill the memory,
// each bucket's rows go to the spill file in segments, each of which starts with the place of the one before it.
#pragma once

#include <algorithm>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/write/buckets.hpp"
#include "lakekit/detail/write/spill_format.hpp"

namespace lakekit::detail::writing {

struct Buckets::State {
  using Take = std::function<Status(const Batch&)>;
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
    for (const RowRange& range : ranges) {
      if (range.id >= buckets.size()) buckets.resize(size_t{range.id} + 1);
      buckets[range.id].rows += range.count;
    }
    held_bytes += byte_size(ordered) + ranges.capacity() * sizeof(RowRange);
    runs.push_back({std::move(ordered), std::move(ranges)});
    return {};
  }

  /// The bucket's rows that are in memory, joined into batches of a useful size.
  Status gather(uint32_t bucket, const Take& take) {
    const auto hand_over = [&]() -> Status {
      LAKEKIT_TRY(const Batch rows, builder->finish());
      return take(rows);
    };
    for (const Run& run : runs) {
      const auto range = std::partition_point(run.ranges.begin(), run.ranges.end(),
                                              [&](const RowRange& other) { return other.id < bucket; });
      if (range == run.ranges.end() || range->id != bucket) continue;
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
    LAKEKIT_CHECK(pack_batch(rows, unwritten));
    bucket.last_segment = {spill_file->size() + start, unwritten.size() - start};
    return unwritten.size() >= run_bytes() / 4 ? write_out() : Status();
  }

  Status spill() {
    if (!spill_file) {
      LAKEKIT_TRY(spill_file, storage->create_spill(folder));
    }
    for (uint32_t id = 0; id < buckets.size(); ++id) {
      LAKEKIT_CHECK(gather(id, [&](const Batch& rows) { return add_segment(buckets[id], rows); }));
    }
    runs.clear();
    held_bytes = 0;
    return write_out();
  }

  Status read_segments(ByteRange last, const Take& take) const {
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
    // The open run and its copy need room too.
    if (state.held_bytes + 3 * state.run_bytes() > state.memory_bytes) LAKEKIT_CHECK(state.spill());
  }
  return {};
}

LAKEKIT_INLINE uint64_t Buckets::rows_in(uint32_t bucket) const {
  const State& state = *state_;
  const uint32_t* open = state.open_ids.as<uint32_t>();
  const auto unsorted = std::count(open, open + state.open_ids.size() / sizeof(uint32_t), bucket);
  return static_cast<uint64_t>(unsorted) + (bucket < state.buckets.size() ? state.buckets[bucket].rows : 0);
}

LAKEKIT_INLINE Status Buckets::drain(uint32_t bucket, const std::function<Status(const Batch&)>& take) {
  State& state = *state_;
  LAKEKIT_CHECK(state.close_run());
  if (rows_in(bucket) == 0) return {};
  LAKEKIT_CHECK(state.read_segments(std::exchange(state.buckets[bucket], {}).last_segment, take));
  return state.gather(bucket, take);
}

}  // namespace lakekit::detail::writing
