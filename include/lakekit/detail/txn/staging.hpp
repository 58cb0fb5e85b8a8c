// The inside of a transaction, for operations: what it has read, the files it owns, and the changes it will commit.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"
#include "lakekit/detail/write/data_writer.hpp"

namespace lakekit::detail::txn {

/// One step of a transaction. It may remove files that an earlier step added.
///
/// A step with `cdcs` must describe all its row changes in them. If only some steps of a commit have them, the commit
/// writes them for the others, so a step that only adds or only removes whole files never needs any.
struct Change {
  std::string operation = {};  ///< As Spark names it: `WRITE`, `DELETE`, `MERGE`. Empty for a part of a later step.
  Properties parameters = {};
  std::vector<std::pair<std::string, uint64_t>> metrics = {};  ///< Summed over the steps.
  /// Without `info`. With `metadata`, the protocol is raised to what that needs.
  delta::Actions actions = {};
  bool repairs = false;  ///< It removes files that are lost already, which even an append-only table allows.
};

/// What a transaction's outcome depends on. Files that it removes and `txn`s that it sets count without being listed.
struct ReadSet {
  std::vector<Expr> filters = {};              ///< A rival must add no row that may match one. Empty `Expr`: any row.
  std::set<std::string> files = {};            ///< A rival must remove none of these, by `path_key`.
  bool all_files = false;                      ///< Nor any other.
  std::vector<std::string> app_prefixes = {};  ///< A rival must set no `txn` that starts with one.
  bool serializable = false;                   ///< Blind appends count too, whatever the table's isolation level.
  bool joins_twin = false;  ///< If it creates the table, a rival's creation of the very same one will do.
};

class Staging {
 public:
  static Staging& of(Transaction& transaction) { return *transaction.staging_; }
  /// Refuses a table that cannot be written, by the feature's name. `base` need not be the newest version.
  static Result<Transaction> begin(const Table& table, const Snapshot& base);

  Staging(Table table, Snapshot base);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Storage, durability and resources. An operation opens a `BudgetScope` on `options().resources.memory`.
  const TableOptions& options() const { return table_.options(); }
  const delta::TableLocation& location() const { return base_.state().location; }
  int64_t now_millis() const;

  /// The version that the transaction started from; -1 if there was no table.
  const Snapshot& base() const { return base_; }
  /// False until a step has given a missing table its metadata.
  bool table_exists() const { return definition_ != nullptr; }
  /// The table with the steps so far; `Errc::not_found` unless it exists. Records no read.
  Result<Snapshot> view();
  /// The protocol and metadata of `view()`. Only if the table exists.
  const delta::Definition& definition() const { return *definition_; }
  /// The number of the latest `txn` of `app`, staged or committed.
  std::optional<int64_t> txn_number(std::string_view app) const;

  /// The files of `view()` in which `where` may be true. Records the filter, and all of them, as read.
  Result<std::vector<snapshot::MatchedFile>> read_files(const Expr& where);
  /// For finer records than that.
  ReadSet& reads() { return reads_; }

  /// A writer for `view()`, with the table's durability and resources.
  Result<writing::DataWriter> open_writer(delta::FileOptions options = {});
  /// Finishes `writer`, and owns its files.
  Result<std::vector<delta::AddFile>> finish_writer(writing::DataWriter& writer);
  /// Writes and owns a small file with a unique name, relative to the table's folder.
  Status put_file(std::string_view relative, Bytes content);
  /// Owns a finished file, by its path in the storage: the commit syncs its folder, and an abort deletes it.
  void own(std::string path);

  /// Adds a step. Refuses to take rows out of an append-only table; call `check_removable` before doing the work.
  Status stage(Change change);
  Status check_removable() const;
  std::span<const Change> steps() const { return steps_; }

  /// Runs `operation`, and after a failure takes back its steps and deletes its files.
  Status atomically(const std::function<Status()>& operation);

  Result<Version> commit();
  /// True once `commit` has written a version.
  bool committed() const { return committed_; }

 private:
  Status check_open() const;
  void discard_files(size_t keep);
  Status stage_definition(delta::Actions& actions);
  Result<Version> publish_steps();
  void drop_cancelled_files(const std::vector<std::string>& uris);

  Table table_;
  Snapshot base_;
  std::shared_ptr<const delta::Definition> definition_;
  std::vector<Change> steps_;
  Snapshot view_;
  size_t steps_in_view_ = 0;
  ReadSet reads_;
  std::vector<std::string> owned_;
  bool ended_ = false;
  bool committed_ = false;
};

}  // namespace lakekit::detail::txn
