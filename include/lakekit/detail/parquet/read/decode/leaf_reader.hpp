// Reading chosen rows of one column chunk.
#pragma once

#include <span>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/read/decode/levels.hpp"
#include "lakekit/detail/parquet/read/decode/values.hpp"

namespace lakekit::detail::pq_read {

/// It only moves forward. A page that holds no wanted row is not fetched, and a dictionary only when a page needs it.
class LeafReader {
 public:
  /// Starts a chunk, keeping its memory. Nothing is read yet.
  Status open(const File& file, ChunkId id, Workspace& workspace);

  /// Makes `out` the leaf's values in those rows. The entries are valid until the next call.
  Result<Entries> read(std::span<const RowRange> runs, Column& out);

  /// Adds the parts of the file that `ranges` need.
  Status plan_reads(std::span<const RowRange> ranges, std::vector<ByteRange>& reads);

 private:
  bool repeated() const { return leaf_->levels.repetition != 0; }
  bool has_next_page() const;
  Status load_locations();
  Status jump_towards(uint64_t row);
  Status read_dictionary(PageCursor& cursor);
  Status fetch_dictionary();
  Status next_data_page(bool skipping);
  Status start_page(bool skipping);
  Status open_levels(pq::Encoding encoding, uint8_t greatest, Bytes& body, RleDecoder& decoder, Buffer& recoded);

  /// These skip if `out` is null.
  Status advance_flat(uint64_t rows, Column* out);
  Status advance_repeated(uint64_t rows, Column* out);
  Status refill_repetitions();
  Status consume(size_t entries, Column* out);
  Result<size_t> read_definitions(size_t entries, Column& out);
  Status read_runs(std::span<const RowRange> runs, Column& out);

  const File* file_ = nullptr;
  const Leaf* leaf_ = nullptr;
  Workspace* workspace_ = nullptr;
  ChunkId id_;
  PageCursor pages_;
  ValueDecoder values_;
  Buffer page_;

  uint64_t row_ = 0;           // rows started so far
  size_t page_left_ = 0;       // entries
  int64_t chunk_left_ = 0;     // entries in pages to come; too many after a jump
  pq::OffsetIndex locations_;  // loaded at the first long skip
  Reservation locations_memory_;
  bool locations_loaded_ = false;

  RleDecoder definition_runs_;
  RleDecoder repetition_runs_;
  Buffer recoded_[2];
  Buffer lookahead_;  // repetition levels: a row's end shows only at the start of the next
  size_t lookahead_used_ = 0;

  size_t entries_ = 0;  // read by this call
  Buffer definitions_;
  Buffer repetitions_;
};

}  // namespace lakekit::detail::pq_read
