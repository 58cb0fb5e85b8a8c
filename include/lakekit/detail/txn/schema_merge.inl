// Growing a table's schema to hold an input's.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/txn/evolution.hpp"

namespace lakekit::detail::txn {

/// Old rows hold null in a new field, which no rule of another table may contradict. Its mapping goes too.
inline std::vector<Field> without_rules(std::span<const Field> given) {
  std::vector<Field> fields(given.begin(), given.end());
  for (Field& field : fields) {
    std::erase_if(field.metadata, [](const auto& entry) {
      return entry.first.starts_with("delta.") || entry.first == delta::default_key;
    });
    field.id.reset();
    if (field.type.is_nested()) field.type = field.type.with_fields(without_rules(field.type.fields()));
  }
  return fields;
}

LAKEKIT_INLINE Field added_field(const Field& field) {
  return delta::storable_schema(without_rules({&field, 1}))[0];
}

/// True for the widenings that keep a column's kind, which are those that Spark makes unasked.
inline bool widens_in_kind(const Type& from, const Type& to) {
  const bool same_kind = (from.is_integer() && to.is_integer()) || (from.is_float() && to.is_float()) ||
                         (from.id() == TypeId::decimal && to.id() == TypeId::decimal) ||
                         (from.id() == TypeId::date && to.id() == TypeId::timestamp_ntz);
  return same_kind && !(from == to) && widens_to(from, to);
}

/// `member` is the nearest struct field, and `path` leads from it through lists and maps to `from` and `to`.
inline Type note_changes(const Type& from, const Type& to, Field& member, const std::string& path) {
  if (from == to) return to;
  if (to.id() == TypeId::structure) return to.with_fields(with_type_changes(from.fields(), to.fields()));
  if (to.is_nested()) {
    const bool is_map = to.id() == TypeId::map;
    const Type& before = is_map ? from.fields()[0].type : from;
    const Type& after = is_map ? to.fields()[0].type : to;
    std::vector<Field> parts(after.fields().begin(), after.fields().end());
    for (size_t at = 0; at < parts.size(); ++at) {
      const std::string inner = concat(path, path.empty() ? "" : ".", parts[at].name);
      parts[at].type = note_changes(before.fields()[at].type, parts[at].type, member, inner);
    }
    return is_map ? Type::map(parts[0], parts[1]) : Type::list(parts[0]);
  }
  std::string& changes = member.metadata[delta::type_changes_key];
  changes.erase(std::min(changes.size(), changes.rfind(']')));
  changes += changes.find('{') != std::string::npos ? "," : changes.empty() ? "[" : "";
  json::Writer entry(changes);
  entry.begin_object().key("fromType").string(delta::primitive_name(from));
  entry.key("toType").string(delta::primitive_name(to));
  if (!path.empty()) entry.key("fieldPath").string(path);
  entry.end_object();
  changes += ']';
  return to;
}

LAKEKIT_INLINE std::vector<Field> with_type_changes(std::span<const Field> before, std::span<const Field> after) {
  std::vector<Field> fields(after.begin(), after.end());
  for (size_t at = 0; at < before.size(); ++at) {
    fields[at].type = note_changes(before[at].type, after[at].type, fields[at], "");
  }
  return fields;
}

LAKEKIT_INLINE Status merge_schema(Staging& staging, const Schema& input) {
  LAKEKIT_CHECK(check_names(input.fields()));
  const delta::Definition& table = staging.definition();
  // Other differences are left for the cast to judge.
  const SettleField keep = [](Field&, const Field&, const std::string&) { return Status(); };
  const SettleField widen = [](Field& field, const Field& given, const std::string&) {
    if (widens_in_kind(field.type, given.type)) field.type = given.type;
    return Status();
  };
  const Schema given = delta::storable_schema(without_rules(input.fields()));
  LAKEKIT_TRY(const auto fields, unite_fields(table.schema.fields(), given.fields(), NotNull::stays,
                                              table.settings.type_widening ? widen : keep));
  const Schema merged = with_type_changes(table.schema.fields(), fields);
  if (merged == table.schema) return {};
  delta::Metadata metadata = table.metadata;
  LAKEKIT_CHECK(delta::set_schema(metadata, merged));
  return stage_metadata(staging, std::move(metadata));
}

}  // namespace lakekit::detail::txn
