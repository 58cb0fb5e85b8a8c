// An array that shows any access outside it, without a sanitizer: under an emulator too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#ifdef _WIN32
#include "cli/system/windows_api.hpp"
#elif !defined(__wasi__)
#include <sys/mman.h>
#endif

namespace testing {

/// A multiple of every system's page size.
inline constexpr size_t fence_size = 64 << 10;

/// `usable` bytes and then a fence, except in WebAssembly, which has no way to make one.
inline uint8_t* allocate_fenced(size_t usable) {
#ifdef _WIN32
  void* start = VirtualAlloc(nullptr, usable + fence_size, MEM_RESERVE, PAGE_NOACCESS);
  if (!start || !VirtualAlloc(start, usable, MEM_COMMIT, PAGE_READWRITE)) std::abort();
#elif defined(__wasi__)
  void* start = std::aligned_alloc(64, usable + fence_size);
#else
  void* start = mmap(nullptr, usable + fence_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) std::abort();
#endif
  return static_cast<uint8_t*>(start);
}

inline void free_fenced(uint8_t* start, [[maybe_unused]] size_t usable) {
#ifdef _WIN32
  VirtualFree(start, 0, MEM_RELEASE);
#elif defined(__wasi__)
  std::free(start);
#else
  munmap(start, usable + fence_size);
#endif
}

/// It ends at a page that cannot be touched, and follows bytes that must stay as they are.
template <class T>
class Fenced {
 public:
  explicit Fenced(size_t count) : count_(count) {
    usable_ = (count * sizeof(T) + margin + fence_size - 1) / fence_size * fence_size;
    start_ = allocate_fenced(usable_);
    data_ = reinterpret_cast<T*>(start_ + usable_) - count;
    std::memset(reinterpret_cast<uint8_t*>(data_) - margin, filler, margin + count * sizeof(T));
  }
  explicit Fenced(const std::vector<T>& values) : Fenced(values.size()) {
    std::copy(values.begin(), values.end(), data_);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { free_fenced(start_, usable_); }

  T* data() { return data_; }
  std::span<T> span() { return {data_, count_}; }

  bool holds(const std::vector<T>& expected) const {
    const auto* first = reinterpret_cast<const uint8_t*>(data_);
    return std::count(first - margin, first, filler) == margin &&
           std::equal(data_, data_ + count_, expected.begin(), expected.end());
  }

 private:
  static constexpr int margin = 64;
  static constexpr uint8_t filler = 0xa5;
  size_t count_;
  size_t usable_;
  uint8_t* start_;
  T* data_;
};

}  // namespace testing
