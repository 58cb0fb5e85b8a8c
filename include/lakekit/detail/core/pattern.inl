// The shell's wildcards.
#pragma once

#include <cstdint>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/pattern.hpp"

namespace lakekit::detail {
namespace wildcards {

/// Takes one character from a text that is not empty. Its bytes make a number that sorts as the code point does.
inline uint32_t take_character(std::string_view& text) {
  uint32_t character = static_cast<uint8_t>(text[0]);
  const size_t most = character >= 0xc0 ? 4 : 1;
  size_t size = 1;
  for (; size < most && size < text.size() && (text[size] & 0xc0) == 0x80; ++size) {
    character = character << 8 | static_cast<uint8_t>(text[size]);
  }
  text.remove_prefix(size);
  return character;
}

inline uint32_t take_escaped(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return take_character(pattern);
}

/// Takes `[:name:]`, and gives the first and last character of each of its ranges. Empty if no class comes next.
inline std::string_view take_class(std::string_view& pattern) {
  using namespace std::string_view_literals;
  static constexpr std::string_view classes[][2] = {
      {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},   {"[:blank:]", "\t\t  "}, {"[:cntrl:]", "\0\37\177\177"sv},
      {"[:digit:]", "09"},       {"[:graph:]", "!~"},     {"[:lower:]", "az"},     {"[:print:]", " ~"},
      {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "}, {"[:upper:]", "AZ"},     {"[:xdigit:]", "09AFaf"},
  };
  for (const auto& [name, ranges] : classes) {
    if (!pattern.starts_with(name)) continue;
    pattern.remove_prefix(name.size());
    return ranges;
  }
  return {};
}

/// Takes a set in brackets, and says whether it has `character`. Null, with nothing taken, if it is never closed.
inline std::optional<bool> take_set(std::string_view& pattern, uint32_t character) {
  std::string_view rest = pattern.substr(1);
  const bool negated = rest.starts_with('!') || rest.starts_with('^');
  rest.remove_prefix(negated ? 1 : 0);
  bool found = false;
  for (bool first = true; !rest.empty(); first = false) {
    if (rest[0] == ']' && !first) {
      pattern = rest.substr(1);
      return found != negated;
    }
    if (const std::string_view ranges = take_class(rest); !ranges.empty()) {
      for (size_t at = 0; at < ranges.size(); at += 2) {
        found |= character >= static_cast<uint8_t>(ranges[at]) && character <= static_cast<uint8_t>(ranges[at + 1]);
      }
      continue;
    }
    const uint32_t low = take_escaped(rest);
    const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
    rest.remove_prefix(is_range ? 1 : 0);
    const uint32_t high = is_range ? take_escaped(rest) : low;
    found |= character >= low && character <= high;
  }
  return std::nullopt;
}

/// Takes the part of the pattern that stands for one character, and says whether `character` fits it.
inline bool take_match(std::string_view& pattern, uint32_t character) {
  if (pattern[0] == '[') {
    if (const std::optional<bool> in_set = take_set(pattern, character)) return *in_set;
  }
  const bool any = pattern[0] == '?';
  return take_escaped(pattern) == character || any;
}

}  // namespace wildcards

// Only the last star ever needs to take more, so the time is at most the product of the lengths.
LAKEKIT_INLINE bool matches_pattern(std::string_view pattern, std::string_view text) {
  bool has_star = false;
  std::string_view pattern_after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      has_star = true;
      pattern_after_star = pattern;
      text_after_star = text;
    } else if (pattern.empty() || !wildcards::take_match(pattern, wildcards::take_character(text))) {
      if (!has_star) return false;
      wildcards::take_character(text_after_star);
      pattern = pattern_after_star;
      text = text_after_star;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace lakekit::detail
