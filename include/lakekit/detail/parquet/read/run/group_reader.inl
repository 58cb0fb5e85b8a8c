// Reading a row group a batch at a time.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/bitmaps.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/run/group_reader.hpp"

namespace lakekit::detail::pq_read {

// Starting a run costs about as much as decoding this many rows and dropping them, or as passing over this many.
inline constexpr size_t rows_per_run = 64;
inline constexpr size_t rows_passed_per_run = 512;

LAKEKIT_INLINE GroupReader::GroupReader(const Plan& plan, size_t first, size_t stride) : plan_(plan), stride_(stride) {
  workspace_.may_lend = !plan.resources.memory;
  std::vector<size_t> source_of(plan.schema.size(), SIZE_MAX);
  const auto source_for = [&](size_t column) {
    if (source_of[column] == SIZE_MAX) {
      source_of[column] = sources_.size();
      sources_.push_back({.column = column});
    }
    return source_of[column];
  };
  for (size_t output = first; output < plan.outputs.size(); output += stride) {
    const FieldPath& path = plan.outputs[output];
    const size_t index = source_for(path[0]);
    Source& source = sources_[index];
    source.sole_output = !source.is_output && path.size() == 1 ? std::optional(outputs_.size()) : std::nullopt;
    source.is_output = true;
    outputs_.emplace_back(index, &path);
  }
  for (BoundExpr& conjunct : plan.filter.conjuncts()) {
    std::vector<size_t> sources = conjunct.columns();
    for (size_t& index : sources) {
      index = source_for(index);
      sources_[index].is_tested = true;
    }
    tests_.push_back({std::move(conjunct), std::move(sources)});
  }
  window_.schema = plan.schema;
}

LAKEKIT_INLINE Status GroupReader::open(const Unit& unit) {
  constexpr size_t bytes_per_column = sizeof(Source) + sizeof(LeafReader) + 6 * sizeof(Column);
  if (memory_.bytes() == 0) LAKEKIT_CHECK(memory_.grow(bytes_for_columns(sources_.size(), bytes_per_column)));
  unit_ = &unit;
  range_ = 0;
  rows_ = {};
  batch_end_ = 0;
  window_rows_ = unit.batch_rows;
  allowed_bytes_ = 2 * unit.batch_bytes + memory_share(32 << 20, 32) / stride_;
  for (Source& source : sources_) {
    if (!source.is_output && !unit.filtered) continue;
    LAKEKIT_CHECK(source.reader.open(unit.bound->columns[source.column], unit, workspace_));
  }
  if (unit.has_gaps()) window_.columns.resize(plan_.schema.size());
  // For a few scattered matches in large columns, single pages are all that a remote store should fetch.
  const bool narrowed = unit.ranges[0].end - unit.ranges[0].begin != unit.bound->file->group_rows(unit.group);
  windows_until_announcing_ = !unit.filtered ? 0 : narrowed || unit.working_bytes < (1 << 20) ? 1 : 3;
  return announce(true, !unit.filtered);
}

// Lets a remote store fetch neighbouring columns together.
LAKEKIT_INLINE Status GroupReader::announce(bool tested, bool untested) {
  std::vector<ByteRange> reads;
  for (Source& source : sources_) {
    const bool in_use = source.is_output || unit_->filtered;
    if (in_use && (source.is_tested ? tested : untested)) LAKEKIT_CHECK(source.reader.plan_reads(reads));
  }
  if (!reads.empty()) unit_->bound->file->source().will_read(reads);
  return {};
}

LAKEKIT_INLINE bool GroupReader::next_window() {
  const std::vector<RowRange>& ranges = unit_->ranges;
  while (range_ < ranges.size() && rows_.end >= ranges[range_].end) ++range_;
  if (range_ == ranges.size()) return false;
  rows_.begin = std::max(rows_.end, ranges[range_].begin);
  if (rows_.begin >= batch_end_) batch_end_ = std::min(rows_.begin + unit_->batch_rows, ranges[range_].end);
  rows_.end = std::min(rows_.begin + window_rows_, batch_end_);
  window_.rows = static_cast<size_t>(rows_.end - rows_.begin);
  workspace_.allowance = {.left = window_.rows == 1 ? UINT64_MAX : allowed_bytes_};
  for (Source& source : sources_) source.loaded = false;
  return true;
}

LAKEKIT_INLINE Status GroupReader::load_window(Source& source) {
  if (std::exchange(source.loaded, true)) return {};
  return source.reader.read({.runs = {&rows_, 1}}, window_.rows, window_.columns[source.column]);
}

// Returns how many rows of the window are wanted. Unless that is all of them, `selection_` says which.
LAKEKIT_INLINE Result<size_t> GroupReader::select_rows() {
  const size_t rows = window_.rows;
  if (!unit_->has_gaps()) return rows;
  const BoundFile& bound = *unit_->bound;
  const uint64_t position = unit_->first_row + rows_.begin;
  LAKEKIT_CHECK(selection_.reset((rows + 63) / 64 * 8));
  uint8_t* bits = selection_.data();
  std::memset(bits, 0, selection_.size());
  if (bound.only) {
    bound.only->mark_range(position, rows, bits, true);
  } else {
    fill_bits(bits, 0, rows, true);
  }
  if (bound.deleted) bound.deleted->mark_range(position, rows, bits, false);
  const auto any_left = [this] {
    const uint64_t* words = selection_.as<uint64_t>();
    return std::any_of(words, words + selection_.size() / 8, [](uint64_t word) { return word != 0; });
  };
  for (size_t i = 0; unit_->filtered && i < tests_.size() && any_left(); ++i) {
    for (const size_t source : tests_[i].sources) LAKEKIT_CHECK(load_window(sources_[source]));
    LAKEKIT_CHECK(tests_[i].expression.narrow(window_, bits));
  }
  return any_left() ? simd::bitmap_kernels().count(bits, rows) : 0;
}

// Lists the runs of selected rows, or none if there are too many for skipping to pay.
LAKEKIT_INLINE void GroupReader::describe_selection(size_t selected) {
  runs_.clear();
  indices_.truncate(0);
  if (selected == window_.rows) return runs_.push_back(rows_);
  uint64_t carry = 0;
  for (size_t word = 0; word < selection_.size() / 8; ++word) {
    const uint64_t bits = selection_.as<uint64_t>()[word];
    bool inside = carry != 0;
    for (uint64_t edges = bits ^ (bits << 1 | carry); edges != 0; edges &= edges - 1, inside = !inside) {
      const uint64_t row = rows_.begin + word * 64 + static_cast<uint64_t>(std::countr_zero(edges));
      if (inside) {
        runs_.back().end = row;
      } else {
        runs_.push_back({row, rows_.end});
      }
    }
    carry = bits >> 63;
    if (runs_.size() > 1 + window_.rows / rows_per_run) return runs_.clear();
  }
}

LAKEKIT_INLINE Status GroupReader::read_selected(Source& source, size_t selected, Column& out) {
  if (!source.loaded) {
    const bool few_runs = !runs_.empty() && runs_.size() <= 1 + window_.rows / rows_passed_per_run;
    if (!few_runs && source.reader.can_choose()) {
      return source.reader.read({.runs = {&rows_, 1}, .chosen = selection_.data()}, selected, out);
    }
    if (!runs_.empty()) return source.reader.read({.runs = runs_}, selected, out);
  }
  LAKEKIT_CHECK(load_window(source));
  Column& whole = window_.columns[source.column];
  if (selected == window_.rows) {
    std::swap(whole, out);
    return {};
  }
  if (indices_.empty()) {
    LAKEKIT_CHECK(indices_.reset(uint64_t{selected} * 4));
    uint32_t* index = indices_.as<uint32_t>();
    for_each_set_bit(selection_.data(), window_.rows, [&index](size_t row) { *index++ = static_cast<uint32_t>(row); });
  }
  LAKEKIT_TRY(out, take(whole, {indices_.as<uint32_t>(), selected}));
  return {};
}

LAKEKIT_INLINE Status GroupReader::fill(size_t selected, Slice& out) {
  out.rows = selected;
  out.first_row = unit_->first_row + rows_.begin;
  out.columns.resize(outputs_.size());
  if (outputs_.empty()) return {};
  if (windows_until_announcing_ != 0 && --windows_until_announcing_ == 0) LAKEKIT_CHECK(announce(false, true));
  describe_selection(selected);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (!sources_[outputs_[i].first].sole_output) out.columns[i] = {};  // frees the memory that it shares
  }
  for (Source& source : sources_) {
    if (!source.is_output) continue;
    LAKEKIT_CHECK(
        read_selected(source, selected, source.sole_output ? out.columns[*source.sole_output] : source.chosen));
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Source& source = sources_[outputs_[i].first];
    if (source.sole_output) continue;
    out.columns[i] = source.chosen;
    for (const size_t field : std::span(*outputs_[i].second).subspan(1)) {
      LAKEKIT_TRY(out.columns[i], field_of(out.columns[i], field));
    }
  }
  return {};
}

// False if no row of it is wanted.
LAKEKIT_INLINE Result<bool> GroupReader::read_window(Slice& out) {
  LAKEKIT_TRY(const size_t selected, select_rows());
  if (selected == 0) return false;
  LAKEKIT_CHECK(fill(selected, out));
  // A slice takes memory however few rows it has, so a short one is counted as longer.
  const uint64_t row_bytes = std::max<uint64_t>(unit_->batch_bytes / unit_->batch_rows, 1);
  out.weight = std::max<uint64_t>({selected, 64, workspace_.allowance.spent / row_bytes});
  return true;
}

// The footer gives only the average size of a row. A window that turns out too large is read again in parts.
LAKEKIT_INLINE Result<bool> GroupReader::next(Slice& out) {
  while (next_window()) {
    Result<bool> filled = read_window(out);
    if (workspace_.allowance.exceeded) {
      window_rows_ = std::max<size_t>(window_.rows / 4, 1);
      rows_.end = rows_.begin;
      continue;
    }
    if (workspace_.allowance.spent < allowed_bytes_ / 4 && window_.rows == window_rows_) {
      window_rows_ = std::min(2 * window_rows_, unit_->batch_rows);
    }
    if (!filled || *filled) return filled;
  }
  return false;
}

}  // namespace lakekit::detail::pq_read
