// Operators on whole columns. Operands are of one length, and of one type unless a function says otherwise.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "lakekit/detail/expr/functions/node.hpp"

namespace lakekit::detail::expr {

/// A boolean column's rows that are true, and that are false, 64 at a time.
struct TruthWord {
  uint64_t yes = 0;
  uint64_t no = 0;
};
TruthWord truth_word(const Column& test, size_t word);

/// A column's rows that are not null, 64 at a time.
uint64_t valid_word(const Column& column, size_t word);

/// Sets each bit of a boolean column that `zeros_like` made to `test(row)`, null rows included.
template <class Test>
void fill_answers(Column& answers, Test test) {
  for (size_t start = 0; start < answers.length; start += 64) {
    uint64_t word = 0;
    // From the top down, since a shift by one is cheaper than a shift by a variable.
    for (size_t row = std::min(start + 64, answers.length); row-- > start;) word = 2 * word + test(row);
    answers.values.as<uint64_t>()[start / 64] = word;
  }
}

/// Null where `column` is. `literal` is not null.
Result<Column> compare_with(const Column& column, Op op, const Value& literal);
/// Null where either side is, except for `Op::null_safe_equal`.
Result<Column> compare_columns(const Column& left, Op op, const Column& right);

/// The first row of `set`, which ascends, that is not less than a row of `column`.
size_t lower_bound_in(const Column& set, const Column& column, size_t row);
Result<Column> is_in(const Column& column, const Column& set);

/// `%` is any text, `_` any one character, and a backslash makes the next one plain.
bool matches_like(std::string_view text, std::string_view pattern);
/// `matches_like` with a pattern for each row.
Result<Column> like_rows(const Column& text, const Column& patterns);
/// `matches_like` on a column without a dictionary.
Result<Column> like_pattern(const Column& text, std::string_view pattern);
/// The bytes in the UTF-8 character at `at`. A stray byte is a character.
size_t character_size(std::string_view text, size_t at);

/// Overflow and division by zero fail. Decimal operands may differ in type.
Result<Column> calculate(const Column& left, Op op, const Column& right, const Type& result);
/// The type that Spark gives to arithmetic on two decimals.
Type decimal_result(const Type& left, Op op, const Type& right);
/// Unscaled numbers in and out, rounded half up. Null on overflow. A divisor is not zero.
std::optional<Int128> calculate_decimal(Int128 left, int left_scale, Op op, Int128 right, int right_scale, int scale);

}  // namespace lakekit::detail::expr
