// What `upsert`, `update` and `delete_rows` report.
#pragma once

#include "lakekit/data/type.hpp"

namespace lakekit {

/// What an operation did to rows.
struct RowCounts {
  uint64_t inserted = 0;      ///< Rows with a new key.
  uint64_t updated = 0;       ///< Stored rows that got new values.
  uint64_t deleted = 0;       ///< Stored rows that went.
  uint64_t ignored = 0;       ///< Input rows that lost to another with their key, or had nothing to delete.
  uint64_t copied = 0;        ///< Unchanged rows that were written again.
  uint64_t files_opened = 0;  ///< Data files of which anything was read.
};

/// The same, once committed.
struct RowReport : RowCounts {
  Version version = -1;  ///< The last commit made, or the table's version if there was none to make.
  uint64_t commits = 0;  ///< 0 if nothing changed, or the `TxnId` had been committed before.
  bool stopped = false;  ///< True if `CommitOptions::stop` ended it before the input did.
};

}  // namespace lakekit
