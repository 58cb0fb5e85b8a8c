// Layout-independent access to numbers.
#pragma once

#include <algorithm>
#include <limits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE Int128 integer_at(const Column& column, size_t row) {
  if (column.type.layout() == Layout::bits) return get_bit(column.values.data(), row);
  return visit_numeric(column.type.layout(), [&]<class T>(T) -> Int128 {
    if constexpr (std::is_floating_point_v<T>) {
      return 0;
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      return Int128(0, column.values.as<T>()[row]);
    } else {
      return column.values.as<T>()[row];
    }
  });
}

LAKEKIT_INLINE Result<Buffer> as_int64(const Column& column) {
  if (column.type.layout() == Layout::int64) return column.values;
  LAKEKIT_TRY(Buffer wide, Buffer::allocate(uint64_t{8} * column.length));
  visit_numeric(column.type.layout(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) < 8) {
      std::copy_n(column.values.as<T>(), column.length, wide.as<int64_t>());
    }
  });
  return wide;
}

LAKEKIT_INLINE IntegerRange range_of(const Type& type) {
  if (type.width() == 0) return {0, 1};
  if (type.id() == TypeId::decimal) {
    const Int128 high = power_of_ten(type.precision()) - 1;
    return {-high, high};
  }
  const uint64_t all_ones = ~uint64_t{0} >> (64 - 8 * type.width());
  if (type.id() >= TypeId::uint8 && type.id() <= TypeId::uint64) return {0, Int128(0, all_ones)};
  const auto high = static_cast<int64_t>(all_ones / 2);
  return {-high - 1, high};
}

LAKEKIT_INLINE Result<Buffer> make_bitmap(size_t count, bool value) {
  const size_t words = (count + 63) / 64;
  LAKEKIT_TRY(Buffer bits, Buffer::allocate(uint64_t{8} * words));
  std::fill_n(bits.as<uint64_t>(), words, value ? ~uint64_t{0} : 0);
  if (value && count % 64 != 0) bits.as<uint64_t>()[words - 1] = (uint64_t{1} << (count % 64)) - 1;
  return bits;
}

LAKEKIT_INLINE Result<Column> zeros_like(const Column& shape, const Type& type) {
  Column column{.type = type, .length = shape.length, .null_count = shape.null_count, .validity = shape.validity};
  if (type.layout() == Layout::bits) {
    LAKEKIT_TRY(column.values, make_bitmap(shape.length, false));
  } else {
    LAKEKIT_CHECK(column.values.reset(uint64_t{type.width()} * shape.length));
    std::fill_n(column.values.data(), column.values.size(), uint8_t{0});
  }
  return column;
}

LAKEKIT_INLINE void store_integer(Column& column, size_t row, Int128 number) {
  uint8_t* const values = column.values.data();
  switch (column.type.width()) {
    case 0:
      return set_bit(values, row, number != 0);
    case 1:
      return store(values + row, static_cast<uint8_t>(number.low));
    case 2:
      return store(values + 2 * row, static_cast<uint16_t>(number.low));
    case 4:
      return store(values + 4 * row, static_cast<uint32_t>(number.low));
    case 8:
      return store(values + 8 * row, number.low);
    default:
      return store(values + 16 * row, number);
  }
}

LAKEKIT_INLINE void store_real(Column& column, size_t row, double number) {
  if (column.type.layout() == Layout::float32) {
    column.values.as<float>()[row] = static_cast<float>(number);
  } else {
    column.values.as<double>()[row] = number;
  }
}

LAKEKIT_INLINE Result<Column> null_unless(Column column, const uint8_t* keep) {
  if (!keep || column.null_count == column.length) return column;
  LAKEKIT_TRY(Buffer validity, make_bitmap(column.length, false));
  for (size_t word = 0; word * 64 < column.length; ++word) {
    uint64_t valid = bitmap_word(keep, column.length, word);
    if (column.null_count != 0) valid &= bitmap_word(column.validity.data(), column.length, word);
    validity.as<uint64_t>()[word] = valid;
  }
  column.null_count = column.length - count_bits(validity.data(), column.length);
  column.validity = std::move(validity);
  return column;
}

}  // namespace lakekit::detail
