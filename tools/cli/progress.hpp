// A line on standard error that shows long work is alive.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "lakekit/api/data/batch.hpp"

namespace lakekit::cli {

/// Appears after the first second, and leaves nothing behind.
class Progress {
 public:
  Progress(std::string_view label, bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void add_rows(uint64_t rows) { rows_ += rows; }
  void forget_rows(uint64_t rows) { rows_ -= rows; }
  /// Prints a line that stays.
  void print_line(std::string_view line);
  void stop();

 private:
  struct Display;
  std::atomic<uint64_t> rows_ = 0;
  std::unique_ptr<Display> display_;
};

/// Passes a stream through, and counts its rows as progress.
class ProgressSource final : public BatchSource {
 public:
  ProgressSource(BatchSource& source, Progress& progress) : source_(source), progress_(progress) {}

  const Schema& schema() const override { return source_.schema(); }
  Result<const Batch*> next() override;
  std::string place_of(size_t row) const override { return source_.place_of(row); }

 private:
  BatchSource& source_;
  Progress& progress_;
  uint64_t counted_ = 0;
};

}  // namespace lakekit::cli
