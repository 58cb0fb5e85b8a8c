// Reading and writing numbers whatever their layout, so that callers need no loop for each type.
#pragma once

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail {

/// A row of a boolean, integer, decimal (unscaled), date, time or timestamp column.
Int128 integer_at(const Column& column, size_t row);
/// A row of a float column.
inline double real_at(const Column& column, size_t row) {
  return column.type.layout() == Layout::float32 ? column.values.as<float>()[row] : column.values.as<double>()[row];
}

/// The order of `compare`, for two floats.
template <std::floating_point T>
int compare_reals(T a, T b) {
  if (is_not_a_number(a) || is_not_a_number(b)) return (is_not_a_number(a)) - (is_not_a_number(b));
  return (a > b) - (a < b);
}

/// True if every value of the layout is an integer that fits int64.
constexpr bool fits_int64(Layout layout) {
  return layout >= Layout::int8 && layout <= Layout::uint32;
}
/// The values of a column whose layout `fits_int64`, as int64. Shares them if they are.
Result<Buffer> as_int64(const Column& column);

/// The least and greatest of what `integer_at` gives for a type.
struct IntegerRange {
  Int128 low;
  Int128 high;

  bool holds(Int128 number) const { return low <= number && number <= high; }
};
IntegerRange range_of(const Type& type);

/// A bitmap of `count` equal bits, padded with zeros to whole 64-bit words.
Result<Buffer> make_bitmap(size_t count, bool value);
/// A column of a `bits`, numeric or `fixed` type with the length and nulls of `shape`, and zeros for values.
Result<Column> zeros_like(const Column& shape, const Type& type);
/// Sets a row of what `zeros_like` made. The number is in range.
void store_integer(Column& column, size_t row, Int128 number);
void store_real(Column& column, size_t row, double number);

/// `column`, null also where the bit in `keep` is clear. Null `keep` changes nothing.
Result<Column> null_unless(Column column, const uint8_t* keep);

}  // namespace lakekit::detail
