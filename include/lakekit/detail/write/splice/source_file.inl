// Reading parts of one data file.
#pragma once

#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/parquet/read/run/pipeline.hpp"
#include "lakekit/detail/write/splice/source_file.hpp"

namespace lakekit::detail::writing {

LAKEKIT_INLINE Batch spread_columns(const Schema& schema, const Batch& columns, std::span<const size_t> positions) {
  Batch rows = {schema, std::vector<Column>(schema.size()), columns.rows};
  for (size_t at = 0; at < positions.size(); ++at) rows.columns[positions[at]] = columns.columns[at];
  return rows;
}

LAKEKIT_INLINE std::vector<size_t> all_columns(const Schema& schema) {
  std::vector<size_t> columns(schema.size());
  std::iota(columns.begin(), columns.end(), size_t{0});
  return columns;
}

LAKEKIT_INLINE Result<SourceFile> SourceFile::open(const delta::TableLocation& location, const delta::Definition& table,
                                                   const delta::AddFile& add, const Resources& resources,
                                                   std::shared_ptr<const RoaringBitmap> gone) {
  LAKEKIT_TRY(ScanFile scanned, snapshot::scan_file_of(location, table, add));
  LAKEKIT_TRY(auto stored, location.storage->open(scanned.path, scanned.size));
  SourceFile source;
  LAKEKIT_TRY(source.file_, pq_read::File::open(std::move(stored)));
  const FileScan scan = snapshot::table_scan(location, table);
  source.table_ = &table;
  source.shape_ = {scan.schema, scan.physical, scan.match_by_id, scan.constant_columns, true, true};
  source.resources_ = resources;
  source.constants_ = std::move(scanned.constants);
  source.constants_.emplace_back(scanned.number);
  if (!gone) gone = scanned.deleted ? scanned.deleted : std::make_shared<const RoaringBitmap>();
  source.gone_ = std::move(gone);
  const pq_read::File& file = *source.file_;
  for (size_t group = 0; group < file.metadata().row_groups.size(); ++group) {
    source.starts_.push_back(source.starts_.back() + file.group_rows(group));
  }
  if (!source.gone_->empty() && source.gone_->maximum() >= file.rows()) {
    return fail(Errc::corrupt, file.path(), ": its deletion vector names row ", source.gone_->maximum(),
                ", and it has ", file.rows(), " rows");
  }
  return source;
}

LAKEKIT_INLINE uint64_t SourceFile::group_bytes(size_t group) const {
  uint64_t bytes = 0;
  for (size_t leaf = 0; leaf < file_->tree().leaves.size(); ++leaf) {
    bytes += static_cast<uint64_t>(file_->chunk({group, leaf}).compressed_size);
  }
  return bytes;
}

LAKEKIT_INLINE Result<delta::StringMap> partition_of(const delta::Definition& table, const delta::AddFile& file) {
  LAKEKIT_TRY(const std::vector<Value> values, delta::partition_values_of(table, file.partition_values));
  delta::StringMap texts;
  for (size_t level = 0; level < table.partition_fields.size(); ++level) {
    texts.emplace_back(table.physical[table.partition_fields[level]].name, delta::partition_text(values[level]));
  }
  return texts;
}

LAKEKIT_INLINE Status SourceFile::read(RoaringBitmap rows, std::span<const size_t> columns,
                                       const TakeRows& take) const {
  if (rows.empty()) return {};
  ScanOptions options = {.resources = resources_};
  for (const size_t column : columns) options.columns.push_back(table_->schema[column].name);
  std::optional<pq_read::Input> input = pq_read::Input{file_, constants_, gone_->empty() ? nullptr : gone_,
                                                       std::make_shared<const RoaringBitmap>(std::move(rows))};
  const auto once = [&]() -> Result<std::optional<pq_read::Input>> { return std::exchange(input, std::nullopt); };
  LAKEKIT_TRY(Scan scan, pq_read::start_scan(shape_, options, once, {}));
  return for_each_batch(scan, [&](const Batch& scanned) {
    Batch spread = spread_columns(table_->schema, scanned, columns);
    return take(spread, {scanned.columns.back().values.as<uint64_t>(), scanned.rows});
  });
}

}  // namespace lakekit::detail::writing
