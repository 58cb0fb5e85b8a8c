// Repetition and definition levels: where in the nesting each value of a leaf stands.
#pragma once

#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

/// About how many bytes `rows` rows from `start` of a top-level column give one leaf.
uint64_t leaf_bytes(const Leaf& leaf, const Column& top, size_t start, size_t rows);

/// The levels of one page.
class PageLevels {
 public:
  explicit PageLevels(const Leaf& leaf) : leaf_(leaf) {}

  /// Adds rows of a top-level column, and returns the values that they hold. Refuses a null where none may be.
  Result<Values> add(const Column& top, size_t start, size_t rows, Scratch& scratch);

  /// Values, nulls and empty lists.
  size_t count() const { return count_; }
  size_t nulls() const { return count_ - values_; }
  size_t byte_size() const { return repetition_.size() + definition_.size(); }

  /// Appends the levels to `out`, as the version in `header.type` wants them, and starts the next page.
  Status finish(pq::PageHeader& header, Buffer& out);

 private:
  Result<Values> add_flat(const Column& column, size_t start, size_t rows, Scratch& scratch);
  Result<Values> add_nested(const Column& top, size_t start, size_t rows, Scratch& scratch);
  Status encode(const Buffer& levels, uint8_t max_level, Buffer& out) const;

  const Leaf& leaf_;
  Buffer repetition_;
  Buffer definition_;  // a bitmap for a top-level leaf, else a byte each
  size_t count_ = 0;
  size_t values_ = 0;
};

}  // namespace lakekit::detail::pq_write
