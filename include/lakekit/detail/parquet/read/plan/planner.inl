// Turning a list of files into the row groups that have to be read.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/read/plan/planner.hpp"

namespace lakekit::detail::pq_read {

LAKEKIT_INLINE Result<bool> Planner::open_next_file(ScanMetrics& metrics) {
  bound_ = nullptr;
  if (plan_.filter.never_true() || !inputs_) return false;
  LAKEKIT_TRY(std::optional<Input> input, inputs_());
  if (!input) {
    inputs_ = nullptr;
    return false;
  }
  ++metrics.files_read;
  metrics.bytes_read += input->file->opening_bytes();
  metrics.row_groups_total += input->file->metadata().row_groups.size();
  LAKEKIT_TRY(BoundFile bound, bind_file(plan_, std::move(*input)));
  leaves_.clear();
  for (const size_t column : plan_.used_columns) collect_leaves(bound.columns[column], leaves_);
  if (!plan_.filter.always_true() && bound.file->rows() != 0) {
    LAKEKIT_TRY(verdicts_, prune_row_groups(plan_.filter, bound));
  }
  bound_ = std::make_shared<const BoundFile>(std::move(bound));
  next_group_ = 0;
  next_row_ = 0;
  return true;
}

// False if no row is left.
LAKEKIT_INLINE Result<bool> Planner::choose_rows(Unit& unit, ScanMetrics& metrics) const {
  const uint64_t rows = bound_->file->group_rows(unit.group);
  if (bound_->only && bound_->only->count_range(unit.first_row, rows) == 0) return false;
  if (bound_->deleted && bound_->deleted->count_range(unit.first_row, rows) == rows) return false;
  // Rows are scanned for their positions in order to be changed, which no other writer's word is enough for.
  const bool may_rule_in = !plan_.position_column || bound_->file->sealed() || verdicts_.leaves.empty();
  unit.filtered =
      !plan_.filter.always_true() && !(may_rule_in && get_bit(verdicts_.verdicts.all_match.data(), unit.group));
  if (!unit.filtered) {
    unit.ranges = {{0, rows}};
    return true;
  }
  if (get_bit(verdicts_.verdicts.may_match.data(), unit.group)) {
    LAKEKIT_TRY(const bool allowed, bloom_filters_allow(equality_sets_, *bound_, unit.group, metrics));
    if (!allowed) {
      ++metrics.row_groups_skipped_by_bloom;
      return false;
    }
    LAKEKIT_TRY(unit.ranges, prune_pages(plan_.filter, *bound_, unit.group, verdicts_.leaves, metrics));
  }
  if (unit.ranges.empty()) {
    ++metrics.row_groups_skipped_by_statistics;
    return false;
  }
  metrics.rows_skipped_by_page_index += rows;
  for (const RowRange& range : unit.ranges) metrics.rows_skipped_by_page_index -= range.end - range.begin;
  return true;
}

// Wide rows get shorter batches. This length depends on the file and the memory limit, and not on the threads.
LAKEKIT_INLINE void Planner::estimate_sizes(Unit& unit) const {
  constexpr double page_and_dictionary = 5 << 19;
  const File& file = *bound_->file;
  double group_bytes = 0;
  for (const size_t leaf : leaves_) {
    const pq::ColumnChunk& chunk = file.chunk({unit.group, leaf});
    const double stored = std::max(0.0, static_cast<double>(chunk.uncompressed_size));
    const double width = static_cast<double>(std::max<size_t>(file.tree().leaves[leaf].type.width(), 4));
    group_bytes += std::max(stored, static_cast<double>(chunk.num_values) * width);
    unit.working_bytes += static_cast<uint64_t>(std::min(stored, page_and_dictionary));
  }
  const double row_bytes = std::clamp(group_bytes / static_cast<double>(file.group_rows(unit.group)), 1.0, 1e12);
  // With thousands of columns, each is out of the cache when its turn comes, and a turn must be worth that.
  const size_t for_turns = std::min<size_t>(leaves_.size(), 2048) * (16 << 10);
  const size_t wanted = std::max({size_t{4} << 20, plan_.batch_rows << 10, for_turns});
  const double fitting = static_cast<double>(memory_share(wanted, 32)) / row_bytes;
  unit.batch_rows = static_cast<size_t>(std::clamp<double>(fitting, 1, static_cast<double>(plan_.batch_rows)));
  if (plan_.outputs.empty() && !unit.has_gaps()) unit.batch_rows = 1 << 30;
  unit.batch_bytes = static_cast<uint64_t>(row_bytes) * std::min(unit.batch_rows, plan_.batch_rows);
}

LAKEKIT_INLINE Result<std::optional<Unit>> Planner::next(ScanMetrics& metrics) {
  while (true) {
    if (!bound_ || next_group_ == bound_->file->metadata().row_groups.size()) {
      LAKEKIT_TRY(const bool opened, open_next_file(metrics));
      if (!opened) return std::nullopt;
      continue;
    }
    Unit unit{.bound = bound_, .group = next_group_++, .first_row = next_row_};
    next_row_ += bound_->file->group_rows(unit.group);
    LAKEKIT_TRY(const bool wanted, choose_rows(unit, metrics));
    if (!wanted) continue;
    ++metrics.row_groups_read;
    estimate_sizes(unit);
    return unit;
  }
}

}  // namespace lakekit::detail::pq_read
