// Growing a table's schema to hold an input's.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/txn/evolution.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE Field added_field(const Field& field) {
  Field added = delta::storable_schema({delta::without_mapping(field)})[0];
  added.nullable = true;
  // Old rows hold null here, which no rule of another table may contradict.
  std::erase_if(added.metadata, [](const auto& entry) { return entry.first.starts_with("delta."); });
  return added;
}

/// True for the widenings that keep a column's kind, which are those that Spark makes unasked.
inline bool widens_in_kind(const Type& from, const Type& to) {
  const bool same_kind = (from.is_integer() && to.is_integer()) || (from.is_float() && to.is_float()) ||
                         (from.id() == TypeId::decimal && to.id() == TypeId::decimal) ||
                         (from.id() == TypeId::date && to.id() == TypeId::timestamp_ntz);
  return same_kind && !(from == to) && widens_to(from, to);
}

inline void widen(Field& field, const Type& to) {
  std::string& changes = field.metadata[delta::type_changes_key];
  changes.erase(std::min(changes.size(), changes.rfind(']')));
  changes += changes.find('{') != std::string::npos ? "," : changes.empty() ? "[" : "";
  json::Writer entry(changes);
  entry.begin_object().key("fromType").string(delta::primitive_name(field.type));
  entry.key("toType").string(delta::primitive_name(to)).end_object();
  changes += ']';
  field.type = to;
}

/// `stored` with the struct fields of `input` that it lacks. Other differences are left for the cast to judge.
inline Type merged_type(const Type& stored, const Type& input, bool may_widen) {
  if (stored.id() != input.id() || !stored.is_nested() || stored.id() == TypeId::variant) return stored;
  std::vector<Field> fields(stored.fields().begin(), stored.fields().end());
  for (const Field& given : input.fields()) {
    const auto index = find_field(fields, given.name);
    if (!index) {
      fields.push_back(added_field(given));
    } else if (may_widen && stored.id() == TypeId::structure && widens_in_kind(fields[*index].type, given.type)) {
      widen(fields[*index], given.type);
    } else {
      fields[*index].type = merged_type(fields[*index].type, given.type, may_widen && stored.id() != TypeId::map);
    }
  }
  return stored.with_fields(std::move(fields));
}

LAKEKIT_INLINE Status merge_schema(Staging& staging, const Schema& input) {
  LAKEKIT_CHECK(check_names(input.fields()));
  const delta::Definition& table = staging.definition();
  const Type merged =
      merged_type(table.schema.as_type(), delta::storable_schema(input).as_type(), table.settings.type_widening);
  if (merged == table.schema.as_type()) return {};
  delta::Metadata metadata = table.metadata;
  LAKEKIT_CHECK(delta::set_schema(metadata, std::vector<Field>(merged.fields().begin(), merged.fields().end())));
  return stage_metadata(staging, std::move(metadata));
}

}  // namespace lakekit::detail::txn
