// The version checksum file: a head and the sums over its files. A reader can check its replay by it, and a writer
// that only appends can start from it, with no need of a checkpoint.
#pragma once

#include <optional>

#include "lakekit/detail/delta/log/head.hpp"

namespace lakekit::detail::delta {

/// Sums over some files.
struct FileTotals {
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t deletion_vectors = 0;
  uint64_t deleted_rows = 0;
};

/// Leaves alone one that is there.
Status write_version_checksum(const LogHead& head, const FileTotals& totals, Durability durability);

/// `Errc::corrupt` if the head's checksum file is malformed or disagrees. A missing one is no fault.
Status check_version_checksum(const LogHead& head, const FileTotals& totals);

struct VersionSummary {
  Actions actions = {};  ///< All but the file actions.
  FileTotals totals = {};
};

/// None if the file is missing or damaged, or leaves out a part of the head. With `forgiving`, one flipped bit is no
/// damage.
Result<std::optional<VersionSummary>> read_version_checksum(const TableLocation& table, Version version,
                                                            bool forgiving = false);

}  // namespace lakekit::detail::delta
