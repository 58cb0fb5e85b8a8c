// Publishing a table as Apache Hudi.
#pragma once

#include <cstdint>
#include <string_view>

#include "lakekit/api/ops/sync.hpp"

namespace lakekit {

/// How a Hudi target is kept.
struct HudiSyncOptions {
  /// At least this many of the newest commits, and at most half as many again, stay on the timeline with their files.
  uint32_t keep_commits = 20;
  uint64_t target_file_size = 120 << 20;  ///< A file group takes no new rows once its file has about this size.
};

/// `sync` to a copy-on-write Hudi table of version 6, which is created if it is missing. It has one source, and its
/// versions are instant times. After any failure, run it again: an unfinished write is rolled back, and no row arrives
/// twice. A table that Hudi itself has written to is refused.
Result<SyncReport> sync_to_hudi(Table& source, std::string_view target, const SyncOptions& options = {},
                                const HudiSyncOptions& hudi = {});

/// `sync_backlog` for a Hudi target. The files and bytes are the source's.
Result<SyncBacklog> hudi_sync_backlog(const Table& source, std::string_view target, const SyncOptions& options = {});

}  // namespace lakekit
