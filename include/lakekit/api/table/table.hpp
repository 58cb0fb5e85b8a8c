// A Delta table: the way in to its snapshots and transactions.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/query/dataset.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/api/table/health.hpp"
#include "lakekit/api/table/transaction.hpp"

namespace lakekit {
namespace detail::txn {
struct TableState;
}

namespace detail::writing {
/// Not `write`, so that a program that only appends links no code that rewrites rows.
Status append(Transaction& transaction, BatchSource& rows, const std::optional<TxnId>& txn);
}  // namespace detail::writing

/// How to reach a table, and what its operations may use.
struct TableOptions {
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path, which may be `file://` or `s3://`.
  Durability durability = Durability::full;
  bool allow_missing = false;  ///< `open` succeeds where there is no table, and the first write creates it.
  Resources resources = {};
  HealthCallback on_health = nullptr;  ///< Told of failed upkeep, dropped rows, clock jumps and damage.
  /// False leaves checkpoints, the policy and the size cap to `run_upkeep` or a `Caretaker`, so no commit waits.
  bool inline_upkeep = true;
};

/// A handle to a table. Copies share one cached snapshot, and any thread may use them.
class Table {
 public:
  /// Opens the table at `path`. `Errc::not_found` if there is none.
  static Result<Table> open(std::string_view path, const TableOptions& options = {});
  /// Commits an empty table as version 0. `Errc::already_exists` if there is one.
  static Result<Table> create(std::string_view path, const Schema& schema, const TableDefinition& definition = {},
                              const TableOptions& options = {});
  /// Opens the table as it is, or creates it if there is none.
  static Result<Table> open_or_create(std::string_view path, const Schema& schema,
                                      const TableDefinition& definition = {}, const TableOptions& options = {});

  /// The table's folder within `options().storage`.
  const std::string& path() const;
  /// What it was opened with; `storage` is never null.
  const TableOptions& options() const;

  /// The newest version that this handle has seen: when it was opened or refreshed, or when it committed.
  Result<Snapshot> snapshot() const;
  /// An earlier version: `table.snapshot({.version = 3})`.
  Result<Snapshot> snapshot(const AsOf& as_of) const;
  /// Reads only the commits made since, and gives the newest version.
  Result<Snapshot> refresh() const;

  /// Appends a `StructRange` of `LAKEKIT_FIELDS` structs as one commit. A keyed table refuses: use `upsert`.
  template <class Rows>
  Result<Version> append(const Rows& rows, const std::optional<TxnId>& txn = std::nullopt) {
    return transact([&](Transaction& transaction) {
      StructSource<detail::mapping::RowOf<Rows>> source(rows);
      return detail::writing::append(transaction, source, txn);
    });
  }
  /// Writes all of `rows`; to a keyed table, as `upsert` does. Of several commits, only the first overwrites.
  Result<WriteReport> write(BatchSource& rows, const WriteOptions& options = {}, const CommitOptions& commits = {});
  /// The same for `LAKEKIT_FIELDS` structs.
  template <StructRange Rows>
  Result<WriteReport> write(const Rows& rows, const WriteOptions& options = {}, const CommitOptions& commits = {}) {
    StructSource<detail::mapping::RowOf<Rows>> source(rows);
    return write(source, options, commits);
  }

  /// Starts a transaction on the newest version.
  Result<Transaction> begin();
  /// Runs `operation` in a transaction and commits it. After a conflict it runs again, on the rival's version.
  Result<Version> transact(const std::function<Status(Transaction&)>& operation);

 private:
  friend struct detail::txn::TableState;
  explicit Table(std::shared_ptr<detail::txn::TableState> state) : state_(std::move(state)) {}
  std::shared_ptr<detail::txn::TableState> state_;
};

/// Opens a Delta table, a Hudi table or a Parquet file, for reading. A folder that is both kinds of table is Delta.
Result<std::unique_ptr<Dataset>> open_dataset(std::string_view path, const DatasetOptions& options = {});

}  // namespace lakekit
