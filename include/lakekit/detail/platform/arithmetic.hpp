// Steps of arithmetic that are one instruction, and that C++20 has no name for.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

constexpr uint16_t byte_swap16(uint16_t value) {
  return static_cast<uint16_t>(value << 8 | value >> 8);
}

LAKEKIT_DETAIL_ALWAYS_INLINE constexpr uint32_t byte_swap32(uint32_t value) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_bswap32(value);
#else
  return value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24;
#endif
}

LAKEKIT_DETAIL_ALWAYS_INLINE constexpr uint64_t byte_swap64(uint64_t value) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_bswap64(value);
#else
  return uint64_t{byte_swap32(static_cast<uint32_t>(value))} << 32 | byte_swap32(static_cast<uint32_t>(value >> 32));
#endif
}

/// `std::countr_zero` of a word that is not zero, which spares older CPUs a test.
LAKEKIT_DETAIL_ALWAYS_INLINE constexpr int lowest_set_bit(uint64_t word) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_ctzll(word);
#else
  return std::countr_zero(word);
#endif
}

/// `std::isnan`, without `<cmath>`.
template <class Real>
LAKEKIT_DETAIL_ALWAYS_INLINE constexpr bool is_not_a_number(Real value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

// Each of these three stores the low bits of the result, and returns true if they are not all of it.

template <class T>
LAKEKIT_DETAIL_ALWAYS_INLINE constexpr bool add_overflows(std::type_identity_t<T> a, std::type_identity_t<T> b,
                                                          T* sum) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_add_overflow(a, b, sum);
#else
  *sum = static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  return b > 0 ? *sum < a : *sum > a;
#endif
}

template <class T>
LAKEKIT_DETAIL_ALWAYS_INLINE constexpr bool subtract_overflows(std::type_identity_t<T> a, std::type_identity_t<T> b,
                                                               T* difference) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_sub_overflow(a, b, difference);
#else
  *difference = static_cast<T>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
  return b > 0 ? *difference > a : *difference < a;
#endif
}

template <class T>
LAKEKIT_DETAIL_ALWAYS_INLINE constexpr bool multiply_overflows(std::type_identity_t<T> a, std::type_identity_t<T> b,
                                                               T* product) {
#if LAKEKIT_DETAIL_GNU
  return __builtin_mul_overflow(a, b, product);
#else
  *product = static_cast<T>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return a == (std::numeric_limits<T>::min)();
  }
  return b != 0 && *product / b != a;
#endif
}

}  // namespace lakekit::detail
