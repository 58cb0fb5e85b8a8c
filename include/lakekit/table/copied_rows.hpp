// Finding the rows that a commit removed and added again unchanged.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "lakekit/data/batch.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit::detail::table {

/// Pairs off equal rows, by a 128-bit hash of their values. What does not fit in memory is spilled.
class CopiedRows {
 public:
  CopiedRows(Storage& storage, std::string spill_folder);

  /// Rows are numbered in the order they are given, and all removed ones come first. The last column is ignored.
  Status add(const Batch& rows, bool removed);
  /// How many rows have been given.
  uint64_t rows() const { return rows_; }
  /// A bit for each row, set unless it was paired off.
  Result<Buffer> finish();

 private:
  struct Entry {
    uint64_t high;
    uint64_t low;
    uint64_t row;
  };
  static constexpr size_t buckets = 256;  // by the top byte of the hash
  /// Where each bucket of one spilled run starts, and where the last ends.
  using Run = std::array<uint64_t, buckets + 1>;

  std::span<Entry> sorted_entries();
  Status spill();
  Status load_bucket(size_t bucket);
  void pair_off(uint8_t* changed);

  Storage& storage_;
  std::string spill_folder_;
  size_t memory_;
  Buffer entries_;
  std::unique_ptr<SpillFile> spill_;
  std::vector<Run> runs_;
  uint64_t rows_ = 0;
  uint64_t removed_rows_ = 0;
};

}  // namespace lakekit::detail::table
