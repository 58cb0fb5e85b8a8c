// The history pack: what history shows of each commit, in one file for each run of versions.
#pragma once

#include <span>
#include <vector>

#include "lakekit/log/history.hpp"
#include "lakekit/log/index/container.hpp"
#include "lakekit/log/index/describe.hpp"

namespace lakekit::detail::delta_index {

/// A pack is named by a multiple of this, and holds versions from there up to the next multiple.
inline constexpr Version pack_versions = 1024;

struct PackTotals {
  uint64_t commits = 0;
  uint64_t bytes = 0;
};

/// Packs `commits`, which ascend, reading only those that no valid pack holds yet.
Result<PackTotals> write_history_packs(const delta::TableLocation& table, std::span<const Version> commits,
                                       Durability durability);

/// `parts`, if given, gets the stored size of each column.
Result<std::vector<delta::CommitRecord>> decode_history_pack(const Container& pack,
                                                             std::vector<Description::Part>* parts = nullptr);

}  // namespace lakekit::detail::delta_index
