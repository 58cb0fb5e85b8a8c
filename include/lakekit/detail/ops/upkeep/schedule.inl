// Deciding, around each commit, whether there is upkeep to do.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"

namespace lakekit::detail::upkeep {

/// What a commit adds to the folder and takes out of the table.
struct Growth {
  uint64_t files = 0;
  uint64_t log = 1024;
  uint64_t removed = 0;

  explicit Growth(const Actions& actions) {
    for (const delta::AddFile& add : actions.adds) {
      files += static_cast<uint64_t>(add.size);
      log += 256 + add.path.size() + add.stats.size();
    }
    for (const delta::CdcFile& cdc : actions.cdcs) files += static_cast<uint64_t>(cdc.size);
    for (const delta::RemoveFile& remove : actions.removes) {
      removed += static_cast<uint64_t>(std::max<int64_t>(remove.size, 0));
      log += 256 + remove.path.size();
    }
  }
};

inline Error at_size_cap(const Table& table, const delta::UpkeepSettings& policy, uint64_t bytes) {
  return fail(Errc::no_space, table.path(), ": the table would hold ", format_size(bytes), ", over its size cap of ",
              format_size(*policy.max_size), "; raise lakekit.upkeep.maxSize, ",
              policy.drop_at_cap ? "write less at a time, or drop savepoints"
                                 : "delete rows and vacuum, or set lakekit.upkeep.whenFull to drop");
}

/// The pending files are on disk, so measuring counts them.
inline Status make_room(Table& table, txn::UpkeepState& state, const delta::UpkeepSettings& policy,
                        const Actions& actions) {
  const Growth growth(actions);
  const uint64_t cap = *policy.max_size;
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state, false, &actions));
  const auto needed = [&] { return run.report.folder_bytes + growth.log; };
  LAKEKIT_CHECK(run.measure());
  // Nothing is dropped for a write that could never fit.
  if (needed() > cap && growth.files + growth.log < level_under(cap)) {
    LAKEKIT_CHECK(run.shrink_to(level_under(cap) - growth.log, false));
  }
  // A commit that shrinks the table is the way out, so it always passes.
  const bool fits = needed() <= cap || growth.files <= growth.removed;
  state.folder_bytes = fits ? static_cast<int64_t>(needed()) : -1;
  state.refused_at_cap = !fits;
  return fits ? Status() : at_size_cap(table, policy, needed());
}

LAKEKIT_INLINE Status before_commit(Table& table, const Snapshot& base, const Actions& actions) {
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  const delta::UpkeepSettings& policy = base.state().definition->settings.upkeep;
  if (!policy.enabled) return {};
  const Growth growth(actions);
  const auto bytes = static_cast<int64_t>(growth.files + growth.log);
  const int64_t estimate = state.folder_bytes < 0 ? -1 : state.folder_bytes += bytes;
  const Turn turn(state);
  if (!turn) return {};
  if (state.last_run < 0) {
    state.last_run = base.version();
    state.last_run_time = base.state().timestamp;
  }
  const bool under_cap = !policy.max_size || (estimate >= 0 && static_cast<uint64_t>(estimate) <= *policy.max_size);
  return under_cap || actions.adds.empty() ? Status() : make_room(table, state, policy, actions);
}

/// Counts in whole intervals and periods, so that processes that each make one commit keep the same rhythm.
inline bool policy_due(const txn::UpkeepState& state, const Snapshot& committed) {
  const delta::UpkeepSettings& policy = committed.state().definition->settings.upkeep;
  if (!policy.enabled || state.last_run < 0) return false;
  // A run looks at every file, so runs are spread out as the folder grows.
  const int64_t interval = std::max(policy.interval, static_cast<int64_t>(state.folder_files / 16));
  const Duration period = std::min<Duration>(std::chrono::days(1), policy.max_age.value_or(Duration::max()) / 8);
  const int64_t millis = std::max<int64_t>(period.count() / 1000, 1);
  return committed.version() / interval != state.last_run / interval ||
         delta::to_millis(committed.state().location.storage->now()) / millis != state.last_run_time / millis;
}

inline Status tend(Table& table, txn::UpkeepState& state, const Snapshot& committed) {
  const delta::UpkeepSettings& policy = committed.state().definition->settings.upkeep;
  state.full_disk_rounds = 0;
  state.refused_at_cap = false;
  state.last_checkpoint =
      std::min(std::max(state.last_checkpoint, committed.state().checkpoint_version), committed.version());
  if (policy.enabled && (policy.drop_at_cap || policy.max_age) && !std::exchange(state.has_reserve, true)) {
    state.folder_bytes = -1;
    (void)keep_reserve(table, policy);  // a table works without it
  }
  const bool run_policy = policy_due(state, committed);
  if (!run_policy && !snapshot::checkpoint_due(committed, state.last_checkpoint, state.checkpoint_rows)) return {};
  if (run_policy) {
    state.last_run = committed.version();
    state.last_run_time = delta::to_millis(table.options().storage->now());
    state.has_reserve = false;
  }
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state));
  if (run_policy) return run.run_all(false);
  LAKEKIT_CHECK(run.checkpoint_if(false));
  return run.report.checkpointed ? run.clean_log() : Status();
}

LAKEKIT_INLINE void after_commit(Table& table, const Snapshot& committed) {
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  const Turn turn(state);
  if (turn) (void)tend(table, state, committed);
}

LAKEKIT_INLINE bool on_full_disk(Table& table) {
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  // Bounded, so that a write that is larger than the disk does not empty the table.
  constexpr unsigned most_rounds = 2;
  const Turn turn(state);
  if (!turn || state.full_disk_rounds >= most_rounds) return false;
  Result<PolicyRun> run = PolicyRun::start(table, state);
  if (!run || !run->report.has_policy || std::exchange(state.refused_at_cap, false)) return false;
  ++state.full_disk_rounds;
  (void)run->relieve_disk();
  state.folder_bytes = -1;
  return run->report.bytes_deleted != 0;
}

}  // namespace lakekit::detail::upkeep
