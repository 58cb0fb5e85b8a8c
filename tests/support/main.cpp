// The `main` of every test program, and a seeded stand-in for the system's random source.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>

#include "random.hpp"

// File names, ids and jitter come from here. They move sizes and orders, which must be the same on every run.
extern "C" int getentropy(void* buffer, size_t length) {
  static std::atomic<uint32_t> calls = 0;
  testing::Random random(calls.fetch_add(1, std::memory_order_relaxed));
  for (size_t index = 0; index < length; ++index) {
    static_cast<uint8_t*>(buffer)[index] = static_cast<uint8_t>(random.bits());
  }
  return 0;
}
