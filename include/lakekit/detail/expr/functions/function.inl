// Calling a function on columns.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/expr/functions/function.hpp"

namespace lakekit::detail::expr {

LAKEKIT_INLINE Status Call::give_null() const {
  out.append_nulls();
  return {};
}

LAKEKIT_INLINE Status Call::give_text(std::string_view text) const {
  out.append_bytes(text);
  return {};
}

LAKEKIT_INLINE Status Call::give_real(double number) const {
  if (out.type().id() == TypeId::float32) {
    out.append_number(static_cast<float>(number));
  } else {
    out.append_number(number);
  }
  return {};
}

LAKEKIT_INLINE Status Call::give_integer(Int128 number) const {
  const Type& type = out.type();
  if (!range_of(type).holds(number)) {
    return fail(Errc::invalid_data, "overflow: the result does not fit ", type.to_string());
  }
  if (type.width() == 4) {
    out.append_number(static_cast<uint32_t>(number.low));
  } else if (type.width() == 8) {
    out.append_number(number.low);
  } else {
    out.append_value(Value::from_integer(type, number));
  }
  return {};
}

LAKEKIT_INLINE Status Call::give_row(const Column& column, size_t from) const {
  out.append_rows(column, from, 1);
  return {};
}

LAKEKIT_INLINE Result<Column> call_on_rows(const Function& function, std::span<const Column> arguments,
                                           const Type& result, size_t rows) {
  if (function.run_on_column && arguments[0].null_count != rows) {
    return function.run_on_column(arguments[0], function.variant);
  }
  ColumnBuilder out(result);
  Call call{.arguments = arguments, .out = out, .variant = function.variant};
  const auto is_null = [&](const Column& argument) { return argument.is_null(call.row); };
  for (; call.row < rows; ++call.row) {
    if (!function.has(Function::sees_nulls) && std::any_of(arguments.begin(), arguments.end(), is_null)) {
      out.append_nulls();
    } else {
      LAKEKIT_CHECK(function.run(call));
    }
  }
  return out.finish();
}

}  // namespace lakekit::detail::expr
