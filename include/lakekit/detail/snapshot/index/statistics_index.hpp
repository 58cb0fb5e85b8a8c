// The statistics index: all that a snapshot holds, in one file.
#pragma once

#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/snapshot/index/container.hpp"

namespace lakekit::detail::index {

/// Returns the size of the file.
Result<uint64_t> write_statistics_index(const Snapshot& snapshot, Durability durability);

/// A state without location and resources. Its chunks are `FileBlock`s.
Result<snapshot::SnapshotState> decode_statistics_index(const Container& container);

}  // namespace lakekit::detail::index
