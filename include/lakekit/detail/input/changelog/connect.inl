// Decoding Connect's logical types.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/changelog/connect.hpp"

namespace lakekit::detail::debezium {

/// For numbers whose scale varies by row.
inline constexpr int variable_scale = 18;

inline bool read_temporal_coding(std::string_view name, Coding& coding) {
  struct Temporal {
    std::string_view name;
    TypeId id;
    TimeUnit unit;
  };
  static constexpr Temporal temporals[] = {
      {"Date", TypeId::date, TimeUnit::millis},
      {"Time", TypeId::time, TimeUnit::millis},
      {"MicroTime", TypeId::time, TimeUnit::micros},
      {"NanoTime", TypeId::time, TimeUnit::nanos},
      {"Timestamp", TypeId::timestamp, TimeUnit::millis},
      {"MicroTimestamp", TypeId::timestamp, TimeUnit::micros},
      {"NanoTimestamp", TypeId::timestamp, TimeUnit::nanos},
      {"ZonedTimestamp", TypeId::timestamp, TimeUnit::micros},
      {"IsoTimestamp", TypeId::timestamp, TimeUnit::micros},
  };
  if (!name.starts_with("io.debezium.time.") && !name.starts_with("org.apache.kafka.connect.data.")) return false;
  for (const Temporal& temporal : temporals) {
    if (name.substr(name.rfind('.') + 1) != temporal.name) continue;
    coding.kind = Coding::Kind::ticks;
    coding.type = temporal.id == TypeId::time ? TypeId::string : temporal.id;  // Delta has no time of day
    coding.unit = temporal.unit;
    return true;
  }
  return false;
}

inline Status read_decimal_coding(const json::Node& parameters, Coding& coding) {
  const int64_t scale = parse_int(parameters["scale"].text).value_or(0);
  if (scale < -38 || scale > 38) return fail(Errc::unsupported, "a decimal has scale ", scale, ", and 38 is the most");
  const int64_t precision = parse_int(parameters["connect.decimal.precision"].text).value_or(38);
  coding.kind = Coding::Kind::decimal;
  coding.scale = static_cast<int>(scale);
  coding.type = scale < 0
                    ? Type::decimal(38, 0)
                    : Type::decimal(static_cast<int>(std::clamp<int64_t>(precision, std::max<int64_t>(scale, 1), 38)),
                                    coding.scale);
  return {};
}

inline Status read_nested_coding(const json::Node& field, Coding& coding, int depth) {
  const std::string& type = field["type"].text;
  std::vector<const json::Node*> members;
  for (const json::Node& member : field["fields"].children) members.push_back(&member);
  if (type == "array") members = {&field["items"]};
  if (type == "map") members = {&field["values"]};
  std::vector<Field> fields;
  for (const json::Node* member : members) {
    LAKEKIT_TRY(Coding child, coding_of(*member, depth + 1));
    fields.push_back({child.name, child.type});
    coding.children.push_back(std::move(child));
  }
  if (fields.empty()) return {};
  coding.kind = Coding::Kind::nested;
  coding.type = type == "array" ? Type::list(fields[0])
                : type == "map" ? Type::map({.type = TypeId::string}, fields[0])
                                : Type::structure(fields);
  return {};
}

LAKEKIT_INLINE Result<Coding> coding_of(const json::Node& field, int depth) {
  if (2 * depth >= max_type_depth) return fail(Errc::unsupported, "the event's schema nests too deeply");
  Coding coding{.name = field["field"].text, .type = TypeId::string};
  const std::string &type = field["type"].text, &name = field["name"].text;
  if (read_temporal_coding(name, coding)) return coding;
  if (name == "org.apache.kafka.connect.data.Decimal") {
    LAKEKIT_CHECK(read_decimal_coding(field["parameters"], coding));
  } else if (name == "io.debezium.data.VariableScaleDecimal") {
    coding.kind = Coding::Kind::decimal;
    coding.type = Type::decimal(38, variable_scale);
  } else if (type == "struct" || type == "array" || type == "map") {
    LAKEKIT_CHECK(read_nested_coding(field, coding, depth));
  } else {
    constexpr std::pair<std::string_view, TypeId> primitives[] = {
        {"boolean", TypeId::boolean}, {"int8", TypeId::int8},       {"int16", TypeId::int16},
        {"int32", TypeId::int32},     {"int64", TypeId::int64},     {"float", TypeId::float32},
        {"double", TypeId::float64},  {"float32", TypeId::float32}, {"float64", TypeId::float64},
        {"bytes", TypeId::binary}};
    for (const auto& primitive : primitives) {
      if (type == primitive.first) coding.type = primitive.second;
    }
  }
  return coding;
}

LAKEKIT_INLINE Coding guess_coding(const Type& type) {
  Coding coding{.type = type, .scale = type.scale()};
  if (type.id() == TypeId::date) coding.kind = Coding::Kind::ticks;
  if (type.is_timestamp()) coding.kind = Coding::Kind::guessed_ticks;
  if (type.id() == TypeId::decimal) coding.kind = Coding::Kind::guessed_decimal;
  if (type.id() != TypeId::structure && type.id() != TypeId::list) return coding;
  coding.kind = Coding::Kind::nested;
  for (const Field& field : type.fields()) coding.children.emplace_back(guess_coding(field.type)).name = field.name;
  return coding;
}

/// The coarsest unit that gives a likely time: within 220 years of 1970, or in the years 1 and 9999 that mean "never".
inline TimeUnit likely_unit(int64_t ticks) {
  const auto is_likely = [](int64_t millis) {
    return (millis > -7'000'000'000'000 && millis < 7'000'000'000'000) ||
           (millis >= 253'370'764'800'000 && millis < 253'402'300'800'000) || millis == -62'135'596'800'000;
  };
  if (is_likely(ticks)) return TimeUnit::millis;
  return is_likely(ticks / 1000) || ticks / 100'000'000'000'000'000 == 0 ? TimeUnit::micros : TimeUnit::nanos;
}

inline void write_ticks(json::Writer& writer, int64_t ticks, Coding& coding) {
  if (coding.kind == Coding::Kind::guessed_ticks) coding.unit = std::max(coding.unit, likely_unit(ticks));
  const TypeId id = coding.type.id();
  if (id == TypeId::date && ticks != static_cast<int32_t>(ticks)) {
    writer.integer(ticks);
  } else {
    writer.string(to_text(Value::from_integer(
        id == TypeId::date ? coding.type : Type::temporal(id == TypeId::string ? TypeId::time : id, coding.unit),
        ticks)));
  }
}

/// Without a schema, `1234` may be a number or base64. The column's other values tell, or else its scale.
inline Result<bool> is_base64(std::string_view text, Coding& coding) {
  if (coding.kind != Coding::Kind::guessed_decimal) return coding.kind == Coding::Kind::decimal;
  double number;
  const bool as_number = parse_real(text, number), as_bytes = text.size() % 4 == 0 && decode_base64(text);
  if (as_number != as_bytes) coding.kind = as_bytes ? Coding::Kind::decimal : Coding::Kind::decimal_text;
  if (as_number && as_bytes && coding.scale == 0) {
    return fail(Errc::invalid_data, quote(text), " may be a number or base64; send the events with their schemas");
  }
  return as_bytes;
}

inline Status write_decimal(json::Writer& writer, const json::Node& value, Coding& coding) {
  const bool has_scale = value.kind == json::Kind::object;
  const std::string& text = has_scale ? value["value"].text : value.text;
  LAKEKIT_TRY(const bool encoded, has_scale ? Result<bool>(true) : is_base64(text, coding));
  if (!encoded) {
    writer.string(text);
    return {};
  }
  const std::optional<std::string> bytes = decode_base64(text);
  const int64_t scale = has_scale ? value["scale"].integer().value_or(0) : coding.scale;
  Int128 unscaled;
  if (!bytes || bytes->empty() || !from_big_endian(*bytes, unscaled) || scale < -1000 || scale > 1000) {
    return fail(Errc::invalid_data, quote(text), " is not a decimal of up to 38 digits in base64");
  }
  const bool usual = scale >= 0 && scale <= 38;
  const std::string digits =
      to_text(Value::from_integer(Type::decimal(38, usual ? static_cast<int>(scale) : 0), unscaled));
  writer.raw(usual ? digits : concat(digits, 'e', -scale));
  return {};
}

inline Status write_node(json::Writer& writer, const json::Node& value, Coding& coding);

inline Status write_members(json::Writer& writer, const json::Node& value, Coding& coding) {
  const bool object = value.kind == json::Kind::object;
  object ? writer.begin_object() : writer.begin_array();
  for (const json::Node& member : value.children) {
    if (object) writer.key(member.key);
    const auto fits = [&](const Coding& child) {
      return coding.type.id() != TypeId::structure || equals_ignoring_case(child.name, member.key);
    };
    const auto child = std::find_if(coding.children.begin(), coding.children.end(), fits);
    Coding plain;
    LAKEKIT_CHECK(write_node(writer, member, child == coding.children.end() ? plain : *child));
  }
  object ? writer.end_object() : writer.end_array();
  return {};
}

inline Status write_node(json::Writer& writer, const json::Node& value, Coding& coding) {
  using Kind = Coding::Kind;
  if (coding.kind == Kind::nested && value.kind >= json::Kind::array) return write_members(writer, value, coding);
  if (coding.type.id() == TypeId::decimal && (value.kind == json::Kind::string || value.kind == json::Kind::object)) {
    return write_decimal(writer, value, coding);
  }
  if ((coding.kind == Kind::ticks || coding.kind == Kind::guessed_ticks) && value.integer()) {
    write_ticks(writer, *value.integer(), coding);
  } else {
    writer.raw(value.to_json());
  }
  return {};
}

LAKEKIT_INLINE Status write_plain(json::Writer& writer, std::string_view value, Coding& coding) {
  if (coding.kind == Coding::Kind::plain || value.empty()) {
    writer.raw(value);
    return {};
  }
  LAKEKIT_TRY(const json::Node node, json::parse(value, Errc::invalid_data));
  return write_node(writer, node, coding);
}

}  // namespace lakekit::detail::debezium
