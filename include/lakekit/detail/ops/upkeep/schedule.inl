// Deciding, around each commit or on request, whether there is upkeep to do.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/restoration.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"

namespace lakekit {
namespace detail::upkeep {

LAKEKIT_INLINE uint64_t in_blocks(int64_t bytes, const txn::UpkeepState& state) {
  const uint64_t block = state.block_bytes;
  return (static_cast<uint64_t>(std::max<int64_t>(bytes, 0)) + block - 1) / block * block;
}

LAKEKIT_INLINE Growth::Growth(const Actions& actions, const txn::UpkeepState& state) : log(1024) {
  for (const delta::AddFile& add : actions.adds) {
    files += in_blocks(add.size, state);
    log += 256 + add.path.size() + add.stats.size();
  }
  for (const delta::CdcFile& cdc : actions.cdcs) files += in_blocks(cdc.size, state);
  for (const delta::RemoveFile& remove : actions.removes) {
    removed += in_blocks(remove.size, state);
    log += 256 + remove.path.size();
  }
  if (actions.info) {
    for (const auto& parameter : actions.info->parameters) log += parameter.second.size();
  }
  log = in_blocks(static_cast<int64_t>(log), state);
  constexpr uint64_t folder_entry = 128;
  if (state.block_bytes > 1) log += folder_entry * (actions.adds.size() + 1);
}

/// Adds a commit to the folder's size, if it is the next that is missing there.
inline void count_commit(txn::UpkeepState& state, Version version, const Actions& actions) {
  Version before = version - 1;
  if (state.folder_bytes < 0 || !state.counted_version.compare_exchange_strong(before, version)) return;
  const Growth growth(actions, state);
  state.folder_bytes += static_cast<int64_t>(growth.files + growth.log);
}

/// The folder's size with what others have committed since it was measured; -1 if it has to be measured again.
inline int64_t estimate_folder(txn::UpkeepState& state, const Snapshot& newest) {
  for (Version version = state.counted_version + 1; version <= newest.version() && state.folder_bytes >= 0; ++version) {
    if (const Result<Actions> actions = delta::read_commit(newest.state().location, version)) {
      count_commit(state, version, *actions);
    } else {
      state.folder_bytes = -1;
    }
  }
  return state.folder_bytes;
}

inline bool is_crowded(txn::UpkeepState& state, const Snapshot& newest, uint64_t more) {
  const delta::UpkeepSettings& policy = newest.state().definition->settings.upkeep;
  if (!policy.enabled || !policy.max_size) return false;
  const int64_t estimate = estimate_folder(state, newest);
  return estimate < 0 || static_cast<uint64_t>(estimate) + more > crowded_at(policy, state);
}

inline Error at_size_cap(const Table& table, const delta::UpkeepSettings& policy, uint64_t bytes) {
  return fail(Errc::no_space, table.path(), ": the table would hold ", format_size(bytes), ", over its size cap of ",
              format_size(*policy.max_size), "; raise lakekit.upkeep.maxSize, ",
              policy.drop_at_cap ? "write less at a time, or drop savepoints"
                                 : "delete rows and vacuum, or set lakekit.upkeep.whenFull to drop");
}

inline Status make_room(Table& table, txn::UpkeepState& state, const delta::UpkeepSettings& policy,
                        const Actions& actions) {
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state, false, &actions));
  LAKEKIT_CHECK(run.keep_under_cap());
  const Growth growth(actions, state);
  const uint64_t needed = run.report.folder_bytes + growth.log;
  // A commit that shrinks the table is the way out, so it always passes.
  state.refused_at_cap = needed > *policy.max_size && growth.files > growth.removed;
  return state.refused_at_cap ? at_size_cap(table, policy, needed) : Status();
}

LAKEKIT_INLINE Status before_commit(Table& table, const Snapshot& base, const Actions& actions) {
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  const delta::UpkeepSettings& policy = base.state().definition->settings.upkeep;
  if (!policy.enabled || !table.options().inline_upkeep) return {};
  const Turn turn(state);
  if (!turn) return {};
  state.call_began = base.state().timestamp;
  if (state.last_run < 0) {
    state.last_run = base.version();
    state.last_run_time = base.state().timestamp;
  }
  if (actions.adds.empty()) return {};
  LAKEKIT_CHECK(check_upkeep_memory(table, *base.state().definition));
  const Growth growth(actions, state);
  return is_crowded(state, base, growth.files + growth.log) ? make_room(table, state, policy, actions) : Status();
}

/// The policy is run by the commits, and in any case by the time. Both count in whole steps, so that processes that
/// each make one commit keep the same rhythm.
struct Due {
  Due(const txn::UpkeepState& state, const Snapshot& newest) {
    const delta::UpkeepSettings& policy = newest.state().definition->settings.upkeep;
    if (!policy.enabled || state.last_run < 0) return;
    // A run looks at every live file, so runs are spread out as the table grows.
    const int64_t interval = std::max(policy.interval, static_cast<int64_t>(newest.state().files.totals().files / 16));
    const Duration period = std::min<Duration>(std::chrono::days(1), policy.max_age.value_or(Duration::max()) / 8);
    const int64_t millis = std::max<int64_t>(period.count() / 1000, 1);
    by_time = delta::to_millis(newest.state().location.storage->now()) / millis != state.last_run_time / millis;
    now = by_time || newest.version() / interval != state.last_run / interval;
  }

  bool now = false;
  bool by_time = false;
};

/// Does what is due at `newest`.
inline Result<UpkeepReport> tend(Table& table, txn::UpkeepState& state, const Snapshot& newest, bool watch_cap) {
  const delta::UpkeepSettings& policy = newest.state().definition->settings.upkeep;
  state.full_disk_rounds = 0;
  state.refused_at_cap = false;
  state.last_checkpoint =
      std::min(std::max(state.last_checkpoint, newest.state().checkpoint_version), newest.version());
  if (policy.enabled && (policy.drop_at_cap || policy.max_age) && !std::exchange(state.has_reserve, true)) {
    const Result<uint64_t> written = keep_reserve(table, policy);  // a table works without it
    if (written && *written != 0) state.folder_bytes = -1;
  }
  const Due due(state, newest);
  const bool crowded = watch_cap && is_crowded(state, newest, 0);
  if (!due.now && !crowded && !snapshot::checkpoint_due(newest, state.last_checkpoint, state.checkpoint_rows)) {
    return UpkeepReport{.version = newest.version(), .has_policy = policy.enabled};
  }
  if (due.now) {
    state.last_run = newest.version();
    state.last_run_time = delta::to_millis(table.options().storage->now());
    state.has_reserve = false;
  }
  if (due.by_time) state.last_sweep = -static_cast<Version>(state.folder_files) - 1;
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state));
  if (due.now) {
    LAKEKIT_CHECK(run.run_all(false));
    return run.report;
  }
  LAKEKIT_CHECK(run.checkpoint_if(false));
  if (run.report.checkpointed) LAKEKIT_CHECK(run.clean_log());
  if (policy.enabled) LAKEKIT_CHECK(run.keep_under_cap());
  return run.report;
}

LAKEKIT_INLINE void after_commit(Table& table, const Snapshot& committed, const Actions& actions) {
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  count_commit(state, committed.version(), actions);
  if (!table.options().inline_upkeep) return;
  const Turn turn(state);
  if (!turn) return;
  const Result<UpkeepReport> done = tend(table, state, committed, false);
  if (done || done.error().code() == Errc::conflict) return;
  const delta::TableLocation& location = committed.state().location;
  const HealthCallback& on_health = table.options().on_health;
  if (done.error().code() == Errc::corrupt && delta::restore_commits(location, {}, on_health)) return;
  delta::report_health(location, on_health, {.kind = HealthKind::failed_upkeep, .message = done.error().message()});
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

inline Error upkeep_is_running(const Table& table) {
  return fail(Errc::conflict, table.path(), ": another thread is doing the table's upkeep");
}

LAKEKIT_INLINE Status pack_unshipped(Table& table) {
  const BudgetScope scope(table.options().resources.memory);
  txn::UpkeepState& state = txn::TableState::of(table).upkeep;
  const Turn turn(state);
  if (!turn) return upkeep_is_running(table);
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state));
  return run.report.has_policy ? run.compact(2, true) : Status();
}

/// For a table whose writers do no upkeep, and so do not look at the cap either.
inline Result<UpkeepReport> run_due(Table& table, txn::UpkeepState& state, const Snapshot& newest) {
  const delta::UpkeepSettings& policy = newest.state().definition->settings.upkeep;
  if (state.last_run < 0) state.last_run = state.last_run_time = 0;
  // A table that stays over its cap is looked at again only once it has changed.
  const bool changed = state.last_sweep != newest.version();
  LAKEKIT_TRY(const UpkeepReport done, tend(table, state, newest, changed));
  if (done.folder_bytes > policy.max_size.value_or(UINT64_MAX)) return at_size_cap(table, policy, done.folder_bytes);
  return done;
}

}  // namespace detail::upkeep

LAKEKIT_INLINE Result<UpkeepReport> run_upkeep(Table& table, const UpkeepOptions& options) {
  using namespace detail::upkeep;
  const detail::BudgetScope scope(table.options().resources.memory);
  detail::txn::UpkeepState& state = detail::txn::TableState::of(table).upkeep;
  const Turn turn(state);
  if (!turn) return upkeep_is_running(table);
  LAKEKIT_TRY(const Snapshot newest, writable_snapshot(table));
  const detail::delta::Definition& definition = *newest.state().definition;
  if (definition.settings.upkeep.enabled) LAKEKIT_CHECK(check_upkeep_memory(table, definition));
  state.call_began = newest.state().timestamp;
  state.in_background = options.only_if_due && !options.dry_run;
  if (state.in_background) return run_due(table, state, newest);
  state.folder_bytes = -1;
  // A journal that cannot be flushed must not hold up the policy, which may free the room that it needs.
  Result<size_t> flushed = options.dry_run ? size_t{0} : flush_journals(table);
  LAKEKIT_TRY(PolicyRun run, PolicyRun::start(table, state, options.dry_run));
  LAKEKIT_CHECK(run.report.has_policy ? run.run_all(true) : run.measure());
  LAKEKIT_CHECK(std::move(flushed));
  return run.report;
}

}  // namespace lakekit
