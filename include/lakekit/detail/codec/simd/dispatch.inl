// Chooses the kernels for this CPU.
#pragma once

#include <cstdlib>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/avx2.hpp"
#include "lakekit/detail/codec/simd/avx512.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/codec/simd/neon.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"

namespace lakekit::detail::simd {

LAKEKIT_INLINE const Kernels* kernels_named(std::string_view name) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // in case this runs from a static constructor
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
  if (name == "avx512" && has_avx512) return &avx512::table;
  if (name == "avx2" && has_avx2) return &avx2::table;
#elif defined(LAKEKIT_DETAIL_NEON)
  if (name == "neon" && neon::is_supported()) return &neon::table;
#endif
  return name == "portable" ? &portable::table : nullptr;
}

inline const Kernels* choose_kernels() {
  const char* forced = std::getenv("LAKEKIT_SIMD");
  for (const char* name : {forced ? forced : "", "avx512", "avx2", "neon"}) {
    if (const Kernels* found = kernels_named(name)) return found;
  }
  return &portable::table;
}

LAKEKIT_INLINE const Kernels& kernels() {
  static const Kernels* const chosen = choose_kernels();
  return *chosen;
}

LAKEKIT_INLINE bool has_bmi2() {
#if defined(__x86_64__)
  return &kernels() != &portable::table;
#else
  return false;
#endif
}

LAKEKIT_INLINE bool has_fast_bit_deposit() {
#if defined(__x86_64__)
  return has_bmi2() && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
#else
  return false;
#endif
}

}  // namespace lakekit::detail::simd
