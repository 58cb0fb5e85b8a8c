// Running work on several threads, with the results of one.
#pragma once

#include <functional>
#include <memory>

#include "lakekit/api/core/resources.hpp"

namespace lakekit::detail {

/// Tasks that run in the background and are collected in the order they were added. Used from one thread.
/// With one thread allowed, a task runs inside the `wait_oldest` that collects it. Tasks inherit the memory budget.
/// Queues that one thread makes with the same resources share their workers, so a scan that feeds a writer does not
/// double the threads.
class TaskQueue {
 public:
  explicit TaskQueue(const Resources& resources);
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  /// Drops tasks that have not started and waits for those that have.
  ~TaskQueue();

  void add(std::function<Status()> task);
  /// Tasks added and not yet collected.
  size_t pending() const;
  /// The outcome of the oldest pending task. While it waits, the caller runs queued tasks too.
  Status wait_oldest();
  /// Collects every pending task; the first failure in order wins.
  Status wait_all();

 private:
  struct State;
  struct Crew;
  std::shared_ptr<Crew> crew_;
  std::unique_ptr<State> state_;
};

/// Calls `body(0)` to `body(count - 1)`. The failure with the lowest index wins.
Status parallel_for(const Resources& resources, size_t count, const std::function<Status(size_t)>& body);

}  // namespace lakekit::detail
