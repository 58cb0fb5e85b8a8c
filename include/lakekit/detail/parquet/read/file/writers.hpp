// What is known about the programs that write Parquet files.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// Major and minor. A part that is missing is 0.
using Release = std::array<int64_t, 2>;
Release parse_release(std::string_view text);

/// Marks the leaves whose bounds or null counts the program in `created_by` is known to get wrong.
void doubt_statistics(std::string_view created_by, std::span<Leaf> leaves);

}  // namespace lakekit::detail::pq_read
