// Which of a file's bounds can be believed, and what they are.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/parquet/read/file/convert.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"

namespace lakekit::detail::pq_read {

inline bool has_defined_order(const Leaf& leaf) {
  const Annotation annotation = leaf.type.annotation();
  return leaf.physical != pq::Physical::int96 && leaf.refusal.empty() && annotation != Annotation::interval &&
         annotation != Annotation::geometry && annotation != Annotation::geography;
}

inline bool has_signed_order(const Leaf& leaf) {
  const bool is_unsigned = leaf.type.id() >= TypeId::uint8 && leaf.type.id() <= TypeId::uint64;
  return leaf.physical < pq::Physical::byte_array && !is_unsigned;
}

inline bool is_trusted(const File& file, size_t index, bool legacy) {
  const Leaf& leaf = file.tree().leaves[index];
  if (!has_defined_order(leaf) || leaf.unknown_annotation || leaf.false_bounds) return false;
  const std::vector<pq::ColumnOrder>& orders = file.metadata().column_orders;
  if (legacy || index >= orders.size()) return has_signed_order(leaf);
  return orders[index] == pq::ColumnOrder::type_defined ||
         (orders[index] == pq::ColumnOrder::ieee754_total && leaf.type.is_float());
}

inline bool is_nan(const Value& value) {
  return value.type().is_float() && value.real() != value.real();
}

// A writer that let NaN into one bound may have got the other wrong too.
LAKEKIT_INLINE Bounds read_bounds(const File& file, size_t index, std::string_view min, std::string_view max,
                                  bool legacy) {
  if (!is_trusted(file, index, legacy)) return {};
  const Leaf& leaf = file.tree().leaves[index];
  Bounds bounds{value_from_plain(leaf, min), value_from_plain(leaf, max)};
  if (bounds.min.is_null() || bounds.max.is_null() || is_nan(bounds.min) || is_nan(bounds.max)) return {};
  return compare(bounds.min, bounds.max) <= 0 ? bounds : Bounds();
}

LAKEKIT_INLINE Bounds chunk_bounds(const File& file, ChunkId id) {
  const pq::Statistics& statistics = file.chunk(id).statistics;
  if (!statistics.min || !statistics.max) return {};
  return read_bounds(file, id.leaf, *statistics.min, *statistics.max, statistics.legacy);
}

LAKEKIT_INLINE int64_t chunk_null_count(const File& file, ChunkId id) {
  const Leaf& leaf = file.tree().leaves[id.leaf];
  if (leaf.levels.present == 0) return 0;
  if (leaf.false_null_counts) return -1;
  const int64_t nulls = file.chunk(id).statistics.null_count;
  return nulls <= file.metadata().row_groups[id.group].num_rows ? nulls : -1;
}

}  // namespace lakekit::detail::pq_read
