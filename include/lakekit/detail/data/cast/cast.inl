// Converting whole columns, nested ones included.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/scalar_cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {
namespace casting {

LAKEKIT_DETAIL_COLD inline Error misfit(const Column& column, size_t row, const Type& to, size_t& failed_row) {
  failed_row = row;
  const std::string text = to_text(column.value_at(row));
  if (column.type.is_numeric()) return fail(Errc::invalid_data, text, " does not fit ", to.to_string());
  return fail(Errc::invalid_data, quote(text), " is not a valid ", to.to_string());
}

inline Result<Column> to_fixed_width(const Column& column, const Type& to, CastMode mode, size_t& failed_row) {
  LAKEKIT_TRY(Column out, zeros_like(column, to));
  ScalarCast scalar(column, out, mode);
  LAKEKIT_TRY(const bool done, scalar.convert_all());
  if (done) return out;
  LAKEKIT_TRY(Buffer fitting, make_bitmap(column.length, true));
  for (size_t row = 0; row < column.length; ++row) {
    if (column.is_null(row) || scalar.convert(row)) continue;
    if (mode != CastMode::or_null) return misfit(column, row, to, failed_row);
    set_bit(fitting.data(), row, false);
  }
  return null_unless(std::move(out), mode == CastMode::or_null ? fitting.data() : nullptr);
}

/// Spark's spelling of a timestamp: `2024-01-31 08:15:00.25`.
inline std::string_view as_sql_timestamp(char* text, char* end) {
  std::string_view spelled(text, static_cast<size_t>(end - text));
  std::replace(text, end, 'T', ' ');
  spelled = spelled.substr(0, spelled.find_last_not_of("0Z") + 1);
  return spelled.substr(0, spelled.size() - (spelled.back() == '.'));
}

inline Result<Column> to_bytes(const Column& column, const Type& to, CastMode mode, size_t& failed_row) {
  const bool to_string = to.id() == TypeId::string;
  const bool spell = to_string && has_short_text(column.type);
  ColumnBuilder out(to);
  char text[max_scalar_text];
  for (size_t row = 0; row < column.length; ++row) {
    if (column.is_null(row)) {
      out.append_nulls();
    } else if (spell) {
      char* end = write_scalar(text, column, row);
      const bool sql_timestamp = mode != CastMode::exact && column.type.is_timestamp();
      out.append_bytes(sql_timestamp ? as_sql_timestamp(text, end)
                                     : std::string_view(text, static_cast<size_t>(end - text)));
    } else if (!to_string || is_utf8(column.bytes_at(row))) {
      out.append_bytes(column.bytes_at(row));
    } else if (mode == CastMode::or_null) {
      out.append_nulls();
    } else {
      return misfit(column, row, to, failed_row);
    }
  }
  return out.finish();
}

inline Result<Column> convert(const Column& column, const Type& to, CastMode mode, size_t& failed_row);

inline Result<Column> to_struct(const Column& column, const Type& to, CastMode mode, size_t& failed_row) {
  Column out{.type = to, .length = column.length, .null_count = column.null_count, .validity = column.validity};
  for (const Field& field : to.fields()) {
    const auto match = find_member(column.type, field.name);
    LAKEKIT_TRY(const Column child, match ? field_of(column, *match) : repeat(Value(), column.length));
    auto converted = convert(child, field.type, mode, failed_row);
    if (!converted) return converted.error().at("field '", field.name, "'");
    out.children.push_back(*std::move(converted));
  }
  return out;
}

inline Result<Column> to_list(Column list, const Type& to, CastMode mode, size_t& failed_row) {
  const int32_t* offsets = list.offsets.as<int32_t>();
  if (offsets[0] != 0 || static_cast<size_t>(offsets[list.length]) != list.children[0].length) {
    ColumnBuilder compact(list.type);  // elements that no row owns must not fail the cast
    compact.append_rows(list, 0, list.length);
    LAKEKIT_TRY(list, compact.finish());
    offsets = list.offsets.as<int32_t>();
  }
  auto elements = convert(list.children[0], to.fields()[0].type, mode, failed_row);
  if (!elements) {
    const int32_t* after = std::upper_bound(offsets, offsets + list.length, static_cast<int32_t>(failed_row));
    failed_row = static_cast<size_t>(after - offsets) - 1;
    return elements;
  }
  list.type = to;
  list.children[0] = *std::move(elements);
  return list;
}

inline Result<Column> convert(const Column& column, const Type& to, CastMode mode, size_t& failed_row) {
  if (column.type == to) return column;
  if (column.null_count == column.length) return repeat(Value::null(to), column.length);
  switch (to.layout()) {
    case Layout::structure:
      return to_struct(column, to, mode, failed_row);
    case Layout::list:
      return to_list(column, to, mode, failed_row);
    case Layout::bytes:
      return to_bytes(column, to, mode, failed_row);
    default:
      return to_fixed_width(column, to, mode, failed_row);
  }
}

}  // namespace casting

LAKEKIT_INLINE Result<Column> cast(const Column& column, const Type& to, CastMode mode, size_t* failed_row) {
  LAKEKIT_CHECK(check_cast(column.type, to, mode));
  size_t row = 0;
  return casting::convert(column, to, mode, failed_row ? *failed_row : row);
}

LAKEKIT_INLINE Result<Value> cast(const Value& value, const Type& to, CastMode mode) {
  if (value.type() == to) return value;
  LAKEKIT_TRY(const Column one, repeat(value, 1));
  LAKEKIT_TRY(const Column converted, cast(one, to, mode));
  return converted.value_at(0);
}

}  // namespace lakekit::detail
