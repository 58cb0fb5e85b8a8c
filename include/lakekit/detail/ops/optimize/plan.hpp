// Choosing the files that `optimize` rewrites.
#pragma once

#include <string>
#include <vector>

#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::optimizing {

using Files = std::vector<delta::AddFile>;

/// Files that were clustered together share these tags: what they were clustered by, and a name for the run.
inline constexpr std::string_view layout_tag = "lakekit.zorder";
inline constexpr std::string_view run_tag = "lakekit.zorderRun";

/// The value of `layout_tag`: a version, the target size and the columns' physical names.
std::string layout_text(uint64_t target_size, std::span<const std::string> columns);

/// The files of each partition, in their order. Those that another engine clustered are left out: only it may rearrange
/// them.
Result<std::vector<Files>> group_by_partition(const delta::Definition& table, Files files);

struct PackingRule {
  uint64_t target_size = 0;
  /// Pack a file only together with about as many bytes of others, so that frequent runs rewrite a row only a few
  /// times.
  bool incremental = false;
  bool keep_clustered = true;  ///< If false, only files that were clustered at this target size are kept.
};

/// The files of a partition that are small or have a deletion vector; none if rewriting them would gain nothing.
Files files_to_pack(Files partition, const PackingRule& rule);

/// The files of a partition that are not clustered as `layout` says, and those of earlier runs that are small beside
/// them. Each row is thus rewritten a few times as a table grows, and there are never many runs.
Files files_to_cluster(Files partition, std::string_view layout, uint64_t target_size);

uint64_t total_size(const Files& files);

}  // namespace lakekit::detail::optimizing
