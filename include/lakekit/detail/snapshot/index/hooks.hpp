// How loading and checkpointing use `_lakekit/`. Whatever is wrong with that folder, the log alone gives the answer.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/log/history.hpp"
#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta_index {

/// The newest indexed state from `at_least` to `at_most`, or null on any doubt. The whole file has been checked, and so
/// has its anchor: the commit of that version is the one that was indexed. `resources` is left for the caller to set.
std::optional<delta::SnapshotState> load_state(const delta::TableLocation& table, Version at_least, Version at_most);

/// The packed records from `first` to `last`, ascending; any may be missing. Of `info` they hold what history shows:
/// the operation, parameters, metrics and engine, and the two timestamps.
std::vector<delta::CommitRecord> load_history(const delta::TableLocation& table, Version first, Version last);

/// A column of `delta::add_type()`, with 1 to 4,096 rows, held as the index would store it: some tens of bytes a file.
Result<std::shared_ptr<const delta::FileChunk>> encoded_chunk(const Column& adds);

/// Brings the index and the history pack up to `snapshot`, if the table has them.
Status keep_up(const Snapshot& snapshot, Durability durability);

}  // namespace lakekit::detail::delta_index
