// Bit packing with NEON, 8 values at a time.
#pragma once

#include "lakekit/detail/codec/simd/neon/vectors.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"

#if defined(LAKEKIT_DETAIL_NEON)
namespace lakekit::detail::simd::neon {

/// Unpacks the 4 values of up to 32 bits that start at bit `start`, 0 or 4, of 16 bytes.
struct Unpacker {
  LAKEKIT_DETAIL_NEON_STEP Unpacker(unsigned width, unsigned start) {
    const uint32x4_t starts = vmlaq_n_u32(vdupq_n_u32(start), uint32x4_t{0, 1, 2, 3}, width);
    bytes = vreinterpretq_u8_u32(vmlaq_n_u32(vdupq_n_u32(0x03020100), vshrq_n_u32(starts, 3), 0x01010101));
    shifts = vnegq_s32(vreinterpretq_s32_u32(starts & vdupq_n_u32(7)));
  }

  /// `five_bytes` is for widths over 25. The bits above the width are left to the caller.
  template <bool five_bytes>
  LAKEKIT_DETAIL_NEON_STEP uint32x4_t four(const uint8_t* in) const {
    const uint8x16_t source = vld1q_u8(in);
    const uint32x4_t values = vshlq_u32(vreinterpretq_u32_u8(shuffle(source, bytes)), shifts);
    if constexpr (!five_bytes) return values;
    const uint32x4_t later = vreinterpretq_u32_u8(shuffle(source, vaddq_u8(bytes, vdupq_n_u8(1))));
    return values | vshlq_u32(later, vaddq_s32(shifts, vdupq_n_s32(8)));
  }

  uint8x16_t bytes;
  int32x4_t shifts;
};

LAKEKIT_DETAIL_NEON_STEP void write_four(uint32_t* out, uint32x4_t values) {
  vst1q_u32(out, values);
}

LAKEKIT_DETAIL_NEON_STEP void write_four(uint64_t* out, uint32x4_t values) {
  vst1q_u64(out, vmovl_u32(vget_low_u32(values)));
  vst1q_u64(out + 2, vmovl_u32(vget_high_u32(values)));
}

template <bool five_bytes, class Word>
LAKEKIT_DETAIL_NEON_STEP void unpack_narrow(const uint8_t* in, unsigned width, size_t groups, Word* out) {
  const Unpacker low(width, 0);
  const Unpacker high(width, width % 2 * 4);
  const uint32x4_t mask = vdupq_n_u32(static_cast<uint32_t>(low_bits(width)));
  for (const Word* end = out + groups * 8; out != end; in += width, out += 8) {
    write_four(out, low.four<five_bytes>(in) & mask);
    write_four(out + 4, high.four<five_bytes>(in + width / 2) & mask);
  }
}

/// Widths over 32; `nine_bytes` is for those over 57. Each pass takes 2 of every 8 values.
template <bool nine_bytes>
LAKEKIT_DETAIL_NEON_STEP void unpack_wide(const uint8_t* in, unsigned width, size_t groups, uint64_t* out) {
  const uint64x2_t mask = vdupq_n_u64(low_bits(width));
  for (unsigned first = 0; first < 8; first += 2) {
    const unsigned start = first * width % 8;
    const uint8x8_t steps = vcreate_u8(0x0706050403020100);
    const uint8x16_t bytes = vcombine_u8(steps, vadd_u8(steps, vdup_n_u8(static_cast<uint8_t>((start + width) / 8))));
    const int64x2_t shifts = {-int64_t{start}, -int64_t{(start + width) % 8}};
    for (size_t group = 0; group < groups; ++group) {
      const uint8_t* source = in + group * width + first * width / 8;
      uint64x2_t values = vshlq_u64(as<uint64_t>(shuffle(read(source), bytes)), shifts);
      if constexpr (nine_bytes) values |= vshlq_u64(as<uint64_t>(shuffle(read(source + 1), bytes)), shifts + 8);
      write(out + group * 8 + first, values & mask);
    }
  }
}

/// Width 0 is a fill and the full width a copy, which the portable kernel leaves to the C library.
template <class Word>
constexpr bool needs_shifts(unsigned width) {
  return width != 0 && width != 8 * sizeof(Word);
}

template <class Word>
LAKEKIT_DETAIL_NEON void unpack(Bytes in, unsigned width, size_t count, Word* out) {
  const size_t groups = needs_shifts<Word>(width) ? groups_within(in.size(), width, width + 16, count / 8) : 0;
  if constexpr (sizeof(Word) == 8) {
    if (width > 57) unpack_wide<true>(in.data(), width, groups, out);
    if (width > 32 && width <= 57) unpack_wide<false>(in.data(), width, groups, out);
  }
  if (width > 25 && width <= 32) unpack_narrow<true>(in.data(), width, groups, out);
  if (width <= 25) unpack_narrow<false>(in.data(), width, groups, out);
  if (groups * 8 != count) portable::unpack(in.subspan(groups * width), width, count - groups * 8, out + groups * 8);
}

LAKEKIT_DETAIL_NEON_STEP uint32x4_t read_four(const uint32_t* in) {
  return read(in);
}

LAKEKIT_DETAIL_NEON_STEP uint32x4_t read_four(const uint64_t* in) {
  return vcombine_u32(vmovn_u64(read(in)), vmovn_u64(read(in + 2)));
}

/// Moves each odd value down from bit 32 of its pair to bit `width`, 1 to 32, by subtracting the difference.
LAKEKIT_DETAIL_NEON_STEP uint64x2_t join_pairs(uint32x4_t values, unsigned width) {
  const uint64x2_t pairs = as<uint64_t>(values);
  return vmlsl_n_u32(pairs, vshrn_n_u64(pairs, 32), static_cast<uint32_t>(~low_bits(width)));
}

/// Two numbers whose bits follow each other in the output, each made of half of the `values`.
template <size_t values, class Word>
LAKEKIT_DETAIL_NEON_STEP uint64x2_t read_halves(const Word* in, unsigned width) {
  if constexpr (values == 2) {
    return read(in);
  } else if constexpr (values == 4) {
    return join_pairs(read_four(in), width);
  } else {
    const uint32x4_t pairs =
        vcombine_u32(vmovn_u64(join_pairs(read_four(in), width)), vmovn_u64(join_pairs(read_four(in + 4), width)));
    return join_pairs(pairs, 2 * width);
  }
}

/// `twice` holds a number in both lanes. Gives it at bit `at` of 128; what falls outside them is dropped.
LAKEKIT_DETAIL_NEON_STEP uint64x2_t place(uint64x2_t twice, int at) {
  return vshlq_u64(twice, int64x2_t{at, at - 64});
}

/// Each store takes `values` values, at most 128 bits, after the bits that the store before left in its first byte.
template <size_t values, class Word>
LAKEKIT_DETAIL_NEON_STEP void pack_groups(const Word* in, unsigned width, size_t groups, uint8_t* out) {
  const auto half = static_cast<int>(values / 2 * width);
  for (const Word* end = in + groups * 8; in != end; in += 8, out += width) {
    uint64x2_t last = vdupq_n_u64(0);
#pragma GCC unroll 4
    for (size_t first = 0; first < 8; first += values) {
      const auto start = static_cast<int>(first * width % 8);
      const uint64x2_t halves = read_halves<values>(in + first, width);
      uint64x2_t bits = place(vdupq_lane_u64(vget_low_u64(halves), 0), start);
      if (first != 0) bits |= place(last, start - half);
      last = vdupq_lane_u64(vget_high_u64(halves), 0);
      write(out + first * width / 8, bits | place(last, start + half));
    }
  }
}

template <class Word>
LAKEKIT_DETAIL_NEON void pack(const Word* in, unsigned width, size_t count, uint8_t* out) {
  const size_t groups = needs_shifts<Word>(width) ? groups_within(count / 8 * width, width, width + 16, count / 8) : 0;
  if (width <= 16) {
    pack_groups<8>(in, width, groups, out);
  } else if (width <= 32) {
    pack_groups<4>(in, width, groups, out);
  } else if constexpr (sizeof(Word) == 8) {
    pack_groups<2>(in, width, groups, out);
  }
  portable::pack(in + groups * 8, width, count - groups * 8, out + groups * width);
}

}  // namespace lakekit::detail::simd::neon
#endif
