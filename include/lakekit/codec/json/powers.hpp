// Powers of ten to 128 bits, which both reading and writing floats scale by.
#pragma once

#include <array>
#include <cstdint>

namespace lakekit::detail::number {

struct Wide {
  uint64_t high = 0;
  uint64_t low = 0;
};

inline Wide multiply(uint64_t a, uint64_t b) {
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

/// The top 128 bits of a 192-bit product.
inline Wide multiply_top(Wide a, uint64_t b) {
  const Wide upper = multiply(a.high, b);
  const uint64_t low = upper.low + multiply(a.low, b).high;
  return {upper.high + (low < upper.low), low};
}

inline constexpr int least_power = -325;
inline constexpr int greatest_power = 325;
/// 5^55 is the last power of five that fits 128 bits.
inline constexpr int greatest_exact_power = 55;

constexpr int floor_log2_of_power(int exponent) {
  return (exponent * 1741647) >> 19;
}

/// Just enough of a big integer to make the table while compiling.
struct BigInteger {
  uint32_t limbs[32] = {};
  int top = 0;

  constexpr void multiply_by_five() {
    uint64_t carry = 0;
    for (int i = 0; i <= top; ++i) {
      carry += uint64_t{limbs[i]} * 5;
      limbs[i] = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs[++top] = static_cast<uint32_t>(carry);
  }

  constexpr void divide_by_five() {
    uint64_t rest = 0;
    for (int i = top; i >= 0; --i) {
      rest = rest << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(rest / 5);
      rest %= 5;
    }
    if (limbs[top] == 0) --top;
  }

  constexpr Wide leading_bits() const {
    const int shift = __builtin_clz(limbs[top]);
    uint64_t words[4] = {};
    for (int i = 0; i < 4; ++i) words[i] = (uint64_t{limbs[top - i]} << 32 | limbs[top - i - 1]) << shift >> 32;
    return {words[0] << 32 | words[1], words[2] << 32 | words[3]};
  }
};

using PowerTable = std::array<Wide, greatest_power - least_power + 1>;

/// The leading 128 bits of each power, rounded down. Factors of two only move the point, so fives are enough.
constexpr PowerTable make_powers() {
  PowerTable table = {};
  BigInteger rising;
  rising.limbs[rising.top = 4] = 1;
  for (int exponent = 0; exponent <= greatest_power; ++exponent) {
    table[static_cast<unsigned>(exponent - least_power)] = rising.leading_bits();
    rising.multiply_by_five();
  }
  BigInteger falling;
  falling.limbs[falling.top = 31] = 1;
  for (int exponent = -1; exponent >= least_power; --exponent) {
    falling.divide_by_five();
    table[static_cast<unsigned>(exponent - least_power)] = falling.leading_bits();
  }
  return table;
}

inline constexpr PowerTable powers = make_powers();

inline Wide leading_bits_of_power(int exponent) {
  return powers[static_cast<unsigned>(exponent - least_power)];
}

}  // namespace lakekit::detail::number
