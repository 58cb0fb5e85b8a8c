// Parquet's hybrid of run-length coding and bit-packing. Length and width prefixes are the caller's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// Decodes a piece at a time, from bytes that it borrows. Asking for more than there is fails with `Errc::corrupt`.
class RleDecoder {
 public:
  RleDecoder() = default;
  /// A `width` over 32 fails at the first read.
  RleDecoder(Bytes data, unsigned width) : at_(data.data()), end_(data.data() + data.size()), width_(width) {}

  Status read(uint32_t* out, size_t count);
  /// For levels: the width must be at most 8.
  Status read(uint8_t* out, size_t count);
  /// Reads levels of 1 to 8 bits into padded memory, or with a null `out` skips them. Returns how many equal
  /// `greatest`, which is not 0. One above it is an error.
  Result<size_t> read_levels(uint8_t* out, size_t count, uint8_t greatest);
  /// For width 1: writes bits `start` to `start + count` of a bitmap, and returns how many are set.
  Result<size_t> read_bits(uint8_t* bits, size_t start, size_t count);
  /// Reads indices and writes the dictionary entries, of `element_size` bytes, that they name. Checks each index.
  Status read_gathered(const void* dictionary, size_t entries, size_t element_size, void* out, size_t count);

  Status skip(size_t count);
  /// Skips, and returns how many of the skipped values equal `value`.
  Result<size_t> skip_counting(size_t count, uint32_t value);
  /// If the next `count` values are one run of `value`, skips them and returns true: a page without nulls, say.
  bool skip_if_repeated(size_t count, uint32_t value);

 private:
  static constexpr size_t chunk = 1024;
  static constexpr unsigned max_short_run_width = 4;
  static constexpr unsigned max_short_run_header = 24;  // of a packed run: 11 groups
  bool next_run();
  bool at_short_run(size_t wanted) const;
  Error ran_out();
  size_t pack_short_runs(size_t most, uint8_t* out);
  template <class Repeated, class Packed>
  Status for_each_run(size_t count, Repeated&& repeated, Packed&& packed);

  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  const uint8_t* packed_ = nullptr;  // null in a repeated run
  size_t position_ = 0;              // in the packed run
  size_t left_ = 0;
  uint32_t value_ = 0;
  unsigned width_ = 0;
};

/// Writes the dictionary entries, of `element_size` bytes, that `indices` name. Checks each index.
Status gather_entries(const void* dictionary, size_t entries, size_t element_size, std::span<const uint32_t> indices,
                      void* out);

/// Each appends whole runs to `out`. Only the last call for a stream may have a count that is not a multiple of 8,
/// `rle_encode_run` aside. The values must fit `width` bits.
Status rle_encode(std::span<const uint32_t> values, unsigned width, Buffer& out);
Status rle_encode(std::span<const uint8_t> values, unsigned width, Buffer& out);
/// The first `count` values that are packed in `bits`, lowest bit first, at a `width` of 1 to 8.
Status rle_encode_packed(const uint8_t* bits, size_t count, unsigned width, Buffer& out);
/// The first `count` bits of a bitmap, at width 1.
inline Status rle_encode_bits(const uint8_t* bits, size_t count, Buffer& out) {
  return rle_encode_packed(bits, count, 1, out);
}
/// `count` times `value`.
Status rle_encode_run(uint32_t value, size_t count, unsigned width, Buffer& out);

}  // namespace lakekit::detail
