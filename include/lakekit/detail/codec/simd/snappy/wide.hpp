// Lists Snappy's moves with AVX-512: the up to 32 elements that start in 64 bytes, at once.
#pragma once

#include "lakekit/detail/codec/simd/avx512.hpp"
#include "lakekit/detail/codec/simd/snappy/moves.hpp"

#if LAKEKIT_DETAIL_X86
#if !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

namespace lakekit::detail::simd::avx512 {

LAKEKIT_DETAIL_AVX512_STEP __m512i each_byte(int value) {
  return _mm512_set1_epi8(static_cast<char>(value));
}

LAKEKIT_DETAIL_AVX512_STEP __m512i each_half(size_t value) {
  return _mm512_set1_epi16(static_cast<int16_t>(value));
}

LAKEKIT_DETAIL_AVX512_STEP __m512i byte_numbers() {
  return _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                          0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
}

/// Gives where each element starts, in both bytes of a 16-bit lane; spare lanes repeat the last. `entry` has the first
/// start in every byte, and gets that of the next 64 bytes.
///
/// Every byte is taken for a tag, which says where the next would be. Looking that table up in itself gives steps of
/// 2, 4, 8 and 16 elements, and lane `k` takes the steps that add up to `k`.
LAKEKIT_DETAIL_AVX512_STEP __m512i find_tags(__m512i bytes, __m512i& entry, __mmask32& used) {
  constexpr uint64_t lanes_with_bit[] = {0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00, 0xffff0000ffff0000,
                                         0xffffffff00000000};
  const __m512i following = _mm512_mask_add_epi8(bytes & each_byte(3), _mm512_testn_epi8_mask(bytes, each_byte(3)),
                                                 _mm512_srli_epi16(bytes, 2) & each_byte(63), each_byte(1));
  const __m512i ends = _mm512_add_epi8(following, _mm512_add_epi8(byte_numbers(), each_byte(1)));
  __m512i steps = _mm512_mask_mov_epi8(byte_numbers(), _mm512_cmplt_epu8_mask(ends, each_byte(64)), ends);
  __m512i starts = entry;
#pragma GCC unroll 5
  for (const uint64_t stepping : lanes_with_bit) {
    starts = _mm512_mask_permutexvar_epi8(starts, stepping, starts, steps);
    steps = _mm512_permutexvar_epi8(steps, steps);
  }
  const __m512i last = _mm512_permutexvar_epi8(entry, steps);
  entry = _mm512_permutexvar_epi8(last, ends) & each_byte(63);
  used = _mm512_cmpneq_epi16_mask(starts, last) * 2 + 1;
  return starts;
}

/// The running sums of 16-bit lanes.
LAKEKIT_DETAIL_AVX512_STEP __m512i running_sums(__m512i sums) {
  const __m512i zero = _mm512_setzero_si512();
  sums = _mm512_add_epi16(sums, _mm512_slli_epi64(sums, 16));
  sums = _mm512_add_epi16(sums, _mm512_slli_epi64(sums, 32));
  const __m512i own = _mm512_shuffle_epi8(sums, _mm512_set4_epi32(0x0f0e0f0e, 0x0f0e0f0e, 0x07060706, 0x07060706));
  __m512i fours = _mm512_add_epi16(own, _mm512_alignr_epi32(own, zero, 14));
  fours = _mm512_add_epi16(fours, _mm512_alignr_epi32(fours, zero, 12));
  fours = _mm512_add_epi16(fours, _mm512_alignr_epi32(fours, zero, 8));
  return _mm512_add_epi16(_mm512_sub_epi16(sums, own), fours);
}

LAKEKIT_DETAIL_AVX512 inline SnappyProgress decode_snappy(const SnappyStretch& stretch) {
  const __m512i halves = _mm512_srli_epi16(byte_numbers(), 9);
  const __m512i pairing = _mm512_mask_add_epi16(_mm512_srli_epi16(halves, 1), 0xaaaaaaaa,  //
                                                _mm512_srli_epi16(halves, 1), each_half(32));
  const __m512i history = each_half(stretch.history);
  const __m512i room = each_half(stretch.room);
  __m512i literals = each_half(stretch.duplicate() + 1);
  __m512i entry = _mm512_setzero_si512();
  __m512i produced = entry;
  __m512i all_lengths = entry;
  SnappyMoves moves;
  size_t count = 0;
  size_t at = 0;
  for (; at + 64 <= stretch.size; at += 64) {
    const uint8_t* const in = stretch.in + at;
    __m512i next_entry = entry;
    __mmask32 used = 0;
    const __m512i starts = find_tags(read(in, 64), next_entry, used);
    const __m512i tags = _mm512_maskz_permutexvar_epi8(0x5555555555555555, starts, read(in, 64));
    const __m512i kinds = tags & each_half(3);
    const __mmask32 is_literal = _mm512_testn_epi16_mask(kinds, kinds);
    const __mmask32 is_near = _mm512_cmpeq_epi16_mask(kinds, each_half(1));
    const __m512i sizes = _mm512_srli_epi16(tags, 2);
    const __m512i shorter = _mm512_mask_add_epi16(sizes, is_near, sizes & each_half(7), each_half(3));
    const __m512i lengths = _mm512_maskz_add_epi16(used, shorter, each_half(1));
    const __m512i ends = _mm512_add_epi16(running_sums(lengths), produced);
    const __m512i to = _mm512_sub_epi16(ends, lengths);

    // An offset below the length stops it. So a literal has the offset 60, and a far copy 0.
    const __m512i high = _mm512_permutexvar_epi8(starts, read(in + 2, 64));
    __m512i offsets = _mm512_mask_slli_epi16(high, is_near, tags & each_half(0xe0), 3);
    offsets = _mm512_mask_permutexvar_epi8(offsets, 0x5555555555555555, starts, read(in + 1, 64));
    offsets = _mm512_mask_mov_epi16(offsets, is_literal, each_half(60));
    __mmask32 sound = _mm512_cmpneq_epi16_mask(kinds, each_half(3));
    sound = _mm512_mask_cmplt_epu16_mask(sound, shorter, offsets);
    sound = _mm512_mask_cmple_epu16_mask(sound, offsets, _mm512_adds_epu16(history, to));
    sound = _mm512_mask_cmple_epu16_mask(sound, ends, room);
    if ((used & ~sound) != 0) break;

    const __m512i from =
        _mm512_mask_add_epi16(_mm512_sub_epi16(to, offsets), is_literal, starts & each_half(63), literals);
    const __m512i signs = _mm512_movm_epi16(_mm512_mask_cmplt_epu16_mask(~is_literal, to, offsets));
    write(moves.to + count, 64, to);
    write(moves.from + count, 64, _mm512_permutex2var_epi16(from, pairing, signs));
    write(moves.from + count + 16, 64, _mm512_permutex2var_epi16(from, pairing | each_half(16), signs));
    count += static_cast<size_t>(_mm_popcnt_u32(used));
    all_lengths |= shorter;
    literals = _mm512_add_epi16(literals, each_half(64));
    produced = _mm512_permutexvar_epi16(each_half(31), ends);
    entry = next_entry;
  }
  const SnappyProgress done = {at + static_cast<uint8_t>(_mm_cvtsi128_si32(_mm512_castsi512_si128(entry))),
                               static_cast<uint16_t>(_mm_cvtsi128_si32(_mm512_castsi512_si128(produced)))};
  const unsigned lengths = (_mm512_test_epi16_mask(all_lengths, each_half(16)) != 0 ? 16u : 0u) |
                           (_mm512_test_epi16_mask(all_lengths, each_half(32)) != 0 ? 32u : 0u);
  run_moves(stretch, moves, count, done.consumed, lengths);
  avx2::leave();
  return done;
}

}  // namespace lakekit::detail::simd::avx512

#if !defined(__clang__)
#pragma GCC diagnostic pop
#endif
#endif
