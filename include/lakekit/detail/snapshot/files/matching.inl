// Pruning the file list, and describing files to a scan.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/snapshot/files/borrowed.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::snapshot {

class ChunkStatistics final : public StatisticsSource {
 public:
  ChunkStatistics(const delta::Definition& table, const FileChunk& chunk, bool partitions_only)
      : table_(table), chunk_(chunk), partitions_only_(partitions_only) {}

  size_t size() const override { return static_cast<size_t>(chunk_.totals().files); }
  Result<Column> row_counts() override { return partitions_only_ ? Column() : chunk_.record_counts(); }

  Result<ColumnStatistics> statistics(std::span<const size_t> path, const Type&) override {
    if (!table_.is_partition_field(path[0])) {
      return partitions_only_ ? ColumnStatistics{} : believed_statistics(chunk_, table_, delta::leaf_at(table_, path));
    }
    LAKEKIT_TRY(Column values, chunk_.partition_values(table_.physical[path[0]]));
    return ColumnStatistics{.min = std::move(values), .constant = true};
  }

 private:
  const delta::Definition& table_;
  const FileChunk& chunk_;
  bool partitions_only_;
};

LAKEKIT_INLINE Result<ColumnStatistics> file_statistics(const delta::Definition& table, const FileChunk& chunk,
                                                        std::span<const size_t> path) {
  return ChunkStatistics(table, chunk, false).statistics(path, {});
}

inline Status narrow_match(SegmentMatch& match, const BoundExpr& filter, ChunkStatistics statistics) {
  LAKEKIT_TRY(const Verdicts verdicts, prune(filter, statistics));
  std::erase_if(match.rows, [&](uint32_t row) { return !get_bit(verdicts.may_match.data(), row); });
  match.all_match.clear();
  for (const uint32_t row : match.rows) match.all_match.push_back(get_bit(verdicts.all_match.data(), row));
  return {};
}

LAKEKIT_INLINE Result<SegmentMatch> match_segment(const delta::Definition& table, const FileList::Segment& segment,
                                                  const BoundExpr& filter) {
  SegmentMatch match{segment.live_rows()};
  if (filter.always_true()) {
    match.all_match.assign(match.rows.size(), true);
    return match;
  }
  size_t on_partitions = 0;
  const std::vector<size_t> columns = filter.columns();
  for (const size_t column : columns) on_partitions += table.is_partition_field(column);
  const bool on_data = on_partitions < columns.size();

  // Partition values first: they are far cheaper than statistics.
  if (on_partitions != 0 || !on_data) {
    LAKEKIT_CHECK(narrow_match(match, filter, {table, *segment.chunk, true}));
    match.skipped_by_partition = segment.live.files - match.rows.size();
  }
  if (!on_data || match.rows.empty()) return match;
  LAKEKIT_TRY(const bool may_match, segment.chunk->may_match(table, filter));
  if (!may_match) return SegmentMatch{.skipped_by_partition = match.skipped_by_partition};
  LAKEKIT_CHECK(narrow_match(match, filter, {table, *segment.chunk, false}));
  match.by_statistics = true;
  return match;
}

inline Result<std::vector<MatchedFile>> match_list(const delta::Definition& table, const FileList& files,
                                                   const Expr& where) {
  LAKEKIT_TRY(const BoundExpr filter, BoundExpr::bind_filter(where, table.schema));
  std::vector<MatchedFile> matched;
  for (const FileList::Segment& segment : files.segments()) {
    LAKEKIT_TRY(const SegmentMatch match, match_segment(table, segment, filter));
    if (match.rows.empty()) continue;
    LAKEKIT_TRY(const Column adds, segment.chunk->adds(match.rows));
    for (size_t i = 0; i < adds.length; ++i) {
      MatchedFile file{.add = add_at(adds, i), .said_to_match = match.all_match[i]};
      file.all_match = file.said_to_match && (!match.by_statistics || delta::statistics_origin(file.add.stats) ==
                                                                          delta::StatisticsOrigin::rows);
      matched.push_back(std::move(file));
    }
  }
  return matched;
}

LAKEKIT_INLINE Result<std::vector<MatchedFile>> match_files(const Snapshot& snapshot, const Expr& where) {
  return match_list(*snapshot.state().definition, snapshot.state().files, where);
}

LAKEKIT_INLINE Result<std::vector<MatchedFile>> match_files(const delta::Definition& table,
                                                            std::span<const delta::AddFile> files, const Expr& where) {
  LAKEKIT_TRY(Column adds, adds_to_column(files));
  FileList list;
  list.append(make_chunk(std::move(adds)));
  return match_list(table, list, where);
}

LAKEKIT_INLINE Result<bool> matches_whole(const Snapshot& snapshot, const MatchedFile& file, const Expr& where) {
  if (file.all_match || !file.said_to_match) return file.all_match;
  FileScan rows = table_scan(snapshot, {file.add});
  const Resources& resources = snapshot.state().resources;
  LAKEKIT_TRY(const uint64_t stored, count_files(rows, {.resources = resources}));
  rows.with_positions = rows.no_columns = true;  // such a scan tests every row of another writer's file
  LAKEKIT_TRY(Scan scan, scan_files(std::move(rows), {.where = where, .resources = resources}));
  uint64_t matching = 0;
  LAKEKIT_CHECK(for_each_batch(scan, [&](const Batch& batch) {
    matching += batch.rows;
    return Status();
  }));
  return matching == stored;
}

LAKEKIT_INLINE FileScan table_scan(const delta::TableLocation& location, const delta::Definition& table) {
  FileScan scan{.storage = location.storage, .schema = table.schema, .constant_columns = table.partition_fields};
  if (table.settings.column_mapping != delta::ColumnMapping::none) scan.physical = table.physical;
  scan.match_by_id = table.settings.column_mapping == delta::ColumnMapping::id;
  return scan;
}

LAKEKIT_INLINE Result<ScanFile> scan_file_of(const delta::TableLocation& location, const delta::Definition& table,
                                             const delta::FileAction& file) {
  ScanFile scanned;
  LAKEKIT_TRY(scanned.path, delta::resolve_path(location, file.path));
  if (file.size > 0) scanned.size = static_cast<uint64_t>(file.size);
  Result<std::vector<Value>> values = delta::partition_values_of(table, file.partition_values);
  if (!values) return values.error().at(scanned.path);
  scanned.constants = *std::move(values);
  if (file.deletion_vector) {
    LAKEKIT_TRY(RoaringBitmap deleted, read_deletion_vector(location, *file.deletion_vector));
    scanned.deleted = std::make_shared<const RoaringBitmap>(std::move(deleted));
  }
  return scanned;
}

LAKEKIT_INLINE FileScan table_scan(const Snapshot& snapshot, std::vector<delta::AddFile> files) {
  FileScan scan = table_scan(snapshot.state().location, *snapshot.state().definition);
  scan.metrics.files_total = files.size();
  scan.next_file = [snapshot, list = std::make_shared<const std::vector<delta::AddFile>>(std::move(files)),
                    next = size_t{0}]() mutable -> Result<std::optional<ScanFile>> {
    if (next == list->size()) return std::nullopt;
    LAKEKIT_TRY(ScanFile file, scan_file_of(snapshot.state().location, *snapshot.state().definition, (*list)[next]));
    file.number = static_cast<int64_t>(next++);
    return file;
  };
  return scan;
}

}  // namespace lakekit::detail::snapshot
