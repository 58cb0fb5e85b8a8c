// Parquet's DELTA_BINARY_PACKED encoding.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/bit_packing.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {
namespace delta_packed {

// A miniblock is long enough to amortise a kernel call, and short enough that one jump widens few values.
inline constexpr size_t miniblock_size = 128;
inline constexpr size_t miniblocks = 8;
inline constexpr size_t block_size = miniblock_size * miniblocks;

inline Error damaged() {
  return fail(Errc::corrupt, "delta-packed data is damaged or ends too soon");
}

/// Writes the `count` differences that follow `values[0]`.
template <class T>
uint8_t* write_block(const T* values, size_t count, uint8_t* out) {
  using Word = std::make_unsigned_t<T>;
  alignas(64) Word deltas[block_size];
  for (size_t i = 0; i < count; ++i) deltas[i] = static_cast<Word>(values[i + 1]) - static_cast<Word>(values[i]);
  const T least = simd::min_max(reinterpret_cast<const T*>(deltas), count).min;
  std::fill(deltas + count, deltas + block_size, static_cast<Word>(least));
  uint8_t* widths = write_varint(out, zigzag_encode(least));
  out = std::fill_n(widths, miniblocks, uint8_t{0});
  for (size_t first = 0; first < count; first += miniblock_size) {
    Word* const part = deltas + first;
    Word any = 0;
    for (size_t i = 0; i < miniblock_size; ++i) any |= part[i] -= static_cast<Word>(least);
    const auto width = static_cast<unsigned>(std::bit_width(any));
    *widths++ = static_cast<uint8_t>(width);
    if constexpr (sizeof(T) == 4) {
      simd::write_kernels().pack32(part, width, miniblock_size, out);
    } else {
      simd::write_kernels().pack64(part, width, miniblock_size, out);
    }
    out += miniblock_size / 8 * width;
  }
  return out;
}

template <class T>
Status encode(std::span<const T> values, Buffer& out) {
  constexpr size_t largest_block = max_varint_size + miniblocks + block_size * sizeof(T);
  const size_t start = out.size();
  LAKEKIT_CHECK(out.resize(start + 4 * max_varint_size + (uint64_t{values.size()} / block_size + 1) * largest_block));
  uint8_t* at = write_varint(out.data() + start, block_size);
  at = write_varint(at, miniblocks);
  at = write_varint(at, values.size());
  at = write_varint(at, zigzag_encode(values.empty() ? 0 : values[0]));
  for (size_t first = 0; first + 1 < values.size(); first += block_size) {
    at = write_block(values.data() + first, std::min(block_size, values.size() - first - 1), at);
  }
  out.truncate(static_cast<size_t>(at - out.data()));
  return {};
}

}  // namespace delta_packed

LAKEKIT_INLINE Result<DeltaPackedDecoder> DeltaPackedDecoder::open(Bytes data) {
  DeltaPackedDecoder decoder;
  decoder.at_ = data.data();
  decoder.end_ = data.data() + data.size();
  uint64_t header[4];
  for (uint64_t& field : header) {
    if (!read_varint(decoder.at_, decoder.end_, field)) return delta_packed::damaged();
  }
  const auto [block_size, miniblocks, count, first] = header;
  if (block_size == 0 || block_size > INT32_MAX || miniblocks == 0 || miniblocks > block_size ||
      block_size % (miniblocks * 8) != 0) {
    return fail(Errc::corrupt, "delta-packed blocks of ", block_size, " values cannot have ", miniblocks,
                " miniblocks");
  }
  decoder.miniblocks_ = static_cast<uint32_t>(miniblocks);
  decoder.miniblock_size_ = static_cast<uint32_t>(block_size / miniblocks);
  decoder.remaining_ = count;
  decoder.previous_ = static_cast<uint64_t>(zigzag_decode(first));
  decoder.first_pending_ = count != 0;
  return decoder;
}

LAKEKIT_INLINE Status DeltaPackedDecoder::next_miniblock() {
  if (miniblocks_left_ == 0) {
    uint64_t code = 0;
    if (!read_varint(at_, end_, code) || static_cast<size_t>(end_ - at_) < miniblocks_) return delta_packed::damaged();
    min_delta_ = static_cast<uint64_t>(zigzag_decode(code));
    widths_ = at_;
    at_ += miniblocks_;
    miniblocks_left_ = miniblocks_;
  }
  --miniblocks_left_;
  width_ = *widths_++;
  // The last miniblock may lack its padding.
  const uint64_t available = static_cast<size_t>(end_ - at_);
  if (width_ > 64 || std::min<uint64_t>(remaining_, miniblock_size_) * width_ > available * 8) {
    return delta_packed::damaged();
  }
  packed_ = at_;
  at_ += std::min(available, uint64_t{miniblock_size_} / 8 * width_);
  left_ = miniblock_size_;
  return {};
}

template <class Word>
Status DeltaPackedDecoder::read_words(Word* out, size_t count) {
  if (count > remaining_) return delta_packed::damaged();
  if (count != 0 && first_pending_) {
    *out++ = static_cast<Word>(previous_);
    --count;
    --remaining_;
    first_pending_ = false;
  }
  const simd::Kernels& kernels = simd::kernels();
  while (count != 0) {
    if (left_ == 0) LAKEKIT_CHECK(next_miniblock());
    const size_t first = miniblock_size_ - left_;
    size_t taken = std::min<size_t>(left_, count);
    if (width_ <= sizeof(Word) * 8) {
      unpack_range(kernels, {packed_, end_}, width_, first, taken, out);
    } else {  // Some writers take the differences of 32-bit values in 64 bits.
      uint64_t wide[32];
      taken = std::min(taken, std::size(wide));
      unpack_range(kernels, {packed_, end_}, width_, first, taken, wide);
      for (size_t i = 0; i < taken; ++i) out[i] = static_cast<Word>(wide[i]);
    }
    if constexpr (sizeof(Word) == 4) {
      previous_ = kernels.prefix_sum32(out, taken, static_cast<Word>(min_delta_), static_cast<Word>(previous_));
    } else {
      previous_ = kernels.prefix_sum64(out, taken, min_delta_, previous_);
    }
    out += taken;
    count -= taken;
    remaining_ -= taken;
    left_ -= static_cast<uint32_t>(taken);
  }
  return {};
}

LAKEKIT_INLINE Status DeltaPackedDecoder::read(int32_t* out, size_t count) {
  return read_words(reinterpret_cast<uint32_t*>(out), count);
}

LAKEKIT_INLINE Status DeltaPackedDecoder::read(int64_t* out, size_t count) {
  return read_words(reinterpret_cast<uint64_t*>(out), count);
}

LAKEKIT_INLINE Status DeltaPackedDecoder::skip(size_t count) {
  int64_t scratch[512];
  for (size_t done = 0; done < count; done += std::size(scratch)) {
    LAKEKIT_CHECK(read(scratch, std::min(count - done, std::size(scratch))));
  }
  return {};
}

LAKEKIT_INLINE Result<Bytes> DeltaPackedDecoder::trailing_bytes() const {
  DeltaPackedDecoder ahead = *this;
  ahead.remaining_ -= first_pending_;
  while (ahead.remaining_ > ahead.left_) {
    ahead.remaining_ -= ahead.left_;
    LAKEKIT_CHECK(ahead.next_miniblock());
  }
  return Bytes(ahead.at_, end_);
}

LAKEKIT_INLINE Status delta_packed_encode(std::span<const int32_t> values, Buffer& out) {
  return delta_packed::encode(values, out);
}

LAKEKIT_INLINE Status delta_packed_encode(std::span<const int64_t> values, Buffer& out) {
  return delta_packed::encode(values, out);
}

}  // namespace lakekit::detail
