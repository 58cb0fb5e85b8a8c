// Sorting: runs that fit in memory, merged a few at a time.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/order/ranks.hpp"
#include "lakekit/detail/ops/order/sorter.hpp"
#include "lakekit/detail/storage/file_system/file_system.hpp"

namespace lakekit::detail::ordering {

/// A batch of each of these takes as much memory as one run did.
inline constexpr size_t runs_at_once = 32;

LAKEKIT_INLINE writing::Buckets temporary_buckets(size_t memory_bytes) {
  return {local_storage(), system_temporary_folder(), memory_bytes};
}

LAKEKIT_INLINE Sorter::Sorter(const Schema& schema, std::vector<Direction> directions, std::optional<uint64_t> limit)
    : directions_(std::move(directions)),
      limit_(limit.value_or(UINT64_MAX)),
      run_bytes_(memory_share(512 << 20, 8)),
      open_(schema),
      spilled_(temporary_buckets(run_bytes_ / runs_at_once)) {}

LAKEKIT_INLINE int Sorter::compare(const Batch& a, size_t a_row, const Batch& b, size_t b_row) const {
  for (size_t key = 0; key < directions_.size(); ++key) {
    const Column& left = a.columns[key];
    const Column& right = b.columns[key];
    const int order = compare_rows(left, a_row, right, b_row);
    if (order == 0) continue;
    const bool on_null = left.is_null(a_row) || right.is_null(b_row);
    const bool reversed = on_null ? !directions_[key].nulls_first : directions_[key].descending;
    return (order < 0) != reversed ? -1 : 1;
  }
  return 0;
}

/// An entry with a lower rank comes first.
LAKEKIT_INLINE Status Sorter::rank(const Column& first, PlainArray<Entry>& entries) const {
  LAKEKIT_TRY(const Buffer ranks, ranks_of(first));
  entries.clear();
  LAKEKIT_CHECK(entries.grow_to(first.length));
  const int64_t flip = directions_[0].descending ? -1 : 0;
  const int64_t of_null = directions_[0].nulls_first ? INT64_MIN : INT64_MAX;
  const bool all_null = first.null_count == first.length;
  for (uint32_t row = 0; row < first.length; ++row) {
    entries[row] = {all_null || first.is_null(row) ? of_null : ranks.as<int64_t>()[row] ^ flip, row};
  }
  return {};
}

LAKEKIT_INLINE Status Sorter::sort_open_rows() {
  LAKEKIT_TRY(sorted_, open_.finish());
  const Column& first = sorted_.columns[0];
  LAKEKIT_CHECK(rank(first, order_));
  const bool ranks_decide = directions_.size() == 1 && ranks_are_exact(first.type) && first.null_count == 0;
  const auto before = [&](const Entry& a, const Entry& b) {
    if (a.rank != b.rank) return a.rank < b.rank;
    const int order = ranks_decide ? 0 : compare(sorted_, a.row, sorted_, b.row);
    return order != 0 ? order < 0 : a.row < b.row;
  };
  given_ = 0;
  kept_ = static_cast<size_t>(std::min<uint64_t>(sorted_.rows, limit_));
  std::nth_element(order_.begin(), order_.begin() + kept_, order_.end(), before);
  std::sort(order_.begin(), order_.begin() + kept_, before);
  return {};
}

LAKEKIT_INLINE Result<Batch> Sorter::take_sorted(size_t most) {
  std::vector<uint32_t> rows;
  while (given_ < kept_ && rows.size() < most) rows.push_back(order_[given_++].row);
  if (rows.empty()) return sorted_ = {};
  return take(sorted_, rows);
}

LAKEKIT_INLINE Result<Batch> Sorter::next_sorted() {
  return take_sorted(std::min(default_batch_rows, rows_within(sorted_, run_bytes_ / runs_at_once)));
}

/// Drops the open rows beyond the limit, of which there are at least that many.
LAKEKIT_INLINE Status Sorter::shrink() {
  LAKEKIT_CHECK(sort_open_rows());
  last_rank_ = order_[kept_ - 1].rank;
  last_value_ = sorted_.columns[0].value_at(order_[kept_ - 1].row);
  LAKEKIT_TRY(const Batch kept, take_sorted(kept_));
  sorted_ = {};
  open_.append_rows(kept, 0, kept.rows);
  return {};
}

LAKEKIT_INLINE Status Sorter::write_run(Result<Batch> (Sorter::*next_rows)(), std::vector<Run>& runs) {
  const uint32_t first = buckets_;
  while (true) {
    LAKEKIT_TRY(const Batch rows, (this->*next_rows)());
    if (rows.rows == 0) break;
    LAKEKIT_CHECK(spilled_.add_to(buckets_++, rows));
  }
  runs.push_back({first, buckets_});
  return {};
}

LAKEKIT_INLINE Status Sorter::add(const Batch& rows) {
  if (limit_ == 0) return {};
  Batch wanted = rows;
  if (last_rank_) {
    LAKEKIT_CHECK(rank(rows.columns[0], order_));
    std::vector<uint32_t> near;
    for (const Entry& entry : order_) {
      if (entry.rank <= *last_rank_) near.push_back(entry.row);
    }
    if (near.size() != rows.rows) {
      LAKEKIT_TRY(wanted, take(rows, near));
    }
  }
  open_.append_rows(wanted, 0, wanted.rows);
  const bool full = open_.byte_size() + open_.size() * (sizeof(Entry) + sizeof(int64_t)) >= run_bytes_;
  if (open_.size() / 2 >= limit_ && (full || open_.size() >= default_batch_rows)) return shrink();
  if (!full) return {};
  LAKEKIT_CHECK(sort_open_rows());
  return write_run(&Sorter::next_sorted, runs_);
}

LAKEKIT_INLINE Result<std::optional<Value>> Sorter::cutoff() {
  if (limit_ != 0 && open_.size() >= limit_) LAKEKIT_CHECK(shrink());
  return last_value_;
}

/// Leaves it without rows at its end.
LAKEKIT_INLINE Status Sorter::advance(Run& run) {
  if (++run.row < run.rows.rows) return {};
  run.rows = {};
  run.row = 0;
  if (run.next_bucket == run.end_bucket) return {};
  return spilled_.read(run.next_bucket++, [&](const Batch& rows) {
    run.rows = rows;
    return Status();
  });
}

LAKEKIT_INLINE Status Sorter::start_merging(std::span<const Run> runs) {
  merging_.assign(runs.begin(), runs.end());
  merged_ = 0;
  heap_.clear();
  for (Run& run : merging_) {
    LAKEKIT_CHECK(advance(run));
    if (run.rows.rows != 0) heap_.push_back(&run);
  }
  return {};
}

LAKEKIT_INLINE Result<Batch> Sorter::next_merged() {
  const auto after = [&](const Run* a, const Run* b) {
    const int order = compare(a->rows, a->row, b->rows, b->row);
    return order != 0 ? order > 0 : a > b;
  };
  std::make_heap(heap_.begin(), heap_.end(), after);
  for (; !heap_.empty() && merged_ < limit_ && open_.size() < default_batch_rows; ++merged_) {
    if (open_.size() != 0 && open_.byte_size() >= run_bytes_ / runs_at_once) break;
    std::pop_heap(heap_.begin(), heap_.end(), after);
    Run& run = *heap_.back();
    open_.append_rows(run.rows, run.row, 1);
    LAKEKIT_CHECK(advance(run));
    run.rows.rows == 0 ? heap_.pop_back() : std::push_heap(heap_.begin(), heap_.end(), after);
  }
  return open_.finish();
}

LAKEKIT_INLINE Status Sorter::finish() {
  LAKEKIT_CHECK(sort_open_rows());
  if (runs_.empty()) return {};
  LAKEKIT_CHECK(write_run(&Sorter::next_sorted, runs_));
  order_ = {};
  open_ = BatchBuilder(open_.schema());  // the old one keeps the memory of a run
  while (runs_.size() > runs_at_once) {
    std::vector<Run> longer;
    for (size_t first = 0; first < runs_.size(); first += runs_at_once) {
      LAKEKIT_CHECK(start_merging(std::span(runs_).subspan(first, std::min(runs_at_once, runs_.size() - first))));
      LAKEKIT_CHECK(write_run(&Sorter::next_merged, longer));
    }
    runs_ = std::move(longer);
  }
  return start_merging(runs_);
}

LAKEKIT_INLINE Result<Batch> Sorter::next() {
  return runs_.empty() ? next_sorted() : next_merged();
}

}  // namespace lakekit::detail::ordering
