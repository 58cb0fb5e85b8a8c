// Opening a table: the version, the schema and the partitions.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/hudi/format/avro_rows.hpp"
#include "lakekit/detail/hudi/view.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::hudi {

LAKEKIT_INLINE std::string View::path_of(const GroupFile& file) const {
  return join_path(location.path, file.info.name);
}

inline Result<Version> choose_version(const View& view, const AsOf& as_of) {
  if (!as_of.savepoint.empty()) {
    return fail(Errc::invalid_argument, view.location.path,
                ": a Hudi savepoint has no name; give its instant as the version");
  }
  const Version wanted = as_of.version ? parse_instant(concat(*as_of.version)).value_or(-1) : INT64_MAX;
  Version first = 0, last = 0, chosen = 0;
  for (const Instant& instant : view.timeline.instants) {
    if (!instant.is_commit()) continue;
    if (first == 0) first = instant.time;
    last = instant.time;
    if (instant.time <= wanted && (!as_of.timestamp || time_of(instant.time) <= *as_of.timestamp)) {
      chosen = instant.time;
    }
  }
  if (as_of.version && (chosen != wanted || (chosen == 0 && last != 0))) {
    return fail(Errc::not_found, view.location.path, ": there is no version ", *as_of.version,
                " on the active timeline; a Hudi table's versions are the instant times that history lists, from ",
                first, " to ", last);
  }
  if (as_of.timestamp && chosen == 0) {
    return fail(Errc::not_found, view.location.path, ": the active timeline has no write at or before ",
                format_timestamp(*as_of.timestamp), "; its first is at ", format_timestamp(time_of(first)));
  }
  return chosen;
}

/// A savepoint keeps its write on the timeline when later ones are archived, and a time may mean one of those.
inline Status check_not_archived(const View& view, Timestamp wanted) {
  if (time_of(view.version) == wanted || last_archived_write(view.groups, view.timeline) < view.version) return {};
  return fail(Errc::not_found, view.location.path, ": the writes between versions ", view.version, " and ",
              view.timeline.first_active, " are archived, so the state at ", format_timestamp(wanted),
              " is not known; give one of those versions");
}

/// A later commit that cannot be read does not stand in the way of an earlier version.
inline Status read_commits(View& view) {
  for (Instant& commit : view.timeline.instants) {
    if (!commit.is_commit()) continue;
    LAKEKIT_TRY(const Buffer bytes, view.location.storage->read(commit.file));
    const Status read = read_commit_metadata(bytes.bytes(), commit);
    if (!read && commit.time <= view.version) return read.error().at(commit.file);
  }
  return {};
}

inline Result<Schema> parse_table_schema(std::string_view text) {
  LAKEKIT_TRY(const avro::NodePtr record, avro::parse_schema(text));
  return schema_of_record(*record);
}

/// That of the latest commit that has one, or else of the newest base file, or else the one it was created with.
inline Result<Schema> stored_schema(const View& view) {
  const std::vector<Instant>& instants = view.timeline.instants;
  for (auto commit = instants.rbegin(); commit != instants.rend(); ++commit) {
    // Deletes may record an empty schema, and compaction an older one.
    if (commit->time > view.version || commit->schema.find("\"fields\"") == std::string::npos ||
        !commit->changes_rows()) {
      continue;
    }
    Result<Schema> schema = parse_table_schema(commit->schema);
    return schema ? std::move(schema) : schema.error().at(commit->file);
  }
  const GroupFile* newest = nullptr;
  for (const FileSlice& slice : view.slices) {
    if (slice.base && (!newest || slice.base->instant > newest->instant)) newest = &*slice.base;
  }
  if (newest) {
    LAKEKIT_TRY(const ParquetReader reader,
                ParquetReader::open(view.path_of(*newest), {.storage = view.location.storage}));
    return reader.schema();
  }
  const std::string_view created = view.settings.get("hoodie.table.create.schema");
  if (created.empty()) {
    return fail(Errc::not_found, view.location.path, ": the table has no schema yet, as nothing was written to it");
  }
  Result<Schema> schema = parse_table_schema(created);
  return schema ? std::move(schema) : schema.error().at(view.location.path, ", hoodie.table.create.schema");
}

inline Status read_schema(View& view) {
  LAKEKIT_TRY(const Schema stored, stored_schema(view));
  std::vector<Field> fields;
  for (const std::string_view name : meta_columns) {
    if (view.settings.has_meta_fields) fields.push_back({std::string(name), TypeId::string});
  }
  for (const Field& field : stored.fields()) {
    const bool is_meta =
        std::find(std::begin(meta_columns), std::end(meta_columns), field.name) != std::end(meta_columns);
    if (!is_meta) fields.push_back({field.name, field.type});
  }
  if (view.settings.drops_partition_columns) {
    const Result<Schema> created = parse_table_schema(view.settings.get("hoodie.table.create.schema"));
    for (const std::string& name : view.settings.partition_fields) {
      const std::optional<size_t> index = created ? created->find(name) : std::nullopt;
      if (!find_field(fields, name)) fields.push_back({name, index ? (*created)[*index].type : TypeId::string});
    }
  }
  if (const Status named = check_names(fields); !named) return named.error().at(view.location.path);
  view.schema = std::move(fields);
  return {};
}

/// Null unless every level of the path is a value of its column.
inline std::optional<std::vector<Value>> parse_partition(const View& view, std::string_view path) {
  const size_t count = view.partition_columns.size();
  const std::vector<std::string_view> levels = count == 1 ? std::vector{path} : split(path, '/');
  if (levels.size() != count) return std::nullopt;
  std::vector<Value> values;
  for (std::string_view level : levels) {
    const Field& field = view.schema[view.partition_columns[values.size()]];
    const std::string prefix = view.settings.partition_fields[values.size()] + '=';
    if (view.settings.get("hoodie.datasource.write.hive_style_partitioning") != "false" && level.starts_with(prefix)) {
      level.remove_prefix(prefix.size());
    }
    const bool encoded = view.settings.get("hoodie.datasource.write.partitionpath.urlencode") == "true";
    Result<Value> value = level == "__HIVE_DEFAULT_PARTITION__"
                              ? Value::null(field.type)
                              : parse_value(encoded ? percent_decode(level) : level, field.type);
    if (!value) return std::nullopt;
    values.push_back(*std::move(value));
  }
  return values;
}

inline bool read_partitions(View& view) {
  for (const std::string& name : view.settings.partition_fields) {
    const std::optional<size_t> index = view.schema.find(name);
    if (!index || !view.settings.folders_hold_values) return false;
    // Other types are spelled in the writer's time zone or locale.
    const Type& type = view.schema[*index].type;
    if (!type.is_integer() && type.id() != TypeId::string && type.id() != TypeId::date &&
        type.id() != TypeId::boolean) {
      return false;
    }
    view.partition_columns.push_back(*index);
  }
  for (const auto& group : view.groups) {
    const std::string& path = group.first.first;
    if (view.partition_columns.empty() || view.partition_values.contains(path)) continue;
    std::optional<std::vector<Value>> values = parse_partition(view, path);
    if (!values) return false;
    view.partition_values[path] = *std::move(values);
  }
  return true;
}

/// False if a column's id and its name part ways in Hudi's schema history, as after a rename, or a drop and an add.
inline bool names_are_stable(const json::Node& node, const std::string& path,
                             std::map<std::string, std::string>& partners) {
  const bool is_field = node["id"].kind == json::Kind::number && node["name"].kind == json::Kind::string;
  const std::string name = is_field ? concat(path, '.', to_lower(node["name"].text)) : path;
  const std::string& id = node["id"].text;
  if (is_field &&
      (partners.emplace(id, name).first->second != name || partners.emplace(name, id).first->second != id)) {
    return false;
  }
  const auto is_stable = [&](const json::Node& child) { return names_are_stable(child, name, partners); };
  return std::all_of(node.children.begin(), node.children.end(), is_stable);
}

inline Status check_schema_history(const View& view) {
  const std::string folder = join_path(view.location.path, ".hoodie/.schema");
  LAKEKIT_TRY(const std::vector<FileInfo> entries, view.location.storage->list(folder));
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (!entry->name.ends_with(".schemacommit") || entry->size == 0) continue;
    const std::string path = join_path(folder, entry->name);
    LAKEKIT_TRY(const Buffer text, view.location.storage->read(path));
    const Result<json::Node> history = json::parse(text.text());
    if (!history) return history.error().at(path);
    std::map<std::string, std::string> partners;
    if (names_are_stable(*history, "", partners)) break;
    return fail(Errc::unsupported, path,
                ": columns were renamed, or dropped and added again (schema on read), which is not supported");
  }
  return {};
}

LAKEKIT_INLINE Status check_slice(const View& view, const FileSlice& slice, Version version) {
  if (!slice.missing.empty()) {
    return fail(Errc::not_found, view.location.path, ": version ", version, " needs ", slice.missing,
                ", which is gone; Hudi's cleaner may have removed it");
  }
  if (!slice.base || slice.base->info.name.ends_with(".parquet")) return {};
  const std::string& name = slice.base->info.name;
  return fail(Errc::unsupported, view.path_of(*slice.base), ": ",
              name.ends_with(".orc")     ? "ORC"
              : name.ends_with(".hfile") ? "HFile"
                                         : "Lance",
              " base files are not supported; only Parquet is");
}

LAKEKIT_INLINE Result<std::shared_ptr<const View>> open_view(std::string_view path, const DatasetOptions& options) {
  const auto view =
      std::make_shared<View>(View{.resources = options.resources, .read_optimized = options.read_optimized});
  LAKEKIT_TRY(view->location, open_storage(path, options.storage));
  Storage& storage = *view->location.storage;
  LAKEKIT_TRY(view->settings, load_settings(storage, view->location.path));
  // The timeline comes first, so that every file of a completed write is in the listing.
  LAKEKIT_TRY(view->timeline, list_timeline(storage, view->settings.timeline_folder));
  LAKEKIT_TRY(view->version, choose_version(*view, options.as_of));
  LAKEKIT_CHECK(read_commits(*view));
  LAKEKIT_CHECK(check_schema_history(*view));
  LAKEKIT_TRY(view->groups, list_file_groups(storage, view->location.path, view->timeline));
  if (options.as_of.timestamp) LAKEKIT_CHECK(check_not_archived(*view, *options.as_of.timestamp));
  for (const auto& group : view->groups) {
    FileSlice slice = slice_at(group, view->timeline, view->version);
    if (options.read_optimized) slice.logs.clear();
    if (!slice.empty()) view->slices.push_back(std::move(slice));
  }
  LAKEKIT_CHECK(read_schema(*view));
  if (read_partitions(*view)) return view;
  if (view->settings.drops_partition_columns) {
    return fail(Errc::unsupported, view->location.path, ": the partition columns are not in the files ",
                "(drop.partition.columns), and the folder names do not hold their values");
  }
  view->partition_columns.clear();
  view->partition_values.clear();
  return view;
}

}  // namespace lakekit::detail::hudi
