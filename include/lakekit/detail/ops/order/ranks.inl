// Values of any type as 64-bit numbers in the same order.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/ops/order/ranks.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::ordering {

template <class Real>
void rank_reals(const Real* values, size_t count, int64_t* ranks) {
  constexpr auto infinity = int64_t{0x7ff} << 52;
  for (size_t row = 0; row < count; ++row) {
    const double value = values[row];
    const auto bits = load<int64_t>(&value);
    const int64_t magnitude = bits & INT64_MAX;
    const int64_t sign = bits >> 63;
    ranks[row] = magnitude > infinity ? INT64_MAX : (magnitude ^ sign) - sign;
  }
}

/// By the first eight bytes.
inline int64_t rank_of_bytes(std::string_view bytes) {
  uint64_t first = 0;
  if (bytes.size() >= sizeof first) {
    first = load<uint64_t>(bytes.data());
  } else {
    std::copy_n(bytes.data(), bytes.size(), reinterpret_cast<char*>(&first));
  }
  return static_cast<int64_t>(byte_swap64(first)) ^ INT64_MIN;
}

inline int64_t rank_of_row(const Column& column, size_t row) {
  const Layout layout = column.type.layout();
  if (layout == Layout::none || column.type.is_nested() || column.is_null(row)) return 0;
  if (layout == Layout::bytes || layout == Layout::fixed) return rank_of_bytes(column.bytes_at(row));
  const Int128 number = integer_at(column, row);
  if (layout == Layout::uint64) return static_cast<int64_t>(number.low) ^ INT64_MIN;
  return static_cast<int64_t>(std::clamp<Int128>(number, INT64_MIN, INT64_MAX).low);
}

LAKEKIT_INLINE Result<Buffer> ranks_of(const Column& column) {
  const Layout layout = column.type.layout();
  if (fits_int64(layout)) return as_int64(column);
  LAKEKIT_TRY(Buffer ranks, Buffer::allocate(uint64_t{column.length} * sizeof(int64_t)));
  if (layout == Layout::float64) {
    rank_reals(column.values.as<double>(), column.length, ranks.as<int64_t>());
  } else if (layout == Layout::float32) {
    rank_reals(column.values.as<float>(), column.length, ranks.as<int64_t>());
  } else {
    for (size_t row = 0; row < column.length; ++row) ranks.as<int64_t>()[row] = rank_of_row(column, row);
  }
  return ranks;
}

}  // namespace lakekit::detail::ordering
