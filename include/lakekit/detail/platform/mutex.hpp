// Locks, which do nothing in a build without threads.
#pragma once

#include "lakekit/api/core/config.hpp"

#if LAKEKIT_WITH_THREADS
#include <mutex>
#endif

namespace lakekit::detail {

#if LAKEKIT_WITH_THREADS

using Mutex = std::mutex;
using LockGuard = std::lock_guard<Mutex>;
using UniqueLock = std::unique_lock<Mutex>;

#else

struct Mutex {};

struct UniqueLock {
  explicit UniqueLock(Mutex&) {}
  void lock() {}
  void unlock() {}
};

using LockGuard = UniqueLock;

#endif

}  // namespace lakekit::detail
