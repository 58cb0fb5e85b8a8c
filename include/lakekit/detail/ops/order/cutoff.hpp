// Finding how far the first rows of an order reach, so that a scan can skip the rest.
#pragma once

#include "lakekit/api/query/dataset.hpp"
#include "lakekit/detail/ops/order/sorter.hpp"

namespace lakekit::detail::ordering {

struct Cutoff {
  Expr filter = {};  ///< True at least of the first rows.
  uint64_t files_read = 0;
  uint64_t bytes_read = 0;
};

/// Reads only `key`, the first thing that the rows are ordered by, and of a Delta table only the likeliest files.
/// `options` has a limit.
Result<Cutoff> find_cutoff(const Dataset& dataset, const Expr& key, Direction direction, const ScanOptions& options);

}  // namespace lakekit::detail::ordering
