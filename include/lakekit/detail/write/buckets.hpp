// Sorting more rows than fit in memory into numbered buckets.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakekit/data/batch.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit::detail::files {

/// Rows that are next to each other in a list, and belong together.
struct RowRange {
  uint32_t id = 0;
  uint32_t start = 0;
  uint32_t count = 0;
};

/// Fills `rows` with the positions in `ids`, ordered by id and then by position, and returns the range of each id.
/// `counts` is working memory, which the caller only keeps.
Result<std::vector<RowRange>> group_rows(std::span<const uint32_t> ids, Buffer& rows, std::vector<uint32_t>& counts);

/// About how many rows like these fit in `bytes` once their dictionaries are decoded; at least one.
size_t rows_within(const Batch& rows, size_t bytes);

/// Holds rows by bucket, in memory up to a size and beyond it in one spill file. An idle bucket costs a few words.
class Buckets {
 public:
  /// The spill file, if one is needed, goes on the disk of `folder`.
  Buckets(std::shared_ptr<Storage> storage, std::string folder, size_t memory_bytes);
  Buckets(Buckets&& other) noexcept;
  Buckets& operator=(Buckets&& other) noexcept;
  ~Buckets();

  /// Puts row `i` in bucket `bucket_of[i]`. Every batch has the same schema, of at least one column.
  Status add(const Batch& rows, std::span<const uint32_t> bucket_of);
  /// The rows that a bucket holds.
  uint64_t rows_in(uint32_t bucket) const;
  /// Gives `take` the rows of a bucket, in the order they came, and empties it. Call it after the last `add`.
  Status drain(uint32_t bucket, const std::function<Status(const Batch&)>& take);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lakekit::detail::files
