// Single values as text.
#pragma once

#include <functional>
#include <string>

#include "lakekit/api/text/output.hpp"

namespace lakekit::detail {

/// Appends one value as JSON.
Status append_json_value(std::string& out, const Column& column, size_t row);
/// Appends one value as CSV shows it, without quoting; nothing for a null.
Status append_cell(std::string& out, const Column& column, size_t row);

/// Takes the text so far out of the string. Text can be many times the size of its batch, so it goes out in parts.
using Drain = std::function<Status()>;

/// `append_csv_header` and `append_csv`, with any delimiter.
void append_delimited_header(std::string& out, const Schema& schema, char delimiter);
Status append_delimited(std::string& out, const Batch& batch, char delimiter, const Drain& drain = nullptr);
/// `append_jsonl`.
Status append_objects(std::string& out, const Batch& batch, const Drain& drain = nullptr);

}  // namespace lakekit::detail
