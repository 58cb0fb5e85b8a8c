// The one way to spill: rows in numbered buckets, however many of them fit in memory.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/log/location.hpp"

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
  /// Puts all the rows in one bucket, without copying them.
  Status add_to(uint32_t bucket, const Batch& rows);
  /// The rows that a bucket holds.
  uint64_t rows_in(uint32_t bucket) const;
  /// Gives `take` the rows of a bucket, in the order they came. It must not use these buckets meanwhile.
  Status read(uint32_t bucket, const TakeBatch& take);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// An input, kept so that it can be read again.
class Spool {
 public:
  Spool(Schema schema, const delta::TableLocation& table)
      : schema_(std::move(schema)), rows_(table.storage, table.path, memory_share(256 << 20, 10)) {}

  const Schema& schema() const { return schema_; }
  Status add(const Batch& rows) { return rows_.add_to(0, rows); }
  Status for_each(const TakeBatch& take) { return rows_.read(0, take); }

 private:
  Schema schema_;
  Buckets rows_;
};

}  // namespace lakekit::detail::writing
