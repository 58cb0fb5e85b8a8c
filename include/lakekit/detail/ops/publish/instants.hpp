// The content of the instants that the publisher writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/ops/sync.hpp"
#include "lakekit/detail/hudi/format/timeline.hpp"
#include "lakekit/detail/ops/sync/positions.hpp"

namespace lakekit::detail::publishing {

/// What the publisher keeps in a commit's `extraMetadata`, in each of its states.
struct Stamp {
  Version instant = 0;
  int64_t turn = 0;    ///< See `Target`.
  int64_t writer = 0;  ///< Random. It is the write token in the names of the write's files.
  std::string source = {};
  SyncMode mode = SyncMode::append;
  syncing::Position position = {};  ///< At version -1 in a turn that was given up.

  /// How the name of each of the write's files ends.
  std::string file_suffix() const;
};

/// Hudi's commit metadata, as JSON. The files of one partition must be next to each other.
std::string encode_commit(const Stamp& stamp, const hudi::Instant& commit);
/// Null for commit metadata that the publisher did not write.
std::optional<Stamp> decode_stamp(Bytes bytes);

/// A run of the cleaner.
struct Cleaning {
  Version instant = 0;
  Version earliest_kept = 0;
  Version last_commit = 0;
  std::vector<std::string> files = {};  ///< From the table's folder, those of one partition next to each other.
};

/// Hudi's clean metadata, as an Avro container file. From it, Hudi refuses time travel to what is no longer whole.
std::string encode_cleaning(const Cleaning& cleaning);
/// The earliest commit that a cleaning has kept. Null if it was not the publisher's.
std::optional<Version> decode_earliest_kept(Bytes bytes);

}  // namespace lakekit::detail::publishing
