// One tight loop for each kind of column.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/input/csv/column_reader.hpp"
#include "lakekit/detail/input/jsonl/shape.hpp"
#include "lakekit/detail/input/text/fast_values.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::csv {

LAKEKIT_INLINE bool Fields::is_null(Cell cell) const {
  if (cell.size_and_flags == 0) return true;
  if (nulls.empty() || cell.is_quoted()) return false;
  return std::find(nulls.begin(), nulls.end(), input::trim_spaces({text + cell.begin, cell.size()})) != nulls.end();
}

inline Status start_column(Column& column, size_t rows) {
  column.null_count = 0;
  LAKEKIT_CHECK(column.validity.reset(bytes_for_bits(rows)));
  std::memset(column.validity.data(), 0xff, column.validity.size());
  return {};
}

inline void mark_null(Column& column, size_t row) {
  set_bit(column.validity.data(), row, false);
  ++column.null_count;
}

LAKEKIT_DETAIL_NOINLINE inline bool read_unusual(const Fields& fields, size_t row, const input::Reading& reading,
                                                 Column& column) {
  const Cell cell = fields[row];
  alignas(8) uint8_t value[16] = {};
  const input::Outcome outcome = fields.is_null(cell)
                                     ? input::Outcome::null
                                     : read_numeric({fields.text + cell.begin, cell.size()}, reading, value);
  const size_t width = reading.type.width();
  std::memcpy(column.values.data() + row * width, value, width);
  if (outcome == input::Outcome::null) mark_null(column, row);
  if (outcome == input::Outcome::altered) *fields.altered = std::min(*fields.altered, row);
  return outcome != input::Outcome::misfit;
}

template <class Fast>
size_t read_numbers(const Fields& fields, const input::Reading& reading, Column& column, Fast fast) {
  auto* out = column.values.as<typename Fast::Element>();
  const Fields local = fields;
  const bool has_null_words = !fields.nulls.empty();
  for (size_t row = 0; row < local.rows; ++row) {
    const Cell cell = local[row];
    const char* at = local.text + cell.begin;
    typename Fast::Element value;
    if (!(has_null_words && fields.is_null(cell)) && fast(at, at + cell.size(), value)) {
      out[row] = value;
    } else if (!read_unusual(fields, row, reading, column)) {
      return row;
    }
  }
  return local.rows;
}

inline size_t read_numeric_column(const Fields& fields, const input::Reading& reading, Column& column) {
  const Type& type = reading.type;
  const auto read = [&](auto fast) { return read_numbers(fields, reading, column, fast); };
  const auto read_plain = [&]<class Fast>(Fast fast) { return read(input::WholeField<Fast>{reading.mark, fast}); };
  if (type.id() == TypeId::int64) return read_plain(input::FastInteger<int64_t>());
  if (type.id() == TypeId::int32) return read_plain(input::FastInteger<int32_t>());
  if (type.id() == TypeId::int16) return read_plain(input::FastInteger<int16_t>());
  if (type.id() == TypeId::int8) return read_plain(input::FastInteger<int8_t>());
  if (reading.key && (type.is_float() || type.scale() != 0)) return read(input::NeverFast());
  if (type.id() == TypeId::float64) return read_plain(input::FastReal<double>{reading.stated});
  if (type.id() == TypeId::float32) return read_plain(input::FastReal<float>{true});
  if (type.id() == TypeId::date) return read(input::FastDate());
  if (type.is_timestamp() && type.unit() == TimeUnit::micros) return read(input::FastTimestamp());
  if (type.id() == TypeId::decimal && type.layout() == Layout::int64) {
    return read_plain(input::FastDecimal{type.scale(), power_of_ten(type.precision()).low});
  }
  return read(input::NeverFast());
}

inline Status read_strings(const Fields& given, Column& column) {
  const Fields fields = given;
  size_t total = 0;
  for (size_t row = 0; row < fields.rows; ++row) total += fields[row].size();
  LAKEKIT_CHECK(column.offsets.reset((fields.rows + 1) * sizeof(int32_t)));
  LAKEKIT_CHECK(column.values.reset(total));
  int32_t* offsets = column.offsets.as<int32_t>();
  char* const start = column.values.as<char>();
  char* out = start;
  std::string scratch;
  offsets[0] = 0;
  for (size_t row = 0; row < fields.rows; ++row) {
    const Cell cell = fields[row];
    if (cell.size_and_flags == 0 || (!fields.nulls.empty() && given.is_null(cell))) {
      mark_null(column, row);
    } else if ((cell.size_and_flags & Cell::escaped) == 0) {
      for (size_t done = 0; done < cell.size(); done += 32)
        std::memcpy(out + done, fields.text + cell.begin + done, 32);
      out += cell.size();
    } else {
      out += text_of(fields.text, cell, fields.dialect, scratch).copy(out, cell.size());
    }
    offsets[row + 1] = static_cast<int32_t>(out - start);
  }
  column.values.truncate(static_cast<size_t>(out - start));
  return {};
}

/// Nested values are JSON, as CSV output writes them.
inline Result<size_t> read_by_builder(const Fields& fields, const input::Reading& reading, Column& column) {
  column = {};
  ColumnBuilder builder(reading.type);
  jsonl::Shape shape = jsonl::Shape::declared("", reading.type);
  LAKEKIT_CHECK(shape.plan({}));
  json::Reader reader;
  std::string scratch;
  for (size_t row = 0; row < fields.rows; ++row) {
    const std::string_view text = text_of(fields.text, fields[row], fields.dialect, scratch);
    if (fields.is_null(fields[row]) || (reading.type.is_nested() && input::is_null_word(text))) {
      builder.append_nulls();
    } else if (reading.type.is_nested()) {
      reader.reset(text);
      jsonl::Misfit misfit;
      if (!shape.append(reader, builder, misfit) || !reader.finish()) return row;
    } else if (append_text(builder, text, reading) == input::Outcome::misfit) {
      return row;
    }
  }
  LAKEKIT_TRY(column, builder.finish());
  return fields.rows;
}

LAKEKIT_INLINE Result<size_t> read_column(const Fields& fields, const input::Reading& reading, Column& column) {
  const bool plain_string = reading.type.id() == TypeId::string && !reading.undecided;
  if (!plain_string && !is_numeric_layout(reading.type.layout())) return read_by_builder(fields, reading, column);
  column.type = reading.type;
  column.length = fields.rows;
  LAKEKIT_CHECK(start_column(column, fields.rows));
  if (plain_string) {
    LAKEKIT_CHECK(read_strings(fields, column));
    return fields.rows;
  }
  LAKEKIT_CHECK(column.values.reset(uint64_t{fields.rows} * reading.type.width()));
  return read_numeric_column(fields, reading, column);
}

}  // namespace lakekit::detail::csv
