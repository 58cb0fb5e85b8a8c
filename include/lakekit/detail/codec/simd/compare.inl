// Turns each comparison into the one range test that the kernels have.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail::simd {

/// `least` is the smallest value of the type, as a `Word`; the greatest is one below it, wrapping.
template <class Word>
void compare_words(void (*in_range)(const Word*, size_t, Word, Word, uint8_t*), const void* values, size_t count,
                   Comparison op, Word operand, Word least, uint8_t* bits) {
  const Word greatest = least - 1;
  if ((op == Comparison::less && operand == least) || (op == Comparison::greater && operand == greatest)) {
    if (count != 0) std::memset(bits, 0, bytes_for_bits(count));
    return;
  }
  Word low = operand;
  Word high = operand;
  if (op == Comparison::not_equal || op == Comparison::greater) low = operand + 1;
  if (op == Comparison::not_equal || op == Comparison::less) high = operand - 1;
  if (op == Comparison::less || op == Comparison::less_equal) low = least;
  if (op == Comparison::greater || op == Comparison::greater_equal) high = greatest;
  in_range(static_cast<const Word*>(values), count, low, high - low, bits);
}

/// No range holds NaN, so each test that NaN passes is the inverse of a range.
template <class T>
void compare_floats(void (*in_range)(const T*, size_t, T, T, bool, uint8_t*), const T* values, size_t count,
                    Comparison op, T operand, uint8_t* bits) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const auto test = [&](T low, T high, bool invert) { in_range(values, count, low, high, invert, bits); };
  const bool is_nan = std::isnan(operand);
  switch (op) {
    case Comparison::equal:
    case Comparison::not_equal:
      if (is_nan) return test(-infinity, infinity, op == Comparison::equal);
      return test(operand, operand, op == Comparison::not_equal);
    case Comparison::less_equal:
    case Comparison::greater:
      if (is_nan) return test(infinity, -infinity, op == Comparison::less_equal);
      return test(-infinity, operand, op == Comparison::greater);
    case Comparison::less:
    case Comparison::greater_equal:
      if (operand == -infinity) return test(infinity, -infinity, op == Comparison::greater_equal);
      return test(-infinity, is_nan ? infinity : std::nextafter(operand, -infinity), op == Comparison::greater_equal);
  }
}

LAKEKIT_INLINE void compare(const int32_t* values, size_t count, Comparison op, int32_t operand, uint8_t* bits) {
  compare_words(kernels().in_range32, values, count, op, static_cast<uint32_t>(operand), uint32_t{1} << 31, bits);
}

LAKEKIT_INLINE void compare(const uint32_t* values, size_t count, Comparison op, uint32_t operand, uint8_t* bits) {
  compare_words(kernels().in_range32, values, count, op, operand, uint32_t{0}, bits);
}

LAKEKIT_INLINE void compare(const int64_t* values, size_t count, Comparison op, int64_t operand, uint8_t* bits) {
  compare_words(kernels().in_range64, values, count, op, static_cast<uint64_t>(operand), uint64_t{1} << 63, bits);
}

LAKEKIT_INLINE void compare(const uint64_t* values, size_t count, Comparison op, uint64_t operand, uint8_t* bits) {
  compare_words(kernels().in_range64, values, count, op, operand, uint64_t{0}, bits);
}

LAKEKIT_INLINE void compare(const float* values, size_t count, Comparison op, float operand, uint8_t* bits) {
  compare_floats(kernels().in_range_float, values, count, op, operand, bits);
}

LAKEKIT_INLINE void compare(const double* values, size_t count, Comparison op, double operand, uint8_t* bits) {
  compare_floats(kernels().in_range_double, values, count, op, operand, bits);
}

}  // namespace lakekit::detail::simd
