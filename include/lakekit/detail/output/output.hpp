// Single values as text.
#pragma once

#include <string>

#include "lakekit/api/text/output.hpp"

namespace lakekit::detail {

/// Appends one value as JSON.
Status append_json_value(std::string& out, const Column& column, size_t row);
/// Appends one value as CSV shows it, without quoting; nothing for a null.
Status append_cell(std::string& out, const Column& column, size_t row);

/// `append_csv_header` and `append_csv`, with any delimiter.
void append_delimited_header(std::string& out, const Schema& schema, char delimiter);
Status append_delimited(std::string& out, const Batch& batch, char delimiter);

}  // namespace lakekit::detail
