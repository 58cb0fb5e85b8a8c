// The logger that is measured: 100 sensors, each read ten times a second, and the rows made durable every 100 ms.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "field.hpp"

namespace bench {

using namespace std::chrono_literals;

struct Reading {
  lk::Timestamp at;
  int32_t sensor;
  float value;
};
LAKEKIT_FIELDS(Reading, at, sensor, value)

inline constexpr long appends_a_minute = 600;

/// Each sensor walks at random in steps of a hundredth. They are read a millisecond apart, give or take 100 µs.
class Sensors {
 public:
  const std::vector<Reading>& read(lk::Timestamp now) {
    for (size_t sensor = 0; sensor < rows_.size(); ++sensor) {
      noise_ = noise_ * 6364136223846793005 + 1;
      hundredths_[sensor] += static_cast<int>((noise_ >> 33) % 21) - 10;
      const lk::Duration delay(static_cast<int64_t>(sensor * 1000 + (noise_ >> 50) % 100));
      rows_[sensor] = {now + delay, static_cast<int32_t>(sensor), static_cast<float>(hundredths_[sensor]) / 100};
    }
    return rows_;
  }

 private:
  std::vector<Reading> rows_ = std::vector<Reading>(100);
  std::vector<int> hundredths_ = std::vector<int>(100, 2000);
  uint64_t noise_ = 1;
};

/// One thread that runs tasks in their order.
class Worker final : public lk::Executor {
 public:
  ~Worker() override {
    submit(nullptr);
    thread_.join();
  }

  void submit(std::function<void()> task) override {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }

  void wait_until_idle() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return tasks_.empty(); });
  }

 private:
  void run() {
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [&] { return !tasks_.empty(); });
      const std::function<void()> task = std::move(tasks_.front());
      if (!task) return;
      lock.unlock();
      task();
      lock.lock();
      tasks_.pop_front();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::thread thread_{[this] { run(); }};
};

template <class Work>
double milliseconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline double percentile_99(std::vector<float>& times) {
  const auto place = times.begin() + static_cast<ptrdiff_t>(times.size() * 99 / 100);
  std::nth_element(times.begin(), place, times.end());
  return *place;
}

/// An appender whose flushes run on one thread, and a caretaker that runs on another.
class Gateway {
 public:
  Gateway(const std::string& folder, bool syncs)
      : path(folder + "/readings"),
        lake_path(folder + "/lake"),
        flash(std::make_shared<FastForward>(clock, syncs)),
        durability_(syncs ? lk::Durability::full : lk::Durability::none) {}

  lk::Status open(const lk::UpkeepPolicy& policy) {
    const auto complain = [this](const lk::HealthEvent& event) {
      if (event.kind != lk::HealthKind::failed_upkeep && event.kind != lk::HealthKind::damage) return;
      std::fprintf(stderr, "%s\n", event.message.c_str());
      failed = true;
    };
    const lk::AppenderOptions options = {
        .storage = flash, .durability = durability_, .resources = {.executor = flusher_}, .on_health = complain};
    LAKEKIT_TRY(appender_, lk::Appender::open(path, lk::schema_of<Reading>(), {.upkeep = policy}, options));
    const lk::TableOptions table = {.storage = flash, .durability = durability_, .on_health = complain};
    LAKEKIT_TRY(caretaker_,
                lk::Caretaker::open(path, {.table = table, .ship_to = lake_path, .sync = {.storage = lake}}));
    return {};
  }

  /// Adds the time of each append to `milliseconds`. Simulated time passes much faster than real time, so it waits for
  /// the other threads every ten seconds; a real logger would have left them that long.
  lk::Status log(long minutes, std::vector<float>& milliseconds) {
    for (long append = 0; append < minutes * appends_a_minute; ++append) {
      if (append % 100 == 0) {
        wait_for_threads();
        tender_.submit([this] { (void)caretaker_->run_due(); });  // what fails is reported
      }
      const std::vector<Reading>& rows = sensors_.read(clock);
      lk::Status appended;
      milliseconds.push_back(static_cast<float>(milliseconds_of([&] { appended = appender_->append(rows); })));
      LAKEKIT_CHECK(appended);
      clock = clock.load() + 100ms;
    }
    wait_for_threads();
    return {};
  }

  std::atomic<lk::Timestamp> clock = lk::local_storage()->now();
  const std::string path;
  const std::string lake_path;
  const std::shared_ptr<FastForward> flash;
  std::shared_ptr<lk::Storage> lake = lk::memory_storage();
  std::atomic<bool> failed = false;

 private:
  void wait_for_threads() {
    flusher_->wait_until_idle();
    tender_.wait_until_idle();
  }

  lk::Durability durability_;
  Sensors sensors_;
  std::shared_ptr<Worker> flusher_ = std::make_shared<Worker>();
  std::optional<lk::Appender> appender_;
  std::optional<lk::Caretaker> caretaker_;
  Worker tender_;
};

}  // namespace bench
