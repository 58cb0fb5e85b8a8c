// Deciding from statistics which containers of rows (files, row groups, pages) a filter can match.
#pragma once

#include <span>

#include "lakekit/detail/expr/bound.hpp"

namespace lakekit::detail {

/// What is known of one column, with a row for each container. A null row means "unknown", and so does a column left
/// default-constructed. Bounds may be loose but must be true: the source widens a cut string, a rounded timestamp or a
/// foreign decimal, and drops what it distrusts. NaN bounds, and a `min` above `max`, are ignored here.
struct ColumnStatistics {
  Column min = {};         ///< Of the column's type, or one that converts to it exactly.
  Column max = {};         ///< Likewise.
  Column null_count = {};  ///< int64.
  Column nan_count = {};   ///< int64. Where unknown, a float column may hold NaN beyond its `max`.
  /// Each container has one value, as in a partition column. `min` holds it, and a null row means NULL; the other
  /// members are not looked at. Any expression over such columns is evaluated exactly.
  bool constant = false;
};

/// Statistics of some containers, fetched only for the columns that a filter names.
class StatisticsSource {
 public:
  virtual ~StatisticsSource() = default;

  /// How many containers there are.
  virtual size_t size() const = 0;
  /// The rows in each, as int64; unknown where null or left default-constructed.
  virtual Result<Column> row_counts() = 0;
  /// Called at most once for each column by one `prune`. `path` is a `FieldPath` in the schema that the filter was
  /// bound to, and `type` is the type there, which may be nested.
  virtual Result<ColumnStatistics> statistics(std::span<const size_t> path, const Type& type) = 0;
};

/// Two bitmaps with a bit for each container, padded with zeros to whole 64-bit words.
struct Verdicts {
  Buffer may_match = {};  ///< Clear: the filter is true for no row.
  Buffer all_match = {};  ///< Set: it is true for every row. Implies `may_match`.
};

Result<Verdicts> prune(const BoundExpr& filter, StatisticsSource& source);

}  // namespace lakekit::detail
