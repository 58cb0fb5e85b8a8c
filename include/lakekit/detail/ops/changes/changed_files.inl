// The rows that a commit's file actions put in and take out.
#pragma once

#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/changes/changed_files.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::changes {

/// Adds the rows that are in `files` and not in `others`.
inline void add_difference(std::vector<ChangedFile>& changed, ChangedFile::Kind kind,
                           std::span<const delta::FileAction* const> files,
                           std::span<const delta::FileAction* const> others) {
  std::map<std::string, const delta::FileAction*> by_path;
  for (const delta::FileAction* other : others) by_path[delta::path_key(other->path)] = other;
  for (const delta::FileAction* file : files) {
    const auto twin = by_path.find(delta::path_key(file->path));
    if (twin == by_path.end()) {
      changed.push_back({kind, *file});
    } else if (twin->second->deletion_vector) {
      changed.push_back({kind, *file, twin->second->deletion_vector});
    }
  }
}

LAKEKIT_INLINE std::vector<ChangedFile> changed_files(const delta::Actions& actions) {
  std::vector<const delta::FileAction*> added;
  std::vector<const delta::FileAction*> removed;
  for (const delta::FileAction& add : actions.adds) {
    if (add.data_change) added.push_back(&add);
  }
  for (const delta::FileAction& remove : actions.removes) {
    if (remove.data_change) removed.push_back(&remove);
  }
  std::vector<ChangedFile> changed;
  add_difference(changed, ChangedFile::Kind::deleted, removed, added);
  add_difference(changed, ChangedFile::Kind::inserted, added, removed);
  return changed;
}

inline Schema with_change_type(const Schema& schema) {
  std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
  fields.push_back({change_type_column, TypeId::string});
  return fields;
}

inline Result<std::shared_ptr<const RoaringBitmap>> rows_in(const delta::TableLocation& location,
                                                            const std::optional<delta::DeletionVector>& vector) {
  if (!vector) return nullptr;
  LAKEKIT_TRY(RoaringBitmap rows, snapshot::read_deletion_vector(location, *vector));
  return std::make_shared<const RoaringBitmap>(std::move(rows));
}

LAKEKIT_INLINE Result<Scan> scan_changed_file(const delta::TableLocation& location, const delta::Definition& table,
                                              const ChangedFile& changed, const Resources& resources) {
  FileScan scan = {.storage = location.storage,
                   .schema = with_change_type(table.schema),
                   .physical = with_change_type(table.physical),
                   .match_by_id = table.settings.column_mapping == delta::ColumnMapping::id};
  ScanFile file;
  LAKEKIT_TRY(file.path, delta::resolve_path(location, changed.file.path));
  LAKEKIT_TRY(file.deleted, rows_in(location, changed.file.deletion_vector));
  LAKEKIT_TRY(file.only, rows_in(location, changed.among));
  for (const auto& [name, text] : changed.file.partition_values) {
    const auto index = table.physical.find(name);
    if (!index) continue;
    LAKEKIT_TRY(Value value, delta::parse_partition_value(text.value_or(""), table.schema[*index].type));
    scan.constant_columns.push_back(*index);
    file.constants.push_back(std::move(value));
  }
  if (changed.kind != ChangedFile::Kind::feed) {
    scan.constant_columns.push_back(table.schema.size());
    file.constants.emplace_back(changed.kind == ChangedFile::Kind::deleted ? "delete" : "insert");
  }
  scan.next_file = each_file({std::move(file)});
  return scan_files(std::move(scan), {.resources = resources});
}

/// Readers take a commit that has `cdc` actions from those alone, so either all its steps have them or none does.
LAKEKIT_INLINE Status complete_change_feed(txn::Staging& staging) {
  std::vector<ChangedFile> unlisted;
  bool has_feed = false;
  for (const txn::Change& step : staging.steps()) has_feed |= !step.actions.cdcs.empty();
  for (const txn::Change& step : staging.steps()) {
    if (!has_feed || !step.actions.cdcs.empty()) continue;
    for (ChangedFile& changed : changed_files(step.actions)) unlisted.push_back(std::move(changed));
  }
  if (unlisted.empty()) return {};

  LAKEKIT_TRY(writing::DataWriter writer, staging.open_writer({.change_data = true}));
  for (const ChangedFile& changed : unlisted) {
    LAKEKIT_TRY(Scan scan,
                scan_changed_file(staging.location(), staging.definition(), changed, staging.options().resources));
    while (true) {
      LAKEKIT_TRY(const Batch* rows, scan.next());
      if (!rows) break;
      LAKEKIT_CHECK(writer.write(*rows));
    }
  }
  LAKEKIT_TRY(const auto written, staging.finish_writer(writer));
  txn::Change change;
  for (const delta::FileAction& file : written) change.actions.cdcs.push_back({file});
  return staging.stage(std::move(change));
}

}  // namespace lakekit::detail::changes
