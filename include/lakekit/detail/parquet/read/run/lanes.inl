// Reading on several threads, in the order of one.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/run/lanes.hpp"

namespace lakekit::detail::pq_read {

inline constexpr uint64_t batches_per_task = 4;

LAKEKIT_INLINE void move_page_counts(ScanMetrics& from, ScanMetrics& to) {
  to.pages_read += from.pages_read;
  to.pages_skipped += from.pages_skipped;
  to.bytes_read += from.bytes_read;
  to.decompression_time += from.decompression_time;
  from = {};
}

LAKEKIT_INLINE Lanes::Lanes(const Plan& plan, Planner& planner, ScanMetrics& metrics)
    : plan_(plan),
      planner_(planner),
      metrics_(metrics),
      column_lanes_(static_cast<size_t>(std::min<uint64_t>(plan.outputs.size(), uint64_t{8} * plan.resources.threads))),
      idle_readers_(2 * column_lanes_ + 1),
      idle_slices_(2 * column_lanes_ + 1),
      scratch_(std::min<size_t>(plan.resources.threads, 256)),
      tasks_(plan.resources) {}

LAKEKIT_INLINE bool Lanes::has_room_for_job() const {
  if (jobs_.empty()) return true;
  uint64_t live_lanes = 0;
  uint64_t bytes = 0;
  for (const Job& job : jobs_) {
    for (const Lane& lane : job.lanes) live_lanes += !lane.ended;
    bytes += job.unit.working_bytes;
  }
  const uint64_t wanted = uint64_t{2} * plan_.resources.threads;
  // The next job is taken to need what the last one does.
  return live_lanes < wanted && jobs_.size() < wanted &&
         bytes + jobs_.back().unit.working_bytes <= memory_share(size_t{1} << 30, 4);
}

LAKEKIT_INLINE void Lanes::add_jobs() {
  while (!planned_all_ && has_room_for_job()) {
    auto unit = planner_.next(metrics_);
    planned_all_ = !unit || !*unit;
    if (!unit) {
      jobs_.push_back({.failure = std::move(unit).error()});
    } else if (*unit) {
      add_lanes(jobs_.emplace_back(Job{.unit = std::move(**unit)}));
    }
  }
}

LAKEKIT_INLINE void Lanes::add_lanes(Job& job) {
  const Unit& unit = job.unit;
  const uint64_t jobs_at_once = uint64_t{2} * plan_.resources.threads;
  const uint64_t queue_bytes = std::min<uint64_t>(16 << 20, memory_share(size_t{1} << 30, 8) / jobs_at_once);
  uint64_t queue_batches = std::max<uint64_t>(queue_bytes / unit.batch_bytes, 2);
  const bool large = unit.ranges.back().end > batches_per_task * unit.batch_rows;
  // Each lane must run the filter itself, which pays only if it is the smaller part and no other row group can be read.
  const bool shares_filter = unit.filtered && jobs_.size() == 1 &&
                             unit.bound->file->metadata().row_groups.size() == 1 &&
                             2 * plan_.filter.columns().size() < plan_.outputs.size();
  const bool by_column = (!unit.filtered || shares_filter) && large && column_lanes_ > 1;
  if (by_column) queue_batches = std::min(queue_batches, 2 * batches_per_task);
  job.queue_rows = queue_batches * unit.batch_rows;
  job.task_rows = std::min(queue_batches / 2, batches_per_task) * unit.batch_rows;
  const size_t most_lanes = !by_column ? 1 : shares_filter ? plan_.resources.threads : column_lanes_;
  job.lanes.resize(std::min(most_lanes, std::max<size_t>(column_lanes_, 1)));
  for (size_t i = 0; i < job.lanes.size(); ++i) {
    Lane& lane = job.lanes[i];
    lane.kind = !by_column ? column_lanes_ : shares_filter ? column_lanes_ + 1 + i : i;
    if (auto& idle = idle_readers_[lane.kind]; !idle.empty()) {
      lane.reader = std::move(idle.back());
      idle.pop_back();
    } else {
      lane.reader = std::make_unique<GroupReader>(plan_, i, job.lanes.size());
    }
  }
}

LAKEKIT_INLINE Status Lanes::run(const Unit& unit, Lane& lane, uint64_t rows) {
  if (!std::exchange(lane.opened, true)) LAKEKIT_CHECK(lane.reader->open(unit));
  for (uint64_t done = 0; done < rows; done += lane.fresh.back().weight) {
    if (lane.blank.empty()) lane.blank.emplace_back();
    LAKEKIT_TRY(const bool filled, lane.reader->next(lane.blank.front()));
    lane.exhausted = !filled;
    if (!filled) break;
    lane.fresh.splice(lane.fresh.end(), lane.blank, lane.blank.begin());
  }
  return {};
}

// There are many more lanes than threads, and memory that has just been used is still in the cache.
LAKEKIT_INLINE Status Lanes::run_with_shared_scratch(const Job& job, Lane& lane) {
  for (SharedScratch& shared : scratch_) {
    if (shared.taken.exchange(true, std::memory_order_acquire)) continue;
    std::swap(shared.memory, lane.reader->scratch());
    Status outcome = run(job.unit, lane, job.task_rows);
    std::swap(shared.memory, lane.reader->scratch());
    shared.taken.store(false, std::memory_order_release);
    return outcome;
  }
  return run(job.unit, lane, job.task_rows);
}

LAKEKIT_INLINE void Lanes::start_task(const Job& job, Lane& lane) {
  std::list<Slice>& idle = idle_slices_[lane.kind];
  while (lane.blank.size() < batches_per_task && !idle.empty()) lane.blank.splice(lane.blank.end(), idle, idle.begin());
  lane.running = true;
  running_.push_back(&lane);
  tasks_.add([this, &job, &lane] { return run_with_shared_scratch(job, lane); });
}

LAKEKIT_INLINE void Lanes::start_tasks() {
  for (Job& job : jobs_) {
    for (Lane& lane : job.lanes) {
      if (!lane.running && !lane.ended && lane.ready_rows + job.task_rows <= job.queue_rows) start_task(job, lane);
    }
  }
}

LAKEKIT_INLINE void Lanes::collect_task() {
  Lane& lane = *running_.front();
  running_.pop_front();
  lane.outcome = tasks_.wait_oldest();
  lane.running = false;
  lane.ended = lane.exhausted || !lane.outcome;
  for (const Slice& slice : lane.fresh) lane.ready_rows += slice.weight;
  lane.ready.splice(lane.ready.end(), lane.fresh);
  move_page_counts(lane.reader->metrics(), metrics_);
  if (!lane.ended) return;
  idle_slices_[lane.kind].splice(idle_slices_[lane.kind].end(), lane.blank);
  // Under a memory limit, the pages that an idle reader holds would be missed.
  if (!plan_.resources.memory) idle_readers_[lane.kind].push_back(std::move(lane.reader));
  lane.reader = nullptr;
}

// Swaps columns, so that those the caller has finished with go back to be refilled. The shortest slice sets the length.
LAKEKIT_INLINE Status Lanes::take_slices(Job& job, Slice& out) {
  out.columns.resize(plan_.outputs.size());
  out.rows = SIZE_MAX;
  for (const Lane& lane : job.lanes) out.rows = std::min(out.rows, lane.ready.front().rows);
  for (size_t first = 0; first < job.lanes.size(); ++first) {
    Lane& lane = job.lanes[first];
    Slice& front = lane.ready.front();
    out.first_row = std::exchange(front.first_row, front.first_row + out.rows);
    front.rows -= out.rows;
    for (size_t i = 0; i < front.columns.size(); ++i) {
      Column& taken = out.columns[first + i * job.lanes.size()];
      std::swap(front.columns[i], taken);
      if (front.rows == 0) continue;
      LAKEKIT_TRY(front.columns[i], slice(taken, out.rows, front.rows));
      LAKEKIT_TRY(taken, slice(taken, 0, out.rows));
    }
    if (front.rows != 0) continue;
    lane.ready_rows -= front.weight;
    std::list<Slice>& idle = idle_slices_[lane.kind];
    idle.splice(idle.begin(), lane.ready, lane.ready.begin());
  }
  return {};
}

LAKEKIT_INLINE Result<const Unit*> Lanes::next(Slice& out) {
  while (true) {
    add_jobs();
    if (jobs_.empty()) return nullptr;
    start_tasks();
    Job& job = jobs_.front();
    if (!job.failure) return job.failure.error();
    const auto empty =
        std::find_if(job.lanes.begin(), job.lanes.end(), [](const Lane& lane) { return lane.ready.empty(); });
    if (empty == job.lanes.end()) {
      LAKEKIT_CHECK(take_slices(job, out));
      return &job.unit;
    }
    if (!empty->outcome) return empty->outcome.error();
    if (std::all_of(job.lanes.begin(), job.lanes.end(), [](const Lane& lane) { return lane.ended; })) {
      jobs_.pop_front();
    } else {
      collect_task();
    }
  }
}

}  // namespace lakekit::detail::pq_read
