// The system's source of randomness.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/port.hpp"

#if LAKEKIT_WITH_OS && defined(_WIN32)
// <stdlib.h> declares it only for a program that asked before including anything.
extern "C" __declspec(dllimport) int __cdecl rand_s(unsigned* value);
#elif LAKEKIT_WITH_OS
#include <unistd.h>
#if defined(__APPLE__)
#include <sys/random.h>
#endif
#endif

namespace lakekit::detail {

/// Fills up to 256 bytes. False if the system refuses.
inline bool system_entropy(std::span<uint8_t> bytes) {
#if !LAKEKIT_WITH_OS
  port::fill_random(bytes);
  return true;
#elif defined(_WIN32)
  unsigned word = 0;
  for (size_t index = 0; index < bytes.size(); ++index, word >>= 8) {
    if (index % sizeof word == 0 && rand_s(&word) != 0) return false;
    bytes[index] = static_cast<uint8_t>(word);
  }
  return true;
#else
  return getentropy(bytes.data(), bytes.size()) == 0;
#endif
}

/// What tells a process from its forks; 0 where there are none.
inline uint64_t process_number() {
#if LAKEKIT_WITH_OS && !defined(_WIN32) && !defined(__wasi__)
  return static_cast<uint64_t>(getpid());
#else
  return 0;
#endif
}

}  // namespace lakekit::detail
