// Telling the user about column names that Spark refuses.
#pragma once

#include <span>
#include <string>

#include "cli/call.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {

/// The first such name, at any depth, that `before` lacks; empty if there is none.
inline std::string new_name_that_spark_refuses(std::span<const Field> fields, std::span<const Field> before) {
  for (const Field& field : fields) {
    const std::optional<size_t> old =
        detail::find_field(before, field.name, static_cast<size_t>(&field - fields.data()));
    if (!old && field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos) return field.name;
    std::string inner =
        new_name_that_spark_refuses(field.type.fields(), old ? before[*old].type.fields() : std::span<const Field>());
    if (!inner.empty()) return inner;
  }
  return {};
}

inline bool maps_columns(const Snapshot& table) {
  const Properties properties = table.properties();
  const auto mode = properties.find("delta.columnMapping.mode");
  return mode != properties.end() && mode->second != "none";
}

/// Remarks on such a name if `table` has gained one since it had the columns `before`.
inline void remark_on_names(Call& call, const Table& table, const Schema& before) {
  const Result<Snapshot> after = table.snapshot();
  if (!after || maps_columns(*after)) return;
  const std::string name = new_name_that_spark_refuses(after->schema().fields(), before.fields());
  if (name.empty()) return;
  call.remark(detail::concat("Spark will not alter a table with a column named ", detail::quote(name),
                             " until its property delta.columnMapping.mode is name"));
}

/// The columns of a table that may not exist yet.
inline Schema columns_of(const Table& table) {
  const Result<Snapshot> snapshot = table.snapshot();
  return snapshot ? snapshot->schema() : Schema();
}

}  // namespace lakekit::cli
