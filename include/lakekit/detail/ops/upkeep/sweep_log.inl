// Checkpoints on request, and log clean-up.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"

namespace lakekit {
namespace detail::upkeep {

class LogSweep {
 public:
  LogSweep(const Snapshot& snapshot, Durability durability, bool dry_run)
      : snapshot_(snapshot), table_(snapshot.state().location), durability_(durability), dry_run_(dry_run) {}

  Result<Swept> run(Timestamp cutoff) {
    LAKEKIT_TRY(const Version expired, last_expired(cutoff));
    // `sync` starts from the version before the first that it has not shipped.
    const Version limit = std::min(expired, first_unshipped(snapshot_) - 1);
    if (limit < 0) return swept_;
    const ListOptions up_to_limit = {.before = delta::log_name(limit + 1, ""), .details = false};
    LAKEKIT_TRY(files_, table_.storage->list(table_.log_folder(), up_to_limit));
    listing_ = delta::sort_log_files(files_);
    const Version kept = sound_checkpoint_by(limit);
    if (kept < 0) return swept_;
    LAKEKIT_CHECK(checkpoint_savepoints(kept));
    // An `Appender` reads no checkpoint, and another engine's may come without a version checksum.
    LAKEKIT_TRY(const auto summary, delta::read_version_checksum(table_, kept));
    if (!summary && !dry_run_) LAKEKIT_CHECK(snapshot::write_version_checksum(snapshot_, durability_));
    // Whoever wrote the checkpoint may not have lived to sync its name.
    if (!dry_run_ && durability_ == Durability::full) LAKEKIT_CHECK(table_.storage->sync_folder(table_.log_folder()));
    for (const FileInfo& file : files_) {
      const std::optional<delta::LogName> name = delta::parse_log_name(file.name);
      if (!name || name->version > (name->kind == Kind::compaction ? kept : kept - 1)) continue;
      if (name->kind == Kind::compaction && name->last_version > kept &&
          listing_.run_start(name->last_version) > kept + 1) {
        continue;  // it stands in for commits that are gone
      }
      if (name->kind != Kind::checkpoint || !savepoints_.contains(name->version)) LAKEKIT_CHECK(remove(file.name));
    }
    LAKEKIT_CHECK(remove_sidecars(kept));
    return std::move(swept_);
  }

 private:
  using Kind = delta::LogName::Kind;

  /// A commit dated in the future was written under a wrong clock, and expires with the next one that does.
  Result<Version> last_expired(Timestamp cutoff) const {
    if (cutoff == distant_future) return snapshot_.version();
    const Timestamp now = table_.storage->now();
    Version expired = -1;
    LAKEKIT_TRY(const Version oldest, delta::commit_after_gap(table_, -1, snapshot_.version()));
    for (Version version = oldest; version <= snapshot_.version(); ++version) {
      LAKEKIT_TRY(const std::optional<FileInfo> file, table_.storage->stat(table_.commit_path(version)));
      if (!file || file->modified > now) continue;
      if (file->modified > cutoff) break;
      expired = version;
    }
    return expired;
  }

  /// -1 if there is none that would let anything go.
  Version sound_checkpoint_by(Version limit) const {
    for (auto at = listing_.checkpoints.rbegin(); at != listing_.checkpoints.rend(); ++at) {
      if (at->version > limit) continue;
      const bool older_commits = !listing_.commits.empty() && listing_.commits[0] < at->version;
      if (!older_commits && at + 1 == listing_.checkpoints.rend()) break;
      if (snapshot::check_checkpoint(table_, *at)) return at->version;
    }
    return -1;
  }

  Status checkpoint_savepoints(Version kept) {
    for (const delta::Anchor& savepoint : delta::anchors_of(snapshot_.state(), delta::savepoint_anchor)) {
      if (!savepoints_.insert(savepoint.version).second || savepoint.version >= kept || dry_run_) continue;
      bool has_checkpoint = false;
      for (const delta::CheckpointFiles& checkpoint : listing_.checkpoints) {
        if (checkpoint.version != savepoint.version || has_checkpoint) continue;
        has_checkpoint = static_cast<bool>(snapshot::check_checkpoint(table_, checkpoint));
      }
      if (has_checkpoint) continue;
      LAKEKIT_TRY(const Snapshot saved,
                  snapshot::load_snapshot(table_, snapshot_.state().resources, savepoint.version));
      LAKEKIT_CHECK(snapshot::write_checkpoint(saved, table_.storage->now(), durability_));
    }
    return {};
  }

  Status remove_sidecars(Version kept) {
    LAKEKIT_TRY(const std::vector<FileInfo> sidecars, table_.storage->list(table_.log_file("_sidecars")));
    if (sidecars.empty()) return {};
    std::set<std::string> needed;
    LAKEKIT_TRY(const delta::LogListing whole_log, delta::list_log(table_));
    for (const delta::CheckpointFiles& checkpoint : whole_log.checkpoints) {
      if (checkpoint.version < kept && !savepoints_.contains(checkpoint.version)) continue;
      const Result<std::vector<std::string>> names = snapshot::read_sidecar_names(table_, checkpoint);
      if (!names) return {};  // then nobody knows which are needed
      needed.insert(names->begin(), names->end());
    }
    const Timestamp settled = table_.storage->now() - std::chrono::days(1);  // a checkpoint may be under way
    for (const FileInfo& file : sidecars) {
      if (!needed.contains(file.name) && file.modified < settled) LAKEKIT_CHECK(remove("_sidecars/" + file.name));
    }
    return {};
  }

  Status remove(const std::string& name) {
    LAKEKIT_TRY(const std::optional<FileInfo> file, table_.storage->stat(table_.log_file(name)));
    if (!file) return {};
    if (!dry_run_) LAKEKIT_CHECK(table_.storage->remove(table_.log_file(name)));
    swept_.count(*file);
    return {};
  }

  const Snapshot& snapshot_;
  const delta::TableLocation& table_;
  Durability durability_;
  bool dry_run_;
  std::vector<FileInfo> files_;  // only those of the expired versions
  delta::LogListing listing_;
  std::set<Version> savepoints_;
  Swept swept_;
};

LAKEKIT_INLINE Result<Swept> sweep_log(const Snapshot& snapshot, Timestamp cutoff, Durability durability,
                                       bool dry_run) {
  if (!snapshot.state().definition->settings.log_cleanup || cutoff == distant_past) return Swept{};
  return LogSweep(snapshot, durability, dry_run).run(cutoff);
}

LAKEKIT_INLINE Result<uint64_t> checkpoint_and_index(const Snapshot& snapshot, Timestamp now, Durability durability,
                                                     bool skip_vacuumed) {
  LAKEKIT_TRY(const uint64_t rows, snapshot::write_checkpoint(snapshot, now, durability, skip_vacuumed));
  (void)index::keep_up(snapshot, durability);  // the log alone gives every answer
  return rows;
}

}  // namespace detail::upkeep

LAKEKIT_INLINE Result<CheckpointReport> checkpoint(Table& table) {
  const TableOptions& options = table.options();
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const Snapshot snapshot, detail::upkeep::writable_snapshot(table));
  LAKEKIT_CHECK(detail::upkeep::checkpoint_and_index(snapshot, options.storage->now(), options.durability));
  const Timestamp cutoff = options.storage->now() - snapshot.state().definition->settings.log_retention;
  LAKEKIT_TRY(const auto swept, detail::upkeep::sweep_log(snapshot, cutoff, options.durability));
  return CheckpointReport{snapshot.version(), swept.files};
}

}  // namespace lakekit
