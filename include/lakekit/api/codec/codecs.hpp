// The codes of Parquet and Delta, on their own: a span goes in, and a span is filled.
//
// No span needs padding, no byte outside one is touched, and the two must not overlap. An encoder gives the number of
// bytes that it wrote, and fails with `Errc::invalid_argument` if `out` is too small; the `_bound` is always enough.
// A decoder takes any bytes, fails with `Errc::corrupt` if they break the format, and leaves `out` unspecified then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit {

/// The exact size of `count` bit-packed values.
constexpr uint64_t bit_pack_bound(uint64_t count, unsigned width) {
  return count / 8 * width + (count % 8 * width + 7) / 8;
}
/// Packs values of `width` bits, from 0 to all of theirs, lowest bit first. A value that is wider is refused.
Result<size_t> bit_pack(std::span<const uint32_t> values, unsigned width, std::span<uint8_t> out);
/// The same for 64-bit values.
Result<size_t> bit_pack(std::span<const uint64_t> values, unsigned width, std::span<uint8_t> out);
/// Fills `out` from the front of `in`.
Status bit_unpack(Bytes in, unsigned width, std::span<uint32_t> out);
/// The same for 64-bit values.
Status bit_unpack(Bytes in, unsigned width, std::span<uint64_t> out);

/// The most that `rle_encode` writes.
constexpr uint64_t rle_bound(uint64_t count, unsigned width) {
  return (count / 8 + 1) * (width + 1) + 64;
}
/// Parquet's hybrid of run-length coding and bit-packing, for values of `width` bits, from 0 to 32. It stores neither
/// the width nor the count.
Result<size_t> rle_encode(std::span<const uint32_t> values, unsigned width, std::span<uint8_t> out);
/// Fills `out` from the front of `in`.
Status rle_decode(Bytes in, unsigned width, std::span<uint32_t> out);

/// The most that `delta_encode` writes, for values of either size.
constexpr uint64_t delta_bound(uint64_t count) {
  return count * 8 + count / 32 + 1088;
}
/// Parquet's DELTA_BINARY_PACKED.
Result<size_t> delta_encode(std::span<const int32_t> values, std::span<uint8_t> out);
/// The same for 64-bit values.
Result<size_t> delta_encode(std::span<const int64_t> values, std::span<uint8_t> out);
/// How many values `in` claims to hold. A few bytes can claim billions, so check it before allocating.
Result<uint64_t> delta_count(Bytes in);
/// Puts all the values at the front of `out`, and gives their number.
Result<size_t> delta_decode(Bytes in, std::span<int32_t> out);
/// The same for 64-bit values.
Result<size_t> delta_decode(Bytes in, std::span<int64_t> out);

/// The most that `snappy_encode` writes.
constexpr uint64_t snappy_bound(uint64_t size) {
  return size + size / 6 + 32;
}
/// Snappy's raw block format, for up to 4 GiB.
Result<size_t> snappy_encode(Bytes in, std::span<uint8_t> out);
/// How many bytes `in` holds. A size that `in` is too short to hold is refused.
Result<uint64_t> snappy_count(Bytes in);
/// Puts all the bytes at the front of `out`, and gives their number.
Result<size_t> snappy_decode(Bytes in, std::span<uint8_t> out);

/// Makes `keys[i]` from the `i`th value of each of 1 to 8 coordinates, which are as long as `keys`. Each value has at
/// most 32 bits and `64 / coordinates.size()` bits. At each level, the first coordinate gives the highest bit.
Status morton_encode(std::span<const std::span<const uint32_t>> coordinates, std::span<uint64_t> keys);
/// The inverse.
Status morton_decode(std::span<const uint64_t> keys, std::span<const std::span<uint32_t>> coordinates);

/// The most that `roaring_encode` writes, for values of either size.
constexpr uint64_t roaring_bound(uint64_t count) {
  return count * 22 + 8;
}
/// The set of `values`, which may repeat and come in any order, in Roaring's portable 32-bit format.
Result<size_t> roaring_encode(std::span<const uint32_t> values, std::span<uint8_t> out);
/// The same in the portable 64-bit format, which Delta's deletion vectors use.
Result<size_t> roaring_encode(std::span<const uint64_t> values, std::span<uint8_t> out);
/// How many values `in` holds, in the format of `bits`: 32 or 64. Runs are dense, so check it before allocating.
Result<uint64_t> roaring_count(Bytes in, unsigned bits);
/// Puts all the values of the 32-bit format at the front of `out`, ascending, and gives their number.
Result<size_t> roaring_decode(Bytes in, std::span<uint32_t> out);
/// The same for the 64-bit format.
Result<size_t> roaring_decode(Bytes in, std::span<uint64_t> out);

}  // namespace lakekit
