// Setting borrowed statistics aside.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/snapshot/files/borrowed.hpp"

namespace lakekit::detail::snapshot {

LAKEKIT_INLINE Result<std::vector<uint32_t>> doubted_files(const FileChunk& chunk, const delta::Definition& table,
                                                           const Type& type) {
  std::vector<uint32_t> rows;
  const bool may_mislead = type.is_float() || type.id() == TypeId::decimal || type.layout() == Layout::bytes;
  if (!may_mislead || !table.metadata.created_time) return rows;
  LAKEKIT_TRY(const Column times, chunk.brief_field(AddField::modification_time));
  for (uint32_t row = 0; row < times.length; ++row) {
    if (!times.is_null(row) && times.values.as<int64_t>()[row] < *table.metadata.created_time) rows.push_back(row);
  }
  if (rows.empty()) return rows;
  LAKEKIT_TRY(const Column stats, chunk.brief_field(AddField::stats));
  std::erase_if(rows, [&](uint32_t row) {
    return stats.is_null(row) || delta::statistics_origin(stats.bytes_at(row)) != delta::StatisticsOrigin::unknown;
  });
  return rows;
}

LAKEKIT_INLINE Result<ColumnStatistics> believed_statistics(const FileChunk& chunk, const delta::Definition& table,
                                                            const delta::StatisticsLeaf& leaf) {
  LAKEKIT_TRY(ColumnStatistics known, chunk.statistics(leaf));
  LAKEKIT_TRY(const auto doubted, doubted_files(chunk, table, leaf.type));
  if (doubted.empty()) return known;
  LAKEKIT_TRY(Buffer believed, make_bitmap(known.min.length, true));
  for (const uint32_t row : doubted) set_bit(believed.data(), row, false);
  // A footer's bounds on floats hold, but they leave NaN out.
  const auto in_doubt =
      leaf.type.is_float() ? std::vector{&known.nan_count} : std::vector{&known.min, &known.max, &known.null_count};
  for (Column* column : in_doubt) {
    LAKEKIT_TRY(*column, null_unless(std::move(*column), believed.data()));
  }
  return known;
}

}  // namespace lakekit::detail::snapshot
