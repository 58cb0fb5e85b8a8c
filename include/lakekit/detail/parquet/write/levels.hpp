// Repetition and definition levels: where in the nesting each value of a leaf stands.
#pragma once

#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

/// About how many bytes `rows` rows from `start` of a top-level column give one leaf. Unless `expanded` is set, each
/// row of a column with a dictionary is taken to hold an entry of the average length.
uint64_t leaf_bytes(const Leaf& leaf, const Column& top, size_t start, size_t rows, bool expanded);

/// Bit-packed levels of one kind. Most are the greatest, so only the others are set, and the rest cost nothing.
class PackedLevels {
 public:
  explicit PackedLevels(unsigned greatest);

  unsigned width() const { return width_; }
  /// Makes room for `count` levels in all.
  Status reserve(uint64_t count);
  /// Sets a level that is still the greatest.
  void set(size_t slot, unsigned level) { flip(uint64_t{slot} * width_, greatest_ ^ level); }
  /// Sets the level at `slot + i` for each set bit `i`.
  void set_each(size_t slot, uint64_t which, unsigned level);
  /// Appends the first `count` as runs, and starts again.
  Status finish(size_t count, Buffer& out);

 private:
  void flip(uint64_t position, uint64_t bits) {
    uint64_t* const word = differences_.as<uint64_t>() + position / 64;
    word[0] ^= bits << position % 64;
    word[1] ^= bits >> 1 >> (63 - position % 64);
  }

  Buffer differences_;  // each level XOR the greatest
  unsigned greatest_;
  unsigned width_;
};

/// The levels of one page.
class PageLevels {
 public:
  explicit PageLevels(const Leaf& leaf)
      : leaf_(leaf), repetition_(leaf.max_repetition), definition_(leaf.max_definition) {}

  /// Adds rows of a top-level column, and returns the values that they hold. Refuses a null where none may be.
  Result<Values> add(const Column& top, size_t start, size_t rows, Scratch& scratch);

  /// Values, nulls and empty lists.
  size_t count() const { return count_; }
  size_t nulls() const { return count_ - values_; }
  size_t byte_size() const { return bytes_for_bits(count_) * (repetition_.width() + definition_.width()); }

  /// Appends the levels to `out`, as the version in `header.type` wants them, and starts the next page.
  Status finish(pq::PageHeader& header, Buffer& out);

 private:
  struct Path;
  bool add_lists(Path& path, size_t depth, unsigned repetition, size_t start, size_t end);
  bool add_elements(Path& path, size_t start, size_t end);

  const Leaf& leaf_;
  PackedLevels repetition_;
  PackedLevels definition_;
  size_t count_ = 0;
  size_t values_ = 0;
};

}  // namespace lakekit::detail::pq_write
