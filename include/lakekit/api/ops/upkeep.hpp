// Keeping a table small and quick to open: checkpoints, vacuum, and the upkeep policy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What `checkpoint` did.
struct CheckpointReport {
  Version version = -1;            ///< The version that the checkpoint holds.
  uint64_t log_files_deleted = 0;  ///< Past `delta.logRetentionDuration`.
};

/// Writes a checkpoint and a version checksum of the newest version, then deletes the log files that have expired.
Result<CheckpointReport> checkpoint(Table& table);

/// What `vacuum` keeps.
struct VacuumOptions {
  /// The files of the versions that were current within this time. Default: `delta.deletedFileRetentionDuration`.
  std::optional<Duration> retain = std::nullopt;
  bool force = false;  ///< Allows a `retain` below the table's.
  /// A file that no commit names may be a write in flight, and is kept at least this long whatever `retain` is.
  Duration grace = std::chrono::hours(1);
  bool dry_run = false;  ///< Only report.
};

/// What `vacuum` deleted.
struct VacuumReport {
  std::vector<std::string> files = {};  ///< Relative to the table's folder.
  uint64_t bytes = 0;
};

/// Deletes the data files that no retained version, savepoint or unfinished `sync` needs, and the leavings of failed
/// writes. It commits nothing, so it works on a full disk.
Result<VacuumReport> vacuum(Table& table, const VacuumOptions& options = {});

/// Options of `run_upkeep`.
struct UpkeepOptions {
  bool dry_run = false;  ///< Only report what the first round of each step would do.
  /// Do just what a writer would do after a commit now, which is mostly nothing. Cheap enough to call every second.
  bool only_if_due = false;
};

/// What a run of the upkeep policy did.
struct UpkeepReport {
  Version version = -1;                    ///< The table's, afterwards.
  bool has_policy = false;                 ///< If false, nothing was done.
  bool clock_jumped = false;               ///< The clock is distrusted, so something was not expired by age.
  bool checkpointed = false;               ///< A checkpoint was written.
  uint64_t files_dropped = 0;              ///< Taken out of the table with their rows, by age or for room.
  uint64_t rows_dropped = 0;               ///< In those files, as far as statistics tell.
  uint64_t unshipped_commits_dropped = 0;  ///< Given up before `sync` had sent them.
  uint64_t files_compacted = 0;            ///< Rewritten into larger ones.
  uint64_t files_deleted = 0;              ///< Data and log files.
  uint64_t bytes_deleted = 0;              ///< In those files.
  uint64_t folder_bytes = 0;               ///< The disk space of all that is left in the table's folder.
};

/// Flushes the journals that have no owner, and runs the policy in the table's `lakekit.upkeep` properties once.
/// A `Table` also runs the policy after its own commits, now and then, and a `Caretaker` does in the background.
Result<UpkeepReport> run_upkeep(Table& table, const UpkeepOptions& options = {});

}  // namespace lakekit
