// The suite's model of data: rows are JSON, in the spelling of `--format jsonl`. What a case expects is that JSON
// itself, so no reader of ours has a say in it.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/codec/json/node.hpp"

namespace lakekit::conformance {

using Json = detail::json::Node;
/// Each row is an object.
using Rows = std::vector<Json>;

/// From arrays in the schema's order, `[1, "a"], [2, null]`; with one column, from bare values.
Result<Rows> parse_rows(std::string_view text, const Schema& schema);
/// From JSON Lines.
Result<Rows> parse_lines(std::string_view text);
/// As JSON Lines with exactly the schema's columns; one that a row lacks is null.
std::string to_lines(const Rows& rows, const Schema& schema);

/// Strict about JSON kinds. A missing member is null. A map's entries stay in their order.
Result<Value> to_value(const Json& json, const Type& type);
Result<Batch> to_batch(const Rows& rows, const Schema& schema);

}  // namespace lakekit::conformance
