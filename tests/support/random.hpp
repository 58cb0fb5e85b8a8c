// A seeded generator that gives the same numbers everywhere.
#pragma once

#include <cstdint>

namespace testing {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  /// SplitMix64.
  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }
  /// From 0 to `bound - 1`.
  uint32_t below(uint64_t bound) { return static_cast<uint32_t>(bits() % bound); }
  bool one_in(uint32_t odds) { return below(odds) == 0; }

 private:
  uint64_t state_;
};

}  // namespace testing
