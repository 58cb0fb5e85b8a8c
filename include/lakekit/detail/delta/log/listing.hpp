// What the log folder holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::delta {

/// What the name of a file in the log says.
struct LogName {
  enum class Kind : uint8_t { commit, checkpoint, checksum, compaction };
  Kind kind = Kind::commit;
  Version version = 0;
  Version last_version = 0;  ///< Above `version` only for a compaction.
  int64_t part = 1;          ///< Of a checkpoint, from 1.
  int64_t parts = 1;
};

std::optional<LogName> parse_log_name(std::string_view name);
/// The version in twenty digits, then `suffix`.
std::string log_name(Version version, Label suffix);

/// A checkpoint with all its parts.
struct CheckpointFiles {
  Version version = 0;
  std::vector<std::string> names = {};
};

struct Compaction {
  Version first = 0;
  Version last = 0;
};

/// Each list ascends by version.
struct LogListing {
  std::vector<Version> commits = {};
  std::vector<CheckpointFiles> checkpoints = {};
  std::vector<Compaction> compactions = {};

  /// -1 if there is nothing.
  Version latest() const;
  bool has_commit(Version version) const;
  /// The first of the unbroken run of commits that ends at `last`; `last + 1` if that one is missing.
  Version run_start(Version last) const;
};

/// The files of versions from `first` on.
Result<LogListing> list_log(const TableLocation& table, Version first = 0);
/// The same, from a listing of the folder.
LogListing sort_log_files(const std::vector<FileInfo>& files);

/// A version above `missing` and up to `present` whose commit follows a missing one: the oldest, if clean-up made the
/// only gap. It bisects, since a listing would hold every name in the log.
Result<Version> commit_after_gap(const TableLocation& table, Version missing, Version present);

/// What `_last_checkpoint` claims.
struct CheckpointHint {
  Version version = -1;  ///< -1 if the file is missing or unreadable.
  uint64_t rows = 0;
};

CheckpointHint read_checkpoint_hint(const TableLocation& table);

}  // namespace lakekit::detail::delta
