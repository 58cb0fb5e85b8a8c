// From repetition and definition levels to validity bitmaps and list offsets.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/read/decode/levels.hpp"

namespace lakekit::detail::pq_read {

LAKEKIT_INLINE Result<size_t> count_greatest(const uint8_t* levels, size_t count, uint8_t greatest) {
  constexpr size_t block = 64;  // a fixed trip count lets -O2 use vectors
  size_t matches = 0;
  uint8_t highest = 0;
  size_t i = 0;
  for (; i + block <= count; i += block) {
    uint8_t in_block = 0;
    for (size_t k = 0; k < block; ++k) {
      in_block = static_cast<uint8_t>(in_block + (levels[i + k] == greatest));
      highest = levels[i + k] > highest ? levels[i + k] : highest;
    }
    matches += in_block;
  }
  for (; i < count; ++i) {
    matches += levels[i] == greatest;
    highest = std::max(highest, levels[i]);
  }
  if (highest > greatest) return fail(Errc::corrupt, "a level of ", highest, " is above the column's ", greatest);
  return matches;
}

inline bool starts_row(const Entries& entries, size_t i, Levels levels) {
  return (entries.repetitions[i] <= levels.repetition) & (entries.definitions[i] >= levels.exists);
}

LAKEKIT_INLINE Status mark_rows(const Entries& entries, Levels levels, Column& out, Buffer& scratch) {
  const uint8_t* definitions = entries.definitions;
  size_t rows = entries.count;
  if (entries.repetitions) {
    LAKEKIT_CHECK(scratch.reset(entries.count));
    uint8_t* kept = scratch.data();
    const Entries local = entries;  // bytes may alias anything, so stores would force reloads
    rows = 0;
    for (size_t i = 0; i < local.count; ++i) {
      kept[rows] = local.definitions[i];
      rows += starts_row(local, i, levels);
    }
    definitions = kept;
  }
  out.length = rows;
  out.null_count = 0;
  if (levels.present == levels.exists) return {};
  LAKEKIT_CHECK(out.validity.reset(bytes_for_bits(rows)));
  uint8_t* bits = out.validity.data();
  simd::kernels().classify(definitions, rows, {.any_of = {0, 0, 0, 0}, .below = levels.present}, bits);
  out.null_count = count_bits(bits, rows);
  for (size_t byte = 0; byte < bytes_for_bits(rows); byte += 8) store(bits + byte, ~load<uint64_t>(bits + byte));
  return {};
}

LAKEKIT_INLINE Status mark_lists(const Entries& entries, Levels levels, Column& out) {
  LAKEKIT_CHECK(out.offsets.reset((uint64_t{out.length} + 1) * 4));
  int32_t* offset = out.offsets.as<int32_t>();
  const auto next_level = [](uint8_t level) { return static_cast<uint8_t>(level + 1); };
  const Levels item_levels{.exists = next_level(levels.present), .repetition = next_level(levels.repetition)};
  int32_t items = 0;
  for (size_t i = 0; i < entries.count; ++i) {
    *offset = items;
    offset += starts_row(entries, i, levels);
    items += starts_row(entries, i, item_levels);
  }
  *offset = items;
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
  uint8_t* bits = column.values.data();
  size_t row = column.length;
  while (row > present && present != 0) {
    const bool valid = get_bit(column.validity.data(), --row);
    present -= valid;
    set_bit(bits, row, valid && get_bit(bits, present));
  }
  if (present == 0) fill_bits(bits, 0, row, false);
  return {};
}

template <class Width>
void spread_fixed(Column& column, size_t present, Width width) {
  uint8_t* values = column.values.data();
  for (size_t row = column.length; row > present;) {
    if (get_bit(column.validity.data(), --row)) {
      std::memcpy(values + row * width, values + --present * width, width);
    } else {
      std::memset(values + row * width, 0, width);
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
