// Reading on several threads, in the order of one.
//
// A lane is a group reader with a short queue of its slices. A large row group without a filter is split into lanes by
// column, so that threads share it without anyone buffering it. Other row groups are one lane each, and several are
// read at a time.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "lakekit/detail/core/parallel.hpp"
#include "lakekit/detail/parquet/read/run/group_reader.hpp"

namespace lakekit::detail::pq_read {

/// Adds what a group reader counts, and resets it.
void move_page_counts(ScanMetrics& from, ScanMetrics& to);

class Lanes {
 public:
  Lanes(const Plan& plan, Planner& planner, ScanMetrics& metrics);

  /// Refills `out` and gives its unit, which lives until the next call; null at the end.
  Result<const Unit*> next(Slice& out);

 private:
  struct Lane {
    std::unique_ptr<GroupReader> reader = nullptr;
    size_t kind = 0;  // its first output, plus `column_lanes_ + 1` if it filters; `column_lanes_` if it has them all
    bool opened = false;
    bool running = false;
    bool ended = false;
    Status outcome = {};
    std::list<Slice> ready = {};
    uint64_t ready_rows = 0;

    // While a task runs, it owns these and the reader.
    std::list<Slice> blank = {};
    std::list<Slice> fresh = {};
    bool exhausted = false;
  };
  struct Job {
    Unit unit = {};
    Status failure = {};  // of planning; it waits its turn, as the rows do
    std::vector<Lane> lanes = {};
    uint64_t task_rows = 0;
    uint64_t queue_rows = 0;  // how far a lane may run ahead
  };

  struct SharedScratch {
    std::atomic<bool> taken{false};
    Scratch memory = {};
  };

  bool has_room_for_job() const;
  void add_jobs();
  void add_lanes(Job& job);
  void start_tasks();
  void start_task(const Job& job, Lane& lane);
  Status run_with_shared_scratch(const Job& job, Lane& lane);
  static Status run(const Unit& unit, Lane& lane, uint64_t rows);
  void collect_task();
  Status take_slices(Job& job, Slice& out);

  const Plan& plan_;
  Planner& planner_;
  ScanMetrics& metrics_;
  size_t column_lanes_;
  bool planned_all_ = false;
  std::list<Job> jobs_;
  std::list<Lane*> running_;
  std::vector<std::vector<std::unique_ptr<GroupReader>>> idle_readers_;  // by kind
  std::vector<std::list<Slice>> idle_slices_;                            // by kind
  std::vector<SharedScratch> scratch_;                                   // one for each thread
  TaskQueue tasks_;                                                      // last, so that it stops first
};

}  // namespace lakekit::detail::pq_read
