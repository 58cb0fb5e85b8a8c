// The columns of a clustered table.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/clustering.hpp"
#include "lakekit/detail/delta/schema/features.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE std::vector<std::vector<std::string>> clustering_columns(const LogHead& head) {
  std::vector<std::vector<std::string>> columns;
  const auto domain = head.domains->find(clustering_domain);
  if (domain == head.domains->end()) return columns;
  const Result<json::Node> configuration = json::parse(domain->second.configuration);
  if (!configuration) return columns;
  // Spark writes a list of names for each, and the protocol's example a single name.
  for (const json::Node& column : (*configuration)["clusteringColumns"].children) {
    std::vector<std::string>& names = columns.emplace_back();
    for (const json::Node& name : column.children) names.push_back(name.text);
    if (names.empty()) names.push_back(column.text);
  }
  return columns;
}

/// The dotted logical name of what has these physical names; empty if there is none.
inline std::string logical_name(const Definition& table, std::span<const std::string> physical_names) {
  std::span<const Field> logical = table.schema.fields(), physical = table.physical.fields();
  std::vector<std::string> names;
  for (const std::string& name : physical_names) {
    const std::optional<size_t> index = find_field(physical, name);
    if (!index) return {};
    names.push_back(logical[*index].name);
    logical = logical[*index].type.fields();
    physical = physical[*index].type.fields();
  }
  return join(names, ".");
}

LAKEKIT_INLINE Status check_clustering(const LogHead& head, const Definition& next) {
  if (!head.definition || !has_feature(next.protocol, "clustering")) return {};
  if (!next.partition_fields.empty() && head.definition->partition_fields.empty()) {
    return fail(Errc::invalid_argument, head.location.path, ": a clustered table cannot be partitioned");
  }
  for (const std::vector<std::string>& column : clustering_columns(head)) {
    const std::string name = logical_name(*head.definition, column);
    if (name.empty() || !logical_name(next, column).empty()) continue;
    return fail(Errc::invalid_argument, head.location.path, ": the table is clustered by ", quote(name),
                ", so that column cannot be dropped or replaced; change its CLUSTER BY in Spark first");
  }
  return {};
}

}  // namespace lakekit::detail::delta
