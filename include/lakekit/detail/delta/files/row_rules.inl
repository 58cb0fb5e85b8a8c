// Checking NOT NULL and UTF-8.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/files/row_rules.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Error row_error(const BatchSource* source, size_t row, std::string_view cause) {
  const std::string place = source ? source->place_of(row) : std::string();
  const Error error(Errc::invalid_data, cause);
  return place.empty() ? error : error.at(place);
}

/// For a string column with rows and no dictionary.
inline bool all_utf8(const Column& column) {
  const int32_t* offsets = column.offsets.as<int32_t>();
  const int32_t end = offsets[column.length];
  const char* bytes = column.values.as<char>();
  bool splits_character = false;  // two broken strings can join into a sound one
  for (size_t row = 1; row < column.length && offsets[row] < end; ++row) {
    splits_character |= (bytes[offsets[row]] & 0xc0) == 0x80;
  }
  return !splits_character && is_utf8({bytes + offsets[0], static_cast<size_t>(end - offsets[0])});
}

/// False if no row can break the field's NOT NULL or hold a string that is not UTF-8, at any depth.
inline bool may_hold_fault(const Field& field, const Column& column) {
  if (!field.nullable && column.null_count != 0) return true;
  if (field.type.id() == TypeId::string && column.dictionary) {
    // Every batch comes with the whole dictionary, so a large one is cheaper to check by the rows that use it.
    return column.dictionary->values.size() > 64 * column.length || may_hold_fault(field, *column.dictionary);
  }
  if (field.type.id() == TypeId::string && column.length != 0) return !all_utf8(column);
  for (size_t child = 0; child < column.children.size(); ++child) {
    if (may_hold_fault(field.type.fields()[child], column.children[child])) return true;
  }
  return false;
}

/// What is wrong with one row, after the field's dotted name; empty if nothing is.
inline std::string fault_at(const Field& field, const Column& column, size_t row) {
  if (column.is_null(row)) return field.nullable ? "" : concat(field.name, "' is NOT NULL, and the row has no value");
  if (field.type.id() == TypeId::string && !is_utf8(column.bytes_at(row))) {
    return concat(field.name, "' holds text that is not UTF-8; convert it, or store it as binary");
  }
  const auto [begin, end] = child_rows(column, row);
  for (size_t child = 0; child < column.children.size(); ++child) {
    for (size_t inner = begin; inner < end; ++inner) {
      const std::string fault = fault_at(field.type.fields()[child], column.children[child], inner);
      if (!fault.empty()) return concat(field.name, '.', fault);
    }
  }
  return {};
}

LAKEKIT_INLINE Status check_column(const Field& field, const Column& column, bool partitions,
                                   const BatchSource* source) {
  if (may_hold_fault(field, column)) {
    for (size_t row = 0; row < column.length; ++row) {
      const std::string fault = fault_at(field, column, row);
      if (!fault.empty()) return row_error(source, row, concat("column '", fault));
    }
  }
  const bool binary = field.type.id() == TypeId::binary;
  if (!partitions || (field.nullable && !binary) || field.type.layout() != Layout::bytes) return {};
  for (size_t row = 0; row < column.length; ++row) {
    if (column.is_null(row)) continue;
    if (binary && !is_utf8(column.bytes_at(row))) {
      return row_error(source, row,
                       concat("column ", quote(field.name), " holds bytes that are not UTF-8, which the log cannot ",
                              "keep as a partition value; partition by another column"));
    }
    if (field.nullable || !column.bytes_at(row).empty()) continue;
    return row_error(source, row,
                     concat("column ", quote(field.name), " is NOT NULL, and an empty partition value reads as null"));
  }
  return {};
}

LAKEKIT_INLINE Status check_values(const Definition& table, const Batch& rows, const BatchSource* source) {
  for (size_t index = 0; index < table.schema.size(); ++index) {
    LAKEKIT_CHECK(check_column(table.schema[index], rows.columns[index], table.is_partition_field(index), source));
  }
  return {};
}

}  // namespace lakekit::detail::delta
