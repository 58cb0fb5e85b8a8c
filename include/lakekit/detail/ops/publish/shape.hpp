// What a Delta table's columns, key and partitions become in Hudi.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::publishing {

/// In `hoodie.properties`, marks a table as ours. Its value is the version of what we store beside Hudi's own files.
inline constexpr std::string_view publisher_property = "lakekit.publisher";
inline constexpr std::string_view publisher_version = "1";

struct Shape {
  Schema schema = {};            ///< In the types that Hudi has, all nullable, and without the meta columns.
  std::vector<size_t> key = {};  ///< Positions in `schema`. None if keys are generated.
  std::vector<size_t> partition = {};
  std::string ordering = {};

  /// Refuses a name, a type, a key or a partition column that Hudi cannot hold.
  static Result<Shape> of(const delta::Definition& table, bool with_key);

  Schema key_schema() const;
  /// The meta columns, then `schema`.
  Schema file_schema() const;
  std::string avro_schema(std::string_view table_name) const;
  /// The content of `hoodie.properties`.
  std::string properties(std::string_view table_name) const;

  /// Refuses a target whose key, ordering or partitions are others.
  Status check_same_layout(const Properties& properties) const;
  /// Refuses all but new columns, at any depth.
  Status check_extends(std::string_view avro_schema) const;

  /// Appends the record key of a row of `schema`, as Hudi's key generators spell it.
  void append_key(std::string& out, const Batch& rows, size_t row) const;
  /// The folder for these values of the partition columns.
  std::string partition_path(std::span<const Value> values) const;
};

/// A name for `hoodie.table.name`, made from the table's path.
std::string table_name_of(std::string_view path);

}  // namespace lakekit::detail::publishing
