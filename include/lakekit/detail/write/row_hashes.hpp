// Finding equal rows among more than memory holds.
#pragma once

#include <functional>

#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::writing {

/// Groups equal rows, by a 128-bit hash of their values. What does not fit in memory is spilled.
class RowHashes {
 public:
  struct Entry {
    uint64_t high;
    uint64_t low;
    uint64_t row;
  };
  /// Gets two or more equal rows, ascending.
  using GroupVisitor = std::function<void(std::span<const Entry>)>;

  RowHashes(const delta::TableLocation& table, Sameness sameness)
      : speller_(sameness), entries_(table.storage, table.path, memory_share(64 << 20, 8)) {}

  /// Adds rows, as their first `width` columns. They are numbered in the order they are given.
  Status add(const Batch& rows, size_t width);
  /// How many rows have been given.
  uint64_t rows() const { return rows_; }

  Status for_each_group(const GroupVisitor& visit);

 private:
  RowSpeller speller_;
  Buckets entries_;  // by the top byte of the hash
  uint64_t rows_ = 0;
};

}  // namespace lakekit::detail::writing
