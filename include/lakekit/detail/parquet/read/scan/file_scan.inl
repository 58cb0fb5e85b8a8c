// Scanning a list of Parquet files as one table.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/parquet/read/run/pipeline.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"

namespace lakekit::detail {
namespace scan {

inline Result<std::optional<pq_read::Input>> open_next(const FileScan& files) {
  LAKEKIT_TRY(std::optional<ScanFile> next, files.next_file());
  if (!next) return std::nullopt;
  assert(next->constants.size() == files.constant_columns.size());
  if (!next->file) {
    LAKEKIT_TRY(next->file, files.storage->open(next->path, next->size));
  }
  LAKEKIT_TRY(auto file, pq_read::File::open(std::move(next->file)));
  if (files.with_positions) next->constants.emplace_back(next->number);
  const auto& deleted = next->deleted;
  if (deleted && !deleted->empty() && deleted->maximum() >= file->rows()) {
    return fail(Errc::corrupt, file->path(), ": its deletion vector names row ", deleted->maximum(), ", and it has ",
                file->rows(), " rows");
  }
  return pq_read::Input{std::move(file), std::move(next->constants), deleted && !deleted->empty() ? deleted : nullptr,
                        std::move(next->only)};
}

}  // namespace scan

LAKEKIT_INLINE std::function<Result<std::optional<ScanFile>>()> each_file(std::vector<ScanFile> files) {
  return [files = std::move(files), next = size_t{0}]() mutable -> Result<std::optional<ScanFile>> {
    if (next == files.size()) return std::nullopt;
    return std::move(files[next++]);
  };
}

LAKEKIT_INLINE Result<Scan> scan_files(FileScan files, const ScanOptions& options) {
  const pq_read::Shape shape{files.schema,           files.physical,       files.match_by_id,
                             files.constant_columns, files.with_positions, files.no_columns};
  const ScanMetrics metrics = files.metrics;
  return pq_read::start_scan(
      shape, options, [files = std::move(files)] { return scan::open_next(files); }, metrics);
}

LAKEKIT_INLINE Result<uint64_t> count_files(FileScan files, const ScanOptions& options) {
  files.no_columns = true;
  files.with_positions = false;
  return pq_read::count_rows(
      scan_files(std::move(files), {.where = options.where, .limit = options.limit, .resources = options.resources}));
}

}  // namespace lakekit::detail
