// An array that shows any access outside it, without a sanitizer: under an emulator too.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

namespace testing {

/// It ends at a page that cannot be touched, and follows bytes that must stay as they are.
template <class T>
class Fenced {
 public:
  explicit Fenced(size_t count) : count_(count) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (count * sizeof(T) + margin + page - 1) / page * page;
    mapped_ = usable + page;
    start_ = static_cast<uint8_t*>(mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (start_ == MAP_FAILED || mprotect(start_ + usable, page, PROT_NONE) != 0) std::abort();
    std::memset(start_, filler, usable);
    data_ = reinterpret_cast<T*>(start_ + usable) - count;
  }
  explicit Fenced(const std::vector<T>& values) : Fenced(values.size()) {
    std::copy(values.begin(), values.end(), data_);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(start_, mapped_); }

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
  size_t mapped_;
  uint8_t* start_;
  T* data_;
};

}  // namespace testing
