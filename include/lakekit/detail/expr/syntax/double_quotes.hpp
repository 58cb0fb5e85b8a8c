// `"Status"` is a string to Spark, and a column to DuckDB, deltalake and standard SQL.
#pragma once

#include "lakekit/detail/expr/functions/node.hpp"

namespace lakekit::detail::expr {

/// Refuses a string in double quotes that may be meant as a column: `schema` has one of that name, or it is in a test
/// that names no column, and so would hold for every row or for none.
Status check_double_quotes(const Node& node, const Schema& schema);

}  // namespace lakekit::detail::expr
