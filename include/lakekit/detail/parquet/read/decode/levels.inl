// From repetition and definition levels to validity bitmaps and list offsets.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/bitmaps.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/read/decode/levels.hpp"

namespace lakekit::detail::pq_read {

inline size_t whole_words(size_t bits) {
  return (bits + 63) / 64 * 8;
}

inline void mark_below(const uint8_t* levels, size_t count, uint8_t bound, uint8_t* bits) {
  simd::kernels().classify(levels, count, {.any_of = {0, 0, 0, 0}, .below = bound}, bits);
}

inline void invert(const uint8_t* bits, size_t count, uint8_t* out) {
  for (size_t byte = 0; byte < whole_words(count); byte += 8) store(out + byte, ~load<uint64_t>(bits + byte));
}

LAKEKIT_INLINE void mark_levels(const uint8_t* levels, size_t count, uint8_t least, uint8_t* bits) {
  mark_below(levels, count, least, bits);
  invert(bits, count, bits);
}

inline uint8_t next_level(uint8_t level) {
  return static_cast<uint8_t>(level + 1);
}

// Marks the entries that start a row of a node. `spare` is another bitmap of that size.
inline void mark_starts(const Entries& entries, Levels levels, uint8_t* starts, uint8_t* spare) {
  if (levels.repetition == 0) return invert(entries.continuing, entries.count, starts);
  const size_t size = whole_words(entries.count);
  if (entries.repetitions) {
    mark_below(entries.repetitions, entries.count, next_level(levels.repetition), starts);
  } else {
    std::memset(starts, 0xff, size);
  }
  if (!entries.definitions) return;
  mark_below(entries.definitions, entries.count, levels.exists, spare);
  for (size_t byte = 0; byte < size; byte += 8) {
    store(starts + byte, load<uint64_t>(starts + byte) & ~load<uint64_t>(spare + byte));
  }
}

LAKEKIT_INLINE Status mark_rows(const Entries& entries, Levels levels, Column& out, Buffer& scratch) {
  const simd::BitmapKernels& bitmaps = simd::bitmap_kernels();
  const size_t size = whole_words(entries.count);
  out.length = entries.count;
  out.null_count = 0;
  if (entries.continuing) {
    LAKEKIT_CHECK(scratch.reset(uint64_t{size} * 2));
    mark_starts(entries, levels, scratch.data(), scratch.data() + size);
    out.length = bitmaps.count(scratch.data(), entries.count);
  }
  if (!entries.definitions || levels.present == levels.exists) return {};
  LAKEKIT_CHECK(out.validity.reset(bytes_for_bits(out.length)));
  uint8_t* const defined = entries.continuing ? scratch.data() + size : out.validity.data();
  mark_levels(entries.definitions, entries.count, levels.present, defined);
  if (entries.continuing) bitmaps.compress(defined, scratch.data(), entries.count, out.validity.data());
  out.null_count = out.length - bitmaps.count(out.validity.data(), out.length);
  return {};
}

LAKEKIT_INLINE Status mark_lists(const Entries& entries, Levels levels, Column& out, Buffer& scratch) {
  const size_t size = whole_words(entries.count);
  LAKEKIT_CHECK(out.offsets.reset((uint64_t{out.length} + 1) * 4));
  LAKEKIT_CHECK(scratch.reset(uint64_t{size} * 3));
  uint8_t* const rows = scratch.data();
  uint8_t* const items = rows + size;
  const Levels item_levels{.exists = next_level(levels.present), .repetition = next_level(levels.repetition)};
  mark_starts(entries, levels, rows, items + size);
  mark_starts(entries, item_levels, items, items + size);
  simd::bitmap_kernels().ranks(rows, items, entries.count, out.offsets.as<int32_t>());
  return {};
}

// These go from the back, so that no value is overwritten before it has moved.
inline Status spread_offsets(Column& column, size_t present) {
  LAKEKIT_CHECK(column.offsets.resize((uint64_t{column.length} + 1) * 4));
  int32_t* offsets = column.offsets.as<int32_t>();
  const uint8_t* validity = column.validity.data();
  size_t row = column.length;
  for (; row > present && present != 0; --row) {
    offsets[row] = offsets[present];
    present -= get_bit(validity, row - 1);
  }
  if (present == 0) std::fill_n(offsets, row + 1, 0);
  return {};
}

inline Status spread_bits(Column& column, size_t present) {
  LAKEKIT_CHECK(column.values.resize(bytes_for_bits(column.length)));
  simd::bitmap_kernels().expand(column.values.data(), present, column.validity.data(), column.length);
  return {};
}

// Takes 64 rows at a time, and visits only those that have a value.
template <class Width>
void spread_fixed(Column& column, size_t present, Width width) {
  for (size_t word = (column.length + 63) / 64; word-- > 0;) {
    const size_t rows = std::min<size_t>(64, column.length - word * 64);
    uint64_t valid = bitmap_word(column.validity.data(), column.length, word);
    uint8_t* const values = column.values.data();
    uint8_t* const block = values + word * 64 * width;
    if (valid == UINT64_MAX) {
      present -= 64;
      std::memmove(block, values + present * width, 64 * width);
      continue;
    }
    // Slots above the values that have still to move can be cleared at once.
    const size_t clear_from = std::clamp(present, word * 64, word * 64 + rows) - word * 64;
    std::memset(block + clear_from * width, 0, (rows - clear_from) * width);
    const uint64_t stale = ~valid & (clear_from == 64 ? UINT64_MAX : (uint64_t{1} << clear_from) - 1);
    while (valid != 0) {
      const auto row = static_cast<size_t>(std::bit_width(valid)) - 1;
      std::memmove(block + row * width, values + --present * width, width);
      valid ^= uint64_t{1} << row;
    }
    for (uint64_t rest = stale; rest != 0; rest &= rest - 1) {
      std::memset(block + static_cast<size_t>(std::countr_zero(rest)) * width, 0, width);
    }
  }
}

LAKEKIT_INLINE Status spread_values(Column& column, size_t present) {
  if (present == column.length) return {};
  if (column.type.layout() == Layout::bits) return spread_bits(column, present);
  if (column.type.layout() == Layout::bytes && !column.dictionary) return spread_offsets(column, present);
  const size_t width = column.dictionary ? 4 : column.type.width();
  LAKEKIT_CHECK(column.values.resize(uint64_t{column.length} * width));
  if (present == 0) {
    std::memset(column.values.data(), 0, column.values.size());
  } else if (width == 4 || width == 8) {
    const auto expand = width == 4 ? simd::kernels().expand32 : simd::kernels().expand64;
    expand(column.values.data(), present, column.validity.data(), column.length);
  } else if (width == 1) {
    spread_fixed(column, present, std::integral_constant<size_t, 1>());
  } else if (width == 2) {
    spread_fixed(column, present, std::integral_constant<size_t, 2>());
  } else if (width == 16) {
    spread_fixed(column, present, std::integral_constant<size_t, 16>());
  } else {
    spread_fixed(column, present, width);
  }
  return {};
}

}  // namespace lakekit::detail::pq_read
