// Sorting more rows than fit in memory, or keeping the first few of them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::ordering {

struct Direction {
  bool descending = false;
  bool nulls_first = true;
};

/// Buckets in the system's temporary folder, for work whose source may be read-only.
writing::Buckets temporary_buckets(size_t memory_bytes);

/// Orders rows by their first columns. Rows that tie stay in the order they came.
class Sorter {
 public:
  /// There is a direction for each of those columns. Only the first `limit` rows are kept.
  Sorter(const Schema& schema, std::vector<Direction> directions, std::optional<uint64_t> limit);

  Status add(const Batch& rows);
  /// A value of the first column that `limit` of the rows so far reach. None if too few rows are in memory.
  Result<std::optional<Value>> cutoff();

  /// Call it once, after the last `add`.
  Status finish();
  /// The next rows in order; none at the end.
  Result<Batch> next();

 private:
  struct Entry {
    int64_t rank;
    uint32_t row;
  };
  /// Sorted rows on disk, a bucket for each batch.
  struct Run {
    uint32_t next_bucket = 0;
    uint32_t end_bucket = 0;
    Batch rows = {};  ///< While it is being merged.
    size_t row = 0;
  };

  int compare(const Batch& a, size_t a_row, const Batch& b, size_t b_row) const;
  Status rank(const Column& first, PlainArray<Entry>& entries) const;
  Status sort_open_rows();
  Result<Batch> take_sorted(size_t most);
  Status shrink();
  Status write_run(Result<Batch> (Sorter::*next_rows)(), std::vector<Run>& runs);
  Result<Batch> next_sorted();
  Status advance(Run& run);
  Status start_merging(std::span<const Run> runs);
  Result<Batch> next_merged();

  std::vector<Direction> directions_;
  uint64_t limit_;
  size_t run_bytes_;
  BatchBuilder open_;
  std::optional<int64_t> last_rank_;  // no row that ranks after it is among the first `limit_`
  std::optional<Value> last_value_;

  Batch sorted_;
  PlainArray<Entry> order_;
  size_t given_ = 0;  // of `order_`
  size_t kept_ = 0;   // likewise

  writing::Buckets spilled_;
  uint32_t buckets_ = 0;
  std::vector<Run> runs_;
  std::vector<Run> merging_;
  std::vector<Run*> heap_;
  uint64_t merged_ = 0;
};

}  // namespace lakekit::detail::ordering
