// The symlink manifest.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/manifest.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/manifest/manifest.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail::manifest {

inline Error wrong_manifest(std::string_view reason) {
  return fail(Errc::unsupported, "a symlink manifest would be wrong, because ", reason);
}

inline Status check_no_column_mapping(const delta::Definition& table) {
  if (table.settings.column_mapping == delta::ColumnMapping::none) return {};
  return wrong_manifest("column mapping gives the columns other names in the files");
}

class ManifestWriter {
 public:
  ManifestWriter(const Snapshot& snapshot, Durability durability)
      : state_(snapshot.state()),
        storage_(*state_.location.storage),
        root_(state_.location.file("_symlink_format_manifest")),
        durability_(durability) {}

  Result<ManifestReport> write_all() {
    LAKEKIT_TRY(const auto old_files, storage_.list(root_, {.recursive = true, .details = false}));
    for (const FileInfo& file : old_files) {
      if (file_name(file.name) == "manifest") lists_[file.name];
    }
    if (state_.definition->partition_fields.empty()) lists_["manifest"];
    return write(true);
  }

  /// Only the partitions that `actions` touch, if the manifest is that of the version before.
  Result<ManifestReport> write_changes(const delta::Actions& actions) {
    const Result<Buffer> marked = storage_.read(marker());
    if (actions.metadata || !marked || marked->text() != concat(state_.version - 1)) return write_all();
    for (const delta::RemoveFile& file : actions.removes) {
      if (file.size < 0) return write_all();
      lists_[list_of(file)];
    }
    for (const delta::AddFile& file : actions.adds) lists_[list_of(file)];
    return write(false);
  }

 private:
  /// Hive passes over names that start with an underscore.
  std::string marker() const { return join_path(root_, "_version"); }

  std::string list_of(const delta::FileAction& file) const {
    delta::StringMap ordered;
    for (const size_t index : state_.definition->partition_fields) {
      ordered.emplace_back(state_.definition->schema[index].name, std::nullopt);
      for (const auto& [name, text] : file.partition_values) {
        if (name == ordered.back().first && text != "") ordered.back().second = text;
      }
    }
    return delta::partition_folder(ordered) + "manifest";
  }

  Status gather(bool every_partition) {
    LAKEKIT_TRY(const std::string table, storage_.canonical(state_.location.path));
    return state_.files.for_each([&](const delta::AddFile& file) -> Status {
      const std::string list = list_of(file);
      if (!every_partition && !lists_.contains(list)) return {};
      // Hive takes each line as a plain path, and decodes nothing.
      const std::string path = resolve_uri(table, file.path);
      if (path.find_first_of("\r\n") != path.npos) return wrong_manifest(concat("a line break is in the path ", path));
      LAKEKIT_CHECK(memory_.grow(2 * path.size()));
      lists_[list] += concat(has_drive(path) ? "file:/" : url_scheme(path).empty() ? "file:" : "", path, '\n');
      return {};
    });
  }

  Status remove_list(const std::string& path) {
    LAKEKIT_CHECK(storage_.remove(path));
    std::string_view folder = parent_path(path);
    while (folder.size() > root_.size() && storage_.remove(folder)) folder = parent_path(folder);
    return durability_ == Durability::full ? storage_.sync_folder(folder) : Status();
  }

  Result<ManifestReport> write(bool every_partition) {
    LAKEKIT_CHECK(check_no_column_mapping(*state_.definition));
    const delta::FileTotals totals = state_.files.totals();
    if (totals.deletion_vectors > 0) {
      return wrong_manifest("deletion vectors hide rows that are still in the files; run optimize first");
    }
    LAKEKIT_CHECK(gather(every_partition));
    ManifestReport manifest{.version = state_.version, .files = totals.files};
    for (const auto& [name, lines] : lists_) {
      const std::string path = join_path(root_, name);
      const bool kept = !lines.empty() || (name == "manifest" && state_.definition->partition_fields.empty());
      LAKEKIT_CHECK(kept ? storage_.replace(path, as_bytes(lines), durability_) : remove_list(path));
      manifest.partitions += kept;
    }
    LAKEKIT_CHECK(storage_.replace(marker(), as_bytes(concat(state_.version)), durability_));
    return manifest;
  }

  const snapshot::SnapshotState& state_;
  Storage& storage_;
  std::string root_;
  Durability durability_;
  std::map<std::string, std::string> lists_;  ///< The text of each file to write, by its name under the root.
  Reservation memory_;
};

LAKEKIT_INLINE Status check_manifest_property(const delta::Definition& definition) {
  if (!definition.settings.symlink_manifest) return {};
  LAKEKIT_CHECK(check_no_column_mapping(definition));
  if (!definition.settings.deletion_vectors) return {};
  return wrong_manifest(concat("deletion vectors hide rows that are still in the files; set either ",
                               delta::property::symlink_manifest, " or ", delta::property::deletion_vectors,
                               " to false"));
}

LAKEKIT_INLINE void update_manifest(const Snapshot& committed, const delta::Actions& actions, Durability durability) {
  if (!committed.state().definition->settings.symlink_manifest) return;
  if (!ManifestWriter(committed, durability).write_changes(actions)) return;
  // We may just have overwritten the lists of a rival's later commit.
  Snapshot written = committed;
  for (int round = 0; round < 8; ++round) {
    Result<Snapshot> newest = snapshot::refresh_snapshot(written);
    if (!newest || newest->state().version == written.state().version) return;
    written = *std::move(newest);
    if (!ManifestWriter(written, durability).write_all()) return;
  }
}

}  // namespace detail::manifest

LAKEKIT_INLINE Result<ManifestReport> write_manifest(const Table& table) {
  const detail::BudgetScope budget(table.options().resources.memory);
  LAKEKIT_TRY(const Snapshot snapshot, table.refresh());
  Result<ManifestReport> manifest = detail::manifest::ManifestWriter(snapshot, table.options().durability).write_all();
  if (!manifest && manifest.error().code() == Errc::unsupported) return manifest.error().at(table.path());
  return manifest;
}

}  // namespace lakekit
