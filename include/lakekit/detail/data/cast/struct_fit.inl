// Making a batch fit the struct that it is read into.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/data/struct_mapping.hpp"

namespace lakekit::detail::mapping {

inline Result<Column> fit_column(const Column& column, const Type& wanted);

inline Error null_without_optional() {
  return fail(Errc::invalid_data, "it holds a null; make the member a std::optional");
}

inline Result<Column> fit_member(const Column& structure, const Field& member) {
  const auto index = find_member(structure.type, member.name);
  if (!index && member.nullable) return repeat(Value::null(member.type), structure.length);
  if (!index) return fail(Errc::invalid_argument, "it is not among the columns read; make the member a std::optional");
  LAKEKIT_TRY(const Column field, field_of(structure, *index));
  if (!member.nullable && field.null_count > structure.null_count) return null_without_optional();
  return fit_column(field, member.type);
}

inline Result<Column> fit_column(const Column& column, const Type& wanted) {
  if (!wanted.is_nested() || column.type.layout() != wanted.layout()) return cast(column, wanted);
  Column fitted = column;
  fitted.type = wanted;
  fitted.children.clear();
  if (wanted.layout() == Layout::list) {
    const Field& element = wanted.fields()[0];
    if (!element.nullable && column.children[0].null_count != 0) return null_without_optional();
    LAKEKIT_TRY(fitted.children.emplace_back(), fit_column(column.children[0], element.type));
    return fitted;
  }
  for (const Field& member : wanted.fields()) {
    Result<Column> child = fit_member(column, member);
    if (!child) return child.error().at("column ", quote(member.name));
    fitted.children.push_back(*std::move(child));
  }
  return fitted;
}

LAKEKIT_INLINE Result<Column> fit(const Batch& batch, const Schema& wanted) {
  return fit_column({.type = batch.schema.as_type(), .length = batch.rows, .children = batch.columns},
                    wanted.as_type());
}

LAKEKIT_INLINE Status read_bytes(const Column& column, size_t row, void* place, size_t size) {
  const std::string_view bytes = column.bytes_at(row);
  const bool is_text = column.type.id() == TypeId::string;
  if (is_text ? bytes.size() > size : bytes.size() != size) {
    return fail(Errc::invalid_data, "a value of ", bytes.size(), " bytes does not fit an array of ", size);
  }
  if (is_text && bytes.find('\0') != std::string_view::npos) {
    return fail(Errc::invalid_data, quote(bytes), " holds a zero byte, where an array of char would end");
  }
  char* const first = static_cast<char*>(place);
  std::fill(std::copy(bytes.begin(), bytes.end(), first), first + size, '\0');
  return {};
}

LAKEKIT_INLINE Result<size_t> first_element(const Column& column, size_t row, size_t size) {
  const uint32_t* bounds = column.offsets.as<uint32_t>() + row;
  if (bounds[1] - bounds[0] == size) return size_t{bounds[0]};
  return fail(Errc::invalid_data, "a list of ", bounds[1] - bounds[0], " does not fit an array of ", size);
}

}  // namespace lakekit::detail::mapping
