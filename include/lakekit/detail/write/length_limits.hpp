// The lengths of `char(n)` and `varchar(n)`, in tables that another engine made.
#pragma once

#include <utility>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit::detail::writing {

struct LengthLimit {
  std::vector<size_t> path = {};  ///< A column's position, then a child's for each level down to the string.
  int64_t characters = 0;
};

std::vector<LengthLimit> length_limits(const Schema& schema);

bool is_too_long(const Batch& rows, size_t row, const LengthLimit& limit);

}  // namespace lakekit::detail::writing
