// Simple questions: summaries of groups of rows, and rows in order.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/query/dataset.hpp"

namespace lakekit {

/// The answer to a question. Its source has been read to the end, and is no longer needed. What did not fit the memory
/// limit waits in the system's temporary folder.
struct Answer {
  std::unique_ptr<BatchSource> rows = nullptr;
  ScanMetrics metrics = {};  ///< What was read of a dataset.
};

/// What `summarize` computes. Each text is SQL: one item or several with commas, each perhaps ending in `AS name`.
struct SummaryOptions {
  /// A row comes out for each combination of these values, in no order: `sensor`, `date_trunc('minute', at) AS minute`.
  /// With none, one row comes out.
  std::vector<std::string> by = {};
  /// `count(*)`, `count(x)`, `min(x)`, `max(x)`, `sum(x)`, `avg(x)`, `min_by(x, y)` or `max_by(x, y)`. A row counts
  /// only if no argument is null. None means `count(*)`.
  std::vector<std::string> compute = {};
  Expr where = {};  ///< Only rows where it is true count.
  Resources resources = {};
};

/// The columns of `by`, then those of `compute`. A file of a Delta table goes unread if the statistics that lakekit
/// computed for it give the answer.
Result<Answer> summarize(const Dataset& dataset, const SummaryOptions& options);
/// The same for any stream.
Result<Answer> summarize(BatchSource& rows, const SummaryOptions& options);

/// The rows of a scan in the order of SQL such as `at DESC, sensor`. As in Spark, a null is least unless `NULLS FIRST`
/// or `NULLS LAST` says otherwise. With a limit, only the files that can hold the first rows are read.
Result<Answer> scan_ordered(const Dataset& dataset, std::string_view order_by, const ScanOptions& options = {});
/// The same for any stream.
Result<Answer> scan_ordered(BatchSource& rows, std::string_view order_by, const ScanOptions& options = {});

}  // namespace lakekit
