// The shell's wildcards.
#pragma once

#include <string_view>

namespace lakekit::detail {

inline bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

/// `*` is any text, `?` any character, `[a-c]` or `[[:digit:]]` one of some, and `[!a-c]` any other. A backslash
/// takes the meaning from what follows it. Both texts are UTF-8.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace lakekit::detail
