// The Z-order curve through some columns, and where to cut it.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/morton.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/optimize/curve.hpp"

namespace lakekit::detail::optimizing {

/// A name that holds dots is looked for whole, before it is taken as a path.
inline bool find_path(std::span<const Field> fields, std::string_view name, CurveColumn& found) {
  for (size_t end = name.size(); end != std::string_view::npos && end > 0; end = name.rfind('.', end - 1)) {
    const std::optional<size_t> index = find_field(fields, name.substr(0, end));
    if (!index) continue;
    found.path.push_back(*index);
    found.type = fields[*index].type;
    if (end == name.size()) return true;
    const Type& parent = fields[*index].type;
    if (parent.id() == TypeId::structure && find_path(parent.fields(), name.substr(end + 1), found)) return true;
    found.path.pop_back();
  }
  return false;
}

LAKEKIT_INLINE Result<CurveColumn> find_curve_column(const Schema& schema, std::string_view name) {
  CurveColumn column;
  if (!find_path(schema.fields(), name, column)) return schema.index_of(name).error();
  if (column.type.is_nested() || column.type.id() == TypeId::null) {
    return fail(Errc::invalid_argument, "cannot Z-order by ", quote(name), ": ", column.type.to_string(),
                " has no order", column.type.id() == TypeId::structure ? "; name one of its fields" : "");
  }
  return column;
}

LAKEKIT_INLINE Result<Column> values_in(const Column& top, const CurveColumn& column) {
  Column values = top;
  for (const size_t field : std::span(column.path).subspan(1)) {
    LAKEKIT_TRY(values, field_of(values, field));
  }
  return values;
}

LAKEKIT_INLINE Result<Curve> Curve::fit(std::vector<CurveColumn> columns, const Batch& sample) {
  // At least 65,536 cells, and no more steps for a column than stay in the cache.
  const auto bits = static_cast<unsigned>(std::clamp<size_t>(20 / columns.size(), 8, 16));
  Curve curve;
  curve.columns_ = std::move(columns);
  for (const Column& values : sample.columns) {
    LAKEKIT_TRY(curve.ranks_.emplace_back(), Ranks::from_sample(values, bits));
  }
  LAKEKIT_TRY(const auto keys, curve.interleave(sample.columns));
  curve.sample_keys_.assign(keys.begin(), keys.end());
  std::sort(curve.sample_keys_.begin(), curve.sample_keys_.end());
  return curve;
}

inline Result<std::span<const uint64_t>> Curve::interleave(std::span<const Column> values) {
  const size_t rows = values[0].length;
  LAKEKIT_CHECK(rank_buffer_.reset(uint64_t{rows} * values.size() * sizeof(uint32_t)));
  LAKEKIT_CHECK(keys_.reset(uint64_t{rows} * sizeof(uint64_t)));
  const uint32_t* coordinates[max_curve_columns];
  for (size_t index = 0; index < values.size(); ++index) {
    uint32_t* ranks = rank_buffer_.as<uint32_t>() + index * rows;
    LAKEKIT_CHECK(ranks_[index].rank(values[index], ranks));
    coordinates[index] = ranks;
  }
  morton_keys({coordinates, values.size()}, rows, keys_.as<uint64_t>());
  return std::span<const uint64_t>(keys_.as<uint64_t>(), rows);
}

LAKEKIT_INLINE Result<std::span<const uint64_t>> Curve::keys(const Batch& rows) {
  std::vector<Column> values;
  for (const CurveColumn& column : columns_) {
    LAKEKIT_TRY(values.emplace_back(), values_in(rows.columns[column.path[0]], column));
  }
  return interleave(values);
}

LAKEKIT_INLINE void cut_at_cells(std::span<const uint64_t> sorted_keys, uint64_t parts, std::vector<uint64_t>& cuts) {
  if (parts <= 1 || sorted_keys.empty() || sorted_keys.front() == sorted_keys.back()) return;
  const uint64_t half = std::bit_floor(sorted_keys.front() ^ sorted_keys.back());
  const uint64_t border = sorted_keys.back() & ~(half - 1);
  const auto below =
      static_cast<size_t>(std::lower_bound(sorted_keys.begin(), sorted_keys.end(), border) - sorted_keys.begin());
  // A side too small for a piece of its own joins its neighbour.
  const uint64_t parts_below = (parts * below + sorted_keys.size() / 2) / sorted_keys.size();
  cut_at_cells(sorted_keys.first(below), parts_below, cuts);
  if (parts_below > 0 && parts_below < parts) cuts.push_back(border);
  cut_at_cells(sorted_keys.subspan(below), parts - parts_below, cuts);
}

}  // namespace lakekit::detail::optimizing
