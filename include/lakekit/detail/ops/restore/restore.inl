// Restore and savepoints.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/restore.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/clustering.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::restoring {

/// The live files of `snapshot` that `other` lacks.
inline Result<std::vector<delta::AddFile>> files_only_in(const Snapshot& snapshot, const Snapshot& other) {
  std::set<std::string> shared;
  LAKEKIT_CHECK(other.state().files.for_each([&](const delta::AddFile& add) {
    shared.insert(delta::file_key(add));
    return Status();
  }));
  std::vector<delta::AddFile> files;
  LAKEKIT_CHECK(snapshot.state().files.for_each([&](const delta::AddFile& add) {
    if (!shared.contains(delta::file_key(add))) files.push_back(add);
    return Status();
  }));
  return files;
}

/// The files of `old` that `newest` has removed; an error if one of them is gone.
inline Result<std::vector<delta::AddFile>> files_to_revive(const Snapshot& old, const Snapshot& newest) {
  LAKEKIT_TRY(std::vector<delta::AddFile> files, files_only_in(old, newest));
  for (const delta::AddFile& add : files) {
    const Status present = verifying::check_present(old.state().location, add);
    if (present) continue;
    return fail(present.error().code(), present.error().message(), "; version ", old.version(),
                " needs it, so choose a later one");
  }
  return files;
}

/// What the log's own bookkeeping needs stays as it is now.
inline delta::Metadata restored_metadata(delta::Metadata old, const delta::Metadata& current) {
  for (const char* name : {delta::property::max_column_id, delta::property::in_commit_timestamps,
                           delta::property::in_commit_timestamps_version, delta::property::in_commit_timestamps_time}) {
    const auto kept = current.configuration.find(name);
    if (kept == current.configuration.end()) {
      old.configuration.erase(name);
    } else {
      old.configuration[name] = kept->second;
    }
  }
  return old;
}

/// Deletes that are undone must not keep their keys out. Those that `old` remembered come back, unless vacuum took
/// them.
inline Result<std::vector<delta::SetTransaction>> restored_deleted_keys(const Snapshot& old, const Snapshot& newest) {
  const delta::TableLocation& table = old.state().location;
  std::map<std::string, int64_t> versions;
  for (const delta::Anchor& keys : delta::anchors_of(newest.state(), delta::deleted_keys_anchor))
    versions[keys.name] = -1;
  for (const delta::Anchor& keys : delta::anchors_of(old.state(), delta::deleted_keys_anchor)) {
    LAKEKIT_TRY(const auto file, table.storage->stat(table.file(delta::deleted_keys_file(keys))));
    if (file) versions[keys.name] = keys.version;
  }
  for (const delta::Anchor& keys : delta::anchors_of(newest.state(), delta::deleted_keys_anchor)) {
    if (versions[keys.name] == keys.version) versions.erase(keys.name);
  }
  std::vector<delta::SetTransaction> changes;
  for (const auto& [name, version] : versions) {
    changes.push_back(delta::set_anchor(delta::deleted_keys_anchor, name, version));
  }
  return changes;
}

/// The clustering columns must be columns of the restored schema.
inline std::vector<delta::DomainMetadata> restored_clustering(const delta::LogHead& old, const delta::LogHead& newest) {
  if (delta::clustering_columns(old) == delta::clustering_columns(newest)) return {};
  const auto domain = old.domains->find(delta::clustering_domain);
  if (domain != old.domains->end()) return {domain->second};
  return {{delta::clustering_domain, R"({"clusteringColumns":[]})"}};
}

inline Status stage_restore(txn::Staging& staging, const AsOf& as_of, RestoreReport& done) {
  LAKEKIT_TRY(const Snapshot newest, staging.view());
  LAKEKIT_TRY(const Snapshot old, snapshot::snapshot_as_of(newest, as_of));
  staging.reads().filters.emplace_back();
  staging.reads().all_files = staging.reads().serializable = true;

  txn::Change change{.operation = "RESTORE", .parameters = {{"version", concat(old.version())}}};
  delta::Actions& actions = change.actions;
  staging.reads().app_prefixes.emplace_back(delta::deleted_keys_anchor);
  LAKEKIT_TRY(actions.transactions, restored_deleted_keys(old, newest));
  LAKEKIT_TRY(actions.adds, files_to_revive(old, newest));
  for (delta::AddFile& add : actions.adds) add.data_change = true;
  LAKEKIT_TRY(const std::vector<delta::AddFile> later, files_only_in(newest, old));
  for (const delta::AddFile& add : later) actions.removes.push_back(delta::removal_of(add, staging.now_millis()));

  const delta::Definition& current = *newest.state().definition;
  delta::Metadata metadata = restored_metadata(old.state().definition->metadata, current.metadata);
  if (metadata != current.metadata) actions.metadata = std::move(metadata);
  if (old.state().definition->protocol != current.protocol) actions.protocol = old.state().definition->protocol;
  actions.domains = restored_clustering(old.state(), newest.state());
  done = {-1, old.version(), actions.adds.size(), actions.removes.size()};
  change.metrics = {{"numRestoredFiles", done.files_restored}, {"numRemovedFiles", done.files_removed}};
  return staging.stage(std::move(change));
}

inline Status stage_savepoint(txn::Staging& staging, const char* operation, std::string_view name, Version version) {
  txn::Change change{.operation = operation, .parameters = {{"name", std::string(name)}}};
  if (version >= 0) change.parameters["version"] = concat(version);
  change.actions.transactions = {delta::set_anchor(delta::savepoint_anchor, name, version)};
  return staging.stage(std::move(change));
}

}  // namespace detail::restoring

LAKEKIT_INLINE Result<RestoreReport> restore(Table& table, const AsOf& as_of) {
  if (!as_of.version && !as_of.timestamp && as_of.savepoint.empty()) {
    return detail::fail(Errc::invalid_argument, table.path(), ": say which version, time or savepoint to restore");
  }
  RestoreReport done;
  LAKEKIT_TRY(const Version version, table.transact([&](Transaction& transaction) {
    return detail::restoring::stage_restore(detail::txn::Staging::of(transaction), as_of, done);
  }));
  done.version = version;
  return done;
}

LAKEKIT_INLINE Result<Version> create_savepoint(Table& table, std::string_view name, std::optional<Version> version) {
  if (name.empty() || name.size() > 200 || detail::printable(name) != name) {
    return detail::fail(Errc::invalid_argument, "a savepoint's name is 1 to 200 bytes of printable text, not ",
                        detail::quote(name));
  }
  Version kept = -1;
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) -> Status {
    auto& staging = detail::txn::Staging::of(transaction);
    LAKEKIT_TRY(const Snapshot newest, staging.view());
    kept = version.value_or(newest.version());
    if (const Result<Version> taken = detail::delta::savepoint_version(newest.state(), name)) {
      if (*taken == kept) return {};
      return detail::fail(Errc::already_exists, table.path(), ": the savepoint ", detail::quote(name),
                          " keeps version ", *taken, "; drop it first, or choose another name");
    }
    LAKEKIT_TRY(const Snapshot saved, detail::snapshot::snapshot_as_of(newest, {.version = kept}));
    LAKEKIT_CHECK(detail::restoring::files_to_revive(saved, newest));
    return detail::restoring::stage_savepoint(staging, "SAVEPOINT", name, kept);
  }));
  return kept;
}

LAKEKIT_INLINE Result<Version> drop_savepoint(Table& table, std::string_view name) {
  Version kept = -1;
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) -> Status {
    auto& staging = detail::txn::Staging::of(transaction);
    LAKEKIT_TRY(const Snapshot newest, staging.view());
    LAKEKIT_TRY(kept, detail::delta::savepoint_version(newest.state(), name));
    return detail::restoring::stage_savepoint(staging, "DROP SAVEPOINT", name, -1);
  }));
  return kept;
}

LAKEKIT_INLINE std::map<std::string, Version> savepoints(const Snapshot& snapshot) {
  std::map<std::string, Version> versions;
  for (const auto& savepoint : detail::delta::anchors_of(snapshot.state(), detail::delta::savepoint_anchor)) {
    versions[savepoint.name] = savepoint.version;
  }
  return versions;
}

}  // namespace lakekit
