// Ruling out row groups and pages before they are read.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/read/file/convert.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"
#include "lakekit/detail/parquet/read/plan/skipping.hpp"

namespace lakekit::detail::pq_read {

// Counts are negative where unknown.
struct Summary {
  Bounds bounds = {};
  int64_t nulls = -1;
  int64_t nans = -1;
};

// Containers of rows within one file.
class FileStatistics : public StatisticsSource {
 public:
  explicit FileStatistics(const BoundFile& bound) : bound_(bound) {}

  Result<Column> row_counts() final {
    ColumnBuilder counts(TypeId::int64);
    for (size_t container = 0; container < size(); ++container) counts.append_number(rows_in(container));
    return counts.finish();
  }

  Result<ColumnStatistics> statistics(std::span<const size_t> path, const Type& type) final {
    const Binding& binding = bound_.at(path);
    if (binding.kind == Binding::Kind::constant && (binding.constant.is_null() || path.size() == 1)) {
      LAKEKIT_TRY(Column values, repeat(binding.constant.is_null() ? Value::null(type) : binding.constant, size()));
      return ColumnStatistics{.min = std::move(values), .constant = true};
    }
    if (binding.kind != Binding::Kind::leaf || !describes(binding.node->leaf)) return ColumnStatistics();
    ColumnBuilder builders[] = {ColumnBuilder(type), ColumnBuilder(type), ColumnBuilder(TypeId::int64),
                                ColumnBuilder(TypeId::int64)};
    for (size_t container = 0; container < size(); ++container) {
      const Summary summary = summary_of(binding.node->leaf, container);
      append_bound(builders[0], summary.bounds.min);
      append_bound(builders[1], summary.bounds.max);
      append_count(builders[2], summary.nulls);
      append_count(builders[3], summary.nans);
    }
    ColumnStatistics statistics;
    Column* const columns[] = {&statistics.min, &statistics.max, &statistics.null_count, &statistics.nan_count};
    for (size_t i = 0; i < 4; ++i) {
      LAKEKIT_TRY(*columns[i], builders[i].finish());
    }
    return statistics;
  }

 protected:
  const File& file() const { return *bound_.file; }

 private:
  virtual int64_t rows_in(size_t container) const = 0;
  virtual bool describes(size_t leaf) = 0;
  virtual Summary summary_of(size_t leaf, size_t container) const = 0;

  // A bound survives a cast only if the cast keeps the order.
  static void append_bound(ColumnBuilder& builder, const Value& bound) {
    const Type& type = builder.type();
    if (bound.is_null()) return builder.append_nulls();
    if (bound.type() == type) return builder.append_value(bound);
    if (widens_to(bound.type(), type) || (bound.type().is_timestamp() && type.is_timestamp())) {
      if (const auto converted = cast(bound, type)) return builder.append_value(*converted);
    }
    builder.append_nulls();
  }

  static void append_count(ColumnBuilder& builder, int64_t count) {
    if (count < 0) return builder.append_nulls();
    builder.append_number(count);
  }

  const BoundFile& bound_;
};

class RowGroupStatistics final : public FileStatistics {
 public:
  using FileStatistics::FileStatistics;
  size_t size() const override { return file().metadata().row_groups.size(); }

  std::vector<size_t> leaves_asked;

 private:
  int64_t rows_in(size_t group) const override { return file().metadata().row_groups[group].num_rows; }

  bool describes(size_t leaf) override {
    leaves_asked.push_back(leaf);
    return true;
  }

  Summary summary_of(size_t leaf, size_t group) const override {
    const ChunkId id{group, leaf};
    return {chunk_bounds(file(), id), chunk_null_count(file(), id), file().chunk(id).statistics.nan_count};
  }
};

LAKEKIT_INLINE Result<GroupVerdicts> prune_row_groups(const BoundExpr& filter, const BoundFile& bound) {
  RowGroupStatistics statistics(bound);
  LAKEKIT_TRY(Verdicts verdicts, prune(filter, statistics));
  return GroupVerdicts{std::move(verdicts), std::move(statistics.leaves_asked)};
}

// Columns break their pages at different rows, so the containers are the stretches between any two breaks.
class PageStatistics final : public FileStatistics {
 public:
  PageStatistics(const BoundFile& bound, size_t group) : FileStatistics(bound), group_(group) {}

  Status add(size_t leaf, ScanMetrics& metrics) {
    const ChunkId id{group_, leaf};
    if (file().chunk(id).column_index.offset <= 0 || file().tree().leaves[leaf].false_null_counts) return {};
    LAKEKIT_TRY(pq::OffsetIndex pages, file().offset_index(id, memory_, metrics));
    if (pages.size() < 2) return {};
    LAKEKIT_TRY(pq::ColumnIndex index, file().column_index(id, memory_, metrics));
    if (index.null_pages.size() != pages.size()) return {};
    std::vector<uint64_t> merged;
    auto earlier = breaks_.begin();
    for (size_t page = 0; page <= pages.size(); ++page) {
      const uint64_t row =
          page < pages.size() ? static_cast<uint64_t>(pages[page].first_row) : file().group_rows(group_);
      for (; earlier != breaks_.end() && *earlier <= row; ++earlier) {
        if (*earlier != row) merged.push_back(*earlier);
      }
      merged.push_back(row);
    }
    breaks_ = std::move(merged);
    columns_.push_back({leaf, std::move(pages), std::move(index)});
    return {};
  }

  size_t size() const override { return breaks_.empty() ? 0 : breaks_.size() - 1; }
  RowRange range(size_t stretch) const { return {breaks_[stretch], breaks_[stretch + 1]}; }

 private:
  struct Indexed {
    size_t leaf;
    pq::OffsetIndex pages;
    pq::ColumnIndex index;
  };

  const Indexed* find(size_t leaf) const {
    for (const Indexed& column : columns_) {
      if (column.leaf == leaf) return &column;
    }
    return nullptr;
  }

  int64_t rows_in(size_t stretch) const override {
    return static_cast<int64_t>(breaks_[stretch + 1] - breaks_[stretch]);
  }
  bool describes(size_t leaf) override { return find(leaf) != nullptr; }

  // Of a page's counts, only "none" and "all" hold for a part of it too.
  Summary summary_of(size_t leaf, size_t stretch) const override {
    const Indexed& column = *find(leaf);
    const pq::ColumnIndex& index = column.index;
    const size_t page = page_of_row(column.pages, breaks_[stretch]);
    const auto if_zero = [page](const std::vector<int64_t>& counts) {
      return !counts.empty() && counts[page] == 0 ? 0 : -1;
    };
    const bool required = file().tree().leaves[leaf].levels.present == 0;
    if (index.null_pages[page]) {
      // Some writers mark a page as null when they merely have no statistics for it.
      const bool believable = !required && (index.null_counts.empty() || index.null_counts[page] > 0);
      return {.nulls = believable ? rows_in(stretch) : -1};
    }
    return {read_bounds(file(), leaf, index.min_values[page], index.max_values[page], false),
            required ? 0 : if_zero(index.null_counts), if_zero(index.nan_counts)};
  }

  size_t group_;
  Reservation memory_;
  std::vector<Indexed> columns_;
  std::vector<uint64_t> breaks_;
};

LAKEKIT_INLINE Result<std::vector<RowRange>> prune_pages(const BoundExpr& filter, const BoundFile& bound, size_t group,
                                                         std::span<const size_t> leaves, ScanMetrics& metrics) {
  PageStatistics statistics(bound, group);
  for (const size_t leaf : leaves) LAKEKIT_CHECK(statistics.add(leaf, metrics));
  if (statistics.size() == 0) return std::vector<RowRange>{{0, bound.file->group_rows(group)}};
  LAKEKIT_TRY(const Verdicts verdicts, prune(filter, statistics));
  std::vector<RowRange> ranges;
  for_each_set_bit(verdicts.may_match.data(), statistics.size(), [&](size_t stretch) {
    const RowRange range = statistics.range(stretch);
    if (!ranges.empty() && ranges.back().end == range.begin) {
      ranges.back().end = range.end;
    } else {
      ranges.push_back(range);
    }
  });
  return ranges;
}

inline Result<bool> bloom_filter_allows(const EqualitySet& set, const BoundFile& bound, size_t group,
                                        ScanMetrics& metrics) {
  const Binding& binding = bound.at(set.path);
  if (binding.kind != Binding::Kind::leaf) return true;
  const Leaf& leaf = bound.file->tree().leaves[binding.node->leaf];
  if (leaf.type != binding.type || set.values.empty() || !plain_from_value(leaf, set.values[0])) return true;
  LAKEKIT_TRY(const Buffer bitset, bound.file->bloom_bitset({group, binding.node->leaf}, metrics));
  return bitset.empty() || std::any_of(set.values.begin(), set.values.end(), [&](const Value& value) {
           return pq::bloom_may_contain(bitset.bytes(), pq::bloom_hash(as_bytes(*plain_from_value(leaf, value))));
         });
}

LAKEKIT_INLINE Result<bool> bloom_filters_allow(std::span<const EqualitySet> sets, const BoundFile& bound, size_t group,
                                                ScanMetrics& metrics) {
  for (const EqualitySet& set : sets) {
    LAKEKIT_TRY(const bool allowed, bloom_filter_allows(set, bound, group, metrics));
    if (!allowed) return false;
  }
  return true;
}

}  // namespace lakekit::detail::pq_read
