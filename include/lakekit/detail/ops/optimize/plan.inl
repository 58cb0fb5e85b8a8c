// Choosing the files that `optimize` rewrites.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/optimize/plan.hpp"

namespace lakekit::detail::optimizing {

inline std::string_view tag_of(const delta::AddFile& file, std::string_view name) {
  for (const auto& [key, value] : file.tags) {
    if (key == name && value) return *value;
  }
  return {};
}

inline uint64_t size_of(const delta::AddFile& file) {
  return static_cast<uint64_t>(std::max<int64_t>(file.size, 0));
}

LAKEKIT_INLINE uint64_t total_size(const Files& files) {
  uint64_t total = 0;
  for (const delta::AddFile& file : files) total += size_of(file);
  return total;
}

LAKEKIT_INLINE std::string layout_text(uint64_t target_size, std::span<const std::string> columns) {
  return concat("1;", target_size, ";", join(columns, ","));
}

LAKEKIT_INLINE Result<std::vector<Files>> group_by_partition(const delta::Definition& table, Files files) {
  std::vector<Files> partitions;
  std::map<std::string, size_t> numbers;
  for (delta::AddFile& file : files) {
    if (!file.clustering_provider.empty()) continue;
    // Writers spell one value in several ways, so it is read and spelt again.
    LAKEKIT_TRY(const std::vector<Value> values, delta::partition_values_of(table, file.partition_values));
    std::string key;
    for (const Value& value : values) {
      const std::string text = delta::partition_text(value).value_or("");
      key += concat(text.size(), ":", text);
    }
    const auto [entry, added] = numbers.emplace(std::move(key), partitions.size());
    if (added) partitions.emplace_back();
    partitions[entry->second].push_back(std::move(file));
  }
  return partitions;
}

/// The size from which a file outweighs all the smaller ones together.
inline uint64_t outweighing_size(const Files& files) {
  std::vector<uint64_t> sizes;
  for (const delta::AddFile& file : files) sizes.push_back(size_of(file));
  std::sort(sizes.begin(), sizes.end());
  uint64_t rest = total_size(files);
  uint64_t limit = UINT64_MAX;
  for (size_t index = sizes.size(); index-- > 1;) {
    rest -= sizes[index];
    if (sizes[index] <= rest + rest / 8) break;
    limit = sizes[index];
  }
  return limit;
}

LAKEKIT_INLINE Files files_to_pack(Files partition, const PackingRule& rule) {
  const std::string kept_layouts = rule.keep_clustered ? "1;" : layout_text(rule.target_size, {});
  std::erase_if(partition, [&](const delta::AddFile& file) {
    const bool settled = size_of(file) >= rule.target_size / 2 || tag_of(file, layout_tag).starts_with(kept_layouts);
    return settled && !file.deletion_vector;
  });
  if (rule.incremental) {
    const uint64_t limit = outweighing_size(partition);
    std::erase_if(partition,
                  [&](const delta::AddFile& file) { return size_of(file) >= limit && !file.deletion_vector; });
  }
  if (partition.size() == 1 && !partition[0].deletion_vector) partition.clear();
  return partition;
}

LAKEKIT_INLINE Files files_to_cluster(Files partition, std::string_view layout, uint64_t target_size) {
  const auto run_of = [&](const delta::AddFile& file) {
    return std::string(tag_of(file, layout_tag) == layout && !file.deletion_vector ? tag_of(file, run_tag) : "");
  };
  std::map<std::string, uint64_t> run_sizes;  // the run without a name is all that must be rewritten
  for (const delta::AddFile& file : partition) run_sizes[run_of(file)] += size_of(file);
  if (!run_sizes.contains("")) return {};
  uint64_t rewritten = run_sizes.extract("").mapped();
  for (bool grown = true; grown;) {
    grown = std::erase_if(run_sizes, [&](const auto& run) {
              const bool joins = run.second <= 2 * rewritten || run.second < target_size / 2;
              if (joins) rewritten += run.second;
              return joins;
            }) > 0;
  }
  std::erase_if(partition, [&](const delta::AddFile& file) { return run_sizes.contains(run_of(file)); });
  return partition;
}

}  // namespace lakekit::detail::optimizing
