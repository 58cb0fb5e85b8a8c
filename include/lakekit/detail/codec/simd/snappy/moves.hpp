// Snappy by vectors, in two passes: many tags at once become a list of moves, which then runs without a branch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::simd {

/// A stretch of a Snappy stream that starts at a tag. Literals are copied from a duplicate of the input that lies in
/// the output, past what is being written, so that every element is a move within one array.
struct SnappyStretch {
  static constexpr size_t most_input = 1024;
  static constexpr size_t most_output = 16384;
  /// How far past `size` the input is read, and past `room` the output written.
  static constexpr size_t margin = 128;

  const uint8_t* in = nullptr;
  size_t size = 0;  ///< Tags are looked for in this many bytes.
  uint8_t* out = nullptr;
  size_t room = 0;     ///< The duplicate starts `margin` bytes later.
  size_t history = 0;  ///< The bytes before `out` that a copy may name: 64 to 65,535.

  size_t duplicate() const { return room + margin; }
};

/// The bytes of whole elements that a kernel has decoded.
struct SnappyProgress {
  size_t consumed = 0;
  size_t produced = 0;
};

/// Stops up to 64 bytes before a literal of over 60 bytes, a copy that is far, invalid or overlaps itself, or the end
/// of the room.
using SnappyKernel = SnappyProgress (*)(const SnappyStretch& stretch);

/// Places, counted from `SnappyStretch::out`.
struct SnappyMoves {
  static constexpr size_t capacity = SnappyStretch::most_input / 2 + 32;
  int32_t from[capacity];
  uint16_t to[capacity];
};

#if LAKEKIT_DETAIL_GNU
template <size_t size>
[[gnu::always_inline]] inline void run_moves(const SnappyMoves& moves, size_t count, uint8_t* out) {
  typedef uint8_t Block __attribute__((vector_size(size), aligned(1), may_alias));
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    const Block block = *reinterpret_cast<const Block*>(out + moves.from[i]);
    *reinterpret_cast<Block*>(out + moves.to[i]) = block;
  }
}

/// Every move has the size of the longest. `lengths` has the bits of each element's length less one.
[[gnu::always_inline]] inline void run_moves(const SnappyStretch& stretch, const SnappyMoves& moves, size_t count,
                                             size_t consumed, unsigned lengths) {
  std::memcpy(stretch.out + stretch.duplicate(), stretch.in, consumed);
  if (lengths < 16) return run_moves<16>(moves, count, stretch.out);
  if (lengths < 32) return run_moves<32>(moves, count, stretch.out);
  run_moves<64>(moves, count, stretch.out);
}
#endif

}  // namespace lakekit::detail::simd
