// Unaligned loads, and bitmaps in Arrow's order: bit `i` is bit `i % 8` of byte `i / 8`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail {

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

constexpr size_t bytes_for_bits(size_t bits) {
  return (bits + 7) / 8;
}

inline bool get_bit(const uint8_t* bits, size_t index) {
  return (bits[index / 8] >> (index % 8)) & 1;
}

inline void set_bit(uint8_t* bits, size_t index, bool value = true) {
  const unsigned mask = 1u << (index % 8);
  bits[index / 8] = static_cast<uint8_t>((bits[index / 8] & ~mask) | (value ? mask : 0));
}

/// The 64 bits from bit `64 * word` of a bitmap of `count` bits. Bits past the end are zero, and are not read.
inline uint64_t bitmap_word(const uint8_t* bits, size_t count, size_t word) {
  const size_t left = count - word * 64;
  if (left >= 64) return load<uint64_t>(bits + word * 8);
  uint64_t value = 0;
  std::memcpy(&value, bits + word * 8, bytes_for_bits(left));
  return value & ((uint64_t{1} << left) - 1);
}

/// Calls `visit(index)` for each set bit, in order.
template <class Visit>
void for_each_set_bit(const uint8_t* bits, size_t count, Visit&& visit) {
  for (size_t word = 0; word * 64 < count; ++word) {
    for (uint64_t rest = bitmap_word(bits, count, word); rest != 0; rest &= rest - 1) {
      visit(word * 64 + static_cast<size_t>(lowest_set_bit(rest)));
    }
  }
}

size_t count_bits(const uint8_t* bits, size_t count);
void fill_bits(uint8_t* bits, size_t start, size_t count, bool value);
void copy_bits(const uint8_t* from, size_t from_start, uint8_t* to, size_t to_start, size_t count);

}  // namespace lakekit::detail
