// Reading an Arrow schema.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/arrow/import_plan.hpp"

namespace lakekit::detail::arrow {

inline Error unknown_format(std::string_view format) {
  return fail(Errc::unsupported, "the Arrow format ", quote(format), " has no lakekit type; cast the column first");
}

inline std::string_view extension_of(const char* metadata) {
  if (!metadata) return {};
  const auto take_count = [&metadata] { return load<uint32_t>(std::exchange(metadata, metadata + 4)); };
  const auto take_text = [&] {
    const size_t size = take_count();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (uint32_t pairs = take_count(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == extension_key) return value;
  }
  return {};
}

inline Status plan_decimal(std::string_view format, ImportPlan& plan) {
  const std::vector<std::string_view> parts = split(format.substr(2), ',');
  const auto part = [&parts](size_t index, int64_t absent) {
    return index < parts.size() ? parse_int(parts[index]).value_or(-1) : absent;
  };
  const int64_t precision = part(0, -1);
  const int64_t scale = part(1, -1);
  const int64_t bits = part(2, 128);
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision || (bits != 32 && bits != 64 && bits != 128)) {
    return unknown_format(format);
  }
  plan.field.type = Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
  plan.stored = bits == 32 ? Layout::int32 : bits == 64 ? Layout::int64 : Layout::int128;
  return {};
}

inline Result<size_t> size_after_colon(std::string_view format) {
  const int64_t size = parse_int(format.substr(format.find(':') + 1)).value_or(-1);
  if (size < 0 || size > INT32_MAX) return unknown_format(format);
  return static_cast<size_t>(size);
}

// Everything but the children.
inline Status plan_format(std::string_view text, ImportPlan& plan) {
  if (text.starts_with("d:")) return plan_decimal(text, plan);
  if (text.starts_with("w:")) {
    LAKEKIT_TRY(const size_t width, size_after_colon(text));
    plan.field.type = Type::fixed_binary(static_cast<int32_t>(width));
    plan.stored = Layout::fixed;
    return {};
  }
  for (const Format& format : formats) {
    if (format.text.ends_with(':') ? !text.starts_with(format.text) : text != format.text) continue;
    const bool zoned = format.id == TypeId::timestamp_ntz && text != format.text;
    plan.field.type = Type::temporal(zoned ? TypeId::timestamp : format.id, format.unit);
    plan.stored = format.stored;
    plan.scale = format.scale;
    if (text == "e") plan.field.type = plan.field.type.annotated(Annotation::float16);
    if (text == "U" || text == "Z" || text == "+L") plan.extent = Extent::offsets64;
    if (text.starts_with('v')) plan.extent = Extent::views;
    if (text.starts_with("+w")) {
      plan.extent = Extent::fixed;
      LAKEKIT_TRY(plan.list_size, size_after_colon(text));
    }
    return {};
  }
  return unknown_format(text);
}

inline Result<Type> nested_type(TypeId id, std::vector<ImportPlan>& children) {
  std::vector<Field> fields;
  for (const ImportPlan& child : children) fields.push_back(child.field);
  if (id == TypeId::structure) return Type::structure(std::move(fields));
  if (fields.size() != 1 || (id == TypeId::map && fields[0].type.fields().size() != 2)) {
    return fail(Errc::invalid_argument, "an Arrow list or map has the wrong children");
  }
  const std::span<const Field> pair = fields[0].type.fields();
  Type type = id == TypeId::list ? Type::list(fields[0]) : Type::map(pair[0], pair[1]);
  children[0].field = type.fields()[0];  // under our names
  return type;
}

inline Result<ImportPlan> plan_field(const ArrowSchema& schema, int depth) {
  if (depth > max_type_depth) return fail(Errc::unsupported, "types nest deeper than ", max_type_depth);
  ImportPlan plan{
      .field = {.name = schema.name ? schema.name : "", .nullable = (schema.flags & ARROW_FLAG_NULLABLE) != 0}};
  LAKEKIT_CHECK(plan_format(schema.format, plan));
  Type& type = plan.field.type;
  if (schema.dictionary) {
    if (!type.is_integer()) return unknown_format(schema.format);
    LAKEKIT_TRY(plan.children.emplace_back(), plan_field(*schema.dictionary, depth + 1));
    plan.encoded = true;
    type = plan.children[0].field.type;
  } else if (type.is_nested()) {
    for (const ArrowSchema* child : std::span(schema.children, static_cast<size_t>(schema.n_children))) {
      Result<ImportPlan> planned = plan_field(*child, depth + 1);
      if (!planned) return planned.error().at("column ", quote(child->name ? child->name : ""));
      plan.children.push_back(*std::move(planned));
    }
    LAKEKIT_TRY(type, nested_type(type.id(), plan.children));
  }

  const std::string_view extension = extension_of(schema.metadata);
  if (extension == uuid_extension && type == Type::fixed_binary(16)) type = TypeId::uuid;
  if (const Type variant = TypeId::variant; extension == variant_extension) {
    if (type == Type::structure({variant.fields().begin(), variant.fields().end()})) type = variant;
  }
  return plan;
}

LAKEKIT_INLINE Result<ImportPlan> plan_import(const ArrowSchema& schema) {
  if (!schema.release || std::string_view(schema.format) != "+s") {
    return fail(Errc::invalid_argument, "the Arrow schema is not a struct; pass a record batch or a stream of them");
  }
  return plan_field(schema, 0);
}

}  // namespace lakekit::detail::arrow
