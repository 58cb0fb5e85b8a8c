// What datasets have in common, and a Parquet file as one.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/query/dataset.hpp"
#include "lakekit/detail/parquet/read/run/pipeline.hpp"

namespace lakekit {

LAKEKIT_INLINE Result<DatasetTotals> Dataset::totals() const {
  LAKEKIT_TRY(const std::vector<DataFile> all, files());
  DatasetTotals totals{.files = all.size()};
  for (const DataFile& file : all) totals.bytes += file.size;
  return totals;
}

LAKEKIT_INLINE Result<std::vector<HistoryEntry>> Dataset::history() const {
  return detail::fail(Errc::invalid_argument, "a Parquet file has no history; give a table's folder");
}

namespace detail {
namespace scan {

class ParquetDataset final : public Dataset {
 public:
  ParquetDataset(Location location, ParquetReader reader)
      : location_(std::move(location)), reader_(std::move(reader)) {}

  const Schema& schema() const override { return reader_.schema(); }
  Version version() const override { return 0; }
  std::vector<std::string> partition_columns() const override { return {}; }
  Properties properties() const override { return reader_.metadata(); }

  Properties details() const override {
    return {{"format", "parquet"}, {"created_by", reader_.file()->metadata().created_by}};
  }

  Result<std::vector<DataFile>> files() const override {
    LAKEKIT_TRY(const std::optional<FileInfo> info, location_.storage->stat(location_.path));
    return std::vector<DataFile>{{.path = location_.path,
                                  .size = reader_.file()->source().size(),
                                  .rows = reader_.rows(),
                                  .modified = info ? info->modified : Timestamp()}};
  }

  Result<Scan> scan(const ScanOptions& options) const override { return reader_.scan(options); }

  Result<uint64_t> count(const ScanOptions& options) const override {
    const ScanOptions rows_only{.where = options.where, .limit = options.limit, .resources = options.resources};
    return pq_read::count_rows(pq_read::scan_file(reader_.file(), rows_only, true));
  }

 private:
  Location location_;
  ParquetReader reader_;
};

}  // namespace scan

LAKEKIT_INLINE Result<std::unique_ptr<Dataset>> open_parquet_dataset(const Location& location,
                                                                     const Resources& resources) {
  LAKEKIT_TRY(auto source, location.storage->open(location.path));
  LAKEKIT_TRY(ParquetReader reader, ParquetReader::open(std::move(source), {.resources = resources}));
  return std::make_unique<scan::ParquetDataset>(location, std::move(reader));
}

}  // namespace detail
}  // namespace lakekit
