// The system's clocks.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <ctime>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/port.hpp"
#include "lakekit/api/core/units.hpp"

#if LAKEKIT_WITH_OS && defined(_WIN32)
#include <thread>
#endif

namespace lakekit::detail {

#if LAKEKIT_WITH_OS && defined(__GLIBC__) && __TIMESIZE == 32 && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
#define LAKEKIT_DETAIL_NARROW_TIME

// Here the C++ library's clock stops in 2038, whatever flags the program is built with. glibc has one that does not.
struct WideTime {
  int64_t seconds;
  int32_t nanoseconds;
  int32_t padding;
};
extern "C" int lakekit_read_wide_clock(clockid_t clock, WideTime* time) __asm__("__clock_gettime64");
#endif

inline Timestamp system_now() {
#if !LAKEKIT_WITH_OS
  return port::now();
#elif defined(LAKEKIT_DETAIL_NARROW_TIME)
  WideTime time = {};
  lakekit_read_wide_clock(CLOCK_REALTIME, &time);
  return Timestamp(Duration(time.seconds * 1'000'000 + time.nanoseconds / 1000));
#else
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
#endif
}

/// Only differences between two readings mean anything.
inline std::chrono::nanoseconds stopwatch_reading() {
#if LAKEKIT_WITH_OS
  return std::chrono::steady_clock::now().time_since_epoch();
#else
  return port::now().time_since_epoch();
#endif
}

inline void system_sleep(Duration duration) {
  if (duration.count() <= 0) return;
#if !LAKEKIT_WITH_OS
  port::sleep(duration);
#elif defined(_WIN32)
  std::this_thread::sleep_for(duration);
#else
  timespec left{};
  left.tv_sec = static_cast<time_t>(duration.count() / 1'000'000);
  left.tv_nsec = static_cast<long>(duration.count() % 1'000'000 * 1000);
  while (::nanosleep(&left, &left) < 0 && errno == EINTR) continue;
#endif
}

}  // namespace lakekit::detail
