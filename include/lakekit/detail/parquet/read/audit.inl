// What `convert` and `verify` need to know of a Parquet file.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"

namespace lakekit::detail {
namespace pq_read {

inline FooterStatistics summarise_leaf(const File& file, size_t leaf, FieldPath path) {
  const Type& type = file.tree().leaves[leaf].type;
  const Value unknown = Value::null(type);
  FooterStatistics total{.path = std::move(path), .min = unknown, .max = unknown, .null_count = 0};
  bool bounded = true;
  for (size_t group = 0; group < file.metadata().row_groups.size(); ++group) {
    const int64_t nulls = chunk_null_count(file, {group, leaf});
    total.null_count = total.null_count && nulls >= 0 ? std::optional(*total.null_count + nulls) : std::nullopt;
    if (nulls == file.metadata().row_groups[group].num_rows) continue;
    total.may_hold_nan = total.may_hold_nan || (type.is_float() && file.chunk({group, leaf}).statistics.nan_count != 0);
    const Bounds bounds = chunk_bounds(file, {group, leaf});
    bounded = bounded && !bounds.min.is_null();
    if (!bounded) continue;
    if (total.min.is_null() || compare(bounds.min, total.min) < 0) total.min = bounds.min;
    if (total.max.is_null() || compare(bounds.max, total.max) > 0) total.max = bounds.max;
  }
  if (!bounded) total.min = total.max = unknown;
  return total;
}

inline void summarise_fields(const File& file, const Node& parent, FieldPath& path,
                             std::vector<FooterStatistics>& out) {
  for (size_t i = 0; i < parent.children.size(); ++i) {
    const Node& node = parent.children[i];
    path.push_back(i);
    if (node.children.empty()) out.push_back(summarise_leaf(file, node.leaf, path));
    if (node.field.type.id() == TypeId::structure) summarise_fields(file, node, path, out);
    path.pop_back();
  }
}

}  // namespace pq_read

LAKEKIT_INLINE std::vector<FooterStatistics> footer_statistics(const ParquetReader& reader) {
  std::vector<FooterStatistics> statistics;
  FieldPath path;
  pq_read::summarise_fields(*reader.file(), reader.file()->tree().root, path, statistics);
  return statistics;
}

// A string bound may have been cut in the middle of a character.
LAKEKIT_INLINE Value bound_text(const Value& bound) {
  if (bound.is_null()) return {};
  const TypeId id = bound.type().id();
  const bool raw =
      id == TypeId::binary || id == TypeId::fixed_binary || (id == TypeId::string && !is_utf8(bound.bytes()));
  return raw ? "0x" + to_hex(as_bytes(bound.bytes())) : to_text(bound);
}

LAKEKIT_INLINE Status check_indexes(const ParquetReader& reader) {
  const pq_read::File& file = *reader.file();
  ScanMetrics metrics;
  for (size_t group = 0; group < file.metadata().row_groups.size(); ++group) {
    for (size_t leaf = 0; leaf < file.tree().leaves.size(); ++leaf) {
      if (const Status& decoded = file.check_chunks(leaf); !decoded) return decoded.error().at(file.path());
      if (file.chunk({group, leaf}).encrypted) continue;
      Reservation memory;
      LAKEKIT_CHECK(file.offset_index({group, leaf}, memory, metrics));
      LAKEKIT_CHECK(file.column_index({group, leaf}, memory, metrics));
      LAKEKIT_CHECK(file.bloom_bitset({group, leaf}, metrics));
    }
  }
  return {};
}

}  // namespace lakekit::detail
