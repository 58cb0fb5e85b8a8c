// Cutting one leaf into compressed pages and column chunks.
#pragma once

#include <memory>
#include <vector>

#include "lakekit/detail/parquet/write/levels.hpp"
#include "lakekit/detail/parquet/write/page_compressor.hpp"

namespace lakekit::detail::pq_write {

/// A column chunk that has no place in the file yet.
struct Chunk {
  pq::ColumnChunk metadata = {};
  Buffer dictionary_page = {};
  std::vector<Buffer> pages = {};  ///< With their headers.
  pq::OffsetIndex locations = {};  ///< The offsets are not set.
  pq::ColumnIndex index = {};
  bool indexed = true;  ///< False if some page has no bounds to give.
  Buffer bloom_filter = {};
};

/// Writers of different leaves may work at the same time.
class ColumnWriter {
 public:
  ColumnWriter(const Leaf& leaf, const Settings& settings);

  /// Adds rows of the top-level column that holds the leaf.
  Status add(const Column& top, size_t start, size_t rows, Scratch& scratch);
  Result<std::unique_ptr<Chunk>> finish_chunk(Scratch& scratch);

  /// The memory that finishing the chunk gives back or reuses.
  size_t held_bytes() const;
  /// About what the open chunk will take in the file.
  uint64_t size_estimate() const;
  /// How much the compressor has been given: a measure of the work that the leaf takes.
  uint64_t work() const { return encoded_bytes_; }
  /// Of the finished chunks.
  void summarize(ParquetColumnSummary& summary) const;

 private:
  Status finish_page(bool last, Scratch& scratch);
  Result<Buffer> pack_page(pq::PageHeader& header, Bytes levels, Bytes body, Scratch& scratch);
  pq::Statistics statistics_of(const Bounds& bounds) const;
  void index_page(const Bounds& bounds, size_t count);

  const Leaf& leaf_;
  const Settings& settings_;
  PageLevels levels_;
  std::unique_ptr<ValueEncoder> encoder_;
  PageCompressor compressor_;
  std::unique_ptr<Chunk> chunk_ = std::make_unique<Chunk>();
  Bounds chunk_bounds_;
  Bounds file_bounds_;
  size_t chunk_rows_ = 0;  // in finished pages
  size_t page_rows_ = 0;
  uint64_t gathered_bytes_ = 0;  // these three count all finished pages of the file
  uint64_t encoded_bytes_ = 0;
  uint64_t stored_bytes_ = 0;
};

}  // namespace lakekit::detail::pq_write
