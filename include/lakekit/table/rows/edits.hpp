// The row-level steps that `write` shares with `delete_rows` and `upsert`. They stage actions and do not commit.
#pragma once

#include "lakekit/data/batch.hpp"
#include "lakekit/expr/expr.hpp"

namespace lakekit {
class Transaction;

namespace detail::rows {

/// What a step did.
struct RowCounts {
  uint64_t inserted = 0;
  uint64_t updated = 0;
  uint64_t deleted = 0;
  uint64_t ignored = 0;        ///< Input rows that lost to a later one.
  uint64_t copied = 0;         ///< Unchanged rows that were written again.
  uint64_t files_opened = 0;   ///< Data files of which anything was read.
  bool wrote_changes = false;  ///< `cdc` actions were staged, so every other change in the commit needs them too.
};

/// Takes out the rows where `where` is true. Files that match whole go unread; the others are rewritten, or get a
/// deletion vector. Records the read for conflict checks.
Result<RowCounts> delete_matching(Transaction& transaction, const Expr& where);

/// Adds whole rows to a keyed table: each key ends up once, with its greatest ordering value. `input` is raw: this
/// conforms and checks it.
Result<RowCounts> write_keyed(Transaction& transaction, BatchSource& input);

}  // namespace detail::rows
}  // namespace lakekit
