// Values of any type as 64-bit numbers in the same order, which settle most comparisons.
#pragma once

#include "lakekit/api/data/column.hpp"

namespace lakekit::detail::ordering {

/// An int64 for each row. Of two rows that are not null, the one with the lower number is less under `compare`.
Result<Buffer> ranks_of(const Column& column);

/// True if rows with equal ranks are equal.
inline bool ranks_are_exact(const Type& type) {
  return type.layout() >= Layout::bits && type.layout() <= Layout::float64;
}

}  // namespace lakekit::detail::ordering
