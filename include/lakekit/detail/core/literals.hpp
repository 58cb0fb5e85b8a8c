// Passing and comparing string literals cheaply.
//
// At -Os g++ turns a literal into a `std::string_view` by calling a function that measures it. That takes 30 bytes,
// in hundreds of places. Here the compiler does the measuring.
#pragma once

#include <string>
#include <string_view>

namespace lakekit::detail {

/// A `std::string_view` parameter that is mostly given a literal.
struct Label : std::string_view {
  [[gnu::always_inline]] constexpr Label(const char* text) : std::string_view(text, __builtin_strlen(text)) {}
  [[gnu::always_inline]] constexpr Label(const char* text, size_t size) : std::string_view(text, size) {}
  [[gnu::always_inline]] constexpr Label(std::string_view text) : std::string_view(text) {}
  [[gnu::always_inline]] Label(const std::string& text) : std::string_view(text.data(), text.size()) {}
};

[[gnu::always_inline]] constexpr bool operator==(std::string_view text, const char* literal) {
  return text == std::string_view(literal, __builtin_strlen(literal));
}

}  // namespace lakekit::detail
