// The timeline: what each commit did, and when.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta {

/// What history keeps of a commit.
struct CommitRecord {
  Version version = 0;
  int64_t timestamp = 0;  ///< In-commit, else `commitInfo.timestamp`, else the file's. Not yet made to ascend.
  CommitInfo info = {};
};

/// Reads it from the commit's file.
Result<CommitRecord> read_commit_record(const TableLocation& table, Version version);

/// The commits up to `snapshot` that the log still holds, newest first. Times ascend strictly with versions.
Result<std::vector<HistoryEntry>> read_history(const Snapshot& snapshot);

/// The time that `read_history` gives each commit from `first` up to `snapshot`, oldest first. It can be
/// earlier only where another engine's clock stayed behind for more than 32 commits.
Result<std::vector<Timestamp>> commit_times(const Snapshot& snapshot, Version first);

/// The last version up to `latest` that was committed at or before `at`; an error if `at` is before them all.
Result<Version> version_at(const Snapshot& latest, Timestamp at);
/// The first version that was committed at or after `at`; one past `latest` if there is none.
Result<Version> version_since(const Snapshot& latest, Timestamp at);

}  // namespace lakekit::detail::delta
