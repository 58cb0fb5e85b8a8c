// Powers of ten to 128 bits, which both reading and writing floats scale by.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "lakekit/api/core/int128.hpp"
#include "lakekit/detail/core/int128.hpp"

namespace lakekit::detail::number {

using Wide = wide::Magnitude;
using wide::multiply;

/// The top 128 bits of a 192-bit product.
constexpr Wide multiply_top(Wide a, uint64_t b) {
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

/// Just enough of a big integer to make the tables while compiling.
struct BigInteger {
  uint32_t limbs[36] = {};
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

  /// The 64 bits that lie `word` words below the leading ones.
  constexpr uint64_t leading_word(int word) const {
    const int shift = std::countl_zero(limbs[top]);
    const auto half = [&](int i) { return (uint64_t{limbs[top - i]} << 32 | limbs[top - i - 1]) << shift >> 32; };
    return half(2 * word) << 32 | half(2 * word + 1);
  }
};

/// Every 27th power to 192 bits, from which one product gives any other: a table of them all takes 10 KB.
/// Factors of two only move the point, so fives are enough.
struct PowerAnchors {
  static constexpr int step = 27;  // 5^26 leaves room in 64 bits
  static constexpr int below = 13;
  uint64_t anchors[2 * below][3] = {};
  uint64_t fives[step] = {1};

  constexpr PowerAnchors() {
    for (int i = 1; i < step; ++i) fives[i] = 5 * fives[i - 1];
    BigInteger rising, falling;
    rising.limbs[rising.top = 6] = 1;
    falling.limbs[falling.top = 35] = 1;
    for (int i = 0; i < below; ++i) {
      for (int word = 0; word < 3; ++word) anchors[below + i][word] = rising.leading_word(word);
      for (int times = 0; times < step; ++times) {
        rising.multiply_by_five();
        falling.divide_by_five();
      }
      for (int word = 0; word < 3; ++word) anchors[below - 1 - i][word] = falling.leading_word(word);
    }
  }

  constexpr Wide leading_bits(int exponent) const {
    const auto index = static_cast<unsigned>(exponent + below * step);
    const uint64_t* anchor = anchors[index / step];
    const uint64_t factor = fives[index % step];
    if (factor == 1) return {anchor[0], anchor[1]};
    const Wide lower = multiply_top({anchor[1], anchor[2]}, factor);
    Wide upper = multiply(anchor[0], factor);
    upper.low += lower.high;
    upper.high += upper.low < lower.high;
    const int shift = std::countl_zero(upper.high);
    return {upper.high << shift | upper.low >> (64 - shift), upper.low << shift | lower.low >> (64 - shift)};
  }
};

inline constexpr PowerAnchors power_anchors;

/// The powers that everyday numbers need are kept ready.
inline constexpr int usual_power_limit = 27;
inline constexpr auto usual_powers = [] {
  std::array<Wide, 2 * usual_power_limit + 1> table = {};
  int exponent = -usual_power_limit;
  for (Wide& power : table) power = power_anchors.leading_bits(exponent++);
  return table;
}();

/// The leading 128 bits of a power of ten, rounded down.
inline Wide leading_bits_of_power(int exponent) {
  const auto index = static_cast<unsigned>(exponent + usual_power_limit);
  return index < usual_powers.size() ? usual_powers[index] : power_anchors.leading_bits(exponent);
}

}  // namespace lakekit::detail::number
