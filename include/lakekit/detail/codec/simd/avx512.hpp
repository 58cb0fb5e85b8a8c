// The kernels for AVX-512 with VBMI: Ice Lake, Zen 4 and later. Masked loads and stores take the place of scalar tails.
#pragma once

#include <type_traits>

#include "lakekit/detail/codec/simd/avx2.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/codec/simd/table.hpp"
#include "lakekit/detail/platform/compiler.hpp"

#if LAKEKIT_DETAIL_X86
#include <immintrin.h>

// The test that emulates these instructions sets its own target.
#ifndef LAKEKIT_DETAIL_AVX512
#define LAKEKIT_DETAIL_AVX512 [[gnu::target("avx512f,avx512bw,avx512vbmi,bmi,bmi2,popcnt")]]
#endif
#define LAKEKIT_DETAIL_AVX512_STEP LAKEKIT_DETAIL_AVX512 [[gnu::always_inline]] inline

// GCC 12 warns about the deliberately undefined vectors inside its own intrinsics.
#if !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

namespace lakekit::detail::simd::avx512 {

template <class T>
inline constexpr size_t lanes = 64 / sizeof(T);

/// A mask of the first `count` lanes, 0 to 64.
LAKEKIT_DETAIL_AVX512_STEP uint64_t first(size_t count) {
  return _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(count));
}

/// Up to 64 bytes; the others are zero.
LAKEKIT_DETAIL_AVX512_STEP __m512i read(const void* from, size_t size) {
  return size >= 64 ? _mm512_loadu_si512(from) : _mm512_maskz_loadu_epi8(first(size), from);
}

LAKEKIT_DETAIL_AVX512_STEP void write(void* to, size_t size, __m512i value) {
  if (size >= 64) return _mm512_storeu_si512(to, value);
  _mm512_mask_storeu_epi8(to, first(size), value);
}

/// The bits for the `count` lanes from lane `start`, which is a multiple of 8.
LAKEKIT_DETAIL_AVX512_STEP unsigned read_mask(const uint8_t* bits, size_t start, size_t count) {
  const unsigned mask = count > 8 ? load<uint16_t>(bits + start / 8) : bits[start / 8];
  return mask & static_cast<unsigned>(first(count));
}

LAKEKIT_DETAIL_AVX512_STEP void write_mask(uint8_t* bits, size_t start, size_t count, uint64_t mask) {
  mask &= first(count);
  if (count == 64) return store(bits + start / 8, mask);
  if (count == 16) return store(bits + start / 8, static_cast<uint16_t>(mask));
  for (size_t bit = 0; bit < count; bit += 8) bits[(start + bit) / 8] = static_cast<uint8_t>(mask >> bit);
}

template <class Word>
LAKEKIT_DETAIL_AVX512_STEP __m512i repeat(Word value) {
  if constexpr (sizeof(Word) == 4) return _mm512_set1_epi32(static_cast<int32_t>(value));
  return _mm512_set1_epi64(static_cast<int64_t>(value));
}

template <class Word>
LAKEKIT_DETAIL_AVX512_STEP __m512i add(__m512i a, __m512i b) {
  return sizeof(Word) == 4 ? _mm512_add_epi32(a, b) : _mm512_add_epi64(a, b);
}

template <class Word>
LAKEKIT_DETAIL_AVX512 void unpack(Bytes in, unsigned width, size_t count, Word* out) {
  constexpr bool narrow = sizeof(Word) == 4;
  const __m512i numbers = narrow ? _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
                                 : _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0);
  const __m512i starts = _mm512_mullo_epi16(numbers, repeat<Word>(width));
  const __m512i lowest_byte = narrow ? _mm512_set4_epi32(0x0c0c0c0c, 0x08080808, 0x04040404, 0)
                                     : _mm512_set4_epi32(0x08080808, 0x08080808, 0, 0);
  const __m512i bytes = _mm512_add_epi8(_mm512_shuffle_epi8(_mm512_srli_epi16(starts, 3), lowest_byte),
                                        repeat(static_cast<Word>(0x0706050403020100)));
  const __m512i later_bytes = _mm512_add_epi8(bytes, _mm512_set1_epi8(1));
  const __m512i shifts = starts & repeat<Word>(7);
  const __m512i later_shifts = _mm512_sub_epi32(repeat<Word>(8), shifts);
  const __m512i mask = repeat(static_cast<Word>(low_bits(width)));
  for (size_t done = 0, at = 0; done < count; done += lanes<Word>, at += lanes<Word> / 8 * width) {
    const __m512i source = read(in.data() + at, in.size() - at);
    const __m512i earlier = _mm512_permutexvar_epi8(bytes, source);
    const __m512i later = _mm512_permutexvar_epi8(later_bytes, source);
    const __m512i values = narrow ? _mm512_srlv_epi32(earlier, shifts) | _mm512_sllv_epi32(later, later_shifts)
                                  : _mm512_srlv_epi64(earlier, shifts) | _mm512_sllv_epi64(later, later_shifts);
    write(out + done, (count - done) * sizeof(Word), values & mask);
  }
  avx2::leave();
}

/// A table that fits two vectors is a permutation; a larger one is loaded as AVX2 does it.
template <class Word>
LAKEKIT_DETAIL_AVX512 bool gather(const void* table, size_t table_size, const uint32_t* indices, size_t count,
                                  void* out) {
  if (table_size > 2 * lanes<Word>) return avx2::gather<Word>(table, table_size, indices, count, out);
  const size_t in_low = std::min(table_size, lanes<Word>);
  const __m512i low = read(table, in_low * sizeof(Word));
  const __m512i high = read(element<Word>(table, in_low), (table_size - in_low) * sizeof(Word));
  const __m512i limit = repeat(static_cast<uint32_t>(table_size));
  unsigned outside = 0;
  for (size_t done = 0; done < count; done += lanes<Word>) {
    const __m512i from = read(indices + done, (count - done) * 4);
    outside |= _mm512_cmpge_epu32_mask(from, limit);
    const __m512i values =
        sizeof(Word) == 4 ? _mm512_permutex2var_epi32(low, from, high)
                          : _mm512_permutex2var_epi64(low, _mm512_cvtepu32_epi64(_mm512_castsi512_si256(from)), high);
    write(element<Word>(out, done), (count - done) * sizeof(Word), values);
  }
  avx2::leave();
  return outside == 0;
}

template <class Word>
LAKEKIT_DETAIL_AVX512 void expand(void* values, size_t present, const uint8_t* bits, size_t count) {
  while (count != 0) {
    const size_t start = (count - 1) / lanes<Word> * lanes<Word>;
    const size_t size = (count - start) * sizeof(Word);
    const unsigned mask = read_mask(bits, start, count - start);
    present -= static_cast<size_t>(_mm_popcnt_u32(mask));
    const __m512i dense = read(element<Word>(values, present), size);
    write(element<Word>(values, start), size,
          sizeof(Word) == 4 ? _mm512_maskz_expand_epi32(static_cast<__mmask16>(mask), dense)
                            : _mm512_maskz_expand_epi64(static_cast<__mmask8>(mask), dense));
    count = start;
  }
  avx2::leave();
}

/// Compresses in a register, since the form that stores is microcoded on Zen 4.
template <class Word>
LAKEKIT_DETAIL_AVX512 size_t compress(const void* in, const uint8_t* bits, size_t count, void* out) {
  size_t kept = 0;
  for (size_t word = 0; word * 64 < count; ++word) {
    uint64_t rest = bitmap_word(bits, count, word);
    for (size_t done = word * 64; rest != 0; done += lanes<Word>, rest >>= lanes<Word>) {
      const __m512i values = read(element<Word>(in, done), (count - done) * sizeof(Word));
      const auto taken = static_cast<size_t>(_mm_popcnt_u64(rest & first(lanes<Word>)));
      _mm512_mask_storeu_epi8(element<Word>(out, kept), first(taken * sizeof(Word)),
                              sizeof(Word) == 4 ? _mm512_maskz_compress_epi32(static_cast<__mmask16>(rest), values)
                                                : _mm512_maskz_compress_epi64(static_cast<__mmask8>(rest), values));
      kept += taken;
    }
  }
  avx2::leave();
  return kept;
}

template <class Word>
LAKEKIT_DETAIL_AVX512 Word prefix_sum(Word* values, size_t count, Word step, Word previous) {
  const __m512i zero = _mm512_setzero_si512();
  const __m512i last_lane = sizeof(Word) == 4 ? repeat(15) : repeat(int64_t{15} << 32 | 14);
  __m512i carry = repeat(previous);
  for (size_t done = 0; done < count; done += lanes<Word>) {
    const size_t size = (count - done) * sizeof(Word);
    __m512i sums = add<Word>(read(values + done, size), repeat(step));
    if constexpr (sizeof(Word) == 4) sums = add<Word>(sums, _mm512_alignr_epi32(sums, zero, 15));
    sums = add<Word>(sums, _mm512_alignr_epi32(sums, zero, 14));
    sums = add<Word>(sums, _mm512_alignr_epi32(sums, zero, 12));
    sums = add<Word>(sums, _mm512_alignr_epi32(sums, zero, 8));
    write(values + done, size, add<Word>(sums, carry));
    carry = add<Word>(carry, _mm512_permutexvar_epi32(last_lane, sums));
  }
  avx2::leave();
  return count == 0 ? previous : values[count - 1];
}

/// A mask of the lanes where `a` and `b` compare as `predicate`, one of `_CMP_*`, says.
template <class T, int predicate>
LAKEKIT_DETAIL_AVX512_STEP unsigned compare_reals(__m512i a, __m512i b) {
  if constexpr (sizeof(T) == 4) return _mm512_cmp_ps_mask(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b), predicate);
  return _mm512_cmp_pd_mask(_mm512_castsi512_pd(a), _mm512_castsi512_pd(b), predicate);
}

template <class T>
LAKEKIT_DETAIL_AVX512_STEP __m512i repeat_bits(T value) {
  return repeat(load<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(&value));
}

/// Where `value` is NaN, the bounds stay.
template <class T>
LAKEKIT_DETAIL_AVX512_STEP void widen(__m512i value, __m512i& least, __m512i& greatest) {
  if constexpr (std::is_same_v<T, float>) {
    least = _mm512_castps_si512(_mm512_min_ps(_mm512_castsi512_ps(value), _mm512_castsi512_ps(least)));
    greatest = _mm512_castps_si512(_mm512_max_ps(_mm512_castsi512_ps(value), _mm512_castsi512_ps(greatest)));
  } else if constexpr (std::is_same_v<T, double>) {
    least = _mm512_castpd_si512(_mm512_min_pd(_mm512_castsi512_pd(value), _mm512_castsi512_pd(least)));
    greatest = _mm512_castpd_si512(_mm512_max_pd(_mm512_castsi512_pd(value), _mm512_castsi512_pd(greatest)));
  } else {
    least = sizeof(T) == 4 ? _mm512_min_epi32(value, least) : _mm512_min_epi64(value, least);
    greatest = sizeof(T) == 4 ? _mm512_max_epi32(value, greatest) : _mm512_max_epi64(value, greatest);
  }
}

template <class T>
LAKEKIT_DETAIL_AVX512 MinMax<T> min_max_flipped(const T* values, size_t count, T flip) {
  const size_t whole = count / lanes<T> * lanes<T>;
  MinMax<T> bounds = portable::min_max_flipped(values + whole, count - whole, flip);
  __m512i least = repeat_bits(bounds.min);
  __m512i greatest = repeat_bits(bounds.max);
  unsigned nans = 0;
  for (size_t done = 0; done < whole; done += lanes<T>) {
    __m512i value = read(values + done, 64);
    if constexpr (std::is_integral_v<T>) {
      value ^= repeat(flip);
    } else {
      nans |= compare_reals<T, _CMP_UNORD_Q>(value, value);
    }
    widen<T>(value, least, greatest);
  }
  bounds.has_nan |= nans != 0;
  const __m512i ends[] = {least, greatest};
  avx2::leave();
  return with_lanes(bounds, ends, lanes<T>);
}

template <class Word>
LAKEKIT_DETAIL_AVX512 void in_range(const Word* values, size_t count, Word low, Word span, uint8_t* bits) {
  for (size_t done = 0; done < count; done += lanes<Word>) {
    const __m512i moved = add<Word>(read(values + done, (count - done) * sizeof(Word)), repeat<Word>(0 - low));
    const unsigned inside =
        sizeof(Word) == 4 ? _mm512_cmpge_epu32_mask(repeat(span), moved) : _mm512_cmpge_epu64_mask(repeat(span), moved);
    write_mask(bits, done, std::min(lanes<Word>, count - done), inside);
  }
  avx2::leave();
}

template <class T>
LAKEKIT_DETAIL_AVX512 void in_range_floats(const T* values, size_t count, T low, T high, bool invert, uint8_t* bits) {
  for (size_t done = 0; done < count; done += lanes<T>) {
    const __m512i value = read(values + done, (count - done) * sizeof(T));
    const unsigned inside =
        compare_reals<T, _CMP_LE_OQ>(repeat_bits(low), value) & compare_reals<T, _CMP_LE_OQ>(value, repeat_bits(high));
    write_mask(bits, done, std::min(lanes<T>, count - done), inside ^ (0u - invert));
  }
  avx2::leave();
}

LAKEKIT_DETAIL_AVX512 inline void classify(const uint8_t* text, size_t size, ByteClass wanted, uint8_t* bits) {
  for (size_t done = 0; done < size; done += 64) {
    const __m512i bytes = read(text + done, size - done);
    uint64_t found = _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(static_cast<char>(wanted.below)));
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      found |= _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(static_cast<char>(wanted.any_of[i])));
    }
    write_mask(bits, done, std::min<size_t>(64, size - done), found);
  }
  avx2::leave();
}

LAKEKIT_DETAIL_AVX512 inline size_t ascii_prefix(const uint8_t* text, size_t size) {
  size_t done = 0;
  uint64_t high = 0;
  while (done < size && (high = _mm512_movepi8_mask(read(text + done, size - done))) == 0) done += 64;
  avx2::leave();
  return high == 0 ? size : done + static_cast<size_t>(__builtin_ctzll(high));
}

using avx2::crc32;
using avx2::join_streams;
using avx2::pack;
using avx2::split_streams;

inline constexpr Kernels table = LAKEKIT_DETAIL_KERNEL_TABLE("avx512");

}  // namespace lakekit::detail::simd::avx512

#if !defined(__clang__)
#pragma GCC diagnostic pop
#endif
#endif
