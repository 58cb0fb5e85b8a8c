// CRC-32 on ARM: by AArch64's CRC instructions, or else by folding the message with NEON.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/detail/codec/simd/neon/vectors.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"

#if defined(LAKEKIT_DETAIL_NEON)
namespace lakekit::detail::simd::neon {

/// x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and so is its eighth power, in which bytes
/// take the place of bits. So a byte can be taken out and added in at these distances, and the remainder stays.
inline constexpr size_t fold_distances[] = {300 - 155, 300 - 117, 300 - 89, 300};
/// The longest distance, in whole vectors.
inline constexpr size_t fold_reach = 304;

/// `out` is `data` plus what reaches it from the bytes taken out, which lie at and before `taken`.
LAKEKIT_DETAIL_NEON_STEP void fold(const uint8_t* data, size_t size, const uint8_t* taken, uint8_t* out) {
  for (size_t i = 0; i < size; i += 16) {
    uint8x16_t sum = read(data + i);
#pragma GCC unroll 4
    for (size_t distance : fold_distances) sum ^= read(taken - distance + i);
    write(out + i, sum);
  }
}

/// Takes out all but the last bytes, which are left to the tables.
LAKEKIT_DETAIL_NEON inline uint32_t crc32_by_folding(uint32_t crc, const uint8_t* data, size_t size) {
  if (size < 2 * fold_reach) return portable::crc32(crc, data, size);
  constexpr size_t stretch = 2048;
  uint8_t window[fold_reach + stretch];
  uint8_t* const taken = window + fold_reach;
  std::memset(window, 0, fold_reach);
  store(taken - 300, ~crc);  // from here it reaches only the first four bytes of the message
  while (size >= fold_reach + 16) {
    const size_t step = std::min(stretch, (size - fold_reach) / 16 * 16);
    fold(data, step, taken, taken);
    std::memmove(window, window + step, fold_reach);
    data += step;
    size -= step;
  }
  uint8_t rest[fold_reach];
  std::memset(taken, 0, fold_reach);
  fold(data, fold_reach, taken, rest);
  return portable::crc32(portable::crc32(~0u, rest, fold_reach), data + fold_reach, size - fold_reach);
}

/// The CRC instructions are optional before ARMv8.1. Assembly spares the compilers' differing target names.
inline uint32_t crc32(uint32_t crc, const uint8_t* data, size_t size) {
#if defined(__aarch64__)
  if (!arm_has_crc32()) return crc32_by_folding(crc, data, size);
  crc = ~crc;
  for (; size >= 32; size -= 32, data += 32) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 32; i += 8) {
      __asm__(".arch_extension crc\n\tcrc32x %w0, %w0, %x1" : "+r"(crc) : "r"(load<uint64_t>(data + i)));
    }
  }
  return portable::crc32(~crc, data, size);
#else
  return crc32_by_folding(crc, data, size);
#endif
}

}  // namespace lakekit::detail::simd::neon
#endif
