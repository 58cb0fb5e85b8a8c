// What the copies of a `Table` share.
#pragma once

#include <atomic>
#include <vector>

#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::txn {

/// What upkeep remembers between the commits of an open table.
///
/// It commits through the table, so call it with no lock held. It does nothing when it is re-entered.
struct UpkeepState {
  std::atomic<bool> running{false};
  std::atomic<int64_t> folder_bytes{-1};     ///< As last measured, plus what has changed since; -1 if unknown.
  std::atomic<Version> counted_version{-1};  ///< The last commit that `folder_bytes` includes.
  std::atomic<uint32_t> block_bytes{1};      ///< The disk's, as far as the last listing showed.

  // Only whoever set `running` touches these.
  Version last_checkpoint = -1;
  uint64_t checkpoint_rows = 0;
  Version last_run = -1;      ///< The policy last ran here; at first, the version that the handle started from.
  int64_t last_run_time = 0;  ///< Likewise, in milliseconds.
  Version last_sweep = -1;    ///< The folder was last listed here,
  uint64_t folder_files = 0;  ///< and held this many files.
  uint64_t spared_bytes = 0;  ///< In files that have left the table, and stay for its readers.
  int64_t call_began = 0;     ///< The time of the commit that was the newest when the caller's call began.
  std::shared_ptr<void> backlogs = nullptr;  ///< What `sync` has yet to ship, so that no commit is read twice.
  bool deleted_early = true;                 ///< Since the last checkpoint, files may have gone before their time.
  bool clock_is_behind = false;
  bool in_background = false;           ///< Writers are at work during its runs.
  std::vector<uint64_t> suspects = {};  ///< Files that looked abandoned at the last listing.
  bool has_reserve = false;
  bool refused_at_cap = false;    ///< The latest `Errc::no_space` came from the cap, and not from the disk.
  unsigned full_disk_rounds = 0;  ///< Since the last commit.
};

/// What surrounds a commit. Whoever opens a table supplies these, so the commit path names nothing above it.
struct CommitHooks {
  /// Refuses new metadata that asks for something which could not be kept up.
  Status (*check_definition)(const delta::Definition& definition);
  /// Stages the change files that the steps lack.
  Status (*complete_steps)(Staging& staging);
  /// Called once before `actions`, whose files are written, are committed to a table that exists. It may refuse them.
  Status (*before_commit)(Table& table, const Snapshot& base, const delta::Actions& actions);
  /// Called once the commit is durable. The commit stands whatever happens here.
  void (*after_commit)(Table& table, const Snapshot& committed, const delta::Actions& actions);
  /// Called after `Errc::no_space`. True if it freed some, so that trying again may work.
  bool (*on_full_disk)(Table& table);
};

struct TableState {
  static TableState& of(const Table& table) { return *table.state_; }
  /// A handle that has seen `snapshot`, and nothing later.
  static Table at(const Snapshot& snapshot, TableOptions options, const CommitHooks& hooks);
  /// A handle that has read nothing yet.
  static Result<Table> locate(std::string_view path, const TableOptions& options, const CommitHooks& hooks);
  /// What `Table::open` does.
  static Result<Table> open(std::string_view path, const TableOptions& options, const CommitHooks& hooks);

  TableState(const Snapshot& snapshot, TableOptions table_options, const CommitHooks& commit_hooks);

  /// The newest version seen, which is -1 for a missing table.
  Snapshot cached();
  /// Reads the commits made since.
  Result<Snapshot> refresh();
  /// Notes a commit of our own.
  void learn(const Snapshot& committed);

  const TableOptions options;
  const delta::TableLocation location;
  const CommitHooks hooks;
  UpkeepState upkeep;

 private:
  Mutex mutex_;
  Snapshot cached_;
};

Error no_table(const delta::TableLocation& location);
/// Decides whether work that failed is run again, and waits before it is.
class Retries {
 public:
  explicit Retries(Table& table) : table_(table) {}

  /// True after a conflict, and after a full disk on which the upkeep policy made room, up to a limit.
  bool after(const Error& error);

 private:
  Table& table_;
  unsigned count_ = 0;
};

}  // namespace lakekit::detail::txn
