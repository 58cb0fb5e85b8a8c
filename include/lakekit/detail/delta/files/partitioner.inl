// Telling which partition each row belongs to.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/files/partitioner.hpp"

namespace lakekit::detail::delta {

/// Bytes that differ for different values of a flat column, and are empty for a null.
inline std::string_view identity_of(const Column& column, size_t row) {
  if (column.null_count == column.length || column.is_null(row)) return {};
  if (column.type.layout() == Layout::bits) return get_bit(column.values.data(), row) ? "1" : "0";
  if (column.type.layout() == Layout::bytes) return column.bytes_at(row);
  return {column.values.as<char>() + row * column.type.width(), column.type.width()};
}

LAKEKIT_INLINE Partitioner::Partitioner(std::span<const size_t> fields) {
  for (const size_t field : fields) levels_.push_back({field});
}

inline Status Partitioner::number_values(const Column& column, pq_write::BytesDictionary& values, Buffer& out) {
  LAKEKIT_CHECK(scratch_.reset(uint64_t{column.length} * sizeof(std::string_view)));
  LAKEKIT_CHECK(out.reset(uint64_t{column.length} * sizeof(uint32_t)));
  const std::span views(scratch_.as<std::string_view>(), column.length);
  for (size_t row = 0; row < views.size(); ++row) views[row] = identity_of(column, row);
  return values.look_up(views, out.as<uint32_t>());
}

LAKEKIT_INLINE Result<std::span<const uint32_t>> Partitioner::number(const Batch& rows) {
  LAKEKIT_CHECK(number_values(rows.columns[levels_[0].field], levels_[0].values, numbers_));
  for (Level& level : std::span(levels_).subspan(1)) {
    LAKEKIT_CHECK(number_values(rows.columns[level.field], level.values, codes_));
    LAKEKIT_CHECK(scratch_.reset(uint64_t{rows.rows} * sizeof(uint64_t)));
    const std::span pairs(scratch_.as<uint64_t>(), rows.rows);
    for (size_t row = 0; row < rows.rows; ++row) {
      // Multiplying by an odd number keeps pairs apart, and spreads those with equal halves.
      pairs[row] = (uint64_t{numbers_.as<uint32_t>()[row]} << 32 | codes_.as<uint32_t>()[row]) * 0x10001;
    }
    LAKEKIT_CHECK(level.combinations.look_up(pairs, SIZE_MAX, numbers_.as<uint32_t>()));
  }
  return std::span<const uint32_t>(numbers_.as<uint32_t>(), rows.rows);
}

}  // namespace lakekit::detail::delta
