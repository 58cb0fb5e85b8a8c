// One value of any type: a literal, a bound, a partition value. Bulk data lives in columns.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/core/int128.hpp"
#include "lakekit/api/core/units.hpp"
#include "lakekit/api/data/type.hpp"

namespace lakekit {

/// A typed value, or a typed null. It owns its content and never changes.
class Value {
 public:
  /// A null of the null type.
  Value() = default;
  /// The natural type for a C++ value; signed integers become int64.
  template <std::integral T>
  Value(T number)
      : Value(from_integer(std::same_as<T, bool>                         ? TypeId::boolean
                           : std::unsigned_integral<T> && sizeof(T) == 8 ? TypeId::uint64
                                                                         : TypeId::int64,
                           static_cast<int64_t>(number))) {}
  Value(float number) : Value(from_real(TypeId::float32, number)) {}
  Value(double number) : Value(from_real(TypeId::float64, number)) {}
  Value(std::string text) : Value(from_bytes(TypeId::string, std::move(text))) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(Timestamp at) : Value(from_integer(TypeId::timestamp, at.time_since_epoch().count())) {}
  Value(Date day) : Value(from_integer(TypeId::date, day.time_since_epoch().count())) {}
  /// Any other time of day, as a struct's member is stored: rounded down to microseconds.
  template <class Unit>
  Value(std::chrono::sys_time<Unit> at) : Value(std::chrono::floor<Duration>(at)) {}
  template <class Unit>
  Value(std::chrono::local_time<Unit> at)
      : Value(from_integer(TypeId::timestamp_ntz, std::chrono::floor<Duration>(at).time_since_epoch().count())) {}
  /// An enum's number.
  template <class Enum, std::enable_if_t<std::is_enum_v<Enum> && !std::is_same_v<Enum, TypeId>, int> = 0>
  Value(Enum choice) : Value(static_cast<std::underlying_type_t<Enum>>(choice)) {}

  /// A null of `type`.
  static Value null(Type type);
  /// A boolean, integer, date, time, timestamp or unscaled decimal. A uint64 is given by its bit pattern.
  static Value from_integer(Type type, Int128 number);
  /// A float32 or float64.
  static Value from_real(Type type, double number);
  /// A string, binary, fixed binary or UUID.
  static Value from_bytes(Type type, std::string bytes);
  /// A struct or variant from its fields, a list from its elements, or a map from its `key_value` structs.
  static Value from_children(Type type, std::vector<Value> children);

  /// The type, also of a null.
  const Type& type() const { return type_; }
  /// True for a null.
  bool is_null() const { return null_; }
  /// What `from_integer` took, cut to 64 bits.
  int64_t integer() const { return static_cast<int64_t>(integer_.low); }
  /// What `from_integer` took, exactly; never negative for an unsigned type.
  Int128 wide() const { return integer_; }
  /// What `from_real` took.
  double real() const { return real_; }
  /// What `from_bytes` took.
  const std::string& bytes() const { return bytes_; }
  /// What `from_children` took.
  std::span<const Value> children() const { return children_; }

  /// True for the same type and the same value under `compare`.
  bool operator==(const Value& other) const;

 private:
  Type type_;
  bool null_ = true;
  Int128 integer_;
  double real_ = 0;
  std::string bytes_;
  std::vector<Value> children_;
};

/// Orders two values of one type: negative, zero or positive. Null is least, NaN is greatest and equals itself,
/// -0.0 equals 0.0, and bytes are unsigned.
int compare(const Value& a, const Value& b);

/// Reads ISO 8601: `2024-01-31`, `2024-01-31 08:15`, `2024-01-31T08:15:00.25+01:00`. UTC unless it carries an offset.
Result<Timestamp> parse_timestamp(std::string_view text);
/// `2024-01-31T08:15:00.250000Z`.
std::string format_timestamp(Timestamp at);

}  // namespace lakekit
