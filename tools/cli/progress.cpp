#include "cli/progress.hpp"

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace lakekit::cli {

struct Progress::Display {
  std::mutex mutex;
  std::condition_variable changed;
  bool stopping = false;
  bool drawn = false;
  std::thread thread;

  void erase() {
    if (std::exchange(drawn, false)) std::fputs("\r\x1b[K", stderr);
  }

  void run(std::string_view label, const std::atomic<uint64_t>& rows) {
    std::unique_lock lock(mutex);
    for (int seconds = 1; !changed.wait_for(lock, std::chrono::seconds(1), [this] { return stopping; }); ++seconds) {
      const std::string counted = rows == 0 ? "" : detail::concat(rows.load(), " rows, ");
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
  display_->thread = std::thread(&Display::run, display_.get(), label, std::cref(rows_));
}

Progress::~Progress() {
  stop();
}

void Progress::print_line(std::string_view line) {
  std::unique_lock<std::mutex> lock;
  if (display_) {
    lock = std::unique_lock(display_->mutex);
    display_->erase();
  }
  std::fputs(detail::concat(line, '\n').c_str(), stderr);
}

void Progress::stop() {
  if (!display_) return;
  {
    const std::lock_guard lock(display_->mutex);
    display_->stopping = true;
  }
  display_->changed.notify_one();
  display_->thread.join();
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
