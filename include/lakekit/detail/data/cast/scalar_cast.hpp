// Converting the rows of a column to a type of fixed width.
#pragma once

#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit::detail::casting {

/// Converts from one flat column into one that `zeros_like` made.
class ScalarCast {
 public:
  ScalarCast(const Column& from, Column& to, CastMode mode);

  /// Converts all rows at once if the types allow it and every value fits. Otherwise use `convert` on each.
  Result<bool> convert_all();
  /// False if the value, which is not null, does not fit.
  bool convert(size_t row);

 private:
  bool from_integer(size_t row, Int128 number);
  bool from_real(size_t row, double number);
  bool from_text(size_t row, std::string_view text);
  bool from_bytes(size_t row, std::string_view bytes);
  bool to_real(size_t row, Int128 number);
  bool put(size_t row, Int128 number);

  const Column& from_;
  Column& to_;
  CastMode mode_;
  IntegerRange range_;
  // Between integral types the result is `number * multiplier_ / divisor_`, and one of the two is 1.
  Int128 multiplier_ = 1;
  Int128 divisor_ = 1;
};

}  // namespace lakekit::detail::casting
