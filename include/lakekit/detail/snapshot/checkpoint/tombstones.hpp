// The files that a snapshot has removed. Snapshots do not hold them, since only checkpoints and vacuum ask.
#pragma once

#include "lakekit/log/checkpoint_reader.hpp"
#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta {

/// Streams them from the newest sound checkpoint and the commits after it, each once. Some may have expired. One
/// without a deletion time gets its commit's.
Status for_each_tombstone(const Snapshot& snapshot, const RemoveVisitor& visit);

}  // namespace lakekit::detail::delta
