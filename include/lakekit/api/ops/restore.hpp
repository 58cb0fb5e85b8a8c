// Savepoints, and going back to an earlier version.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What `restore` did.
struct RestoreReport {
  Version version = -1;           ///< The commit, or the table's version if it had that state already.
  Version restored_version = -1;  ///< The version whose state the table now has.
  uint64_t files_restored = 0;
  uint64_t files_removed = 0;
};

/// Commits the rows, deleted keys, schema and properties of an earlier version as a new one. The protocol is never
/// lowered, and savepoints and `txn`s stay. Refused if a file that it needs is gone.
Result<RestoreReport> restore(Table& table, const AsOf& as_of);

/// Names a version, by default the newest, which lakekit's vacuum and log clean-up then spare; other engines' do not.
/// Returns that version. `Errc::already_exists` if the name stands for another.
Result<Version> create_savepoint(Table& table, std::string_view name, std::optional<Version> version = std::nullopt);
/// Lets go of a savepoint, and returns the version that it kept.
Result<Version> drop_savepoint(Table& table, std::string_view name);
/// The savepoints, with their versions.
std::map<std::string, Version> savepoints(const Snapshot& snapshot);

}  // namespace lakekit
