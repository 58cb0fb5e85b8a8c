// What a write is asked to do.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/api/query/expr.hpp"
#include "lakekit/api/table/definition.hpp"

namespace lakekit {

/// What a write did.
struct WriteReport {
  Version version = -1;  ///< The last commit made, or the table's version if there was none to make.
  uint64_t rows = 0;     ///< Input rows committed by this call.
  uint64_t commits = 0;  ///< 0 if the `TxnId` had been committed before, or there was nothing to do.
  bool stopped = false;  ///< True if `CommitOptions::stop` ended it before the input did.
};

/// How a stream of rows becomes commits. The default is one commit at the end.
///
/// With `txn` and either `every_` option, each commit records how many input rows the table holds, and a rerun with the
/// same `txn` on the same input carries on after them.
struct CommitOptions {
  std::optional<TxnId> txn = std::nullopt;
  uint64_t every_rows = 0;                 ///< Commit after this many rows.
  Duration every_time = Duration::zero();  ///< Commit when the oldest waiting row is this old.
  /// Once true, the rows read so far are committed and the call returns. A signal handler may set it.
  const std::atomic<bool>* stop = nullptr;
  std::function<void(const WriteReport&)> on_commit = nullptr;  ///< Called after each commit, with the totals.
};

/// What a write does about the rows that are there.
enum class WriteMode : uint8_t {
  append,     ///< Keep them.
  overwrite,  ///< Replace them all, or those that match `WriteOptions::replace_where`.
  error,      ///< Fail with `Errc::already_exists` if there is a table.
};

/// Options of `Table::write` and `Transaction::write`. Input columns are matched by name.
struct WriteOptions {
  WriteMode mode = WriteMode::append;
  Expr replace_where = {};        ///< Replace only the rows that match. Every input row must match too.
  bool merge_schema = false;      ///< Add input columns and struct fields that the table lacks, as nullable.
  bool overwrite_schema = false;  ///< With `overwrite`: the input's schema and `definition` replace the table's.
  /// The schema of a table that is created or overwritten, if not the input's. It must agree with any other table.
  std::optional<Schema> schema = std::nullopt;
  TableDefinition definition = {};
  std::optional<Compression> compression = std::nullopt;  ///< Default: the table's, else zstd.
};

}  // namespace lakekit
