// Single instructions for loops whose steps are too short to pay for a call through the table of kernels.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

/// The index of the first of 16 bytes that is `one` or `other`, or is less than `floor`; 16 if there is none. Every
/// 64-bit target has vectors of this size without asking the CPU.
template <unsigned char one, unsigned char other, unsigned char floor>
LAKEKIT_DETAIL_ALWAYS_INLINE inline ptrdiff_t find_among_16(const char* at) {
#if LAKEKIT_DETAIL_GNU
  using Vector = unsigned char __attribute__((vector_size(16)));
  Vector bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  const auto hits = (bytes == one) | (bytes == other) | (bytes < floor);
#if defined(__SSE2__)
  using Chars = char __attribute__((vector_size(16)));
  return __builtin_ctz(static_cast<unsigned>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(hits))) | 1u << 16);
#else
  uint64_t words[2];
  std::memcpy(words, &hits, sizeof words);
  return (words[0] != 0 ? std::countr_zero(words[0]) : 64 + std::countr_zero(words[1])) / 8;
#endif
#else
  for (ptrdiff_t index = 0; index < 16; ++index) {
    const auto byte = static_cast<unsigned char>(at[index]);
    if (byte == one || byte == other || byte < floor) return index;
  }
  return 16;
#endif
}

/// `test == 0 ? if_zero : otherwise` for a struct of three words, kept from becoming a branch.
template <class Triple>
LAKEKIT_DETAIL_ALWAYS_INLINE inline Triple choose_without_branch(size_t test, Triple if_zero, Triple otherwise) {
#if LAKEKIT_DETAIL_X86
  auto [zero_first, zero_second, zero_third] = if_zero;
  auto [first, second, third] = otherwise;
  __asm__("test %3, %3\n\tcmovz %4, %0\n\tcmovnz %5, %1\n\tcmovnz %6, %2"
          : "+&r"(first), "+&r"(zero_second), "+&r"(zero_third)
          : "r"(test), "r"(zero_first), "r"(second), "r"(third)
          : "cc");
  return {first, zero_second, zero_third};
#else
  return test == 0 ? if_zero : otherwise;
#endif
}

#if LAKEKIT_DETAIL_X86
/// The low bits of `value`, moved to where `places` has a one. Only for a CPU with BMI2.
LAKEKIT_DETAIL_TARGET("bmi2")
LAKEKIT_DETAIL_ALWAYS_INLINE inline uint64_t deposit_bits(uint64_t value, uint64_t places) {
  return __builtin_ia32_pdep_di(value, places);
}
#endif

}  // namespace lakekit::detail
