// Telling which partition each row belongs to.
#pragma once

#include <span>
#include <vector>

#include "lakekit/detail/parquet/write/dictionaries.hpp"

namespace lakekit::detail::delta {

/// Numbers the distinct combinations of values in some columns, in the order they first come. An empty string counts
/// as null, as it does in a partition value.
class Partitioner {
 public:
  explicit Partitioner(std::span<const size_t> fields);

  /// A number for each row, valid until the next call.
  Result<std::span<const uint32_t>> number(const Batch& rows);

 private:
  struct Level {
    size_t field;
    pq_write::BytesDictionary values{false};
    pq_write::NumberDictionary<uint64_t> combinations = {};  // of the number so far, and this column's value
  };
  Status number_values(const Column& column, pq_write::BytesDictionary& values, Buffer& out);

  std::vector<Level> levels_;
  Buffer numbers_;
  Buffer codes_;
  Buffer scratch_;
};

}  // namespace lakekit::detail::delta
