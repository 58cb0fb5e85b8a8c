// Upkeep and sync beside a logger, with nobody watching.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lakekit/api/ops/sync.hpp"
#include "lakekit/api/table/table.hpp"

namespace lakekit {
namespace detail::caretaking {
class Rounds;
}

/// What a `Caretaker` does besides the table's upkeep policy.
struct CaretakerOptions {
  TableOptions table = {};   ///< The storage, the memory limit and `on_health`, which is called on its threads.
  std::string ship_to = {};  ///< The table that `sync` ships to. Empty: none.
  SyncOptions sync = {};     ///< `follow` and `stop` are ignored.
  /// The rows of this long become one file in the target. After a failure it tries again within a minute.
  Duration ship_every = std::chrono::minutes(5);
  Duration backlog_after = std::chrono::hours(1);  ///< A backlog is reported once shipping has failed for this long.
};

/// Keeps a table in order while others write to it: checkpoints, the upkeep policy, the mending of damage, and sync.
/// Whatever fails is reported as a health event and tried again.
///
///     auto caretaker = Caretaker::start("readings", {.ship_to = "s3://lake/readings"});
class Caretaker {
 public:
  /// Works in the background until it is destroyed: one thread for upkeep and one for sync, so that a slow link does
  /// not hold up the size cap. The table need not exist yet.
  static Result<Caretaker> start(std::string_view path, const CaretakerOptions& options = {});
  /// Starts no thread, and works only when it is called.
  static Result<Caretaker> open(std::string_view path, const CaretakerOptions& options = {});

  Caretaker(Caretaker&& other) noexcept;
  Caretaker& operator=(Caretaker&& other) noexcept;
  /// Waits for the step that is under way. A shipment is broken off, and the next one goes on from there.
  ~Caretaker();

  /// Does what is due, on this thread. When nothing is, it costs a few system calls.
  Status run_due();
  /// Ships what has been committed, due or not, as before a shutdown.
  Status ship_now();

 private:
  explicit Caretaker(std::unique_ptr<detail::caretaking::Rounds> rounds);
  std::unique_ptr<detail::caretaking::Rounds> rounds_;
};

}  // namespace lakekit
