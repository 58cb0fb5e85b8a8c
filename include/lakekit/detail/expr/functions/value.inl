// Functions on numbers, arrays and maps.
#pragma once

#include <algorithm>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/functions/function.hpp"

namespace lakekit::detail::expr {
namespace values {

inline bool is_real(const Call& call) {
  return call.arguments[0].type.is_float();
}

inline Int128 unscaled(const Call& call) {
  return integer_at(call.arguments[0], call.row);
}

inline Status negative(const Call& call) {
  return is_real(call) ? call.give_real(-call.real(0)) : call.give_integer(-unscaled(call));
}

inline Status absolute(const Call& call) {
  if (is_real(call)) return call.give_real(std::fabs(call.real(0)));
  return call.give_integer(std::max(unscaled(call), -unscaled(call)));
}

/// `variant` is 1 for the ceiling.
inline Status whole(const Call& call) {
  if (is_real(call)) {
    const double rounded = call.variant == 1 ? std::ceil(call.real(0)) : std::floor(call.real(0));
    return call.give_integer(std::fabs(rounded) < 0x1p63 ? Int128(static_cast<int64_t>(rounded)) : power_of_ten(19));
  }
  const Division parts = divide(unscaled(call), power_of_ten(call.arguments[0].type.scale()));
  return call.give_integer(call.variant == 1 ? parts.quotient + (parts.remainder > 0)
                                             : parts.quotient - (parts.remainder < 0));
}

/// To a multiple of 10^`digits`, half up.
inline Int128 round_off(Int128 number, int64_t digits) {
  if (digits <= 0 || digits > 38) return digits <= 0 ? number : 0;
  const Int128 step = power_of_ten(static_cast<int>(digits));
  const Int128 rest = divide(number, step).remainder;
  const Int128 distance = std::max(rest, -rest);
  return number - rest + (distance < step - distance ? 0 : rest < 0 ? -step : step);
}

inline Status round(const Call& call) {
  const int64_t digits = call.size() > 1 ? call.integer(1) : 0;
  if (!is_real(call)) return call.give_integer(round_off(unscaled(call), call.arguments[0].type.scale() - digits));
  // It is the number as written that is rounded, so 2.675 gives 2.68.
  char text[max_scalar_text];
  const char* end = write_scalar(text, call.arguments[0], call.row);
  const auto scale = static_cast<int>(std::clamp<int64_t>(digits, 0, 38));
  Int128 number;
  double rounded = call.real(0);
  const Rounding toward_zero = rounded < 0 ? Rounding::ceiling : Rounding::floor;
  if (parse_decimal({text, end}, 38, scale, number, digits < 0 ? toward_zero : Rounding::half_up)) {
    end = write_decimal(text, round_off(number, -digits), scale);
    parse_real({text, end}, rounded);
  }
  return call.give_real(rounded);
}

inline Status positive_modulo(const Call& call) {
  const int64_t divisor = call.integer(1);
  if (divisor == 0) return fail(Errc::invalid_data, "division by zero");
  const int64_t rest = divisor == -1 ? 0 : call.integer(0) % divisor;
  return call.give_integer(rest < 0 && divisor > 0 ? rest + divisor : rest);
}

inline Status sign(const Call& call) {
  return call.give_real(call.real(0) > 0 ? 1 : call.real(0) < 0 ? -1 : call.real(0));
}

inline Status square_root(const Call& call) {
  return call.give_real(std::sqrt(call.real(0)));
}

inline Status power(const Call& call) {
  return call.give_real(std::pow(call.real(0), call.real(1)));
}

inline Status is_nan(const Call& call) {
  return call.give_integer(!call.arguments[0].is_null(call.row) && std::isnan(call.real(0)));
}

/// `variant` is 1 for the greatest. Nulls are skipped.
inline Status extreme(const Call& call) {
  const Column* best = &call.arguments[0];
  for (const Column& other : call.arguments) {
    if (other.is_null(call.row)) continue;
    const int order = compare_rows(other, call.row, *best, call.row);
    if (best->is_null(call.row) || (call.variant == 1 ? order > 0 : order < 0)) best = &other;
  }
  return call.give_row(*best, call.row);
}

/// The rows of its child column that make up the first argument.
struct Elements {
  size_t first;
  size_t end;

  explicit Elements(const Call& call)
      : first(call.arguments[0].offsets.as<uint32_t>()[call.row]),
        end(call.arguments[0].offsets.as<uint32_t>()[call.row + 1]) {}
  int64_t size() const { return static_cast<int64_t>(end - first); }

  /// The first that equals the second argument, or `end`.
  size_t find(const Column& among, const Call& call) const {
    size_t row = first;
    while (row < end && compare_rows(among, row, call.arguments[1], call.row) != 0) ++row;
    return row;
  }
};

inline Status size(const Call& call) {
  return call.give_integer(Elements(call).size());
}

/// `variant` is an array's first index. What is not there is null.
inline Status element(const Call& call) {
  const Elements elements(call);
  const Column& child = call.arguments[0].children[0];
  if (call.arguments[0].type.id() == TypeId::map) {
    const size_t row = elements.find(child.children[0], call);
    return row == elements.end ? call.give_null() : call.give_row(child.children[1], row);
  }
  const int64_t given = call.integer(1);
  const int64_t index = given < 0 && call.variant == 1 ? elements.size() + given : given - call.variant;
  if (index < 0 || index >= elements.size()) return call.give_null();
  return call.give_row(child, elements.first + static_cast<size_t>(index));
}

inline Status array_contains(const Call& call) {
  if (call.arguments[0].type.id() == TypeId::map) return fail(Errc::invalid_data, "expected an array, not a map");
  const Elements elements(call);
  const Column& child = call.arguments[0].children[0];
  if (elements.find(child, call) != elements.end) return call.give_integer(true);
  for (size_t row = elements.first; row < elements.end; ++row) {
    if (child.is_null(row)) return call.give_null();
  }
  return call.give_integer(false);
}

}  // namespace values

LAKEKIT_INLINE std::span<const Function> value_functions() {
  static constexpr Function functions[] = {
      {"negative", "m", 'a', values::negative, 0, Function::fallible},
      {"abs", "n", 'a', values::absolute, 0, Function::fallible},
      {"floor", "n", 'w', values::whole, 0, Function::fallible},
      {"ceil", "n", 'w', values::whole, 1, Function::fallible},
      {"ceiling", "n", 'w', values::whole, 1, Function::fallible},
      {"round", "n|i", 'r', values::round, 0, Function::fallible},
      {"pmod", "ll", 'l', values::positive_modulo, 0, Function::fallible},
      {"sign", "f", 'f', values::sign},
      {"sqrt", "f", 'f', values::square_root},
      {"pow", "ff", 'f', values::power},
      {"power", "ff", 'f', values::power},
      {"isnan", "f", 'b', values::is_nan, 0, Function::sees_nulls},
      {"least", "cc*", 'c', values::extreme, 0, Function::sees_nulls},
      {"greatest", "cc*", 'c', values::extreme, 1, Function::sees_nulls},
      {"size", "x", 'i', values::size},
      {"cardinality", "x", 'i', values::size},
      {"get", "xk", 'e', values::element},
      {"element_at", "xk", 'e', values::element, 1},
      {"array_contains", "xe", 'b', values::array_contains, 0, Function::fallible},
  };
  return functions;
}

}  // namespace lakekit::detail::expr
