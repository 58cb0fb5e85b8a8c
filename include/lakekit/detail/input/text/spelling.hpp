// Numbers, dates and nulls as people spell them.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/data/format/calendar.hpp"

namespace lakekit::detail::input {

/// Without white space and no-break spaces around it.
std::string_view trim_spaces(std::string_view text);
/// Empty, `NA`, `N/A`, `#N/A`, `NULL`, `None` or `\N`, in any letter case.
bool is_null_word(std::string_view trimmed);

/// A number, whatever its separators were.
struct Number {
  std::string_view plain = {};  ///< As `parse_real` reads it.
  size_t whole_digits = 0;
  size_t scale = 0;
  bool is_integer = false;    ///< Neither a fraction nor an exponent.
  bool is_real_only = false;  ///< With an exponent, or not finite.
  bool is_code = false;       ///< It may not be meant as a number: `007`, `(1)`, a telephone number.
  bool is_long = false;       ///< An integer too large to be sure of as a double.
  bool is_respelled = false;  ///< With separators, a decimal comma, a plus or a ledger's sign.
  bool is_shortest = false;   ///< No shorter text is the same number, but for a `.0`.
  size_t groups = 0;          ///< How many thousands separators it has,
  char separator = 0;         ///< and their first byte.
};

/// How much of a number a double keeps.
enum class Fit : uint8_t {
  same,       ///< It is printed as the same number.
  rendering,  ///< The text is a double that was printed with digits to spare, as `0.10000000000000001` is.
  rounded,
};

/// `real` is the double nearest to `number`.
Fit fit_in_double(const Number& number, double real);

/// Reads `-1234.5`, `1,234.5` or `1 234.5`; with `,` as the `mark`, `1.234,5`. `scratch` may hold the result.
bool read_number(std::string_view trimmed, char mark, std::string& scratch, Number& number);

/// Reads ISO 8601, `2024/01/31`, `31.01.2024`, `31 Jan 2024`, `January 31, 2024`, and in the given order `31/01/2024`
/// or `1-31-2024`; each with an optional time. With `short_years`, 69 is 1969 and 68 is 2068.
/// Dots mean that the day comes first, unless `order_given`.
bool read_moment(std::string_view trimmed, DateOrder order, bool short_years, DateTime& moment,
                 bool order_given = false);

/// PostgreSQL's `infinity` and `-infinity`, in the microseconds that its drivers give them, and in days.
inline constexpr int64_t infinite_future = 9'223'372'036'825'200'000;
inline constexpr int64_t infinite_past = -9'223'372'036'832'400'000;
inline constexpr CivilDate last_day = {5'877'611, 6, 21};
inline constexpr CivilDate first_day = {-5'877'611, 6, 22};

/// How the values of a column are read.
struct Reading {
  Type type = TypeId::string;
  char mark = '.';
  DateOrder order = DateOrder::detect;  ///< Unknown: only dates that need no order are read.
  bool inferred = false;                ///< Refuse what would have led to another type, though it could be converted.
  bool undecided = false;               ///< No value was seen: refuse all but null words.
  bool stated = false;                  ///< The caller gave the type for this very input.
  bool key = false;                     ///< Two texts must not become one value.
  bool order_given = false;
  bool plain_so_far = false;  ///< No number had separators, so what they mean has not been weighed.

  bool operator==(const Reading&) const = default;
};

enum class Outcome : uint8_t {
  value,
  altered,  ///< A value that has lost something, such as leading zeros, which calls for a remark.
  null,
  misfit,
};

/// Reads a value of a numeric layout into `out`, which has room for 16 bytes.
Outcome read_numeric(std::string_view text, const Reading& reading, void* out);
/// Reads a value of a type that is not nested; a binary is base64. After a misfit nothing is appended.
Outcome append_text(ColumnBuilder& builder, std::string_view text, const Reading& reading);

/// `--type 'column type'`.
std::string type_flag(std::string_view column, std::string_view type);
/// Why `text` does not fit `column`: "'x' is not a valid int". `settled` says whether no other reading could help.
std::string explain_misfit(std::string_view text, const Reading& reading, std::string_view column, bool& settled);
/// What became of a `text` that was altered.
std::string explain_altered(std::string_view text, const Reading& reading);

}  // namespace lakekit::detail::input
