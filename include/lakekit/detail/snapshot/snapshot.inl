// A snapshot as a dataset.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"
#include "lakekit/detail/snapshot/history.hpp"

namespace lakekit {
namespace detail::snapshot {

/// Hands a scan the chosen files of each segment, which it decodes when their turn comes.
class ChosenFiles {
 public:
  explicit ChosenFiles(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}

  /// Call it for each segment, in order.
  void choose(std::vector<uint32_t> rows) { rows_.push_back(std::move(rows)); }

  Result<std::optional<ScanFile>> operator()() {
    const SnapshotState& state = snapshot_.state();
    for (; row_ == adds_.length; ++segment_) {
      if (segment_ == rows_.size()) return std::nullopt;
      if (rows_[segment_].empty()) continue;
      LAKEKIT_TRY(adds_, state.files.segments()[segment_].chunk->adds(rows_[segment_]));
      row_ = 0;
    }
    LAKEKIT_TRY(ScanFile file, scan_file_of(state.location, *state.definition, add_at(adds_, row_++)));
    return file;
  }

 private:
  Snapshot snapshot_;
  std::vector<std::vector<uint32_t>> rows_;
  size_t segment_ = 0;
  Column adds_;
  size_t row_ = 0;
};

LAKEKIT_INLINE FileScan segment_scan(const Snapshot& snapshot, std::vector<std::vector<uint32_t>> rows) {
  FileScan scan = table_scan(snapshot.state().location, *snapshot.state().definition);
  ChosenFiles files(snapshot);
  for (std::vector<uint32_t>& some : rows) files.choose(std::move(some));
  scan.next_file = std::move(files);
  return scan;
}

LAKEKIT_INLINE ScanOptions with_resources(ScanOptions options, const Resources& table) {
  Resources& own = options.resources;
  if (!own.memory) own.memory = table.memory;
  if (own.threads <= 1 && !own.executor) own = {own.memory, table.threads, table.executor};
  return options;
}

/// Takes out of `match` the files whose matching rows the log can count, and returns their sum.
inline Result<uint64_t> count_from_log(const FileList::Segment& segment, SegmentMatch& match) {
  if (std::find(match.all_match.begin(), match.all_match.end(), true) == match.all_match.end()) return 0;
  LAKEKIT_TRY(const Column counts, segment.chunk->record_counts());
  Column adds;
  if (segment.live.deletion_vectors != 0) {
    LAKEKIT_TRY(adds, segment.chunk->adds(match.rows));
  }
  uint64_t total = 0;
  std::vector<uint32_t> rest;
  for (size_t i = 0; i < match.rows.size(); ++i) {
    const uint32_t row = match.rows[i];
    const int64_t deleted = adds.length == 0 ? 0 : vector_at(adds, i).value_or(delta::DeletionVector{}).cardinality;
    if (match.all_match[i] && !counts.is_null(row) && deleted >= 0 && counts.values.as<int64_t>()[row] >= deleted) {
      total += static_cast<uint64_t>(counts.values.as<int64_t>()[row] - deleted);
    } else {
      rest.push_back(row);
    }
  }
  match.rows = std::move(rest);
  return total;
}

/// With `counted`, leaves out the files that need not be read to be counted, and adds their rows to it.
inline Result<FileScan> plan_scan(const Snapshot& snapshot, const Expr& where, uint64_t* counted) {
  const SnapshotState& state = snapshot.state();
  const delta::Definition& table = *state.definition;
  LAKEKIT_TRY(const BoundExpr filter, BoundExpr::bind_filter(where, table.schema));
  FileScan scan = table_scan(state.location, table);
  ChosenFiles files(snapshot);
  for (const FileList::Segment& segment : state.files.segments()) {
    Result<SegmentMatch> match = match_segment(table, segment, filter);
    if (!match) return match.error().at(state.location.path);
    scan.metrics.files_total += segment.live.files;
    scan.metrics.files_skipped_by_partition += match->skipped_by_partition;
    scan.metrics.files_skipped_by_statistics += segment.live.files - match->skipped_by_partition - match->rows.size();
    if (counted) {
      LAKEKIT_TRY(const uint64_t rows, count_from_log(segment, *match));
      *counted += rows;
    }
    files.choose(std::move(match->rows));
  }
  scan.next_file = std::move(files);
  return scan;
}

}  // namespace detail::snapshot

LAKEKIT_INLINE const Schema& Snapshot::schema() const {
  return state_->definition->schema;
}

LAKEKIT_INLINE Version Snapshot::version() const {
  return state_->version;
}

LAKEKIT_INLINE std::vector<std::string> Snapshot::partition_columns() const {
  std::vector<std::string> names;
  for (const size_t index : state_->definition->partition_fields) names.push_back(schema()[index].name);
  return names;
}

LAKEKIT_INLINE Properties Snapshot::properties() const {
  return state_->definition->metadata.configuration;
}

LAKEKIT_INLINE Result<std::vector<DataFile>> Snapshot::files() const {
  const detail::BudgetScope scope(state_->resources.memory);
  std::vector<DataFile> files;
  LAKEKIT_CHECK(state_->files.for_each([&](const detail::delta::AddFile& add) -> Status {
    DataFile& file = files.emplace_back();
    file.path = detail::percent_decode(add.path);
    file.size = static_cast<uint64_t>(add.size);
    file.rows = detail::delta::record_count(add.stats);
    if (add.deletion_vector) file.deleted_rows = static_cast<uint64_t>(add.deletion_vector->cardinality);
    LAKEKIT_TRY(file.partition_values, detail::delta::partition_values_of(*state_->definition, add.partition_values));
    file.modified = detail::delta::from_millis(add.modification_time);
    return {};
  }));
  return files;
}

LAKEKIT_INLINE Result<DatasetTotals> Snapshot::totals() const {
  const detail::delta::FileTotals totals = state_->files.totals();
  return DatasetTotals{totals.files, totals.bytes};
}

LAKEKIT_INLINE Result<std::vector<HistoryEntry>> Snapshot::history() const {
  return detail::snapshot::read_history(*this);
}

LAKEKIT_INLINE std::map<std::string, int64_t> Snapshot::transactions() const {
  std::map<std::string, int64_t> numbers;
  for (const auto& [app, transaction] : *state_->transactions) {
    if (!app.starts_with(detail::delta::anchor_prefix)) numbers[app] = transaction.version;
  }
  return numbers;
}

LAKEKIT_INLINE Properties Snapshot::details() const {
  const detail::delta::Definition& table = *state_->definition;
  Properties details;
  details["format"] = "delta";
  details["id"] = table.metadata.id;
  details["protocol"] =
      detail::concat("reader ", table.protocol.min_reader_version, ", writer ", table.protocol.min_writer_version);
  if (!table.protocol.writer_features.empty()) details["features"] = detail::join(table.protocol.writer_features, ",");
  if (table.metadata.name) details["name"] = *table.metadata.name;
  if (!table.settings.key.empty()) details["key"] = detail::join(table.settings.key, ",");
  if (!table.settings.ordering.empty()) details["ordering"] = table.settings.ordering;
  details["table_type"] = table.settings.merge_on_read ? "mor" : "cow";
  return details;
}

LAKEKIT_INLINE Result<Scan> Snapshot::scan(const ScanOptions& options) const {
  const ScanOptions settled = detail::snapshot::with_resources(options, state_->resources);
  const detail::BudgetScope scope(settled.resources.memory);
  LAKEKIT_TRY(detail::FileScan files, detail::snapshot::plan_scan(*this, options.where, nullptr));
  return detail::scan_files(std::move(files), settled);
}

LAKEKIT_INLINE Result<uint64_t> Snapshot::count(const ScanOptions& options) const {
  const ScanOptions settled = detail::snapshot::with_resources(options, state_->resources);
  const detail::BudgetScope scope(settled.resources.memory);
  uint64_t counted = 0;
  LAKEKIT_TRY(detail::FileScan files, detail::snapshot::plan_scan(*this, options.where, &counted));
  LAKEKIT_TRY(const uint64_t scanned, detail::count_files(std::move(files), settled));
  return std::min(counted + scanned, options.limit.value_or(UINT64_MAX));
}

}  // namespace lakekit
