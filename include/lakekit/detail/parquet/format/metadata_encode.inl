// Parquet's metadata to Thrift. The numbers are the field ids of parquet.thrift.
#pragma once

#include <bit>
#include <span>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/parquet/format/converted_type.hpp"
#include "lakekit/detail/parquet/format/integrity.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq {

/// Goes through the leaves of a schema in order, keeping the way down to each.
class LeafWalk {
 public:
  explicit LeafWalk(std::span<const SchemaElement> schema) : schema_(schema), steps_(schema.size()) {}

  /// False after the last leaf.
  bool next() {
    while (++element_ < schema_.size()) {
      while (depth_ > 0 && steps_[depth_ - 1].children_left == 0) --depth_;
      if (depth_ > 0) --steps_[depth_ - 1].children_left;
      steps_[depth_++] = {&schema_[element_].name, schema_[element_].num_children};
      if (schema_[element_].physical) return true;
    }
    return false;
  }

  void encode_path(thrift::Writer& out, int id) const {
    out.list(id, thrift::Wire::binary, depth_);
    for (size_t step = 0; step < depth_; ++step) out.binary_element(*steps_[step].name);
  }

 private:
  struct Step {
    const std::string* name;
    int32_t children_left;
  };
  std::span<const SchemaElement> schema_;
  std::vector<Step> steps_;  // the first `depth_` are in use
  size_t depth_ = 0;
  size_t element_ = 0;
};

inline std::optional<int32_t> converted_type_of(const LogicalType& type) {
  const bool temporal = type.kind == Logical::time || type.kind == Logical::timestamp;
  for (size_t number = 0; number < converted_types.size(); ++number) {
    const LogicalType& twin = converted_types[number];
    if (twin.kind != type.kind || (temporal && twin.unit != type.unit)) continue;
    if (type.kind != Logical::integer || (twin.bit_width == type.bit_width && twin.is_signed == type.is_signed)) {
      return static_cast<int32_t>(number);
    }
  }
  return std::nullopt;
}

inline void encode_logical_type(thrift::Writer& out, const LogicalType& type) {
  if (type.kind == Logical::none || type.kind == Logical::interval || type.kind >= Logical::map_key_value) return;
  out.begin(10);
  out.begin(static_cast<int>(type.kind));
  if (type.kind == Logical::decimal) {
    out.i32(1, type.scale);
    out.i32(2, type.precision);
  } else if (type.kind == Logical::time || type.kind == Logical::timestamp) {
    out.boolean(1, type.utc);
    out.begin(2);
    out.empty(static_cast<int>(type.unit) + 1);
    out.end();
  } else if (type.kind == Logical::integer) {
    out.i8(1, static_cast<int8_t>(type.bit_width));
    out.boolean(2, type.is_signed);
  } else if (type.kind == Logical::variant) {
    out.i8(1, 1);
  }
  out.end();
  out.end();
}

inline void encode_schema_element(thrift::Writer& out, const SchemaElement& element, bool root) {
  out.begin_element();
  if (element.physical) out.i32(1, static_cast<int32_t>(*element.physical));
  if (element.physical == Physical::fixed) out.i32(2, element.type_length);
  if (!root) out.i32(3, static_cast<int32_t>(element.repetition));
  out.binary(4, element.name);
  if (!element.physical) out.i32(5, element.num_children);
  if (const auto converted = converted_type_of(element.logical)) out.i32(6, *converted);
  if (element.logical.kind == Logical::decimal) {
    out.i32(7, element.logical.scale);
    out.i32(8, element.logical.precision);
  }
  if (element.field_id) out.i32(9, *element.field_id);
  encode_logical_type(out, element.logical);
  out.end();
}

inline void encode_statistics(thrift::Writer& out, const Statistics& statistics) {
  if (!statistics.min && !statistics.max && statistics.null_count < 0 && statistics.nan_count < 0) return;
  out.begin(12);
  if (statistics.legacy && statistics.min && statistics.max) {
    out.binary(1, *statistics.max);
    out.binary(2, *statistics.min);
  }
  if (statistics.null_count >= 0) out.i64(3, statistics.null_count);
  if (statistics.max) out.binary(5, *statistics.max);
  if (statistics.min) out.binary(6, *statistics.min);
  if (statistics.max) out.boolean(7, statistics.max_exact);
  if (statistics.min) out.boolean(8, statistics.min_exact);
  if (statistics.nan_count >= 0) out.i64(9, statistics.nan_count);
  out.end();
}

inline void encode_encoding_counts(thrift::Writer& out, const std::vector<EncodingCount>& counts) {
  if (counts.empty()) return;
  out.list(13, thrift::Wire::structure, counts.size());
  for (const EncodingCount& count : counts) {
    out.begin_element();
    out.i32(1, static_cast<int32_t>(count.type));
    out.i32(2, static_cast<int32_t>(count.encoding));
    out.i32(3, count.pages);
    out.end();
  }
}

inline void encode_extent(thrift::Writer& out, int id, const Extent& extent) {
  if (extent.offset == 0) return;
  out.i64(id, extent.offset);
  out.i32(id + 1, extent.length);
}

inline void encode_column_chunk(thrift::Writer& out, const ColumnChunk& chunk, const LeafWalk& leaf) {
  out.begin_element();
  out.i64(2, 0);
  out.begin(3);
  out.i32(1, static_cast<int32_t>(chunk.physical));
  out.list(2, thrift::Wire::i32, static_cast<size_t>(std::popcount(chunk.encodings)));
  for (uint32_t rest = chunk.encodings; rest != 0; rest &= rest - 1) out.integer_element(std::countr_zero(rest));
  leaf.encode_path(out, 3);
  out.i32(4, static_cast<int32_t>(chunk.codec));
  out.i64(5, chunk.num_values);
  out.i64(6, chunk.uncompressed_size);
  out.i64(7, chunk.compressed_size);
  out.i64(9, chunk.data_page_offset);
  if (chunk.dictionary_page_offset != 0) out.i64(11, chunk.dictionary_page_offset);
  encode_statistics(out, chunk.statistics);
  encode_encoding_counts(out, chunk.encoding_counts);
  encode_extent(out, 14, chunk.bloom_filter);
  out.end();
  encode_extent(out, 4, chunk.offset_index);
  encode_extent(out, 6, chunk.column_index);
  out.end();
}

inline void encode_row_group(thrift::Writer& out, const RowGroup& group, std::span<const SchemaElement> schema) {
  int64_t uncompressed = 0;
  int64_t compressed = 0;
  out.begin_element();
  out.list(1, thrift::Wire::structure, group.columns.size());
  LeafWalk leaf(schema);
  for (const ColumnChunk& chunk : group.columns) {
    leaf.next();
    encode_column_chunk(out, chunk, leaf);
    uncompressed += chunk.uncompressed_size;
    compressed += chunk.compressed_size;
  }
  out.i64(2, uncompressed);
  out.i64(3, group.num_rows);
  if (!group.columns.empty()) out.i64(5, group.columns[0].start());
  out.i64(6, compressed);
  out.end();
}

inline void encode_key_values(thrift::Writer& out, const FileMetadata& metadata) {
  if (metadata.key_values.empty()) return;
  out.list(5, thrift::Wire::structure, metadata.key_values.size());
  for (const auto& [key, value] : metadata.key_values) {
    out.begin_element();
    out.binary(1, key);
    out.binary(2, value);
    out.end();
  }
}

LAKEKIT_INLINE void encode_footer(const FileMetadata& metadata, std::string& out) {
  const size_t start = out.size();
  size_t leaves = 0;
  for (LeafWalk walk(metadata.schema); walk.next();) ++leaves;
  thrift::Writer writer(out);
  writer.i32(1, 1);
  writer.list(2, thrift::Wire::structure, metadata.schema.size());
  for (size_t i = 0; i < metadata.schema.size(); ++i) encode_schema_element(writer, metadata.schema[i], i == 0);
  writer.i64(3, metadata.num_rows);
  writer.list(4, thrift::Wire::structure, metadata.row_groups.size());
  for (const RowGroup& group : metadata.row_groups) encode_row_group(writer, group, metadata.schema);
  encode_key_values(writer, metadata);
  if (!metadata.created_by.empty()) writer.binary(6, metadata.created_by);
  writer.list(7, thrift::Wire::structure, leaves);
  for (size_t leaf = 0; leaf < leaves; ++leaf) {
    const bool given = leaf < metadata.column_orders.size();
    writer.begin_element();
    writer.empty(static_cast<int>(given ? metadata.column_orders[leaf] : ColumnOrder::type_defined));
    writer.end();
  }
  seal_footer(writer, out, start);
  char length[4];
  store(length, static_cast<uint32_t>(out.size() - start));
  out.append(length, sizeof length).append(magic);
}

LAKEKIT_INLINE void encode_page_header(const PageHeader& header, std::string& out) {
  const size_t start = out.size();
  thrift::Writer writer(out);
  writer.i32(1, static_cast<int32_t>(header.type));
  writer.i32(2, header.uncompressed_size);
  writer.i32(3, header.compressed_size);
  if (header.crc) writer.i32(4, static_cast<int32_t>(*header.crc));
  writer.begin(5 + static_cast<int>(header.type));
  writer.i32(1, header.num_values);
  if (header.type == PageType::data_v2) {
    writer.i32(2, header.num_nulls);
    writer.i32(3, header.num_rows);
    writer.i32(4, static_cast<int32_t>(header.encoding));
    writer.i32(5, header.definition_bytes);
    writer.i32(6, header.repetition_bytes);
    writer.boolean(7, header.is_compressed);
  } else {
    writer.i32(2, static_cast<int32_t>(header.encoding));
  }
  if (header.type == PageType::data) {
    writer.i32(3, static_cast<int32_t>(header.definition_encoding));
    writer.i32(4, static_cast<int32_t>(header.repetition_encoding));
  }
  writer.end();
  seal_page_header(writer, out, start);
}

inline int32_t finish_index(thrift::Writer& writer, std::string& out, size_t start) {
  writer.end();
  const size_t length = out.size() - start;
  seal_block(out, start);
  return static_cast<int32_t>(length);
}

inline void encode_bounds(thrift::Writer& out, int id, const std::vector<std::string>& bounds) {
  out.list(id, thrift::Wire::binary, bounds.size());
  for (const std::string& bound : bounds) out.binary_element(bound);
}

inline void encode_counts(thrift::Writer& out, int id, const std::vector<int64_t>& counts) {
  if (counts.empty()) return;
  out.list(id, thrift::Wire::i64, counts.size());
  for (const int64_t count : counts) out.integer_element(count);
}

LAKEKIT_INLINE int32_t encode_column_index(const ColumnIndex& index, std::string& out) {
  const size_t start = out.size();
  thrift::Writer writer(out);
  writer.list(1, thrift::Wire::yes, index.null_pages.size());
  for (const uint8_t all_null : index.null_pages) writer.boolean_element(all_null != 0);
  encode_bounds(writer, 2, index.min_values);
  encode_bounds(writer, 3, index.max_values);
  writer.i32(4, static_cast<int32_t>(index.boundary_order));
  encode_counts(writer, 5, index.null_counts);
  encode_counts(writer, 8, index.nan_counts);
  return finish_index(writer, out, start);
}

LAKEKIT_INLINE int32_t encode_offset_index(const OffsetIndex& index, std::string& out) {
  const size_t start = out.size();
  thrift::Writer writer(out);
  writer.list(1, thrift::Wire::structure, index.size());
  for (const PageLocation& page : index) {
    writer.begin_element();
    writer.i64(1, page.offset);
    writer.i32(2, page.size);
    writer.i64(3, page.first_row);
    writer.end();
  }
  return finish_index(writer, out, start);
}

}  // namespace lakekit::detail::pq
