// Passing and comparing string literals cheaply.
//
// At -Os g++ turns a literal into a `std::string_view` by calling a function that measures it. That takes 30 bytes,
// in hundreds of places. Here the compiler does the measuring.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

/// A `std::string_view` parameter that is mostly given a literal.
struct Label : std::string_view {
  LAKEKIT_DETAIL_ALWAYS_INLINE constexpr Label(const char* text)
      : std::string_view(text, LAKEKIT_DETAIL_LENGTH_OF(text)) {}
  LAKEKIT_DETAIL_ALWAYS_INLINE constexpr Label(const char* text, size_t size) : std::string_view(text, size) {}
  LAKEKIT_DETAIL_ALWAYS_INLINE constexpr Label(std::string_view text) : std::string_view(text) {}
  LAKEKIT_DETAIL_ALWAYS_INLINE Label(const std::string& text) : std::string_view(text.data(), text.size()) {}
};

LAKEKIT_DETAIL_ALWAYS_INLINE constexpr bool operator==(std::string_view text, const char* literal) {
  return text == std::string_view(literal, LAKEKIT_DETAIL_LENGTH_OF(literal));
}

}  // namespace lakekit::detail
