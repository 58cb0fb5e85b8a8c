// Rows of columns to and from JSON, so that checkpoints share the commits' code for all but `add`.
#pragma once

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"

namespace lakekit::detail::snapshot {

/// Null fields of a struct are left out; binaries and variants become null.
void write_row(json::Writer& writer, const Column& column, size_t row);
/// What is missing, or does not fit the builder's type, becomes null.
void append_node(ColumnBuilder& builder, const json::Node& node);

}  // namespace lakekit::detail::snapshot
