// Parquet's DELTA_BINARY_PACKED encoding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// Decodes a piece at a time, from bytes that it borrows. Asking for more than there is fails with `Errc::corrupt`.
class DeltaPackedDecoder {
 public:
  DeltaPackedDecoder() = default;
  /// Reads the header. `data` may go on past the encoded values.
  static Result<DeltaPackedDecoder> open(Bytes data);

  /// The values not yet read. It comes from the file, and a few bytes can claim billions: check it before allocating.
  uint64_t remaining() const { return remaining_; }
  Status read(int32_t* out, size_t count);
  Status read(int64_t* out, size_t count);
  Status skip(size_t count);
  /// The bytes that follow the last value, found from the block headers alone. The decoder does not move.
  Result<Bytes> trailing_bytes() const;

 private:
  template <class Word>
  Status read_words(Word* out, size_t count);
  Status next_miniblock();

  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  const uint8_t* widths_ = nullptr;
  const uint8_t* packed_ = nullptr;
  uint64_t remaining_ = 0;
  uint64_t previous_ = 0;
  uint64_t min_delta_ = 0;
  uint32_t miniblocks_ = 0;
  uint32_t miniblock_size_ = 0;
  uint32_t miniblocks_left_ = 0;
  uint32_t left_ = 0;  // in the miniblock
  unsigned width_ = 0;
  bool first_pending_ = false;
};

/// Appends the header and all blocks to `out`.
Status delta_packed_encode(std::span<const int32_t> values, Buffer& out);
Status delta_packed_encode(std::span<const int64_t> values, Buffer& out);

}  // namespace lakekit::detail
