// Going through a table's folder, and the disk space of what is in it.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::upkeep {

/// Its blocks, or its length if that is more or they are unknown.
inline uint64_t disk_size(const FileInfo& file) {
  return std::max(file.size, file.allocated);
}

using PageVisitor = std::function<Status(const std::vector<FileInfo>&)>;

/// Lists every file in the table's folder, at any depth, in pages that stay small if there are about `expected_files`.
/// A page holds all of a subfolder other than the log, and hidden folders come before the files beside them.
/// `newest` is the table's version.
Status list_in_pages(const delta::TableLocation& table, Version newest, uint64_t expected_files,
                     const PageVisitor& visit);

}  // namespace lakekit::detail::upkeep
