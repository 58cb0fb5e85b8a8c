// What an operation may use: memory and threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "lakekit/api/core/result.hpp"

namespace lakekit {

/// A cap on the memory of all the operations that share it. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t limit) : limit_(limit) {}

  /// The cap, in bytes.
  uint64_t limit() const { return limit_; }
  /// The bytes held now.
  uint64_t used() const { return used_.load(std::memory_order_relaxed); }
  /// The most bytes held at one time.
  uint64_t peak() const { return peak_.load(std::memory_order_relaxed); }

  /// Takes `bytes`, or fails with `Errc::out_of_memory` and says how much is needed.
  Status charge(uint64_t bytes);
  /// Gives back what `charge` took.
  void release(uint64_t bytes) { used_.fetch_sub(bytes, std::memory_order_relaxed); }

 private:
  uint64_t limit_;
  std::atomic<uint64_t> used_{0};
  std::atomic<uint64_t> peak_{0};
};

/// A new budget of `bytes`: `{.memory = memory_limit(16 << 20)}`.
std::shared_ptr<MemoryBudget> memory_limit(uint64_t bytes);

/// The caller's own thread pool. lakekit's tasks never wait for a task that has not started, so any pool will do.
/// It is called from several threads.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Runs `task` once, soon, on any thread.
  virtual void submit(std::function<void()> task) = 0;
};

/// An executor with one thread of its own, which runs the tasks in order. Dropping it waits for them.
std::shared_ptr<Executor> background_thread();

/// Memory and threads for an operation. The default is the calling thread and no cap.
struct Resources {
  std::shared_ptr<MemoryBudget> memory = nullptr;  ///< Null: no cap.
  unsigned threads = 1;                            ///< At most this many at work, the caller's included.
  std::shared_ptr<Executor> executor = nullptr;    ///< Null: threads are started as needed.
};

}  // namespace lakekit
