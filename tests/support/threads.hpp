// Checking that threads change nothing in what an operation writes.
#pragma once

#include <functional>
#include <set>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "support/check.hpp"

#if LAKEKIT_WITH_THREADS
#include <mutex>
#include <thread>
#endif

namespace testing {

#if LAKEKIT_WITH_THREADS
/// A caller's pool, with a thread for each task.
class ThreadPerTask final : public lakekit::Executor {
 public:
  void submit(std::function<void()> task) override {
    const std::lock_guard lock(mutex_);
    threads_.emplace_back(std::move(task));
  }

  /// Waits for the tasks, and returns their number. Call it once no more are submitted.
  size_t finish() {
    const std::lock_guard lock(mutex_);
    for (std::thread& thread : threads_) thread.join();
    return std::exchange(threads_, {}).size();
  }

 private:
  std::mutex mutex_;
  std::vector<std::thread> threads_;
};
#endif

/// Runs `operation` on copies of the table at `path`: on one thread, on several, and on an executor. The files outside
/// the log must come out the same, byte for byte, but for their random names.
inline void check_same_files_on_threads(const lakekit::FaultStorage& disk, const std::string& path,
                                        const std::function<void(lakekit::Table&)>& operation) {
  const auto hashes_with = [&](const lakekit::Resources& resources) {
    const auto storage = disk.clone().storage();
    lakekit::Table table = must(lakekit::Table::open(path, {.storage = storage, .resources = resources}));
    operation(table);
    std::multiset<uint64_t> hashes;
    for (const lakekit::FileInfo& file : must(storage->list(path, {.recursive = true}))) {
      if (file.name.starts_with("_delta_log/")) continue;
      hashes.insert(lakekit::detail::xxh3(must(storage->read(path + "/" + file.name)).bytes()));
    }
    return hashes;
  };
  const std::multiset<uint64_t> alone = hashes_with({});
  CHECK(hashes_with({.threads = 4}) == alone);
#if LAKEKIT_WITH_THREADS
  const auto pool = std::make_shared<ThreadPerTask>();
  CHECK(hashes_with({.threads = 3, .executor = pool}) == alone);
  CHECK(pool->finish() > 0);
#endif
}

}  // namespace testing
