// The record of a table's latest health events.
//
// It is text: a heading with the version, then a line for each event, oldest first, with tabs between the time in
// microseconds, the rows, the kind, the path and the message.
#pragma once

#include "lakekit/api/table/health.hpp"
#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::delta {

/// In the table's folder. `_` hides it from every engine.
inline constexpr std::string_view health_record_name = "_lakekit_health";

/// Calls `callback`, if there is one, and then keeps the event in the record, if that can be written. An unset time
/// becomes now, and an empty path the table's.
///
/// An event that differs from a recorded one only in the numbers of its message takes that one's place, and their rows
/// add up. Without rows, it is written at most once an hour.
void report_health(const TableLocation& table, const HealthCallback& callback, HealthEvent event);

/// Reports each `lakekit.*` name in `configuration` that means nothing.
void report_unknown_properties(const TableLocation& table, const HealthCallback& callback,
                               const Properties& configuration);

}  // namespace lakekit::detail::delta
