// The steps of a policy that take rows out of the table, and out of the backlog of `sync`.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::upkeep {

using Adds = std::vector<delta::AddFile>;

/// The live files that no savepoint holds, dated, oldest first.
LAKEKIT_INLINE Result<Adds> PolicyRun::unsaved_files(const Snapshot& snapshot) const {
  FileSet saved(location_);
  LAKEKIT_CHECK(add_savepoint_files(snapshot, saved));
  std::multimap<int64_t, delta::AddFile> by_date;
  LAKEKIT_CHECK(for_each_dated(snapshot, clock_.now, [&](delta::AddFile add) -> Status {
    LAKEKIT_TRY(const bool held, saved.contains(add));
    const int64_t date = add.modification_time;
    if (!held) by_date.emplace(date, std::move(add));
    return {};
  }));
  Adds files;
  for (auto& entry : by_date) files.push_back(std::move(entry.second));
  return files;
}

/// Takes the files that `choose` gives out of the table, in one commit.
LAKEKIT_INLINE Status PolicyRun::drop(const char* reason, const std::function<Result<Adds>(const Snapshot&)>& choose) {
  uint64_t rows = 0, files = 0;
  LAKEKIT_CHECK(commit([&](txn::Staging& staging) -> Status {
    LAKEKIT_TRY(const Adds chosen, choose(staging.base()));
    rows = 0;
    files = chosen.size();
    if (chosen.empty()) return {};
    txn::Change change{.operation = "DELETE", .parameters = {{"upkeep", reason}}};
    uint64_t bytes = 0;
    for (const delta::AddFile& add : chosen) {
      change.actions.removes.push_back(delta::removal_of(add, staging.now_millis()));
      rows += delta::live_record_count(add).value_or(0);
      bytes += static_cast<uint64_t>(add.size);
    }
    change.metrics = {{"numRemovedFiles", files}, {"numRemovedBytes", bytes}, {"numDeletedRows", rows}};
    return dry_run_ ? staging.check_removable() : staging.stage(std::move(change));
  }));
  report.files_dropped += files;
  report.rows_dropped += rows;
  if (files != 0) tell(HealthKind::dropped_rows, concat("the oldest rows were dropped for the ", reason), rows);
  return {};
}

/// That every row is older than `cutoff` by its `column`. A day is old only once all of it is.
inline Expr older_than(const Snapshot& snapshot, const std::string& column, Timestamp cutoff) {
  const std::optional<size_t> index = snapshot.schema().find(column);
  const bool by_day = index && snapshot.schema()[*index].type.id() == TypeId::date;
  return col(column) < (by_day ? Value(std::chrono::floor<std::chrono::days>(cutoff)) : Value(cutoff));
}

/// Whether the times in the rows of an expired file, dated by `for_each_dated`, came from a clock that was right.
inline Result<bool> has_true_times(const Snapshot& snapshot, const delta::AddFile& add) {
  if (clock_doubt(add)) return false;
  const delta::Definition& table = *snapshot.state().definition;
  const delta::UpkeepSettings& policy = table.settings.upkeep;
  const Timestamp earliest = delta::from_millis(add.modification_time) - policy.max_clock_step;
  LAKEKIT_TRY(const auto matched,
              snapshot::match_files(table, {&add, 1}, older_than(snapshot, policy.age_column, earliest)));
  return matched.empty() || !matched[0].all_match;
}

inline Result<Adds> expired_files(const Snapshot& snapshot, Timestamp cutoff, Timestamp now, size_t most_files) {
  const std::string& column = snapshot.state().definition->settings.upkeep.age_column;
  std::set<std::string> old_by_column;
  if (!column.empty()) {
    const Expr expired = older_than(snapshot, column, cutoff);
    Result<std::vector<snapshot::MatchedFile>> matched = snapshot::match_files(snapshot, expired);
    if (!matched) return matched.error().at(delta::property::age_column);
    for (snapshot::MatchedFile& file : *matched) {
      LAKEKIT_TRY(const bool whole, snapshot::matches_whole(snapshot, file, expired));
      if (whole) old_by_column.insert(file.add.path);
    }
  }
  Adds files;
  LAKEKIT_CHECK(for_each_dated(snapshot, now, [&](delta::AddFile add) -> Status {
    if (files.size() == most_files || (!column.empty() && !old_by_column.contains(add.path))) return {};
    bool expired = delta::from_millis(add.modification_time) < cutoff;
    if (!expired && !column.empty()) {
      LAKEKIT_TRY(expired, has_true_times(snapshot, add));
    }
    if (expired) files.push_back(std::move(add));
    return {};
  }));
  return files;
}

LAKEKIT_INLINE Status PolicyRun::drop_expired(size_t most_files) {
  if (!policy().max_age || ago(*policy().max_age) == distant_past) return {};
  return drop("retention", [&](const Snapshot& snapshot) {
    return expired_files(snapshot, ago(*policy().max_age), clock_.now, most_files);
  });
}

LAKEKIT_INLINE Status PolicyRun::drop_oldest(uint64_t bytes, size_t most_files) {
  uint64_t freed = 0;
  LAKEKIT_CHECK(drop("size-cap", [&](const Snapshot& snapshot) -> Result<Adds> {
    FileSet unshipped(location_);
    LAKEKIT_TRY(const Backlogs* const owed, backlogs(snapshot));
    LAKEKIT_CHECK(add_unshipped_files(*owed, unshipped));
    LAKEKIT_TRY(Adds candidates, unsaved_files(snapshot));
    Adds files;
    freed = 0;
    for (delta::AddFile& add : candidates) {
      if (freed >= bytes || files.size() == most_files) break;
      LAKEKIT_TRY(const bool held, unshipped.contains(add));
      if (held) continue;
      freed += in_blocks(add.size, state_);
      files.push_back(std::move(add));
    }
    return files;
  }));
  if (!dry_run_) state_.spared_bytes += freed;
  return {};
}

/// Makes `change` say what each target is owed as of the transaction's base, and moves the targets' anchors past it.
inline Status stage_restated(txn::Staging& staging, const Backlogs& backlogs, txn::Change change) {
  const Version through = staging.base().version();
  change.parameters[restated_parameter] = concat(through);
  for (const Backlog& backlog : backlogs.targets) {
    change.parameters[concat(backlog_parameter, backlog.target())] = backlog.encode();
    change.actions.transactions.push_back(delta::set_anchor(delta::unshipped_anchor, backlog.target(), through + 1));
    for (const OwedFile& file : backlog.files()) staging.reads().files.emplace(delta::path_key(file.add.path));
  }
  return staging.stage(std::move(change));
}

/// Lets the commits of a backlog leave the log, at no cost in rows. A change of rows needs its commit, so that stays.
LAKEKIT_INLINE Status PolicyRun::restate_backlog(bool for_room) {
  if (!settings().log_cleanup) return {};
  return commit([&](txn::Staging& staging) -> Status {
    const Version commits = staging.base().version() - first_unshipped(staging.base());
    constexpr Version least_commits = 256;
    if (commits < (for_room ? 1 : least_commits)) return {};
    LAKEKIT_TRY(const Backlogs* const owed, backlogs(staging.base()));
    uint64_t bytes = 0;
    for (const Backlog& backlog : owed->targets) {
      if (backlog.has_changes) return {};
      bytes += backlog.listed_bytes();
    }
    // Seldom enough that it writes little beside the commits themselves.
    constexpr uint64_t bytes_per_commit = 256;
    if (!for_room && static_cast<uint64_t>(commits) < bytes / bytes_per_commit) return {};
    return stage_restated(staging, *owed, {.operation = "RESTATE UNSHIPPED"});
  });
}

/// What is given up of the backlogs.
struct Sacrifice {
  std::map<std::string, delta::AddFile> files;  // by path
  uint64_t bytes = 0;
  uint64_t rows = 0;
  uint64_t commits = 0;
};

/// The oldest owed files that hold `bytes`. Rows that a savepoint may hold stay on the device, so they stay owed.
inline Result<Sacrifice> choose_sacrifice(const Snapshot& snapshot, const Backlogs& backlogs,
                                          const txn::UpkeepState& state, uint64_t bytes, size_t most_files) {
  Version saved_through = -1;
  for (const delta::Anchor& savepoint : delta::anchors_of(snapshot.state(), delta::savepoint_anchor)) {
    saved_through = std::max(saved_through, savepoint.version);
  }
  FileSet saved(snapshot.state().location);  // a first snapshot does not say when its files were added
  LAKEKIT_CHECK(add_savepoint_files(snapshot, saved));
  std::multimap<Version, const OwedFile*> by_age;
  Sacrifice chosen;
  for (const Backlog& backlog : backlogs.targets) {
    // First go the commits that only a mirror could use. It catches up without them.
    if (backlog.has_changes) return chosen;
    for (const OwedFile& file : backlog.files()) {
      LAKEKIT_TRY(const bool held, saved.contains(file.add));
      if (file.appended && !held && file.first() > saved_through) by_age.emplace(file.first(), &file);
    }
  }
  for (const auto& [version, file] : by_age) {
    if (chosen.bytes >= bytes || chosen.files.size() == most_files) break;
    if (!chosen.files.emplace(file->add.path, file->add).second) continue;
    chosen.bytes += in_blocks(file->add.size, state);
    chosen.rows += file->rows();
    chosen.commits += file->runs.size();
  }
  return chosen;
}

LAKEKIT_INLINE Status PolicyRun::give_up_unshipped(uint64_t bytes, size_t most_files) {
  Sacrifice chosen;
  bool restated = false;
  // The commits up to the restatement can leave the log only if it has a checkpoint.
  if (const Status written = checkpoint_if(true); !written && written.error().code() != Errc::no_space) return written;
  const Status committed = commit([&](txn::Staging& staging) -> Status {
    LAKEKIT_TRY(Backlogs* const owed, backlogs(staging.base()));
    const std::shared_ptr<void> used_up = std::exchange(state_.backlogs, nullptr);
    LAKEKIT_TRY(chosen, choose_sacrifice(staging.base(), *owed, state_, bytes, most_files));
    restated = !chosen.files.empty();
    for (Backlog& backlog : owed->targets) {
      restated = restated || backlog.has_changes;
      if (backlog.has_changes) backlog.lose(staging.base().version());
      backlog.settle([&](const OwedFile& file) {
        const bool goes = chosen.files.contains(file.add.path);
        if (goes) backlog.lose(file.last(), file.runs.size());
        return goes;
      });
    }
    if (!restated) return {};
    txn::Change change{.operation = "GIVE UP UNSHIPPED", .parameters = {{"upkeep", "size-cap"}}};
    std::map<std::string, delta::AddFile> not_live = chosen.files;
    LAKEKIT_CHECK(staging.base().state().files.for_each([&](const delta::AddFile& add) {
      if (not_live.erase(add.path) == 0) return Status();
      change.actions.removes.push_back(delta::removal_of(add, staging.now_millis()));
      report.rows_dropped += delta::live_record_count(add).value_or(0);
      return Status();
    }));
    // Their first tombstones may have expired.
    for (const auto& entry : not_live) {
      change.actions.removes.push_back(delta::removal_of(entry.second, staging.now_millis(), false));
    }
    change.metrics = {{"numRemovedFiles", chosen.files.size()}, {"numUnshippedRows", chosen.rows}};
    return stage_restated(staging, *owed, std::move(change));
  });
  if (!committed || !restated) return committed;
  report.files_dropped += chosen.files.size();
  report.unshipped_commits_dropped += chosen.commits;
  state_.spared_bytes += chosen.bytes;
  if (!chosen.files.empty()) {
    tell(HealthKind::dropped_rows, "rows that had not been shipped were dropped for the size-cap", chosen.rows);
  }
  return sweep_log_before(distant_future);
}

LAKEKIT_INLINE Result<uint64_t> take_out_damaged(Table& table, std::string_view path) {
  uint64_t rows = 0;
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) -> Status {
    txn::Staging& staging = txn::Staging::of(transaction);
    txn::Change change{.operation = "FSCK", .parameters = {{"upkeep", "damage"}}, .repairs = true};
    LAKEKIT_CHECK(staging.base().state().files.for_each([&](const delta::AddFile& add) {
      if (add.path != path) return Status();
      change.actions.removes.push_back(delta::removal_of(add, staging.now_millis()));
      rows = delta::live_record_count(add).value_or(0);
      change.metrics = {{"numRemovedFiles", 1}, {"numLostRows", rows}};
      return Status();
    }));
    return staging.stage(std::move(change));
  }));
  return rows;
}

}  // namespace lakekit::detail::upkeep
