// Surveying an upsert's input.
#pragma once

#include <algorithm>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/ops/rows/upsert/survey.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::rows {

/// About the size of the rows once their dictionaries are decoded.
inline uint64_t plain_size(const Batch& rows) {
  constexpr size_t sample = 1 << 30;
  return uint64_t{sample} * rows.rows / rows_within(rows, sample);
}

LAKEKIT_INLINE void Survey::widen_range(size_t part, const Column& values) {
  size_t low = 0;
  size_t high = ascending_ && part == 0 ? values.length - 1 : 0;
  for (size_t row = high + 1; row < values.length; ++row) {
    if (compare_rows(values, row, values, high) > 0) {
      high = row;
    } else if (compare_rows(values, row, values, low) < 0) {
      low = row;
    }
  }
  if (part == lows_.size()) {
    lows_.push_back(values.value_at(low));
    highs_.push_back(values.value_at(high));
  }
  if (Value least = values.value_at(low); compare(least, lows_[part]) < 0) lows_[part] = std::move(least);
  if (Value most = values.value_at(high); compare(most, highs_[part]) > 0) highs_[part] = std::move(most);
}

LAKEKIT_INLINE void Survey::add(const Events& events) {
  const Batch keys = project(events.rows, identity_.key);
  const size_t width = keys.columns.size();
  partial_ |= events.unchanged.null_count != keys.rows;
  ascending_ &= !partial_ && count_bits(events.deletes.values.data(), keys.rows) == 0 &&
                (rows_ == 0 || compare_keys(latest_keys_, latest_keys_.rows - 1, keys, 0, width) < 0);
  for (size_t row = 1; ascending_ && row < keys.rows; ++row) {
    ascending_ = compare_keys(keys, row - 1, keys, row, width) < 0;
  }
  for (size_t part = 0; part < width; ++part) widen_range(part, keys.columns[part]);
  latest_keys_ = keys;
  rows_ += keys.rows;
  bytes_ += plain_size(events.rows);

  key_bytes_ += std::max<uint64_t>(plain_size(keys), byte_size(keys)) + 512 * width;
  if (key_bytes_ <= memory_share(4 << 20, 64)) {
    keys_.push_back(keys);
  } else {
    keys_.clear();
  }
}

LAKEKIT_INLINE Result<Column> Survey::sorted_values(size_t part) const {
  ColumnBuilder all(lows_[part].type());
  for (const Batch& keys : keys_) all.append_rows(keys.columns[part], 0, keys.rows);
  LAKEKIT_TRY(const Column values, all.finish());
  std::vector<uint32_t> order(values.length);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return compare_rows(values, a, values, b) < 0; });
  const auto same = [&](uint32_t a, uint32_t b) { return compare_rows(values, a, values, b) == 0; };
  order.erase(std::unique(order.begin(), order.end(), same), order.end());
  return take(values, order);
}

LAKEKIT_INLINE Result<Expr> Survey::key_filter(uint64_t most_listed) const {
  Expr filter;
  for (size_t part = 0; part < lows_.size(); ++part) {
    const Expr column = col(table_[identity_.key[part]].name);
    if (rows_ > most_listed || keys_.empty()) {
      filter = filter && column >= lows_[part] && column <= highs_[part];
    } else {
      LAKEKIT_TRY(Column values, sorted_values(part));
      filter = filter && in_sorted(column, std::move(values));
    }
  }
  return filter;
}

}  // namespace lakekit::detail::rows
