// What an x86 CPU can run. The compiler's own built-ins for this would add 5 KB to every program.
#pragma once

#include "lakekit/detail/platform/compiler.hpp"

#if LAKEKIT_DETAIL_X86
#include <cpuid.h>

namespace lakekit::detail::simd {

struct X86Features {
  bool avx2 = false;    ///< With BMI, BMI2 and carry-less multiplication.
  bool avx512 = false;  ///< With BW and VBMI.
  bool wide_carryless_multiply = false;
  bool slow_bit_deposit = false;  ///< AMD microcoded it before Zen 3.
};

inline X86Features ask_cpu() {
  struct Registers {
    unsigned a = 0, b = 0, c = 0, d = 0;
  };
  const auto leaf = [](unsigned number) {
    Registers found;
    __cpuid_count(number, 0, found.a, found.b, found.c, found.d);
    return found;
  };
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };

  const Registers maker = leaf(0);
  if (maker.a < 7) return {};
  const Registers basic = leaf(1);
  if (!has(basic.c, bit_OSXSAVE | bit_AVX | bit_PCLMUL)) return {};
  const Registers extended = leaf(7);

  // An instruction is of use only if the operating system saves its registers.
  constexpr unsigned avx_registers = 0x06;
  constexpr unsigned avx512_registers = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");

  const unsigned family = (basic.a >> 8 & 0xf) + (basic.a >> 20 & 0xff);
  X86Features features;
  features.avx2 = has(saved, avx_registers) && has(extended.b, bit_AVX2 | bit_BMI | bit_BMI2);
  features.avx512 = features.avx2 && has(saved, avx512_registers) && has(extended.b, bit_AVX512F | bit_AVX512BW) &&
                    has(extended.c, bit_AVX512VBMI);
  features.wide_carryless_multiply = features.avx2 && has(extended.c, bit_VPCLMULQDQ);
  features.slow_bit_deposit = maker.b == signature_AMD_ebx && family < 0x19;
  return features;
}

[[gnu::noinline]] inline const X86Features& x86_features() {
  static const X86Features features = ask_cpu();
  return features;
}

}  // namespace lakekit::detail::simd
#endif
