// Reading the timeline.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"

namespace lakekit::detail::snapshot {

/// Visits the commits from `first` up to the snapshot that the log holds, oldest first, with times that ascend.
inline Status walk_history(const SnapshotState& state, Version first, const std::function<void(CommitRecord&)>& visit) {
  const BudgetScope scope(state.resources.memory);
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(state.location, first));
  int64_t previous = INT64_MIN;
  constexpr Version run_length = 4096;
  std::vector<CommitRecord> packed;
  auto next = packed.end();
  Version packed_until = -1;
  for (const Version version : listing.commits) {
    if (version > state.version) break;
    if (version > packed_until) {
      packed_until = std::min(version + run_length - 1, state.version);
      packed = index::load_history(state.location, version, packed_until);
      next = packed.begin();
    }
    while (next != packed.end() && next->version < version) ++next;
    const bool is_packed = next != packed.end() && next->version == version;
    Result<CommitRecord> record = is_packed ? std::move(*next) : read_commit_record(state.location, version);
    if (!record && record.error().code() == Errc::not_found) continue;  // cleaned meanwhile
    if (!record) return record.error();
    if (!record->info.in_commit_timestamp) record->timestamp = std::max(record->timestamp, previous + 1);
    previous = record->timestamp;
    visit(*record);
  }
  return {};
}

LAKEKIT_INLINE Result<std::vector<HistoryEntry>> read_history(const Snapshot& snapshot) {
  std::vector<HistoryEntry> entries;
  LAKEKIT_CHECK(
      walk_history(snapshot.state(), 0, [&](CommitRecord& record) { entries.push_back(entry_of(std::move(record))); }));
  std::reverse(entries.begin(), entries.end());
  return entries;
}

/// Where to start so that `first` gets its time: our commits ascend by themselves, but another engine's may be dated
/// before those ahead of it. The look back is bounded, since a follower asks after every commit.
inline Version settled_start(const delta::TableLocation& table, Version first) {
  Version start = first;
  for (; start > 0 && start > first - 32; --start) {
    const Result<CommitRecord> record = read_commit_record(table, start);
    if (!record || record->info.in_commit_timestamp || record->info.engine.starts_with("lakekit")) break;
  }
  return start;
}

LAKEKIT_INLINE Result<std::vector<Timestamp>> commit_times(const Snapshot& snapshot, Version first) {
  std::vector<Timestamp> times;
  LAKEKIT_CHECK(
      walk_history(snapshot.state(), settled_start(snapshot.state().location, first), [&](CommitRecord& record) {
        if (record.version == first + static_cast<Version>(times.size()))
          times.push_back(delta::from_millis(record.timestamp));
      }));
  const Version missing = first + static_cast<Version>(times.size());
  if (missing > snapshot.version()) return times;
  return fail(Errc::not_found, snapshot.state().location.path, ": version ", missing,
              " has been cleaned out of the log");
}

LAKEKIT_INLINE Result<Version> version_at(const Snapshot& latest, Timestamp at) {
  Version found = -1;
  std::optional<Timestamp> oldest;
  LAKEKIT_CHECK(walk_history(latest.state(), 0, [&](CommitRecord& record) {
    if (!oldest) oldest = delta::from_millis(record.timestamp);
    if (delta::from_millis(record.timestamp) <= at) found = record.version;
  }));
  if (found >= 0) return found;
  return fail(Errc::not_found, latest.state().location.path, ": there is no version as old as ", format_timestamp(at),
              oldest ? "; the log starts at " + format_timestamp(*oldest) : "");
}

LAKEKIT_INLINE Result<Version> version_since(const Snapshot& latest, Timestamp at) {
  Version found = latest.version() + 1;
  LAKEKIT_CHECK(walk_history(latest.state(), 0, [&](CommitRecord& record) {
    if (delta::from_millis(record.timestamp) >= at) found = std::min(found, record.version);
  }));
  return found;
}

LAKEKIT_INLINE Result<Snapshot> snapshot_as_of(const Snapshot& newest, const AsOf& as_of) {
  const SnapshotState& state = newest.state();
  if (as_of.version.has_value() + as_of.timestamp.has_value() + !as_of.savepoint.empty() > 1) {
    return fail(Errc::invalid_argument, state.location.path, ": give only one of a version, a time and a savepoint");
  }
  Version version = as_of.version.value_or(state.version);
  if (as_of.timestamp) {
    LAKEKIT_TRY(version, version_at(newest, *as_of.timestamp));
  } else if (!as_of.savepoint.empty()) {
    LAKEKIT_TRY(version, delta::savepoint_version(newest.state(), as_of.savepoint));
  }
  if (version == state.version) return newest;
  return load_snapshot(state.location, state.resources, version);
}

}  // namespace lakekit::detail::snapshot
