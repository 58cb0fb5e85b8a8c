// What `convert`, `verify` and `changes` need of a Hudi table.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/query/hudi_snapshot.hpp"

namespace lakekit::detail::hudi {

/// True if `root` holds `.hoodie/hoodie.properties`, or the backup that stands in for it during an update.
Result<bool> is_table(Storage& storage, std::string_view root);

/// How a table identifies and orders its records.
struct Keying {
  std::vector<std::string> key = {};       ///< The record key's fields; none if keys are generated.
  std::vector<std::string> ordering = {};  ///< None if the later commit wins.
  bool merge_on_read = false;
  /// Hudi keeps a key unique only within its partition. These are the fields that make the partition, also where
  /// `partition_columns()` has none.
  std::vector<std::string> partition_fields = {};
};
Keying keying_of(const HudiSnapshot& snapshot);

/// The schema without the `_hoodie_` columns.
Schema data_schema(const HudiSnapshot& snapshot);

/// The base files whose rows are all live and final, as they have no log files pending.
std::vector<DataFile> settled_files(const HudiSnapshot& snapshot);
/// The rows that are not in `settled_files`.
Result<Scan> scan_unsettled(const HudiSnapshot& snapshot, const ScanOptions& options);

/// What the writes from version `from` up to the snapshot's changed, write by write: its columns, then `_change_type`,
/// `_commit_version` and `_commit_timestamp`, as in Delta's change data feed.
Result<std::unique_ptr<BatchSource>> read_changes(const HudiSnapshot& snapshot, Version from);
/// The least version that a write which started at or after `at` can have.
Version first_version_since(Timestamp at);
/// The latest version that no unfinished write precedes. A follower that stops there misses nothing.
Version settled_version(const HudiSnapshot& snapshot);

struct Verification {
  uint64_t files = 0;
  std::vector<Error> faults = {};
};
/// Checks that the timeline parses, that the files it names are there at their sizes, and that footers and log blocks
/// are whole. `deep` also decodes every row.
Result<Verification> verify(const HudiSnapshot& snapshot, bool deep);

}  // namespace lakekit::detail::hudi
