// Values to and from text. Integers and floats are in codec/json/number.hpp, dates and times in calendar.hpp.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/data/column.hpp"
#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/data/format/calendar.hpp"

namespace lakekit::detail {

/// What to do with digits past a decimal's scale.
enum class Rounding : uint8_t {
  exact,    ///< Refuse them, unless they are zeros.
  half_up,  ///< To the nearest, and ties away from zero, as SQL's CAST does.
  floor,
  ceiling,
};

/// `-12.30`, `.5` or `1.2E+3` as an unscaled number. False if it is malformed or does not fit.
bool parse_decimal(std::string_view text, int precision, int scale, Int128& unscaled,
                   Rounding rounding = Rounding::exact);
/// At full scale: `12.30`. Needs `max_scalar_text` bytes of room, and returns the end of the text.
char* write_decimal(char* out, Int128 unscaled, int scale);
/// A signed big-endian integer, as Avro and Kafka store decimals. False if it needs more than 128 bits.
bool from_big_endian(std::string_view bytes, Int128& number);

/// `true`, `t`, `yes`, `y`, `1` and their opposites, in any letter case.
bool parse_boolean(std::string_view text, bool& value);

/// True for the types that `write_scalar` takes: all but the null type, strings, binaries and nested types.
bool has_short_text(const Type& type);
/// A row that is not null, as `to_text` spells it. Needs `max_scalar_text` bytes of room; returns the end of the text.
char* write_scalar(char* out, const Column& column, size_t row);

/// `true`, `42`, `1.5`, `NaN`, `12.30`, `2024-01-31`, `08:15:00.250000`, `2024-01-31T08:15:00.250000Z` (no `Z` without
/// a zone), a UUID with dashes. Strings and binaries are their own bytes; a null is `NULL`; nested values are
/// `[1, 2]` and `{1, a}`.
std::string to_text(const Value& value);

/// Reads what `to_text` writes, for a type that is not nested; never a null. White space is not trimmed.
/// An integer may be spelled `3.0` or `1e3`; a date may have a time of midnight; a timestamp is UTC unless it has an
/// offset, and is rounded down to its unit. Fails with `Errc::invalid_data`: "'x' is not a valid int".
Result<Value> parse_value(std::string_view text, const Type& type);

/// `parse_value` for a boolean, integer, decimal, date, time or timestamp, giving what `Value::from_integer` takes.
bool parse_integral(std::string_view text, const Type& type, Int128& number);

}  // namespace lakekit::detail
