// Reading chosen rows of one column chunk.
#pragma once

#include <span>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/read/decode/levels.hpp"
#include "lakekit/detail/parquet/read/decode/values.hpp"

namespace lakekit::detail::pq_read {

/// Rows of a row group.
struct Rows {
  std::span<const RowRange> runs = {};
  const uint8_t* chosen = nullptr;  ///< If set, a padded bitmap of the rows wanted from the one run.
};

/// True if a reader of the leaf takes `Rows::chosen`.
inline bool can_choose(const Leaf& leaf) {
  return !leaf.nested && leaf.type.layout() != Layout::none;
}

/// It moves forward, except that the rows of the last read may be asked for again. A page that holds no wanted row is
/// not fetched, and a dictionary only when a page needs it.
class LeafReader {
 public:
  /// Starts a chunk, keeping its memory. Nothing is read yet.
  Status open(const File& file, ChunkId id, Workspace& workspace);

  /// Makes `out` the leaf's values in those rows. The entries are valid until the next call.
  Result<Entries> read(Rows rows, Column& out);

  /// Adds the parts of the file that `ranges` need.
  Status plan_reads(std::span<const RowRange> ranges, std::vector<ByteRange>& reads);

 private:
  /// A place between pages.
  struct Mark {
    uint64_t offset = 0;
    uint64_t row = 0;
    int64_t chunk_left = 0;
  };

  bool repeated() const { return leaf_->levels.repetition != 0; }
  bool has_next_page() const;
  Status load_locations();
  Status go_back();
  Status jump_towards(uint64_t row);
  Status read_dictionary(PageCursor& cursor);
  Status fetch_dictionary();
  Status next_data_page(bool skipping);
  Status start_page(bool skipping);
  Status open_levels(pq::Encoding encoding, uint8_t greatest, Bytes& body, RleDecoder& decoder, Buffer& recoded);

  /// These skip if `out` is null.
  Status advance_flat(uint64_t rows, Column* out);
  Status advance_repeated(uint64_t rows, Column* out);
  Status pass_repeated(uint64_t rows, Column* out);
  Status consume(size_t entries, Column* out);

  Status refill_repetitions();
  Status keep_repetitions(size_t entries);
  Result<size_t> read_definitions(size_t entries, Column& out);
  Status read_values(size_t entries, size_t present, Column& out);
  uint64_t size_with(size_t entries, const Column& out) const;
  Status check_size(size_t entries, const Column& out);
  Status read_runs(std::span<const RowRange> runs, Column& out);
  Status finish_flat(Column& out);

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
  Mark page_start_;
  Mark read_start_;  // before the page in which the last read began
  bool interrupted_ = false;

  RleDecoder definition_runs_;
  RleDecoder repetition_runs_;
  Buffer recoded_[2];

  // Repetition levels are read ahead, since a row's end shows only at the start of the next. They are as in `Entries`.
  Buffer continuing_ahead_;
  Buffer repetitions_ahead_;
  size_t ahead_ = 0;
  size_t ahead_used_ = 0;

  // Of this read.
  const uint8_t* chosen_ = nullptr;
  size_t lendable_ = 0;  // its rows, if they may share the memory of their page
  size_t entries_ = 0;
  Buffer definitions_;  // empty while every entry has a value
  Buffer continuing_;
  Buffer repetitions_;
};

}  // namespace lakekit::detail::pq_read
