// Choosing files by a filter, and scanning chosen files.
#pragma once

#include <span>
#include <vector>

#include "lakekit/log/state.hpp"
#include "lakekit/scan/file_scan.hpp"

namespace lakekit::detail::delta {

struct MatchedFile {
  AddFile add = {};
  bool all_match = false;  ///< The filter is true for every row, so the file need not be read to know.
};

/// The live files in which `where` may be true, by partition values and statistics, in the snapshot's order.
Result<std::vector<MatchedFile>> match_files(const Snapshot& snapshot, const Expr& where);
/// The same test for files from elsewhere, such as a rival's commit.
Result<std::vector<MatchedFile>> match_files(const TableDefinition& table, std::span<const AddFile> files,
                                             const Expr& where);

}  // namespace lakekit::detail::delta
