// A merge's expressions, bound to the columns of a table and an input.
//
// They are evaluated on joint rows: the table's columns as `t.x`, then the input's as `s.x`. Only the columns that are
// needed are filled in.
#pragma once

#include <vector>

#include "lakekit/api/ops/merge.hpp"
#include "lakekit/detail/ops/rows/assigner.hpp"

namespace lakekit::detail::merging {

/// Refuses an action that does not suit the clause's rows.
Status check_action(const MergeClause& clause);
/// The input's columns that some clause stores.
Schema stored_input(const MergeOptions& options, const Schema& input);

/// A bound clause.
struct Step {
  MergeClause::Action action = MergeClause::Action::remove;
  BoundExpr condition = {};
  rows::Assigner assigner = {};        ///< Of an update.
  Schema inserted = {};                ///< Of an insert: the columns that it gives,
  std::vector<BoundExpr> values = {};  ///< and their values.
};

/// What the join needs of the table, or of the input. Columns are positions in a joint row, and ascend.
struct Side {
  std::vector<BoundExpr> keys = {};      ///< What ON equates with the other side's; a constant if there is nothing.
  std::vector<size_t> key_columns = {};  ///< What they are computed from.
  std::vector<size_t> on_columns = {};   ///< All that ON names of this side, which name a row in a message.
  std::vector<size_t> columns = {};      ///< Those, and what the MATCHED clauses need.
};

struct Plan {
  static Result<Plan> make(const Snapshot& table, const Schema& input, const MergeOptions& options);

  /// A joint batch that has the first columns of `rows` at `columns`.
  Batch spread(std::span<const Column> rows, size_t count, std::span<const size_t> columns) const;
  /// The table's names for some of its columns.
  std::vector<std::string> names(std::span<const size_t> columns) const;

  Schema table = {};
  Schema joint = {};
  Side target = {};
  Side source = {};
  std::vector<Expr> stored_keys = {};   ///< `target.keys`, in the table's own names.
  std::vector<bool> null_matches = {};  ///< For each key, whether it is compared with `<=>`.
  Expr stored_filter = {};              ///< What ON demands of the table's row alone, in the table's own names.
  BoundExpr rest = {};                  ///< What else it demands.

  std::vector<Step> matched = {};
  std::vector<Step> not_matched = {};
  std::vector<Step> by_source = {};
  std::vector<size_t> by_source_columns = {};
  /// True at least of the rows that a NOT MATCHED BY SOURCE clause may take, in the table's own names.
  Expr by_source_filter = {};
  writing::RowChecks checks = {};
};

}  // namespace lakekit::detail::merging
