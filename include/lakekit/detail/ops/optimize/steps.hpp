// Finding which step of a staircase each of many numbers is on.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lakekit::detail::optimizing {

/// A search in sorted numbers. A table over their range narrows it first, to one probe if they are evenly spread.
class Steps {
 public:
  explicit Steps(std::vector<uint64_t> sorted = {});

  size_t size() const { return size_; }
  /// Sets `out[i]` to how many of the sorted numbers are at most `values[i]`.
  void count_at_most(std::span<const uint64_t> values, uint32_t* out) const;

 private:
  template <size_t lanes>
  void count_together(const uint64_t* values, uint32_t* out) const;

  std::vector<uint64_t> sorted_;  ///< Followed by `window_` times the greatest number there is.
  size_t size_;
  uint64_t least_ = 0;
  unsigned shift_ = 0;            ///< From a distance above `least_` to its slot.
  std::vector<uint32_t> before_;  ///< For each slot, the numbers in earlier ones.
  size_t window_ = 0;             ///< The most numbers in one slot.
};

}  // namespace lakekit::detail::optimizing
