// Walking the pages of a column chunk, holding one at a time.
#pragma once

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/parquet/read/file/file.hpp"

namespace lakekit::detail::pq_read {

/// Memory that holds nothing between the reads of batches.
struct Scratch {
  Decompressor decompressor = {};
  Buffer compressed = {};
  Buffer dictionary_page = {};
  Buffer numbers = {};  ///< Lengths, indices, levels, or values that await conversion.
  Buffer chosen = {};   ///< Bitmaps of the values that a filter has chosen.
  Column strings = {};  ///< Byte arrays that await conversion.
};

/// Bounds the strings and lists of a batch, whose size shows only as they are decoded.
struct Allowance {
  uint64_t left = UINT64_MAX;  ///< The bytes that the next leaf may take.
  uint64_t spent = 0;
  bool exceeded = false;  ///< The read that failed may be tried again with fewer rows.

  /// One leaf never uses up what is left for the others.
  void spend(uint64_t bytes) {
    spent += bytes;
    left -= std::min(bytes, left / 2);
  }
  Error exceed() {
    exceeded = true;
    return fail(Errc::out_of_memory, "the rows of one batch are too large");
  }
};

/// What the columns that one thread reads can share.
struct Workspace : Scratch {
  ScanMetrics metrics = {};
  Allowance allowance = {};
  bool may_lend = false;  ///< A batch may share the memory of a page.
};

/// Its errors do not name the place: `locate` adds it.
class PageCursor {
 public:
  /// Goes to the chunk's first page, keeping its memory.
  Status open(const File& file, ChunkId id, Workspace& workspace);

  /// Where the next page starts.
  uint64_t next_offset() const { return next_; }
  /// True if the chunk's stated size is used up.
  bool at_end() const { return next_ >= end_; }
  void seek(uint64_t offset) { next_ = offset; }

  /// Moves to the next page, and reads only its header.
  Status advance();
  const pq::PageHeader& header() const { return header_; }
  uint64_t offset() const { return offset_; }

  /// The page's body, checked and decompressed; padded. It lies in `into` or in the cursor, until the next `advance`.
  /// With `on_demand`, a Snappy page may be left unfinished: only the bytes before a place given to `reach` are there.
  Result<Bytes> read_body(Buffer& into, bool on_demand = false);
  bool unfinished() const { return unfinished_; }
  /// The end of what an unfinished page has so far.
  const uint8_t* reached() const { return snappy_.position(); }
  /// Makes sure of the body up to `end`, which lies in it or at its end.
  Status reach(const uint8_t* end) { return unfinished_ && end > snappy_.position() ? decompress_to(end) : Status(); }

  Error locate(const Error& error) const;

 private:
  Bytes window_from(uint64_t offset) const;
  Status fill(uint64_t offset, size_t size, Buffer& into);
  Result<Bytes> read_stored(Buffer& into);
  Status decompress_to(const uint8_t* end);
  size_t lookahead(uint64_t offset) const;

  const File* file_ = nullptr;
  Workspace* workspace_ = nullptr;
  ChunkId id_;
  pq::PageHeader header_;
  uint64_t start_ = 0;
  uint64_t offset_ = 0;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
  Bytes mapped_;   // all the pages of the file, if it is in memory
  Buffer window_;  // the bytes around the next header; many pages, if they are small
  uint64_t window_offset_ = 0;
  size_t small_pages_ = 0;  // in a row

  bool unfinished_ = false;
  Buffer stored_;  // of an unfinished page
  snappy::Decoder snappy_;
};

}  // namespace lakekit::detail::pq_read
