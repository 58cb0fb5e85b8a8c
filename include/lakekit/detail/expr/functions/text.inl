// Functions on strings. Positions and lengths count characters, from 1.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"
#include "lakekit/detail/expr/functions/regex.hpp"

namespace lakekit::detail::expr {
namespace text {

enum Side : uint8_t { at_start = 1, at_end = 2, at_both = 3 };

inline int64_t count_characters(std::string_view text) {
  int64_t count = 0;
  for (size_t at = 0; at < text.size(); at += character_size(text, at)) ++count;
  return count;
}

/// The characters from `first` up to `end`, counted from 0. Either may lie outside the text.
inline std::string_view characters(std::string_view text, int64_t first, int64_t end) {
  size_t start = 0;
  size_t at = 0;
  for (int64_t index = 0; index < end && at < text.size(); ++index) {
    at += character_size(text, at);
    if (index < first) start = at;
  }
  return text.substr(start, at - start);
}

inline Status length(const Call& call) {
  const Type& type = call.arguments[0].type;
  if (type.layout() != Layout::bytes) return fail(Errc::invalid_data, "expected a string, not ", type.to_string());
  const bool bytes = call.variant == 1 || type.id() == TypeId::binary;
  return call.give_integer(bytes ? static_cast<int64_t>(call.text(0).size()) : count_characters(call.text(0)));
}

/// Copies `size` bytes, with the ASCII letters of the other case changed.
inline void change_ascii_case(const uint8_t* from, size_t size, Case wanted, uint8_t* to) {
  const auto changed = [first = wanted == Case::upper ? 'a' : 'A'](uint8_t byte) {
    return static_cast<uint8_t>(byte ^ (static_cast<uint8_t>(byte - first) < 26 ? 0x20 : 0));
  };
  // Compilers make vector code of a loop over a local array.
  using Block = std::array<uint8_t, 16>;
  size_t at = 0;
  for (; at + sizeof(Block) <= size; at += sizeof(Block)) {
    auto block = load<Block>(from + at);
    for (uint8_t& byte : block) byte = changed(byte);
    store(to + at, block);
  }
  for (; at < size; ++at) to[at] = changed(from[at]);
}

/// Changes the letters beyond ASCII, in place: both cases of each are equally long.
inline void change_other_case(Column& text, Case wanted) {
  struct Letter {
    char32_t code_point = 0;
    char changed[4] = {};
  };
  Letter recent[256];
  const auto* const offsets = text.offsets.as<uint32_t>();
  uint8_t* const bytes = text.values.data();
  const size_t size = text.values.size();
  size_t row = 0;
  for (size_t at = 0; at < size;) {
    if (bytes[at] < 0x80) {
      at += simd::kernels().ascii_prefix(bytes + at, size - at);
      continue;
    }
    while (offsets[row + 1] <= at) ++row;
    const std::string_view rest = as_text({bytes + at, offsets[row + 1] - at});
    char32_t code_point = 0;
    const size_t length = decode_utf8(rest, code_point);
    if (length != 0) {
      Letter& letter = recent[code_point % std::size(recent)];
      if (std::exchange(letter.code_point, code_point) != code_point) {
        with_case(rest.substr(0, length), wanted).copy(letter.changed, length);
      }
      for (size_t index = 0; index < length; ++index) bytes[at + index] = static_cast<uint8_t>(letter.changed[index]);
    }
    at += std::max<size_t>(length, 1);
  }
}

inline Result<Column> change_case(const Column& text, int variant) {
  Column out = text;
  if (text.dictionary && text.dictionary->length > text.length) {
    LAKEKIT_TRY(out, without_dictionaries(text));
    return change_case(out, variant);
  }
  if (text.dictionary) {
    LAKEKIT_TRY(Column entries, change_case(*text.dictionary, variant));
    out.dictionary = std::make_shared<const Column>(std::move(entries));
    return out;
  }
  const Case wanted = variant == 1 ? Case::upper : Case::lower;
  const auto* const offsets = text.offsets.as<uint32_t>();
  if (offsets[0] != 0) {
    LAKEKIT_TRY(out.offsets, Buffer::allocate(uint64_t{4} * (text.length + 1)));
    for (size_t row = 0; row <= text.length; ++row) out.offsets.as<uint32_t>()[row] = offsets[row] - offsets[0];
  }
  LAKEKIT_TRY(out.values, Buffer::allocate(offsets[text.length] - offsets[0]));
  change_ascii_case(text.values.data() + offsets[0], out.values.size(), wanted, out.values.data());
  change_other_case(out, wanted);
  return out;
}

inline Status trim_spaces(const Call& call) {
  std::string_view text = call.text(0);
  if (call.variant & at_start) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (call.variant & at_end) text = text.substr(0, text.find_last_not_of(' ') + 1);
  return call.give_text(text);
}

inline Status substring(const Call& call) {
  const int64_t position = call.integer(1);
  const int64_t first = position < 0 ? count_characters(call.text(0)) + position : std::max<int64_t>(position - 1, 0);
  return call.give_text(characters(call.text(0), first, call.size() > 2 ? first + call.integer(2) : INT64_MAX));
}

inline Status edge(const Call& call) {
  const int64_t end = call.variant == at_start ? call.integer(1) : count_characters(call.text(0));
  return call.give_text(characters(call.text(0), end - call.integer(1), end));
}

inline Status join_all(const Call& call) {
  std::string joined;
  for (size_t index = 0; index < call.size(); ++index) joined += call.text(index);
  return call.give_text(joined);
}

inline Status join_with_separator(const Call& call) {
  if (call.arguments[0].is_null(call.row)) return call.give_null();
  std::vector<std::string> parts;
  for (size_t index = 1; index < call.size(); ++index) {
    if (!call.arguments[index].is_null(call.row)) parts.emplace_back(call.text(index));
  }
  return call.give_text(join(parts, call.text(0)));
}

inline Status check_length(uint64_t bytes) {
  constexpr uint64_t longest = uint64_t{16} << 20;
  return bytes <= longest ? Status() : fail(Errc::invalid_data, "the result is over 16 MiB");
}

inline Status replace(const Call& call) {
  std::string_view rest = call.text(0);
  const std::string_view sought = call.text(1);
  std::string replaced;
  for (size_t found = 0; !sought.empty() && (found = rest.find(sought)) != rest.npos;) {
    replaced.append(rest.substr(0, found)).append(call.size() > 2 ? call.text(2) : "");
    LAKEKIT_CHECK(check_length(replaced.size()));
    rest.remove_prefix(found + sought.size());
  }
  return call.give_text(replaced.append(rest));
}

inline Status has_part(const Call& call) {
  const std::string_view text = call.text(0);
  if (call.variant == at_start) return call.give_integer(text.starts_with(call.text(1)));
  return call.give_integer(call.variant == at_end ? text.ends_with(call.text(1))
                                                  : text.find(call.text(1)) != text.npos);
}

inline Status position(const Call& call) {
  const size_t found = call.text(0).find(call.text(1));
  return call.give_integer(found == std::string_view::npos ? 0 : count_characters(call.text(0).substr(0, found)) + 1);
}

inline Status pad(const Call& call) {
  const std::string_view kept = characters(call.text(0), 0, call.integer(1));
  const std::string_view filler = call.size() > 2 ? call.text(2) : " ";
  const int64_t filler_length = count_characters(filler);
  int64_t missing = call.integer(1) - count_characters(kept);
  LAKEKIT_CHECK(check_length(static_cast<uint64_t>(std::max<int64_t>(missing, 0))));
  std::string padding;
  for (; missing > 0 && filler_length > 0; missing -= filler_length) padding += characters(filler, 0, missing);
  return call.give_text(call.variant == at_start ? concat(padding, kept) : concat(kept, padding));
}

inline Status split_part(const Call& call) {
  if (call.integer(2) == 0) return fail(Errc::invalid_data, "parts are counted from 1");
  const std::string_view separator = call.text(1);
  std::vector<std::string_view> parts = {call.text(0)};
  for (size_t found = 0; !separator.empty() && (found = parts.back().find(separator)) != separator.npos;) {
    const std::string_view last = parts.back();
    parts.back() = last.substr(0, found);
    parts.push_back(last.substr(found + separator.size()));
  }
  const auto count = static_cast<int64_t>(parts.size());
  const int64_t index = call.integer(2) > 0 ? call.integer(2) - 1 : count + call.integer(2);
  return call.give_text(index >= 0 && index < count ? parts[static_cast<size_t>(index)] : "");
}

inline Status regexp_like(const Call& call) {
  auto* regex = static_cast<Regex*>(call.kept.get());
  if (!regex || regex->pattern() != call.text(1)) {
    LAKEKIT_TRY(Regex compiled, Regex::compile(call.text(1)));
    call.kept = std::make_shared<Regex>(std::move(compiled));
    regex = static_cast<Regex*>(call.kept.get());
  }
  return call.give_integer(regex->occurs_in(call.text(0)));
}

}  // namespace text

LAKEKIT_INLINE std::span<const Function> text_functions() {
  static constexpr Function functions[] = {
      {"length", "a", 'i', text::length, 0, Function::fallible},
      {"len", "a", 'i', text::length, 0, Function::fallible},
      {"char_length", "s", 'i', text::length},
      {"character_length", "s", 'i', text::length},
      {"octet_length", "a", 'i', text::length, 1, Function::fallible},
      {"lower", "s", 's', nullptr, 0, 0, text::change_case},
      {"lcase", "s", 's', nullptr, 0, 0, text::change_case},
      {"upper", "s", 's', nullptr, 1, 0, text::change_case},
      {"ucase", "s", 's', nullptr, 1, 0, text::change_case},
      {"trim", "s", 's', text::trim_spaces, text::at_both},
      {"ltrim", "s", 's', text::trim_spaces, text::at_start},
      {"rtrim", "s", 's', text::trim_spaces, text::at_end},
      {"substring", "si|i", 's', text::substring},
      {"substr", "si|i", 's', text::substring},
      {"left", "si", 's', text::edge, text::at_start},
      {"right", "si", 's', text::edge, text::at_end},
      {"concat", "s*", 's', text::join_all},
      {"concat_ws", "s*", 's', text::join_with_separator, 0, Function::sees_nulls},
      {"replace", "ss|s", 's', text::replace, 0, Function::fallible},
      {"startswith", "ss", 'b', text::has_part, text::at_start},
      {"endswith", "ss", 'b', text::has_part, text::at_end},
      {"contains", "ss", 'b', text::has_part},
      {"instr", "ss", 'i', text::position},
      {"lpad", "si|s", 's', text::pad, text::at_start, Function::fallible},
      {"rpad", "si|s", 's', text::pad, text::at_end, Function::fallible},
      {"split_part", "ssi", 's', text::split_part, 0, Function::fallible},
      {"regexp_like", "ss", 'b', text::regexp_like, 0, Function::fallible},
  };
  return functions;
}

}  // namespace lakekit::detail::expr
