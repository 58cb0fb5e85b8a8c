// Inserting, updating and deleting rows by key.
#pragma once

#include <string>

#include "lakekit/table/rows/report.hpp"
#include "lakekit/table/table.hpp"

namespace lakekit {

/// Options of `upsert`. Input columns are matched by name.
///
/// An input column `_unchanged`, a list of strings, is not stored: it names the columns that a row leaves as they are.
struct UpsertOptions {
  /// Creates a missing table, and gives a key and an ordering column to one that has none.
  TableDefinition definition = {};
  bool partial = false;  ///< Columns that the input lacks keep their values, instead of becoming null.
  /// An input column that is not stored, and holds `I` or `U` to upsert the row, or `D` to delete its key.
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

}  // namespace lakekit
