// Checked 128-bit arithmetic.
#pragma once

#include <optional>

#include "lakekit/api/core/int128.hpp"

namespace lakekit::detail {

namespace wide {

/// An unsigned 128-bit number.
struct Magnitude {
  uint64_t high = 0;
  uint64_t low = 0;

  bool operator<(Magnitude other) const { return high != other.high ? high < other.high : low < other.low; }
};

constexpr Magnitude multiply(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return {static_cast<uint64_t>(product >> 64), static_cast<uint64_t>(product)};
#else
  const uint64_t a_low = a & 0xffffffff, b_low = b & 0xffffffff;
  const uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
  const uint64_t second = a_low * (b >> 32) + (first & 0xffffffff);
  return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

}  // namespace wide

struct Division {
  Int128 quotient;
  Int128 remainder;
};

/// Null on overflow.
std::optional<Int128> checked_add(Int128 a, Int128 b);
/// Null on overflow.
std::optional<Int128> checked_multiply(Int128 a, Int128 b);
/// Truncates towards zero, as C++ does. `divisor` is not zero.
Division divide(Int128 dividend, Int128 divisor);
/// For exponents 0 to 38.
Int128 power_of_ten(int exponent);
/// True if `value` has at most `precision` digits.
bool fits_precision(Int128 value, int precision);
double to_double(Int128 value);

}  // namespace lakekit::detail
