// Dates and timestamps that Spark wrote in its legacy calendar, as it did up to version 2 and still does on request.
#pragma once

#include <span>
#include <string_view>

#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// Sets the calendar of each leaf from the footer's metadata.
void note_calendars(const pq::FileMetadata& metadata, std::span<Leaf> leaves);

/// True for the keys of that metadata. They are wrong for a copy of the rows, which is in the Gregorian calendar.
bool is_calendar_key(std::string_view key);

/// Moves values of a leaf in a hybrid calendar, as a column holds them, to the days that have the same names in ours.
Status to_gregorian(const Leaf& leaf, uint8_t* values, size_t count);

}  // namespace lakekit::detail::pq_read
