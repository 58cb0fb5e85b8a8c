// The lengths of `char(n)` and `varchar(n)`, in tables that another engine made.
#pragma once

#include <utility>
#include <vector>

#include "lakekit/data/batch.hpp"

namespace lakekit::detail::table {

/// The rows of a nested column's children that belong to `row`, from `first` to before `second`.
inline std::pair<size_t, size_t> child_rows(const Column& column, size_t row) {
  if (column.type.layout() != Layout::list) return {row, row + 1};
  return {column.offsets.as<int32_t>()[row], column.offsets.as<int32_t>()[row + 1]};
}

struct LengthLimit {
  std::vector<size_t> path = {};  ///< A column's position, then a child's for each level down to the string.
  int64_t characters = 0;
};

std::vector<LengthLimit> length_limits(const Schema& schema);

bool is_too_long(const Batch& rows, size_t row, const LengthLimit& limit);

}  // namespace lakekit::detail::table
