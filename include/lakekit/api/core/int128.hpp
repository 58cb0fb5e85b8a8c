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

}  // namespace lakekit
