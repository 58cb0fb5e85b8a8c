// Decimals to and from text.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/scientific.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/format/value_text.hpp"

namespace lakekit::detail {
namespace number {

inline Int128 times_ten(Int128 value) {
  const Int128 twice = value + value, four_times = twice + twice;
  return four_times + four_times + twice;
}

inline bool rounds_away(Rounding rounding, bool negative, int first_dropped) {
  if (rounding == Rounding::half_up) return first_dropped >= 5;
  return negative == (rounding == Rounding::floor);
}

/// The magnitude of `parts * 10^scale`, a digit at a time.
inline bool scale_digits(const Scientific& parts, int scale, Rounding rounding, Int128& magnitude) {
  const auto whole = static_cast<int64_t>(parts.whole.size());
  const int64_t count = whole + static_cast<int64_t>(parts.fraction.size());
  const int64_t kept = whole + parts.exponent + scale;
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= count) return 0;
    return (i < whole ? parts.whole[static_cast<size_t>(i)] : parts.fraction[static_cast<size_t>(i - whole)]) - '0';
  };
  int64_t first = 0, last = count;
  while (first < count && digit(first) == 0) ++first;
  magnitude = 0;
  if (first == count) return true;
  if (kept - first > 38) return false;
  for (int64_t i = first; i < kept; ++i) magnitude = times_ten(magnitude) + digit(i);
  while (digit(last - 1) == 0) --last;
  if (last <= kept) return true;
  if (rounding == Rounding::exact) return false;
  if (rounds_away(rounding, parts.negative, digit(kept))) magnitude = magnitude + 1;
  return true;
}

/// A magnitude, taken as unsigned.
inline char* write_wide(char* out, Int128 magnitude) {
  if (magnitude.high == 0) return write_unsigned(out, magnitude.low);
  constexpr uint32_t chunk = 1'000'000'000;
  const auto high = static_cast<uint64_t>(magnitude.high);
  uint64_t limbs[4] = {high >> 32, high & 0xffffffff, magnitude.low >> 32, magnitude.low & 0xffffffff};
  uint64_t rest = 0;
  for (uint64_t& limb : limbs) {
    rest = rest << 32 | limb;
    limb = rest / chunk;
    rest %= chunk;
  }
  out = write_wide(out, {static_cast<int64_t>(limbs[0] << 32 | limbs[1]), limbs[2] << 32 | limbs[3]});
  return write_digits(out, rest, 9);
}

}  // namespace number

LAKEKIT_INLINE bool parse_decimal(std::string_view text, int precision, int scale, Int128& unscaled,
                                  Rounding rounding) {
  number::Scientific parts;
  if (!number::split_scientific(text, parts)) return false;
  const auto places = static_cast<size_t>(scale);
  Int128 magnitude;
  if (parts.exponent == 0 && parts.fraction.size() <= places &&
      parts.whole.size() + places <= static_cast<size_t>(std::min(precision, 18))) {
    for (size_t i = parts.fraction.size(); i < places; ++i) parts.digits *= 10;
    magnitude = static_cast<int64_t>(parts.digits);
  } else if (!number::scale_digits(parts, scale, rounding, magnitude) || !fits_precision(magnitude, precision)) {
    return false;
  }
  unscaled = parts.negative ? -magnitude : magnitude;
  return true;
}

LAKEKIT_INLINE char* write_decimal(char* out, Int128 unscaled, int scale) {
  if (unscaled.high < 0) *out++ = '-';
  char* end = number::write_wide(out, unscaled.high < 0 ? -unscaled : unscaled);
  if (scale <= 0) return end;
  const auto count = static_cast<size_t>(end - out), places = static_cast<size_t>(scale);
  if (count > places) {
    std::memmove(end - places + 1, end - places, places);
    *(end - places) = '.';
    return end + 1;
  }
  std::memmove(out + 2 + places - count, out, count);
  std::memset(out, '0', 2 + places - count);
  out[1] = '.';
  return out + 2 + places;
}

LAKEKIT_INLINE bool from_big_endian(std::string_view bytes, Int128& number) {
  const bool negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  number = negative ? -1 : 0;
  for (const char byte : bytes) {
    if (number.high >> 55 != (negative ? -1 : 0)) return false;
    number.high = static_cast<int64_t>(static_cast<uint64_t>(number.high) << 8 | number.low >> 56);
    number.low = number.low << 8 | static_cast<uint8_t>(byte);
  }
  return true;
}

}  // namespace lakekit::detail
