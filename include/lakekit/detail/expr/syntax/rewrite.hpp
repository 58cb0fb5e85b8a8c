// Looking into expressions, and changing them, before they are bound.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/data/column.hpp"
#include "lakekit/api/query/expr.hpp"

namespace lakekit::detail {

/// `subject IN (values)` for a long list: a column of the subject's type, ascending and without nulls.
Expr in_sorted(const Expr& subject, Column values);

/// Settles what only a schema can: `col("a.b")` becomes a field, and a duration a count of its column's unit. What the
/// schema does not explain is left for binding to refuse.
Expr resolve_against(const Expr& expression, const Schema& schema);

/// Each column it names, as spelled, with the struct fields taken from it: `a.b > c` gives {a, b} and {c}.
std::vector<std::vector<std::string>> referenced_paths(const Expr& expression);

/// With each top-level column replaced by what `replacement` gives for its name: another column, or a partition's
/// value. `std::nullopt` keeps it.
Expr substitute_columns(const Expr& expression,
                        const std::function<std::optional<Expr>(std::string_view name)>& replacement);

}  // namespace lakekit::detail
