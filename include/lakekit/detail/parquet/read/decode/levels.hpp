// From repetition and definition levels to validity bitmaps and list offsets.
#pragma once

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// The levels of the entries that a leaf has just read. Where a leaf's greatest level is 0, they are null.
struct Entries {
  const uint8_t* definitions = nullptr;
  const uint8_t* repetitions = nullptr;
  size_t count = 0;
};

/// How many of the levels equal `greatest`. One above it is an error.
Result<size_t> count_greatest(const uint8_t* levels, size_t count, uint8_t greatest);

/// Sets the length, validity and null count of a node's column.
Status mark_rows(const Entries& entries, Levels levels, Column& out, Buffer& scratch);

/// Sets the offsets of a list node's column.
Status mark_lists(const Entries& entries, Levels levels, Column& out);

/// Moves the `present` values at the front of a column to the rows that its validity marks.
Status spread_values(Column& column, size_t present);

}  // namespace lakekit::detail::pq_read
