// Sorting more rows than fit in memory into numbered buckets.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit::detail::writing {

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

}  // namespace lakekit::detail::writing
