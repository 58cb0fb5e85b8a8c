// Column names in double quotes, which is how deltalake stores them in a table's rules. Spark takes them for strings.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail {

/// `sql` with backticks for the double quotes around a column of `schema`, spelt exactly, or a field after a dot.
std::string with_backticks(std::string_view sql, const Schema& schema);

}  // namespace lakekit::detail
