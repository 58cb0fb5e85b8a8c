// The kernels for AVX2 with BMI2: Haswell, Zen and later.
#pragma once

#include <type_traits>

#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/codec/simd/table.hpp"
#include "lakekit/detail/codec/simd/x86_crc.hpp"
#include "lakekit/detail/platform/compiler.hpp"

#if LAKEKIT_DETAIL_X86
#include <immintrin.h>

#define LAKEKIT_DETAIL_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#define LAKEKIT_DETAIL_AVX2_STEP LAKEKIT_DETAIL_AVX2 [[gnu::always_inline]] inline

namespace lakekit::detail::simd::avx2 {

LAKEKIT_DETAIL_AVX2_STEP __m256i read(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

LAKEKIT_DETAIL_AVX2_STEP __m256i read_halves(const void* low, const void* high) {
  return _mm256_loadu2_m128i(static_cast<const __m128i*>(high), static_cast<const __m128i*>(low));
}

LAKEKIT_DETAIL_AVX2_STEP void write(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}

template <class Word>
LAKEKIT_DETAIL_AVX2_STEP __m256i repeat(Word value) {
  if constexpr (sizeof(Word) == 4) return _mm256_set1_epi32(static_cast<int32_t>(value));
  return _mm256_set1_epi64x(static_cast<int64_t>(value));
}

template <class Word>
LAKEKIT_DETAIL_AVX2_STEP __m256i add(__m256i a, __m256i b) {
  return sizeof(Word) == 4 ? _mm256_add_epi32(a, b) : _mm256_add_epi64(a, b);
}

/// Compilers leave this out at -Os and before some tail calls, and the SSE code that follows then crawls.
LAKEKIT_DETAIL_AVX2_STEP void leave() {
  _mm256_zeroupper();
}

/// Unpacks 8 values of up to 32 bits, 4 from each half of a vector.
struct Unpacker {
  LAKEKIT_DETAIL_AVX2_STEP explicit Unpacker(unsigned width) : second_half(width / 2) {
    const __m256i odd_start = _mm256_setr_epi32(0, 0, 0, 0, 4, 4, 4, 4) & repeat(0 - width % 2);
    const __m256i starts =
        _mm256_add_epi32(_mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), repeat(width)), odd_start);
    const __m256i lowest_byte = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c,  //
                                                  0, 0x04040404, 0x08080808, 0x0c0c0c0c);
    bytes = _mm256_add_epi8(_mm256_shuffle_epi8(_mm256_srli_epi32(starts, 3), lowest_byte), repeat(0x03020100));
    shifts = starts & repeat(7);
    mask = repeat(static_cast<uint32_t>(low_bits(width)));
  }

  /// `five_bytes` is for widths over 25.
  template <bool five_bytes>
  LAKEKIT_DETAIL_AVX2_STEP __m256i eight(const uint8_t* in) const {
    const __m256i source = read_halves(in, in + second_half);
    __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(source, bytes), shifts);
    if constexpr (five_bytes) {
      const __m256i later = _mm256_shuffle_epi8(source, _mm256_add_epi8(bytes, _mm256_set1_epi8(1)));
      values |= _mm256_sllv_epi32(later, _mm256_sub_epi32(repeat(8), shifts));
    }
    return values & mask;
  }

  size_t second_half;
  __m256i bytes;
  __m256i shifts;
  __m256i mask;
};

template <bool five_bytes, class Word>
LAKEKIT_DETAIL_AVX2_STEP void unpack_narrow(const uint8_t* in, unsigned width, size_t groups, Word* out) {
  const Unpacker unpacker(width);
  for (const Word* end = out + groups * 8; out != end; in += width, out += 8) {
    const __m256i values = unpacker.eight<five_bytes>(in);
    if constexpr (sizeof(Word) == 4) {
      write(out, values);
    } else {
      write(out, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(values)));
      write(out + 4, _mm256_cvtepu32_epi64(_mm256_extracti128_si256(values, 1)));
    }
  }
}

/// Widths 33 to 62, where two values lie within 16 bytes. Each pass takes 4 of every 8 values.
LAKEKIT_DETAIL_AVX2_STEP void unpack_wide(const uint8_t* in, unsigned width, size_t groups, uint64_t* out) {
  const __m256i mask = repeat(low_bits(width));
  for (unsigned first = 0; first < 8; first += 4) {
    const unsigned low = first * width;
    const unsigned high = low + 2 * width;
    const __m256i starts = _mm256_setr_epi64x(low % 8, low % 8 + width, high % 8, high % 8 + width);
    const __m256i lowest_byte = _mm256_setr_epi64x(0, 0x0808080808080808, 0, 0x0808080808080808);
    const __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(_mm256_srli_epi64(starts, 3), lowest_byte),
                                          _mm256_set1_epi64x(0x0706050403020100));
    const __m256i later_bytes = _mm256_add_epi8(bytes, _mm256_set1_epi8(1));
    const __m256i shifts = starts & _mm256_set1_epi64x(7);
    const __m256i later_shifts = _mm256_sub_epi64(_mm256_set1_epi64x(8), shifts);
    for (size_t group = 0; group < groups; ++group) {
      const __m256i source = read_halves(in + group * width + low / 8, in + group * width + high / 8);
      const __m256i values = _mm256_srlv_epi64(_mm256_shuffle_epi8(source, bytes), shifts) |
                             _mm256_sllv_epi64(_mm256_shuffle_epi8(source, later_bytes), later_shifts);
      write(out + group * 8 + first, values & mask);
    }
  }
}

template <class Word>
LAKEKIT_DETAIL_AVX2 void unpack(Bytes in, unsigned width, size_t count, Word* out) {
  const size_t groups = width == 0 || width > 62 ? 0 : groups_within(in.size(), width, width + 16, count / 8);
  if (width <= 25) {
    unpack_narrow<false>(in.data(), width, groups, out);
  } else if (width <= 32) {
    unpack_narrow<true>(in.data(), width, groups, out);
  } else if constexpr (sizeof(Word) == 8) {
    unpack_wide(in.data(), width, groups, out);
  }
  leave();
  if (groups * 8 != count) portable::unpack(in.subspan(groups * width), width, count - groups * 8, out + groups * 8);
}

/// Widths up to 16: merges neighbours twice, which leaves two words for each 8 values.
template <class Word>
LAKEKIT_DETAIL_AVX2 void pack(const Word* in, unsigned width, size_t count, uint8_t* out) {
  const size_t groups = width == 0 || width > 16 ? 0 : groups_within(count / 8 * width, width, 16, count / 8);
  const __m256i once = _mm256_set1_epi64x(width);
  const __m256i twice = _mm256_set1_epi64x(2 * width);
  for (size_t group = 0; group < groups; ++group, in += 8, out += width) {
    __m256i pairs;
    if constexpr (sizeof(Word) == 4) {
      pairs = (read(in) & _mm256_set1_epi64x(UINT32_MAX)) | _mm256_sllv_epi64(_mm256_srli_epi64(read(in), 32), once);
    } else {
      const __m256i first = read_halves(in, in + 4);
      const __m256i second = read_halves(in + 2, in + 6);
      pairs = _mm256_unpacklo_epi64(first, second) | _mm256_sllv_epi64(_mm256_unpackhi_epi64(first, second), once);
    }
    const __m256i fours = pairs | _mm256_sllv_epi64(_mm256_srli_si256(pairs, 8), twice);
    const auto high = static_cast<uint64_t>(_mm256_extract_epi64(fours, 2));
    store(out, static_cast<uint64_t>(_mm256_extract_epi64(fours, 0)) | high << 1 << (4 * width - 1));
    store(out + 8, high >> (64 - 4 * width));
  }
  leave();
  portable::pack(in, width, count - groups * 8, out);
}

/// Checks 8 indices at once, but loads one by one: the gather instruction is no faster on AMD, and far slower on the
/// Intel parts whose microcode guards it.
template <class Word>
LAKEKIT_DETAIL_AVX2 bool gather(const void* table, size_t table_size, const uint32_t* indices, size_t count,
                                void* out) {
  if (table_size == 0) return count == 0;
  const __m256i last = repeat(static_cast<uint32_t>(std::min<size_t>(table_size - 1, UINT32_MAX)));
  size_t done = 0;
  for (; done + 8 <= count; done += 8) {
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_max_epu32(read(indices + done), last), last)) != -1) break;
#pragma GCC unroll 4
    for (size_t i = done; i < done + 8; i += 2) {
      const auto pair = load<uint64_t>(indices + i);
      const Word values[] = {load<Word>(element<Word>(table, pair & UINT32_MAX)),
                             load<Word>(element<Word>(table, pair >> 32))};
      std::memcpy(element<Word>(out, i), values, sizeof values);
    }
  }
  leave();
  return portable::gather<Word>(table, table_size, indices + done, count - done, element<Word>(out, done));
}

/// For each mask of 8 lanes, the lane that each result comes from; negative for none.
struct LaneTables {
  int8_t expand[256][8] = {};
  int8_t compress[256][8] = {};
  uint8_t doubled[16] = {};  // a mask of 64-bit lanes as one of 32-bit lanes
  LaneTables() {
    for (unsigned mask = 0; mask < 256; ++mask) {
      int8_t taken = 0;
      for (int8_t lane = 0; lane < 8; ++lane) {
        const bool set = (mask >> lane) & 1;
        expand[mask][lane] = set ? taken : -1;
        if (set) compress[mask][taken++] = lane;
        if (set && mask < 16) doubled[mask] |= static_cast<uint8_t>(3 << (2 * lane));
      }
    }
  }
};

/// Filled at the first call, which keeps 4 KB out of the program.
[[gnu::noinline]] inline const LaneTables& lane_tables() {
  static const LaneTables tables;
  return tables;
}

template <class Word>
LAKEKIT_DETAIL_AVX2_STEP __m256i sources(const LaneTables& tables, const int8_t (&table)[256][8], unsigned mask) {
  const int8_t* row = table[sizeof(Word) == 4 ? mask : tables.doubled[mask]];
  return _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(row)));
}

template <class Word>
LAKEKIT_DETAIL_AVX2 void expand(void* values, size_t present, const uint8_t* bits, size_t count) {
  constexpr size_t lanes = 32 / sizeof(Word);
  const LaneTables& tables = lane_tables();
  present = portable::expand_from<Word>(count / 8 * 8, values, present, bits, count);
  for (size_t byte = count / 8; byte-- > 0;) {
    // Nulls tend to come together, which leaves long stretches that only have to move.
    if (byte % 8 == 7 && load<uint64_t>(bits + byte - 7) == UINT64_MAX) {
      byte -= 7;
      present -= 64;
#pragma GCC unroll 16
      for (size_t end = 64; end != 0; end -= lanes) {
        write(element<Word>(values, byte * 8 + end - lanes), read(element<Word>(values, present + end - lanes)));
      }
      continue;
    }
    const unsigned eight = bits[byte];
#pragma GCC unroll 2
    for (size_t end = 8; end != 0; end -= lanes) {
      const unsigned mask = (eight >> (end - lanes)) & low_bits(lanes);
      present -= static_cast<size_t>(_mm_popcnt_u32(mask));
      const __m256i from = sources<Word>(tables, tables.expand, mask);
      const __m256i moved = _mm256_permutevar8x32_epi32(read(element<Word>(values, present)), from);
      write(element<Word>(values, byte * 8 + end - lanes), _mm256_andnot_si256(_mm256_srai_epi32(from, 31), moved));
    }
  }
  leave();
}

template <class Word>
LAKEKIT_DETAIL_AVX2 size_t compress(const void* in, const uint8_t* bits, size_t count, void* out) {
  constexpr size_t lanes = 32 / sizeof(Word);
  const LaneTables& tables = lane_tables();
  size_t total = 0;
  for (size_t word = 0; word < count / 64; ++word) total += _mm_popcnt_u64(load<uint64_t>(bits + word * 8));
  const bool dense = total * 16 > count;  // otherwise it is quicker to visit the set bits
  size_t kept = 0;
  size_t done = 0;
  for (; dense && kept + 8 <= total; done += 8) {
    const unsigned eight = bits[done / 8];
#pragma GCC unroll 2
    for (size_t first = 0; first < 8; first += lanes) {
      const unsigned mask = (eight >> first) & low_bits(lanes);
      const __m256i from = sources<Word>(tables, tables.compress, mask);
      write(element<Word>(out, kept), _mm256_permutevar8x32_epi32(read(element<Word>(in, done + first)), from));
      kept += static_cast<size_t>(_mm_popcnt_u32(mask));
    }
  }
  leave();
  return kept +
         portable::compress<Word>(element<Word>(in, done), bits + done / 8, count - done, element<Word>(out, kept));
}

template <class Word>
LAKEKIT_DETAIL_AVX2 Word prefix_sum(Word* values, size_t count, Word step, Word previous) {
  constexpr size_t lanes = 32 / sizeof(Word);
  constexpr int last_of_half = sizeof(Word) == 4 ? 0xff : 0xee;
  __m256i carry = repeat(previous);
  size_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    __m256i sums = add<Word>(read(values + done), repeat(step));
    if constexpr (sizeof(Word) == 4) sums = add<Word>(sums, _mm256_slli_si256(sums, 4));
    sums = add<Word>(sums, _mm256_slli_si256(sums, 8));
    const __m256i totals = _mm256_shuffle_epi32(sums, last_of_half);
    const __m256i swapped = _mm256_permute2x128_si256(totals, totals, 1);
    write(values + done, add<Word>(add<Word>(sums, carry), _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xf0)));
    carry = add<Word>(carry, add<Word>(totals, swapped));
  }
  previous = static_cast<Word>(_mm256_extract_epi64(carry, 0));
  leave();
  return portable::prefix_sum(values + done, count - done, step, previous);
}

/// `flip` is ignored for floats. Two sets of bounds hide the latency of the comparisons.
template <class T>
LAKEKIT_DETAIL_AVX2 MinMax<T> min_max_flipped(const T* values, size_t count, T flip) {
  typedef T Vector __attribute__((vector_size(32)));
  constexpr size_t lanes = 32 / sizeof(T);
  const size_t whole = count / (2 * lanes) * (2 * lanes);
  MinMax<T> bounds = portable::min_max_flipped(values + whole, count - whole, flip);
  Vector least[2] = {Vector{} + bounds.min, Vector{} + bounds.min};
  Vector greatest[2] = {Vector{} + bounds.max, Vector{} + bounds.max};
  __m256i nans = _mm256_setzero_si256();
  for (size_t done = 0; done < whole; done += 2 * lanes) {
#pragma GCC unroll 2
    for (size_t set = 0; set < 2; ++set) {
      auto value = reinterpret_cast<Vector>(read(values + done + set * lanes));
      if constexpr (std::is_integral_v<T>) {
        value ^= flip;
      } else {
        nans |= reinterpret_cast<__m256i>(value != value);  // NOLINT(misc-redundant-expression)
      }
      const Vector low = least[set];
      const Vector high = greatest[set];
      least[set] = value < low ? value : low;
      greatest[set] = value > high ? value : high;
    }
  }
  bounds.has_nan |= !_mm256_testz_si256(nans, nans);
  const Vector ends[] = {least[0], least[1], greatest[0], greatest[1]};
  leave();
  return with_lanes(bounds, ends, 2 * lanes);
}

template <class T>
LAKEKIT_DETAIL_AVX2_STEP unsigned sign_bits(__m256i lanes) {
  return static_cast<unsigned>(sizeof(T) == 4 ? _mm256_movemask_ps(_mm256_castsi256_ps(lanes))
                                              : _mm256_movemask_pd(_mm256_castsi256_pd(lanes)));
}

/// There is no unsigned comparison, so both sides are moved by half the range.
template <class Word>
LAKEKIT_DETAIL_AVX2 void in_range(const Word* values, size_t count, Word low, Word span, uint8_t* bits) {
  constexpr Word half = Word{1} << (sizeof(Word) * 8 - 1);
  const __m256i shift = repeat<Word>(half - low);
  const __m256i limit = repeat<Word>(half + span);
  for (; count >= 8; count -= 8, values += 8) {
    unsigned outside = 0;
#pragma GCC unroll 2
    for (size_t first = 0; first < 8; first += 32 / sizeof(Word)) {
      const __m256i moved = add<Word>(read(values + first), shift);
      outside |=
          sign_bits<Word>(sizeof(Word) == 4 ? _mm256_cmpgt_epi32(moved, limit) : _mm256_cmpgt_epi64(moved, limit))
          << first;
    }
    *bits++ = static_cast<uint8_t>(~outside);
  }
  leave();
  portable::in_range(values, count, low, span, bits);
}

template <class T>
LAKEKIT_DETAIL_AVX2 void in_range_floats(const T* values, size_t count, T low, T high, bool invert, uint8_t* bits) {
  typedef T Vector __attribute__((vector_size(32)));
  for (; count >= 8; count -= 8, values += 8) {
    unsigned inside = 0;
#pragma GCC unroll 2
    for (size_t first = 0; first < 8; first += 32 / sizeof(T)) {
      const auto value = reinterpret_cast<Vector>(read(values + first));
      inside |= sign_bits<T>(reinterpret_cast<__m256i>((value >= low) & (value <= high))) << first;
    }
    *bits++ = static_cast<uint8_t>(inside ^ (0u - invert));
  }
  leave();
  portable::in_range_floats(values, count, low, high, invert, bits);
}

/// Perfect shuffles of the bytes of `width` vectors, each half on its own. log2(width) of them interleave the vectors,
/// and 4 more undo that.
template <size_t width, size_t rounds>
LAKEKIT_DETAIL_AVX2_STEP void riffle(__m256i (&rows)[width]) {
#pragma GCC unroll 4
  for (size_t round = 0; round < rounds; ++round) {
    __m256i next[width];
#pragma GCC unroll 4
    for (size_t i = 0; i < width / 2; ++i) {
      next[2 * i] = _mm256_unpacklo_epi8(rows[i], rows[i + width / 2]);
      next[2 * i + 1] = _mm256_unpackhi_epi8(rows[i], rows[i + width / 2]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < width; ++i) rows[i] = next[i];
  }
}

template <size_t width>
LAKEKIT_DETAIL_AVX2_STEP size_t join_whole(const uint8_t* streams, size_t stride, size_t count, uint8_t* out) {
  for (size_t done = 0; done + 32 <= count; done += 32, out += 32 * width) {
    __m256i rows[width];
#pragma GCC unroll 8
    for (size_t i = 0; i < width; ++i) rows[i] = read(streams + i * stride + done);
    riffle<width, width == 4 ? 2 : 3>(rows);
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i += 2) {
      write(out + 16 * i, _mm256_permute2x128_si256(rows[i], rows[i + 1], 0x20));
      write(out + 16 * (width + i), _mm256_permute2x128_si256(rows[i], rows[i + 1], 0x31));
    }
  }
  return count / 32 * 32;
}

LAKEKIT_DETAIL_AVX2 inline void join_streams(const uint8_t* streams, size_t stride, size_t width, size_t count,
                                             uint8_t* out) {
  size_t done = 0;
  if (width == 4) done = join_whole<4>(streams, stride, count, out);
  if (width == 8) done = join_whole<8>(streams, stride, count, out);
  leave();
  portable::join_streams(streams + done, stride, width, count - done, out + done * width);
}

template <size_t width>
LAKEKIT_DETAIL_AVX2_STEP size_t split_whole(const uint8_t* in, size_t stride, size_t count, uint8_t* streams) {
  for (size_t done = 0; done + 32 <= count; done += 32, in += 32 * width) {
    __m256i rows[width];
#pragma GCC unroll 8
    for (size_t i = 0; i < width; ++i) rows[i] = read_halves(in + 16 * i, in + 16 * (width + i));
    riffle<width, 4>(rows);
#pragma GCC unroll 8
    for (size_t i = 0; i < width; ++i) write(streams + i * stride + done, rows[i]);
  }
  return count / 32 * 32;
}

LAKEKIT_DETAIL_AVX2 inline void split_streams(const uint8_t* in, size_t stride, size_t width, size_t count,
                                              uint8_t* streams) {
  size_t done = 0;
  if (width == 4) done = split_whole<4>(in, stride, count, streams);
  if (width == 8) done = split_whole<8>(in, stride, count, streams);
  leave();
  portable::split_streams(in + done * width, stride, width, count - done, streams + done);
}

LAKEKIT_DETAIL_AVX2_STEP __m256i repeat_byte(uint8_t byte) {
  return _mm256_set1_epi8(static_cast<char>(byte));
}

LAKEKIT_DETAIL_AVX2 inline void classify(const uint8_t* text, size_t size, ByteClass wanted, uint8_t* bits) {
  const __m256i any_of[] = {repeat_byte(wanted.any_of[0]), repeat_byte(wanted.any_of[1]), repeat_byte(wanted.any_of[2]),
                            repeat_byte(wanted.any_of[3])};
  const __m256i below = repeat_byte(wanted.below ^ 0x80);
  for (; size >= 32; size -= 32, text += 32, bits += 4) {
    const __m256i bytes = read(text);
    __m256i found = _mm256_cmpgt_epi8(below, bytes ^ repeat_byte(0x80));
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) found |= _mm256_cmpeq_epi8(bytes, any_of[i]);
    store(bits, _mm256_movemask_epi8(found));
  }
  leave();
  portable::classify(text, size, wanted, bits);
}

LAKEKIT_DETAIL_AVX2 inline size_t ascii_prefix(const uint8_t* text, size_t size) {
  size_t done = 0;
  while (done + 64 <= size && _mm256_movemask_epi8(read(text + done) | read(text + done + 32)) == 0) done += 64;
  leave();
  return done + portable::ascii_prefix(text + done, size - done);
}

using x86_crc::crc32;

inline constexpr Kernels table = LAKEKIT_DETAIL_KERNEL_TABLE("avx2");

}  // namespace lakekit::detail::simd::avx2
#endif
