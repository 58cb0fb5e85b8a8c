// Numbers to text. Floats use Giulietti's Schubfach method.
#pragma once

#include <bit>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/powers.hpp"
#include "lakekit/detail/codec/json/scientific.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {
namespace number {

/// The four digits of each half, which is below 10^4, one to a byte, the first lowest.
inline uint64_t digits_of_halves(uint64_t halves) {
  const uint64_t hundreds = (halves * 10486 >> 20) & 0x0000007f0000007f;
  const uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
  const uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
  return tens | (pairs - tens * 10) << 8;
}

/// The same for a number below 10^8.
inline uint64_t eight_digits(uint32_t value) {
  return digits_of_halves(value / 10000 | uint64_t{value % 10000} << 32);
}

inline constexpr uint64_t ascii_zeros = 0x3030303030303030;

struct Decimal {
  uint64_t digits;
  int exponent;
};

/// The product's integer part, made odd if it has a fraction.
inline uint64_t scale_to_odd(Wide power, uint64_t value) {
  const Wide product = multiply_top(power, value);
  return product.high | (product.low > 1);
}

/// The shortest decimal that rounds to `significand * 2^exponent`. At a power of two the gap below is `narrow`.
inline Decimal shortest(uint64_t significand, int exponent, bool narrow) {
  const int scale = (exponent * 1262611 - (narrow ? 524031 : 0)) >> 22;
  const int shift = exponent + floor_log2_of_power(-scale) + 1;
  Wide power = leading_bits_of_power(-scale);
  power.low += -scale < 0 || -scale > greatest_exact_power;

  // In quarters of a unit of the last digit. The ends count only for an even significand.
  const uint64_t odd = significand & 1;
  const uint64_t lower = scale_to_odd(power, (4 * significand - 2 + narrow) << shift) + odd;
  const uint64_t exact = scale_to_odd(power, 4 * significand << shift);
  const uint64_t upper = scale_to_odd(power, (4 * significand + 2) << shift) - odd;

  const uint64_t floor = exact / 4;
  if (floor >= 10) {
    const uint64_t shorter = floor / 10;
    const bool below_fits = lower <= 40 * shorter, above_fits = 40 * shorter + 40 <= upper;
    if (below_fits != above_fits) return {shorter + above_fits, scale + 1};
  }
  const bool below_fits = lower <= 4 * floor, above_fits = 4 * floor + 4 <= upper;
  if (below_fits != above_fits) return {floor + above_fits, scale};
  const uint64_t middle = 4 * floor + 2;
  return {floor + (exact > middle || (exact == middle && (floor & 1))), scale};
}

LAKEKIT_INLINE bool prints_as(double value, uint64_t digits, int exponent) {
  constexpr uint64_t hidden = uint64_t{1} << binary64.fraction_bits;
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t fraction = bits & (hidden - 1);
  const int biased = static_cast<int>(bits >> binary64.fraction_bits);
  Decimal printed = shortest(fraction | hidden, biased - binary64.bias - binary64.fraction_bits, fraction == 0);
  for (; printed.exponent < exponent && printed.digits % 10 == 0; ++printed.exponent) printed.digits /= 10;
  return printed.digits == digits && printed.exponent == exponent;
}

inline char* write_word(char* out, std::string_view word) {
  std::memcpy(out, word.data(), word.size());
  return out + word.size();
}

inline char* lay_out(char* out, Decimal decimal) {
  char digits[max_scalar_text] = {};
  int count = static_cast<int>(write_unsigned(digits, decimal.digits) - digits);
  const int point = count + decimal.exponent;
  while (count > 4 && load<uint32_t>(digits + count - 4) == static_cast<uint32_t>(ascii_zeros)) count -= 4;
  while (digits[count - 1] == '0') --count;

  constexpr size_t all = 24;  // a fixed size makes each copy a few moves
  if (point > 16 || point < -4) {
    out[0] = digits[0];
    out[1] = '.';
    std::memcpy(out + 2, digits + 1, all);
    out += count + (count > 1);
    *out++ = 'e';
    return write_integer(out, point - 1);
  }
  if (point <= 0) {
    std::memcpy(out, "0.000000", 8);
    std::memcpy(out + 2 - point, digits, all);
    return out + 2 - point + count;
  }
  std::memcpy(out, digits, all);
  if (count <= point) {
    std::memset(out + count, '0', all);
    out[point] = '.';
    return out + point + 2;
  }
  out[point] = '.';
  std::memcpy(out + point + 1, digits + point, all);
  return out + count + 1;
}

inline char* write_bits(char* out, bool negative, uint64_t magnitude, Format format) {
  const uint64_t hidden = uint64_t{1} << format.fraction_bits;
  const uint64_t fraction = magnitude & (hidden - 1);
  const int biased = static_cast<int>(magnitude >> format.fraction_bits);
  const bool finite = biased <= 2 * format.bias;
  if (!finite && fraction != 0) return write_word(out, "NaN");
  if (negative) *out++ = '-';
  if (!finite) return write_word(out, "Infinity");
  if (magnitude == 0) return write_word(out, "0.0");
  const int exponent = (biased == 0 ? 1 : biased) - format.bias - format.fraction_bits;
  return lay_out(out, shortest(biased == 0 ? fraction : fraction | hidden, exponent, fraction == 0 && biased > 1));
}

}  // namespace number

LAKEKIT_INLINE char* write_unsigned(char* out, uint64_t value) {
  constexpr uint32_t chunk = 100'000'000;
  if (value >= chunk) {
    out = write_unsigned(out, value / chunk);
    store(out, number::eight_digits(static_cast<uint32_t>(value % chunk)) + number::ascii_zeros);
    return out + 8;
  }
  const uint64_t digits =
      value < 10000 ? number::digits_of_halves(value << 32) : number::eight_digits(static_cast<uint32_t>(value));
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  store(out, (digits + number::ascii_zeros) >> (8 * zeros));
  return out + 8 - zeros;
}

LAKEKIT_INLINE char* write_integer(char* out, int64_t value) {
  *out = '-';
  const uint64_t bits = static_cast<uint64_t>(value);
  return write_unsigned(out + (value < 0), value < 0 ? 0 - bits : bits);
}

LAKEKIT_INLINE char* write_digits(char* out, uint64_t value, int width) {
  constexpr uint32_t chunk = 100'000'000;
  if (width > 8) {
    out = write_digits(out, value / chunk, width - 8);
    width = 8;
  }
  const uint64_t digits = number::eight_digits(static_cast<uint32_t>(value % chunk)) + number::ascii_zeros;
  if (width > 0) store(out, digits >> (8 * (8 - width)));
  return out + width;
}

LAKEKIT_INLINE char* write_real(char* out, double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  return number::write_bits(out, bits >> 63, bits << 1 >> 1, number::binary64);
}

LAKEKIT_INLINE char* write_real(char* out, float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return number::write_bits(out, bits >> 31, bits << 1 >> 1, number::binary32);
}

}  // namespace lakekit::detail
