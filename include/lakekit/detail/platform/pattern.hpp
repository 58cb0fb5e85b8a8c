// The shell's wildcards.
#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace lakekit::detail {

inline bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

/// `*` is any text, `?` any character, and `[a-c]` one of some.
inline bool matches_pattern(std::string_view pattern, std::string_view text) {
  return ::fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace lakekit::detail
