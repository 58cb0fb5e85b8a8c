// Single values as text.
#pragma once

#include <string>

#include "lakekit/api/text/output.hpp"

namespace lakekit::detail {

/// Appends one value as JSON.
Status append_json_value(std::string& out, const Column& column, size_t row);
/// Appends one value as CSV shows it, without quoting; nothing for a null.
Status append_cell(std::string& out, const Column& column, size_t row);

}  // namespace lakekit::detail
