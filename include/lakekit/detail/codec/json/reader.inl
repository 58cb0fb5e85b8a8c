// The pull parser's bodies.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/instructions.hpp"

namespace lakekit::detail::json {

inline bool is_special(char letter) {
  return letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
}

/// Strings are searched this many bytes at a time.
inline constexpr ptrdiff_t stride = 16;

/// The index of the first special byte among `stride`, or `stride`.
inline ptrdiff_t first_special(const char* at) {
  return find_among_16<'"', '\\', ' '>(at);
}

LAKEKIT_INLINE const char* find_special(const char* from, const char* end) {
  for (; end - from >= stride; from += stride) {
    const ptrdiff_t index = first_special(from);
    if (index != stride) return from + index;
  }
  while (from != end && !is_special(*from)) ++from;
  return from;
}

LAKEKIT_INLINE void Reader::reset(std::string_view text, size_t slack) {
  slack_ = slack;
  begin_ = at_ = fault_at_ = text.data();
  end_ = begin_ + text.size();
  expected_ = nullptr;
  depth_ = 0;
  first_member_ = false;
}

LAKEKIT_INLINE void Reader::expect(const char* what) {
  if (!expected_) {
    expected_ = what;
    fault_at_ = at_;
  }
  at_ = end_;
}

LAKEKIT_INLINE std::string Reader::fault() const {
  std::string_view rest(fault_at_, static_cast<size_t>(end_ - fault_at_));
  rest = rest.substr(0, 16);
  if (rest.empty()) return concat("expected ", expected_, ", found the end of the text");
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return concat("expected ", expected_, ", found ", rest.empty() ? "the end of the line" : quote(rest));
}

LAKEKIT_INLINE Status Reader::status() const {
  if (!expected_) return {};
  return fail(code_, "bad JSON at byte ", position(), ": ", fault());
}

LAKEKIT_INLINE Status Reader::finish() {
  if (!at_end()) expect("nothing more");
  return status();
}

LAKEKIT_INLINE char Reader::pass_space() {
  while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
  return at_ == end_ ? '\0' : *at_;
}

LAKEKIT_INLINE bool Reader::take_word(Label word) {
  if (static_cast<size_t>(end_ - at_) < word.size() || std::memcmp(at_, word.data(), word.size()) != 0) return false;
  at_ += word.size();
  return true;
}

LAKEKIT_INLINE Kind Reader::peek() {
  const char letter = next_letter();
  if (letter == '"') return Kind::string;
  if (is_digit(letter) || letter == '-' || letter == 'N' || letter == 'I') return Kind::number;
  if (letter == '{') return Kind::object;
  if (letter == '[') return Kind::array;
  if (letter == 't' || letter == 'f') return Kind::boolean;
  return letter == 'n' ? Kind::null : Kind::invalid;
}

LAKEKIT_INLINE bool Reader::boolean() {
  next_letter();
  if (take_word("true")) return true;
  if (!take_word("false")) expect("true or false");
  return false;
}

inline const char* pass_digits(const char* at, const char* end) {
  while (at != end && is_digit(*at)) ++at;
  return at;
}

/// The end of the number that starts at `at`, or null.
inline const char* pass_number(const char* at, const char* end) {
  at += at != end && *at == '-';
  const char* stop = pass_digits(at, end);
  if (stop == at || (*at == '0' && stop - at > 1)) return nullptr;
  if (stop != end && *stop == '.') {
    stop = pass_digits(at = stop + 1, end);
    if (stop == at) return nullptr;
  }
  if (stop != end && (*stop == 'e' || *stop == 'E')) {
    at = stop + 1;
    at += at != end && (*at == '-' || *at == '+');
    stop = pass_digits(at, end);
    if (stop == at) return nullptr;
  }
  return stop;
}

LAKEKIT_INLINE std::string_view Reader::number() {
  next_letter();
  const char* start = at_;
  if (const char* stop = pass_number(at_, end_)) {
    at_ = stop;
  } else if (!take_word("NaN") && !take_word("Infinity") && !take_word("-Infinity")) {
    expect("a number");
    return {};
  }
  return {start, static_cast<size_t>(at_ - start)};
}

LAKEKIT_INLINE int64_t Reader::integer() {
  const std::string_view text = number();
  int64_t value = 0;
  if (!parse_integer(text, value)) {
    at_ -= text.size();
    expect("a 64-bit integer");
  }
  return value;
}

LAKEKIT_INLINE std::string_view Reader::read_string(std::string& scratch) {
  if (next_letter() != '"') {
    expect("a string");
    return {};
  }
  const char* start = at_ + 1;
  at_ = find_special(start, end_);
  if (at_ == end_ || *at_ != '"') return read_escaped(start, scratch);
  return {start, static_cast<size_t>(at_++ - start)};
}

/// The byte that a backslash and `letter` stand for, or 0.
inline char escaped_byte(char letter) {
  if (letter == '"' || letter == '\\' || letter == '/') return letter;
  const size_t index = std::string_view("nrtbf").find(letter);
  return index == std::string_view::npos ? '\0' : "\n\r\t\b\f"[index];
}

LAKEKIT_INLINE std::string_view Reader::read_escaped(const char* start, std::string& scratch) {
  const char *at = start, *end = end_;
  char* out = scratch.data();
  char* limit = out + scratch.size();
  while (true) {
    if (limit - out < 2 * stride) {
      const auto used = static_cast<size_t>(out - scratch.data());
      scratch.resize(2 * scratch.size() + 256);
      out = scratch.data() + used;
      limit = scratch.data() + scratch.size();
    }
    ptrdiff_t plain;
    if (end - at >= stride) {
      std::memcpy(out, at, stride);
      plain = first_special(at);
    } else {
      plain = find_special(at, end) - at;
      std::memcpy(out, at, static_cast<size_t>(plain));
    }
    at += plain;
    out += plain;
    if (plain == stride) continue;
    if (end - at < 2 || *at != '\\') break;
    if (const char byte = escaped_byte(at[1])) {
      *out++ = byte;
      at += 2;
      continue;
    }
    at_ = at;
    out = read_unicode_escape(out);
    at = at_;
  }
  at_ = at;
  if (at == end || *at != '"') {
    expect("a closing quote");
    return {};
  }
  ++at_;
  return {scratch.data(), static_cast<size_t>(out - scratch.data())};
}

/// The UTF-16 unit of a `\uXXXX`, or -1.
inline int32_t escaped_unit(const char* at, const char* end) {
  if (end - at < 6 || at[0] != '\\' || at[1] != 'u') return -1;
  int32_t unit = 0;
  for (int i = 2; i < 6; ++i) {
    const int digit = hex_digit(at[i]);
    if (digit < 0) return -1;
    unit = unit * 16 + digit;
  }
  return unit;
}

LAKEKIT_INLINE char* Reader::read_unicode_escape(char* out) {
  int32_t code_point = escaped_unit(at_, end_);
  if (code_point < 0) {
    expect("a valid escape");
    return out;
  }
  at_ += 6;
  if (code_point >= 0xd800 && code_point < 0xe000) {
    const int32_t second = escaped_unit(at_, end_);
    const bool paired = code_point < 0xdc00 && second >= 0xdc00 && second < 0xe000;
    code_point = paired ? 0x10000 + ((code_point - 0xd800) << 10) + (second - 0xdc00) : 0xfffd;
    at_ += paired ? 6 : 0;
  }
  std::string encoded;
  append_utf8(encoded, static_cast<char32_t>(code_point));
  return out + encoded.copy(out, encoded.size());
}

LAKEKIT_INLINE void Reader::enter(char bracket, const char* what) {
  if (next_letter() != bracket) return expect(what);
  if (++depth_ > max_depth) return expect("at most 512 levels of nesting");
  ++at_;
  first_member_ = true;
}

LAKEKIT_INLINE bool Reader::next_member(char closer) {
  const char letter = next_letter();
  const bool first = std::exchange(first_member_, false);
  if (letter == closer) {
    ++at_;
    --depth_;
    return false;
  }
  if (first) return !failed();
  if (letter == ',') {
    ++at_;
    return true;
  }
  expect(closer == ']' ? "',' or ']'" : "',' or '}'");
  return false;
}

LAKEKIT_INLINE bool Reader::next_key(std::string_view& key) {
  if (!next_member('}')) return false;
  key = read_string(key_scratch_);
  if (next_letter() != ':') {
    expect("':'");
    return false;
  }
  ++at_;
  return true;
}

/// Keys are too short to pay for a call of `memcmp`.
inline bool is_at(const char* at, std::string_view key) {
  const auto same = [&](size_t offset) { return load<uint32_t>(at + offset) == load<uint32_t>(&key[offset]); };
  const size_t size = key.size();
  if (size < 4) return size == 0 || (at[0] == key[0] && at[size / 2] == key[size / 2] && at[size - 1] == key.back());
  for (size_t offset = 0; offset + 4 < size; offset += 4) {
    if (!same(offset)) return false;
  }
  return same(size - 4);
}

LAKEKIT_INLINE bool Reader::take_key(std::string_view key) {
  const char* at = at_;
  if (static_cast<size_t>(end_ - at) < key.size() + 5) return false;
  if (!first_member_) {
    if (*at++ != ',') return false;
    at += *at == ' ';
  }
  const char* after = at + 1 + key.size();
  if (*at != '"' || after[0] != '"' || after[1] != ':' || !is_at(at + 1, key)) return false;
  at_ = after + 2;
  first_member_ = false;
  return true;
}

LAKEKIT_INLINE std::string_view Reader::skip() {
  const Kind kind = peek();
  const char* start = at_;
  if (kind == Kind::string) {
    string();
  } else if (kind == Kind::number) {
    number();
  } else if (kind == Kind::boolean) {
    boolean();
  } else if (kind == Kind::object) {
    enter_object();
    for (std::string_view key; next_key(key);) skip();
  } else if (kind == Kind::array) {
    for (enter_array(); next_element();) skip();
  } else if (!take_null()) {
    expect("a value");
  }
  return failed() ? std::string_view() : std::string_view(start, static_cast<size_t>(at_ - start));
}

}  // namespace lakekit::detail::json
