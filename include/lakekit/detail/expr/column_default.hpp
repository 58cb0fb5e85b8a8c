// What a column holds in a row that leaves it out.
#pragma once

#include "lakekit/api/data/value.hpp"

namespace lakekit::detail {

/// The key of a column's metadata whose value is the SQL of its default.
inline constexpr const char* column_default_key = "CURRENT_DEFAULT";

/// Its default as of now, or a null of its type.
Result<Value> default_of(const Field& field);

}  // namespace lakekit::detail
