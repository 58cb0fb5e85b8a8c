// The work of a `Caretaker`.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "lakekit/api/ops/caretaker.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"

namespace lakekit::detail::caretaking {

/// Opens the table. A caretaker stands below the handle, so it is given this.
using Opener = Result<Table> (*)(std::string_view path, const TableOptions& options);

/// Upkeep and shipping may each run on a thread of their own. Both report what fails, and return it too.
class Rounds {
 public:
  Rounds(delta::TableLocation location, CaretakerOptions options, Opener open);
  Rounds(const Rounds&) = delete;
  Rounds& operator=(const Rounds&) = delete;
  /// Ends the threads.
  ~Rounds();

  Status start_threads();
  Status tend();
  Status ship(bool only_if_due);

 private:
  Timestamp now() const { return location_.storage->now(); }
  /// True if `period` has passed since `last`, or the clock has gone back by as much.
  bool has_passed(const std::optional<Timestamp>& last, Duration period) const;
  void report(HealthKind kind, std::string message) const;
  bool waits_unstopped();

  // With `tending_` held.
  /// False while there is no table.
  Result<bool> reach_table();
  Status mending(const std::function<Status()>& step);
  Result<bool> mend_log(bool only_recent);
  Status take_out_missing_files();
  Status keep_checksum();
  Status patrol();
  Status tend_table();

  Status ship_once();

  const delta::TableLocation location_;
  CaretakerOptions options_;
  const Opener open_;

  Mutex tending_;
  std::optional<Table> table_;
  std::optional<Timestamp> patrolled_;
  std::optional<Timestamp> tending_failed_;

  Mutex shipping_;  // taken before `tending_`
  std::optional<Timestamp> shipped_;
  std::optional<Timestamp> failing_since_;
  std::optional<Timestamp> backlog_reported_;

  std::atomic<bool> stop_ = false;
  Mutex stopping_;
  Condition stopped_;
  std::vector<WorkerThread> threads_;
};

}  // namespace lakekit::detail::caretaking
