// Sequences of integers, in blocks that each take the smallest of Elias gamma, Elias delta and bit-packing.
#pragma once

#include <span>
#include <string>

#include "lakekit/detail/snapshot/codes/wire.hpp"

namespace lakekit::detail::index {

/// Appends one field.
Status append_integers(std::string& out, std::span<const int64_t> values);

/// Decodes a block only when one of its values is read.
class IntegerReader {
 public:
  IntegerReader() = default;
  /// Takes one field from `in`. Reading past its end marks `in` as damaged.
  explicit IntegerReader(Input& in) : in_(in.field()) {}

  int64_t next() {
    if (position_ >= decoded_) return next_slowly();
    return values_.as<int64_t>()[position_++];
  }
  void skip(size_t count);

 private:
  int64_t next_slowly();
  void next_block();
  Status decode_block();

  Input in_;
  Buffer values_;
  size_t position_ = 0;
  size_t decoded_ = 0;  // 0, or `count_` once `values_` holds the block
  size_t count_ = 0;
  unsigned form_ = 0;
  unsigned width_ = 0;
  uint64_t start_ = 0;
  uint64_t base_ = 0;
  uint64_t scale_ = 0;
  Bytes codes_;
};

}  // namespace lakekit::detail::index
