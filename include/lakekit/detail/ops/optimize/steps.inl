// Finding which step of a staircase each of many numbers is on.
#pragma once

#include <algorithm>
#include <utility>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/optimize/steps.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::optimizing {

LAKEKIT_INLINE Steps::Steps(std::vector<uint64_t> sorted) : sorted_(std::move(sorted)), size_(sorted_.size()) {
  uint64_t range = 0;
  if (size_ > 0) {
    least_ = sorted_.front();
    range = sorted_.back() - least_;
  }
  const uint64_t most_slots = std::min<uint64_t>(4 * uint64_t{size_} + 2, 1 << 13);
  while (range >> shift_ >= most_slots) ++shift_;
  before_.resize(static_cast<size_t>(range >> shift_) + 1);
  for (const uint64_t number : sorted_) ++before_[static_cast<size_t>((number - least_) >> shift_)];
  uint32_t total = 0;
  for (uint32_t& count : before_) {
    window_ = std::max<size_t>(window_, count);
    total += std::exchange(count, total);
  }
  sorted_.resize(size_ + window_, UINT64_MAX);
}

/// Several binary searches in step, so that none waits for its own last load, and none branches.
template <size_t lanes>
void Steps::count_together(const uint64_t* values, uint32_t* out) const {
  const uint64_t last_slot = before_.size() - 1;
  size_t counts[lanes];
  LAKEKIT_DETAIL_UNROLL(8)
  for (size_t lane = 0; lane < lanes; ++lane) {
    const uint64_t slot = (std::max(values[lane], least_) - least_) >> shift_;
    counts[lane] = before_[static_cast<size_t>(std::min(slot, last_slot))];
  }
  for (size_t left = window_; left > 0; left /= 2) {
    const size_t stride = left - left / 2;
    const uint64_t* probes = sorted_.data() + stride - 1;
    LAKEKIT_DETAIL_UNROLL(8)
    for (size_t lane = 0; lane < lanes; ++lane) {
      counts[lane] += stride & (0 - size_t{probes[counts[lane]] <= values[lane]});
    }
  }
  LAKEKIT_DETAIL_UNROLL(8)
  for (size_t lane = 0; lane < lanes; ++lane) out[lane] = static_cast<uint32_t>(std::min(counts[lane], size_));
}

LAKEKIT_INLINE void Steps::count_at_most(std::span<const uint64_t> values, uint32_t* out) const {
  size_t done = 0;
  for (; done + 8 <= values.size(); done += 8) count_together<8>(values.data() + done, out + done);
  for (; done < values.size(); ++done) count_together<1>(values.data() + done, out + done);
}

}  // namespace lakekit::detail::optimizing
