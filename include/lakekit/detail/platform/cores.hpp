// The number of processors.
#pragma once

#include <cstdint>

#ifdef _WIN32
#include <thread>
#else
#include <unistd.h>
#endif

namespace lakekit::detail {

/// Less than 1 if the system cannot tell.
inline int64_t core_count() {
#ifdef _WIN32
  return std::thread::hardware_concurrency();
#else
  return ::sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

}  // namespace lakekit::detail
