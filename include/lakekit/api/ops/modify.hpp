// Deleting and updating rows by expression.
#pragma once

#include <string>
#include <vector>

#include "lakekit/table/rows/report.hpp"
#include "lakekit/table/table.hpp"

namespace lakekit {

/// Deletes the rows where `where` is true; an empty one deletes them all. A file whose partition values or statistics
/// show that all its rows match goes unread. After a conflict it runs again on the rival's version.
Result<RowReport> delete_rows(Table& table, const Expr& where);
/// The same as a step of a transaction, which after a failure is as it was before the call.
Result<RowCounts> delete_rows(Transaction& transaction, const Expr& where);

/// `{col("celsius"), col("celsius") + 0.5}`.
struct Assignment {
  Expr target = {};  ///< A column, or a field of a struct.
  Expr value = {};   ///< It sees the row as it was before any assignment. A constant is `Expr(0)`.
};

/// Changes the rows where `where` is true. A row whose partition value changes moves; a row's key cannot change.
Result<RowReport> update(Table& table, const std::vector<Assignment>& set, const Expr& where = {});
/// The same as a step of a transaction.
Result<RowCounts> update(Transaction& transaction, const std::vector<Assignment>& set, const Expr& where = {});

}  // namespace lakekit
