// Running work on several threads, with the results of one.
#pragma once

#include <pthread.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <vector>

#include "lakekit/core/config.hpp"
#include "lakekit/core/parallel.hpp"

namespace lakekit::detail {

// An executor's task may start after the queue has gone, so it shares this state.
struct TaskQueue::State {
  struct Task {
    std::function<Status()> run;
    Status outcome = {};
    bool done = false;
  };

  std::shared_ptr<MemoryBudget> budget;
  std::shared_ptr<Executor> executor;
  size_t max_workers = 0;

  std::mutex mutex;
  std::condition_variable changed;
  std::list<Task> tasks;
  std::list<Task>::iterator unstarted = tasks.end();
  size_t running = 0;
  size_t workers = 0;
  bool closed = false;
  std::vector<pthread_t> threads;

  bool has_work() const { return !closed && unstarted != tasks.end(); }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Task& task = *unstarted++;
    ++running;
    lock.unlock();
    {
      const BudgetScope scope(budget);
      task.outcome = task.run();
      task.run = nullptr;
    }
    lock.lock();
    task.done = true;
    --running;
    changed.notify_all();
  }

  // Our own threads wait for more work; an executor gets its thread back as soon as there is none.
  void work() {
    std::unique_lock lock(mutex);
    while (has_work() || (!closed && !executor)) {
      if (has_work()) {
        run_next(lock);
      } else {
        changed.wait(lock);
      }
    }
    --workers;
  }

  // If the system has no thread to give, the caller's own does the work.
  void start_thread() {
    const auto entry = [](void* state) -> void* {
      static_cast<State*>(state)->work();
      return nullptr;
    };
    pthread_t thread;
    if (pthread_create(&thread, nullptr, entry, this) == 0) threads.push_back(thread);
  }
};

LAKEKIT_INLINE TaskQueue::TaskQueue(const Resources& resources) : state_(std::make_shared<State>()) {
  state_->budget = resources.memory ? resources.memory : BudgetScope::current();
  state_->executor = resources.executor;
  state_->max_workers = resources.threads > 1 ? resources.threads - 1 : 0;
}

LAKEKIT_INLINE TaskQueue::~TaskQueue() {
  {
    std::unique_lock lock(state_->mutex);
    state_->closed = true;
    state_->changed.notify_all();
    while (state_->running != 0) state_->changed.wait(lock);
    state_->tasks.clear();
    state_->executor = nullptr;  // or a late task could be left to destroy the pool that runs it
  }
  for (const pthread_t thread : state_->threads) pthread_join(thread, nullptr);
}

LAKEKIT_INLINE void TaskQueue::add(std::function<Status()> task) {
  std::unique_lock lock(state_->mutex);
  const auto added = state_->tasks.insert(state_->tasks.end(), {.run = std::move(task)});
  if (state_->unstarted == state_->tasks.end()) state_->unstarted = added;
  state_->changed.notify_all();
  if (state_->workers == state_->max_workers) return;
  ++state_->workers;
  lock.unlock();
  if (state_->executor) {
    state_->executor->submit([state = state_] { state->work(); });
  } else {
    state_->start_thread();
  }
}

LAKEKIT_INLINE size_t TaskQueue::pending() const {
  const std::lock_guard lock(state_->mutex);
  return state_->tasks.size();
}

LAKEKIT_INLINE Status TaskQueue::wait_oldest() {
  std::unique_lock lock(state_->mutex);
  if (state_->tasks.empty()) return {};
  while (!state_->tasks.front().done) {
    if (state_->has_work()) {
      state_->run_next(lock);
    } else {
      state_->changed.wait(lock);
    }
  }
  Status outcome = std::move(state_->tasks.front().outcome);
  state_->tasks.pop_front();
  return outcome;
}

LAKEKIT_INLINE Status TaskQueue::wait_all() {
  Status first;
  while (pending() != 0) {
    Status outcome = wait_oldest();
    if (first && !outcome) first = std::move(outcome);
  }
  return first;
}

LAKEKIT_INLINE Status parallel_for(const Resources& resources, size_t count,
                                   const std::function<Status(size_t)>& body) {
  if (resources.threads <= 1 || count <= 1) {
    const BudgetScope scope(resources.memory);
    for (size_t index = 0; index < count; ++index) LAKEKIT_CHECK(body(index));
    return {};
  }
  TaskQueue queue(resources);
  const size_t window = size_t{8} * resources.threads;
  for (size_t index = 0; index < count; ++index) {
    if (queue.pending() == window) LAKEKIT_CHECK(queue.wait_oldest());
    queue.add([&body, index] { return body(index); });
  }
  return queue.wait_all();
}

}  // namespace lakekit::detail
