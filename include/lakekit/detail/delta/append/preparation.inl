// Making a table for an appender, or making one fit it.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/delta/append/blind_writer.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/metadata.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::appending {

inline Error needs_engine(std::string_view what, std::string_view name) {
  return fail(Errc::unsupported, "an Appender cannot keep the ", what, ' ', quote(name), "; write through Table");
}

inline Status check_plain_columns(std::span<const Field> fields) {
  for (const Field& field : fields) {
    if (field.metadata.contains(delta::invariants_key)) return needs_engine("invariant of", field.name);
    if (field.metadata.contains(delta::generation_key)) return needs_engine("generated column", field.name);
    if (field.metadata.contains(delta::declared_type_key)) return needs_engine("length limit of", field.name);
    LAKEKIT_CHECK(check_plain_columns(field.type.fields()));
  }
  return {};
}

LAKEKIT_INLINE Status check_appendable(const delta::Definition& table) {
  LAKEKIT_CHECK(delta::check_writable(table));
  if (!table.settings.key.empty()) return needs_engine("key", table.settings.key[0]);
  if (table.settings.symlink_manifest) return needs_engine("manifest of", delta::property::symlink_manifest);
  for (const auto& entry : table.metadata.configuration) {
    if (entry.first.starts_with(delta::property::constraint_prefix)) return needs_engine("constraint", entry.first);
  }
  return check_plain_columns(table.schema.fields());
}

inline Result<delta::Metadata> fitted_metadata(const delta::Definition& table, const Schema& schema,
                                               const TableDefinition& definition) {
  delta::Metadata metadata = table.metadata;
  std::vector<Field> unmapped;
  for (const Field& field : schema.fields()) unmapped.push_back(delta::without_mapping(field));
  // A field that only one side has becomes nullable, so that the program before this one can still log.
  const Schema wanted = delta::storable_schema(std::move(unmapped));
  LAKEKIT_TRY(const Schema columns, unite_fields(table.schema.fields(), wanted.fields(), NotNull::gives_way,
                                                 [](Field&, const Field&, const std::string&) { return Status(); }));
  LAKEKIT_TRY(const std::string before, delta::schema_to_json(table.schema));
  LAKEKIT_TRY(const std::string after, delta::schema_to_json(columns));
  if (after != before) LAKEKIT_CHECK(delta::set_schema(metadata, columns));
  LAKEKIT_TRY(const Properties properties, delta::properties_of(definition, columns));
  LAKEKIT_CHECK(delta::set_properties(metadata, properties));
  return metadata;
}

/// The actions that give a table `metadata`, if an appender of `schema` could then write to it.
inline Result<delta::Actions> defining_actions(const delta::Definition* old, delta::Metadata metadata,
                                               const Schema& schema) {
  LAKEKIT_TRY(delta::Protocol protocol, delta::required_protocol(old ? old->protocol : delta::Protocol{}, metadata));
  delta::LogHead next;
  LAKEKIT_TRY(next.definition, delta::define_table(protocol, metadata));
  LAKEKIT_CHECK(check_appendable(*next.definition));
  LAKEKIT_CHECK(delta::check_named_columns(*next.definition));
  LAKEKIT_CHECK(journal::PayloadWriter().bind(schema, next));
  delta::Actions actions;
  actions.info.emplace().operation = old ? "UPDATE SCHEMA" : "CREATE TABLE";
  if (!old || protocol != old->protocol) actions.protocol = std::move(protocol);
  actions.metadata = std::move(metadata);
  return actions;
}

LAKEKIT_INLINE Status BlindWriter::prepare(const Schema& schema, const TableDefinition& definition) {
  LAKEKIT_CHECK(check_names(schema.fields()));
  return until_done([&]() -> Result<bool> {
    const delta::TableLocation& location = head().location;
    const delta::Definition* old = head().definition.get();
    LAKEKIT_CHECK(old ? check_table() : delta::check_vacant(location));
    if (old && !options_.update_table) return true;
    Result<delta::Metadata> metadata =
        old ? fitted_metadata(*old, schema, definition)
            : delta::new_metadata(schema, definition, delta::to_millis(location.storage->now()));
    if (!metadata) return metadata.error().at(location.path);
    if (old && metadata->schema_string == old->metadata.schema_string &&
        metadata->configuration == old->metadata.configuration) {
      return true;
    }
    Result<delta::Actions> actions = defining_actions(old, *std::move(metadata), schema);
    if (!actions) return actions.error().at(location.path);
    LAKEKIT_CHECK(publish(*actions, {}));
    return false;
  });
}

}  // namespace lakekit::detail::appending
