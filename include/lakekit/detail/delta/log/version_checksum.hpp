// The version checksum file: a summary of a snapshot, by which a reader can check its replay.
#pragma once

#include <string>

#include "lakekit/log/state.hpp"

namespace lakekit::detail::delta {

/// Leaves alone one that is there.
Status write_version_checksum(const Snapshot& snapshot, Durability durability);
/// `Errc::corrupt` if the snapshot's checksum file is malformed or disagrees with it. A missing one is no fault.
Status check_version_checksum(const Snapshot& snapshot);

}  // namespace lakekit::detail::delta
