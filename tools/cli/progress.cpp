#include "cli/progress.hpp"

#include <cstdio>

#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"

namespace lakekit::cli {

struct Progress::Display {
  detail::Mutex mutex;
  detail::Condition changed;
  std::string_view label;
  const std::atomic<uint64_t>* rows = nullptr;
  bool stopping = false;
  bool drawn = false;
  std::optional<detail::WorkerThread> thread;

  void erase() {
    if (std::exchange(drawn, false)) std::fputs("\r\x1b[K", stderr);
  }

  void run() {
    detail::UniqueLock lock(mutex);
    for (int seconds = 1; !changed.wait_for(lock, std::chrono::seconds(1), [this] { return stopping; }); ++seconds) {
      const std::string counted = *rows == 0 ? "" : detail::concat(rows->load(), " rows, ");
      erase();
      std::fputs(detail::concat(label, ": ", counted, seconds, " s").c_str(), stderr);
      drawn = true;
    }
    erase();
  }
};

Progress::Progress(std::string_view label, bool shown) {
  if (!shown) return;
  display_ = std::make_unique<Display>();
  display_->label = label;
  display_->rows = &rows_;
  const auto run = [](void* display) -> void* {
    static_cast<Display*>(display)->run();
    return nullptr;
  };
  display_->thread = detail::WorkerThread::start(run, display_.get());
  if (!display_->thread) display_.reset();
}

Progress::~Progress() {
  stop();
}

void Progress::print_line(std::string_view line) {
  std::optional<detail::UniqueLock> lock;
  if (display_) {
    lock.emplace(display_->mutex);
    display_->erase();
  }
  std::fputs(detail::concat(line, '\n').c_str(), stderr);
}

void Progress::stop() {
  if (!display_) return;
  {
    const detail::LockGuard lock(display_->mutex);
    display_->stopping = true;
  }
  display_->changed.notify_one();
  display_->thread->join();
  display_.reset();
}

Result<const Batch*> ProgressSource::next() {
  Result<const Batch*> batch = source_.next();
  if (batch && *batch) {
    counted_ += (*batch)->rows;
    progress_.add_rows((*batch)->rows);
  } else if (!batch && batch.error().code() == Errc::widened) {
    progress_.forget_rows(std::exchange(counted_, 0));
  }
  return batch;
}

}  // namespace lakekit::cli
