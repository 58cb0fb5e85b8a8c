// The back-reference copy that Snappy and LZ4 share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

/// Loads all `size` bytes before it stores any, so the ranges may overlap.
template <size_t size>
LAKEKIT_DETAIL_ALWAYS_INLINE inline void move_block(uint8_t* to, const uint8_t* from) {
  uint8_t block[size];
  std::memcpy(block, from, size);
  std::memcpy(to, block, size);
}

/// Repeats the `offset` bytes before `out` for `length` bytes. It may scribble past them, but never past `end`.
inline void copy_match(uint8_t* out, size_t offset, size_t length, const uint8_t* end) {
  const uint8_t* from = out - offset;
  const uint8_t* const stop = out + length;
  if (end - stop < 16) {
    while (out != stop) *out++ = *from++;
    return;
  }
  if (offset == 8) {  // a run of one 64-bit value: no load need wait for a store
    const auto word = load<uint64_t>(from);
    const uint64_t words[] = {word, word};
    for (; out < stop; out += 16) std::memcpy(out, words, 16);
    return;
  }
  // Each pass doubles a short pattern, until a whole block of it lies behind `out`.
  for (; offset < 16 && out < stop; offset *= 2) {
    move_block<16>(out, from);
    out += offset;
  }
  for (; out < stop; out += 16, from += 16) move_block<16>(out, from);
}

}  // namespace lakekit::detail
