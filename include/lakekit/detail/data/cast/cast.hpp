// Checked conversions between types.
#pragma once

#include <optional>

#include "lakekit/api/data/column.hpp"

namespace lakekit::detail {

/// What a conversion may lose. In every mode a value out of range fails, a float becomes the nearest float, and a time
/// is floored to a coarser unit.
enum class CastMode : uint8_t {
  exact,    ///< For storing: 1.5 does not fit an integer, nor 1.234 a decimal(9,2), nor noon a date.
  sql,      ///< CAST: 1.5 becomes 1, 1.235 becomes 1.24, a timestamp becomes its day.
  or_null,  ///< TRY_CAST: as `sql`, and a value that fails becomes null.
};

/// Refuses pairs of types that no value converts between. Struct fields are matched by name; `to` may add nullable
/// ones, and may not drop any.
Status check_cast(const Type& from, const Type& to, CastMode mode = CastMode::exact);

/// `column` as `to`, sharing its buffers if they need no change. A value that does not fit is `Errc::invalid_data`,
/// and its row goes to `failed_row`. Nullability is not checked.
Result<Column> cast(const Column& column, const Type& to, CastMode mode = CastMode::exact,
                    size_t* failed_row = nullptr);
Result<Value> cast(const Value& value, const Type& to, CastMode mode = CastMode::exact);

/// True if `to` is `from`, or holds every value of it in the same order: int to long, int to double, float to double,
/// a decimal with more room, a date to a timestamp without zone. Nested types are compared field by field.
bool widens_to(const Type& from, const Type& to);

/// The type in which SQL combines `a` and `b`, if there is one: long and float give double, date and timestamp give
/// timestamp, structs give the union of their fields. A string combines only with strings and binaries.
std::optional<Type> common_type(const Type& a, const Type& b);

/// The narrowest decimal that holds every value of an integer type; a decimal stays as it is.
Type as_decimal(const Type& type);

}  // namespace lakekit::detail
