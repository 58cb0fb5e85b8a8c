// One run of a table's upkeep policy.
#pragma once

#include <vector>

#include "lakekit/detail/ops/upkeep/backlog.hpp"
#include "lakekit/detail/ops/upkeep/clock.hpp"
#include "lakekit/detail/ops/upkeep/schedule.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::upkeep {

/// Holds `txn::UpkeepState::running` while it lives, unless someone else does.
class Turn {
 public:
  explicit Turn(txn::UpkeepState& state) : state_(state), taken_(!state.running.exchange(true)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (taken_) state_.running = false;
  }

  explicit operator bool() const { return taken_; }

 private:
  txn::UpkeepState& state_;
  bool taken_;
};

/// `bytes`, rounded up to whole blocks of the disk.
uint64_t in_blocks(int64_t bytes, const txn::UpkeepState& state);

/// What a commit adds to the folder and takes out of the table, in whole blocks.
struct Growth {
  Growth(const Actions& actions, const txn::UpkeepState& state);

  uint64_t files = 0;
  uint64_t log = 0;
  uint64_t removed = 0;
};

/// Use it during a `Turn`. Each step starts from the table's newest version.
class PolicyRun {
 public:
  /// `pending` is about to be committed, so its files stay.
  static Result<PolicyRun> start(Table& table, txn::UpkeepState& state, bool dry_run = false,
                                 const Actions* pending = nullptr);

  /// Every step, in order. The first failure is returned, but does not stop the steps that free space. Unless it is
  /// `thorough`, it checkpoints and lists the folder only if enough has changed.
  Status run_all(bool thorough);
  Status checkpoint_if(bool forced);
  Status clean_log();
  /// Packs runs of at least `least_files` small files.
  Status compact(size_t least_files, bool only_unshipped);
  /// Makes room if the folder and the pending commit come near the size cap. It may fall short.
  Status keep_under_cap();
  /// Frees some space on a disk that has none.
  Status relieve_disk();
  /// Lists the folder, deletes nothing, and sets `report.folder_bytes`.
  Status measure();

  UpkeepReport report;

 private:
  PolicyRun(Table& table, txn::UpkeepState& state, const Snapshot& snapshot, bool dry_run, const Actions* pending);

  const delta::TableSettings& settings() const { return definition_->settings; }
  const delta::UpkeepSettings& policy() const { return settings().upkeep; }
  Timestamp ago(Duration age);
  Status commit(const std::function<Status(txn::Staging&)>& step);
  void tell(HealthKind kind, std::string message, uint64_t rows = 0) const;
  /// The folder has changed by `bytes` without a commit.
  void account(int64_t bytes);
  Result<Backlogs*> backlogs(const Snapshot& snapshot);
  /// What the folder will hold once the files that were spared for readers are gone.
  uint64_t staying_bytes() const { return report.folder_bytes - std::min(report.folder_bytes, state_.spared_bytes); }

  Status watch_clock();
  Status sweep(SweepRule rule);
  Status sweep_expired(bool under_pressure);
  Status sweep_removed(Timestamp removed_before);
  Status sweep_log_before(Timestamp cutoff);
  Status clear_set_aside(uint64_t most_bytes);
  Status drop_log();
  Status shrink_to(uint64_t target, uint64_t limit, bool disk_full);

  Result<std::vector<delta::AddFile>> unsaved_files(const Snapshot& snapshot) const;
  Status drop(const char* reason, const std::function<Result<std::vector<delta::AddFile>>(const Snapshot&)>& choose);
  Status drop_expired(size_t most_files);
  Status drop_oldest(uint64_t bytes, size_t most_files);
  Status restate_backlog(bool for_room);
  Status give_up_unshipped(uint64_t bytes, size_t most_files);

  Table& table_;
  txn::UpkeepState& state_;
  delta::TableLocation location_;
  std::shared_ptr<const delta::Definition> definition_;
  bool dry_run_;
  const Actions* pending_;
  TrustedClock clock_;
  std::vector<uint64_t> suspects_;  // of the runs before this one
};

/// Takes a file whose bytes are damaged out of the table, in a commit of its own, and returns its rows. Nothing happens
/// if it is not live. `path` is as in the log.
Result<uint64_t> take_out_damaged(Table& table, std::string_view path);

/// Refuses a memory limit under which the policy could not compact the table.
Status check_upkeep_memory(const Table& table, const delta::Definition& definition);

/// The file that holds space for the commit that frees a full disk. `_` hides it from every engine.
inline constexpr std::string_view reserve_name = "_lakekit_reserve";
/// Writes it unless it is there. Returns the bytes that it wrote.
Result<uint64_t> keep_reserve(const Table& table, const delta::UpkeepSettings& policy);

/// Where damaged files are kept for a person to look at.
inline constexpr std::string_view set_aside_folder = "_set_aside";

/// How far below the cap to go once it is reached, so that making room is rare.
constexpr uint64_t level_under(uint64_t cap) {
  return cap - cap / 8;
}

/// The size of the folder at which room is made. Data is dropped short of the cap, so that its files can stay a while
/// for the scans that are under way.
inline uint64_t crowded_at(const delta::UpkeepSettings& policy, const txn::UpkeepState& state) {
  const uint64_t cap = policy.max_size.value_or(UINT64_MAX);
  return policy.drop_at_cap ? cap - cap / 16 + std::min(state.spared_bytes, cap / 16) : cap;
}

}  // namespace lakekit::detail::upkeep
