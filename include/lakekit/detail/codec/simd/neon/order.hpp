// Bounds and range tests with NEON.
//
// ARMv7's NEON cannot compare 64-bit lanes, so there a saturating subtraction stands in. Nor can it be given floats: it
// has no doubles, and flushes tiny floats to zero. They are compared as integer keys of the same order.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "lakekit/detail/codec/simd/neon/vectors.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"

#if defined(LAKEKIT_DETAIL_NEON)
namespace lakekit::detail::simd::neon {

inline constexpr bool is_armv7 = sizeof(void*) == 4;

template <class T>
inline constexpr bool needs_key = is_armv7&& std::is_floating_point_v<T>;

/// What a `T` is compared as. As keys, -0.0 is just below 0.0, and NaNs lie beyond the infinities.
template <class T>
using Key = std::conditional_t<needs_key<T>, std::conditional_t<sizeof(T) == 4, int32_t, int64_t>, T>;

/// Turns a float's bits into its key, and back.
template <class Signed>
constexpr Signed mirror_negative(Signed bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Signed>::max() : bits;
}

template <class T>
Key<T> key_of(T value) {
  if constexpr (needs_key<T>) {
    return mirror_negative(std::bit_cast<Key<T>>(value));
  } else {
    return value;
  }
}

template <class T>
T value_of(Key<T> key) {
  if constexpr (needs_key<T>) {
    return std::bit_cast<T>(mirror_negative(key));
  } else {
    return key;
  }
}

template <class T>
LAKEKIT_DETAIL_NEON_STEP Vector<Key<T>> read_keys(const T* values) {
  const Vector<Key<T>> bits = as<Key<T>>(read(values));
  if constexpr (needs_key<T>) return bits ^ ((bits >> (8 * sizeof(T) - 1)) & std::numeric_limits<Key<T>>::max());
  return bits;
}

/// Where `value` is NaN, the bounds stay.
template <class T>
LAKEKIT_DETAIL_NEON_STEP void widen(Vector<T> value, Vector<T>& least, Vector<T>& greatest) {
  const Vector<T> low = least;
  const Vector<T> high = greatest;
  if constexpr (is_armv7 && sizeof(T) == 8) {
    least = vbslq_s64(as<uint64_t>(vshrq_n_s64(vqsubq_s64(value, low), 63)), value, low);
    greatest = vbslq_s64(as<uint64_t>(vshrq_n_s64(vqsubq_s64(high, value), 63)), value, high);
  } else {
    least = value < low ? value : low;
    greatest = value > high ? value : high;
  }
}

/// `flip` is ignored for floats. Two sets of bounds hide the latency of the comparisons.
template <class T>
LAKEKIT_DETAIL_NEON MinMax<T> min_max_flipped(const T* values, size_t count, T flip) {
  using Keys = Vector<Key<T>>;
  constexpr size_t lanes = 16 / sizeof(T);
  const size_t whole = count / (2 * lanes) * (2 * lanes);
  const MinMax<T> tail = portable::min_max_flipped(values + whole, count - whole, flip);
  MinMax<Key<T>> keys = {key_of(tail.min), key_of(tail.max)};
  Keys least[2] = {Keys{} + keys.min, Keys{} + keys.min};
  Keys greatest[2] = {Keys{} + keys.max, Keys{} + keys.max};
  uint32x4_t numbers = vdupq_n_u32(UINT32_MAX);
  for (const T* at = values; at != values + whole; at += 2 * lanes) {
#pragma GCC unroll 2
    for (size_t set = 0; set < 2; ++set) {
      Keys value = read_keys(at + set * lanes);
      if constexpr (std::is_integral_v<T>) {
        value ^= flip;
      } else if constexpr (!needs_key<T>) {
        numbers &= as<uint32_t>(value == value);  // NOLINT(misc-redundant-expression)
      }
      widen<Key<T>>(value, least[set], greatest[set]);
    }
  }
  const Keys ends[] = {least[0], least[1], greatest[0], greatest[1]};
  keys = with_lanes(keys, ends, 2 * lanes);
  const MinMax<T> bounds = {value_of<T>(keys.min), value_of<T>(keys.max), tail.has_nan || any(~numbers)};
  if constexpr (needs_key<T>) {
    // The key of a NaN has hidden the true bound.
    if (std::isnan(bounds.min) || std::isnan(bounds.max)) return portable::min_max_flipped(values, count, flip);
  }
  return bounds;
}

/// Tests 4 values. With integer bounds they pass if `key - low <= limit`, and otherwise from `low` to `limit`.
template <class T, class Bound>
LAKEKIT_DETAIL_NEON_STEP uint16x4_t test_four(const T* values, Bound low, Bound limit) {
  if constexpr (is_armv7 && sizeof(T) == 8) {
    const uint64x2_t first = vqsubq_u64(as<Bound>(read_keys(values)) - low, vdupq_n_u64(limit));
    const uint64x2_t second = vqsubq_u64(as<Bound>(read_keys(values + 2)) - low, vdupq_n_u64(limit));
    return vceq_u16(vqmovn_u32(vcombine_u32(vqmovn_u64(first), vqmovn_u64(second))), vdup_n_u16(0));
  } else {
    uint32x4_t passed[sizeof(T) / 4];
#pragma GCC unroll 2
    for (size_t part = 0; part < sizeof(T) / 4; ++part) {
      const Vector<Bound> key = as<Bound>(read_keys(values + 2 * part));
      if constexpr (std::is_integral_v<Bound>) {
        passed[part] = as<uint32_t>(key - low <= limit);
      } else {
        passed[part] = as<uint32_t>((key >= low) & (key <= limit));
      }
    }
    if constexpr (sizeof(T) == 8) passed[0] = vuzpq_u32(passed[0], passed[1]).val[0];
    return vmovn_u32(passed[0]);
  }
}

/// Returns how many values it tested.
template <class T, class Bound>
LAKEKIT_DETAIL_NEON_STEP size_t test_whole(const T* values, size_t count, Bound low, Bound limit, bool invert,
                                           uint8_t* bits) {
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
  size_t done = 0;
  if constexpr (!needs_key<T>) {
    done = test_whole(values, count, low, high, invert, bits);
  } else if (low <= high) {  // a span of keys cannot be empty
    using Word = std::make_unsigned_t<Key<T>>;
    const auto first = static_cast<Word>(key_of(low == 0 ? -T{0} : low));
    const auto last = static_cast<Word>(key_of(high == 0 ? T{0} : high));
    done = test_whole(values, count, first, last - first, invert, bits);
  }
  portable::in_range_floats(values + done, count - done, low, high, invert, bits + done / 8);
}

}  // namespace lakekit::detail::simd::neon
#endif
