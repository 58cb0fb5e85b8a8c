// Running work on several threads, with the results of one.
#pragma once

#include <algorithm>
#include <list>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/parallel.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/platform/compiler.hpp"
#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"

namespace lakekit::detail {

// The crew's mutex guards it.
struct TaskQueue::State {
  struct Task {
    std::function<Status()> run;
    Status outcome = {};
    bool done = false;
  };

  std::shared_ptr<MemoryBudget> budget;
  std::shared_ptr<Executor> executor;
  std::list<Task> tasks;
  std::list<Task>::iterator unstarted = tasks.end();
  size_t running = 0;

  bool has_work() const { return unstarted != tasks.end(); }
};

// An executor's task may start after every queue has gone, so it shares the crew. The crew does not own the executor,
// or such a task could be left to destroy the pool that runs it.
struct TaskQueue::Crew {
  using Lock = UniqueLock;

  const Executor* executor = nullptr;
  size_t max_workers = 0;

  Mutex mutex;
  Condition changed;
  std::atomic<unsigned> changes{0};
  std::list<State*> queues;  // once it is empty, the crew is finished
  size_t workers = 0;
  std::list<WorkerThread> threads;

  static std::shared_ptr<Crew> join(State& queue, size_t max_workers) {
    LAKEKIT_DETAIL_THREAD_LOCAL std::weak_ptr<Crew> latest;
    std::shared_ptr<Crew> crew = latest.lock();
    if (crew && crew->executor == queue.executor.get() && crew->max_workers == max_workers) {
      const Lock lock(crew->mutex);
      if (!crew->queues.empty()) {
        crew->queues.push_back(&queue);
        return crew;
      }
    }
    crew = std::make_shared<Crew>();
    crew->executor = queue.executor.get();
    crew->max_workers = max_workers;
    crew->queues.push_back(&queue);
    if (max_workers != 0) latest = crew;
    return crew;
  }

  void announce() {
    changes.fetch_add(1, std::memory_order_relaxed);
    changed.notify_all();
  }

  // Waking a core that has gone idle takes longer than most waits between tasks, so it stays awake for a moment.
  void await_change(Lock& lock) {
    constexpr int yields_before_sleep = 1000;
    const unsigned seen = changes.load(std::memory_order_relaxed);
    const auto unchanged = [&] { return changes.load(std::memory_order_relaxed) == seen; };
    lock.unlock();
    for (int turn = 0; turn < yields_before_sleep && unchanged(); ++turn) WorkerThread::yield();
    lock.lock();
    if (unchanged()) changed.wait(lock);
  }

  void run_next(State& queue, Lock& lock) {
    State::Task& task = *queue.unstarted++;
    ++queue.running;
    lock.unlock();
    {
      const BudgetScope scope(queue.budget);
      task.outcome = task.run();
      task.run = nullptr;
    }
    lock.lock();
    task.done = true;
    --queue.running;
    announce();
  }

  // The newest queue goes first: it consumes what the older ones produce, and they only read ahead.
  bool run_any(Lock& lock) {
    const auto queue = std::find_if(queues.rbegin(), queues.rend(), [](State* state) { return state->has_work(); });
    if (queue == queues.rend()) return false;
    run_next(**queue, lock);
    return true;
  }

  // Our own threads wait for more work; an executor gets its thread back as soon as there is none.
  void work() {
    Lock lock(mutex);
    while (!queues.empty()) {
      if (run_any(lock)) continue;
      if (executor) break;
      await_change(lock);
    }
    --workers;
  }

  // If the system has no thread to give, the caller's own does the work.
  void start_thread() {
    const auto entry = [](void* crew) -> void* {
      static_cast<Crew*>(crew)->work();
      return nullptr;
    };
    if (auto thread = WorkerThread::start(entry, this)) {
      const Lock lock(mutex);
      threads.push_back(std::move(*thread));
    }
  }
};

LAKEKIT_INLINE TaskQueue::TaskQueue(const Resources& resources) : state_(std::make_unique<State>()) {
  state_->budget = resources.memory ? resources.memory : BudgetScope::current();
  state_->executor = resources.executor;
  crew_ = Crew::join(*state_, LAKEKIT_WITH_THREADS && resources.threads > 1 ? resources.threads - 1 : 0);
}

LAKEKIT_INLINE TaskQueue::~TaskQueue() {
  Crew::Lock lock(crew_->mutex);
  state_->unstarted = state_->tasks.end();
  while (state_->running != 0) crew_->await_change(lock);
  std::erase(crew_->queues, state_.get());
  if (!crew_->queues.empty()) return;
  crew_->announce();
  lock.unlock();
  for (WorkerThread& thread : crew_->threads) thread.join();
}

LAKEKIT_INLINE void TaskQueue::add(std::function<Status()> task) {
  Crew::Lock lock(crew_->mutex);
  const auto added = state_->tasks.insert(state_->tasks.end(), {.run = std::move(task)});
  if (!state_->has_work()) state_->unstarted = added;
  crew_->announce();
  if (crew_->workers == crew_->max_workers) return;
  ++crew_->workers;
  lock.unlock();
  if (state_->executor) {
    state_->executor->submit([crew = crew_] { crew->work(); });
  } else {
    crew_->start_thread();
  }
}

LAKEKIT_INLINE size_t TaskQueue::pending() const {
  const Crew::Lock lock(crew_->mutex);
  return state_->tasks.size();
}

LAKEKIT_INLINE Status TaskQueue::wait_oldest() {
  Crew::Lock lock(crew_->mutex);
  if (state_->tasks.empty()) return {};
  while (!state_->tasks.front().done) {
    if (state_->has_work()) {
      crew_->run_next(*state_, lock);
    } else if (!crew_->run_any(lock)) {
      crew_->await_change(lock);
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
