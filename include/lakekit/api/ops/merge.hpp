// Merging an input into a table, as SQL's MERGE does.
#pragma once

#include <string_view>
#include <vector>

#include "lakekit/api/ops/rows.hpp"

namespace lakekit {

/// One WHEN clause. In its expressions `t.x` is a column of the table, and `s.x` one of the input.
struct MergeClause {
  /// The rows that a clause is about.
  enum class Rows : uint8_t {
    matched,                ///< A row of the table, with the input row that matches it.
    not_matched,            ///< An input row that matches none.
    not_matched_by_source,  ///< A row of the table that no input row matches.
  };
  /// `insert` is for `not_matched`, and the others are for the other two.
  enum class Action : uint8_t { update, remove, insert };

  Rows rows = Rows::matched;
  Expr condition = {};  ///< Only the last clause for its rows may go without.
  Action action = Action::update;
  std::vector<Assignment> set = {};  ///< None is `*`: each column that the input has too.

  /// Reads what follows WHEN in Spark's MERGE: `MATCHED AND s.seen > t.seen THEN UPDATE SET *`.
  static Result<MergeClause> parse(std::string_view sql);
};

/// What `merge` does.
struct MergeOptions {
  Expr on = {};                        ///< True of a row of the table and an input row that match: `t.id = s.id`.
  std::vector<MergeClause> when = {};  ///< A row takes the first clause that applies to it.
  bool merge_schema = false;           ///< Add the input's columns that a clause sets and the table lacks.
};

/// Updates, deletes and inserts rows as the clauses say. The table needs no key. Several input rows that match one row
/// of the table are an error, unless it makes no difference which of them counts. After a conflict it runs again on
/// the rival's version, without reading `rows` again.
Result<RowReport> merge(Table& table, BatchSource& rows, const MergeOptions& options,
                        const CommitOptions& commits = {});
/// The same as a step of a transaction, which after a failure is as it was before the call.
Result<RowCounts> merge(Transaction& transaction, BatchSource& rows, const MergeOptions& options);
/// The same for `LAKEKIT_FIELDS` structs.
template <StructRange Rows>
Result<RowReport> merge(Table& table, const Rows& rows, const MergeOptions& options,
                        const CommitOptions& commits = {}) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return merge(table, source, options, commits);
}
/// The same for them as a step of a transaction.
template <StructRange Rows>
Result<RowCounts> merge(Transaction& transaction, const Rows& rows, const MergeOptions& options) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return merge(transaction, source, options);
}

/// Counts the rows that `merge` would change, and writes nothing.
Result<RowReport> preview_merge(Table& table, BatchSource& rows, const MergeOptions& options);
/// The same for `LAKEKIT_FIELDS` structs.
template <StructRange Rows>
Result<RowReport> preview_merge(Table& table, const Rows& rows, const MergeOptions& options) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return preview_merge(table, source, options);
}

}  // namespace lakekit
