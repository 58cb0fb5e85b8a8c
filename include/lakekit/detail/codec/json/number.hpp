// Numbers to and from text, exactly and whatever the locale. A tenth the size of <charconv>'s floating point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lakekit::detail {

/// Room that is enough for any `write_` function. They may scribble on all of it, and return the end of the text.
inline constexpr size_t max_scalar_text = 64;

char* write_unsigned(char* out, uint64_t number);
char* write_integer(char* out, int64_t number);
/// Exactly the last `width` digits.
char* write_digits(char* out, uint64_t number, int width);
/// The fewest digits that read back the same: `1.0`, `0.001`, `1e-7`, `1.5e300`, `NaN`, `-Infinity`.
char* write_real(char* out, double number);
char* write_real(char* out, float number);

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// All of `text` as an optional sign and digits. False if it is anything else, or out of range.
bool parse_integer(std::string_view text, int64_t& number);
/// All of `text`, correctly rounded: `-1.5`, `.5`, `1E3`, and `nan`, `inf` or `infinity` in any letter case.
/// False if it is anything else, or too large to be finite.
bool parse_real(std::string_view text, double& number);
bool parse_real(std::string_view text, float& number);

}  // namespace lakekit::detail
