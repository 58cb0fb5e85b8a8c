// Working out a table's definition.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE bool Definition::is_partition_field(size_t index) const {
  return std::find(partition_fields.begin(), partition_fields.end(), index) != partition_fields.end();
}

inline TableSettings active_settings(const Protocol& protocol, const Properties& configuration) {
  TableSettings settings = read_settings(configuration);
  settings.append_only &= has_feature(protocol, "appendOnly");
  settings.change_data_feed &= has_feature(protocol, "changeDataFeed");
  settings.deletion_vectors &= has_feature(protocol, "deletionVectors");
  settings.merge_on_read &= settings.deletion_vectors;
  settings.in_commit_timestamps &= has_feature(protocol, "inCommitTimestamp");
  settings.type_widening &= has_feature(protocol, "typeWidening");
  settings.v2_checkpoints &= has_feature(protocol, "v2Checkpoint");
  if (!has_feature(protocol, "columnMapping")) settings.column_mapping = ColumnMapping::none;
  return settings;
}

/// A reader must refuse a recorded type change that is not a widening.
inline Status check_type_changes(std::span<const Field> fields) {
  for (const Field& field : fields) {
    LAKEKIT_CHECK(check_type_changes(field.type.fields()));
    const auto entry = field.metadata.find(type_changes_key);
    if (entry == field.metadata.end()) continue;
    LAKEKIT_TRY(const json::Node changes, json::parse(entry->second));
    for (const json::Node& change : changes.children) {
      const Result<Type> from = parse_primitive(change["fromType"].text);
      const Result<Type> to = parse_primitive(change["toType"].text);
      if (from && to && widens_to(*from, *to)) continue;
      return fail(Errc::unsupported, "column ", quote(field.name), " changed from ", quote(change["fromType"].text),
                  " to ", quote(change["toType"].text), ", which the feature 'typeWidening' does not allow");
    }
  }
  return {};
}

inline Status find_partition_fields(Definition& table) {
  for (const std::string& name : table.metadata.partition_columns) {
    const Result<size_t> index = table.schema.index_of(name);
    if (!index) return index.error().at("partition columns");
    if (table.schema[*index].type.is_nested() || table.is_partition_field(*index)) {
      return fail(Errc::invalid_argument, "cannot partition by ", quote(name), ": it is nested, or named twice");
    }
    table.partition_fields.push_back(*index);
  }
  return {};
}

LAKEKIT_INLINE Result<std::shared_ptr<const Definition>> define_table(Protocol protocol, Metadata metadata) {
  LAKEKIT_CHECK(check_readable(protocol));
  if (!equals_ignoring_case(metadata.provider, "parquet")) {
    return fail(Errc::unsupported, "the table's files are ", quote(metadata.provider), ", and lakekit reads Parquet");
  }
  auto table = std::make_shared<Definition>();
  table->settings = active_settings(protocol, metadata.configuration);
  if (!metadata.schema_string.empty()) {  // Spark can commit a table before it has a schema
    Result<Schema> schema = parse_schema(metadata.schema_string);
    if (!schema) return schema.error().at("the table's schema");
    table->schema = *std::move(schema);
  }
  LAKEKIT_CHECK(check_type_changes(table->schema.fields()));
  LAKEKIT_TRY(table->physical, physical_schema(table->schema, table->settings.column_mapping));
  table->protocol = std::move(protocol);
  table->metadata = std::move(metadata);
  LAKEKIT_CHECK(find_partition_fields(*table));
  return table;
}

}  // namespace lakekit::detail::delta
