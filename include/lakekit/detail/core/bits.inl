// Bitmaps.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE size_t count_bits(const uint8_t* bits, size_t count) {
  size_t total = 0;
  for (size_t word = 0; word * 64 < count; ++word) {
    // By hand, since without -mpopcnt the builtin is a call into a table look-up.
    uint64_t sums = bitmap_word(bits, count, word);
    sums -= (sums >> 1) & 0x5555555555555555;
    sums = (sums & 0x3333333333333333) + ((sums >> 2) & 0x3333333333333333);
    total += static_cast<size_t>((((sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
  }
  return total;
}

LAKEKIT_INLINE void fill_bits(uint8_t* bits, size_t start, size_t count, bool value) {
  const size_t end = start + count;
  for (; start < end && start % 8 != 0; ++start) set_bit(bits, start, value);
  if (const size_t whole_bytes = (end - start) / 8; whole_bytes != 0) {
    std::memset(bits + start / 8, value ? 0xff : 0, whole_bytes);
    start += whole_bytes * 8;
  }
  for (; start < end; ++start) set_bit(bits, start, value);
}

LAKEKIT_INLINE void copy_bits(const uint8_t* from, size_t from_start, uint8_t* to, size_t to_start, size_t count) {
  size_t done = 0;
  for (; done < count && (to_start + done) % 8 != 0; ++done) {
    set_bit(to, to_start + done, get_bit(from, from_start + done));
  }
  const unsigned shift = (from_start + done) % 8;
  const uint8_t* source = from + (from_start + done) / 8;
  uint8_t* target = to + (to_start + done) / 8;
  for (; count - done >= 64; done += 64, source += 8, target += 8) {
    const auto low = load<uint64_t>(source);
    store(target, shift == 0 ? low : (low >> shift) | (uint64_t{source[8]} << (64 - shift)));
  }
  for (; count - done >= 8; done += 8, ++source, ++target) {
    *target = static_cast<uint8_t>(shift == 0 ? source[0] : (source[0] >> shift) | (source[1] << (8 - shift)));
  }
  for (; done < count; ++done) set_bit(to, to_start + done, get_bit(from, from_start + done));
}

}  // namespace lakekit::detail
