// The metadata that a write gives a table: a new one, or more columns.
#pragma once

#include <algorithm>

#include "lakekit/core/config.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/core/uuid.hpp"
#include "lakekit/log/column_mapping.hpp"
#include "lakekit/log/schema_json.hpp"
#include "lakekit/table/evolution.hpp"
#include "lakekit/table/row_checks.hpp"
#include "lakekit/table/table_state.hpp"

namespace lakekit::detail::table {

/// `names` as the schema spells them. Each is a column that is not nested, and is named once.
inline Result<std::vector<std::string>> flat_columns(const Schema& schema, std::span<const std::string> names,
                                                     std::string_view role) {
  std::vector<std::string> spelled;
  for (const std::string& name : names) {
    const auto index = schema.index_of(name);
    if (!index) return index.error().at(role);
    const Field& field = schema[*index];
    if (field.type.is_nested()) return fail(Errc::invalid_argument, role, ": ", quote(name), " has a nested type");
    if (std::find(spelled.begin(), spelled.end(), field.name) != spelled.end()) {
      return fail(Errc::invalid_argument, role, ": ", quote(name), " is named twice");
    }
    spelled.push_back(field.name);
  }
  return spelled;
}

/// All of `definition` but its partitioning, as properties.
inline Result<Properties> properties_of(const TableDefinition& definition, const Schema& schema) {
  Properties properties = definition.properties;
  LAKEKIT_TRY(const auto key, flat_columns(schema, definition.key, "key"));
  for (const std::string& name : key) {
    if (name.find(',') != std::string::npos) {
      return fail(Errc::invalid_argument, "key: ", quote(name), " has a comma in its name; rename the column");
    }
  }
  if (!key.empty()) properties[delta::property::key] = join(key, ",");
  if (!definition.ordering.empty()) {
    LAKEKIT_TRY(const auto ordering, flat_columns(schema, {&definition.ordering, 1}, "ordering column"));
    properties[delta::property::ordering] = ordering[0];
  }
  if (definition.type) {
    properties[delta::property::table_type] = *definition.type == TableType::merge_on_read ? "mor" : "cow";
  }
  return properties;
}

LAKEKIT_INLINE Status set_properties(delta::Metadata& metadata, const Properties& given) {
  LAKEKIT_TRY(const Properties checked, delta::checked_properties(given));
  const delta::ColumnMapping before = delta::read_settings(metadata.configuration).column_mapping;
  for (const auto& [name, value] : checked) {
    if (name == delta::property::max_column_id || name == delta::property::in_commit_timestamps_version ||
        name == delta::property::in_commit_timestamps_time) {
      return fail(Errc::invalid_argument, "the property ", name, " is kept by the table itself");
    }
    metadata.configuration[name] = value;
  }
  const delta::ColumnMapping after = delta::read_settings(metadata.configuration).column_mapping;
  if (after == before || metadata.schema_string.empty()) return {};
  if (before != delta::ColumnMapping::none || after != delta::ColumnMapping::name) {
    return fail(Errc::invalid_argument, "on a table that exists, ", delta::property::column_mapping_mode,
                " can only go from none to name");
  }
  LAKEKIT_TRY(const Schema schema, delta::parse_schema(metadata.schema_string));
  return delta::set_schema(metadata, schema);
}

/// Gives `metadata` the columns of `input`, and the layout and properties of `definition`.
inline Status define(delta::Metadata& metadata, const Schema& input, const TableDefinition& definition) {
  if (input.size() == 0)
    return fail(Errc::invalid_argument, "the input has no columns to make a table of; give it rows, or a schema");
  LAKEKIT_CHECK(check_names(input.fields()));
  std::vector<Field> fields;
  for (const Field& field : input.fields()) fields.push_back(delta::without_mapping(field));
  const Schema schema = delta::storable_schema(std::move(fields));
  LAKEKIT_TRY(metadata.partition_columns, flat_columns(schema, definition.partition_by, "partitioning"));
  if (metadata.partition_columns.size() == schema.size()) {
    return fail(Errc::invalid_argument, "partitioning: every column is named; leave one for the data files");
  }
  LAKEKIT_TRY(const Properties properties, properties_of(definition, schema));
  LAKEKIT_CHECK(set_properties(metadata, properties));
  return delta::set_schema(metadata, schema);
}

LAKEKIT_INLINE Result<delta::Metadata> new_metadata(const Schema& schema, const TableDefinition& definition,
                                                    int64_t now_millis) {
  delta::Metadata metadata = {.id = Uuid::random().to_string(), .created_time = now_millis};
  LAKEKIT_CHECK(define(metadata, schema, definition));
  return metadata;
}

LAKEKIT_INLINE Status stage_metadata(Staging& staging, delta::Metadata metadata, Change change) {
  change.actions.metadata = std::move(metadata);
  LAKEKIT_CHECK(staging.stage(std::move(change)));
  const delta::TableDefinition& table = staging.definition();
  LAKEKIT_CHECK(flat_columns(table.schema, table.settings.key, "key"));
  if (!table.settings.ordering.empty()) {
    LAKEKIT_CHECK(flat_columns(table.schema, {&table.settings.ordering, 1}, "ordering column"));
  }
  if (const std::string& age = table.settings.upkeep.age_column; !age.empty()) {
    const auto index = table.schema.index_of(age);
    if (!index) return index.error().at(delta::property::age_column);
    if (!table.schema[*index].type.is_timestamp() && table.schema[*index].type.id() != TypeId::date) {
      return fail(Errc::invalid_argument, delta::property::age_column, ": ", quote(age),
                  " is not a timestamp or a date");
    }
  }
  for (const char* name : {"_change_type", "_commit_version", "_commit_timestamp"}) {
    if (!table.settings.change_data_feed || !table.schema.find(name)) continue;
    return fail(Errc::invalid_argument, "the change data feed needs the name ", quote(name), "; rename that column");
  }
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_CHECK(RowChecks::make(view));
  return {};
}

LAKEKIT_INLINE Status create_table(Staging& staging, const Schema& input, const TableDefinition& definition) {
  LAKEKIT_CHECK(check_vacant(staging.location()));
  LAKEKIT_TRY(delta::Metadata metadata, new_metadata(input, definition, staging.now_millis()));
  return stage_metadata(staging, std::move(metadata));
}

LAKEKIT_INLINE Status ensure_table(Staging& staging, const Schema& input, const TableDefinition& definition) {
  if (!staging.table_exists()) return create_table(staging, input, definition);
  const std::string& path = staging.location().path;
  const delta::TableDefinition& table = staging.definition();
  const std::vector<std::string>& partitioning = table.metadata.partition_columns;
  LAKEKIT_TRY(const auto wanted, flat_columns(table.schema, definition.partition_by, "partitioning"));
  if (!wanted.empty() && wanted != partitioning) {
    const std::string layout = partitioning.empty() ? "not partitioned" : "partitioned by " + join(partitioning, ", ");
    return fail(Errc::invalid_argument, path, ": the table is ", layout, "; to partition it by ", join(wanted, ", "),
                ", overwrite it and its schema");
  }

  LAKEKIT_TRY(const Properties given, properties_of(definition, table.schema));
  LAKEKIT_TRY(const Properties checked, delta::checked_properties(given));
  Properties missing;
  for (const auto& [name, value] : checked) {
    const auto stored = table.metadata.configuration.find(name);
    const bool is_stored = stored != table.metadata.configuration.end();
    if (is_stored && stored->second == value) continue;
    if (is_stored || name.starts_with(delta::property::constraint_prefix)) {
      return fail(Errc::invalid_argument, path, ": the table's ", name, " is ",
                  is_stored ? quote(stored->second) : "not set", ", not ", quote(value), "; change it with alter");
    }
    missing[name] = value;
  }
  if (missing.empty()) return {};
  delta::Metadata metadata = table.metadata;
  LAKEKIT_CHECK(set_properties(metadata, missing));
  return stage_metadata(staging, std::move(metadata));
}

LAKEKIT_INLINE Status replace_schema(Staging& staging, const Schema& input, const TableDefinition& definition) {
  delta::Metadata metadata = staging.definition().metadata;
  LAKEKIT_CHECK(define(metadata, input, definition));
  if (metadata == staging.definition().metadata) return {};
  return stage_metadata(staging, std::move(metadata));
}

}  // namespace lakekit::detail::table
