// One run of a table's upkeep policy.
#pragma once

#include <vector>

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

/// A live file, and when its newest row was written.
struct DatedFile {
  delta::AddFile add = {};
  int64_t written = 0;
};

/// Use it during a `Turn`. Each step starts from the table's newest version.
class PolicyRun {
 public:
  /// `pending` is about to be committed, so its files stay.
  static Result<PolicyRun> start(Table& table, txn::UpkeepState& state, bool dry_run = false,
                                 const Actions* pending = nullptr);

  /// Every step, in order. The first failure is returned, but does not stop the steps that free space.
  Status run_all(bool always_checkpoint);
  Status checkpoint_if(bool forced);
  Status clean_log();
  /// Frees what the policy allows until the folder holds at most `target` bytes. It may fall short.
  Status shrink_to(uint64_t target, bool disk_full);
  /// Frees some space on a disk that has none.
  Status relieve_disk();
  /// Lists the folder, and sets `report.folder_bytes`.
  Status measure();

  UpkeepReport report;

 private:
  PolicyRun(Table& table, txn::UpkeepState& state, const Snapshot& snapshot, bool dry_run, const Actions* pending);

  const delta::TableSettings& settings() const { return definition_->settings; }
  const delta::UpkeepSettings& policy() const { return settings().upkeep; }
  Timestamp ago(Duration age);
  Status commit(const std::function<Status(txn::Staging&)>& step);
  void count_deleted(const VacuumReport& swept);

  Status anchor_clock();
  Status sweep(bool under_pressure, bool give_up_history);
  Status thin_checkpoints(const Snapshot& snapshot);
  Status drop_history();
  Result<std::vector<DatedFile>> unpinned_files(const Snapshot& snapshot) const;
  Status stage_drop(txn::Staging& staging, std::span<const delta::AddFile> files, const char* reason);
  Status drop_expired(size_t most_files);
  Status drop_oldest(uint64_t bytes, size_t most_files);
  Status give_up_unshipped(uint64_t bytes, size_t most_files);
  Status compact();
  Status stage_compaction(txn::Staging& staging);

  Table& table_;
  txn::UpkeepState& state_;
  delta::TableLocation location_;
  std::shared_ptr<const delta::Definition> definition_;
  bool dry_run_;
  const Actions* pending_;
  TrustedClock clock_;
  std::vector<FileInfo> listing_;
};

/// The file that holds space for the commit that frees a full disk. `_` hides it from every engine.
inline constexpr std::string_view reserve_name = "_lakekit_reserve";
/// Writes it unless it is there.
Status keep_reserve(const Table& table, const delta::UpkeepSettings& policy);

/// How far below the cap to go once it is reached, so that making room is rare.
constexpr uint64_t level_under(uint64_t cap) {
  return cap - cap / 8;
}

}  // namespace lakekit::detail::upkeep
