// What a snapshot holds, and how the log is replayed into one.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "lakekit/log/file_list.hpp"
#include "lakekit/log/location.hpp"
#include "lakekit/log/snapshot.hpp"

namespace lakekit::detail::delta {

using TransactionMap = std::map<std::string, SetTransaction, std::less<>>;
using DomainMap = std::map<std::string, DomainMetadata, std::less<>>;

struct SnapshotState {
  TableLocation location = {};
  Resources resources = {};  ///< For a scan that brings none of its own.
  Version version = -1;
  std::shared_ptr<const TableDefinition> definition = nullptr;
  FileList files = {};
  std::shared_ptr<const TransactionMap> transactions = std::make_shared<TransactionMap>();  ///< The latest of each.
  std::shared_ptr<const DomainMap> domains = std::make_shared<DomainMap>();                 ///< Not the removed ones.
  /// When `version` was committed, in milliseconds; 0 if its commit is gone or does not say. The next commit's
  /// timestamp must be above it.
  int64_t timestamp = 0;
  uint64_t commit_hash = 0;  ///< That commit's fingerprint, to notice a table that was replaced; 0 if it is gone.
  Version checkpoint_version = -1;  ///< Of the checkpoint that replay started from.
};

/// The state before version 0, for `advance`. It has no definition.
Snapshot empty_snapshot(TableLocation location, Resources resources);

/// Replays the log up to `version`, or to its end. `Errc::not_found` if there is no such table or version.
Result<Snapshot> load_snapshot(const TableLocation& location, const Resources& resources,
                               std::optional<Version> version = std::nullopt, bool use_index = true);

/// The latest version. Reads only the commits after `base`, and does not list the log unless `base`'s own commit is
/// gone or changed: then the log was cleaned or the table replaced, and it loads anew.
Result<Snapshot> refresh_snapshot(const Snapshot& base);

/// The version after `base`, without any I/O. `encoded` is the commit's bytes, of which `actions` is the content.
Result<Snapshot> advance(const Snapshot& base, const Actions& actions, std::string_view encoded);

/// False if `snapshot`'s own commit is gone or changed. Committing on top of it would then fill a hole that log
/// clean-up left, or extend another table: `refresh_snapshot` first.
Result<bool> is_anchored(const Snapshot& snapshot);

/// The duties of row tracking, if the table has it: gives each new file of the commit after `base` its row ids, and
/// raises the high-water mark. Call it on a copy of the actions before each attempt.
Status assign_row_ids(const Snapshot& base, Actions& actions);

}  // namespace lakekit::detail::delta
