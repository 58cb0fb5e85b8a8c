// Turning rows into the data files of a Delta table.
//
// The first few partitions to appear are written as their rows come. The rows of all others wait in buckets, and are
// written one partition at a time at the end.
#pragma once

#include <algorithm>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/write/buckets.hpp"
#include "lakekit/detail/write/data_writer.hpp"

namespace lakekit::detail::writing {

inline constexpr size_t open_partition_bytes = 32 << 20;
// A change feed is written beside the data, and both together must get by with a small process's descriptors.
inline constexpr size_t max_open_partitions = 16;
inline constexpr size_t max_open_feed_partitions = 2;

struct DataWriter::State {
  State(const Snapshot& snapshot, const delta::FileOptions& options)
      : memory(BudgetScope::current()),
        table(snapshot.state().definition),
        location(snapshot.state().location),
        columns(table->schema.size() + options.change_data),
        maker(snapshot.state(), options, partitioned() ? open_partition_bytes : SIZE_MAX) {
    const size_t most = options.change_data ? max_open_feed_partitions : max_open_partitions;
    const size_t affordable = memory_share(most * open_partition_bytes, 4) / open_partition_bytes;
    open.resize(partitioned() ? std::max<size_t>(affordable, 1) : 1);
  }

  bool partitioned() const { return !table->partition_fields.empty(); }

  Status add_partition(const Batch& rows, size_t row) {
    delta::StringMap texts;
    size_t bytes = sizeof texts;
    for (const size_t field : table->partition_fields) {
      const auto& [name, text] =
          texts.emplace_back(table->physical[field].name, delta::partition_text(rows.columns[field].value_at(row)));
      bytes += sizeof texts[0] + name.size() + (text ? text->size() : 0);
    }
    partitions.push_back(std::move(texts));
    return partition_memory.grow(bytes);
  }

  Status write_partitioned(const Batch& rows) {
    LAKEKIT_TRY(const auto ids, places.number(project(rows, table->partition_fields).columns));
    LAKEKIT_TRY(const auto ranges, group_rows(ids, order, counts));
    const std::span<const uint32_t> grouped(order.as<uint32_t>(), rows.rows);
    const Batch stored = maker.stored_columns(rows);
    size_t written = 0;
    for (const RowRange& range : ranges) {
      if (range.id == partitions.size()) LAKEKIT_CHECK(add_partition(rows, grouped[range.start]));
      if (range.id >= open.size()) continue;
      LAKEKIT_TRY(const Batch part,
                  ranges.size() == 1 ? stored : take(stored, grouped.subspan(range.start, range.count)));
      LAKEKIT_CHECK(maker.write(part, partitions[range.id], open[range.id]));
      written += range.count;
    }
    return written == rows.rows ? Status() : set_aside(stored, ids, grouped.subspan(written));
  }

  Status set_aside(const Batch& stored, std::span<const uint32_t> ids, std::span<const uint32_t> rows) {
    if (!waiting) waiting.emplace(location.storage, location.path, memory_share(128 << 20, 5));
    if (rows.size() == stored.rows) return waiting->add(stored, ids);
    std::vector<uint32_t> buckets(rows.size());
    for (size_t index = 0; index < rows.size(); ++index) buckets[index] = ids[rows[index]];
    LAKEKIT_TRY(const Batch part, take(stored, rows));
    return waiting->add(part, buckets);
  }

  Status close_all() {
    if (!partitioned()) return maker.close({}, open[0]);
    for (uint32_t id = 0; id < partitions.size(); ++id) {
      delta::OpenFile& file = open[id < open.size() ? id : 0];
      if (id >= open.size()) {
        LAKEKIT_CHECK(waiting->read(id, [&](const Batch& rows) { return maker.write(rows, partitions[id], file); }));
      }
      LAKEKIT_CHECK(maker.close(partitions[id], file));
    }
    places = DistinctRows(Sameness::partition);
    waiting.reset();
    partitions.clear();
    partition_memory = {};
    return {};
  }

  const std::shared_ptr<MemoryBudget> memory;
  const std::shared_ptr<const delta::Definition> table;
  const delta::TableLocation location;
  const size_t columns;
  delta::FileMaker maker;
  std::vector<delta::OpenFile> open;  // by partition number
  DistinctRows places{Sameness::partition};
  std::vector<delta::StringMap> partitions;
  Reservation partition_memory;
  std::optional<Buckets> waiting;
  Buffer order;
  std::vector<uint32_t> counts;
};

LAKEKIT_INLINE DataWriter::DataWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
LAKEKIT_INLINE DataWriter::DataWriter(DataWriter&& other) noexcept = default;
LAKEKIT_INLINE DataWriter& DataWriter::operator=(DataWriter&& other) noexcept = default;
LAKEKIT_INLINE DataWriter::~DataWriter() = default;

LAKEKIT_INLINE Result<DataWriter> DataWriter::open(const Snapshot& table, const delta::FileOptions& options) {
  const BudgetScope scope(options.resources.memory);
  if (options.compression) LAKEKIT_CHECK(check_can_compress(*options.compression));
  const delta::Definition& definition = *table.state().definition;
  if (definition.partition_fields.size() == definition.schema.size()) {
    return fail(Errc::invalid_argument, table.state().location.path,
                ": every column is a partition column, which leaves none for the files; partition by fewer");
  }
  return DataWriter(std::make_unique<State>(table, options));
}

LAKEKIT_INLINE Status DataWriter::write(const Batch& rows) {
  State& state = *state_;
  const BudgetScope scope(state.memory);
  if (rows.columns.size() != state.columns) {
    return fail(Errc::invalid_argument, "a batch has ", rows.columns.size(), " columns, and the table ", state.columns);
  }
  if (rows.rows == 0) return {};
  if (!state.partitioned()) return state.maker.write(state.maker.stored_columns(rows), {}, state.open[0]);
  constexpr size_t step = 8 * default_batch_rows;
  for (size_t start = 0; start < rows.rows; start += step) {
    LAKEKIT_TRY(const Batch part, slice(rows, start, std::min(step, rows.rows - start)));
    LAKEKIT_CHECK(state.write_partitioned(part));
  }
  return {};
}

LAKEKIT_INLINE Result<std::vector<delta::AddFile>> DataWriter::finish() {
  const BudgetScope scope(state_->memory);
  LAKEKIT_CHECK(state_->close_all());
  return state_->maker.hand_over();
}

LAKEKIT_INLINE delta::FileMaker& DataWriter::maker() {
  return state_->maker;
}

}  // namespace lakekit::detail::writing
