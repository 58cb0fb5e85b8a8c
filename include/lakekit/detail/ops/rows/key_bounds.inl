// The filter that finds the stored rows with some keys.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/ops/rows/key_bounds.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE uint64_t plain_size(const Batch& rows) {
  constexpr size_t sample = 1 << 30;
  return uint64_t{sample} * rows.rows / rows_within(rows, sample);
}

LAKEKIT_INLINE void KeyBounds::widen(Part& part, const Column& values, bool ascending) {
  part.has_null |= values.null_count != 0;
  if (values.null_count == values.length) return;
  size_t low = 0;
  while (values.is_null(low)) ++low;
  size_t high = ascending ? values.length - 1 : low;
  for (size_t row = high + 1; row < values.length; ++row) {
    if (compare_rows(values, row, values, high) > 0) {
      high = row;
    } else if (!values.is_null(row) && compare_rows(values, row, values, low) < 0) {
      low = row;
    }
  }
  if (part.low.is_null()) part.low = part.high = values.value_at(low);
  if (Value least = values.value_at(low); compare(least, part.low) < 0) part.low = std::move(least);
  if (Value most = values.value_at(high); compare(most, part.high) > 0) part.high = std::move(most);
}

LAKEKIT_INLINE void KeyBounds::add(const Batch& keys, bool ascending) {
  for (size_t part = 0; part < parts_.size(); ++part) widen(parts_[part], keys.columns[part], ascending && part == 0);
  rows_ += keys.rows;
  key_bytes_ += std::max<uint64_t>(plain_size(keys), byte_size(keys)) + 512 * parts_.size();
  if (key_bytes_ <= memory_share(4 << 20, 64)) {
    keys_.push_back(keys);
  } else {
    keys_.clear();
  }
}

LAKEKIT_INLINE Result<Column> KeyBounds::sorted_values(size_t part) const {
  ColumnBuilder all(parts_[part].low.type());
  for (const Batch& keys : keys_) all.append_rows(keys.columns[part], 0, keys.rows);
  LAKEKIT_TRY(const Column values, all.finish());
  std::vector<uint32_t> order;
  for (uint32_t row = 0; row < values.length; ++row) {
    if (!values.is_null(row)) order.push_back(row);
  }
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return compare_rows(values, a, values, b) < 0; });
  const auto same = [&](uint32_t a, uint32_t b) { return compare_rows(values, a, values, b) == 0; };
  order.erase(std::unique(order.begin(), order.end(), same), order.end());
  return take(values, order);
}

/// Gives each column's values if there are at most `most_listed` keys and they were kept, and otherwise its range.
LAKEKIT_INLINE Result<Expr> KeyBounds::filter(uint64_t most_listed) const {
  Expr all;
  for (size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    const Expr& subject = subjects_[index];
    Expr test(false);
    if (!part.low.is_null() && (rows_ > most_listed || keys_.empty())) {
      test = subject >= part.low && subject <= part.high;
    } else if (!part.low.is_null()) {
      LAKEKIT_TRY(Column values, sorted_values(index));
      test = in_sorted(subject, std::move(values));
    }
    all = all && (part.has_null ? test || subject.is_null() : test);
  }
  return all;
}

LAKEKIT_INLINE Result<Expr> KeyBounds::file_filter(const Snapshot& table) const {
  constexpr uint64_t cheap_to_sort = 4096;
  return filter(table.state().files.totals().files > 2 ? UINT64_MAX : cheap_to_sort);
}

LAKEKIT_INLINE Result<Expr> KeyBounds::row_filter() const {
  constexpr uint64_t most_for_bloom_filters = 512;  // with more keys, every row group passes
  return filter(most_for_bloom_filters);
}

}  // namespace lakekit::detail::rows
