// Checked arithmetic on columns.
#pragma once

#include <cmath>
#include <type_traits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::expr {

/// False on overflow and on division by zero.
inline bool calculate_integer(int64_t left, Op op, int64_t right, int64_t& result) {
  if (op == Op::add) return !add_overflows(left, right, &result);
  if (op == Op::subtract) return !subtract_overflows(left, right, &result);
  if (op == Op::multiply) return !multiply_overflows(left, right, &result);
  if (right == 0) return false;
  if (right == -1) return !multiply_overflows(left, op == Op::modulo ? 0 : -1, &result);
  result = op == Op::modulo ? left % right : left / right;
  return true;
}

inline double calculate_real(double left, Op op, double right) {
  if (op == Op::add) return left + right;
  if (op == Op::subtract) return left - right;
  if (op == Op::multiply) return left * right;
  return op == Op::modulo ? std::fmod(left, right) : left / right;
}

// Each of these returns the first row that failed, or the length.

/// Calls `loop` with `op`: as a constant for the operators that cost less than choosing between them would.
template <class Loop>
size_t with_operator(Op op, Loop loop) {
  if (op == Op::add) return loop(std::integral_constant<Op, Op::add>());
  if (op == Op::subtract) return loop(std::integral_constant<Op, Op::subtract>());
  if (op == Op::multiply) return loop(std::integral_constant<Op, Op::multiply>());
  return loop(op);
}

inline Result<size_t> calculate_integers(const Column& left, Op op, const Column& right, Column& out) {
  LAKEKIT_TRY(const Buffer left_wide, as_int64(left));
  LAKEKIT_TRY(const Buffer right_wide, as_int64(right));
  const size_t width = out.type.width();
  const auto high = static_cast<int64_t>(range_of(out.type).high.low);
  return with_operator(op, [&out, width, high, a = left_wide.as<int64_t>(), b = right_wide.as<int64_t>()](auto known) {
    uint8_t* const results = out.values.data();
    const size_t rows = out.length;
    for (size_t row = 0; row < rows; ++row) {
      int64_t result = 0;
      if (calculate_integer(a[row], known, b[row], result) && result <= high && result >= ~high) {
        // Little-endian, so the next row writes over the spare bytes, and the padding takes the last ones.
        store(results + row * width, result);
      } else if (!out.is_null(row)) {
        return row;
      }
    }
    return rows;
  });
}

inline size_t calculate_reals(const Column& left, Op op, const Column& right, Column& out) {
  const auto is_double = [](const Column& column) { return column.type.layout() == Layout::float64; };
  if (is_double(left) && is_double(right) && is_double(out)) {
    return with_operator(op, [&out, a = left.values.as<double>(), b = right.values.as<double>()](auto known) {
      double* const results = out.values.as<double>();
      for (size_t row = 0; row < out.length; ++row) {
        if (known >= Op::divide && b[row] == 0 && !out.is_null(row)) return row;
        results[row] = calculate_real(a[row], known, b[row]);
      }
      return out.length;
    });
  }
  for (size_t row = 0; row < out.length; ++row) {
    const double divisor = real_at(right, row);
    if (op < Op::divide || divisor != 0) {
      store_real(out, row, calculate_real(real_at(left, row), op, divisor));
    } else if (!out.is_null(row)) {
      return row;
    }
  }
  return out.length;
}

inline size_t calculate_decimals(const Column& left, Op op, const Column& right, Column& out) {
  const IntegerRange range = range_of(out.type);
  for (size_t row = 0; row < out.length; ++row) {
    if (out.is_null(row)) continue;
    const Int128 divisor = integer_at(right, row);
    if (op >= Op::divide && divisor == 0) return row;
    const auto result =
        calculate_decimal(integer_at(left, row), left.type.scale(), op, divisor, right.type.scale(), out.type.scale());
    if (!result || !range.holds(*result)) return row;
    store_integer(out, row, *result);
  }
  return out.length;
}

LAKEKIT_INLINE Result<Column> calculate(const Column& left, Op op, const Column& right, const Type& result) {
  LAKEKIT_TRY(Column out, zeros_like(left, result));
  LAKEKIT_TRY(out, null_unless(std::move(out), right.null_count != 0 ? right.validity.data() : nullptr));
  LAKEKIT_TRY(const size_t row, left.type.is_float()                ? calculate_reals(left, op, right, out)
                                : left.type.id() == TypeId::decimal ? calculate_decimals(left, op, right, out)
                                                                    : calculate_integers(left, op, right, out));
  if (row == out.length) return out;
  const Value operand = right.value_at(row);
  const std::string sum = concat(to_text(left.value_at(row)), ' ', symbol_of(op), ' ', to_text(operand));
  if (op >= Op::divide && (right.type.is_float() || operand.wide() == 0)) {
    return fail(Errc::invalid_data, "division by zero in ", sum, "; guard it with AND, CASE or nullif()");
  }
  return fail(Errc::invalid_data, "overflow: ", sum, " does not fit ", result.to_string(), "; CAST to a wider type");
}

}  // namespace lakekit::detail::expr
