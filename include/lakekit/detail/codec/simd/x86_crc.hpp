// CRC-32 by carry-less multiplication: folds the message into 16 bytes that have the same remainder.
#pragma once

#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/codec/simd/x86_features.hpp"
#include "lakekit/detail/platform/compiler.hpp"

#if LAKEKIT_DETAIL_X86
#include <immintrin.h>

#define LAKEKIT_DETAIL_CLMUL [[gnu::target("avx2,pclmul")]]
#define LAKEKIT_DETAIL_WIDE_CLMUL [[gnu::target("avx2,pclmul,vpclmulqdq")]]

namespace lakekit::detail::simd::x86_crc {

/// x to the `power`, modulo the polynomial, in the reflected order and one bit up, as a reflected product needs it.
constexpr int64_t multiplier(unsigned power) {
  uint32_t remainder = 0x80000000;
  for (unsigned i = 0; i < power; ++i) remainder = (remainder >> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  return int64_t{remainder} << 1;
}

/// What moves each half of a 16-byte block `distance` bytes on.
template <unsigned distance>
LAKEKIT_DETAIL_CLMUL inline __m128i multipliers() {
  constexpr int64_t first = multiplier(distance * 8 + 32);
  constexpr int64_t second = multiplier(distance * 8 - 32);
  return _mm_set_epi64x(second, first);
}

LAKEKIT_DETAIL_CLMUL inline __m128i block_at(const uint8_t* data) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(data));
}

LAKEKIT_DETAIL_CLMUL inline __m128i fold(__m128i sum, __m128i by, __m128i next) {
  return _mm_clmulepi64_si128(sum, by, 0x00) ^ _mm_clmulepi64_si128(sum, by, 0x11) ^ next;
}

/// Joins `count` running sums, and adds the rest of the message.
LAKEKIT_DETAIL_CLMUL inline uint32_t finish(const uint8_t* sums, size_t count, const uint8_t* data, size_t size) {
  __m128i sum = block_at(sums);
  for (size_t i = 1; i < count; ++i) sum = fold(sum, multipliers<16>(), block_at(sums + 16 * i));
  for (; size >= 16; data += 16, size -= 16) sum = fold(sum, multipliers<16>(), block_at(data));
  return portable::crc32(portable::crc32(~0u, reinterpret_cast<const uint8_t*>(&sum), 16), data, size);
}

LAKEKIT_DETAIL_CLMUL inline uint32_t narrow(uint32_t crc, const uint8_t* data, size_t size) {
  if (size < 64) return portable::crc32(crc, data, size);
  __m128i sums[4];
  std::memcpy(sums, data, 64);
  sums[0] ^= _mm_cvtsi32_si128(static_cast<int>(~crc));
  for (data += 64, size -= 64; size >= 64; data += 64, size -= 64) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) sums[i] = fold(sums[i], multipliers<64>(), block_at(data + 16 * i));
  }
  const __m128i results[] = {sums[0], sums[1], sums[2], sums[3]};
  return finish(reinterpret_cast<const uint8_t*>(results), 4, data, size);
}

LAKEKIT_DETAIL_WIDE_CLMUL inline uint32_t wide(uint32_t crc, const uint8_t* data, size_t size) {
  if (size < 256) return narrow(crc, data, size);
  const __m256i by = _mm256_broadcastsi128_si256(multipliers<128>());
  __m256i sums[4];
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) sums[i] = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data) + i);
  sums[0] ^= _mm256_set_epi64x(0, 0, 0, ~crc);
  for (data += 128, size -= 128; size >= 128; data += 128, size -= 128) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      sums[i] = _mm256_clmulepi64_epi128(sums[i], by, 0x00) ^ _mm256_clmulepi64_epi128(sums[i], by, 0x11) ^
                _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data) + i);
    }
  }
  const __m256i results[] = {sums[0], sums[1], sums[2], sums[3]};
  _mm256_zeroupper();
  return finish(reinterpret_cast<const uint8_t*>(results), 8, data, size);
}

inline uint32_t crc32(uint32_t crc, const uint8_t* data, size_t size) {
  return x86_features().wide_carryless_multiply ? wide(crc, data, size) : narrow(crc, data, size);
}

}  // namespace lakekit::detail::simd::x86_crc
#endif
