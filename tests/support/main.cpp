// The `main` of every test program, and a seeded stand-in for the system's random source.
#ifdef __wasi__
#include <ostream>

// doctest names signals and file streams, which WASI's libraries lack. Only its `--out` option would use one.
#define _WASI_EMULATED_SIGNAL
template <>
class std::basic_fstream<char> : public std::ostream {
 public:
  basic_fstream() : std::ostream(nullptr) {}
  void open(const char* /*path*/, openmode /*mode*/) {}
  bool is_open() const { return false; }
  void close() {}
};
#endif

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>

#include "random.hpp"

#ifdef __wasi__
#include <unistd.h>

// A WASI program starts in the root, whatever its runtime's folder is.
[[maybe_unused]] const int moved_to_folder = std::getenv("PWD") ? chdir(std::getenv("PWD")) : 0;
#endif

// File names, ids and jitter come from here. They move sizes and orders, which must be the same on every run.
extern "C" int getentropy(void* buffer, size_t length) {
  static std::atomic<uint32_t> calls = 0;
  testing::Random random(calls.fetch_add(1, std::memory_order_relaxed));
  for (size_t index = 0; index < length; ++index) {
    static_cast<uint8_t*>(buffer)[index] = static_cast<uint8_t>(random.bits());
  }
  return 0;
}
