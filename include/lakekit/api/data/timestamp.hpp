// Instants as people write them.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/core/units.hpp"

namespace lakekit {

/// Reads ISO 8601: `2024-01-31`, `2024-01-31 08:15`, `2024-01-31T08:15:00.25+01:00`. UTC unless it carries an offset.
Result<Timestamp> parse_timestamp(std::string_view text);
/// `2024-01-31T08:15:00.250000Z`.
std::string format_timestamp(Timestamp at);

}  // namespace lakekit
