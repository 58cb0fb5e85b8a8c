// Starting a thread that is meant to run beside its starter.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <optional>

namespace lakekit::detail {

/// A scheduler that saves power keeps a new thread on its starter's core for longer than a short operation lasts.
/// This moves it once, and then lets it run wherever it could before.
inline void move_to_another_core([[maybe_unused]] pthread_t thread) {
#if defined(__GLIBC__) && defined(CPU_SET)
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0) {
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
  }
#endif
}

/// None if the system has no thread to give. `entry` must not return before this does.
inline std::optional<pthread_t> start_worker_thread(void* (*entry)(void*), void* argument) {
  pthread_t thread;
  if (pthread_create(&thread, nullptr, entry, argument) != 0) return std::nullopt;
  move_to_another_core(thread);
  return thread;
}

}  // namespace lakekit::detail
