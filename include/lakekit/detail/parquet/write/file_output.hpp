// Laying column chunks, indexes and the footer out in a file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lakekit/detail/parquet/write/column_writer.hpp"

namespace lakekit::detail::pq_write {

/// A row group's Bloom filters follow it. The page indexes come together, just before the footer.
class FileOutput {
 public:
  FileOutput(ParquetWriter::Sink sink, std::vector<pq::SchemaElement> schema, const Properties& key_values);

  /// Gives the chunks their places, after sending what is left of the row group before. `send` takes them to the sink.
  Status add_row_group(std::span<const std::unique_ptr<Chunk>> chunks, uint64_t rows);
  /// Sends about one in `parts` of the last row group, or what is left of it.
  Status send(size_t parts = 1);
  Status finish();

  /// A row group may instead go out a chunk at a time, before `add_row_group` is given the chunks.
  Status send_pages(Chunk& chunk);
  /// The same for pages that their chunk does not hold. The caller sets its offsets, from `size`.
  Status send_bytes(Bytes bytes);
  /// The bytes that have a place.
  uint64_t size() const { return size_; }

 private:
  Status start();
  void place(Buffer bytes);
  void place_pages(Chunk& chunk);
  void place_indexes(Chunk& chunk);
  Status place_bloom_filter(Chunk& chunk);

  ParquetWriter::Sink sink_;
  pq::FileMetadata metadata_;
  std::string column_indexes_;  // until `finish`, the chunks' extents count from the start of these two
  std::string offset_indexes_;
  uint64_t size_ = 0;
  std::vector<Buffer> placed_;
  size_t sent_ = 0;  // of `placed_`
};

}  // namespace lakekit::detail::pq_write
