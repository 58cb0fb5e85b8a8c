// LIKE.
#pragma once

#include <algorithm>
#include <bit>
#include <string>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"

namespace lakekit::detail::expr {

LAKEKIT_INLINE size_t character_size(std::string_view text, size_t at) {
  size_t end = at + 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return end - at;
}

/// The first place from `at` where a part of a pattern that begins with `first` might match.
inline size_t next_start(std::string_view text, size_t at, char first) {
  return first == '%' || first == '_' || first == '\\' ? at : std::min(text.find(first, at), text.size());
}

LAKEKIT_INLINE bool matches_like(std::string_view text, std::string_view pattern) {
  constexpr size_t none = std::string_view::npos;
  size_t at = 0;
  size_t next = 0;
  // Only the latest `%` ever needs to take more text.
  size_t retry_at = 0;
  size_t retry_next = none;
  while (at < text.size()) {
    const bool more = next < pattern.size();
    const bool escaped = next + 1 < pattern.size() && pattern[next] == '\\';
    if (more && pattern[next] == '%') {
      if (++next == pattern.size()) return true;
      retry_next = next;
      at = retry_at = next_start(text, at, pattern[next]);
    } else if (more && pattern[next] == '_') {
      at += character_size(text, at);
      ++next;
    } else if (more && pattern[next + escaped] == text[at]) {
      ++at;
      next += 1 + escaped;
    } else if (retry_next != none) {
      at = retry_at = next_start(text, retry_at + character_size(text, retry_at), pattern[retry_next]);
      next = retry_next;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == none;
}

LAKEKIT_INLINE Result<Column> like_rows(const Column& text, const Column& patterns) {
  LAKEKIT_TRY(Column answers, zeros_like(text, TypeId::boolean));
  LAKEKIT_TRY(answers, null_unless(std::move(answers), patterns.null_count != 0 ? patterns.validity.data() : nullptr));
  for (size_t row = 0; row < text.length; ++row) {
    if (!answers.is_null(row) && matches_like(text.bytes_at(row), patterns.bytes_at(row))) {
      set_bit(answers.values.data(), row);
    }
  }
  return answers;
}

/// The plain text that every match of a pattern has.
struct PatternParts {
  std::string prefix;
  std::string suffix;
  std::string longest;
  /// The pattern is `longest`, with `%` on one side or both.
  bool is_one_part = false;

  explicit PatternParts(std::string_view pattern) {
    size_t wildcards = 0;
    size_t plain_bytes = 0;
    bool only_percents = true;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] == '%' || pattern[at] == '_') {
        only_percents &= pattern[at] == '%';
        if (wildcards++ == 0) prefix = suffix;
        if (suffix.size() > longest.size()) longest = suffix;
        suffix.clear();
      } else {
        at += pattern[at] == '\\' && at + 1 < pattern.size();
        suffix += pattern[at];
        ++plain_bytes;
      }
    }
    if (suffix.size() > longest.size()) longest = suffix;
    // A match never starts inside a character.
    const bool starts_character = !longest.empty() && (longest[0] & 0xC0) != 0x80;
    is_one_part = wildcards != 0 && only_percents && plain_bytes == longest.size() && starts_character;
  }
};

/// Marks the rows of a plain column that contain `part`, which is not empty. It looks through all rows at once, for the
/// places that have the first and the last byte of `part`.
inline void mark_containing(const Column& text, std::string_view part, uint8_t* marks) {
  constexpr size_t step = 4096;
  const auto find_byte = [&](size_t from, size_t count, char letter, uint8_t* bits) {
    const auto byte = static_cast<uint8_t>(letter);
    simd::kernels().classify(text.values.data() + from, count, {{byte, byte, byte, byte}}, bits);
  };
  const auto* const offsets = text.offsets.as<uint32_t>();
  const size_t end = offsets[text.length];
  size_t row = 0;
  for (size_t start = offsets[0]; start + part.size() <= end; start += step) {
    const size_t count = std::min(step, end - part.size() + 1 - start);
    uint8_t firsts[step / 8], lasts[step / 8];
    find_byte(start, count, part.front(), firsts);
    find_byte(start + part.size() - 1, count, part.back(), lasts);
    for (size_t word = 0; word * 64 < count; ++word) {
      uint64_t places = bitmap_word(firsts, count, word) & bitmap_word(lasts, count, word);
      for (; places != 0; places &= places - 1) {
        const size_t at = start + word * 64 + static_cast<size_t>(std::countr_zero(places));
        const char* const found = text.values.as<char>() + at;
        if (found[part.size() / 2] != part[part.size() / 2]) continue;
        while (offsets[row + 1] <= at) ++row;
        if (get_bit(marks, row) || at + part.size() > offsets[row + 1]) continue;
        if (std::string_view(found, part.size()) == part) set_bit(marks, row);
      }
    }
  }
}

LAKEKIT_INLINE Result<Column> like_pattern(const Column& text, std::string_view pattern) {
  LAKEKIT_TRY(Column answers, zeros_like(text, TypeId::boolean));
  if (text.null_count == text.length) return answers;
  const PatternParts parts(pattern);
  uint8_t* const bits = answers.values.data();
  if (parts.prefix.empty() && parts.suffix.empty() && !parts.longest.empty()) {
    mark_containing(text, parts.longest, bits);
  } else {
    fill_answers(answers, [&](size_t row) {
      const std::string_view value = text.bytes_at(row);
      return value.starts_with(parts.prefix) && value.ends_with(parts.suffix);
    });
  }
  if (parts.is_one_part) return answers;
  for_each_set_bit(bits, text.length,
                   [&](size_t row) { set_bit(bits, row, matches_like(text.bytes_at(row), pattern)); });
  return answers;
}

}  // namespace lakekit::detail::expr
