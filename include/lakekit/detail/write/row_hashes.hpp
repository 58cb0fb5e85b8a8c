// Finding equal rows among more than memory holds.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"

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

  RowHashes(Storage& storage, std::string spill_folder);

  /// Adds rows, as their first `width` columns. They are numbered in the order they are given.
  Status add(const Batch& rows, size_t width);
  /// How many rows have been given.
  uint64_t rows() const { return rows_; }

  /// Call it once, after the last `add`.
  Status for_each_group(const GroupVisitor& visit);

 private:
  static constexpr size_t buckets = 256;  // by the top byte of the hash
  /// Where each bucket of one spilled run starts, and where the last ends.
  using Run = std::array<uint64_t, buckets + 1>;

  std::span<Entry> sorted_entries();
  Status spill();
  Status load_bucket(size_t bucket);
  void visit_held(const GroupVisitor& visit);

  Storage& storage_;
  std::string spill_folder_;
  size_t memory_;
  Buffer entries_;
  std::unique_ptr<SpillFile> spill_;
  std::vector<Run> runs_;
  uint64_t rows_ = 0;
};

}  // namespace lakekit::detail::writing
