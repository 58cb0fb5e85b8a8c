// Clustered tables. lakekit does not cluster them, but keeps their rules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lakekit/detail/delta/log/head.hpp"

namespace lakekit::detail::delta {

inline constexpr const char* clustering_domain = "delta.clustering";

/// The physical names on the way to each clustering column.
std::vector<std::vector<std::string>> clustering_columns(const LogHead& head);

/// Refuses a new definition for the table at `head` that partitions it or loses a clustering column.
Status check_clustering(const LogHead& head, const Definition& next);

}  // namespace lakekit::detail::delta
