// The writer's bodies.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::detail::json {

inline void append_valid_utf8(std::string& out, std::string_view text) {
  char all_bits = 0;
  for (const char letter : text) all_bits |= letter;
  if ((all_bits & 0x80) == 0 || is_utf8(text)) {
    out += text;
    return;
  }
  while (!text.empty()) {
    char32_t code_point;
    const size_t length = decode_utf8(text, code_point);
    out += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
}

inline void append_escape(std::string& out, char letter) {
  out += '\\';
  const size_t index = std::string_view("\"\\\n\r\t\b\f").find(letter);
  if (index != std::string_view::npos) {
    out += "\"\\nrtbf"[index];
  } else {
    out += "u00";
    out += to_hex(as_bytes({&letter, 1}));
  }
}

LAKEKIT_INLINE void append_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* special = find_special(at, end);
    append_valid_utf8(out, {at, static_cast<size_t>(special - at)});
    if (special == end) break;
    append_escape(out, *special);
    at = special + 1;
  }
  out += '"';
}

LAKEKIT_INLINE std::string quoted(std::string_view text) {
  std::string out;
  append_string(out, text);
  return out;
}

LAKEKIT_INLINE Writer& Writer::raw(Label json) {
  if (after_value_) *out_ += ',';
  *out_ += json;
  after_value_ = true;
  return *this;
}

LAKEKIT_INLINE Writer& Writer::open(char bracket) {
  raw({&bracket, 1});
  after_value_ = false;
  return *this;
}

LAKEKIT_INLINE Writer& Writer::close(char bracket) {
  *out_ += bracket;
  after_value_ = true;
  return *this;
}

LAKEKIT_INLINE Writer& Writer::key(Label name) {
  string(name);
  *out_ += ':';
  after_value_ = false;
  return *this;
}

LAKEKIT_INLINE Writer& Writer::string(std::string_view text) {
  raw("");
  append_string(*out_, text);
  return *this;
}

LAKEKIT_INLINE Writer& Writer::integer(int64_t number) {
  char text[max_scalar_text];
  return raw({text, static_cast<size_t>(write_integer(text, number) - text)});
}

LAKEKIT_INLINE Writer& Writer::real(double number) {
  char text[max_scalar_text];
  const std::string_view spelled(text, static_cast<size_t>(write_real(text, number) - text));
  return std::isfinite(number) ? raw(spelled) : string(spelled);
}

}  // namespace lakekit::detail::json
