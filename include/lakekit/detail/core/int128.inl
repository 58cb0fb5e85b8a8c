// 128-bit arithmetic from 64-bit parts.
#pragma once

#include <bit>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/int128.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail {
namespace wide {

inline Magnitude magnitude_of(Int128 value) {
  if (value.high < 0) value = -value;
  return {static_cast<uint64_t>(value.high), value.low};
}

inline Int128 with_sign(Magnitude magnitude, bool negative) {
  const Int128 value(static_cast<int64_t>(magnitude.high), magnitude.low);
  return negative ? -value : value;
}

inline int bit_length(Magnitude value) {
  return value.high != 0 ? 128 - std::countl_zero(value.high) : 64 - std::countl_zero(value.low);
}

inline Magnitude shifted_left(Magnitude value, int bits) {
  if (bits == 0) return value;
  if (bits >= 64) return {value.low << (bits - 64), 0};
  return {(value.high << bits) | (value.low >> (64 - bits)), value.low << bits};
}

}  // namespace wide

LAKEKIT_INLINE std::optional<Int128> checked_add(Int128 a, Int128 b) {
  const Int128 sum = a + b;
  if ((a.high < 0) == (b.high < 0) && (sum.high < 0) != (a.high < 0)) return std::nullopt;
  return sum;
}

LAKEKIT_INLINE std::optional<Int128> checked_multiply(Int128 a, Int128 b) {
  const wide::Magnitude x = wide::magnitude_of(a);
  const wide::Magnitude y = wide::magnitude_of(b);
  if (x.high != 0 && y.high != 0) return std::nullopt;
  const wide::Magnitude cross = x.high != 0 ? wide::multiply(x.high, y.low) : wide::multiply(x.low, y.high);
  wide::Magnitude product = wide::multiply(x.low, y.low);
  if (cross.high != 0 || add_overflows(product.high, cross.low, &product.high)) return std::nullopt;
  const bool negative = (a.high < 0) != (b.high < 0);
  const Int128 result = wide::with_sign(product, negative);
  if (result != 0 && (result.high < 0) != negative) return std::nullopt;
  return result;
}

LAKEKIT_INLINE Division divide(Int128 dividend, Int128 divisor) {
  wide::Magnitude rest = wide::magnitude_of(dividend);
  const wide::Magnitude by = wide::magnitude_of(divisor);
  wide::Magnitude quotient{0, 0};
  if (rest.high == 0 && by.high == 0) {
    quotient.low = rest.low / by.low;
    rest.low %= by.low;
  } else {
    for (int bit = wide::bit_length(rest) - wide::bit_length(by); bit >= 0; --bit) {
      const wide::Magnitude part = wide::shifted_left(by, bit);
      if (rest < part) continue;
      rest = {rest.high - part.high - (rest.low < part.low), rest.low - part.low};
      (bit >= 64 ? quotient.high : quotient.low) |= uint64_t{1} << (bit % 64);
    }
  }
  return {wide::with_sign(quotient, (dividend.high < 0) != (divisor.high < 0)),
          wide::with_sign(rest, dividend.high < 0)};
}

LAKEKIT_INLINE Int128 power_of_ten(int exponent) {
  struct Powers {
    Int128 of_ten[39];
    constexpr Powers() {
      of_ten[0] = 1;
      for (int index = 1; index < 39; ++index) {
        const Int128 twice = of_ten[index - 1] + of_ten[index - 1];
        of_ten[index] = twice + twice + twice + twice + twice;
      }
    }
  };
  static constexpr Powers powers;
  return powers.of_ten[exponent];
}

LAKEKIT_INLINE bool fits_precision(Int128 value, int precision) {
  const Int128 bound = power_of_ten(precision);
  return value < bound && value > -bound;
}

LAKEKIT_INLINE double to_double(Int128 value) {
  if (value.fits_int64()) return static_cast<double>(static_cast<int64_t>(value.low));
  // The top 64 bits, with any lower bit folded into the last, round once and so round correctly.
  const wide::Magnitude magnitude = wide::magnitude_of(value);
  const int length = wide::bit_length(magnitude);
  const wide::Magnitude top = wide::shifted_left(magnitude, 128 - length);
  const double size = std::ldexp(static_cast<double>(top.high | (top.low != 0)), length - 64);
  return value.high < 0 ? -size : size;
}

}  // namespace lakekit::detail
