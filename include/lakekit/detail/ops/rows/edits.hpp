// The row-level steps that several operations share. They stage actions and do not commit.
#pragma once

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/api/table/transaction.hpp"

namespace lakekit::detail::rows {

/// Takes out the rows where `where` is true. Files that match whole go unread; the others are rewritten, or get a
/// deletion vector. Records the read for conflict checks.
Result<RowCounts> delete_matching(Transaction& transaction, const Expr& where, bool previews = false);

/// Adds whole rows to a keyed table: each key ends up once, with its greatest ordering value. `input` is raw: this
/// conforms and checks it. With `only_new_keys`, a row that would replace a stored one, or come too late, is an error.
Result<RowCounts> write_keyed(Transaction& transaction, BatchSource& input, std::optional<Compression> compression,
                              bool only_new_keys);

/// Runs `edit` in a transaction that is then dropped.
Result<RowReport> preview(Table& table, const std::function<Result<RowCounts>(Transaction&)>& edit);

}  // namespace lakekit::detail::rows
