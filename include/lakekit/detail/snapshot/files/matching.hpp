// Choosing files by a filter, and scanning chosen files.
#pragma once

#include <span>
#include <vector>

#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

struct MatchedFile {
  delta::AddFile add = {};
  /// The filter is true for every row, by the partition values or by statistics that lakekit computed from the rows.
  bool all_match = false;
  bool said_to_match = false;  ///< Statistics say that it is, whoever computed them.
};

/// The live files in which `where` may be true, by partition values and statistics, in the snapshot's order.
Result<std::vector<MatchedFile>> match_files(const Snapshot& snapshot, const Expr& where);
/// The same test for files from elsewhere, such as a rival's commit.
Result<std::vector<MatchedFile>> match_files(const delta::Definition& table, std::span<const delta::AddFile> files,
                                             const Expr& where);
/// Whether `where`, which gave `file`, is true for every row of it. Reads the file to check another writer's word.
Result<bool> matches_whole(const Snapshot& snapshot, const MatchedFile& file, const Expr& where);

/// A scan of `table`'s columns that lacks only its `next_file`.
FileScan table_scan(const delta::TableLocation& location, const delta::Definition& table);
/// A file for that scan: its path, its partition values, and the rows of its deletion vector as `deleted`.
Result<ScanFile> scan_file_of(const delta::TableLocation& location, const delta::Definition& table,
                              const delta::FileAction& file);
/// A scan of these files, each prepared when its turn comes. `ScanFile::number` is the position in `files`.
FileScan table_scan(const Snapshot& snapshot, std::vector<delta::AddFile> files);

/// A scan of some files of each segment, given by their rows, which ascend.
FileScan segment_scan(const Snapshot& snapshot, std::vector<std::vector<uint32_t>> rows);
/// `options` with the table's memory and threads, where they set none.
ScanOptions with_resources(ScanOptions options, const Resources& table);

/// What a filter is told of one column of a chunk's files.
Result<ColumnStatistics> file_statistics(const delta::Definition& table, const FileChunk& chunk,
                                         std::span<const size_t> path);

/// The rows of one segment that a filter leaves; both lists ascend.
struct SegmentMatch {
  std::vector<uint32_t> rows = {};
  std::vector<bool> all_match = {};  ///< For each of `rows`.
  uint64_t skipped_by_partition = 0;
  bool by_statistics = false;  ///< `all_match` rests on more than partition values.
};
Result<SegmentMatch> match_segment(const delta::Definition& table, const FileList::Segment& segment,
                                   const BoundExpr& filter);

}  // namespace lakekit::detail::snapshot
