// Finding equal rows among more than memory holds.
#pragma once

#include <functional>

#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::writing {

/// Groups equal rows, by a 128-bit hash of their values. What does not fit in memory is spilled.
class RowHashes {
 public:
  /// A row that others equal. Those before some split are "early".
  struct Repeat {
    uint64_t row = 0;
    uint64_t first_row = 0;  ///< Of those that are equal.
    uint64_t rank = 0;       ///< How many of them come before it.
    uint64_t early = 0;      ///< How many of them are early.
    uint64_t late = 0;

    /// True if it gets a partner when early and late rows are paired off in order.
    bool is_paired() const { return rank < early ? rank < late : rank - early < early; }
  };

  RowHashes(const delta::TableLocation& table, Sameness sameness)
      : speller_(sameness), entries_(table.storage, table.path, memory_share(64 << 20, 8)) {}

  /// Adds rows, as their first `width` columns. They are numbered in the order they are given.
  Status add(const Batch& rows, size_t width);
  /// How many rows have been given.
  uint64_t rows() const { return rows_; }

  /// Visits equal rows in their order. The memory follows the distinct rows, however often one repeats.
  Status for_each_repeat(uint64_t split, const std::function<void(const Repeat&)>& visit);

 private:
  RowSpeller speller_;
  Buckets entries_;  // by the top byte of the hash
  uint64_t rows_ = 0;
};

}  // namespace lakekit::detail::writing
