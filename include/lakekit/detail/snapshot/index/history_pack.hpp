// The history pack: what history shows of each commit, in one file for each run of versions.
#pragma once

#include <span>
#include <vector>

#include "lakekit/detail/snapshot/codes/describe.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/snapshot/index/container.hpp"

namespace lakekit::detail::index {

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
Result<std::vector<snapshot::CommitRecord>> decode_history_pack(const Container& pack,
                                                                std::vector<Description::Part>* parts = nullptr);

}  // namespace lakekit::detail::index
