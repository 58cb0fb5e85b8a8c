// Small text helpers.
#pragma once

#include <bit>
#include <charconv>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::detail {

constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
}

LAKEKIT_INLINE std::string to_lower(std::string_view text) {
  std::string out(text);
  for (char& letter : out) letter = ascii_lower(letter);
  return out;
}

// Both cases of each of these letters are equally long in UTF-8.
inline char32_t letter_with_case(char32_t letter, bool upper) {
  struct Block {
    uint16_t first_upper, last_upper;
    int16_t to_lower;  // 1 where the two cases alternate
  };
  static constexpr Block blocks[] = {{0xC0, 0xD6, 32},   {0xD8, 0xDE, 32},   {0x100, 0x12E, 1},    {0x132, 0x136, 1},
                                     {0x139, 0x147, 1},  {0x14A, 0x176, 1},  {0x178, 0x178, -121}, {0x179, 0x17D, 1},
                                     {0x386, 0x386, 38}, {0x388, 0x38A, 37}, {0x38C, 0x38C, 64},   {0x38E, 0x38F, 63},
                                     {0x391, 0x3A1, 32}, {0x3A3, 0x3AB, 32}, {0x400, 0x40F, 80},   {0x410, 0x42F, 32},
                                     {0x460, 0x480, 1},  {0x48A, 0x4BE, 1},  {0x1E00, 0x1E94, 1},  {0x1EA0, 0x1EFE, 1}};
  if (letter < 0x80) return (letter | 0x20) - 'a' >= 26 ? letter : upper ? letter & ~0x20u : letter | 0x20;
  for (const Block& block : blocks) {
    const auto shift = static_cast<char32_t>(block.to_lower);
    const char32_t capital = upper ? letter - shift : letter;
    if (capital < block.first_upper || capital > block.last_upper) continue;
    if (shift != 1 || (capital - block.first_upper) % 2 == 0) return upper ? capital : capital + shift;
  }
  return letter;
}

LAKEKIT_INLINE std::string with_case(std::string_view text, Case wanted) {
  std::string out;
  while (!text.empty()) {
    char32_t letter = 0;
    const size_t length = decode_utf8(text, letter);
    if (length == 0) {
      out += text[0];
    } else {
      append_utf8(out, letter_with_case(letter, wanted == Case::upper));
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

LAKEKIT_INLINE bool equals_ignoring_case(std::string_view a, Label b) {
  if (a.size() != b.size()) return false;
  for (size_t index = 0; index < a.size(); ++index) {
    if ((a[index] | b[index]) & 0x80) return with_case(a, Case::lower) == with_case(b, Case::lower);
    if (ascii_lower(a[index]) != ascii_lower(b[index])) return false;
  }
  return true;
}

LAKEKIT_INLINE std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

LAKEKIT_INLINE std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; !text.empty() && start <= text.size(); start += parts.back().size() + 1) {
    const std::string_view part = text.substr(start, text.find(separator, start) - start);
    parts.push_back(part);
  }
  return parts;
}

LAKEKIT_INLINE std::string join(std::span<const std::string> parts, Label separator) {
  std::string out;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (index != 0) out += separator;
    out += parts[index];
  }
  return out;
}

LAKEKIT_INLINE std::optional<int64_t> parse_int(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

LAKEKIT_INLINE std::string zero_padded(uint64_t number, size_t width) {
  const std::string digits = concat(number);
  return digits.size() < width ? concat(std::string(width - digits.size(), '0'), digits) : digits;
}

LAKEKIT_INLINE std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    char32_t letter = 0;
    const size_t length = decode_utf8(text, letter);
    const std::string_view piece = text.substr(0, length == 0 ? 1 : length);
    const bool reorders = (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
    if (letter == '\n' || letter == '\r' || letter == '\t') {
      out += letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : "\\t";
    } else if (length == 0 || letter < 0x20 || (letter >= 0x7f && letter < 0xa0) || reorders) {
      for (const uint8_t& byte : as_bytes(piece)) out += concat("\\x", to_hex({&byte, 1}));
    } else {
      out += piece;
    }
    text.remove_prefix(piece.size());
  }
  return out;
}

LAKEKIT_INLINE std::string quote(std::string_view text) {
  size_t shown = 80;
  if (text.size() <= shown) return concat('\'', text, '\'');
  while (shown > 76 && (text[shown] & 0xc0) == 0x80) --shown;
  return concat('\'', text.substr(0, shown), "...'");
}

LAKEKIT_INLINE size_t decode_utf8(std::string_view text, char32_t& code_point) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) {
    code_point = lead;
    return 1;
  }
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t value = lead & (0x7f >> length);
  for (size_t index = 1; index < length; ++index) {
    if ((text[index] & 0xc0) != 0x80) return 0;
    value = (value << 6) | (text[index] & 0x3f);
  }
  const bool overlong = (length == 3 && value < 0x800) || (length == 4 && value < 0x10000);
  if (overlong || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) return 0;
  code_point = value;
  return length;
}

LAKEKIT_INLINE void append_utf8(std::string& out, char32_t code_point) {
  const int followers = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  constexpr uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(leads[followers] | (code_point >> (6 * followers)));
  for (int index = followers - 1; index >= 0; --index) {
    out += static_cast<char>(0x80 | ((code_point >> (6 * index)) & 0x3f));
  }
}

LAKEKIT_INLINE bool is_utf8(std::string_view text) {
  constexpr uint64_t high_bits = 0x8080808080808080;
  const char* at = text.data();
  const char* const end = at + text.size();
  while (at != end) {
    // ASCII goes by in words, and the first byte that is not is found without a branch for each.
    const auto word = [&](size_t index) { return load<uint64_t>(at + 8 * index); };
    while (end - at >= 32 && ((word(0) | word(1) | word(2) | word(3)) & high_bits) == 0) at += 32;
    if (end - at >= 32) {
      const auto marks = [&](size_t index) {
        return ((word(index) & high_bits) * 0x0002040810204081) >> 56 << 8 * index;
      };
      at += std::countr_zero(marks(0) | marks(1) | marks(2) | marks(3));
    }
    while (end - at >= 8 && (word(0) & high_bits) == 0) at += 8;
    while (at != end && (*at & 0x80) == 0) ++at;
    while (at != end && (*at & 0x80) != 0) {
      char32_t letter = 0;
      const bool two_bytes = end - at >= 2 && (load<uint16_t>(at) & 0xc0e0) == 0x80c0 && (*at & 0x1e) != 0;
      const size_t length = two_bytes ? 2 : decode_utf8({at, static_cast<size_t>(end - at)}, letter);
      if (length == 0) return false;
      at += length;
    }
  }
  return true;
}

LAKEKIT_INLINE std::string to_hex(Bytes bytes) {
  constexpr char digits[] = "0123456789abcdef";
  std::string out(bytes.size() * 2, '0');
  for (size_t index = 0; index < bytes.size(); ++index) {
    out[2 * index] = digits[bytes[index] >> 4];
    out[2 * index + 1] = digits[bytes[index] & 15];
  }
  return out;
}

LAKEKIT_INLINE int hex_digit(char letter) {
  if (letter >= '0' && letter <= '9') return letter - '0';
  const int lower = letter | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

LAKEKIT_INLINE void append_base64(std::string& out, Bytes bytes) {
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t left = bytes.size() - start;
    uint32_t group = 0;
    for (size_t index = 0; index < 3; ++index) group = (group << 8) | (index < left ? bytes[start + index] : 0);
    for (size_t index = 0; index < 4; ++index) {
      out += index <= left ? base64_digits[(group >> (18 - 6 * index)) & 63] : '=';
    }
  }
}

LAKEKIT_INLINE std::optional<std::string> decode_base64(std::string_view text) {
  if (text.size() % 4 == 0 && text.ends_with('=')) text.remove_suffix(text.ends_with("==") ? 2 : 1);
  if (text.size() % 4 == 1) return std::nullopt;
  uint8_t ranks[256] = {};  // from 1
  for (uint8_t digit = 0; digit < 64; ++digit) ranks[static_cast<uint8_t>(base64_digits[digit])] = digit + 1;
  std::string out;
  uint32_t pending = 0;
  int pending_bits = 0;
  for (const char letter : text) {
    const uint32_t rank = ranks[static_cast<uint8_t>(letter)];
    if (rank == 0) return std::nullopt;
    pending = (pending << 6) | (rank - 1);
    pending_bits += 6;
    if (pending_bits >= 8) {
      pending_bits -= 8;
      out += static_cast<char>(pending >> pending_bits);
    }
  }
  return out;
}

LAKEKIT_INLINE std::string percent_encode(std::string_view text, Label keep) {
  constexpr char digits[] = "0123456789ABCDEF";
  std::string out;
  for (const char letter : text) {
    const int lower = letter | 0x20;
    const bool alphanumeric = (letter >= '0' && letter <= '9') || (lower >= 'a' && lower <= 'z');
    if (alphanumeric || keep.find(letter) != std::string_view::npos) {
      out += letter;
    } else {
      out += {'%', digits[(letter >> 4) & 15], digits[letter & 15]};
    }
  }
  return out;
}

LAKEKIT_INLINE std::string percent_decode(std::string_view text) {
  std::string out;
  for (size_t mark = text.find('%'); mark != std::string_view::npos; mark = text.find('%')) {
    const bool escape = mark + 2 < text.size() && hex_digit(text[mark + 1]) >= 0 && hex_digit(text[mark + 2]) >= 0;
    out += text.substr(0, mark);
    out += escape ? static_cast<char>(hex_digit(text[mark + 1]) * 16 + hex_digit(text[mark + 2])) : '%';
    text.remove_prefix(mark + (escape ? 3 : 1));
  }
  out += text;
  return out;
}

}  // namespace lakekit::detail
