// The kernels for NEON, on AArch64 and on ARMv7.
#pragma once

#include <algorithm>

#include "lakekit/detail/codec/simd/neon/crc.hpp"
#include "lakekit/detail/codec/simd/neon/order.hpp"
#include "lakekit/detail/codec/simd/neon/packing.hpp"
#include "lakekit/detail/codec/simd/neon/vectors.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/codec/simd/table.hpp"

#if defined(LAKEKIT_DETAIL_NEON)
namespace lakekit::detail::simd::neon {

/// NEON has no gather, so only the check of the indices is a vector's work.
template <class Word>
LAKEKIT_DETAIL_NEON bool gather(const void* table, size_t table_size, const uint32_t* indices, size_t count,
                                void* out) {
  const uint32x4_t limit = vdupq_n_u32(static_cast<uint32_t>(std::min<size_t>(table_size, UINT32_MAX)));
  for (; count >= 8; count -= 8, indices += 8, out = element<Word>(out, 8)) {
    if (any(vcgeq_u32(vmaxq_u32(read(indices), read(indices + 4)), limit))) break;
    Word values[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) values[i] = load<Word>(element<Word>(table, indices[i]));
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) store(element<Word>(out, i), values[i]);
  }
  return portable::gather<Word>(table, table_size, indices, count, out);
}

/// For each mask of 4 elements, the byte that each result byte comes from, and the number of bytes that are set.
template <class Word>
struct MoveTables {
  uint8_t size[16] = {};
  uint8_t expand[16][4 * sizeof(Word)] = {};
  uint8_t compress[16][4 * sizeof(Word)] = {};
  constexpr MoveTables() {
    for (unsigned mask = 0; mask < 16; ++mask) {
      for (uint8_t byte = 0; byte < 4 * sizeof(Word); ++byte) {
        const bool set = (mask >> (byte / sizeof(Word))) & 1;
        expand[mask][byte] = set ? size[mask] : 0xff;
        if (set) compress[mask][size[mask]++] = byte;
      }
    }
  }
};
template <class Word>
inline constexpr MoveTables<Word> move_tables;

/// `to[i] = from[indices[i]]`, or 0 for an index that is too large. The two may overlap.
LAKEKIT_DETAIL_NEON_STEP void move_bytes(const uint8_t* from, const uint8_t (&indices)[16], uint8_t* to) {
  write(to, shuffle(read(from), read(indices)));
}

LAKEKIT_DETAIL_NEON_STEP void move_bytes(const uint8_t* from, const uint8_t (&indices)[32], uint8_t* to) {
  const uint8x16x2_t source = read_two(from);
  const uint8x16x2_t order = read_two(indices);
  write(to, shuffle(source, order.val[0]));
  write(to + 16, shuffle(source, order.val[1]));
}

template <class Word>
LAKEKIT_DETAIL_NEON void expand(void* values, size_t present, const uint8_t* bits, size_t count) {
  const MoveTables<Word>& tables = move_tables<Word>;
  const uint8_t* from = element<Word>(values, portable::expand_from<Word>(count / 8 * 8, values, present, bits, count));
  for (size_t byte = count / 8; byte-- > 0;) {
    const size_t low = bits[byte] % 16;
    const size_t high = bits[byte] / 16;
    from -= tables.size[high];
    move_bytes(from, tables.expand[high], element<Word>(values, byte * 8 + 4));
    from -= tables.size[low];
    move_bytes(from, tables.expand[low], element<Word>(values, byte * 8));
  }
}

/// The set bits in the whole vectors of a bitmap.
LAKEKIT_DETAIL_NEON_STEP size_t count_whole(const uint8_t* bits, size_t count) {
  uint32x4_t sums = vdupq_n_u32(0);
  for (size_t i = 0; i < count / 128; ++i) sums = vpadalq_u16(sums, vpaddlq_u8(vcntq_u8(read(bits + 16 * i))));
  return size_t{sums[0]} + sums[1] + sums[2] + sums[3];
}

template <class Word>
LAKEKIT_DETAIL_NEON size_t compress(const void* in, const uint8_t* bits, size_t count, void* out) {
  const MoveTables<Word>& tables = move_tables<Word>;
  const size_t total = count_whole(bits, count);
  const bool dense = total > 8 + count / 8 * 3;  // otherwise it is quicker to visit the set bits
  uint8_t* to = element<Word>(out, 0);
  size_t done = 0;
  if (dense) {
    for (const uint8_t* last = element<Word>(out, total - 8); to <= last; done += 8) {
      const size_t low = bits[done / 8] % 16;
      const size_t high = bits[done / 8] / 16;
      move_bytes(element<Word>(in, done), tables.compress[low], to);
      to += tables.size[low];
      move_bytes(element<Word>(in, done + 4), tables.compress[high], to);
      to += tables.size[high];
    }
  }
  const size_t kept = static_cast<size_t>(to - element<Word>(out, 0)) / sizeof(Word);
  return kept + portable::compress<Word>(element<Word>(in, done), bits + done / 8, count - done, to);
}

template <class Word>
LAKEKIT_DETAIL_NEON Word prefix_sum(Word* values, size_t count, Word step, Word previous) {
  constexpr size_t lanes = 16 / sizeof(Word);
  const uint8x16_t zero = vdupq_n_u8(0);
  Vector<Word> carry = Vector<Word>{} + previous;
  for (; count >= lanes; count -= lanes, values += lanes) {
    Vector<Word> sums = read(values) + step;
    if constexpr (lanes == 4) sums += as<Word>(vextq_u8(zero, as<uint8_t>(sums), 12));
    sums += as<Word>(vextq_u8(zero, as<uint8_t>(sums), 8));
    write(values, sums + carry);
    carry += sums[lanes - 1];
  }
  return portable::prefix_sum<Word>(values, count, step, carry[0]);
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
    if (any(as<uint32_t>((read(at) | read(at + 16) | read(at + 32) | read(at + 48)) & 0x80))) break;
  }
  return done + portable::ascii_prefix(text + done, size - done);
}

inline constexpr Kernels table = LAKEKIT_DETAIL_KERNEL_TABLE("neon");

}  // namespace lakekit::detail::simd::neon
#endif
