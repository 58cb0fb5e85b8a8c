// From repetition and definition levels to validity bitmaps and list offsets.
#pragma once

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// The levels of the entries that a leaf has just read. Each array is padded.
struct Entries {
  const uint8_t* definitions = nullptr;  ///< A byte each; null if every entry has a value.
  const uint8_t* continuing = nullptr;   ///< A bit each, for a repetition level above 0; null outside lists.
  const uint8_t* repetitions = nullptr;  ///< A byte each; null unless lists lie within lists.
  size_t count = 0;
};

/// Sets a bit for each of the levels that is at least `least`, which is not 0. `bits` is padded.
void mark_levels(const uint8_t* levels, size_t count, uint8_t least, uint8_t* bits);

/// Sets the length, validity and null count of a node's column.
Status mark_rows(const Entries& entries, Levels levels, Column& out, Buffer& scratch);

/// Sets the offsets of a list node's column, whose length is set.
Status mark_lists(const Entries& entries, Levels levels, Column& out, Buffer& scratch);

/// Moves the `present` values at the front of a column to the rows that its validity marks.
Status spread_values(Column& column, size_t present);

}  // namespace lakekit::detail::pq_read
