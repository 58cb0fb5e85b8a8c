// What an ARM CPU can run, beyond what the program was compiled for.
#pragma once

#include "lakekit/api/core/config.hpp"

#if defined(__arm__) || defined(__aarch64__)

namespace lakekit::detail {

#if LAKEKIT_WITH_OS && defined(__linux__)
// Declared here, since <sys/auxv.h> would bring the thousands of macros of <elf.h>.
extern "C" unsigned long lakekit_auxiliary_value(unsigned long type) __asm__("getauxval");

inline bool has_hardware_capability(unsigned bit) {
  constexpr unsigned long at_hwcap = 16;
  return (lakekit_auxiliary_value(at_hwcap) >> bit & 1) != 0;
}
#else
inline bool has_hardware_capability(unsigned /*bit*/) {
  return false;
}
#endif

inline bool arm_has_neon() {
#if defined(__ARM_NEON)
  return true;
#else
  return has_hardware_capability(12);
#endif
}

/// Only for AArch64.
inline bool arm_has_crc32() {
#if defined(__ARM_FEATURE_CRC32)
  return true;
#else
  return has_hardware_capability(7);
#endif
}

}  // namespace lakekit::detail
#endif
