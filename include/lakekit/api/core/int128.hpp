// A 128-bit integer for decimals; 32-bit compilers have none.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

namespace lakekit {

/// A two's complement integer laid out as Arrow's decimal128. The operators wrap around.
struct Int128 {
  uint64_t low = 0;
  int64_t high = 0;

  constexpr Int128() = default;
  constexpr Int128(int64_t value) : low(static_cast<uint64_t>(value)), high(value < 0 ? -1 : 0) {}
  constexpr Int128(int64_t high_half, uint64_t low_half) : low(low_half), high(high_half) {}

  /// True if `int64_t(low)` is the whole value.
  constexpr bool fits_int64() const { return high == (static_cast<int64_t>(low) < 0 ? -1 : 0); }

  friend constexpr bool operator==(Int128 a, Int128 b) { return a.low == b.low && a.high == b.high; }
  friend constexpr std::strong_ordering operator<=>(Int128 a, Int128 b) {
    return a.high != b.high ? a.high <=> b.high : a.low <=> b.low;
  }
  friend constexpr Int128 operator+(Int128 a, Int128 b) {
    const uint64_t sum = a.low + b.low;
    return {static_cast<int64_t>(static_cast<uint64_t>(a.high) + static_cast<uint64_t>(b.high) + (sum < a.low)), sum};
  }
  friend constexpr Int128 operator-(Int128 a) { return Int128(~a.high, ~a.low) + Int128(1); }
  friend constexpr Int128 operator-(Int128 a, Int128 b) { return a + -b; }
};

namespace detail {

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

}  // namespace detail
}  // namespace lakekit
