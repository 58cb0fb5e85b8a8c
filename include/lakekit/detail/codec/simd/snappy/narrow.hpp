// Lists Snappy's moves with AVX2 or NEON, which look up 16 bytes: the up to 8 elements that start in them, at once.
#pragma once

#include "lakekit/detail/codec/simd/avx2.hpp"
#include "lakekit/detail/codec/simd/neon/vectors.hpp"
#include "lakekit/detail/codec/simd/snappy/moves.hpp"

#if LAKEKIT_DETAIL_X86
#define LAKEKIT_DETAIL_NARROW LAKEKIT_DETAIL_AVX2
#elif defined(LAKEKIT_DETAIL_NEON)
#define LAKEKIT_DETAIL_NARROW LAKEKIT_DETAIL_NEON
#endif

#if defined(LAKEKIT_DETAIL_NARROW)
#define LAKEKIT_DETAIL_NARROW_STEP LAKEKIT_DETAIL_NARROW [[gnu::always_inline]] inline

namespace lakekit::detail::simd::narrow {

typedef int8_t Octets __attribute__((vector_size(16)));
typedef uint16_t Halves __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(16)));

template <class To, class From>
LAKEKIT_DETAIL_NARROW_STEP To as(From lanes) {
  return reinterpret_cast<To>(lanes);
}

LAKEKIT_DETAIL_NARROW_STEP Octets read(const uint8_t* from) {
  Octets bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

/// A negative index gives 0.
template <class Lanes>
LAKEKIT_DETAIL_NARROW_STEP Lanes look_up(Lanes table, Octets indices) {
#if LAKEKIT_DETAIL_X86
  return as<Lanes>(_mm_shuffle_epi8(as<__m128i>(table), as<__m128i>(indices)));
#else
  return as<Lanes>(neon::shuffle(as<uint8x16_t>(table), as<uint8x16_t>(indices)));
#endif
}

/// Stores 32-bit numbers, given their halves.
LAKEKIT_DETAIL_NARROW_STEP void write_joined(int32_t* out, Halves low, Halves high) {
#if LAKEKIT_DETAIL_X86
  const __m128i joined[] = {_mm_unpacklo_epi16(as<__m128i>(low), as<__m128i>(high)),
                            _mm_unpackhi_epi16(as<__m128i>(low), as<__m128i>(high))};
  std::memcpy(out, joined, sizeof joined);
#else
  const uint16x8x2_t halves = {{as<uint16x8_t>(low), as<uint16x8_t>(high)}};
  vst2q_u16(reinterpret_cast<uint16_t*>(out), halves);
#endif
}

/// Gives where each element starts, in the low byte of a 16-bit lane; spare lanes repeat the last, whose end is `size`.
///
/// Every byte is taken for a tag, which says where the next would be. Looking that table up in itself gives steps of
/// 2 and 4 elements, and lane `k` takes the steps that add up to `k`.
LAKEKIT_DETAIL_NARROW_STEP Halves find_tags(Octets bytes, size_t& size) {
  const Octets numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Octets kinds = bytes & 3;
  const Octets ends = (((as<Octets>(as<Halves>(bytes) >> 2) & 63) + 1) & (kinds == 0)) + (kinds + (numbers + 1));
  const Octets one = ends > 15 ? numbers : ends;
  const Octets two = look_up(one, one);
  const Octets four = look_up(two, two);
  Octets starts = look_up(one, Octets{-1, -1, 0, 0, -1, -1, 0, 0, -1, -1, 0, 0, -1, -1, 0, 0});
  starts = (numbers & 4) != 0 ? look_up(two, starts) : starts;
  starts = (numbers & 8) != 0 ? look_up(four, starts) : starts;
  size = static_cast<uint8_t>(look_up(ends, starts)[14]);
  return as<Halves>(starts) & 15;
}

LAKEKIT_DETAIL_NARROW inline SnappyProgress decode_snappy(const SnappyStretch& stretch) {
  constexpr uint16_t counted = 1 << 12;  // one sum counts both the elements and their bytes
  const Halves history = Halves{} + static_cast<uint16_t>(stretch.history);
  const size_t duplicate = stretch.duplicate();
  Halves all_lengths = {};
  SnappyMoves moves;
  SnappyProgress done;
  size_t count = 0;
  while (done.consumed + 16 <= stretch.size) {
    const uint8_t* const in = stretch.in + done.consumed;
    size_t size = 0;
    const Halves starts = find_tags(read(in), size);
    const Octets low_bytes = as<Octets>(starts | 0x8000);
    const Halves tags = as<Halves>(look_up(read(in), low_bytes));
    const Halves kinds = tags & 3;
    const Halves before = look_up(starts + 1, Octets{-1, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
    const Halves shorter = kinds == 1 ? ((tags >> 2) & 7) + 3 : tags >> 2;
    const Halves lengths = (shorter + (1 + counted)) & as<Halves>(starts + 1 != before);
    Halves sums = lengths + as<Halves>(as<Words>(lengths) << 16);
    sums += as<Halves>(as<Words>(sums) << 32);
    sums += look_up(sums, Octets{-1, -1, -1, -1, -1, -1, -1, -1, 6, 7, 6, 7, 6, 7, 6, 7});
    const Halves to = ((sums - lengths) & (counted - 1)) + static_cast<uint16_t>(done.produced);
    const size_t produced = done.produced + sums[7] % counted;

    // An offset below the length stops it. So a literal has the offset 60.
    const Halves high = kinds == 1 ? tags >> 5 : as<Halves>(look_up(read(in + 2), low_bytes));
    const Halves offsets = kinds == 0 ? Halves{} + 60 : as<Halves>(look_up(read(in + 1), low_bytes)) | high << 8;
    const Halves is_earlier = as<Halves>(offsets > to) & as<Halves>(kinds != 0);
    const auto odd = as<Words>((kinds == 3) | (offsets <= shorter) | (((offsets - to) & is_earlier) > history));
    if ((odd[0] | odd[1]) != 0 || produced > stretch.room) break;

    const Halves from = kinds == 0 ? starts + static_cast<uint16_t>(duplicate + done.consumed + 1) : to - offsets;
    std::memcpy(moves.to + count, &to, sizeof to);
    write_joined(moves.from + count, from, is_earlier);
    count += sums[7] / counted;
    all_lengths |= shorter;
    done = {done.consumed + size, produced};
  }
  const uint64_t lengths = as<Words>(all_lengths)[0] | as<Words>(all_lengths)[1];
  run_moves(stretch, moves, count, done.consumed, (lengths | lengths >> 16 | lengths >> 32 | lengths >> 48) & 63);
#if LAKEKIT_DETAIL_X86
  avx2::leave();
#endif
  return done;
}

}  // namespace lakekit::detail::simd::narrow
#endif
