// A source, cut into the rows of one commit after another.
#pragma once

#include <functional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/api/table/options.hpp"

namespace lakekit::detail::txn {

/// A row's part in a pair of rows that no commit should part, if the second is there in time.
enum class Half : uint8_t { none, first, second };
using FindHalf = std::function<Half(const Batch& rows, size_t row)>;

/// As a `BatchSource` it gives one chunk, which ends when `options` say that a commit is due.
class Chunker final : public BatchSource {
 public:
  /// With `keep`, a small chunk is held so that it can be given again. `find_half` is borrowed, and may be null.
  Chunker(BatchSource& source, const CommitOptions& options, Storage& clock, bool keep, const FindHalf& find_half);

  /// Starts a chunk at input row `first`, skipping the rows before it, and waits for that row or the end.
  Status start(uint64_t first);
  /// Goes back to the start of the chunk. False if it was too large to keep.
  bool rewind();

  /// The input row after the last one given.
  uint64_t position() const { return first_ + given_; }
  /// The rows given since `start`.
  uint64_t rows() const { return given_; }
  /// True if no row is left, or none is wanted because of a stop request.
  bool finished() const { return held_rows() == 0 && (ended_ || stopped_); }
  bool stopped() const { return stopped_; }
  /// True if `start` had to wait for the source.
  bool waited() const { return waited_; }

  const Schema& schema() const override { return source_.schema(); }
  LAKEKIT_INLINE Result<const Batch*> next() override;
  LAKEKIT_INLINE std::string place_of(size_t row) const override;

 private:
  size_t held_rows() const { return held_ ? held_->rows - offset_ : 0; }
  Status fetch();
  bool due();
  Result<const Batch*> give(uint64_t most_rows);
  void forget_chunk();

  BatchSource& source_;
  const CommitOptions& options_;
  Storage& clock_;
  const FindHalf& find_half_;
  const size_t keep_limit_;

  const Batch* held_ = nullptr;  // the source's latest batch, of which the rows from `offset_` are not yet given
  size_t offset_ = 0;
  uint64_t fetched_ = 0;
  bool ended_ = false;
  bool stopped_ = false;
  bool waited_ = false;

  uint64_t first_ = 0;
  uint64_t given_ = 0;
  bool closed_ = false;
  bool ends_in_first_half_ = false;
  Timestamp started_ = {};
  Batch part_;
  std::optional<size_t> part_offset_;  // in `held_`; none for a batch that is given again

  std::vector<Batch> kept_;
  size_t kept_bytes_ = 0;
  size_t replayed_ = 0;
};

}  // namespace lakekit::detail::txn
