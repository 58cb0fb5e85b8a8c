// The order of a policy's steps, and the steps that delete.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/ops/upkeep/folder.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::upkeep {

inline uint64_t reserve_size(const delta::UpkeepSettings& policy) {
  return std::min<uint64_t>(256 << 10, policy.max_size.value_or(UINT64_MAX) / 32);
}

LAKEKIT_INLINE Result<uint64_t> keep_reserve(const Table& table, const delta::UpkeepSettings& policy) {
  const delta::TableLocation location{table.options().storage, table.path()};
  const std::string path = location.file(reserve_name);
  LAKEKIT_TRY(const std::optional<uint64_t> free, location.storage->free_space(location.path));
  if (!url_scheme(path).empty() || free.value_or(UINT64_MAX) < reserve_size(policy)) return uint64_t{0};
  LAKEKIT_TRY(const std::optional<FileInfo> file, location.storage->stat(path));
  if (file && file->size == reserve_size(policy)) return uint64_t{0};
  // Noise, since a file system that compresses would keep no room for zeros.
  std::string noise(static_cast<size_t>(reserve_size(policy)), '\0');
  uint64_t bits = random_bits();
  for (char& byte : noise) byte = static_cast<char>((bits = bits * 6364136223846793005 + 1) >> 56);
  LAKEKIT_CHECK(location.storage->replace(path, as_bytes(noise), Durability::none));
  return reserve_size(policy);
}

LAKEKIT_INLINE Status check_upkeep_memory(const Table& table, const delta::Definition& definition) {
  const std::shared_ptr<MemoryBudget>& budget = table.options().resources.memory;
  const uint64_t needed = (896 << 10) + uint64_t{16 << 10} * definition.schema.size();
  if (!budget || budget->limit() >= needed) return {};
  return fail(Errc::out_of_memory, table.path(), ": its upkeep needs ", format_size(needed),
              " of memory, and the limit is ", format_size(budget->limit()), "; raise the limit");
}

LAKEKIT_INLINE PolicyRun::PolicyRun(Table& table, txn::UpkeepState& state, const Snapshot& snapshot, bool dry_run,
                                    const Actions* pending)
    : table_(table),
      state_(state),
      location_(snapshot.state().location),
      definition_(snapshot.state().definition),
      dry_run_(dry_run),
      pending_(pending),
      suspects_(state.suspects) {}

LAKEKIT_INLINE Result<PolicyRun> PolicyRun::start(Table& table, txn::UpkeepState& state, bool dry_run,
                                                  const Actions* pending) {
  LAKEKIT_TRY(const Snapshot snapshot, writable_snapshot(table));
  PolicyRun run(table, state, snapshot, dry_run, pending);
  run.report.version = snapshot.version();
  run.report.has_policy = run.policy().enabled;
  run.report.folder_bytes = static_cast<uint64_t>(std::max<int64_t>(state.folder_bytes, 0));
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
  const Result<Version> version = table_.transact([&](Transaction& transaction) -> Status {
    report = before;
    txn::Staging& staging = txn::Staging::of(transaction);
    LAKEKIT_CHECK(step(staging));
    for (const txn::Change& change : staging.steps()) {
      const Growth growth(change.actions, state_);
      report.folder_bytes += growth.files + growth.log;
      for (const auto& parameter : change.parameters) report.folder_bytes += parameter.second.size();
    }
    return {};
  });
  if (!version) {
    report = before;
    return version.error();
  }
  report.version = *version;
  return {};
}

LAKEKIT_INLINE void PolicyRun::tell(HealthKind kind, std::string message, uint64_t rows) const {
  if (dry_run_) return;
  delta::report_health(location_, table_.options().on_health,
                       {.kind = kind, .message = std::move(message), .rows = rows});
}

LAKEKIT_INLINE void PolicyRun::account(int64_t bytes) {
  report.folder_bytes = static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(report.folder_bytes) + bytes, 0));
  if (!dry_run_ && state_.folder_bytes >= 0) state_.folder_bytes += bytes;
}

LAKEKIT_INLINE Result<Backlogs*> PolicyRun::backlogs(const Snapshot& snapshot) {
  if (!state_.backlogs) state_.backlogs = std::make_shared<Backlogs>();
  auto* known = static_cast<Backlogs*>(state_.backlogs.get());
  LAKEKIT_CHECK(known->update(snapshot, table_.options().on_health));
  return known;
}

LAKEKIT_INLINE Status PolicyRun::watch_clock() {
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  const Duration lag = delta::from_millis(snapshot.state().timestamp) - clock_.now;
  const bool behind = lag > std::chrono::hours(1);
  if (!dry_run_ && !std::exchange(state_.clock_is_behind, behind) && behind) {
    tell(HealthKind::clock_jump, concat("the clock has gone back by ", lag / std::chrono::hours(1),
                                        " hours; what is written now starts to age when it is set right"));
  }
  if (clock_.anchored || dry_run_) return {};
  LAKEKIT_CHECK(commit([&](txn::Staging& staging) {
    txn::Change change{.operation = "CLOCK JUMP"};
    change.actions.transactions = {delta::set_anchor(clock_jump_anchor, "", delta::to_millis(*clock_.landed))};
    return staging.stage(std::move(change));
  }));
  clock_.anchored = true;
  tell(HealthKind::clock_jump, concat("the clock has jumped ahead by more than ",
                                      format_duration(policy().max_clock_step), ", so ages count from the jump"));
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
    const Duration retention = settings().deleted_file_retention;
    // Giving up history deletes files early, and their tombstones would fill the cap in their place.
    const bool skip_vacuumed = policy().drop_at_cap && std::exchange(state_.deleted_early, false);
    LAKEKIT_TRY(state_.checkpoint_rows, checkpoint_and_index(snapshot, clock_.ago(retention) + retention,
                                                             table_.options().durability, skip_vacuumed));
    for (const char* suffix : {".checkpoint.parquet", ".crc"}) {
      if (!policy().max_size) break;
      LAKEKIT_TRY(const auto file,
                  location_.storage->stat(location_.log_file(delta::log_name(snapshot.version(), suffix))));
      if (file) account(static_cast<int64_t>(disk_size(*file)));
    }
  }
  report.checkpointed = true;
  return {};
}

LAKEKIT_INLINE Status PolicyRun::sweep_log_before(Timestamp cutoff) {
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  LAKEKIT_TRY(const Swept swept, sweep_log(snapshot, cutoff, table_.options().durability, dry_run_));
  report.files_deleted += swept.files;
  report.bytes_deleted += swept.bytes;
  account(-static_cast<int64_t>(swept.disk_bytes));
  return {};
}

LAKEKIT_INLINE Status PolicyRun::clean_log() {
  return sweep_log_before(ago(settings().log_retention));
}

/// Also measures the folder.
LAKEKIT_INLINE Status PolicyRun::sweep(SweepRule rule) {
  rule.pending = pending_;
  rule.dry_run = dry_run_;
  rule.expected_files = state_.folder_files;
  if (state_.in_background) rule.suspects = &suspects_;
  LAKEKIT_TRY(const Snapshot snapshot, table_.snapshot());
  LAKEKIT_TRY(Backlogs* const unshipped, backlogs(snapshot));
  LAKEKIT_TRY(const Swept swept, sweep_data(table_, *unshipped, rule));
  report.files_deleted += swept.files;
  report.bytes_deleted += swept.bytes;
  report.folder_bytes = swept.bytes_left;
  if (dry_run_) return {};
  state_.block_bytes = static_cast<uint32_t>(std::clamp<uint64_t>(swept.block_bytes, 1, 1 << 20));
  // The pending files are on the disk already, and are counted when they are committed.
  const uint64_t pending = pending_ ? Growth(*pending_, state_).files : 0;
  state_.folder_bytes = static_cast<int64_t>(swept.bytes_left - std::min(swept.bytes_left, pending));
  state_.counted_version = state_.last_sweep = swept.version;
  state_.folder_files = swept.files_left;
  state_.spared_bytes = swept.bytes_spared;
  if (rule.unnamed_before != distant_past) state_.suspects = swept.suspects;
  return {};
}

LAKEKIT_INLINE Status PolicyRun::measure() {
  return sweep({});
}

LAKEKIT_INLINE Status PolicyRun::sweep_expired(bool under_pressure) {
  const Duration retention = settings().deleted_file_retention;
  SweepRule rule{.removed_before = retention == Duration(0) ? distant_future : ago(retention),
                 .unnamed_before = ago(std::max<Duration>(retention, VacuumOptions().grace)),
                 .read_old_commits = under_pressure && settings().change_data_feed};
  // Files that have just expired may have readers, and a policy that can drop frees them a little later.
  if (under_pressure && policy().max_age && !policy().drop_at_cap) rule.written_before = ago(*policy().max_age);
  return sweep(rule);
}

LAKEKIT_INLINE Status PolicyRun::sweep_removed(Timestamp removed_before) {
  state_.deleted_early = true;
  return sweep({.removed_before = removed_before,
                .unnamed_before = ago(VacuumOptions().grace),
                .read_old_commits = settings().change_data_feed});
}

/// Deletes the damaged files that were kept for a person, if they take more than `most_bytes`.
LAKEKIT_INLINE Status PolicyRun::clear_set_aside(uint64_t most_bytes) {
  const std::string folder = location_.file(set_aside_folder);
  LAKEKIT_TRY(const std::vector<FileInfo> files, location_.storage->list(folder, {.recursive = true}));
  uint64_t bytes = 0;
  for (const FileInfo& file : files) bytes += disk_size(file);
  if (bytes <= most_bytes) return {};
  for (const FileInfo& file : files) LAKEKIT_CHECK(location_.storage->remove(join_path(folder, file.name)));
  account(-static_cast<int64_t>(bytes));
  return {};
}

/// Leaves a checkpoint, and what is needed of the commits from it on.
LAKEKIT_INLINE Status PolicyRun::drop_log() {
  Status written = watch_clock();
  if (written) written = checkpoint_if(true);
  if (written) written = restate_backlog(true);
  if (!written && written.error().code() != Errc::no_space) return written;
  return sweep_log_before(distant_future);
}

/// Frees what the policy allows until `target` bytes are to stay. Files that have only just left the table are deleted
/// only to get under `limit`, since a scan of the newest version may be reading them.
LAKEKIT_INLINE Status PolicyRun::shrink_to(uint64_t target, uint64_t limit, bool disk_full) {
  const size_t most_files = disk_full ? static_cast<size_t>(reserve_size(policy()) / 1024 + 1) : SIZE_MAX;
  if (!dry_run_) {  // a dry run has counted these already
    LAKEKIT_CHECK(drop_expired(most_files));
    LAKEKIT_CHECK(sweep_expired(true));
    LAKEKIT_CHECK(clean_log());
  }
  if (report.folder_bytes <= target || !policy().drop_at_cap) return {};
  if (dry_run_) return drop_oldest(report.folder_bytes - target, most_files);

  const Timestamp began = delta::from_millis(state_.call_began - 1);
  const Timestamp a_minute_ago = std::max(clock_.now, began) - std::chrono::minutes(1);
  LAKEKIT_CHECK(sweep_removed(disk_full ? distant_future : a_minute_ago));
  if (state_.spared_bytes != 0 && report.folder_bytes > limit - limit / 32) LAKEKIT_CHECK(sweep_removed(began));
  if (staying_bytes() > target) LAKEKIT_CHECK(clear_set_aside(target / 16));
  if (staying_bytes() > target) LAKEKIT_CHECK(drop_log());
  // Each commit adds to the log, so a round that ends just short of the target is good enough.
  while (staying_bytes() > target + target / 32) {
    const uint64_t dropped = report.files_dropped;
    LAKEKIT_CHECK(drop_oldest(staying_bytes() - target, most_files));
    if (report.files_dropped == dropped) {
      const uint64_t before = staying_bytes();
      LAKEKIT_CHECK(give_up_unshipped(before - target, most_files));
      if (report.files_dropped == dropped && staying_bytes() >= before) break;
    }
    if (disk_full) LAKEKIT_CHECK(sweep_removed(distant_future));
  }
  if (report.folder_bytes > limit && state_.spared_bytes != 0) LAKEKIT_CHECK(sweep_removed(distant_future));
  // If nothing more can go, it is no use trying again before the cap itself.
  if (staying_bytes() > target + target / 16) state_.spared_bytes = std::max(state_.spared_bytes, limit / 8);
  return {};
}

LAKEKIT_INLINE Status PolicyRun::keep_under_cap() {
  if (!policy().max_size) return {};
  const uint64_t cap = *policy().max_size;
  const bool measures = state_.folder_bytes < 0 && !dry_run_;
  if (measures) LAKEKIT_CHECK(measure());
  const uint64_t files = pending_ ? Growth(*pending_, state_).files : 0;
  const uint64_t log = pending_ ? Growth(*pending_, state_).log : 0;
  if (!measures) report.folder_bytes += files;
  if (report.folder_bytes + log <= crowded_at(policy(), state_)) return {};
  // Nothing is dropped for a write that could never fit.
  if (files + log >= level_under(cap)) return measure();
  return shrink_to(level_under(cap) - log, cap - log, false);
}

LAKEKIT_INLINE Status PolicyRun::relieve_disk() {
  const uint64_t deleted = report.bytes_deleted;
  LAKEKIT_CHECK(sweep_expired(true));
  LAKEKIT_CHECK(clean_log());
  if (report.bytes_deleted - deleted > report.folder_bytes / 32) return {};
  if (!policy().drop_at_cap && !policy().max_age) return {};
  state_.has_reserve = false;
  LAKEKIT_CHECK(location_.storage->remove(location_.file(reserve_name)));
  LAKEKIT_CHECK(measure());
  const uint64_t wanted =
      std::max(report.folder_bytes / 8, std::min(reserve_size(policy()) / 4, report.folder_bytes / 2));
  const Status shrunk = shrink_to(report.folder_bytes - wanted, report.folder_bytes - wanted, true);
  // Before the write that failed can take the room. If it cannot be had back, the next run tries again.
  if (const Result<uint64_t> kept = keep_reserve(table_, policy())) account(static_cast<int64_t>(*kept));
  return shrunk;
}

LAKEKIT_INLINE Status PolicyRun::run_all(bool thorough) {
  Status outcome;
  const auto note = [&](const Status& step) {
    if (outcome && !step) outcome = step.error();
  };
  LAKEKIT_TRY(const std::optional<uint64_t> free, location_.storage->free_space(location_.path));
  if (!dry_run_ && free.value_or(UINT64_MAX) < reserve_size(policy()) / 4) note(relieve_disk());
  note(watch_clock());
  note(drop_expired(SIZE_MAX));
  note(compact(8, false));
  if (!dry_run_) note(restate_backlog(false));
  // A listing looks at every file, so listings are spread out as the folder grows.
  const auto commits_since = static_cast<uint64_t>(report.version - state_.last_sweep);
  if (thorough || commits_since >= state_.folder_files / 8) note(sweep_expired(false));
  note(checkpoint_if(thorough));
  note(clean_log());
  note(keep_under_cap());
  if (!dry_run_ && !outcome && outcome.error().code() == Errc::no_space) outcome = relieve_disk();
  return outcome;
}

}  // namespace lakekit::detail::upkeep
