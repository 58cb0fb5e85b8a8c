// Writing batches as CSV and JSON Lines.
#pragma once

#include <string>

#include "lakekit/api/data/batch.hpp"

namespace lakekit {

/// Appends the line of column names.
void append_csv_header(std::string& out, const Schema& schema);
/// Appends a line for each row. A null is an empty field, an empty string is `""`, a binary is base64, and a nested
/// value is JSON. Fails only on a damaged variant.
Status append_csv(std::string& out, const Batch& batch);
/// Appends an object for each row, one to a line, with nulls written out. Fails only on a damaged variant.
Status append_jsonl(std::string& out, const Batch& batch);

}  // namespace lakekit
