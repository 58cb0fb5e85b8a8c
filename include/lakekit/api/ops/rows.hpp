// Changing rows: upsert, update and delete.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What an operation did to rows.
struct RowCounts {
  uint64_t inserted = 0;      ///< New rows.
  uint64_t updated = 0;       ///< Stored rows that got new values.
  uint64_t deleted = 0;       ///< Stored rows that went.
  uint64_t ignored = 0;       ///< Input rows that changed nothing, such as those that lost to a later one.
  uint64_t copied = 0;        ///< Unchanged rows that were written again.
  uint64_t files_opened = 0;  ///< Data files of which anything was read.
};

/// The same, once committed.
struct RowReport : RowCounts {
  Version version = -1;  ///< The last commit made, or the table's version if there was none to make.
  uint64_t commits = 0;  ///< 0 if nothing changed, or the `TxnId` had been committed before.
  bool stopped = false;  ///< True if `CommitOptions::stop` ended it before the input did.
};

/// Deletes the rows where `where` is true; an empty one deletes them all. A file whose partition values or statistics
/// show that all its rows match goes unread. After a conflict it runs again on the rival's version.
Result<RowReport> delete_rows(Table& table, const Expr& where);
/// The same as a step of a transaction, which after a failure is as it was before the call.
Result<RowCounts> delete_rows(Transaction& transaction, const Expr& where);

/// Replaces the partitions that `rows` has rows for, and keeps the others, in one commit. It is `Table::write` in all
/// else, and `options` set no `mode` and no `replace_where`.
Result<WriteReport> overwrite_partitions(Table& table, BatchSource& rows, const WriteOptions& options = {},
                                         const std::optional<TxnId>& txn = std::nullopt);
/// The same for `LAKEKIT_FIELDS` structs.
template <StructRange Rows>
Result<WriteReport> overwrite_partitions(Table& table, const Rows& rows, const WriteOptions& options = {},
                                         const std::optional<TxnId>& txn = std::nullopt) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return overwrite_partitions(table, source, options, txn);
}

/// `{col("celsius"), col("celsius") + 0.5}`.
struct Assignment {
  Expr target = {};  ///< A column, or a field of a struct.
  Expr value = {};   ///< It sees the row as it was before any assignment. A constant is `Expr(1)`.
};

/// Changes the rows where `where` is true. A row whose partition value changes moves; a row's key cannot change.
Result<RowReport> update(Table& table, const std::vector<Assignment>& set, const Expr& where = {});
/// The same as a step of a transaction.
Result<RowCounts> update(Transaction& transaction, const std::vector<Assignment>& set, const Expr& where = {});

/// Counts the rows that `update` would change, and writes nothing.
Result<RowReport> preview_update(Table& table, const std::vector<Assignment>& set, const Expr& where = {});
/// Counts the rows that `delete_rows` would delete, and writes nothing.
Result<RowReport> preview_delete(Table& table, const Expr& where);

/// Options of `upsert`. Input columns are matched by name.
///
/// An input column `_unchanged`, a list of strings, is not stored: it names the columns that a row leaves as they are.
struct UpsertOptions {
  /// Creates a missing table, and gives a key and an ordering column to one that has none.
  TableDefinition definition = {};
  bool partial = false;  ///< Columns that the input lacks keep their values, instead of becoming null.
  /// An input column that is not stored, and holds `I` or `U` to upsert the row, or `D` to delete its key. A null or
  /// empty one upserts. `K` follows a `D`, and takes its `_unchanged` columns from the row that was deleted.
  std::string op_column = {};
  bool merge_schema = false;  ///< Add input columns and struct fields that the table lacks, as nullable.
};

/// Leaves one row for each key of `rows`: the one with the greatest ordering value, of the input's and the table's, and
/// on a tie the later one. Deleted keys are remembered for a while, so that a late row does not bring them back.
/// After a conflict it runs again on the rival's version, without reading `rows` again.
Result<RowReport> upsert(Table& table, BatchSource& rows, const UpsertOptions& options = {},
                         const CommitOptions& commits = {});
/// The same as a step of a transaction, which after a failure is as it was before the call.
Result<RowCounts> upsert(Transaction& transaction, BatchSource& rows, const UpsertOptions& options = {});

/// The same for a span or vector of `LAKEKIT_FIELDS` structs.
template <class Rows, class Row = typename Rows::value_type>
Result<RowReport> upsert(Table& table, const Rows& rows, const UpsertOptions& options = {},
                         const CommitOptions& commits = {}) {
  StructSource<Row> source(rows);
  return upsert(table, source, options, commits);
}

/// The same for a C array of them.
template <class Row, size_t count>
Result<RowReport> upsert(Table& table, const Row (&rows)[count], const UpsertOptions& options = {},
                         const CommitOptions& commits = {}) {
  return upsert(table, std::span<const Row>(rows), options, commits);
}

/// The same as a step of a transaction.
template <StructRange Rows>
Result<RowCounts> upsert(Transaction& transaction, const Rows& rows, const UpsertOptions& options = {}) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return upsert(transaction, source, options);
}

}  // namespace lakekit
