// The system's clock.
#pragma once

#include <time.h>

#include <cerrno>
#include <chrono>

#include "lakekit/api/core/units.hpp"

namespace lakekit::detail {

inline Timestamp system_now() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

inline void system_sleep(Duration duration) {
  if (duration.count() <= 0) return;
  timespec left{};
  left.tv_sec = static_cast<time_t>(duration.count() / 1'000'000);
  left.tv_nsec = static_cast<long>(duration.count() % 1'000'000 * 1000);
  while (::nanosleep(&left, &left) < 0 && errno == EINTR) continue;
}

}  // namespace lakekit::detail
