#include "lakekit/detail/core/parallel.hpp"

#include <future>
#include <numeric>
#include <thread>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "support/check.hpp"

namespace parallel_test {
using namespace lakekit;
using testing::check_fails;
using testing::must;

// A pool so busy that nothing runs until the test lets it.
struct StalledPool final : Executor {
  std::vector<std::function<void()>> waiting;
  void submit(std::function<void()> task) override { waiting.push_back(std::move(task)); }
};

TEST_CASE("every index runs once on any number of threads, and the lowest failure wins") {
  for (const unsigned threads : {1, 2, 5}) {
    std::vector<int> runs(500);
    must(detail::parallel_for({.threads = threads}, runs.size(), [&](size_t index) {
      ++runs[index];
      return Status();
    }));
    CHECK(runs == std::vector<int>(500, 1));

    const auto some_fail = [](size_t index) {
      return index % 40 == 39 ? detail::fail(Errc::io, "at ", index) : Status();
    };
    check_fails(detail::parallel_for({.threads = threads}, 500, some_fail), Errc::io, "at 39");
  }
}

TEST_CASE("work finishes even if the executor never gets to it") {
  const auto pool = std::make_shared<StalledPool>();
  size_t total = 0;
  must(detail::parallel_for({.threads = 3, .executor = pool}, 10, [&](size_t index) {
    total += index;
    return Status();
  }));
  CHECK(pool->waiting.size() == (LAKEKIT_WITH_THREADS ? 2 : 0));
  for (const auto& late : pool->waiting) late();
  CHECK(total == 45);
}

#if LAKEKIT_WITH_THREADS
TEST_CASE("queues of one thread ask an executor for one set of workers") {
  const auto pool = std::make_shared<StalledPool>();
  const Resources resources{.threads = 3, .executor = pool};
  detail::TaskQueue reading(resources);
  detail::TaskQueue writing(resources);
  std::string order;
  const auto note = [&](char queue) {
    return [&order, queue] {
      order += queue;
      return Status();
    };
  };
  for (int task = 0; task < 2; ++task) {
    reading.add(note('r'));
    writing.add(note('w'));
  }
  REQUIRE(pool->waiting.size() == 2);
  pool->waiting[0]();
  CHECK(order == "wwrr");
}
#endif

TEST_CASE("a queue outlives the one whose threads it shares") {
  auto first = std::make_unique<detail::TaskQueue>(Resources{.threads = 3});
  detail::TaskQueue second({.threads = 3});
  std::atomic<int> runs = 0;
  for (int task = 0; task < 200; ++task) {
    if (task < 100) first->add([] { return Status(); });
    if (task == 100) first.reset();
    second.add([&] {
      ++runs;
      return Status();
    });
  }
  must(second.wait_all());
  CHECK(runs == 200);
}

TEST_CASE("tasks on other threads inherit the memory budget") {
  const detail::BudgetScope scope(memory_limit(1000));
  std::atomic<int> refused = 0;
  must(detail::parallel_for({.threads = 3}, 50, [&](size_t) {
    refused += !Buffer::allocate(5000);
    return Status();
  }));
  CHECK(refused == 50);
}

#if LAKEKIT_WITH_THREADS
TEST_CASE("a background thread runs its tasks in order, and is waited for") {
  std::vector<int> done;
  std::shared_ptr<Executor> executor = background_thread();
  for (int task = 0; task < 3; ++task) {
    executor->submit([&done, task, caller = std::this_thread::get_id()] {
      if (std::this_thread::get_id() != caller) done.push_back(task);
    });
  }
  executor.reset();
  CHECK(done == std::vector<int>{0, 1, 2});
}

TEST_CASE("a task may be the last owner of its background thread") {
  std::promise<void> released;
  const std::future<void> release = released.get_future();
  const auto finished = std::make_shared<std::promise<bool>>();
  std::future<bool> finish = finished->get_future();
  std::shared_ptr<Executor> executor = background_thread();
  executor->submit([own = executor, &release, finished]() mutable {
    release.wait();
    const bool is_last = own.use_count() == 1;
    own.reset();
    finished->set_value(is_last);
  });
  executor.reset();
  released.set_value();
  CHECK(finish.get());
}
#endif

}  // namespace parallel_test
