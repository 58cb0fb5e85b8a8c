// Delta's `schemaString`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lakekit/data/type.hpp"

namespace lakekit::detail::delta {

/// The column metadata that records type widening.
inline constexpr std::string_view type_changes_key = "delta.typeChanges";

/// Column metadata lands in `Field::metadata`; `Field::id` stays unset.
Result<Schema> parse_schema(std::string_view json);
/// A type that Delta lacks is an error: see `storable_schema`.
Result<std::string> schema_to_json(const Schema& schema);

/// `schema` with each type, at any depth, replaced by the Delta type that holds its values: unsigned integers widen,
/// timestamps are in microseconds, fixed binary is binary; UUIDs, times and the null type are strings. Annotations and
/// Parquet field ids go.
Schema storable_schema(const Schema& schema);

/// A column's metadata entry, if it is a JSON string: its text, without quotes and escapes.
std::optional<std::string> metadata_text(const Field& field, std::string_view key);

}  // namespace lakekit::detail::delta
