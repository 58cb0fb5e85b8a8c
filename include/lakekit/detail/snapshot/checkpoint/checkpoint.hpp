// Writing checkpoints.
#pragma once

#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

/// True if `snapshot` is far enough past the checkpoint at `last_version`, which has `last_rows` rows. Without
/// `delta.checkpointInterval` the distance grows with the rows, so that the bytes written stay linear in the commits.
bool checkpoint_due(const Snapshot& snapshot, Version last_version, uint64_t last_rows);

/// Writes the version checksum of `snapshot`, unless it has one.
Status write_version_checksum(const Snapshot& snapshot, Durability durability);

/// Writes the checkpoint of `snapshot`, its version checksum and `_last_checkpoint`. Each appears whole or not at all.
/// Tombstones and `txn`s expire as of `now`; with `skip_vacuumed`, so do tombstones whose files are gone already.
/// Returns the number of rows.
Result<uint64_t> write_checkpoint(const Snapshot& snapshot, Timestamp now, Durability durability,
                                  bool skip_vacuumed = false);

}  // namespace lakekit::detail::snapshot
