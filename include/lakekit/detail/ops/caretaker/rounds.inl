// Tending and shipping a table with nobody watching.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/ops/caretaker/rounds.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/ops/verify/salvage.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"

namespace lakekit::detail::caretaking {

/// How soon a failure is tried again, and how often the log is looked over.
inline constexpr Duration round_time = std::chrono::minutes(1);

LAKEKIT_INLINE Rounds::Rounds(delta::TableLocation location, CaretakerOptions options, Opener open)
    : location_(std::move(location)), options_(std::move(options)), open_(open) {
  options_.table.storage = location_.storage;
  options_.table.allow_missing = true;
  options_.table.inline_upkeep = false;
  options_.sync.follow = false;
  options_.sync.skip_lost = true;
  options_.sync.stop = &stop_;
}

LAKEKIT_INLINE Rounds::~Rounds() {
  {
    const LockGuard lock(stopping_);
    stop_ = true;
  }
  stopped_.notify_all();
  for (WorkerThread& thread : threads_) thread.join();
}

LAKEKIT_INLINE bool Rounds::waits_unstopped() {
  UniqueLock lock(stopping_);
  return !stopped_.wait_for(lock, std::chrono::seconds(1), [&] { return stop_.load(); });
}

LAKEKIT_INLINE Status Rounds::start_threads() {
  if constexpr (!LAKEKIT_WITH_THREADS) {
    return fail(Errc::unsupported, location_.path, ": this build has no threads; use Caretaker::open and run_due");
  }
  const auto tend_on = [](void* rounds) -> void* {
    auto& self = *static_cast<Rounds*>(rounds);
    do (void)self.tend();
    while (self.waits_unstopped());
    return nullptr;
  };
  const auto ship_on = [](void* rounds) -> void* {
    auto& self = *static_cast<Rounds*>(rounds);
    do (void)self.ship(true);
    while (self.waits_unstopped());
    return nullptr;
  };
  for (void* (*entry)(void*) : {+tend_on, +ship_on}) {
    if (entry == ship_on && options_.ship_to.empty()) continue;
    std::optional<WorkerThread> thread = WorkerThread::start(entry, this);
    if (!thread) return fail(Errc::out_of_memory, location_.path, ": the system has no thread for its caretaker");
    threads_.push_back(std::move(*thread));
  }
  return {};
}

LAKEKIT_INLINE bool Rounds::has_passed(const std::optional<Timestamp>& last, Duration period) const {
  return !last || std::chrono::abs(now() - *last) >= period;
}

LAKEKIT_INLINE void Rounds::report(HealthKind kind, std::string message) const {
  delta::report_health(location_, options_.table.on_health, {.kind = kind, .message = std::move(message)});
}

LAKEKIT_INLINE Result<bool> Rounds::reach_table() {
  if (table_) return true;
  LAKEKIT_TRY(Table table, open_(location_.path, options_.table));
  const Result<Snapshot> snapshot = table.snapshot();
  if (!snapshot) return false;
  delta::report_unknown_properties(location_, options_.table.on_health, snapshot->properties());
  table_ = std::move(table);
  return true;
}

/// True if it changed something.
LAKEKIT_INLINE Result<bool> Rounds::mend_log(bool only_recent) {
  const verifying::SalvageOptions salvage = {
      .only_recent = only_recent, .unattended = true, .durability = options_.table.durability};
  LAKEKIT_TRY(const std::vector<verifying::Salvaged> mended, verifying::salvage_log(location_, salvage));
  bool exact = true;
  for (const verifying::Salvaged& file : mended) {
    exact = exact && file.exact;
    delta::report_health(location_, options_.table.on_health,
                         {.kind = HealthKind::damage,
                          .path = file.path,
                          .message = concat(file.fault.problem, "; upkeep ", file.fault.remedy)});
  }
  if (exact) return !mended.empty();
  table_.reset();  // it may have read the commit before the damage, and must see what every other reader will
  LAKEKIT_TRY(const bool exists, reach_table());
  if (exists) LAKEKIT_CHECK(take_out_missing_files());
  return true;
}

/// A salvaged commit may name a file wrongly, or may have lost its removal.
LAKEKIT_INLINE Status Rounds::take_out_missing_files() {
  LAKEKIT_TRY(const Snapshot snapshot, table_->snapshot());
  return snapshot.state().files.for_each([&](const delta::AddFile& add) -> Status {
    Status present = verifying::check_present(location_, add);
    if (present || !verifying::is_damage(present.error())) return present;
    LAKEKIT_TRY(const uint64_t rows, upkeep::take_out_damaged(*table_, add.path));
    delta::report_health(location_, options_.table.on_health,
                         {.kind = HealthKind::damage,
                          .path = location_.file(add.path),
                          .message = present.error().message() + "; it was taken out of the table",
                          .rows = rows});
    return {};
  });
}

/// Runs `step`, and once more if it met damage in the log that could be mended.
LAKEKIT_INLINE Status Rounds::mending(const std::function<Status()>& step) {
  Status done = step();
  if (done || !verifying::is_damage(done.error())) return done;
  LAKEKIT_TRY(const bool mended, mend_log(false));
  return mended ? step() : done;
}

/// An `Appender` starts from a version checksum at or after the newest checkpoint.
LAKEKIT_INLINE Status Rounds::keep_checksum() {
  LAKEKIT_TRY(const Snapshot snapshot, table_->refresh());
  const Version checkpoint = delta::read_checkpoint_hint(location_).version;
  if (checkpoint < 0 || checkpoint > snapshot.version()) return {};
  for (Version version = checkpoint; version <= snapshot.version(); ++version) {
    LAKEKIT_TRY(const auto summary, delta::read_version_checksum(location_, version));
    if (summary) return {};
    const std::string path = location_.log_file(delta::log_name(version, ".crc"));
    LAKEKIT_TRY(const auto damaged, location_.storage->stat(path));
    if (!damaged) continue;
    LAKEKIT_CHECK(location_.storage->remove(path));
    report(HealthKind::damage, concat("version checksum ", version, " was of no use and is replaced; nothing is lost"));
  }
  return snapshot::write_version_checksum(snapshot, options_.table.durability);
}

/// A writer that is held up by a damaged commit makes nothing due, so the recent commits are read again now and then.
LAKEKIT_INLINE Status Rounds::patrol() {
  if (!has_passed(patrolled_, round_time)) return {};
  patrolled_ = now();
  LAKEKIT_CHECK(mend_log(true));
  if (!table_) return {};
  LAKEKIT_CHECK(keep_checksum());
  // A journal that cannot be flushed must not hold up the policy.
  if (const Result<size_t> flushed = flush_journals(*table_); !flushed) {
    report(HealthKind::failed_upkeep, flushed.error().message());
  }
  return {};
}

LAKEKIT_INLINE Status Rounds::tend_table() {
  LAKEKIT_TRY(const bool exists, reach_table());
  if (!exists) return {};
  LAKEKIT_CHECK(patrol());
  if (!table_) return {};
  const Result<UpkeepReport> done = run_upkeep(*table_, {.only_if_due = true});
  if (done && done->files_deleted == 0) return {};
  const Status spared = verifying::keep_spare_checkpoint(location_, options_.table.durability);
  return done ? spared : done.error();
}

LAKEKIT_INLINE Status Rounds::tend() {
  const LockGuard lock(tending_);
  const BudgetScope budget(options_.table.resources.memory);
  if (!has_passed(tending_failed_, round_time)) return {};
  Status done = mending([&] { return tend_table(); });
  tending_failed_.reset();
  if (done || done.error().code() == Errc::conflict) return done;
  tending_failed_ = now();
  report(HealthKind::failed_upkeep, done.error().message());
  return done;
}

LAKEKIT_INLINE Status Rounds::ship_once() {
  std::optional<Table> source;
  {
    const LockGuard lock(tending_);
    LAKEKIT_CHECK(mending([&]() -> Status {
      LAKEKIT_CHECK(reach_table());
      return {};
    }));
    if (!table_) return {};
    // In an outage the policy packs them, less often. What keeps them from being packed shows there too.
    if (!failing_since_) (void)upkeep::pack_unshipped(*table_);
    source = table_;
  }
  shipped_ = now();
  LAKEKIT_CHECK(sync(*source, options_.ship_to, options_.sync));
  options_.sync.reset = false;
  return {};
}

LAKEKIT_INLINE Status Rounds::ship(bool only_if_due) {
  const LockGuard lock(shipping_);
  const BudgetScope budget(options_.table.resources.memory);
  const Duration period = failing_since_ ? std::min(options_.ship_every, round_time) : options_.ship_every;
  if (options_.ship_to.empty() || (only_if_due && !has_passed(shipped_, period))) return {};
  Status done = ship_once();
  if (!done && verifying::is_damage(done.error())) {
    UniqueLock tending(tending_);
    const Result<bool> mended = mend_log(false);
    tending.unlock();
    if (mended && *mended) done = ship_once();
  }
  if (done || stop_) {
    failing_since_ = backlog_reported_ = std::nullopt;
    return done;
  }
  shipped_ = now();
  if (!failing_since_) failing_since_ = now();
  // A link that is down is no news. A target that refuses is.
  const Errc code = done.error().code();
  const bool may_pass = code == Errc::io || code == Errc::conflict || code == Errc::outcome_unknown;
  const bool overdue = !may_pass || has_passed(failing_since_, options_.backlog_after);
  if (overdue && has_passed(backlog_reported_, options_.backlog_after)) {
    backlog_reported_ = now();
    report(HealthKind::backlog, concat("rows are waiting to be shipped: ", done.error().message()));
  }
  return done;
}

}  // namespace lakekit::detail::caretaking
