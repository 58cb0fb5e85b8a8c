// Chooses the kernels for this CPU.
#pragma once

#include "lakekit/codec/simd/kernels.hpp"
#include "lakekit/codec/simd/portable.hpp"
#include "lakekit/core/config.hpp"

namespace lakekit::detail::simd {

LAKEKIT_INLINE const Kernels* kernels_named(std::string_view name) {
  return name == "portable" ? &portable::table : nullptr;
}

LAKEKIT_INLINE const Kernels& kernels() {
  return portable::table;
}

LAKEKIT_INLINE bool has_fast_bit_deposit() {
  return false;
}

}  // namespace lakekit::detail::simd
