// Waiting for another thread.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/mutex.hpp"

#if LAKEKIT_WITH_THREADS
#include <condition_variable>
#else
#include <cstdlib>
#endif

namespace lakekit::detail {

#if LAKEKIT_WITH_THREADS

using Condition = std::condition_variable;
/// Waits with a `Mutex` that a caller further up has locked.
using MutexCondition = std::condition_variable_any;

#else

/// Nobody else could end a wait, so to begin one is a bug.
struct Condition {
  void notify_one() {}
  void notify_all() {}
  void wait(UniqueLock&) { std::abort(); }
  template <class Held, class Ready>
  void wait(Held&, Ready ready) {
    if (!ready()) std::abort();
  }
  template <class Span, class Ready>
  bool wait_for(UniqueLock&, Span, Ready ready) {
    return ready();
  }
};

using MutexCondition = Condition;

#endif

}  // namespace lakekit::detail
