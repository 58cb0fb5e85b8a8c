// Shipping a table's commits to another table, exactly once.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What the target gets.
enum class SyncMode : uint8_t {
  append,  ///< Every appended row, for good, beside those of other sources. A source whose rows change is refused.
  mirror,  ///< The source's rows and schema, deletes included. Nobody else may change the target.
};

/// What a call of `sync` has done.
struct SyncReport {
  Version source_version = -1;   ///< The target has the source up to here.
  Version target_version = -1;   ///< The target's newest version.
  uint64_t commits = 0;          ///< Made in the target.
  uint64_t files = 0;            ///< Sent.
  uint64_t bytes = 0;            ///< In those files.
  uint64_t skipped_commits = 0;  ///< Passed over because of `SyncOptions::skip_changes`.
  uint64_t lost_commits = 0;     ///< Gone from the source, whole or in part, before they were shipped.
  /// Files of the source whose checksums failed. What was intact in them was shipped, and nothing else.
  std::vector<std::string> damaged_files = {};
};

/// Options of `sync`. Memory and threads are those of the source table.
struct SyncOptions {
  SyncMode mode = SyncMode::append;            ///< Every run to one target needs the same.
  std::shared_ptr<Storage> storage = nullptr;  ///< The target's. Null: chosen by its path.
  uint64_t bandwidth = 0;                      ///< Bytes a second; 0 is no limit.
  /// Tells apart sources that are copies of one table, such as devices made from one image.
  std::string name = {};
  bool skip_changes = false;  ///< In append mode, pass over commits that change rows, in place of refusing.
  bool reset = false;         ///< In mirror mode, overwrite a target that has diverged or holds another table.
  /// Commit nothing to the source. Its vacuum and log clean-up then do not spare what is still to be sent.
  bool read_only_source = false;

  /// Keep shipping new commits, and wait out failures of the network or the store, until `stop`.
  bool follow = false;
  const std::atomic<bool>* stop = nullptr;  ///< Once true, the call returns soon, with what it has done.
  std::function<void(const SyncReport&)> on_commit =
      nullptr;                                           ///< Called with the totals after each commit to the target.
  std::function<void(const Error&)> on_retry = nullptr;  ///< Called with each failure that `follow` waits out.
  bool skip_lost = false;  ///< In append mode, go on without files and commits that are gone, and report them.
};

/// Brings the table at `target`, which is created if it is missing, up to date with `source`. After any failure, run it
/// again: no row arrives twice, and no finished file is sent twice.
///
/// From the first call on, even one that cannot reach the target, `source` keeps what has not been shipped.
Result<SyncReport> sync(Table& source, std::string_view target, const SyncOptions& options = {});

/// What is waiting to be shipped.
struct SyncBacklog {
  Version source_version = -1;                            ///< The source's newest version.
  std::optional<Version> shipped_version = std::nullopt;  ///< Null before the first shipment.
  uint64_t commits = 0;                            ///< Of the source; the table as it stood at the start counts as one.
  uint64_t files = 0;                              ///< Data files to send.
  uint64_t bytes = 0;                              ///< In those files.
  std::optional<Timestamp> oldest = std::nullopt;  ///< When the oldest waiting file was written.
  bool target_reached = false;  ///< If not, the figures come from the source's own record, and may be too high.
};

/// Measures the backlog, and changes nothing.
Result<SyncBacklog> sync_backlog(const Table& source, std::string_view target, const SyncOptions& options = {});

/// Stops `source` from keeping anything for `target`, which is not contacted.
Status forget_sync_target(Table& source, std::string_view target, const SyncOptions& options = {});

}  // namespace lakekit
