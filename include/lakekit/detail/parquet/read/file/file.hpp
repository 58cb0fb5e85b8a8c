// An open Parquet file: its checked footer, and the indexes that the footer points to.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>

#include "lakekit/api/query/scan.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/format/footer_outline.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// One column of one row group.
struct ChunkId {
  size_t group = 0;
  size_t leaf = 0;
};

/// Rows `begin` to `end` of a row group.
struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Immutable and thread-safe. Each read adds to the `bytes_read` of the metrics that it is given.
class File {
 public:
  static Result<std::shared_ptr<const File>> open(std::shared_ptr<ReadableFile> source);

  const ReadableFile& source() const { return *source_; }
  const std::string& path() const { return source_->path(); }
  /// Its row groups have no `columns`: ask `chunk`.
  const pq::FileMetadata& metadata() const { return metadata_; }
  const Tree& tree() const { return tree_; }
  bool sealed() const { return sealed_; }
  uint64_t rows() const { return rows_; }
  /// Where the footer starts.
  uint64_t data_end() const { return data_end_; }
  /// What `open` read.
  uint64_t opening_bytes() const { return source_->size() - std::min(data_end_, tail_offset_); }

  /// In a wide file, a leaf's chunks are decoded when one is first asked for. If that fails, it is an empty one.
  const pq::ColumnChunk& chunk(ChunkId id) const {
    const LeafChunks& leaf = chunks_of(id.leaf);
    return leaf.chunks[leaf.outcome ? id.group : 0];
  }
  /// Why a leaf's chunks could not be decoded.
  const Status& check_chunks(size_t leaf) const { return chunks_of(leaf).outcome; }
  uint64_t group_rows(size_t group) const { return static_cast<uint64_t>(metadata_.row_groups[group].num_rows); }
  /// The file, column and row group, for a message.
  std::string place(ChunkId id) const;

  Status read(uint64_t offset, std::span<uint8_t> out, ScanMetrics& metrics) const;

  /// These three give nothing if the chunk has none, or none that fits it. A broken seal is an error.
  Result<pq::OffsetIndex> offset_index(ChunkId id, Reservation& memory, ScanMetrics& metrics) const;
  Result<pq::ColumnIndex> column_index(ChunkId id, Reservation& memory, ScanMetrics& metrics) const;
  Result<Buffer> bloom_bitset(ChunkId id, ScanMetrics& metrics) const;

 private:
  struct LeafChunks {
    Reservation memory = {};
    std::vector<pq::ColumnChunk> chunks = {};  // by row group
    Status outcome = {};
  };
  struct LazyChunks {
    std::atomic<const LeafChunks*> decoded{nullptr};
    ~LazyChunks() { delete decoded.load(); }
  };

  const LeafChunks& chunks_of(size_t leaf) const {
    const LeafChunks* decoded = leaves_[leaf].decoded.load(std::memory_order_acquire);
    return decoded ? *decoded : decode_chunks(leaf);
  }
  const LeafChunks& decode_chunks(size_t leaf) const;
  Result<Buffer> read_footer();
  Status read_metadata();
  Status check_row_groups();
  Result<Buffer> read_block(pq::Extent extent, ScanMetrics& metrics) const;
  Result<pq::Extent> bloom_extent(ChunkId id, ScanMetrics& metrics) const;

  std::shared_ptr<ReadableFile> source_;
  Reservation memory_;
  pq::FileMetadata metadata_;
  Tree tree_;
  Buffer footer_;  // these two only while there are chunks to decode
  std::vector<pq::GroupOutline> groups_;
  mutable std::vector<LazyChunks> leaves_;
  Buffer tail_;  // came with the footer, and often holds the indexes or the whole file
  uint64_t tail_offset_ = 0;
  uint64_t data_end_ = 0;
  uint64_t rows_ = 0;
  bool sealed_ = false;
};

/// The page that holds `row`, in an index that is not empty.
size_t page_of_row(const pq::OffsetIndex& pages, uint64_t row);

}  // namespace lakekit::detail::pq_read
