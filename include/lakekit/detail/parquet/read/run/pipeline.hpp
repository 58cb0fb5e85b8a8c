// What is inside a `Scan`.
#pragma once

#include <memory>
#include <optional>

#include "lakekit/detail/parquet/read/run/lanes.hpp"

namespace lakekit::detail::pq_read {

class Pipeline {
 public:
  Pipeline(Plan plan, InputSource inputs, const ScanMetrics& metrics);
  Pipeline(Pipeline&&) = delete;

  const Schema& schema() const { return plan_.output_schema; }
  const ScanMetrics& metrics() const { return metrics_; }
  Result<const Batch*> next();
  std::string place_of(size_t row) const;

 private:
  Result<const Unit*> next_on_this_thread();
  Result<const Batch*> next_batch();

  Plan plan_;
  Planner planner_;
  ScanMetrics metrics_;
  Status failure_;
  Slice slice_;
  Batch batch_;
  const Unit* source_ = nullptr;  // of the batch

  std::optional<Unit> unit_;
  std::optional<GroupReader> reader_;
  std::optional<Lanes> lanes_;
};

/// `metrics` is where the counts start.
Result<Scan> start_scan(const Shape& shape, const ScanOptions& options, InputSource inputs, const ScanMetrics& metrics);

/// Starts a scan of one file, as it is.
Result<Scan> scan_file(std::shared_ptr<const File> file, const ScanOptions& options, bool no_columns);

/// Runs a scan to its end.
Result<uint64_t> count_rows(Result<Scan> scan);

}  // namespace lakekit::detail::pq_read
