// Values of any type to and from text.
#pragma once

#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit::detail {
namespace number {

inline char* write_integral(char* out, const Type& type, Int128 value) {
  const auto low = static_cast<int64_t>(value.low);
  switch (type.id()) {
    case TypeId::boolean:
      std::memcpy(out, low ? "true" : "false", 5);
      return out + (low ? 4 : 5);
    case TypeId::uint64:
      return write_unsigned(out, value.low);
    case TypeId::decimal:
      return write_decimal(out, value, type.scale());
    case TypeId::date:
      return write_date(out, low);
    case TypeId::time:
      return write_time(out, low, type.unit());
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      out = write_timestamp(out, low, type.unit());
      *out = 'Z';
      return out + (type.id() == TypeId::timestamp);
    default:
      return write_integer(out, low);
  }
}

inline char* write_uuid(char* out, std::string_view bytes) {
  Uuid uuid;
  std::memcpy(uuid.bytes.data(), bytes.data(), uuid.bytes.size());
  return out + uuid.to_string().copy(out, max_scalar_text);
}

inline bool parse_whole(std::string_view text, const Type& type, Int128& value) {
  if (int64_t small; parse_integer(text, small)) {
    value = small;
  } else if (!parse_decimal(text, 38, 0, value)) {
    return false;
  }
  return range_of(type).holds(value);
}

inline bool parse_temporal(std::string_view text, const Type& type, Int128& value) {
  DateTime parsed;
  if (type.id() == TypeId::time ? !parse_clock(text, parsed) || parsed.has_zone : !parse_date_time(text, parsed)) {
    return false;
  }
  if (type.id() == TypeId::date) {
    value = parsed.days;
    return parsed.nanos == 0 && parsed.days >= INT32_MIN && parsed.days <= INT32_MAX;
  }
  int64_t ticks = 0;
  const bool fits = to_ticks(parsed, type.unit(), ticks);
  value = ticks;
  return fits;
}

}  // namespace number

LAKEKIT_INLINE bool parse_boolean(std::string_view text, bool& value) {
  if (text.size() > 5) return false;
  const std::string word = to_lower(text);
  value = word == "true" || word == "t" || word == "yes" || word == "y" || word == "1";
  return value || word == "false" || word == "f" || word == "no" || word == "n" || word == "0";
}

LAKEKIT_INLINE bool has_short_text(const Type& type) {
  return type.layout() == Layout::bits || is_numeric_layout(type.layout()) || type.id() == TypeId::uuid;
}

LAKEKIT_INLINE char* write_scalar(char* out, const Column& column, size_t row) {
  const Type& type = column.type;
  if (type.layout() == Layout::fixed) return number::write_uuid(out, column.bytes_at(row));
  if (type.layout() == Layout::float32) return write_real(out, column.values.as<float>()[row]);
  if (type.layout() == Layout::float64) return write_real(out, column.values.as<double>()[row]);
  return number::write_integral(out, type, integer_at(column, row));
}

LAKEKIT_INLINE std::string to_text(const Value& value) {
  const Type& type = value.type();
  if (value.is_null()) return "NULL";
  if (type.is_nested()) {
    const bool list = type.layout() == Layout::list;
    std::vector<std::string> parts;
    for (const Value& child : value.children()) parts.push_back(to_text(child));
    return concat(list ? '[' : '{', join(parts, ", "), list ? ']' : '}');
  }
  if (!has_short_text(type)) return value.bytes();
  char text[max_scalar_text];
  if (type.id() == TypeId::float64) return {text, write_real(text, value.real())};
  if (type.id() == TypeId::float32) return {text, write_real(text, static_cast<float>(value.real()))};
  if (type.id() == TypeId::uuid) return {text, number::write_uuid(text, value.bytes())};
  return {text, number::write_integral(text, type, value.wide())};
}

LAKEKIT_INLINE bool parse_integral(std::string_view text, const Type& type, Int128& value) {
  if (type.is_integer()) return number::parse_whole(text, type, value);
  if (type.id() == TypeId::decimal) return parse_decimal(text, type.precision(), type.scale(), value);
  if (type.id() >= TypeId::date && type.id() <= TypeId::timestamp_ntz) return number::parse_temporal(text, type, value);
  bool truth = false;
  const bool valid = type.id() == TypeId::boolean && parse_boolean(text, truth);
  value = truth;
  return valid;
}

LAKEKIT_INLINE Result<Value> parse_value(std::string_view text, const Type& type) {
  if (type.id() == TypeId::float64) {
    if (double real; parse_real(text, real)) return Value::from_real(type, real);
  } else if (type.id() == TypeId::float32) {
    if (float real; parse_real(text, real)) return Value::from_real(type, real);
  } else if (type.id() == TypeId::uuid) {
    if (const auto uuid = Uuid::parse(text)) return Value::from_bytes(type, std::string(as_text(uuid->bytes)));
  } else if (type.layout() == Layout::bytes || (type.layout() == Layout::fixed && text.size() == type.width())) {
    return Value::from_bytes(type, std::string(text));
  } else if (Int128 integral; parse_integral(text, type, integral)) {
    return Value::from_integer(type, integral);
  }
  return fail(Errc::invalid_data, quote(text), " is not a valid ", type.to_string());
}

}  // namespace lakekit::detail
