// Turning one column of CSV fields into values.
#pragma once

#include <span>
#include <string>

#include "lakekit/detail/input/csv/splitter.hpp"
#include "lakekit/detail/input/text/spelling.hpp"

namespace lakekit::detail::csv {

/// The fields of one column. The text is followed by at least 32 bytes that may be read.
struct Fields {
  const char* text;
  const Cell* first;
  size_t stride;
  size_t rows;
  std::span<const std::string> nulls;  ///< Unquoted texts that mean null.
  Dialect dialect;
  size_t* altered;  ///< Is lowered to the first row whose value is `Outcome::altered`.

  Cell operator[](size_t row) const { return first[row * stride]; }
  bool is_null(Cell cell) const;
};

/// Refills `column`, reusing its memory. Returns the first row that does not fit `reading`, or else `fields.rows`.
Result<size_t> read_column(const Fields& fields, const input::Reading& reading, Column& column);

}  // namespace lakekit::detail::csv
