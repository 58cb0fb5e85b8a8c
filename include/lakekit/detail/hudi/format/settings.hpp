// A table's `hoodie.properties`.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::hudi {

/// Reads Java's `.properties` syntax.
Properties parse_properties(std::string_view text);

struct Settings {
  Properties properties = {};
  int table_version = 0;
  bool merge_on_read = false;
  bool has_meta_fields = true;
  bool drops_partition_columns = false;
  /// The folder names are the values of the partition fields, and not something derived from them.
  bool folders_hold_values = false;
  std::vector<std::string> key = {};
  std::vector<std::string> ordering = {};  ///< None under commit-time ordering.
  std::vector<std::string> partition_fields = {};
  std::string timeline_folder = {};
  /// The setting that asks for a way of merging that we lack; empty if there is none.
  std::string unknown_merging = {};

  /// Empty if it is not set.
  std::string_view get(std::string_view name) const;
};

/// Refuses the versions and layouts that cannot be read.
Result<Settings> load_settings(Storage& storage, std::string_view root);

}  // namespace lakekit::detail::hudi
