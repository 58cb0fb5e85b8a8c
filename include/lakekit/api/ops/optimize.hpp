// Rewriting a table's files into fewer, better ones.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/query/expr.hpp"
#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What `optimize` rewrites, and how.
struct OptimizeOptions {
  std::vector<std::string> zorder = {};  ///< Up to eight columns to cluster by. None: only pack small files.
  uint64_t target_size = 0;              ///< Of a file, in bytes. 0: the table's `delta.targetFileSize`, else 256 MiB.
  Expr where = {};                       ///< Only the files that may hold a matching row.
};

/// What `optimize` did.
struct OptimizeReport {
  Version version = -1;        ///< The commit, or the table's version if there was nothing to do.
  uint64_t files_removed = 0;  ///< From the table; they stay on the disk until `vacuum`.
  uint64_t files_added = 0;    ///< In their place.
  uint64_t bytes_removed = 0;  ///< In the removed files.
  uint64_t bytes_added = 0;    ///< In the added files.
  uint64_t rows = 0;           ///< Rows rewritten.
};

/// Packs small files together, folds deletion vectors in, and clusters rows along a Z-order curve if asked, one
/// partition at a time. The rows stay the same, and appends may run beside it. Files that are in good shape are left
/// alone, so a second call does nothing.
Result<OptimizeReport> optimize(Table& table, const OptimizeOptions& options = {});

}  // namespace lakekit
