// Checking columns that a caller made, before any kernel trusts them.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit::detail {
namespace validation {

inline Status require(bool holds, std::string_view fault) {
  return holds ? Status() : fail(Errc::invalid_argument, fault);
}

inline Status check_offsets(const Column& column, size_t limit) {
  LAKEKIT_CHECK(require(column.offsets.size() / 4 > column.length, "there are fewer offsets than rows"));
  const int32_t* offsets = column.offsets.as<int32_t>();
  bool ordered = offsets[0] >= 0;
  for (size_t row = 0; row < column.length; ++row) ordered &= offsets[row] <= offsets[row + 1];
  return require(ordered && static_cast<size_t>(offsets[column.length]) <= limit,
                 "the offsets are out of order or out of range");
}

inline Status check_dictionary(const Column& column) {
  const Column& dictionary = *column.dictionary;
  LAKEKIT_CHECK(require(column.type.layout() == Layout::bytes && dictionary.type.layout() == Layout::bytes &&
                            !dictionary.dictionary && dictionary.null_count == 0,
                        "a dictionary must be plain strings or binaries without nulls"));
  LAKEKIT_CHECK(validate(dictionary));
  LAKEKIT_CHECK(require(column.values.size() / 4 >= column.length, "there are fewer indices than rows"));
  bool in_range = true;
  for (size_t row = 0; row < column.length; ++row) in_range &= column.values.as<uint32_t>()[row] < dictionary.length;
  return require(in_range || column.null_count == column.length, "an index lies outside the dictionary");
}

inline Status check_columns(std::span<const Field> fields, std::span<const Column> columns,
                            std::optional<size_t> length) {
  LAKEKIT_CHECK(require(fields.size() == columns.size(), "the number of columns differs from the schema's"));
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    Status status = require(column.type == fields[index].type, "its type differs from the schema's");
    if (status) status = require(column.length == length.value_or(column.length), "it has the wrong number of rows");
    if (status) status = validate(column);
    if (!status) return status.error().at("column ", quote(fields[index].name));
  }
  return {};
}

}  // namespace validation

LAKEKIT_INLINE Status validate(const Column& column) {
  using namespace validation;
  if (column.type.layout() == Layout::none) return {};
  if (column.null_count != 0) {
    LAKEKIT_CHECK(require(column.validity.size() >= bytes_for_bits(column.length) &&
                              count_bits(column.validity.data(), column.length) + column.null_count == column.length,
                          "the validity bitmap disagrees with the null count"));
  }
  if (column.dictionary) return check_dictionary(column);
  switch (column.type.layout()) {
    case Layout::bits:
      return require(column.values.size() >= bytes_for_bits(column.length), "there are fewer values than rows");
    case Layout::bytes:
      return check_offsets(column, column.values.size());
    case Layout::structure:
      return check_columns(column.type.fields(), column.children, column.length);
    case Layout::list:
      LAKEKIT_CHECK(require(column.children.size() == 1, "a list needs one child"));
      LAKEKIT_CHECK(check_columns(column.type.fields(), column.children, std::nullopt));
      return check_offsets(column, column.children[0].length);
    default:
      return require(column.values.size() >= uint64_t{column.length} * column.type.width(),
                     "there are fewer values than rows");
  }
}

LAKEKIT_INLINE Status validate(const Batch& batch) {
  return validation::check_columns(batch.schema.fields(), batch.columns, batch.rows);
}

}  // namespace lakekit::detail
