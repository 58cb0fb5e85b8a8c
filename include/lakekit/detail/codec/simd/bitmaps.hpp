// Counting and moving the bits of bitmaps, a word at a time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lakekit::detail::simd {

/// Every array is padded, as a `Buffer`'s memory is. Bits past `count` are ignored.
struct BitmapKernels {
  /// How many bits are set.
  size_t (*count)(const uint8_t* bits, size_t count);
  /// Copies the bits of `in` where `keep` is set, and returns how many. `out` may be either.
  size_t (*compress)(const uint8_t* in, const uint8_t* keep, size_t count, uint8_t* out);
  /// Spreads the first `present` of `values`, in place, to the set bits of `places`, and clears the others.
  void (*expand)(uint8_t* values, size_t present, const uint8_t* places, size_t count);
  /// For each set bit of `marks`, and then for the end, writes how many bits of `counted` are set before it.
  void (*ranks)(const uint8_t* marks, const uint8_t* counted, size_t count, int32_t* out);
  /// Passes up to `wanted` clear bits from bit `start`, and takes their number off it. Returns the place of the next
  /// clear bit, or `count`.
  size_t (*pass_clear)(const uint8_t* bits, size_t start, size_t count, uint64_t& wanted);
};

/// With the CPU's own bit deposit and extract where they are fast, and otherwise the portable ones.
const BitmapKernels& bitmap_kernels();
const BitmapKernels& portable_bitmap_kernels();

}  // namespace lakekit::detail::simd
