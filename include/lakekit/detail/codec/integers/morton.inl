// Morton keys, by bit deposit where that is fast and by table elsewhere.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/morton.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/platform/compiler.hpp"
#include "lakekit/detail/platform/instructions.hpp"

namespace lakekit::detail {
namespace morton {

/// The low `bits` bits of `value`, each `gap` places after the last.
inline uint64_t spread(uint32_t value, unsigned bits, size_t gap) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < bits; ++bit) result |= uint64_t{(value >> bit) & 1} << (bit * gap);
  return result;
}

inline void add_by_table(std::span<const uint32_t* const> coordinates, size_t count, uint64_t* keys) {
  const size_t dimensions = coordinates.size();
  const unsigned bits = morton_bits(dimensions);
  const uint32_t mask = UINT32_MAX >> (32 - bits);
  uint64_t spread_byte[256];
  for (uint32_t byte = 0; byte < 256; ++byte) spread_byte[byte] = spread(byte, 8, dimensions);
  for (const uint32_t* values : coordinates) {
    for (size_t i = 0; i < count; ++i) {
      uint64_t key = keys[i] << 1;
      for (unsigned bit = 0; bit < bits; bit += 8) {
        key |= spread_byte[((values[i] & mask) >> bit) & 0xff] << (bit * dimensions);
      }
      keys[i] = key;
    }
  }
}

#if LAKEKIT_DETAIL_X86
LAKEKIT_DETAIL_TARGET("bmi2")
inline void add_by_deposit(std::span<const uint32_t* const> coordinates, size_t count, uint64_t* keys) {
  const uint64_t places = spread(UINT32_MAX, morton_bits(coordinates.size()), coordinates.size());
  for (const uint32_t* values : coordinates) {
    for (size_t i = 0; i < count; ++i) keys[i] = keys[i] << 1 | deposit_bits(values[i], places);
  }
}
#endif

}  // namespace morton

LAKEKIT_INLINE void morton_keys(std::span<const uint32_t* const> coordinates, size_t count, uint64_t* keys) {
  std::fill_n(keys, count, uint64_t{0});
#if LAKEKIT_DETAIL_X86
  if (simd::has_fast_bit_deposit()) return morton::add_by_deposit(coordinates, count, keys);
#endif
  morton::add_by_table(coordinates, count, keys);
}

}  // namespace lakekit::detail
