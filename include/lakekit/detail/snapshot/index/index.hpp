// How loading and checkpointing use `_lakekit/`. Whatever is wrong with that folder, the log alone gives the answer.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::index {

/// The newest indexed state from `at_least` to `at_most`, or null on any doubt. The whole file has been checked, and so
/// has its anchor: the commit of that version is the one that was indexed. `resources` is left for the caller to set.
std::optional<snapshot::SnapshotState> load_state(const delta::TableLocation& table, Version at_least, Version at_most);

/// The packed records from `first` to `last`, ascending; any may be missing. Of `info` they hold what history shows:
/// the operation, parameters, metrics and engine, and the two timestamps.
std::vector<snapshot::CommitRecord> load_history(const delta::TableLocation& table, Version first, Version last);

/// Brings the index and the history pack up to `snapshot`, if the table has them.
Status keep_up(const Snapshot& snapshot, Durability durability);

}  // namespace lakekit::detail::index
