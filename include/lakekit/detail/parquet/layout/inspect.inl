// How a Parquet file is laid out, as rows.
#pragma once

#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/layout/outline.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"

namespace lakekit {
namespace detail::pq_read {

inline Value count_or_null(int64_t count) {
  return count < 0 ? Value() : Value(count);
}

inline std::string encoding_names(uint32_t encodings) {
  std::vector<std::string> names;
  for (; encodings != 0; encodings &= encodings - 1) {
    names.emplace_back(pq::name_of(static_cast<pq::Encoding>(std::countr_zero(encodings))));
  }
  return join(names, " ");
}

inline Value text_or_null(std::string_view text) {
  return text.empty() ? Value() : Value(printable(text));
}

inline Value number_or_null(const pq_layout::Node& field) {
  return field ? Value(field.number) : Value();
}

class Inspector {
 public:
  Inspector(const File& file, const pq_layout::Node& footer, const pq_layout::Outline& outline)
      : file_(file), footer_(footer), outline_(outline) {}

  Result<Batch> elements() const {
    LAKEKIT_TRY(const Schema schema,
                Schema::parse("field string, column long, repetition string, physical string, length long, "
                              "logical string, converted string, precision long, scale long, field_id long, "
                              "max_definition long, max_repetition long, column_order string"));
    BatchBuilder builder(schema);
    for (const pq_layout::Element& element : std::span(outline_.elements).subspan(1)) {
      const pq_layout::Node& stored = *element.stored;
      const Value row[] = {
          printable(outline_.path_of(element)),
          element.is_leaf ? Value(element.first_leaf) : Value(),
          text_or_null(stored["repetition_type"].enumerator()),
          text_or_null(stored["type"].enumerator()),
          number_or_null(stored["type_length"]),
          text_or_null(pq_layout::logical_text(stored["logicalType"])),
          text_or_null(stored["converted_type"].enumerator()),
          number_or_null(stored["precision"]),
          number_or_null(stored["scale"]),
          number_or_null(stored["field_id"]),
          element.max_definition,
          element.max_repetition,
          text_or_null(element.is_leaf ? footer_["column_orders"].at(element.first_leaf).at(0).name() : "")};
      builder.append_row(row);
    }
    return builder.finish();
  }

  Result<Batch> row_groups() const {
    LAKEKIT_TRY(const Schema schema, Schema::parse("row_group long, rows long, offset long, stored_bytes long, "
                                                   "uncompressed_bytes long, sorting_columns string"));
    BatchBuilder builder(schema);
    for (const pq_layout::Node& group : footer_["row_groups"].items) {
      const Value row[] = {builder.size(),
                           number_or_null(group["num_rows"]),
                           number_or_null(group["file_offset"]),
                           number_or_null(group["total_compressed_size"]),
                           number_or_null(group["total_byte_size"]),
                           sorting_of(group)};
      builder.append_row(row);
    }
    return builder.finish();
  }

  Result<Batch> whole_file() const {
    LAKEKIT_TRY(const Schema schema,
                Schema::parse("path string, size_bytes long, footer_bytes long, rows long, row_groups long, "
                              "leaf_columns long, created_by string, sealed boolean, schema string, "
                              "metadata map<string, string>"));
    const pq::FileMetadata& metadata = file_.metadata();
    const Type& map = schema[schema.size() - 1].type;
    std::vector<Value> entries;
    for (const auto& [key, value] : metadata.key_values) {
      entries.push_back(Value::from_children(map.fields()[0].type, {key, value}));
    }
    const uint64_t size = file_.source().size();
    const Value row[] = {file_.path(),
                         size,
                         size - file_.data_end(),
                         file_.rows(),
                         metadata.row_groups.size(),
                         file_.tree().leaves.size(),
                         metadata.created_by,
                         file_.sealed(),
                         file_.tree().schema.to_string(),
                         Value::from_children(map, std::move(entries))};
    BatchBuilder builder(schema);
    builder.append_row(row);
    return builder.finish();
  }

  Result<Batch> chunks() {
    return each_chunk(
        "row_group long, rows long, column string, type string, physical string, codec string, encodings string, "
        "pages long, offset long, stored_bytes long, uncompressed_bytes long, values long, nulls long, min string, "
        "max string, page_index boolean, bloom_filter boolean, logical string, field_id long, max_definition long, "
        "max_repetition long, sorting_columns string",
        &Inspector::add_chunk);
  }

  Result<Batch> pages() {
    return each_chunk(
        "row_group long, column string, page long, type string, encoding string, offset long, stored_bytes long, "
        "uncompressed_bytes long, values long, crc boolean, first_row long, nulls long, min string, max string, "
        "rows long, definition_levels string, repetition_levels string",
        &Inspector::add_pages);
  }

 private:
  /// `a DESC NULLS LAST, b ASC NULLS FIRST`.
  Value sorting_of(const pq_layout::Node& group) const {
    std::vector<std::string> keys;
    for (const pq_layout::Node& key : group["sorting_columns"].items) {
      const auto leaf = static_cast<uint64_t>(key["column_idx"].number);
      keys.push_back(concat(leaf < outline_.leaves.size() ? outline_.path_of(element_of(static_cast<size_t>(leaf)))
                                                          : concat("column ", key["column_idx"].number),
                            key["descending"].number != 0 ? " DESC" : " ASC",
                            key["nulls_first"].number != 0 ? " NULLS FIRST" : " NULLS LAST"));
    }
    return text_or_null(join(keys, ", "));
  }

  const pq_layout::Element& element_of(size_t leaf) const { return outline_.elements[outline_.leaves[leaf]]; }

  /// How a data page stores one kind of levels; null if it has none.
  static Value levels_of(const pq::PageHeader& header, int max_level, pq::Encoding encoding, int32_t bytes) {
    if (max_level == 0) return {};
    if (header.type == pq::PageType::data_v2) return concat("RLE, ", bytes, " bytes");
    return header.type == pq::PageType::data ? Value(pq::name_of(encoding)) : Value();
  }

  Result<Batch> each_chunk(std::string_view columns, Status (Inspector::*add)(ChunkId, BatchBuilder&)) {
    LAKEKIT_TRY(const Schema schema, Schema::parse(columns));
    BatchBuilder builder(schema);
    for (size_t group = 0; group < file_.metadata().row_groups.size(); ++group) {
      for (size_t leaf = 0; leaf < file_.tree().leaves.size(); ++leaf) {
        LAKEKIT_CHECK((this->*add)({group, leaf}, builder));
      }
    }
    return builder.finish();
  }

  template <class Visit>
  Status each_page(ChunkId id, Visit&& visit) {
    PageCursor cursor;
    Status walked = cursor.open(file_, id, workspace_);
    while (walked && !cursor.at_end()) {
      walked = cursor.advance();
      if (walked) visit(cursor);
    }
    return walked ? Status() : cursor.locate(walked.error());
  }

  // A chunk whose pages cannot be walked still has a row: its footer entry is what one wants to see then.
  Status add_chunk(ChunkId id, BatchBuilder& builder) {
    const pq::ColumnChunk& chunk = file_.chunk(id);
    const Leaf& leaf = file_.tree().leaves[id.leaf];
    const pq_layout::Element& element = element_of(id.leaf);
    const pq_layout::Node& stored = *element.stored;
    const std::string logical = pq_layout::logical_text(stored["logicalType"]);
    const Bounds bounds = chunk_bounds(file_, id);
    int64_t pages = 0;
    if (!each_page(id, [&pages](const PageCursor&) { ++pages; })) pages = -1;
    const Value row[] = {id.group,
                         file_.group_rows(id.group),
                         leaf.path,
                         leaf.type.to_string(),
                         pq::name_of(chunk.physical),
                         pq::name_of(chunk.codec),
                         encoding_names(chunk.encodings),
                         count_or_null(pages),
                         chunk.start(),
                         chunk.compressed_size,
                         chunk.uncompressed_size,
                         chunk.num_values,
                         count_or_null(chunk.statistics.null_count),
                         bound_text(bounds.min),
                         bound_text(bounds.max),
                         chunk.column_index.offset > 0,
                         chunk.bloom_filter.offset > 0,
                         text_or_null(logical.empty() ? stored["converted_type"].enumerator() : logical),
                         number_or_null(stored["field_id"]),
                         element.max_definition,
                         element.max_repetition,
                         sorting_of(footer_["row_groups"].at(id.group))};
    builder.append_row(row);
    return {};
  }

  Status add_pages(ChunkId id, BatchBuilder& builder) {
    Reservation memory;
    LAKEKIT_TRY(const pq::OffsetIndex locations, file_.offset_index(id, memory, workspace_.metrics));
    LAKEKIT_TRY(const pq::ColumnIndex index, file_.column_index(id, memory, workspace_.metrics));
    const pq_layout::Element& element = element_of(id.leaf);
    size_t number = 0;
    size_t data_pages = 0;
    return each_page(id, [&](const PageCursor& cursor) {
      static constexpr const char* types[] = {"data", "index", "dictionary", "data_v2", "unknown"};
      const pq::PageHeader& header = cursor.header();
      const bool data = header.type == pq::PageType::data || header.type == pq::PageType::data_v2;
      const size_t entry = data ? data_pages++ : SIZE_MAX;
      const Bounds bounds = entry < index.null_pages.size() && !index.null_pages[entry]
                                ? read_bounds(file_, id.leaf, index.min_values[entry], index.max_values[entry], false)
                                : Bounds();
      const int64_t stated_nulls = header.type == pq::PageType::data_v2 ? header.num_nulls : -1;
      const Value row[] = {
          id.group,
          file_.tree().leaves[id.leaf].path,
          number++,
          types[std::min(static_cast<int>(header.type), 4)],
          pq::name_of(header.encoding),
          cursor.offset(),
          header.compressed_size,
          header.uncompressed_size,
          header.num_values,
          header.crc.has_value(),
          count_or_null(entry < locations.size() ? locations[entry].first_row : -1),
          count_or_null(entry < index.null_counts.size() ? index.null_counts[entry] : stated_nulls),
          bound_text(bounds.min),
          bound_text(bounds.max),
          count_or_null(header.type == pq::PageType::data_v2 ? header.num_rows : -1),
          levels_of(header, element.max_definition, header.definition_encoding, header.definition_bytes),
          levels_of(header, element.max_repetition, header.repetition_encoding, header.repetition_bytes)};
      builder.append_row(row);
    });
  }

  const File& file_;
  const pq_layout::Node& footer_;
  const pq_layout::Outline& outline_;
  Workspace workspace_;
};

}  // namespace detail::pq_read

LAKEKIT_INLINE Result<Batch> inspect(const ParquetReader& reader, ParquetPart part) {
  using namespace detail::pq_layout;
  const detail::pq_read::File& file = *reader.file();
  LAKEKIT_TRY(const Structure footer,
              read_structure(file.source(), file.data_end(), file.source().size() - file.data_end(), idl::file));
  const Result<Outline> outline = outline_of(footer.root["schema"]);
  if (!outline) return outline.error().at(file.path(), ", the schema");
  if (outline->leaves.size() != file.tree().leaves.size()) {
    return detail::fail(Errc::corrupt, file.path(), ": the schema is malformed; `lakekit verify --deep` says how");
  }
  detail::pq_read::Inspector inspector(file, footer.root, *outline);
  if (part == ParquetPart::schema) return inspector.elements();
  if (part == ParquetPart::row_groups) return inspector.row_groups();
  if (part == ParquetPart::file) return inspector.whole_file();
  return part == ParquetPart::chunks ? inspector.chunks() : inspector.pages();
}

}  // namespace lakekit
