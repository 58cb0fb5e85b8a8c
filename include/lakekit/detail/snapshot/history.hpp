// The timeline: what each commit did, and when.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

/// The commits up to `snapshot` that the log still holds, newest first. Times ascend strictly with versions.
Result<std::vector<HistoryEntry>> read_history(const Snapshot& snapshot);

/// The time that `read_history` gives each commit from `first` up to `snapshot`, oldest first. It can be
/// earlier only where another engine's clock stayed behind for more than 32 commits.
Result<std::vector<Timestamp>> commit_times(const Snapshot& snapshot, Version first);

/// The last version up to `latest` that was committed at or before `at`; an error if `at` is before them all.
Result<Version> version_at(const Snapshot& latest, Timestamp at);
/// The first version that was committed at or after `at`; one past `latest` if there is none.
Result<Version> version_since(const Snapshot& latest, Timestamp at);

/// The version that `as_of` names, looking back from `newest`.
Result<Snapshot> snapshot_as_of(const Snapshot& newest, const AsOf& as_of);

}  // namespace lakekit::detail::snapshot
