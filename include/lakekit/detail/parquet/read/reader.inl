// Reading one Parquet file.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/parquet/read/run/pipeline.hpp"

namespace lakekit {

LAKEKIT_INLINE Result<ParquetReader> ParquetReader::open(std::string_view path, const ParquetReadOptions& options) {
  LAKEKIT_TRY(const Location location, open_storage(path, options.storage));
  LAKEKIT_TRY(auto source, location.storage->open(location.path));
  return open(std::move(source), options);
}

LAKEKIT_INLINE Result<ParquetReader> ParquetReader::open(std::shared_ptr<ReadableFile> source,
                                                         const ParquetReadOptions& options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(auto file, detail::pq_read::File::open(std::move(source)));
  return ParquetReader(std::move(file));
}

LAKEKIT_INLINE Result<ParquetReader> ParquetReader::open(Buffer bytes, const ParquetReadOptions& options) {
  return open(detail::file_of(std::move(bytes), "Parquet data in memory"), options);
}

LAKEKIT_INLINE Result<ParquetReader> ParquetReader::open(Bytes bytes, const ParquetReadOptions& options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(Buffer copy, Buffer::copy_of(bytes));
  return open(std::move(copy), options);
}

LAKEKIT_INLINE const Schema& ParquetReader::schema() const {
  return file_->tree().schema;
}

LAKEKIT_INLINE uint64_t ParquetReader::rows() const {
  return file_->rows();
}

LAKEKIT_INLINE Properties ParquetReader::metadata() const {
  return {file_->metadata().key_values.begin(), file_->metadata().key_values.end()};
}

LAKEKIT_INLINE Result<Scan> ParquetReader::scan(const ScanOptions& options) const {
  return detail::pq_read::scan_file(file_, options, false);
}

LAKEKIT_INLINE Result<Scan> ParquetReader::scan_members(const Schema& members, ScanOptions options) const {
  if (options.columns.empty()) {
    for (const Field& member : members.fields()) {
      if (schema().find(member.name)) options.columns.push_back(member.name);
    }
  }
  // A Parquet file does not record the units of durations, and the members do.
  options.where = detail::resolve_against(detail::resolve_against(options.where, schema()), members);
  return scan(options);
}

}  // namespace lakekit
