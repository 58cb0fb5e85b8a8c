// The parts of a text that are stored as integers or bytes, and how they are spelled again.
#pragma once

#include <cstdint>
#include <string_view>

namespace lakekit::detail::index {

/// No token is spelled with more characters.
inline constexpr size_t longest_token = 64;
inline constexpr size_t uuid_length = 36;
/// The most digits on either side of a number's point.
inline constexpr unsigned most_digits = 30;

/// `digits / 10^scale`, with exactly `scale` digits after the point and at least `width`, and one, before it.
struct Number {
  int64_t digits = 0;
  unsigned scale = 0;
  unsigned width = 0;
};

/// Each `match_` returns the length of the token that `text` starts with, or 0 if there is none.
/// `number.width` stays as it was if that spells the number, so that it seldom changes down a column.
size_t match_number(std::string_view text, Number& number);
/// Lower case only.
size_t match_uuid(std::string_view text, uint8_t* sixteen_bytes);
/// A date, which a time may follow, with up to six digits after its point.
size_t match_time(std::string_view text, int64_t& ticks);

/// Each returns the end of what it wrote.
char* spell_number(char* out, const Number& number);
char* spell_uuid(char* out, const uint8_t* sixteen_bytes);
/// `length` is what `match_time` returned.
char* spell_time(char* out, int64_t ticks, size_t length, char separator);

constexpr bool is_time_length(size_t length) {
  return length == 10 || length == 19 || (length >= 21 && length <= 26);
}

}  // namespace lakekit::detail::index
