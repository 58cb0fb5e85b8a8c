// Durations, which Parquet and Delta hold as plain integers. Their unit is kept in the metadata of their column.
#pragma once

#include <string_view>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail {

/// The value is `"s"`, `"ms"`, `"us"` or `"ns"`. For a field within a column, the column has this key followed by a dot
/// and the name of each struct field or map part on the way.
inline constexpr std::string_view duration_unit_key = "lakekit.durationUnit";

/// Gives `field` the units that only `other` states, and refuses one that the two state differently.
Status share_duration_units(Field& field, const Field& other);

}  // namespace lakekit::detail
