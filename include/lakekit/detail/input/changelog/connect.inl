// Decoding Connect's logical types.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/changelog/connect.hpp"
#include "lakekit/detail/input/text/spelling.hpp"

namespace lakekit::detail::debezium {

/// For numbers whose scale varies by row.
inline constexpr int variable_scale = 18;
/// PostgreSQL's limit.
inline constexpr int64_t most_scale = 16'383;
/// In the order of `TimeUnit`.
inline constexpr std::string_view unit_names[] = {"ms", "us", "ns"};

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
  if (scale < -most_scale || scale > most_scale) return fail(Errc::invalid_data, "a decimal has the scale ", scale);
  const int64_t precision = parse_int(parameters["connect.decimal.precision"].text).value_or(38);
  coding.kind = Coding::Kind::decimal;
  coding.scale = static_cast<int>(scale);
  if (scale < -38 || scale > 38) return {};  // no decimal holds it, so it stays text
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
  if (read_temporal_coding(name, coding)) {
    if (type == "string") coding.kind = Coding::Kind::plain;
    return coding;
  }
  if (name == "org.apache.kafka.connect.data.Decimal") {
    LAKEKIT_CHECK(read_decimal_coding(field["parameters"], coding));
  } else if (name == "io.debezium.data.VariableScaleDecimal") {
    coding.kind = Coding::Kind::decimal;
    coding.type = Type::decimal(38, variable_scale);
    coding.scale = variable_scale;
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

/// The elements of a list and the values of a map share its path.
inline std::string path_inside(const std::string& path, const Type& type, std::string_view name) {
  return type.id() == TypeId::structure ? concat(path, '.', name) : path;
}

LAKEKIT_INLINE void remember(const Coding& coding, const std::string& path, SentColumns& columns) {
  for (const Coding& child : coding.children) remember(child, path_inside(path, coding.type, child.name), columns);
  if (coding.kind == Coding::Kind::decimal) {
    columns[path].declare(concat("base64:", coding.scale), SentAs::Basis::table);
  } else if (coding.kind == Coding::Kind::ticks && coding.type.is_timestamp()) {
    columns[path].declare(std::string(unit_names[static_cast<size_t>(coding.unit)]), SentAs::Basis::table);
  }
}

LAKEKIT_INLINE Coding coding_for_type(const Type& type, const std::string& path, SentColumns& columns) {
  Coding coding{.type = type, .scale = type.scale()};
  const auto known = columns.find(path);
  // A number that outgrew every decimal is kept in a column of another type.
  const bool was_decimal = known != columns.end() && known->second.known().starts_with("base64") && !type.is_nested();
  if (type.id() == TypeId::date || type.is_timestamp()) coding.kind = Coding::Kind::ticks;
  if (type.id() == TypeId::decimal || was_decimal) coding.kind = Coding::Kind::decimal;
  if (type.is_timestamp() || coding.kind == Coding::Kind::decimal) coding.sent = &*columns.try_emplace(path).first;
  if (type.id() != TypeId::structure && type.id() != TypeId::list) return coding;
  coding.kind = Coding::Kind::nested;
  for (const Field& field : type.fields()) {
    coding.children.push_back(coding_for_type(field.type, path_inside(path, type, field.name), columns));
    coding.children.back().name = field.name;
  }
  return coding;
}

LAKEKIT_INLINE Status PlainWriter::refuse_in_doubt(Error error) {
  in_doubt = !only_learning;
  out.null();
  return in_doubt ? Status(std::move(error)) : Status();
}

/// Empty if nothing has told yet.
LAKEKIT_INLINE Result<std::string_view> PlainWriter::unit_of(int64_t ticks, const Coding& coding) {
  if (!coding.sent) return unit_names[static_cast<size_t>(coding.unit)];
  auto& [column, sent] = *coding.sent;
  const std::string_view evident = evident_unit(ticks);
  if (!evident.empty() && evident != sent.known()) {
    LAKEKIT_CHECK(sent.learn(evident, concat(ticks), column));
    if (sent.basis() == SentAs::Basis::table) {
      remark = concat(ticks, " is read as ", sent.known(), ", like the column's earlier values; if the source has ",
                      "changed, give --sent-as ", column, '=', evident);
    }
  }
  return std::string_view(sent.known().empty() && ticks == 0 ? "ms" : sent.known().c_str());
}

LAKEKIT_INLINE Status PlainWriter::write_ticks(int64_t ticks, const Coding& coding) {
  const TypeId id = coding.type.id();
  // Whatever the unit, the driver's two constants are passed on as they are; nanoseconds have the ends of their range.
  const bool is_infinite =
      coding.type.is_timestamp() && (ticks >= input::infinite_future || ticks <= input::infinite_past);
  // Debezium long gave the date `infinity` the wrong sign.
  const bool is_last_day = id == TypeId::date && ticks + 1 == days_from_civil(input::first_day);
  if (is_infinite || is_last_day) {
    out.string(ticks > 0 || is_last_day ? "infinity" : "-infinity");
    return {};
  }
  if (id == TypeId::date) {
    ticks == static_cast<int32_t>(ticks) ? out.string(to_text(Value::from_integer(id, ticks))) : out.integer(ticks);
    return {};
  }
  LAKEKIT_TRY(const std::string_view name, unit_of(ticks, coding));
  if (name.empty()) {
    return refuse_in_doubt(fail(Errc::invalid_data, ticks, " may count s, ms, us or ns; say which, as in --sent-as ",
                                coding.sent->first, "=ms"));
  }
  const int64_t given = ticks;
  TimeUnit unit = name == "ns" ? TimeUnit::nanos : name == "us" ? TimeUnit::micros : TimeUnit::millis;
  if (name == "s") ticks = std::clamp(ticks, INT64_MIN / 1000, INT64_MAX / 1000) * 1000;
  if (coding.sent && coding.sent->second.basis() != SentAs::Basis::caller &&
      ticks / ticks_per_second(unit) / (366 * seconds_per_day) > 10'000) {
    return fail(Errc::invalid_data, given, " in ", name, ", the unit of the column's other values, is after the year ",
                "9999; say the unit, as in --sent-as ", coding.sent->first, "=us");
  }
  if (unit == TimeUnit::nanos && id != TypeId::string) {
    ticks = divide_down(ticks, 1000);
    unit = TimeUnit::micros;
  }
  out.string(to_text(Value::from_integer(Type::temporal(id == TypeId::string ? TypeId::time : id, unit), ticks)));
  return {};
}

/// The digits of a signed big-endian integer of any length, without its sign.
inline std::string magnitude_digits(std::string bytes) {
  if ((bytes[0] & 0x80) != 0) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
    for (size_t at = bytes.size(); at-- != 0 && ++reinterpret_cast<uint8_t&>(bytes[at]) == 0;) continue;
  }
  std::string digits;
  for (size_t first = 0; (first = bytes.find_first_not_of('\0', first)) != bytes.npos;) {
    constexpr uint64_t billion = 1'000'000'000;
    uint64_t rest = 0;
    for (size_t at = first; at < bytes.size(); ++at) {
      rest = rest << 8 | static_cast<uint8_t>(bytes[at]);
      bytes[at] = static_cast<char>(rest / billion);
      rest %= billion;
    }
    digits.insert(0, zero_padded(rest, 9));
  }
  return digits.erase(0, digits.find_first_not_of('0'));
}

LAKEKIT_INLINE Status PlainWriter::write_unscaled(std::string_view base64, int64_t scale) {
  constexpr size_t most_bytes = 8 << 10;
  const std::optional<std::string> bytes = decode_base64(base64);
  if (!bytes || bytes->empty() || bytes->size() > most_bytes || scale < -most_scale || scale > most_scale) {
    return fail(Errc::invalid_data, quote(base64), " is not a decimal of up to 8 KiB in base64");
  }
  std::string digits = magnitude_digits(*bytes);
  const auto places = static_cast<size_t>(std::max<int64_t>(scale, 0));
  if (scale < 0 && !digits.empty()) digits.append(static_cast<size_t>(-scale), '0');
  if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
  if (places != 0) digits.insert(digits.size() - places, 1, '.');
  out.raw(concat(((*bytes)[0] & 0x80) != 0 ? "-" : "", digits));
  return {};
}

/// Without a schema, `1234` may be a number or base64.
LAKEKIT_INLINE Status PlainWriter::write_decimal_text(const std::string& text, const Coding& coding) {
  if (!coding.sent) return write_unscaled(text, coding.scale);
  auto& [column, sent] = *coding.sent;
  double number;
  const bool as_number = parse_real(text, number),
             as_bytes = !text.empty() && text.size() % 4 == 0 && decode_base64(text);
  if (as_number != as_bytes)
    LAKEKIT_CHECK(sent.learn(as_bytes ? concat("base64:", coding.scale) : "text", text, column));
  const bool encoded = sent.known().starts_with("base64");
  if (as_number && as_bytes && sent.known().empty()) {
    return refuse_in_doubt(fail(Errc::invalid_data, quote(text),
                                " may be a number or base64; say which with --sent-as ", column, "=text or --sent-as ",
                                column, "=base64"));
  }
  if (as_number != as_bytes && encoded != as_bytes) {
    return fail(Errc::invalid_data, quote(text), " is not sent as ", sent.known(),
                ", like the column's earlier values; ", "if the source has changed, give --sent-as ", column,
                as_bytes ? "=base64" : "=text");
  }
  if (!encoded || !as_bytes) {
    out.string(text);
    return {};
  }
  const size_t colon = sent.known().find(':');
  return write_unscaled(text,
                        colon == text.npos ? coding.scale : parse_int(sent.known().substr(colon + 1)).value_or(0));
}

LAKEKIT_INLINE Status PlainWriter::write_members(const json::Node& value, const Coding& coding) {
  const bool object = value.kind == json::Kind::object;
  object ? out.begin_object() : out.begin_array();
  for (const json::Node& member : value.children) {
    if (object) out.key(member.key);
    const auto fits = [&](const Coding& child) {
      return coding.type.id() != TypeId::structure || equals_ignoring_case(child.name, member.key);
    };
    const auto child = std::find_if(coding.children.begin(), coding.children.end(), fits);
    LAKEKIT_CHECK(child == coding.children.end() ? write_node(member, {}) : write_node(member, *child));
  }
  object ? out.end_object() : out.end_array();
  return {};
}

LAKEKIT_INLINE Status PlainWriter::write_node(const json::Node& value, const Coding& coding) {
  using Kind = Coding::Kind;
  if (coding.kind == Kind::nested && value.kind >= json::Kind::array) return write_members(value, coding);
  if (coding.kind == Kind::decimal && value.kind == json::Kind::string) return write_decimal_text(value.text, coding);
  const bool has_own_scale = value.kind == json::Kind::object && value.children.size() == 2 &&
                             value["scale"].integer() && value["value"].kind == json::Kind::string;
  if (has_own_scale && (coding.type.is_numeric() || coding.type.id() == TypeId::string)) {
    return write_unscaled(value["value"].text, *value["scale"].integer());
  }
  if (coding.kind == Kind::ticks && value.integer()) return write_ticks(*value.integer(), coding);
  // The ISO text of `infinity` is past what microseconds can count.
  const bool is_far =
      coding.type.is_timestamp() && (value.text.starts_with("+2922") || value.text.starts_with("-2922"));
  if (is_far && value.text.find('-', 1) == 10) {
    out.string(value.text[0] == '+' ? "infinity" : "-infinity");
  } else {
    out.raw(value.to_json());
  }
  return {};
}

LAKEKIT_INLINE Status PlainWriter::write(std::string_view value, const Coding& coding) {
  const bool may_be_coded = coding.kind != Coding::Kind::plain || value.starts_with("{\"scale\"") ||
                            (coding.type.is_timestamp() && value.substr(0, 6).ends_with("2922"));
  if (!may_be_coded || value.empty()) {
    out.raw(value);
    return {};
  }
  LAKEKIT_TRY(const json::Node node, json::parse(value, Errc::invalid_data));
  return write_node(node, coding);
}

}  // namespace lakekit::detail::debezium
