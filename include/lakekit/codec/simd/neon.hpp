// The kernels for NEON, on AArch64 and on ARMv7.
#pragma once

#include <type_traits>

#include "lakekit/codec/simd/portable.hpp"

// Debian's armhf baseline has no NEON, but GCC can enable it for single functions.
#if defined(__ARM_NEON)
#define LAKEKIT_DETAIL_NEON
#elif defined(__arm__) && defined(__linux__) && defined(__ARM_FP) && __ARM_ARCH >= 7 && !defined(__clang__)
#define LAKEKIT_DETAIL_NEON [[gnu::target("fpu=neon")]]
#endif

#if defined(LAKEKIT_DETAIL_NEON)
#include <arm_neon.h>
#if defined(__linux__)
#include <sys/auxv.h>
#endif

#define LAKEKIT_DETAIL_NEON_STEP LAKEKIT_DETAIL_NEON [[gnu::always_inline]] inline

namespace lakekit::detail::simd::neon {

LAKEKIT_DETAIL_NEON_STEP uint32x4_t read32(const void* from) {
  return vreinterpretq_u32_u8(vld1q_u8(static_cast<const uint8_t*>(from)));
}

LAKEKIT_DETAIL_NEON_STEP uint64x2_t read64(const void* from) {
  return vreinterpretq_u64_u8(vld1q_u8(static_cast<const uint8_t*>(from)));
}

/// An index over 15 gives 0.
LAKEKIT_DETAIL_NEON_STEP uint8x16_t shuffle(uint8x16_t bytes, uint8x16_t indices) {
#if defined(__aarch64__)
  return vqtbl1q_u8(bytes, indices);
#else
  const uint8x8x2_t halves = {{vget_low_u8(bytes), vget_high_u8(bytes)}};
  return vcombine_u8(vtbl2_u8(halves, vget_low_u8(indices)), vtbl2_u8(halves, vget_high_u8(indices)));
#endif
}

LAKEKIT_DETAIL_NEON_STEP bool any(uint32x4_t lanes) {
  return vget_lane_u64(vreinterpret_u64_u16(vqmovn_u32(lanes)), 0) != 0;
}

/// One bit for each byte of four vectors whose bytes are 0 or 255.
LAKEKIT_DETAIL_NEON_STEP uint64_t to_bits(const uint8x16_t (&tests)[4]) {
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  const uint8x16_t a = tests[0] & weights, b = tests[1] & weights, c = tests[2] & weights, d = tests[3] & weights;
#if defined(__aarch64__)
  const uint8x16_t sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
  const uint8x8_t low = vpadd_u8(vpadd_u8(vget_low_u8(a), vget_high_u8(a)), vpadd_u8(vget_low_u8(b), vget_high_u8(b)));
  const uint8x8_t high = vpadd_u8(vpadd_u8(vget_low_u8(c), vget_high_u8(c)), vpadd_u8(vget_low_u8(d), vget_high_u8(d)));
  return vget_lane_u64(vreinterpret_u64_u8(vpadd_u8(low, high)), 0);
#endif
}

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

/// Widths 33 to 62, where two values lie within 16 bytes. Each pass takes 2 of every 8 values.
LAKEKIT_DETAIL_NEON_STEP void unpack_wide(const uint8_t* in, unsigned width, size_t groups, uint64_t* out) {
  const uint64x2_t mask = vdupq_n_u64(low_bits(width));
  for (unsigned first = 0; first < 8; first += 2) {
    const unsigned start = first * width % 8;
    const uint8x8_t steps = vcreate_u8(0x0706050403020100);
    const uint8x16_t bytes = vcombine_u8(steps, vadd_u8(steps, vdup_n_u8(static_cast<uint8_t>((start + width) / 8))));
    const uint8x16_t later_bytes = vaddq_u8(bytes, vdupq_n_u8(1));
    const int64x2_t shifts = {-int64_t{start}, -int64_t{(start + width) % 8}};
    const int64x2_t later_shifts = vaddq_s64(shifts, vdupq_n_s64(8));
    for (size_t group = 0; group < groups; ++group) {
      const uint8x16_t source = vld1q_u8(in + group * width + first * width / 8);
      const uint64x2_t values = vshlq_u64(vreinterpretq_u64_u8(shuffle(source, bytes)), shifts) |
                                vshlq_u64(vreinterpretq_u64_u8(shuffle(source, later_bytes)), later_shifts);
      vst1q_u64(out + group * 8 + first, values & mask);
    }
  }
}

template <class Word>
LAKEKIT_DETAIL_NEON void unpack(Bytes in, unsigned width, size_t count, Word* out) {
  const size_t groups = width == 0 || width > 62 ? 0 : groups_within(in.size(), width, width + 16, count / 8);
  if (width <= 25) {
    unpack_narrow<false>(in.data(), width, groups, out);
  } else if (width <= 32) {
    unpack_narrow<true>(in.data(), width, groups, out);
  } else if constexpr (sizeof(Word) == 8) {
    unpack_wide(in.data(), width, groups, out);
  }
  if (groups * 8 != count) portable::unpack(in.subspan(groups * width), width, count - groups * 8, out + groups * 8);
}

LAKEKIT_DETAIL_NEON_STEP uint16x4_t narrow_four(const uint32_t* in) {
  return vmovn_u32(read32(in));
}

LAKEKIT_DETAIL_NEON_STEP uint16x4_t narrow_four(const uint64_t* in) {
  return vmovn_u32(vcombine_u32(vmovn_u64(read64(in)), vmovn_u64(read64(in + 2))));
}

/// Widths up to 16: merges neighbours twice, which leaves two words for each 8 values.
template <class Word>
LAKEKIT_DETAIL_NEON void pack(const Word* in, unsigned width, size_t count, uint8_t* out) {
  const size_t groups = width == 0 || width > 16 ? 0 : groups_within(count / 8 * width, width, 16, count / 8);
  const int32x4_t once = vdupq_n_s32(static_cast<int32_t>(width));
  const int64x2_t twice = vdupq_n_s64(2 * width);
  for (size_t group = 0; group < groups; ++group, in += 8, out += width) {
    const uint32x4_t values = vreinterpretq_u32_u16(vcombine_u16(narrow_four(in), narrow_four(in + 4)));
    const uint64x2_t pairs =
        vreinterpretq_u64_u32((values & vdupq_n_u32(UINT16_MAX)) | vshlq_u32(vshrq_n_u32(values, 16), once));
    const uint64x2_t fours = (pairs & vdupq_n_u64(UINT32_MAX)) | vshlq_u64(vshrq_n_u64(pairs, 32), twice);
    const uint64_t high = vgetq_lane_u64(fours, 1);
    store(out, vgetq_lane_u64(fours, 0) | high << 1 << (4 * width - 1));
    store(out + 8, high >> (64 - 4 * width));
  }
  portable::pack(in, width, count - groups * 8, out);
}

/// NEON has no gather, so only the check of the indices is a vector's work.
template <class Word>
LAKEKIT_DETAIL_NEON bool gather(const void* table, size_t table_size, const uint32_t* indices, size_t count,
                                void* out) {
  const uint32x4_t limit = vdupq_n_u32(static_cast<uint32_t>(std::min<size_t>(table_size, UINT32_MAX)));
  for (; count >= 8; count -= 8, indices += 8, out = element<Word>(out, 8)) {
    if (any(vcgeq_u32(vmaxq_u32(read32(indices), read32(indices + 4)), limit))) break;
    Word values[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) values[i] = load<Word>(element<Word>(table, indices[i]));
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) store(element<Word>(out, i), values[i]);
  }
  return portable::gather<Word>(table, table_size, indices, count, out);
}

/// For each mask of a vector's lanes, the byte that each result byte comes from, and the number of lanes set.
template <class Word>
struct LaneTables {
  static constexpr size_t lanes = 16 / sizeof(Word);
  uint8_t expand[1 << lanes][16] = {};
  uint8_t compress[1 << lanes][16] = {};
  uint8_t count[1 << lanes] = {};
  constexpr LaneTables() {
    for (unsigned mask = 0; mask < 1 << lanes; ++mask) {
      uint8_t taken = 0;
      for (uint8_t byte = 0; byte < 16; ++byte) {
        const bool set = (mask >> (byte / sizeof(Word))) & 1;
        expand[mask][byte] = set ? taken : 0xff;
        if (set) compress[mask][taken++] = byte;
      }
      count[mask] = taken / sizeof(Word);
    }
  }
};
template <class Word>
inline constexpr LaneTables<Word> lane_tables;

template <class Word>
LAKEKIT_DETAIL_NEON void expand(void* values, size_t present, const uint8_t* bits, size_t count) {
  constexpr size_t lanes = 16 / sizeof(Word);
  const uint8_t* from = element<Word>(values, portable::expand_from<Word>(count / 8 * 8, values, present, bits, count));
  for (size_t byte = count / 8; byte-- > 0;) {
    const unsigned eight = bits[byte];
#pragma GCC unroll 4
    for (size_t end = 8; end != 0; end -= lanes) {
      const size_t mask = (eight >> (end - lanes)) % (1 << lanes);
      from -= lane_tables<Word>.count[mask] * sizeof(Word);
      vst1q_u8(element<Word>(values, byte * 8 + end - lanes),
               shuffle(vld1q_u8(from), vld1q_u8(lane_tables<Word>.expand[mask])));
    }
  }
}

template <class Word>
LAKEKIT_DETAIL_NEON size_t compress(const void* in, const uint8_t* bits, size_t count, void* out) {
  constexpr size_t lanes = 16 / sizeof(Word);
  const size_t total = count_bits(bits, count);
  const bool dense = total > count / 32 * 3 * sizeof(Word);  // otherwise it is quicker to visit the set bits
  size_t kept = 0;
  size_t done = 0;
  for (; dense && kept + 8 <= total; done += 8) {
    const unsigned eight = bits[done / 8];
#pragma GCC unroll 4
    for (size_t first = 0; first < 8; first += lanes) {
      const size_t mask = (eight >> first) % (1 << lanes);
      vst1q_u8(element<Word>(out, kept),
               shuffle(vld1q_u8(element<Word>(in, done + first)), vld1q_u8(lane_tables<Word>.compress[mask])));
      kept += lane_tables<Word>.count[mask];
    }
  }
  return kept +
         portable::compress<Word>(element<Word>(in, done), bits + done / 8, count - done, element<Word>(out, kept));
}

LAKEKIT_DETAIL_NEON inline uint32_t prefix_sum32(uint32_t* values, size_t count, uint32_t step, uint32_t previous) {
  const uint32x4_t zero = vdupq_n_u32(0);
  uint32x4_t carry = vdupq_n_u32(previous);
  for (; count >= 4; count -= 4, values += 4) {
    uint32x4_t sums = read32(values) + vdupq_n_u32(step);
    sums += vextq_u32(zero, sums, 3);
    sums += vextq_u32(zero, sums, 2);
    vst1q_u32(values, sums + carry);
    carry += vdupq_n_u32(vgetq_lane_u32(sums, 3));
  }
  return portable::prefix_sum(values, count, step, vgetq_lane_u32(carry, 0));
}

LAKEKIT_DETAIL_NEON inline uint64_t prefix_sum64(uint64_t* values, size_t count, uint64_t step, uint64_t previous) {
  const uint64x2_t zero = vdupq_n_u64(0);
  uint64x2_t carry = vdupq_n_u64(previous);
  for (; count >= 2; count -= 2, values += 2) {
    uint64x2_t sums = read64(values) + vdupq_n_u64(step);
    sums += vextq_u64(zero, sums, 1);
    vst1q_u64(values, sums + carry);
    carry += vdupq_n_u64(vgetq_lane_u64(sums, 1));
  }
  return portable::prefix_sum(values, count, step, vgetq_lane_u64(carry, 0));
}

/// ARMv7's NEON has no 64-bit comparisons, and flushes tiny floats to zero.
template <class T>
inline constexpr bool can_compare = sizeof(void*) == 8 || (std::is_integral_v<T> && sizeof(T) == 4);

template <class T>
struct VectorOf {
  typedef T Type __attribute__((vector_size(16)));
};

template <class T>
LAKEKIT_DETAIL_NEON_STEP typename VectorOf<T>::Type read(const T* from) {
  return reinterpret_cast<typename VectorOf<T>::Type>(read32(from));
}

/// `flip` is ignored for floats.
template <class T>
LAKEKIT_DETAIL_NEON MinMax<T> min_max_flipped(const T* values, size_t count, T flip) {
  if constexpr (!can_compare<T>) return portable::min_max_flipped(values, count, flip);
  using Vector = typename VectorOf<T>::Type;
  constexpr size_t lanes = 16 / sizeof(T);
  const size_t whole = count / (2 * lanes) * (2 * lanes);
  MinMax<T> bounds = portable::min_max_flipped(values + whole, count - whole, flip);
  Vector least[2] = {Vector{} + bounds.min, Vector{} + bounds.min};
  Vector greatest[2] = {Vector{} + bounds.max, Vector{} + bounds.max};
  uint32x4_t numbers = vdupq_n_u32(UINT32_MAX);
  for (const T* end = values + whole; values != end; values += 2 * lanes) {
#pragma GCC unroll 2
    for (size_t set = 0; set < 2; ++set) {
      Vector value = read(values + set * lanes);
      if constexpr (std::is_integral_v<T>) {
        value ^= flip;
      } else {
        numbers &= reinterpret_cast<uint32x4_t>(value == value);  // NOLINT(misc-redundant-expression)
      }
      const Vector low = least[set];
      const Vector high = greatest[set];
      least[set] = value < low ? value : low;
      greatest[set] = value > high ? value : high;
    }
  }
  bounds.has_nan |= any(~numbers);
  const Vector ends[] = {least[0], least[1], greatest[0], greatest[1]};
  return with_lanes(bounds, ends, 2 * lanes);
}

template <class T>
MinMax<T> min_max_floats(const T* values, size_t count) {
  return min_max_flipped(values, count, T{});
}

/// Integers pass if `value - low <= limit`, and floats if they lie from `low` to `limit`. Tests 4 values.
template <class T>
LAKEKIT_DETAIL_NEON_STEP uint16x4_t test_four(const T* values, T low, T limit) {
  uint32x4_t passed[sizeof(T) / 4];
#pragma GCC unroll 2
  for (size_t part = 0; part < sizeof(T) / 4; ++part) {
    const auto value = read(values + 2 * part);
    if constexpr (std::is_integral_v<T>) {
      passed[part] = reinterpret_cast<uint32x4_t>(value - low <= limit);
    } else {
      passed[part] = reinterpret_cast<uint32x4_t>((value >= low) & (value <= limit));
    }
  }
  if constexpr (sizeof(T) == 8) passed[0] = vuzpq_u32(passed[0], passed[1]).val[0];
  return vmovn_u32(passed[0]);
}

/// Returns how many values it tested.
template <class T>
LAKEKIT_DETAIL_NEON_STEP size_t test_whole(const T* values, size_t count, T low, T limit, bool invert, uint8_t* bits) {
  if constexpr (!can_compare<T>) return 0;
  for (size_t word = 0; word < count / 64; ++word) {
    uint8x16_t passed[4];
    for (uint8x16_t& sixteen : passed) {
      const uint16x8_t first = vcombine_u16(test_four(values, low, limit), test_four(values + 4, low, limit));
      const uint16x8_t second = vcombine_u16(test_four(values + 8, low, limit), test_four(values + 12, low, limit));
      sixteen = vcombine_u8(vmovn_u16(first), vmovn_u16(second));
      values += 16;
    }
    store(bits + word * 8, to_bits(passed) ^ (uint64_t{0} - invert));
  }
  return count / 64 * 64;
}

template <class Word>
LAKEKIT_DETAIL_NEON void in_range(const Word* values, size_t count, Word low, Word span, uint8_t* bits) {
  const size_t done = test_whole(values, count, low, span, false, bits);
  portable::in_range(values + done, count - done, low, span, bits + done / 8);
}

template <class T>
LAKEKIT_DETAIL_NEON void in_range_floats(const T* values, size_t count, T low, T high, bool invert, uint8_t* bits) {
  const size_t done = test_whole(values, count, low, high, invert, bits);
  portable::in_range_floats(values + done, count - done, low, high, invert, bits + done / 8);
}

LAKEKIT_DETAIL_NEON inline void join_streams(const uint8_t* streams, size_t stride, size_t width, size_t count,
                                             uint8_t* out) {
  for (; count >= 16 && (width == 4 || width == 8); count -= 16, streams += 16, out += 16 * width) {
    uint8x16x4_t low;
    uint8x16x4_t high;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) low.val[i] = vld1q_u8(streams + i * stride);
    if (width == 8) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const uint8x16x2_t zipped = vzipq_u8(low.val[i], vld1q_u8(streams + (i + 4) * stride));
        low.val[i] = zipped.val[0];
        high.val[i] = zipped.val[1];
      }
      vst4q_u8(out + 64, high);
    }
    vst4q_u8(out, low);
  }
  portable::join_streams(streams, stride, width, count, out);
}

LAKEKIT_DETAIL_NEON inline void split_streams(const uint8_t* in, size_t stride, size_t width, size_t count,
                                              uint8_t* streams) {
  for (; count >= 16 && (width == 4 || width == 8); count -= 16, streams += 16, in += 16 * width) {
    uint8x16x4_t low = vld4q_u8(in);
    if (width == 8) {
      const uint8x16x4_t high = vld4q_u8(in + 64);
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const uint8x16x2_t parted = vuzpq_u8(low.val[i], high.val[i]);
        low.val[i] = parted.val[0];
        vst1q_u8(streams + (i + 4) * stride, parted.val[1]);
      }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) vst1q_u8(streams + i * stride, low.val[i]);
  }
  portable::split_streams(in, stride, width, count, streams);
}

/// The CRC instructions are optional before ARMv8.1. Assembly spares the compilers' differing target names.
inline uint32_t crc32(uint32_t crc, const uint8_t* data, size_t size) {
#if defined(__aarch64__) && (defined(__ARM_FEATURE_CRC32) || defined(__linux__))
#if !defined(__ARM_FEATURE_CRC32)
  if ((getauxval(AT_HWCAP) & HWCAP_CRC32) == 0) return portable::crc32(crc, data, size);
#endif
  crc = ~crc;
  for (; size >= 32; size -= 32, data += 32) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 32; i += 8) {
      __asm__(".arch_extension crc\n\tcrc32x %w0, %w0, %x1" : "+r"(crc) : "r"(load<uint64_t>(data + i)));
    }
  }
  crc = ~crc;
#endif
  return portable::crc32(crc, data, size);
}

LAKEKIT_DETAIL_NEON inline void classify(const uint8_t* text, size_t size, ByteClass wanted, uint8_t* bits) {
  for (; size >= 64; size -= 64, text += 64, bits += 8) {
    uint8x16_t found[4];
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; ++part) {
      const uint8x16_t bytes = vld1q_u8(text + 16 * part);
      found[part] = vcltq_u8(bytes, vdupq_n_u8(wanted.below));
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) found[part] |= vceqq_u8(bytes, vdupq_n_u8(wanted.any_of[i]));
    }
    store(bits, to_bits(found));
  }
  portable::classify(text, size, wanted, bits);
}

LAKEKIT_DETAIL_NEON inline size_t ascii_prefix(const uint8_t* text, size_t size) {
  size_t done = 0;
  for (; done + 64 <= size; done += 64) {
    const uint8_t* at = text + done;
    if (any((read32(at) | read32(at + 16) | read32(at + 32) | read32(at + 48)) & vdupq_n_u32(0x80808080))) break;
  }
  return done + portable::ascii_prefix(text + done, size - done);
}

inline bool is_supported() {
#if defined(__ARM_NEON)
  return true;
#else
  return (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0;
#endif
}

inline constexpr Kernels table = {
    .name = "neon",
    .unpack32 = unpack<uint32_t>,
    .unpack64 = unpack<uint64_t>,
    .pack32 = pack<uint32_t>,
    .pack64 = pack<uint64_t>,
    .gather32 = gather<uint32_t>,
    .gather64 = gather<uint64_t>,
    .expand32 = expand<uint32_t>,
    .expand64 = expand<uint64_t>,
    .compress32 = compress<uint32_t>,
    .compress64 = compress<uint64_t>,
    .prefix_sum32 = prefix_sum32,
    .prefix_sum64 = prefix_sum64,
    .min_max32 = min_max_flipped<int32_t>,
    .min_max64 = min_max_flipped<int64_t>,
    .min_max_float = min_max_floats<float>,
    .min_max_double = min_max_floats<double>,
    .in_range32 = in_range<uint32_t>,
    .in_range64 = in_range<uint64_t>,
    .in_range_float = in_range_floats<float>,
    .in_range_double = in_range_floats<double>,
    .join_streams = join_streams,
    .split_streams = split_streams,
    .crc32 = crc32,
    .classify = classify,
    .ascii_prefix = ascii_prefix,
};

}  // namespace lakekit::detail::simd::neon
#endif
