// What a table is made with, and what a write is asked to do.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/codec/compression.hpp"
#include "lakekit/data/type.hpp"
#include "lakekit/expr/expr.hpp"

namespace lakekit {

/// How `upsert`, `update` and `delete_rows` change a file.
enum class TableType : uint8_t {
  copy_on_write,  ///< They rewrite it. Every engine reads the result.
  merge_on_read,  ///< They mark its old rows in a deletion vector.
};

/// All that a table is made with but its schema. On a table that exists, what is set must match the table.
struct TableDefinition {
  std::vector<std::string> partition_by = {};
  std::vector<std::string> key = {};  ///< The columns that identify a row, for `upsert`.
  std::string ordering = {};          ///< Of two rows with one key, the greater value in this column wins.
  std::optional<TableType> type = std::nullopt;
  Properties properties = {};
};

/// Names a piece of work so that it happens exactly once: it is skipped if the table has `app` at `number` or later.
struct TxnId {
  std::string app = {};
  int64_t number = 0;
};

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
