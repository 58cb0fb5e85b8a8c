// Laying column chunks, indexes and the footer out in a file.
#pragma once

#include <span>
#include <string>

#include "lakekit/parquet/write/column_writer.hpp"

namespace lakekit::detail::pq_write {

/// A row group's Bloom filters follow it. The page indexes come together, just before the footer.
class FileOutput {
 public:
  FileOutput(ParquetWriter::Sink sink, std::vector<pq::SchemaElement> schema, const Properties& key_values);

  Status add_row_group(std::span<Chunk> chunks, uint64_t rows);
  Status finish();
  /// The bytes given to the sink.
  uint64_t size() const { return size_; }

 private:
  Status write(Bytes bytes);
  Status write_pages(Chunk& chunk);
  Status write_bloom_filter(Chunk& chunk);

  ParquetWriter::Sink sink_;
  pq::FileMetadata metadata_;
  std::string column_indexes_;  // until `finish`, the chunks' extents count from the start of these two
  std::string offset_indexes_;
  uint64_t size_ = 0;
};

}  // namespace lakekit::detail::pq_write
