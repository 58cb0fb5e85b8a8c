// Parquet's ALP encoding: floats and doubles as bit-packed decimal integers, with exceptions for those that are not.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// Decodes one page a piece at a time, from bytes that it borrows. Asking for more than there is fails with
/// `Errc::corrupt`.
class AlpDecoder {
 public:
  /// Reads the header of a page whose values have `width` bytes: 4 or 8.
  Status open(Bytes data, size_t width);

  /// The values not yet read. It comes from the file: check it before allocating.
  size_t remaining() const { return count_ - position_; }
  /// `out` is aligned for the values.
  Status read(void* out, size_t count);
  Status skip(size_t count);

 private:
  template <class Real>
  Status read_from_vector(Real* out, size_t count) const;

  Bytes data_;  // from the offsets on
  size_t width_ = 0;
  size_t vector_size_ = 0;
  size_t count_ = 0;
  size_t position_ = 0;
};

/// Appends a page of the aligned values in `plain`, which have `width` bytes: 4 or 8.
Status alp_encode(Bytes plain, size_t width, Buffer& out);

}  // namespace lakekit::detail
