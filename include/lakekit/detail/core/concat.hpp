// Joining text and integers without streams.
//
// Messages are built in hundreds of places, so a call site must be small. It passes each part as one argument of a
// C-style variadic function, and one constant that says what the arguments are. Only the templates call those
// functions.
#pragma once

#include <concepts>
#include <cstdarg>
#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

/// How a part is passed.
enum class PartKind : uint8_t { end, c_string, string, view, letter, signed_number, unsigned_number };

inline constexpr unsigned part_kind_bits = 3;

template <class Part>
constexpr PartKind part_kind() {
  if (std::same_as<Part, char>) return PartKind::letter;
  if (std::signed_integral<Part>) return PartKind::signed_number;
  if (std::integral<Part>) return PartKind::unsigned_number;
  if (std::same_as<Part, std::string>) return PartKind::string;
  return std::derived_from<Part, std::string_view> ? PartKind::view : PartKind::c_string;
}

/// The kinds of all the parts, the first in the lowest bits.
template <class... Parts>
constexpr uint64_t part_kinds() {
  static_assert(sizeof...(Parts) * part_kind_bits <= 64, "too many parts");
  uint64_t kinds = 0;
  unsigned position = 0;
  ((kinds |= static_cast<uint64_t>(part_kind<Parts>()) << part_kind_bits * position++), ...);
  return kinds;
}

/// The argument that stands for a part.
LAKEKIT_DETAIL_ALWAYS_INLINE inline const char* as_argument(const char* text) {
  return text;
}
template <class Part>
requires(part_kind<Part>() != PartKind::c_string)
    LAKEKIT_DETAIL_ALWAYS_INLINE inline auto as_argument(const Part& part) {
  if constexpr (std::integral<Part>) {
    return static_cast<uint64_t>(part);
  } else if constexpr (part_kind<Part>() == PartKind::view) {
    return static_cast<const std::string_view*>(&part);
  } else {
    return &part;
  }
}

std::string join_parts(uint64_t kinds, va_list arguments);
std::string concat_parts(uint64_t kinds, ...);

/// Joins up to 21 strings, characters and integers: `concat("page ", 3)`.
template <class... Parts>
LAKEKIT_DETAIL_ALWAYS_INLINE inline std::string concat(const Parts&... parts) {
  constexpr uint64_t kinds = part_kinds<Parts...>();
  return concat_parts(kinds, as_argument(parts)...);
}

}  // namespace lakekit::detail
