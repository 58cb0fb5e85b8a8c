// Ruling out row groups and pages before they are read.
#pragma once

#include <vector>

#include "lakekit/detail/expr/pruning.hpp"
#include "lakekit/detail/parquet/read/plan/binding.hpp"

namespace lakekit::detail::pq_read {

struct GroupVerdicts {
  Verdicts verdicts = {};
  std::vector<size_t> leaves = {};  ///< Those whose statistics bear on the filter.
};

/// What the footer says of each row group.
Result<GroupVerdicts> prune_row_groups(const BoundExpr& filter, const BoundFile& bound);

/// False if a Bloom filter shows that the group lacks every value of one of the sets.
Result<bool> bloom_filters_allow(std::span<const EqualitySet> sets, const BoundFile& bound, size_t group,
                                 ScanMetrics& metrics);

/// The rows of a group that the page indexes of `leaves` do not rule out; ascending, and not adjacent.
Result<std::vector<RowRange>> prune_pages(const BoundExpr& filter, const BoundFile& bound, size_t group,
                                          std::span<const size_t> leaves, ScanMetrics& metrics);

}  // namespace lakekit::detail::pq_read
