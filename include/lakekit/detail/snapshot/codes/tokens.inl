// Numbers, UUIDs and times inside texts.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"
#include "lakekit/detail/snapshot/codes/tokens.hpp"

namespace lakekit::detail::index {

inline bool is_digit_at(std::string_view text, size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

LAKEKIT_INLINE size_t match_number(std::string_view text, Number& number) {
  const size_t first = text.starts_with('-');
  size_t at = first;
  int64_t digits = 0;
  bool overflow = false;
  const auto take_digits = [&] {
    const size_t start = at;
    for (; is_digit_at(text, at) && at - start <= most_digits; ++at) {
      overflow |= digits > INT64_MAX / 10 || add_overflows(digits * 10, text[at] - '0', &digits);
      if (overflow) digits = 0;
    }
    return static_cast<unsigned>(at - start);
  };
  const unsigned whole = take_digits();
  unsigned scale = 0;
  if (is_digit_at(text, at + 1) && text[at] == '.') {
    ++at;
    scale = take_digits();
  }
  if (overflow || whole == 0 || whole > most_digits || scale > most_digits || (first && digits == 0)) return 0;
  const bool padded = whole > 1 && text[first] == '0';
  number = {first ? -digits : digits, scale, padded ? whole : whole < number.width ? 0 : number.width};
  return at;
}

LAKEKIT_INLINE char* spell_number(char* out, const Number& number) {
  char spelled[2 * longest_token];
  char* const end = spelled + longest_token;
  char* at = end;
  auto rest = static_cast<uint64_t>(number.digits);
  if (number.digits < 0) rest = 0 - rest;
  for (unsigned i = 0; i < number.scale; ++i, rest /= 10) *--at = static_cast<char>('0' + rest % 10);
  if (number.scale != 0) *--at = '.';
  for (const char* stop = at - std::max(number.width, 1u); rest != 0 || at > stop; rest /= 10) {
    *--at = static_cast<char>('0' + rest % 10);
  }
  if (number.digits < 0) *--at = '-';
  std::memcpy(out, at, longest_token);
  return out + (end - at);
}

constexpr bool dash_precedes(size_t uuid_byte) {
  return uuid_byte == 4 || uuid_byte == 6 || uuid_byte == 8 || uuid_byte == 10;
}

LAKEKIT_INLINE size_t match_uuid(std::string_view text, uint8_t* sixteen_bytes) {
  if (text.size() < uuid_length || text[8] != '-' || text[13] != '-') return 0;
  for (size_t byte = 0, at = 0; byte < 16; ++byte, at += 2) {
    at += dash_precedes(byte);
    sixteen_bytes[byte] = static_cast<uint8_t>(hex_digit(text[at]) * 16 + hex_digit(text[at + 1]));
  }
  char spelled[uuid_length];
  spell_uuid(spelled, sixteen_bytes);
  return text.starts_with({spelled, uuid_length}) ? uuid_length : 0;
}

LAKEKIT_INLINE char* spell_uuid(char* out, const uint8_t* sixteen_bytes) {
  for (size_t byte = 0; byte < 16; ++byte) {
    if (dash_precedes(byte)) *out++ = '-';
    *out++ = "0123456789abcdef"[sixteen_bytes[byte] / 16];
    *out++ = "0123456789abcdef"[sixteen_bytes[byte] % 16];
  }
  return out;
}

/// A part of a time: a digit of a mixed radix, so that no calendar is needed.
struct TimePart {
  uint8_t end;
  uint8_t digits;
  char before;  // 0 for nothing
  uint8_t least;
  uint16_t radix;
};
inline constexpr TimePart time_parts[] = {
    {4, 4, 0, 0, 10000}, {7, 2, '-', 1, 12},  {10, 2, '-', 1, 31}, {13, 2, 'T', 0, 24},
    {16, 2, ':', 0, 60}, {19, 2, ':', 0, 60}, {21, 1, '.', 0, 10}, {22, 1, 0, 0, 10},
    {23, 1, 0, 0, 10},   {24, 1, 0, 0, 10},   {25, 1, 0, 0, 10},   {26, 1, 0, 0, 10},
};

LAKEKIT_INLINE size_t match_time(std::string_view text, int64_t& ticks) {
  size_t length = 0;
  int64_t sum = 0;
  for (const TimePart& part : time_parts) {
    if (text.size() < part.end) break;
    const size_t first = part.end - part.digits;
    if (part.before && text[first - 1] != part.before && (part.before != 'T' || text[first - 1] != ' ')) break;
    int value = 0;
    size_t at = first;
    for (; at < part.end && is_digit_at(text, at); ++at) value = value * 10 + (text[at] - '0');
    if (at != part.end || value < part.least || value - part.least >= part.radix) break;
    sum = sum * part.radix + (value - part.least);
    if (!is_time_length(part.end)) continue;
    length = part.end;
    ticks = sum;
  }
  return length;
}

LAKEKIT_INLINE char* spell_time(char* out, int64_t ticks, size_t length, char separator) {
  auto rest = static_cast<uint64_t>(ticks);
  // Unrolled, each division is by a constant.
  LAKEKIT_DETAIL_UNROLL(12)
  for (size_t i = 12; i != 0; --i) {
    const TimePart part = time_parts[i - 1];
    if (part.end > length) continue;
    auto value = static_cast<unsigned>(rest % part.radix + part.least);
    rest /= part.radix;
    char* at = out + part.end;
    for (unsigned digit = 0; digit < part.digits; ++digit, value /= 10) *--at = static_cast<char>('0' + value % 10);
    if (part.before) at[-1] = part.before == 'T' ? separator : part.before;
  }
  return out + length;
}

}  // namespace lakekit::detail::index
