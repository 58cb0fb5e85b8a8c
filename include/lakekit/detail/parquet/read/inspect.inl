// How a Parquet file is laid out, as rows.
#pragma once

#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"

namespace lakekit {
namespace detail::pq_read {

inline Value count_or_null(int64_t count) {
  return count < 0 ? Value() : Value(count);
}

// A string bound may have been cut in the middle of a character.
inline Value bound_text(const Value& bound) {
  if (bound.is_null()) return {};
  const TypeId id = bound.type().id();
  const bool raw =
      id == TypeId::binary || id == TypeId::fixed_binary || (id == TypeId::string && !is_utf8(bound.bytes()));
  return raw ? "0x" + to_hex(as_bytes(bound.bytes())) : to_text(bound);
}

inline std::string encoding_names(uint32_t encodings) {
  std::vector<std::string> names;
  for (; encodings != 0; encodings &= encodings - 1) {
    names.emplace_back(pq::name_of(static_cast<pq::Encoding>(std::countr_zero(encodings))));
  }
  return join(names, " ");
}

class Inspector {
 public:
  explicit Inspector(const File& file) : file_(file) {}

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
        "max string, page_index boolean, bloom_filter boolean",
        &Inspector::add_chunk);
  }

  Result<Batch> pages() {
    return each_chunk(
        "row_group long, column string, page long, type string, encoding string, offset long, stored_bytes long, "
        "uncompressed_bytes long, values long, crc boolean, first_row long, nulls long, min string, max string",
        &Inspector::add_pages);
  }

 private:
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
                         chunk.bloom_filter.offset > 0};
    builder.append_row(row);
    return {};
  }

  Status add_pages(ChunkId id, BatchBuilder& builder) {
    Reservation memory;
    LAKEKIT_TRY(const pq::OffsetIndex locations, file_.offset_index(id, memory, workspace_.metrics));
    LAKEKIT_TRY(const pq::ColumnIndex index, file_.column_index(id, memory, workspace_.metrics));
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
      const Value row[] = {id.group,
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
                           bound_text(bounds.max)};
      builder.append_row(row);
    });
  }

  const File& file_;
  Workspace workspace_;
};

}  // namespace detail::pq_read

LAKEKIT_INLINE Result<Batch> inspect(const ParquetReader& reader, ParquetPart part) {
  detail::pq_read::Inspector inspector(*reader.file());
  if (part == ParquetPart::file) return inspector.whole_file();
  return part == ParquetPart::chunks ? inspector.chunks() : inspector.pages();
}

}  // namespace lakekit
