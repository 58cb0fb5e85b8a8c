// An executor with one thread.
#pragma once

#include <list>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"

namespace lakekit {
namespace detail {

class BackgroundThread final : public Executor {
 public:
  ~BackgroundThread() override {
    if (!thread_) return;
    {
      const LockGuard lock(queue_->mutex);
      queue_->closed = true;
    }
    queue_->changed.notify_one();
    // A task may hold the last reference to the executor that runs it.
    thread_->is_current() ? thread_->detach() : thread_->join();
  }

  void submit(std::function<void()> task) override {
    UniqueLock lock(queue_->mutex);
    if (!thread_) thread_ = WorkerThread::start(work, queue_.get());
    if (!thread_) {  // the system has none to give
      lock.unlock();
      return task();
    }
    queue_->tasks.push_back(std::move(task));
    queue_->changed.notify_one();
  }

 private:
  struct Queue : std::enable_shared_from_this<Queue> {
    Mutex mutex;
    Condition changed;
    std::list<std::function<void()>> tasks;
    bool closed = false;
  };

  static void* work(void* argument) {
    const std::shared_ptr<Queue> queue = static_cast<Queue*>(argument)->shared_from_this();
    while (true) {
      UniqueLock lock(queue->mutex);
      queue->changed.wait(lock, [&] { return queue->closed || !queue->tasks.empty(); });
      if (queue->tasks.empty()) return nullptr;
      const std::function<void()> task = std::move(queue->tasks.front());
      queue->tasks.pop_front();
      lock.unlock();
      task();
    }
  }

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::optional<WorkerThread> thread_;
};

}  // namespace detail

LAKEKIT_INLINE std::shared_ptr<Executor> background_thread() {
  return std::make_shared<detail::BackgroundThread>();
}

}  // namespace lakekit
