// Types, fields and schemas.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/field_index.hpp"

namespace lakekit {
namespace detail::types {

struct Facts {
  char name[14];
  Layout layout;
  uint8_t width;
};

// In the order of TypeId.
inline constexpr Facts facts[] = {
    {"void", Layout::none, 0},          {"boolean", Layout::bits, 0},     {"byte", Layout::int8, 1},
    {"short", Layout::int16, 2},        {"int", Layout::int32, 4},        {"long", Layout::int64, 8},
    {"uint8", Layout::uint8, 1},        {"uint16", Layout::uint16, 2},    {"uint32", Layout::uint32, 4},
    {"uint64", Layout::uint64, 8},      {"float", Layout::float32, 4},    {"double", Layout::float64, 8},
    {"decimal", Layout::int64, 8},      {"string", Layout::bytes, 0},     {"binary", Layout::bytes, 0},
    {"fixed_binary", Layout::fixed, 0}, {"uuid", Layout::fixed, 16},      {"date", Layout::int32, 4},
    {"time", Layout::int64, 8},         {"timestamp", Layout::int64, 8},  {"timestamp_ntz", Layout::int64, 8},
    {"variant", Layout::structure, 0},  {"struct", Layout::structure, 0}, {"array", Layout::list, 0},
    {"map", Layout::list, 0},
};

inline const Facts& facts_of(TypeId id) {
  return facts[static_cast<size_t>(id)];
}

inline std::string describe(const Field& field) {
  return concat(field.type.to_string(), field.nullable ? "" : " not null");
}

inline std::string describe(std::span<const Field> fields, std::string_view after_name) {
  std::string out;
  for (const Field& field : fields) {
    out += concat(out.empty() ? "" : ", ", quote_name(field.name), after_name, describe(field));
  }
  return out;
}

}  // namespace detail::types

LAKEKIT_INLINE Type::Type(TypeId id)
    : id_(id), layout_(detail::types::facts_of(id).layout), width_(detail::types::facts_of(id).width) {
  if (id == TypeId::decimal) precision_ = 10;  // SQL's default
  if (id == TypeId::variant) {
    std::vector<Field> parts(2);
    parts[0].name = "metadata";
    parts[1].name = "value";
    for (Field& part : parts) {
      part.type = TypeId::binary;
      part.nullable = false;
    }
    fields_ = structure(std::move(parts)).fields_;
  }
}

LAKEKIT_INLINE Type Type::decimal(int precision, int scale) {
  Type type(TypeId::decimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  if (precision > 18) {
    type.layout_ = Layout::int128;
    type.width_ = 16;
  }
  return type;
}

LAKEKIT_INLINE Type detail::wide_decimal(int precision, int scale) {
  Type type = Type::decimal(38, scale);
  type.precision_ = static_cast<uint8_t>(precision);
  return type;
}

LAKEKIT_INLINE Type Type::fixed_binary(int32_t width) {
  Type type(TypeId::fixed_binary);
  type.width_ = width;
  return type;
}

LAKEKIT_INLINE Type Type::temporal(TypeId id, TimeUnit unit) {
  Type type(id);
  type.unit_ = unit;
  return type;
}

LAKEKIT_INLINE Type Type::structure(std::vector<Field> fields) {
  return Type(TypeId::structure).with_fields(std::move(fields));
}

LAKEKIT_INLINE Type Type::list(Field element) {
  element.name = "element";
  return Type(TypeId::list).with_fields({std::move(element)});
}

LAKEKIT_INLINE Type Type::map(Field key, Field value) {
  key.name = "key";
  key.nullable = false;
  value.name = "value";
  return Type(TypeId::map).with_fields({{"key_value", structure({std::move(key), std::move(value)}), false}});
}

LAKEKIT_INLINE Type Type::annotated(Annotation annotation) const {
  Type type = *this;
  type.annotation_ = annotation;
  return type;
}

LAKEKIT_INLINE Type Type::with_fields(std::vector<Field> fields) const {
  Type type = *this;
  type.fields_ = std::make_shared<const detail::FieldList>(std::move(fields));
  return type;
}

LAKEKIT_INLINE std::span<const Field> Type::fields() const {
  return fields_ ? std::span<const Field>(fields_->fields) : std::span<const Field>();
}

LAKEKIT_INLINE std::string Type::to_string() const {
  using detail::concat;
  using detail::types::describe;
  const std::string_view name = detail::base_name(id_);
  if (id_ == TypeId::decimal) return concat(name, '(', precision(), ',', scale(), ')');
  if (id_ == TypeId::fixed_binary) return concat(name, '(', width_, ')');
  if (id_ == TypeId::structure) return concat(name, '<', describe(fields(), ": "), '>');
  if (id_ == TypeId::list && fields_) return concat(name, '<', describe(fields()[0]), '>');
  if (id_ == TypeId::map && fields_) {
    const std::span<const Field> pair = fields()[0].type.fields();
    return concat(name, '<', pair[0].type.to_string(), ", ", describe(pair[1]), '>');
  }
  return concat(name, unit_ == TimeUnit::millis ? "(3)" : unit_ == TimeUnit::nanos ? "(9)" : "");
}

LAKEKIT_INLINE bool Type::operator==(const Type& other) const {
  if (id_ != other.id_ || unit_ != other.unit_ || precision_ != other.precision_ || scale_ != other.scale_ ||
      width_ != other.width_) {
    return false;
  }
  if (fields_ == other.fields_) return true;
  const std::span<const Field> mine = fields();
  const std::span<const Field> theirs = other.fields();
  return std::equal(mine.begin(), mine.end(), theirs.begin(), theirs.end(),
                    [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; });
}

LAKEKIT_INLINE bool Field::operator==(const Field& other) const {
  return name == other.name && type == other.type && nullable == other.nullable;
}

LAKEKIT_INLINE std::optional<size_t> Schema::find(std::string_view name) const {
  return detail::find_member(type_, name);
}

LAKEKIT_INLINE Result<size_t> Schema::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  constexpr size_t listed = 24;
  std::string names;
  for (const Field& field : fields().first(std::min(size(), listed))) {
    names += detail::concat(names.empty() ? "" : ", ", field.name);
  }
  if (size() > listed) names += detail::concat(" and ", size() - listed, " more");
  return detail::fail(Errc::invalid_argument, "there is no column ", detail::quote(name), "; the columns are ", names);
}

LAKEKIT_INLINE std::string Schema::to_string() const {
  return detail::types::describe(fields(), " ");
}

LAKEKIT_INLINE bool Schema::operator==(const Schema& other) const {
  return std::equal(fields().begin(), fields().end(), other.fields().begin(), other.fields().end());
}

namespace detail {

LAKEKIT_INLINE Status check_complete(const Field& field) {
  const Type& type = field.type;
  const bool possible_digits = type.precision() >= 1 && type.precision() <= 38 && type.scale() <= type.precision();
  if (type.layout() == Layout::list ? type.fields().size() == 1 : type.id() != TypeId::decimal || possible_digits) {
    return {};
  }
  return fail(Errc::invalid_argument, "column ", quote(field.name), " has the impossible type ", type.to_string(),
              "; make it with Type::list, Type::map, or Type::decimal of 1 to 38 digits");
}

LAKEKIT_INLINE Status check_names(std::span<const Field> fields) {
  Properties spellings;
  for (size_t index = 0; index < fields.size(); ++index) {
    const Field& field = fields[index];
    if (field.name.empty()) return fail(Errc::invalid_argument, "column ", index + 1, " has no name; give it one");
    std::string& spelling = spellings[with_case(field.name, Case::lower)];
    if (spelling == field.name) {
      return fail(Errc::invalid_argument, "two columns are named ", quote(field.name), "; rename one");
    }
    if (!spelling.empty()) {
      return fail(Errc::invalid_argument, "columns ", quote(spelling), " and ", quote(field.name),
                  " differ only in letter case; rename one");
    }
    spelling = field.name;
    LAKEKIT_CHECK(check_complete(field));
    if (Status inner = check_names(field.type.fields()); !inner) return inner.error().at("in ", quote(field.name));
  }
  return {};
}

LAKEKIT_INLINE std::string_view base_name(TypeId id) {
  return types::facts_of(id).name;
}

LAKEKIT_INLINE std::string quote_name(std::string_view name) {
  const bool starts_with_digit = !name.empty() && name[0] >= '0' && name[0] <= '9';
  if (!name.empty() && !starts_with_digit && percent_encode(name, "_") == name) return std::string(name);
  std::string out = "`";
  for (const char letter : name) out.append(letter == '`' ? 2 : 1, letter);
  return out += '`';
}

}  // namespace detail
}  // namespace lakekit
