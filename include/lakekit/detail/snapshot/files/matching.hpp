// Choosing files by a filter, and scanning chosen files.
#pragma once

#include <span>
#include <vector>

#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

struct MatchedFile {
  delta::AddFile add = {};
  bool all_match = false;  ///< The filter is true for every row, so the file need not be read to know.
};

/// The live files in which `where` may be true, by partition values and statistics, in the snapshot's order.
Result<std::vector<MatchedFile>> match_files(const Snapshot& snapshot, const Expr& where);
/// The same test for files from elsewhere, such as a rival's commit.
Result<std::vector<MatchedFile>> match_files(const delta::Definition& table, std::span<const delta::AddFile> files,
                                             const Expr& where);

/// A scan of `table`'s columns that lacks only its `next_file`.
FileScan table_scan(const delta::TableLocation& location, const delta::Definition& table);
/// A file for that scan: its path, its partition values, and the rows of its deletion vector as `deleted`.
Result<ScanFile> scan_file_of(const delta::TableLocation& location, const delta::Definition& table,
                              const delta::FileAction& file);
/// A scan of these files, each prepared when its turn comes. `ScanFile::number` is the position in `files`.
FileScan table_scan(const Snapshot& snapshot, std::vector<delta::AddFile> files);

/// The rows of one segment that a filter leaves; both lists ascend.
struct SegmentMatch {
  std::vector<uint32_t> rows = {};
  std::vector<bool> all_match = {};  ///< For each of `rows`.
  uint64_t skipped_by_partition = 0;
};
Result<SegmentMatch> match_segment(const delta::Definition& table, const FileList::Segment& segment,
                                   const BoundExpr& filter);

}  // namespace lakekit::detail::snapshot
