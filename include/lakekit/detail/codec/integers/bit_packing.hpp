// Bit-packed values at any position, for either word size.
#pragma once

#include <algorithm>
#include <cstdint>

#include "lakekit/detail/codec/simd/kernels.hpp"

namespace lakekit::detail {

/// Reads values `first` to `first + count` of those packed in `in`.
template <class Word>
void unpack_range(const simd::Kernels& kernels, Bytes in, unsigned width, size_t first, size_t count, Word* out) {
  void (*unpack)(Bytes, unsigned, size_t, Word*);
  if constexpr (sizeof(Word) == 4) {
    unpack = kernels.unpack32;
  } else {
    unpack = kernels.unpack64;
  }
  in = in.subspan(first / 8 * width);
  if (const size_t skipped = first % 8; skipped != 0) {
    Word group[8];
    const size_t taken = std::min(count, 8 - skipped);
    unpack(in, width, skipped + taken, group);
    out = std::copy_n(group + skipped, taken, out);
    count -= taken;
    if (count == 0) return;
    in = in.subspan(width);
  }
  unpack(in, width, count, out);
}

}  // namespace lakekit::detail
