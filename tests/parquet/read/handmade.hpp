// Parquet files put together byte by byte, for layouts and faults that no writer at hand produces.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"

namespace handmade {

namespace pq = lakekit::detail::pq;

inline constexpr auto required = pq::Repetition::required;
inline constexpr auto optional = pq::Repetition::optional;
inline constexpr auto repeated = pq::Repetition::repeated;

inline pq::SchemaElement group(pq::Repetition repetition, std::string name, int children,
                               pq::Logical kind = pq::Logical::none) {
  return {.name = std::move(name), .repetition = repetition, .num_children = children, .logical = {.kind = kind}};
}

inline pq::SchemaElement leaf(pq::Repetition repetition, std::string name, pq::Physical physical = pq::Physical::int32,
                              pq::LogicalType logical = {}) {
  return {.name = std::move(name), .physical = physical, .repetition = repetition, .logical = logical};
}

template <class T>
std::string plain(std::initializer_list<T> values) {
  return std::string(reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T));
}

inline std::string plain_strings(std::initializer_list<std::string> values) {
  std::string bytes;
  for (const std::string& value : values) bytes += plain({static_cast<uint32_t>(value.size())}) + value;
  return bytes;
}

/// Levels of a version 1 page, each as a run of one.
inline std::string levels(std::initializer_list<char> values) {
  std::string runs;
  for (const char level : values) runs += {2, level};
  return plain({static_cast<uint32_t>(runs.size())}) + runs;
}

inline std::string page(pq::PageHeader header, const std::string& body) {
  header.compressed_size = static_cast<int32_t>(body.size());
  if (header.uncompressed_size == 0) header.uncompressed_size = header.compressed_size;
  std::string bytes;
  pq::encode_page_header(header, bytes);
  return bytes + body;
}

inline std::string page(int32_t values, const std::string& body) {
  return page({.num_values = values}, body);
}

struct Chunk {
  int64_t values = 0;
  std::string pages = {};
  pq::Statistics statistics = {};
  pq::Codec codec = pq::Codec::none;
};

/// One row group. `fields` is the schema below the root, which has `columns` children.
inline std::string file(int columns, std::vector<pq::SchemaElement> fields, int64_t rows,
                        const std::vector<Chunk>& chunks) {
  std::string bytes(pq::magic);
  pq::RowGroup row_group{.num_rows = rows};
  for (const pq::SchemaElement& element : fields) {
    if (!element.physical || chunks.empty()) continue;
    const Chunk& chunk = chunks[row_group.columns.size()];
    const auto size = static_cast<int64_t>(chunk.pages.size());
    row_group.columns.push_back({.physical = *element.physical,
                                 .codec = chunk.codec,
                                 .num_values = chunk.values,
                                 .uncompressed_size = size,
                                 .compressed_size = size,
                                 .data_page_offset = static_cast<int64_t>(bytes.size()),
                                 .statistics = chunk.statistics});
    bytes += chunk.pages;
  }
  fields.insert(fields.begin(), group(required, "schema", columns));
  pq::FileMetadata metadata{.schema = std::move(fields), .num_rows = rows};
  if (!chunks.empty()) metadata.row_groups.push_back(std::move(row_group));
  pq::encode_footer(metadata, bytes);
  return bytes;
}

inline lakekit::Result<lakekit::ParquetReader> open(std::string_view bytes, const lakekit::Resources& resources = {}) {
  LAKEKIT_TRY(lakekit::Buffer copy, lakekit::Buffer::copy_of(lakekit::detail::as_bytes(bytes)));
  return lakekit::ParquetReader::open(lakekit::detail::file_of(std::move(copy), "made.parquet"),
                                      {.resources = resources});
}

}  // namespace handmade
