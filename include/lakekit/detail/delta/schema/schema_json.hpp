// Delta's `schemaString`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::delta {

/// Keys of column metadata.
inline constexpr const char* type_changes_key = "delta.typeChanges";
inline constexpr const char* invariants_key = "delta.invariants";
inline constexpr const char* generation_key = "delta.generationExpression";
inline constexpr const char* default_key = "CURRENT_DEFAULT";
/// Spark stores `char(n)` and `varchar(n)` as strings, and here the column's type as it was declared.
inline constexpr const char* declared_type_key = "__CHAR_VARCHAR_TYPE_STRING";
/// Not stored as metadata: the JSON of a user-defined type, whose values are held as its storage type.
inline constexpr const char* user_type_key = "lakekit.userDefinedType";

/// Column metadata lands in `Field::metadata`; `Field::id` stays unset.
Result<Schema> parse_schema(std::string_view json);
/// A type that Delta lacks is an error: see `storable_schema`.
Result<std::string> schema_to_json(const Schema& schema);

/// True for `char(n)` and `varchar(n)`.
bool has_length(std::string_view type_name);

/// The name of a type that is not nested; empty if Delta lacks it.
std::string primitive_name(const Type& type);
/// The type with that name.
Result<Type> parse_primitive(std::string_view name);

/// `schema` with each type, at any depth, replaced by the Delta type that holds its values: unsigned integers widen,
/// timestamps are in microseconds, fixed binary is binary; UUIDs, times and the null type are strings. Annotations and
/// Parquet field ids go.
Schema storable_schema(const Schema& schema);

/// A column's metadata entry, if it is a JSON string: its text, without quotes and escapes.
std::optional<std::string> metadata_text(const Field& field, Label key);

}  // namespace lakekit::detail::delta
