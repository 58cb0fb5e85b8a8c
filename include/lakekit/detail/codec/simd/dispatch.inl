// Chooses the kernels for this CPU.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/avx2.hpp"
#include "lakekit/detail/codec/simd/avx512.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/codec/simd/neon.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/codec/simd/x86_features.hpp"
#include "lakekit/detail/platform/compiler.hpp"
#include "lakekit/detail/platform/environment.hpp"

namespace lakekit::detail::simd {

constexpr WriteKernels part_for_writing(const Kernels& all) {
  return {.pack32 = all.pack32,
          .pack64 = all.pack64,
          .compress32 = all.compress32,
          .compress64 = all.compress64,
          .min_max32 = all.min_max32,
          .min_max64 = all.min_max64,
          .min_max_float = all.min_max_float,
          .min_max_double = all.min_max_double,
          .split_streams = all.split_streams,
          .crc32 = all.crc32};
}

template <const Kernels& all>
inline constexpr WriteKernels write_table = part_for_writing(all);

template <class Table, const Kernels& all>
constexpr const Table* table_from() {
  if constexpr (std::is_same_v<Table, WriteKernels>) {
    return &write_table<all>;
  } else {
    return &all;
  }
}

template <class Table>
const Table* table_named(std::string_view name) {
  using namespace std::string_view_literals;
#if LAKEKIT_DETAIL_X86
  if (name == "avx512"sv && x86_features().avx512) return table_from<Table, avx512::table>();
  if (name == "avx2"sv && x86_features().avx2) return table_from<Table, avx2::table>();
#elif defined(LAKEKIT_DETAIL_NEON)
  if (name == "neon"sv && neon::is_supported()) return table_from<Table, neon::table>();
#endif
  return name == "portable"sv ? table_from<Table, portable::table>() : nullptr;
}

template <class Table>
const Table* choose_table() {
  const std::string forced = environment_variable("LAKEKIT_SIMD");
  for (const char* name : {forced.c_str(), "avx512", "avx2", "neon"}) {
    if (const Table* found = table_named<Table>(name)) return found;
  }
  return table_from<Table, portable::table>();
}

LAKEKIT_INLINE const Kernels* kernels_named(std::string_view name) {
  return table_named<Kernels>(name);
}

LAKEKIT_INLINE const Kernels& kernels() {
  static const Kernels* const chosen = choose_table<Kernels>();
  return *chosen;
}

LAKEKIT_INLINE const WriteKernels& write_kernels() {
  static const WriteKernels* const chosen = choose_table<WriteKernels>();
  return *chosen;
}

LAKEKIT_INLINE bool has_bmi2() {
#if LAKEKIT_DETAIL_X86
  return &write_kernels() != &write_table<portable::table>;
#else
  return false;
#endif
}

LAKEKIT_INLINE bool has_fast_bit_deposit() {
#if LAKEKIT_DETAIL_X86
  return has_bmi2() && !x86_features().slow_bit_deposit;
#else
  return false;
#endif
}

}  // namespace lakekit::detail::simd
