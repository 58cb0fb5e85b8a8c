// Columns of statistics, from the JSON in `add.stats`.
#pragma once

#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/expr/pruning.hpp"

namespace lakekit::detail::snapshot {

/// `record_count` for a string column, as int64.
Result<Column> parse_record_counts(const Column& stats);

/// One leaf's statistics from a string column of JSON, widened so that they are safe to prune with. What is missing or
/// malformed is unknown.
Result<ColumnStatistics> parse_statistics(const Column& stats, const delta::StatisticsLeaf& leaf);

}  // namespace lakekit::detail::snapshot
