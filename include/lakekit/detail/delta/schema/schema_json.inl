// Schemas to and from JSON.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::delta {

struct TypeName {
  char name[14];
  TypeId id;
};

inline constexpr TypeName type_names[] = {
    {"string", TypeId::string},
    {"long", TypeId::int64},
    {"integer", TypeId::int32},
    {"short", TypeId::int16},
    {"byte", TypeId::int8},
    {"float", TypeId::float32},
    {"double", TypeId::float64},
    {"boolean", TypeId::boolean},
    {"binary", TypeId::binary},
    {"date", TypeId::date},
    {"variant", TypeId::variant},
    {"timestamp", TypeId::timestamp},
    {"timestamp_ntz", TypeId::timestamp_ntz},
    {"void", TypeId::null},
};

LAKEKIT_INLINE std::string primitive_name(const Type& type) {
  if (type.id() == TypeId::decimal) return concat("decimal(", type.precision(), ',', type.scale(), ')');
  for (const TypeName& known : type_names) {
    if (type == Type(known.id)) return std::string(known.name);
  }
  return {};
}

LAKEKIT_INLINE bool has_length(std::string_view type_name) {
  return type_name.starts_with("varchar(") || type_name.starts_with("char(");
}

/// What follows the word `decimal`: nothing, `(9)` or `(9, 2)`. `Type::parse` would add 4 KB to an appender.
inline std::optional<Type> decimal_with(std::string_view parameters) {
  if (parameters.empty()) return Type(TypeId::decimal);
  if (!parameters.starts_with('(') || !parameters.ends_with(')')) return std::nullopt;
  const std::vector<std::string_view> numbers = split(parameters.substr(1, parameters.size() - 2), ',');
  if (numbers.empty() || numbers.size() > 2) return std::nullopt;
  const int64_t precision = parse_int(trim(numbers[0])).value_or(0);
  const int64_t scale = numbers.size() == 2 ? parse_int(trim(numbers[1])).value_or(-1) : 0;
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision) return std::nullopt;
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

LAKEKIT_INLINE Result<Type> parse_primitive(std::string_view name) {
  for (const TypeName& known : type_names) {
    if (name == known.name) return Type(known.id);
  }
  if (name.starts_with("decimal")) {
    if (std::optional<Type> decimal = decimal_with(trim(name.substr(7)))) return *std::move(decimal);
  }
  if (has_length(name)) return Type(TypeId::string);
  return fail(Errc::unsupported, "the type ", quote(name), " is not supported");
}

inline Result<Type> parse_type(const json::Node& node, int depth);

inline Result<Field> parse_field(const json::Node& type, const json::Node& nullable, int depth) {
  Field field;
  LAKEKIT_TRY(field.type, parse_type(type, depth + 1));
  if (type["type"].text == "udt") field.metadata[user_type_key] = type.to_json();
  field.nullable = !nullable.has_value() || nullable.is_true();
  return field;
}

inline Result<Type> parse_struct(const json::Node& members, int depth) {
  if (members.kind != json::Kind::array) return fail(Errc::corrupt, "a struct has no fields");
  std::vector<Field> fields;
  for (const json::Node& member : members.children) {
    if (member["name"].kind != json::Kind::string) return fail(Errc::corrupt, "a field has no name");
    Result<Field> field = parse_field(member["type"], member["nullable"], depth);
    if (!field) return depth > 0 ? field.error() : field.error().at("column ", quote(member["name"].text));
    field->name = member["name"].text;
    for (const json::Node& entry : member["metadata"].children) field->metadata[entry.key] = entry.to_json();
    if (has_length(member["type"].text)) field->metadata[declared_type_key] = member["type"].to_json();
    fields.push_back(*std::move(field));
  }
  return Type::structure(std::move(fields));
}

inline Result<Type> parse_type(const json::Node& node, int depth) {
  if (depth > max_type_depth) return fail(Errc::unsupported, "types nest more than ", max_type_depth, " deep");
  if (node.kind == json::Kind::string) return parse_primitive(node.text);
  const std::string& kind = node["type"].text;
  if (kind == "struct") return parse_struct(node["fields"], depth);
  if (kind == "udt") return parse_type(node["sqlType"], depth + 1);
  if (kind == "array") {
    LAKEKIT_TRY(Field element, parse_field(node["elementType"], node["containsNull"], depth));
    return Type::list(std::move(element));
  }
  if (kind == "map") {
    LAKEKIT_TRY(Field key, parse_field(node["keyType"], {}, depth));
    LAKEKIT_TRY(Field value, parse_field(node["valueType"], node["valueContainsNull"], depth));
    return Type::map(std::move(key), std::move(value));
  }
  return parse_primitive(kind);
}

LAKEKIT_INLINE Result<Schema> parse_schema(std::string_view text) {
  LAKEKIT_TRY(const json::Node root, json::parse(text));
  LAKEKIT_TRY(const Type type, parse_struct(root["fields"], 0));
  return Schema(std::vector<Field>(type.fields().begin(), type.fields().end()));
}

inline Status write_type(json::Writer& writer, const Type& type);

inline Status write_type_of(json::Writer& writer, const Field& field) {
  const auto user_type = field.metadata.find(user_type_key);
  if (user_type == field.metadata.end()) return write_type(writer, field.type);
  LAKEKIT_TRY(const json::Node node, json::parse(user_type->second));
  LAKEKIT_TRY(const Type stored, parse_type(node, 0));
  if (stored != field.type) return fail(Errc::invalid_argument, "a user-defined type cannot be changed");
  writer.raw(user_type->second);
  return {};
}

inline Status write_struct(json::Writer& writer, std::span<const Field> fields) {
  writer.begin_object().key("type").string("struct").key("fields").begin_array();
  for (const Field& field : fields) {
    const Status written = write_type_of(writer.begin_object().key("name").string(field.name).key("type"), field);
    if (!written) return written.error().at("column ", quote(field.name));
    writer.key("nullable").boolean(field.nullable).key("metadata").begin_object();
    for (const auto& [key, value] : field.metadata) {
      if (key == user_type_key) continue;
      json::parse(value) ? writer.key(key).raw(value) : writer.key(key).string(value);
    }
    writer.end_object().end_object();
  }
  writer.end_array().end_object();
  return {};
}

inline Status write_type(json::Writer& writer, const Type& type) {
  if (type.id() == TypeId::structure) return write_struct(writer, type.fields());
  if (type.id() == TypeId::list) {
    const Field& element = type.fields()[0];
    LAKEKIT_CHECK(write_type_of(writer.begin_object().key("type").string("array").key("elementType"), element));
    writer.key("containsNull").boolean(element.nullable).end_object();
  } else if (type.id() == TypeId::map) {
    const std::span<const Field> entry = type.fields()[0].type.fields();
    LAKEKIT_CHECK(write_type_of(writer.begin_object().key("type").string("map").key("keyType"), entry[0]));
    LAKEKIT_CHECK(write_type_of(writer.key("valueType"), entry[1]));
    writer.key("valueContainsNull").boolean(entry[1].nullable).end_object();
  } else {
    const std::string name = primitive_name(type);
    if (name.empty()) return fail(Errc::invalid_argument, "a Delta table cannot hold the type ", type.to_string());
    writer.string(name);
  }
  return {};
}

LAKEKIT_INLINE Result<std::string> schema_to_json(const Schema& schema) {
  std::string text;
  json::Writer writer(text);
  LAKEKIT_CHECK(write_struct(writer, schema.fields()));
  return text;
}

inline std::vector<Field> storable_fields(std::span<const Field> fields);

inline Type storable_type(const Type& type) {
  switch (type.id()) {
    case TypeId::uint8:
      return TypeId::int16;
    case TypeId::uint16:
      return TypeId::int32;
    case TypeId::uint32:
      return TypeId::int64;
    case TypeId::uint64:
      return Type::decimal(20, 0);
    case TypeId::decimal:
      return type;
    case TypeId::fixed_binary:
      return TypeId::binary;
    case TypeId::null:
    case TypeId::uuid:
    case TypeId::time:
      return TypeId::string;
    case TypeId::structure:
    case TypeId::list:
    case TypeId::map:
      return type.with_fields(storable_fields(type.fields()));
    default:
      return type.id();
  }
}

inline std::vector<Field> storable_fields(std::span<const Field> fields) {
  std::vector<Field> stored(fields.begin(), fields.end());
  for (Field& field : stored) {
    field.type = storable_type(field.type);
    field.id.reset();
  }
  return stored;
}

LAKEKIT_INLINE Schema storable_schema(const Schema& schema) {
  return storable_fields(schema.fields());
}

LAKEKIT_INLINE std::optional<std::string> metadata_text(const Field& field, Label key) {
  const auto entry = field.metadata.find(key);
  if (entry == field.metadata.end()) return std::nullopt;
  json::Reader reader(entry->second);
  std::string text(reader.string());
  return reader.failed() ? std::nullopt : std::optional(std::move(text));
}

}  // namespace lakekit::detail::delta
