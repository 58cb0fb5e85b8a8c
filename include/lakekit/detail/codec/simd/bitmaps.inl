// Counting and moving the bits of bitmaps. Each loop is written once, over the three steps that CPUs do differently.
#pragma once

#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/bitmaps.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"

namespace lakekit::detail::simd {
namespace bitmaps {

/// Extracting and depositing four bits, by mask and then by value.
struct NibbleTables {
  uint8_t extracted[16][16] = {};
  uint8_t deposited[16][16] = {};
  uint8_t ones[16] = {};
  constexpr NibbleTables() {
    for (unsigned mask = 0; mask < 16; ++mask) {
      for (unsigned bit = 0; bit < 4; ++bit) {
        if ((mask >> bit & 1) == 0) continue;
        for (unsigned value = 0; value < 16; ++value) {
          extracted[mask][value] |= static_cast<uint8_t>((value >> bit & 1) << ones[mask]);
          deposited[mask][value] |= static_cast<uint8_t>((value >> ones[mask] & 1) << bit);
        }
        ++ones[mask];
      }
    }
  }
};
inline constexpr NibbleTables nibbles;

struct PortableSteps {
  static unsigned ones(uint64_t word) {
#if defined(__aarch64__)
    return static_cast<unsigned>(std::popcount(word));  // NEON counts them
#else
    word -= (word >> 1) & 0x5555555555555555;
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
    return static_cast<unsigned>((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
#endif
  }

  static uint64_t extract(uint64_t word, uint64_t mask) {
    if (mask == UINT64_MAX) return word;
    if ((word & mask) == mask) return low_bits(ones(mask));
    uint64_t result = 0;
    for (unsigned used = 0; mask != 0; used += nibbles.ones[mask & 15], mask >>= 4, word >>= 4) {
      result |= uint64_t{nibbles.extracted[mask & 15][word & 15]} << used;
    }
    return result;
  }

  static uint64_t deposit(uint64_t word, uint64_t mask) {
    if (mask == UINT64_MAX) return word;
    uint64_t result = 0;
    for (unsigned place = 0; mask != 0; place += 4, word >>= nibbles.ones[mask & 15], mask >>= 4) {
      result |= uint64_t{nibbles.deposited[mask & 15][word & 15]} << place;
    }
    return result;
  }
};

#if LAKEKIT_DETAIL_X86
/// In assembly, since an intrinsic could not be inlined into a loop that is compiled for any CPU.
struct Bmi2Steps {
  static unsigned ones(uint64_t word) {
    __asm__("popcnt %0, %0" : "+r"(word) : : "cc");
    return static_cast<unsigned>(word);
  }

  static uint64_t extract(uint64_t word, uint64_t mask) {
    __asm__("pext %1, %0, %0" : "+r"(word) : "r"(mask));
    return word;
  }

  static uint64_t deposit(uint64_t word, uint64_t mask) {
    __asm__("pdep %1, %0, %0" : "+r"(word) : "r"(mask));
    return word;
  }
};
#endif

/// The 64 bits from `first`, a multiple of 64, without those from `count` on.
inline uint64_t word_at(const uint8_t* bits, size_t first, size_t count) {
  const auto word = load<uint64_t>(bits + first / 8);
  return count - first >= 64 ? word : word & low_bits(static_cast<unsigned>(count - first));
}

template <class Steps>
size_t count_set(const uint8_t* bits, size_t count) {
  size_t total = 0;
  for (size_t first = 0; first < count; first += 64) total += Steps::ones(word_at(bits, first, count));
  return total;
}

template <class Steps>
size_t compress(const uint8_t* in, const uint8_t* keep, size_t count, uint8_t* out) {
  BitAppender kept(out);
  size_t total = 0;
  for (size_t first = 0; first < count; first += 64) {
    const uint64_t mask = word_at(keep, first, count);
    const unsigned width = Steps::ones(mask);
    kept.put(Steps::extract(load<uint64_t>(in + first / 8), mask), width);
    total += width;
  }
  kept.finish();
  return total;
}

// From the back, so that no bit is overwritten before it has moved.
template <class Steps>
void expand(uint8_t* values, size_t present, const uint8_t* places, size_t count) {
  for (size_t word = (count + 63) / 64; word-- > 0;) {
    const uint64_t mask = word_at(places, word * 64, count);
    present -= Steps::ones(mask);
    const uint8_t* from = values + present / 8;
    const uint64_t dense = load<uint64_t>(from) >> (present % 8) | uint64_t{from[8]} << 1 << (63 - present % 8);
    store(values + word * 8, Steps::deposit(dense, mask));
  }
}

template <class Steps>
void ranks(const uint8_t* marks, const uint8_t* counted, size_t count, int32_t* out) {
  uint32_t before = 0;
  for (size_t first = 0; first < count; first += 64) {
    const uint64_t items = word_at(counted, first, count);
    uint64_t rest = word_at(marks, first, count);
    int32_t* const end = out + Steps::ones(rest);
    // Several at a time, wanted or not, so that the number of turns is easier to predict.
    for (; out < end; out += 8) {
      LAKEKIT_DETAIL_UNROLL(8)
      for (size_t i = 0; i < 8; ++i) {
        out[i] = static_cast<int32_t>(before + Steps::ones(items & (rest - 1) & ~rest));
        rest &= rest - 1;
      }
    }
    out = end;
    before += Steps::ones(items);
  }
  *out = static_cast<int32_t>(before);
}

template <class Steps>
size_t pass_clear(const uint8_t* bits, size_t start, size_t count, uint64_t& wanted) {
  uint64_t left = wanted;
  uint64_t ahead = UINT64_MAX << (start % 64);
  for (size_t first = start / 64 * 64; first < count; first += 64, ahead = UINT64_MAX) {
    if (count - first < 64) ahead &= low_bits(static_cast<unsigned>(count - first));
    const uint64_t clear = ~load<uint64_t>(bits + first / 8) & ahead;
    const unsigned found = Steps::ones(clear);
    if (found > left) {
      wanted = 0;
      return first + static_cast<size_t>(std::countr_zero(Steps::deposit(uint64_t{1} << left, clear)));
    }
    left -= found;
  }
  wanted = left;
  return count;
}

template <class Steps>
inline constexpr BitmapKernels table = {count_set<Steps>, compress<Steps>, expand<Steps>, ranks<Steps>,
                                        pass_clear<Steps>};

}  // namespace bitmaps

LAKEKIT_INLINE const BitmapKernels& portable_bitmap_kernels() {
  return bitmaps::table<bitmaps::PortableSteps>;
}

LAKEKIT_INLINE const BitmapKernels& bitmap_kernels() {
#if LAKEKIT_DETAIL_X86
  static const bool fast = has_fast_bit_deposit();
  if (fast) return bitmaps::table<bitmaps::Bmi2Steps>;
#endif
  return portable_bitmap_kernels();
}

}  // namespace lakekit::detail::simd
