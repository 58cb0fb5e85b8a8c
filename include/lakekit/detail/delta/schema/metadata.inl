// Making and checking the metadata that a user asks for.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/metadata.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Result<std::vector<std::string>> flat_columns(const Schema& schema, std::span<const std::string> names,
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

inline void add_policy(const UpkeepPolicy& policy, Properties& properties) {
  const auto add = [&](const char* name, const std::string& value) { properties.emplace(name, value); };
  add("lakekit.upkeep", "true");
  add("lakekit.upkeep.interval", concat(policy.interval));
  add("lakekit.upkeep.whenFull", policy.drop_when_full ? "drop" : "refuse");
  add("delta.logRetentionDuration", format_duration(policy.keep_history));
  add("delta.deletedFileRetentionDuration", format_duration(policy.keep_history));
  if (policy.max_size) add("lakekit.upkeep.maxSize", concat(*policy.max_size));
  if (!policy.age_column.empty()) add(property::age_column, policy.age_column);
  if (!policy.max_age) return;
  add("lakekit.upkeep.maxAge", format_duration(*policy.max_age));
  // A longer step, if it were believed, would expire every row at once.
  add("lakekit.upkeep.maxClockStep", format_duration(std::min(*policy.max_age, UpkeepSettings().max_clock_step)));
}

LAKEKIT_INLINE Result<Properties> properties_of(const TableDefinition& definition, const Schema& schema) {
  Properties properties = definition.properties;
  if (definition.upkeep) add_policy(*definition.upkeep, properties);
  LAKEKIT_TRY(const auto key, flat_columns(schema, definition.key, "key"));
  for (const std::string& name : key) {
    if (name.find(',') != std::string::npos) {
      return fail(Errc::invalid_argument, "key: ", quote(name), " has a comma in its name; rename the column");
    }
  }
  if (!key.empty()) properties[property::key] = join(key, ",");
  if (!definition.ordering.empty()) {
    LAKEKIT_TRY(const auto ordering, flat_columns(schema, {&definition.ordering, 1}, "ordering column"));
    properties[property::ordering] = ordering[0];
  }
  if (definition.type) {
    properties[property::table_type] = *definition.type == TableType::merge_on_read ? "mor" : "cow";
  }
  return properties;
}

LAKEKIT_INLINE Status set_properties(Metadata& metadata, const Properties& given) {
  LAKEKIT_TRY(const Properties checked, checked_properties(given));
  respell_intervals(metadata.configuration);
  const ColumnMapping before = read_settings(metadata.configuration).column_mapping;
  for (const auto& [name, value] : checked) {
    if (name == property::max_column_id || name == property::in_commit_timestamps_version ||
        name == property::in_commit_timestamps_time) {
      return fail(Errc::invalid_argument, "the property ", name, " is kept by the table itself");
    }
    metadata.configuration[name] = value;
  }
  const ColumnMapping after = read_settings(metadata.configuration).column_mapping;
  if (after == before || metadata.schema_string.empty()) return {};
  if (before != ColumnMapping::none || after != ColumnMapping::name) {
    return fail(Errc::invalid_argument, "on a table that exists, ", property::column_mapping_mode,
                " can only go from none to name");
  }
  LAKEKIT_TRY(const Schema schema, parse_schema(metadata.schema_string));
  return set_schema(metadata, schema);
}

LAKEKIT_INLINE Status define_columns(Metadata& metadata, const Schema& input, const TableDefinition& definition) {
  if (input.size() == 0)
    return fail(Errc::invalid_argument, "the input has no columns to make a table of; give it rows, or a schema");
  LAKEKIT_CHECK(check_names(input.fields()));
  std::vector<Field> fields;
  for (const Field& field : input.fields()) fields.push_back(without_mapping(field));
  const Schema schema = storable_schema(std::move(fields));
  LAKEKIT_TRY(metadata.partition_columns, flat_columns(schema, definition.partition_by, "partitioning"));
  if (metadata.partition_columns.size() == schema.size()) {
    return fail(Errc::invalid_argument, "partitioning: every column is named; leave one for the data files");
  }
  LAKEKIT_TRY(const Properties properties, properties_of(definition, schema));
  LAKEKIT_CHECK(set_properties(metadata, properties));
  return set_schema(metadata, schema);
}

LAKEKIT_INLINE Result<Metadata> new_metadata(const Schema& schema, const TableDefinition& definition,
                                             int64_t now_millis) {
  Metadata metadata = {.id = Uuid::random().to_string(), .created_time = now_millis};
  LAKEKIT_CHECK(define_columns(metadata, schema, definition));
  return metadata;
}

LAKEKIT_INLINE Status check_named_columns(const Definition& table) {
  LAKEKIT_CHECK(flat_columns(table.schema, table.settings.key, "key"));
  if (!table.settings.ordering.empty()) {
    LAKEKIT_CHECK(flat_columns(table.schema, {&table.settings.ordering, 1}, "ordering column"));
  }
  if (const std::string& age = table.settings.upkeep.age_column; !age.empty()) {
    const auto index = table.schema.index_of(age);
    if (!index) return index.error().at(property::age_column);
    if (!table.schema[*index].type.is_timestamp() && table.schema[*index].type.id() != TypeId::date) {
      return fail(Errc::invalid_argument, property::age_column, ": ", quote(age), " is not a timestamp or a date");
    }
  }
  for (const char* name : {"_change_type", "_commit_version", "_commit_timestamp"}) {
    if (!table.settings.change_data_feed || !table.schema.find(name)) continue;
    return fail(Errc::invalid_argument, "the change data feed needs the name ", quote(name), "; rename that column");
  }
  return {};
}

}  // namespace lakekit::detail::delta
