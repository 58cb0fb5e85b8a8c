// Text to numbers. Floats scale by a 128-bit power of ten, as Eisel and Lemire do; the C library settles close calls.
#pragma once

#include <bit>
#include <cstdlib>
#include <limits>
#include <string>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/powers.hpp"
#include "lakekit/detail/codec/json/scientific.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::detail {
namespace number {

inline bool take_sign(const char*& at, const char* end) {
  const bool negative = at != end && *at == '-';
  at += negative || (at != end && *at == '+');
  return negative;
}

inline std::string_view take_digits(const char*& at, const char* end, uint64_t& digits) {
  const char* start = at;
  for (; at != end && is_digit(*at); ++at) digits = digits * 10 + static_cast<uint64_t>(*at - '0');
  return {start, static_cast<size_t>(at - start)};
}

inline size_t leading_zeros(std::string_view digits) {
  size_t count = 0;
  while (count < digits.size() && digits[count] == '0') ++count;
  return count;
}

LAKEKIT_INLINE bool split_scientific(std::string_view text, Scientific& parts) {
  const char *at = text.data(), *end = at + text.size();
  uint64_t digits = 0;
  parts.negative = take_sign(at, end);
  parts.whole = take_digits(at, end, digits);
  parts.fraction = at != end && *at == '.' ? take_digits(++at, end, digits) : std::string_view();
  parts.digits = digits;
  parts.exponent = 0;
  if (parts.whole.empty() && parts.fraction.empty()) return false;
  if (at == end) return true;
  if (*at != 'e' && *at != 'E') return false;
  const bool negative = take_sign(++at, end);
  uint64_t exponent = 0;
  const std::string_view spelled = take_digits(at, end, exponent);
  if (spelled.size() - leading_zeros(spelled) > 12) exponent = 1'000'000'000'000;
  parts.exponent = negative ? -static_cast<int64_t>(exponent) : static_cast<int64_t>(exponent);
  return at == end && !spelled.empty();
}

inline bool digits_are_exact(const Scientific& parts) {
  const size_t count = parts.whole.size() + parts.fraction.size();
  if (count <= 19) return true;
  const size_t zeros = leading_zeros(parts.whole);
  return count - zeros - (zeros == parts.whole.size() ? leading_zeros(parts.fraction) : 0) <= 19;
}

LAKEKIT_INLINE bool round_to_bits(uint64_t digits, int64_t exponent, Format format, uint64_t& bits) {
  bits = 0;
  if (digits == 0) return true;
  if (exponent < least_power || exponent > greatest_power) return false;
  const int zeros = std::countl_zero(digits);
  const Wide product = multiply_top(leading_bits_of_power(static_cast<int>(exponent)), digits << zeros);
  const int top = static_cast<int>(product.high >> 63);
  const int dropped = 62 + top - format.fraction_bits;
  const uint64_t half = uint64_t{1} << (dropped - 1);
  const uint64_t rest = product.high & (2 * half - 1);
  if ((rest == half && product.low == 0) || (rest == half - 1 && product.low >= ~uint64_t{1})) return false;
  const int biased = floor_log2_of_power(static_cast<int>(exponent)) + 63 + top - zeros + format.bias;
  if (biased < 1 || biased >= 2 * format.bias) return false;
  // The hidden bit adds one to the exponent, and so does a carry out of the fraction.
  bits = (static_cast<uint64_t>(biased - 1) << format.fraction_bits) + (product.high >> dropped) + (rest >= half);
  return true;
}

inline bool parse_special(std::string_view text, double& value) {
  const char *at = text.data(), *end = at + text.size();
  const bool negative = take_sign(at, end);
  const std::string_view word(at, static_cast<size_t>(end - at));
  if (word.size() != 3 && word.size() != 8) return false;
  const std::string lower = to_lower(word);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  value = lower == "nan" ? std::numeric_limits<double>::quiet_NaN() : negative ? -infinity : infinity;
  return lower == "nan" || lower == "inf" || lower == "infinity";
}

/// A float32 comes back exactly, as a double.
inline bool parse_float(std::string_view text, bool single, double& value) {
  Scientific parts;
  if (!split_scientific(text, parts)) return parse_special(text, value);
  const int64_t exponent = parts.exponent - static_cast<int64_t>(parts.fraction.size());
  uint64_t bits;
  if (digits_are_exact(parts) && round_to_bits(parts.digits, exponent, single ? binary32 : binary64, bits)) {
    value = single ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  } else {
    // Spelled without a point, since that depends on the locale.
    const std::string plain = concat(parts.whole, parts.fraction, 'e', exponent);
    value = single ? std::strtof(plain.c_str(), nullptr) : std::strtod(plain.c_str(), nullptr);
    if (value > std::numeric_limits<double>::max()) return false;
  }
  if (parts.negative) value = -value;
  return true;
}

}  // namespace number

LAKEKIT_INLINE bool parse_integer(std::string_view text, int64_t& value) {
  const char *at = text.data(), *end = at + text.size();
  const bool negative = number::take_sign(at, end);
  uint64_t magnitude = 0;
  const std::string_view digits = number::take_digits(at, end, magnitude);
  if (at != end || digits.empty()) return false;
  if (digits.size() > 18) {
    if (digits.size() - number::leading_zeros(digits) > 19) return false;
    if (magnitude > uint64_t{std::numeric_limits<int64_t>::max()} + negative) return false;
  }
  value = static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
  return true;
}

LAKEKIT_INLINE bool parse_real(std::string_view text, double& value) {
  return number::parse_float(text, false, value);
}

LAKEKIT_INLINE bool parse_real(std::string_view text, float& value) {
  double wide = 0;
  if (!number::parse_float(text, true, wide)) return false;
  value = static_cast<float>(wide);
  return true;
}

}  // namespace lakekit::detail
