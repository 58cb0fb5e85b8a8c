// Conversions between numbers, times and text.
#pragma once

#include <algorithm>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/data/cast/scalar_cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"

namespace lakekit::detail::casting {

inline bool counts_ticks(const Type& type) {
  return type.is_timestamp() || type.id() == TypeId::time;
}

/// The digits after the point, where a timestamp is a number of seconds.
inline int fraction_digits(const Type& type) {
  return counts_ticks(type) ? 3 * (1 + static_cast<int>(type.unit())) : type.scale();
}

LAKEKIT_INLINE ScalarCast::ScalarCast(const Column& from, Column& to, CastMode mode)
    : from_(from), to_(to), mode_(mode) {
  if (to.type.layout() != Layout::fixed) range_ = range_of(to.type);
  const int shift = fraction_digits(to.type) - fraction_digits(from.type);
  (shift < 0 ? divisor_ : multiplier_) = power_of_ten(std::abs(shift));
  if (from.type.id() == TypeId::date && to.type.is_timestamp()) {
    multiplier_ = seconds_per_day * ticks_per_second(to.type.unit());
  } else if (from.type.is_timestamp() && to.type.id() == TypeId::date) {
    divisor_ = seconds_per_day * ticks_per_second(from.type.unit());
  }
}

template <class To>
void scale_into(const int64_t* numbers, size_t count, int64_t multiplier, To* out) {
  for (size_t row = 0; row < count; ++row) {
    out[row] = static_cast<To>(static_cast<uint64_t>(numbers[row]) * static_cast<uint64_t>(multiplier));
  }
}

LAKEKIT_INLINE Result<bool> ScalarCast::convert_all() {
  const Layout layout = to_.type.layout();
  const size_t count = from_.length;
  if (from_.type.layout() == Layout::float32 && layout == Layout::float64) {
    std::copy_n(from_.values.as<float>(), count, to_.values.as<double>());
    return true;
  }
  const bool to_double = layout == Layout::float64 && from_.type.is_integer();
  const bool to_integer = (layout == Layout::int32 || layout == Layout::int64) && multiplier_.fits_int64();
  if (!fits_int64(from_.type.layout()) || !(to_double || to_integer)) return false;
  LAKEKIT_TRY(const Buffer wide, as_int64(from_));
  const int64_t* const numbers = wide.as<int64_t>();
  if (to_double) {
    for (size_t row = 0; row < count; ++row) to_.values.as<double>()[row] = static_cast<double>(numbers[row]);
    return true;
  }
  if (divisor_ != 1) {
    if (!from_.type.is_timestamp() || !to_.type.is_timestamp()) return false;
    const auto divisor = static_cast<int64_t>(divisor_.low);
    for (size_t row = 0; row < count; ++row) to_.values.as<int64_t>()[row] = divide_down(numbers[row], divisor);
    return true;
  }
  const auto multiplier = static_cast<int64_t>(multiplier_.low);
  const int64_t low = static_cast<int64_t>(range_.low.low) / multiplier;
  const int64_t high = static_cast<int64_t>(range_.high.low) / multiplier;
  for (size_t row = 0; row < count; ++row) {
    if ((numbers[row] < low || numbers[row] > high) && !from_.is_null(row)) return false;
  }
  if (layout == Layout::int32) {
    scale_into(numbers, count, multiplier, to_.values.as<int32_t>());
  } else {
    scale_into(numbers, count, multiplier, to_.values.as<int64_t>());
  }
  return true;
}

LAKEKIT_INLINE bool ScalarCast::convert(size_t row) {
  const Type& type = from_.type;
  if (type.id() == TypeId::string) return from_text(row, from_.bytes_at(row));
  if (to_.type.layout() == Layout::fixed) return from_bytes(row, from_.bytes_at(row));
  return type.is_float() ? from_real(row, real_at(from_, row)) : from_integer(row, integer_at(from_, row));
}

LAKEKIT_INLINE bool ScalarCast::put(size_t row, Int128 number) {
  if (!range_.holds(number)) return false;
  store_integer(to_, row, number);
  return true;
}

LAKEKIT_INLINE bool ScalarCast::from_integer(size_t row, Int128 number) {
  if (to_.type.is_float()) return to_real(row, number);
  if (to_.type.id() == TypeId::boolean && mode_ != CastMode::exact) return put(row, number != 0);
  if (divisor_ == 1) {
    const auto product = checked_multiply(number, multiplier_);
    return product && put(row, *product);
  }
  const auto [quotient, remainder] = divide(number, divisor_);
  if (remainder == 0) return put(row, quotient);
  if (mode_ == CastMode::exact && !counts_ticks(to_.type)) return false;
  const bool negative = remainder < 0;
  if (to_.type.id() == TypeId::decimal) {
    const Int128 rest = negative ? -remainder : remainder;
    return put(row, rest < divisor_ - rest ? quotient : quotient + (negative ? -1 : 1));
  }
  return put(row, negative && counts_ticks(from_.type) ? quotient - 1 : quotient);
}

LAKEKIT_INLINE bool ScalarCast::to_real(size_t row, Int128 number) {
  const int scale = fraction_digits(from_.type);
  constexpr int64_t exact_limit = int64_t{1} << 53;
  if (number > -exact_limit && number < exact_limit && scale <= 22) {
    store_real(to_, row, to_double(number) / to_double(power_of_ten(scale)));  // both are exact, so it rounds once
    return true;
  }
  char text[max_scalar_text];
  return from_text(row, {text, static_cast<size_t>(write_decimal(text, number, scale) - text)});
}

LAKEKIT_INLINE bool ScalarCast::from_real(size_t row, double number) {
  const bool exact = mode_ == CastMode::exact;
  if (to_.type.is_float()) {
    store_real(to_, row, number);
    return !exact || std::isinf(real_at(to_, row)) == std::isinf(number);
  }
  if (to_.type.id() == TypeId::boolean && !exact) return put(row, number != 0);
  if (to_.type.is_integer() || to_.type.id() == TypeId::boolean) {
    const double whole = std::trunc(number);
    if (!(std::fabs(whole) < 0x1p64) || (exact && whole != number)) return false;
    const Int128 magnitude(0, static_cast<uint64_t>(std::fabs(whole)));
    return put(row, whole < 0 ? -magnitude : magnitude);
  }
  // Through the shortest spelling, so that 0.1 is one tenth.
  char text[max_scalar_text];
  const bool single = from_.type.id() == TypeId::float32;
  const char* end = single ? write_real(text, static_cast<float>(number)) : write_real(text, number);
  Int128 unscaled;
  return parse_decimal({text, static_cast<size_t>(end - text)}, 38, fraction_digits(to_.type), unscaled,
                       exact ? Rounding::exact : Rounding::half_up) &&
         put(row, unscaled);
}

LAKEKIT_INLINE bool ScalarCast::from_text(size_t row, std::string_view text) {
  const Type& type = to_.type;
  if (type.id() == TypeId::fixed_binary) return from_bytes(row, text);
  text = trim(text);
  if (type.id() == TypeId::uuid) {
    const auto uuid = Uuid::parse(text);
    return uuid && from_bytes(row, as_text(uuid->bytes));
  }
  if (type.id() == TypeId::float32) return parse_real(text, to_.values.as<float>()[row]);
  if (type.id() == TypeId::float64) return parse_real(text, to_.values.as<double>()[row]);
  Int128 number;
  if (mode_ != CastMode::exact && type.id() == TypeId::decimal) {
    return parse_decimal(text, type.precision(), type.scale(), number, Rounding::half_up) && put(row, number);
  }
  if (mode_ != CastMode::exact && type.id() == TypeId::date) {
    DateTime parsed;
    return parse_date_time(text, parsed) && put(row, parsed.days);
  }
  return parse_integral(text, type, number) && put(row, number);
}

LAKEKIT_INLINE bool ScalarCast::from_bytes(size_t row, std::string_view bytes) {
  if (bytes.size() != to_.type.width()) return false;
  std::copy(bytes.begin(), bytes.end(), to_.values.as<char>() + row * bytes.size());
  return true;
}

}  // namespace lakekit::detail::casting
