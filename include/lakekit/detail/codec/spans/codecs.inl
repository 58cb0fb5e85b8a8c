// The public codecs: the checks that the library's own callers have no need of.
#pragma once

#include <algorithm>

#include "lakekit/api/codec/codecs.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/integers/bit_packing.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/codec/integers/morton.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/roaring/roaring.hpp"

namespace lakekit {
namespace detail::spans {

static_assert(snappy_bound(1000) == snappy::compressed_bound(1000));

inline Status check_room(uint64_t needed, size_t room) {
  if (needed <= room) return {};
  return fail(Errc::invalid_argument, "the output has room for ", room, ", and ", needed, " are needed");
}

inline Result<size_t> hand_over(Bytes encoded, std::span<uint8_t> out) {
  LAKEKIT_CHECK(check_room(encoded.size(), out.size()));
  std::copy(encoded.begin(), encoded.end(), out.begin());
  return encoded.size();
}

inline Status check_width(unsigned width, size_t most) {
  return width <= most ? Status() : fail(Errc::invalid_argument, "a width of ", width, " bits is over ", most);
}

template <class Word>
Status check_fit(std::span<const Word> values, unsigned width) {
  LAKEKIT_CHECK(check_width(width, sizeof(Word) * 8));
  if (width == sizeof(Word) * 8 || values.empty()) return {};
  const Word greatest = simd::min_max(values.data(), values.size()).max;
  if (greatest >> width == 0) return {};
  return fail(Errc::invalid_argument, "the value ", greatest, " does not fit ", width, " bits");
}

template <class Word, class Kernel>
Result<size_t> pack(std::span<const Word> values, unsigned width, std::span<uint8_t> out, Kernel kernel) {
  LAKEKIT_CHECK(check_fit(values, width));
  const uint64_t size = bit_pack_bound(values.size(), width);
  LAKEKIT_CHECK(check_room(size, out.size()));
  if (size != 0) kernel(values.data(), width, values.size(), out.data());
  return static_cast<size_t>(size);
}

template <class Word>
Status unpack(Bytes in, unsigned width, std::span<Word> out) {
  LAKEKIT_CHECK(check_width(width, sizeof(Word) * 8));
  const uint64_t size = bit_pack_bound(out.size(), width);
  if (size > in.size()) return fail(Errc::corrupt, "bit-packed data has ", in.size(), " bytes, and not ", size);
  if (size == 0) {
    std::fill(out.begin(), out.end(), Word{0});
  } else {
    unpack_range(simd::kernels(), in, width, 0, out.size(), out.data());
  }
  return {};
}

template <class T>
Result<size_t> encode_deltas(std::span<const T> values, std::span<uint8_t> out) {
  Buffer encoded;
  LAKEKIT_CHECK(delta_packed_encode(values, encoded));
  return hand_over(encoded.bytes(), out);
}

template <class T>
Result<size_t> decode_deltas(Bytes in, std::span<T> out) {
  LAKEKIT_TRY(DeltaPackedDecoder decoder, DeltaPackedDecoder::open(in));
  LAKEKIT_CHECK(check_room(decoder.remaining(), out.size()));
  const auto count = static_cast<size_t>(decoder.remaining());
  LAKEKIT_CHECK(decoder.read(out.data(), count));
  return count;
}

inline constexpr size_t max_dimensions = 8;

template <class Coordinate>
Status check_coordinates(std::span<const Coordinate> coordinates, size_t count) {
  if (coordinates.empty() || coordinates.size() > max_dimensions) {
    return fail(Errc::invalid_argument, "a Morton key has 1 to 8 coordinates, and not ", coordinates.size());
  }
  for (const Coordinate& values : coordinates) {
    if (values.size() == count) continue;
    return fail(Errc::invalid_argument, "a coordinate has ", values.size(), " values for ", count, " keys");
  }
  return {};
}

template <class Word>
std::string serialize_set(std::span<const Word> values) {
  std::vector<Word> sorted;  // out of order, each new block would move those after it
  if (!std::is_sorted(values.begin(), values.end())) {
    sorted.assign(values.begin(), values.end());
    std::sort(sorted.begin(), sorted.end());
    values = sorted;
  }
  RoaringBitmap set;
  for (const Word value : values) set.add(value);
  std::string bytes;
  set.serialize(bytes);
  return bytes;
}

inline Result<RoaringBitmap> parse_set(Bytes in, unsigned bits) {
  if (bits == 64) return RoaringBitmap::parse(in);
  if (bits != 32) return fail(Errc::invalid_argument, "Roaring values have 32 or 64 bits, and not ", bits);
  RoaringBitmap set;
  LAKEKIT_CHECK(set.parse_bucket(in, 0));
  return set;
}

template <class Word>
Result<size_t> decode_set(Bytes in, std::span<Word> out) {
  LAKEKIT_TRY(const RoaringBitmap set, parse_set(in, sizeof(Word) * 8));
  LAKEKIT_CHECK(check_room(set.cardinality(), out.size()));
  const std::vector<uint64_t> values = set.values();
  std::transform(values.begin(), values.end(), out.begin(), [](uint64_t value) { return static_cast<Word>(value); });
  return values.size();
}

}  // namespace detail::spans

LAKEKIT_INLINE Result<size_t> bit_pack(std::span<const uint32_t> values, unsigned width, std::span<uint8_t> out) {
  return detail::spans::pack(values, width, out, detail::simd::kernels().pack32);
}

LAKEKIT_INLINE Result<size_t> bit_pack(std::span<const uint64_t> values, unsigned width, std::span<uint8_t> out) {
  return detail::spans::pack(values, width, out, detail::simd::kernels().pack64);
}

LAKEKIT_INLINE Status bit_unpack(Bytes in, unsigned width, std::span<uint32_t> out) {
  return detail::spans::unpack(in, width, out);
}

LAKEKIT_INLINE Status bit_unpack(Bytes in, unsigned width, std::span<uint64_t> out) {
  return detail::spans::unpack(in, width, out);
}

LAKEKIT_INLINE Result<size_t> rle_encode(std::span<const uint32_t> values, unsigned width, std::span<uint8_t> out) {
  LAKEKIT_CHECK(detail::spans::check_fit(values, width));
  Buffer encoded;
  LAKEKIT_CHECK(detail::rle_encode(values, width, encoded));
  return detail::spans::hand_over(encoded.bytes(), out);
}

LAKEKIT_INLINE Status rle_decode(Bytes in, unsigned width, std::span<uint32_t> out) {
  LAKEKIT_CHECK(detail::spans::check_width(width, 32));
  return detail::RleDecoder(in, width).read(out.data(), out.size());
}

LAKEKIT_INLINE Result<size_t> delta_encode(std::span<const int32_t> values, std::span<uint8_t> out) {
  return detail::spans::encode_deltas(values, out);
}

LAKEKIT_INLINE Result<size_t> delta_encode(std::span<const int64_t> values, std::span<uint8_t> out) {
  return detail::spans::encode_deltas(values, out);
}

LAKEKIT_INLINE Result<uint64_t> delta_count(Bytes in) {
  LAKEKIT_TRY(const auto decoder, detail::DeltaPackedDecoder::open(in));
  return decoder.remaining();
}

LAKEKIT_INLINE Result<size_t> delta_decode(Bytes in, std::span<int32_t> out) {
  return detail::spans::decode_deltas(in, out);
}

LAKEKIT_INLINE Result<size_t> delta_decode(Bytes in, std::span<int64_t> out) {
  return detail::spans::decode_deltas(in, out);
}

LAKEKIT_INLINE Result<size_t> snappy_encode(Bytes in, std::span<uint8_t> out) {
  if (uint64_t{in.size()} >> 32 != 0) return detail::fail(Errc::invalid_argument, "a Snappy block holds up to 4 GiB");
  const uint64_t bound = snappy_bound(in.size());
  if (out.size() >= bound) return static_cast<size_t>(detail::snappy::compress(in, out.data()) - out.data());
  LAKEKIT_TRY(Buffer encoded, Buffer::allocate(bound));
  return detail::spans::hand_over({encoded.data(), detail::snappy::compress(in, encoded.data())}, out);
}

LAKEKIT_INLINE Result<uint64_t> snappy_count(Bytes in) {
  const uint8_t* at = in.data();
  uint64_t size = 0;
  if (detail::read_varint(at, at + in.size(), size) &&
      size <= detail::max_decompressed_size(Compression::snappy, in.size())) {
    return size;
  }
  return detail::fail(Errc::corrupt, "the length of the Snappy data is damaged");
}

LAKEKIT_INLINE Result<size_t> snappy_decode(Bytes in, std::span<uint8_t> out) {
  LAKEKIT_TRY(const uint64_t size, snappy_count(in));
  LAKEKIT_CHECK(detail::spans::check_room(size, out.size()));
  out = out.first(static_cast<size_t>(size));
  if (detail::snappy::decompress(in, out)) return out.size();
  return detail::damaged_compression(Compression::snappy, out.size());
}

LAKEKIT_INLINE Status morton_encode(std::span<const std::span<const uint32_t>> coordinates, std::span<uint64_t> keys) {
  LAKEKIT_CHECK(detail::spans::check_coordinates(coordinates, keys.size()));
  const uint32_t* firsts[detail::spans::max_dimensions] = {};
  for (size_t index = 0; index < coordinates.size(); ++index) {
    LAKEKIT_CHECK(detail::spans::check_fit(coordinates[index], detail::morton_bits(coordinates.size())));
    firsts[index] = coordinates[index].data();
  }
  detail::morton_keys({firsts, coordinates.size()}, keys.size(), keys.data());
  return {};
}

LAKEKIT_INLINE Status morton_decode(std::span<const uint64_t> keys, std::span<const std::span<uint32_t>> coordinates) {
  LAKEKIT_CHECK(detail::spans::check_coordinates(coordinates, keys.size()));
  const auto dimensions = static_cast<unsigned>(coordinates.size());
  const unsigned bits = detail::morton_bits(dimensions);
  const Status fit = detail::spans::check_fit(keys, bits * dimensions);
  if (!fit) return detail::fail(Errc::corrupt, "not a Morton key: ", fit.error().message());
  // Each round doubles the groups of bits that lie side by side, and `masks[round]` keeps the groups that it starts
  // from.
  uint64_t masks[6] = {};
  for (unsigned round = 0; round < 6; ++round) {
    for (unsigned bit = 0; bit < bits; ++bit) {
      const unsigned in_group = bit % (1u << round);
      masks[round] |= uint64_t{1} << ((bit - in_group) * dimensions + in_group);
    }
  }
  for (unsigned index = 0; index < dimensions; ++index) {
    for (size_t row = 0; row < keys.size(); ++row) {
      uint64_t value = keys[row] >> (dimensions - 1 - index) & masks[0];
      for (unsigned round = 0; 1u << round < bits; ++round) {
        value = (value | value >> ((dimensions - 1) << round)) & masks[round + 1];
      }
      coordinates[index][row] = static_cast<uint32_t>(value);
    }
  }
  return {};
}

LAKEKIT_INLINE Result<size_t> roaring_encode(std::span<const uint32_t> values, std::span<uint8_t> out) {
  constexpr uint8_t empty_set[8] = {0x3a, 0x30};  // the cookie, and no blocks
  if (values.empty()) return detail::spans::hand_over(empty_set, out);
  constexpr size_t lead = 12;  // the 64-bit format has a count and an upper half before its first 32-bit bitmap
  const std::string wide = detail::spans::serialize_set(values);
  return detail::spans::hand_over(detail::as_bytes(wide).subspan(lead), out);
}

LAKEKIT_INLINE Result<size_t> roaring_encode(std::span<const uint64_t> values, std::span<uint8_t> out) {
  return detail::spans::hand_over(detail::as_bytes(detail::spans::serialize_set(values)), out);
}

LAKEKIT_INLINE Result<uint64_t> roaring_count(Bytes in, unsigned bits) {
  LAKEKIT_TRY(const detail::RoaringBitmap set, detail::spans::parse_set(in, bits));
  return set.cardinality();
}

LAKEKIT_INLINE Result<size_t> roaring_decode(Bytes in, std::span<uint32_t> out) {
  return detail::spans::decode_set(in, out);
}

LAKEKIT_INLINE Result<size_t> roaring_decode(Bytes in, std::span<uint64_t> out) {
  return detail::spans::decode_set(in, out);
}

}  // namespace lakekit
