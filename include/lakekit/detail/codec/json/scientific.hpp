// The parts of a number in decimal or scientific notation.
#pragma once

#include <cstdint>
#include <string_view>

namespace lakekit::detail::number {

/// `-12.50e3` is negative, "12", "50" and 3.
struct Scientific {
  bool negative = false;
  std::string_view whole = {};
  std::string_view fraction = {};
  int64_t exponent = 0;  ///< Saturated far beyond any range.
  uint64_t digits = 0;   ///< `whole` and `fraction` as one number, wrapping.
};

/// False unless all of `text` is such a number, with at least one digit.
bool split_scientific(std::string_view text, Scientific& parts);

/// The shape of an IEEE 754 format.
struct Format {
  int fraction_bits;
  int bias;
};
inline constexpr Format binary64 = {52, 1023};
inline constexpr Format binary32 = {23, 127};

/// The bits of `digits * 10^exponent`. False if it is not a normal number, or too near a tie to tell.
bool round_to_bits(uint64_t digits, int64_t exponent, Format format, uint64_t& bits);

/// True if `digits * 10^exponent` is the number that `write_real` prints for `value`, which is positive and normal.
bool prints_as(double value, uint64_t digits, int exponent);

}  // namespace lakekit::detail::number
