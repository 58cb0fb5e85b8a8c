// What a table does around each commit: checkpoints, and its upkeep policy.
#pragma once

#include <atomic>

#include "lakekit/log/state.hpp"

namespace lakekit {
class Table;
}

namespace lakekit::detail::upkeep {

using delta::Actions;

/// What the hooks remember between commits. An open table keeps one.
///
/// The hooks commit through the table, so call them with no lock held. They do nothing when they are re-entered.
struct HookState {
  std::atomic<bool> running{false};
  std::atomic<int64_t> folder_bytes{-1};  ///< As last measured, plus what was committed since; -1 if unknown.

  // Only whoever set `running` touches these.
  Version last_checkpoint = -1;
  uint64_t checkpoint_rows = 0;
  Version last_run = -1;      ///< The policy last ran here; at first, the version that the handle started from.
  int64_t last_run_time = 0;  ///< Likewise, in milliseconds.
  uint64_t folder_files = 0;  ///< At that run.
  bool has_reserve = false;
  bool refused_at_cap = false;    ///< The latest `Errc::no_space` came from the cap, and not from the disk.
  unsigned full_disk_rounds = 0;  ///< Since the last commit.
};

/// Call once, before the first attempt to commit `actions` (whose files are written) to a table that exists. At the
/// size cap it makes room, perhaps by commits of its own that the caller then rebases on, or fails with
/// `Errc::no_space`.
Status before_commit(Table& table, HookState& state, const Snapshot& base, const Actions& actions);

/// Call after the commit is durable and the table knows it. The commit stands whatever happens here, and what fails is
/// tried again after a later one.
void after_commit(Table& table, HookState& state, const Snapshot& committed);

/// Call when a write failed with `Errc::no_space` and its files are removed. True if the policy freed some space, so
/// that trying again may work.
bool on_full_disk(Table& table, HookState& state);

}  // namespace lakekit::detail::upkeep
