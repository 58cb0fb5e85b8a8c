// Joining text and integers without streams.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/concat.hpp"

namespace lakekit::detail {

inline void append_digits(std::string& out, uint64_t number) {
  char digits[20];
  size_t first = sizeof digits;
  do {
    digits[--first] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  out.append(digits + first, sizeof digits - first);
}

LAKEKIT_INLINE std::string join_parts(uint64_t kinds, va_list arguments) {
  std::string out;
  for (; kinds != 0; kinds >>= part_kind_bits) {
    const auto kind = static_cast<PartKind>(kinds % (1u << part_kind_bits));
    if (kind == PartKind::c_string) {
      out += va_arg(arguments, const char*);
    } else if (kind == PartKind::string) {
      out += *va_arg(arguments, const std::string*);
    } else if (kind == PartKind::view) {
      out += *va_arg(arguments, const std::string_view*);
    } else if (kind == PartKind::letter) {
      out += static_cast<char>(va_arg(arguments, uint64_t));
    } else {
      const uint64_t number = va_arg(arguments, uint64_t);
      const bool negative = kind == PartKind::signed_number && static_cast<int64_t>(number) < 0;
      if (negative) out += '-';
      append_digits(out, negative ? 0 - number : number);
    }
  }
  return out;
}

LAKEKIT_INLINE std::string concat_parts(uint64_t kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  std::string text = join_parts(kinds, arguments);
  va_end(arguments);
  return text;
}

}  // namespace lakekit::detail
