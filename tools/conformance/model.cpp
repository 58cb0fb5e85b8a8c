#include "conformance/model.hpp"

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace lakekit::conformance {
namespace {

using JsonKind = detail::json::Kind;

Error not_a(const Json& json, const Type& type) {
  return detail::fail(Errc::invalid_data, detail::quote(json.to_json()), " is not a ", type.to_string());
}

JsonKind spelling_of(const Type& type, std::string_view text) {
  if (type.id() == TypeId::boolean) return JsonKind::boolean;
  const bool finite = text != "NaN" && !text.ends_with("Infinity");
  return type.is_integer() || (type.is_float() && finite) ? JsonKind::number : JsonKind::string;
}

Result<Value> nested_value(const Json& json, const Type& type) {
  const bool is_list = type.layout() == Layout::list;
  const bool keyed = type.id() == TypeId::map && type.fields()[0].type.fields()[0].type.id() == TypeId::string;
  if (json.kind != (is_list && !keyed ? JsonKind::array : JsonKind::object)) return not_a(json, type);
  std::vector<Value> parts;
  if (!is_list) {
    for (const Field& field : type.fields()) {
      LAKEKIT_TRY(parts.emplace_back(), to_value(json[field.name], field.type));
    }
    return Value::from_children(type, std::move(parts));
  }
  const Type& element = type.fields()[0].type;
  for (const Json& child : json.children) {
    LAKEKIT_TRY(Value item, to_value(child, keyed ? element.fields()[1].type : element));
    parts.push_back(keyed ? Value::from_children(element, {child.key, item}) : item);
  }
  return Value::from_children(type, std::move(parts));
}

}  // namespace

Result<Value> to_value(const Json& json, const Type& type) {
  if (!json.has_value()) return Value::null(type);
  if (type.id() == TypeId::variant) {
    detail::variant::Encoded variant = detail::variant::encode(json);
    return Value::from_children(type, {Value::from_bytes(TypeId::binary, std::move(variant.metadata)),
                                       Value::from_bytes(TypeId::binary, std::move(variant.value))});
  }
  if (type.is_nested()) return nested_value(json, type);
  if (json.kind != spelling_of(type, json.text)) return not_a(json, type);
  if (type.is_timestamp() && json.text.ends_with('Z') != (type.id() == TypeId::timestamp)) return not_a(json, type);
  if (type.id() != TypeId::binary && type.id() != TypeId::fixed_binary) return detail::parse_value(json.text, type);
  const auto bytes = detail::decode_base64(json.text);
  if (!bytes) return not_a(json, type);
  return Value::from_bytes(type, *bytes);
}

Result<Batch> to_batch(const Rows& rows, const Schema& schema) {
  BatchBuilder builder(schema);
  for (const Json& row : rows) {
    LAKEKIT_TRY(const Value values, to_value(row, schema.as_type()));
    builder.append_row(values.children());
  }
  return builder.finish();
}

Result<Rows> parse_rows(std::string_view text, const Schema& schema) {
  LAKEKIT_TRY(Json all, detail::json::parse(detail::concat('[', text, ']')));
  for (Json& row : all.children) {
    std::vector<Json> cells = schema.size() == 1 ? std::vector<Json>{row} : row.children;
    if (cells.size() != schema.size()) return not_a(row, schema.as_type());
    for (size_t index = 0; index < cells.size(); ++index) cells[index].key = schema[index].name;
    row = {.kind = JsonKind::object, .children = std::move(cells)};
  }
  return std::move(all.children);
}

Result<Rows> parse_lines(std::string_view text) {
  Rows rows;
  size_t number = 0;
  for (const std::string_view line : detail::split(text, '\n')) {
    ++number;
    if (detail::trim(line).empty()) continue;
    Result<Json> row = detail::json::parse(line, Errc::invalid_data);
    if (!row) return row.error().at("line ", number);
    rows.push_back(*std::move(row));
  }
  return rows;
}

std::string to_lines(const Rows& rows, const Schema& schema) {
  std::string out;
  for (const Json& row : rows) {
    detail::json::Writer writer(out);
    writer.begin_object();
    for (const Field& field : schema.fields()) {
      writer.key(field.name).raw(row[field.name].has_value() ? row[field.name].to_json() : "null");
    }
    writer.end_object();
    out += '\n';
  }
  return out;
}

}  // namespace lakekit::conformance
