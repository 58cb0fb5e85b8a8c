// Physical names and ids.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::delta {

inline constexpr const char* column_id_key = "delta.columnMapping.id";
inline constexpr const char* physical_name_key = "delta.columnMapping.physicalName";

inline std::optional<int64_t> column_id(const Field& field) {
  const auto entry = field.metadata.find(column_id_key);
  return entry == field.metadata.end() ? std::nullopt : parse_int(entry->second);
}

/// Changes the members of structs, at any depth. List elements, map entries and the parts of a user-defined type have
/// no names of their own to map.
class MemberEditor {
 public:
  virtual ~MemberEditor() = default;

  /// `old` is the type at the same place in an earlier schema, or the null type.
  std::vector<Field> edit_fields(const Type& type, const Type& old = {}, bool is_map_entry = false) {
    std::vector<Field> fields(type.fields().begin(), type.fields().end());
    for (Field& field : fields) {
      const std::optional<size_t> found = find_member(old, field.name);
      const Field* before = found ? &old.fields()[*found] : nullptr;
      if (type.id() == TypeId::structure && !is_map_entry) edit(field, before);
      if (!field.type.is_nested() || field.type.id() == TypeId::variant || field.metadata.contains(user_type_key))
        continue;
      field.type =
          field.type.with_fields(edit_fields(field.type, before ? before->type : Type(), type.id() == TypeId::map));
    }
    return fields;
  }

 private:
  virtual void edit(Field& field, const Field* before) = 0;
};

struct PhysicalNamer final : MemberEditor {
  std::optional<std::string> unmapped;

  void edit(Field& field, const Field*) override {
    const std::optional<std::string> name = metadata_text(field, physical_name_key);
    const std::optional<int64_t> id = column_id(field);
    if (name && id && *id >= 0 && *id <= INT32_MAX) {
      field.name = *name;
      field.id = static_cast<int32_t>(*id);
    } else if (!unmapped) {
      unmapped = field.name;
    }
  }
};

struct GreatestId final : MemberEditor {
  int64_t greatest = 0;

  void edit(Field& field, const Field*) override { greatest = std::max(greatest, column_id(field).value_or(0)); }
};

struct IdAssigner final : MemberEditor {
  int64_t last_id = 0;

  void edit(Field& field, const Field* before) override {
    if (column_id(field)) return;
    const bool stored_by_name = before && !column_id(*before);
    field.metadata[column_id_key] = concat(++last_id);
    field.metadata[physical_name_key] =
        json::quoted(stored_by_name ? before->name : "col-" + Uuid::random().to_string());
  }
};

struct MappingEraser final : MemberEditor {
  void edit(Field& field, const Field*) override {
    std::erase_if(field.metadata, [](const auto& entry) { return entry.first.starts_with("delta.columnMapping."); });
    field.metadata.erase(type_changes_key);
    field.id.reset();
  }
};

LAKEKIT_INLINE Result<Schema> physical_schema(const Schema& logical, ColumnMapping mode) {
  if (mode == ColumnMapping::none) return logical;
  PhysicalNamer namer;
  Schema physical = namer.edit_fields(logical.as_type());
  if (namer.unmapped) {
    return fail(Errc::corrupt, "column mapping is on, but ", quote(*namer.unmapped), " has no physical name or id");
  }
  return physical;
}

LAKEKIT_INLINE Status set_schema(Metadata& metadata, const Schema& schema) {
  Schema stored = schema;
  if (read_settings(metadata.configuration).column_mapping != ColumnMapping::none) {
    Schema old;
    if (!metadata.schema_string.empty()) {
      LAKEKIT_TRY(old, parse_schema(metadata.schema_string));
    }
    std::string& max_id = metadata.configuration[property::max_column_id];
    GreatestId ids;
    ids.edit_fields(old.as_type());
    ids.edit_fields(schema.as_type());
    IdAssigner assigner;
    assigner.last_id = std::min<int64_t>(std::max(ids.greatest, parse_int(max_id).value_or(0)), INT32_MAX);
    stored = assigner.edit_fields(schema.as_type(), old.as_type());
    max_id = concat(assigner.last_id);
  }
  LAKEKIT_TRY(metadata.schema_string, schema_to_json(stored));
  return {};
}

LAKEKIT_INLINE Field without_mapping(const Field& field) {
  return MappingEraser().edit_fields(Type::structure({field}))[0];
}

}  // namespace lakekit::detail::delta
