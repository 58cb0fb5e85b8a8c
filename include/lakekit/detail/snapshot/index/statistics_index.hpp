// The statistics index: all that a snapshot holds, in one file.
#pragma once

#include "lakekit/log/index/container.hpp"
#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta_index {

/// Returns the size of the file.
Result<uint64_t> write_statistics_index(const Snapshot& snapshot, Durability durability);

/// A state without location and resources. Its chunks are `FileBlock`s.
Result<delta::SnapshotState> decode_statistics_index(const Container& container);

}  // namespace lakekit::detail::delta_index
