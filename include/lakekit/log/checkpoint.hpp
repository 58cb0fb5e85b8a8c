// Writing checkpoints.
#pragma once

#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta {

/// True if `snapshot` is far enough past `last_checkpoint`. Without `delta.checkpointInterval` the distance grows with
/// the file list, so that the bytes written stay linear in the commits.
bool checkpoint_due(const Snapshot& snapshot, Version last_checkpoint);

/// Writes the checkpoint of `snapshot`, its version checksum and `_last_checkpoint`. Each appears whole or not at all.
Status write_checkpoint(const Snapshot& snapshot, Durability durability);

}  // namespace lakekit::detail::delta
