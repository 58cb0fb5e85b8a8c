// A thread that is meant to run beside its starter.
#pragma once

#include <optional>

#include "lakekit/api/core/config.hpp"

#if LAKEKIT_WITH_THREADS && LAKEKIT_WITH_OS && !defined(_WIN32)
#define LAKEKIT_DETAIL_PTHREADS
#include <pthread.h>
#include <sched.h>
#elif LAKEKIT_WITH_THREADS
#include <thread>
#endif

namespace lakekit::detail {

/// Its owner calls `join` or `detach`, once.
class WorkerThread {
 public:
  using Entry = void* (*)(void*);

  /// None if the system has no thread to give. `entry` must not return before this does.
  static std::optional<WorkerThread> start(Entry entry, void* argument);
  /// Offers the calling thread's core to another.
  static void yield();

  bool is_current() const;
  void join();
  void detach();

 private:
#if defined(LAKEKIT_DETAIL_PTHREADS)
  void move_to_another_core();
  pthread_t handle_ = {};
#elif LAKEKIT_WITH_THREADS
  std::thread handle_;
#endif
};

#if defined(LAKEKIT_DETAIL_PTHREADS)

// A scheduler that saves power keeps a new thread on its starter's core for longer than a short operation lasts.
// This moves it once, and then lets it run wherever it could before.
inline void WorkerThread::move_to_another_core() {
#if defined(__GLIBC__) && defined(CPU_SET)
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  if (pthread_setaffinity_np(handle_, sizeof others, &others) == 0) {
    pthread_setaffinity_np(handle_, sizeof allowed, &allowed);
  }
#endif
}

inline std::optional<WorkerThread> WorkerThread::start(Entry entry, void* argument) {
  WorkerThread thread;
#if defined(__GLIBC__)
  const int fault = pthread_create(&thread.handle_, nullptr, entry, argument);
#else
  // musl gives a thread 128 KiB and macOS 512 KiB, which deeply nested types can outgrow.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{8} << 20);
  const int fault = pthread_create(&thread.handle_, &attributes, entry, argument);
  pthread_attr_destroy(&attributes);
#endif
  if (fault != 0) return std::nullopt;
  thread.move_to_another_core();
  return thread;
}

inline void WorkerThread::yield() {
  sched_yield();
}

inline bool WorkerThread::is_current() const {
  return pthread_equal(handle_, pthread_self()) != 0;
}

inline void WorkerThread::join() {
  pthread_join(handle_, nullptr);
}

inline void WorkerThread::detach() {
  pthread_detach(handle_);
}

#elif LAKEKIT_WITH_THREADS

inline std::optional<WorkerThread> WorkerThread::start(Entry entry, void* argument) {
  WorkerThread thread;
  thread.handle_ = std::thread(entry, argument);
  return thread;
}

inline void WorkerThread::yield() {
  std::this_thread::yield();
}

inline bool WorkerThread::is_current() const {
  return handle_.get_id() == std::this_thread::get_id();
}

inline void WorkerThread::join() {
  handle_.join();
}

inline void WorkerThread::detach() {
  handle_.detach();
}

#else

inline std::optional<WorkerThread> WorkerThread::start(Entry, void*) {
  return std::nullopt;
}

inline void WorkerThread::yield() {}

inline bool WorkerThread::is_current() const {
  return false;
}

inline void WorkerThread::join() {}

inline void WorkerThread::detach() {}

#endif

}  // namespace lakekit::detail
