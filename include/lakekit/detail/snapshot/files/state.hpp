// What a snapshot holds, and how the log is replayed into one.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/delta/log/head.hpp"
#include "lakekit/detail/snapshot/files/file_list.hpp"

namespace lakekit::detail::snapshot {

struct SnapshotState : delta::LogHead {
  Resources resources = {};  ///< For a scan that brings none of its own.
  FileList files = {};
  Version checkpoint_version = -1;  ///< Of the checkpoint that replay started from.
};

/// The state before version 0, for `advance`. It has no definition.
Snapshot empty_snapshot(delta::TableLocation location, Resources resources);

/// Replays the log up to `version`, or to its end. `Errc::not_found` if there is no such table or version.
Result<Snapshot> load_snapshot(const delta::TableLocation& location, const Resources& resources,
                               std::optional<Version> version = std::nullopt, bool use_index = true);

/// The latest version. Reads only the commits after `base`, and does not list the log unless `base`'s own commit is
/// gone or changed: then the log was cleaned or the table replaced, and it loads anew.
Result<Snapshot> refresh_snapshot(const Snapshot& base);

/// The version after `base`, without any I/O. `encoded` is the commit's bytes, of which `actions` is the content.
Result<Snapshot> advance(const Snapshot& base, const delta::Actions& actions, std::string_view encoded);

/// What history keeps of a commit.
struct CommitRecord {
  Version version = 0;
  int64_t timestamp = 0;  ///< In-commit, else `commitInfo.timestamp`, else the file's. Not yet made to ascend.
  delta::CommitInfo info = {};
};

/// The same, as users get it.
HistoryEntry entry_of(CommitRecord record);

/// Reads it from the commit's file.
Result<CommitRecord> read_commit_record(const delta::TableLocation& table, Version version);

}  // namespace lakekit::detail::snapshot
