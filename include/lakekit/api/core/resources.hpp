// What an operation may use: memory and threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "lakekit/core/result.hpp"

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

/// Memory and threads for an operation. The default is the calling thread and no cap.
struct Resources {
  std::shared_ptr<MemoryBudget> memory = nullptr;  ///< Null: no cap.
  unsigned threads = 1;                            ///< At most this many at work, the caller's included.
  std::shared_ptr<Executor> executor = nullptr;    ///< Null: threads are started as needed.
};

namespace detail {

/// While it lives, buffers and reservations made on this thread are charged to `budget`. Each public entry point opens
/// one, which spares every function below it a parameter. A null budget leaves the outer scope in force.
class BudgetScope {
 public:
  explicit BudgetScope(std::shared_ptr<MemoryBudget> budget);
  BudgetScope(const BudgetScope&) = delete;
  BudgetScope& operator=(const BudgetScope&) = delete;
  ~BudgetScope();

  /// The budget in force on this thread, or null.
  static std::shared_ptr<MemoryBudget> current();

 private:
  static BudgetScope*& innermost();
  std::shared_ptr<MemoryBudget> budget_;
  BudgetScope* outer_;
};

/// How much a buffering step should hold: `wanted`, or the limit in force divided by `divisor` if that is less.
size_t memory_share(size_t wanted, unsigned divisor);

/// A charge for memory that is not in a `Buffer`, such as a vector sized from a file. Charge first, then allocate.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  Status grow(uint64_t bytes);
  uint64_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  uint64_t bytes_ = 0;
};

}  // namespace detail
}  // namespace lakekit
