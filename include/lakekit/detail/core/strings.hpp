// Small text helpers that every layer needs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// ASCII letters only.
std::string to_lower(std::string_view text);
enum class Case : uint8_t { lower, upper };
/// Latin, Greek and Cyrillic letters, one for one.
std::string with_case(std::string_view text, Case wanted);
/// Equal under `with_case`.
bool equals_ignoring_case(std::string_view a, Label b);
/// Without leading and trailing ASCII white space.
std::string_view trim(std::string_view text);
/// Empty parts are kept; empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, Label separator);

/// All of `text` as a decimal integer with an optional sign.
std::optional<int64_t> parse_int(std::string_view text);
/// `number` with leading zeros up to `width` digits.
std::string zero_padded(uint64_t number, size_t width);

/// With control characters and invalid UTF-8 escaped, fit for a terminal.
std::string printable(std::string_view text);
/// A user's text for a message: in single quotes, and cut if long.
std::string quote(std::string_view text);

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
size_t decode_utf8(std::string_view text, char32_t& code_point);
void append_utf8(std::string& out, char32_t code_point);
bool is_utf8(std::string_view text);

std::string to_hex(Bytes bytes);
/// 0 to 15, or -1.
int hex_digit(char letter);
void append_base64(std::string& out, Bytes bytes);
std::optional<std::string> decode_base64(std::string_view text);

/// `%XX` for every byte but ASCII letters, digits and those in `keep`.
std::string percent_encode(std::string_view text, Label keep);
/// Decodes `%XX` once. A `+` and a malformed escape stay as they are.
std::string percent_decode(std::string_view text);

}  // namespace lakekit::detail
