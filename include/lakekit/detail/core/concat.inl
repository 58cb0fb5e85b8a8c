// Joining text and integers without streams.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/concat.hpp"

namespace lakekit::detail {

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
    } else if (kind == PartKind::signed_number) {
      out += std::to_string(static_cast<int64_t>(va_arg(arguments, uint64_t)));
    } else {
      out += std::to_string(va_arg(arguments, uint64_t));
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
