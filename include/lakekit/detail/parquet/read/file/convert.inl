// From a leaf's stored form to the layout of its type.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/half.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/parquet/read/file/convert.hpp"
#include "lakekit/detail/parquet/read/file/spark_calendar.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::pq_read {

// Wrapping undoes the overflow with which Spark writes the most distant dates.
inline int64_t micros_from_int96(const uint8_t* stored) {
  constexpr int64_t julian_day_of_1970 = 2'440'588;
  constexpr uint64_t micros_per_day = 86'400'000'000;
  const auto nanos = load<int64_t>(stored);
  const int64_t micros = nanos / 1000 - (nanos % 1000 < 0);
  const auto days = static_cast<uint64_t>(load<int32_t>(stored + 8) - julian_day_of_1970);
  return static_cast<int64_t>(days * micros_per_day + static_cast<uint64_t>(micros));
}

// The top `width` bytes, 1 to 8, of the big-endian word at `stored`, with their sign.
inline int64_t leading_bytes(const uint8_t* stored, size_t width) {
  return static_cast<int64_t>(byte_swap64(load<uint64_t>(stored))) >> (64 - 8 * width);
}

// It reads whole words, so the input must be padded.
inline Status convert_decimals(const uint8_t* stored, size_t width, size_t count, bool wide, uint8_t* out) {
  if (width >= 1 && width <= 8 && !wide) {
    for (size_t i = 0; i < count; ++i) store(out + 8 * i, leading_bytes(stored + i * width, width));
    return {};
  }
  if (width > 8 && width <= 16 && wide) {
    for (size_t i = 0; i < count; ++i, stored += width) {
      store(out + 16 * i, leading_bytes(stored + width - 8, 8));
      store(out + 16 * i + 8, leading_bytes(stored, width - 8));
    }
    return {};
  }
  for (size_t i = 0; i < count; ++i, stored += width) {
    Int128 number;
    bool fits = true;
    if (width > 8 && width <= 16) {
      number = Int128(leading_bytes(stored, width - 8), byte_swap64(load<uint64_t>(stored + width - 8)));
    } else {
      fits = width != 0 && from_big_endian(as_text({stored, width}), number);
    }
    if (!fits || (!wide && !number.fits_int64())) return fail(Errc::corrupt, "a decimal does not fit its precision");
    if (wide) {
      store(out + 16 * i, number);
    } else {
      store(out + 8 * i, number.low);
    }
  }
  return {};
}

template <class From, class To>
void convert_integers(const uint8_t* stored, size_t count, uint8_t* out) {
  size_t i = 0;
  if constexpr (std::is_integral_v<To>) {
    constexpr size_t block = 16;  // a fixed count, and arrays that cannot overlap, let -O2 use vectors
    for (; i + block <= count; i += block) {
      From from[block];
      To to[block];
      std::memcpy(from, stored + i * sizeof(From), sizeof from);
      for (size_t k = 0; k < block; ++k) to[k] = static_cast<To>(from[k]);
      std::memcpy(out + i * sizeof(To), to, sizeof to);
    }
  }
  for (; i < count; ++i) store(out + i * sizeof(To), static_cast<To>(load<From>(stored + i * sizeof(From))));
}

inline bool is_big_endian(const Leaf& leaf) {
  return leaf.type.id() == TypeId::decimal && leaf.physical >= pq::Physical::byte_array;
}

LAKEKIT_INLINE bool is_stored_as_held(const Leaf& leaf) {
  return leaf.stored_width == leaf.type.width() && !is_big_endian(leaf) && leaf.calendar == Calendar::gregorian;
}

LAKEKIT_INLINE Status convert_values(const Leaf& leaf, const uint8_t* stored, size_t stored_width, size_t count,
                                     uint8_t* out) {
  const size_t width = leaf.type.width();
  if (is_big_endian(leaf)) return convert_decimals(stored, stored_width, count, width == 16, out);
  if (leaf.physical == pq::Physical::byte_array || leaf.physical == pq::Physical::fixed) {
    if (stored_width != leaf.stored_width) return fail(Errc::corrupt, "a value is not of its column's fixed length");
  }
  if (stored_width == width) {
    std::copy_n(stored, count * width, out);
  } else if (leaf.physical == pq::Physical::int96) {
    for (size_t i = 0; i < count; ++i) store(out + 8 * i, micros_from_int96(stored + 12 * i));
  } else if (leaf.physical == pq::Physical::fixed) {
    for (size_t i = 0; i < count; ++i) store(out + 4 * i, half_to_float(load<uint16_t>(stored + 2 * i)));
  } else if (leaf.physical == pq::Physical::int64) {
    convert_integers<int64_t, Int128>(stored, count, out);
  } else if (width == 1) {
    convert_integers<int32_t, int8_t>(stored, count, out);
  } else if (width == 2) {
    convert_integers<int32_t, int16_t>(stored, count, out);
  } else if (width == 8) {
    convert_integers<int32_t, int64_t>(stored, count, out);
  } else {
    convert_integers<int32_t, Int128>(stored, count, out);
  }
  return leaf.calendar == Calendar::gregorian ? Status() : to_gregorian(leaf, out, count);
}

LAKEKIT_INLINE Value value_from_plain(const Leaf& leaf, std::string_view plain) {
  const Type& type = leaf.type;
  if (type.layout() == Layout::bits && plain.size() == 1) return Value(plain[0] != 0);
  if (type.layout() == Layout::bytes) return Value::from_bytes(type, std::string(plain));
  if (leaf.physical != pq::Physical::byte_array && plain.size() != leaf.stored_width) return Value::null(type);
  if (type.layout() == Layout::fixed) return Value::from_bytes(type, std::string(plain));
  const std::string padded = std::string(plain).append(8, '\0');
  uint8_t held[16];
  if (!is_numeric_layout(type.layout()) || !convert_values(leaf, as_bytes(padded).data(), plain.size(), 1, held)) {
    return Value::null(type);
  }
  // A change of calendar does not keep the order of all timestamps, so a bound that it moves is none.
  if (leaf.calendar != Calendar::gregorian && as_text({held, type.width()}) != plain) return Value::null(type);
  if (type.is_float()) return Value::from_real(type, type.width() == 4 ? load<float>(held) : load<double>(held));
  return Value::from_integer(type, visit_numeric(type.layout(), [&held](auto number) -> Int128 {
                               if constexpr (std::is_integral_v<decltype(number)>) {
                                 return static_cast<int64_t>(load<decltype(number)>(held));
                               } else {
                                 return load<Int128>(held);
                               }
                             }));
}

LAKEKIT_INLINE std::optional<std::string> plain_from_value(const Leaf& leaf, const Value& value) {
  if (leaf.type.layout() == Layout::bytes || leaf.type.layout() == Layout::fixed) return value.bytes();
  const bool integer = leaf.physical == pq::Physical::int32 || leaf.physical == pq::Physical::int64;
  const bool decimal = is_big_endian(leaf) && leaf.physical == pq::Physical::fixed && leaf.stored_width <= 16;
  if ((!integer && !decimal) || leaf.calendar != Calendar::gregorian) return std::nullopt;
  char bytes[16];
  store(bytes, value.wide());
  std::string plain(bytes, leaf.stored_width);
  if (decimal) std::reverse(plain.begin(), plain.end());
  return plain;
}

}  // namespace lakekit::detail::pq_read
