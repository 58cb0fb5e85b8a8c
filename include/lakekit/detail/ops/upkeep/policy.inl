// The order of a policy's steps, and the steps that delete.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::upkeep {

inline uint64_t reserve_size(const delta::UpkeepSettings& policy) {
  return std::min<uint64_t>(256 << 10, policy.max_size.value_or(UINT64_MAX) / 32);
}

LAKEKIT_INLINE Status keep_reserve(const Table& table, const delta::UpkeepSettings& policy) {
  const delta::TableLocation location{table.options().storage, table.path()};
  const std::string path = location.file(reserve_name);
  LAKEKIT_TRY(const std::optional<uint64_t> free, location.storage->free_space(location.path));
  if (!url_scheme(path).empty() || free.value_or(UINT64_MAX) < reserve_size(policy)) return {};
  LAKEKIT_TRY(const std::optional<FileInfo> file, location.storage->stat(path));
  if (file && file->size == reserve_size(policy)) return {};
  // Noise, since a file system that compresses would keep no room for zeros.
  std::string noise(static_cast<size_t>(reserve_size(policy)), '\0');
  uint64_t bits = random_bits();
  for (char& byte : noise) byte = static_cast<char>((bits = bits * 6364136223846793005 + 1) >> 56);
  return location.storage->replace(path, as_bytes(noise), Durability::none);
}

LAKEKIT_INLINE PolicyRun::PolicyRun(Table& table, txn::UpkeepState& state, const Snapshot& snapshot, bool dry_run,
                                    const Actions* pending)
    : table_(table),
      state_(state),
      location_(snapshot.state().location),
      definition_(snapshot.state().definition),
      dry_run_(dry_run),
      pending_(pending) {}

LAKEKIT_INLINE Result<PolicyRun> PolicyRun::start(Table& table, txn::UpkeepState& state, bool dry_run,
                                                  const Actions* pending) {
  LAKEKIT_TRY(const Snapshot snapshot, writable_snapshot(table));
  PolicyRun run(table, state, snapshot, dry_run, pending);
  run.report.version = snapshot.version();
  run.report.has_policy = run.policy().enabled;
  LAKEKIT_TRY(run.clock_, TrustedClock::read(snapshot));
  return run;
}

LAKEKIT_INLINE Timestamp PolicyRun::ago(Duration age) {
  const Timestamp cutoff = clock_.ago(age);
  report.clock_jumped = report.clock_jumped || cutoff == distant_past;
  return cutoff;
}

LAKEKIT_INLINE Status PolicyRun::commit(const std::function<Status(txn::Staging&)>& step) {
  const UpkeepReport before = report;
  const Result<Version> version = table_.transact([&](Transaction& transaction) {
    report = before;
    return step(txn::Staging::of(transaction));
  });
  if (version) {
    report.version = *version;
    return {};
  }
  report = before;
  return version.error();
}

LAKEKIT_INLINE void PolicyRun::count_deleted(const VacuumReport& swept) {
  report.files_deleted += swept.files.size();
  report.bytes_deleted += swept.bytes;
  report.folder_bytes -= std::min(report.folder_bytes, swept.bytes);
}

LAKEKIT_INLINE Status PolicyRun::measure() {
  listing_ = {};
  LAKEKIT_TRY(listing_, list_table(location_));
  report.folder_bytes = 0;
  for (const FileInfo& file : listing_) report.folder_bytes += file.size;
  state_.folder_files = listing_.size();
  state_.folder_bytes = static_cast<int64_t>(report.folder_bytes);
  return {};
}

LAKEKIT_INLINE Status PolicyRun::anchor_clock() {
  if (clock_.anchored || dry_run_) return {};
  LAKEKIT_CHECK(commit([&](txn::Staging& staging) {
    txn::Change change{.operation = "CLOCK JUMP"};
    change.actions.transactions = {delta::set_anchor(clock_jump_anchor, "", delta::to_millis(*clock_.landed))};
    return staging.stage(std::move(change));
  }));
  clock_.anchored = true;
  return {};
}

LAKEKIT_INLINE Status PolicyRun::checkpoint_if(bool forced) {
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  const delta::CheckpointHint hint = delta::read_checkpoint_hint(location_);
  if (hint.version > snapshot.version() || hint.version >= state_.last_checkpoint) {
    state_.last_checkpoint = std::min(hint.version, snapshot.version());
    state_.checkpoint_rows = std::min<uint64_t>(hint.rows, 1 << 24);
  }
  const bool due = forced ? hint.version != snapshot.version()
                          : snapshot::checkpoint_due(snapshot, state_.last_checkpoint, state_.checkpoint_rows);
  if (!due) return {};
  if (!dry_run_) {
    state_.last_checkpoint = snapshot.version();  // also after a failure, which would be costly to repeat at once
    state_.folder_bytes = -1;
    const Duration retention = settings().deleted_file_retention;
    // Giving up history deletes files early, and their tombstones would fill the cap in their place.
    LAKEKIT_TRY(state_.checkpoint_rows, checkpoint_and_index(snapshot, clock_.ago(retention) + retention,
                                                             table_.options().durability, policy().drop_at_cap));
  }
  report.checkpointed = true;
  return {};
}

LAKEKIT_INLINE Status PolicyRun::clean_log() {
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  LAKEKIT_TRY(const VacuumReport swept,
              sweep_log(snapshot, ago(settings().log_retention), table_.options().durability, dry_run_));
  count_deleted(swept);
  return {};
}

LAKEKIT_INLINE Status PolicyRun::sweep(bool under_pressure, bool give_up_history) {
  LAKEKIT_CHECK(measure());
  LAKEKIT_TRY(const Snapshot snapshot, writable_snapshot(table_));
  const Duration retention = give_up_history ? Duration(0) : settings().deleted_file_retention;
  SweepRule rule{.removed_before = retention == Duration(0) ? distant_future : ago(retention),
                 .unnamed_before = ago(std::max<Duration>(retention, VacuumOptions().grace)),
                 .read_old_commits = under_pressure && settings().change_data_feed,
                 .pending = pending_,
                 .dry_run = dry_run_};
  if (under_pressure && policy().max_age) rule.written_before = ago(*policy().max_age);
  LAKEKIT_TRY(const VacuumReport swept, sweep_data(snapshot, listing_, rule));
  count_deleted(swept);
  return {};
}

/// `sync` needs its commits and a checkpoint before them. The checkpoints among them can outweigh the data.
LAKEKIT_INLINE Status PolicyRun::thin_checkpoints(const Snapshot& snapshot) {
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(location_));
  const Version run_start = listing.run_start(snapshot.version());
  const Version unshipped = first_unshipped(snapshot);
  const std::vector<delta::Anchor> savepoints = delta::anchors_of(snapshot.state(), delta::savepoint_anchor);
  bool can_replay = run_start == 0;
  for (const delta::CheckpointFiles& checkpoint : listing.checkpoints) {
    const auto is_here = [&](const delta::Anchor& savepoint) { return savepoint.version == checkpoint.version; };
    const bool spare = can_replay && checkpoint.version >= unshipped &&
                       checkpoint.version < std::min(snapshot.version(), listing.checkpoints.back().version) &&
                       std::none_of(savepoints.begin(), savepoints.end(), is_here);
    if (spare) {
      for (const std::string& name : checkpoint.names) {
        LAKEKIT_TRY(const std::optional<FileInfo> file, location_.storage->stat(location_.log_file(name)));
        LAKEKIT_CHECK(location_.storage->remove(location_.log_file(name)));
        if (file) count_deleted({.files = {name}, .bytes = file->size});
      }
    } else if (!can_replay && checkpoint.version + 1 >= run_start) {
      can_replay = static_cast<bool>(snapshot::check_checkpoint(location_, checkpoint));
    }
  }
  return {};
}

LAKEKIT_INLINE Status PolicyRun::drop_history() {
  LAKEKIT_CHECK(sweep(true, true));
  Status written = anchor_clock();
  if (written) written = checkpoint_if(true);
  if (!written && written.error().code() != Errc::no_space) return written;
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  LAKEKIT_TRY(const VacuumReport swept, sweep_log(snapshot, distant_future, table_.options().durability));
  count_deleted(swept);
  if (settings().log_cleanup && first_unshipped(snapshot) <= snapshot.version()) {
    LAKEKIT_CHECK(thin_checkpoints(snapshot));
  }
  return measure();
}

LAKEKIT_INLINE Status PolicyRun::shrink_to(uint64_t target, bool disk_full) {
  const size_t most_files = disk_full ? static_cast<size_t>(reserve_size(policy()) / 1024 + 1) : SIZE_MAX;
  if (!dry_run_) {  // a dry run has counted these already
    LAKEKIT_CHECK(drop_expired(most_files));
    LAKEKIT_CHECK(sweep(true, false));
    LAKEKIT_CHECK(clean_log());
  }
  if (report.folder_bytes <= target || !policy().drop_at_cap) return {};
  if (dry_run_) return drop_oldest(report.folder_bytes - target, most_files);

  LAKEKIT_CHECK(drop_history());
  // Each commit adds to the log, so a round that ends just short of the target is good enough.
  while (report.folder_bytes > target + target / 32) {
    const Version before = report.version;
    const uint64_t dropped = report.files_dropped;
    LAKEKIT_CHECK(drop_oldest(report.folder_bytes - target, most_files));
    const bool all_pinned = report.files_dropped == dropped;
    if (all_pinned) LAKEKIT_CHECK(give_up_unshipped(report.folder_bytes - target, most_files));
    if (report.version == before) break;
    LAKEKIT_CHECK(all_pinned ? drop_history() : sweep(true, true));
  }
  return {};
}

LAKEKIT_INLINE Status PolicyRun::relieve_disk() {
  const uint64_t deleted = report.bytes_deleted;
  LAKEKIT_CHECK(sweep(true, false));
  LAKEKIT_CHECK(clean_log());
  if (report.bytes_deleted - deleted > report.folder_bytes / 32) return {};
  if (!policy().drop_at_cap && !policy().max_age) return {};
  state_.has_reserve = false;
  LAKEKIT_CHECK(location_.storage->remove(location_.file(reserve_name)));
  LAKEKIT_CHECK(measure());
  const uint64_t wanted =
      std::max(report.folder_bytes / 8, std::min(reserve_size(policy()) / 4, report.folder_bytes / 2));
  const Status shrunk = shrink_to(report.folder_bytes - wanted, true);
  // Before the write that failed can take the room. If it cannot be had back, the next run tries again.
  (void)keep_reserve(table_, policy());
  return shrunk;
}

LAKEKIT_INLINE Status PolicyRun::run_all(bool always_checkpoint) {
  Status outcome;
  const auto note = [&](const Status& step) {
    if (outcome && !step) outcome = step.error();
  };
  LAKEKIT_TRY(const std::optional<uint64_t> free, location_.storage->free_space(location_.path));
  if (!dry_run_ && free.value_or(UINT64_MAX) < reserve_size(policy()) / 4) note(relieve_disk());
  note(anchor_clock());
  note(drop_expired(SIZE_MAX));
  note(compact());
  note(checkpoint_if(always_checkpoint));
  note(sweep(false, false));
  note(clean_log());
  if (report.folder_bytes > policy().max_size.value_or(UINT64_MAX))
    note(shrink_to(level_under(*policy().max_size), false));
  if (dry_run_) return outcome;
  if (!outcome && outcome.error().code() == Errc::no_space) outcome = relieve_disk();
  state_.folder_bytes = static_cast<int64_t>(report.folder_bytes);
  return outcome;
}

}  // namespace detail::upkeep

LAKEKIT_INLINE Result<UpkeepReport> run_upkeep(Table& table, const UpkeepOptions& options) {
  const detail::BudgetScope scope(table.options().resources.memory);
  detail::txn::UpkeepState& state = detail::txn::TableState::of(table).upkeep;
  const detail::upkeep::Turn turn(state);
  if (!turn) return detail::fail(Errc::conflict, table.path(), ": another thread is doing the table's upkeep");
  LAKEKIT_TRY(auto run, detail::upkeep::PolicyRun::start(table, state, options.dry_run));
  LAKEKIT_CHECK(run.report.has_policy ? run.run_all(true) : run.measure());
  return run.report;
}

}  // namespace lakekit
