// Replaying the log into snapshots.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"

namespace lakekit::detail::snapshot {

/// A snapshot in the making. File actions wait until there are enough to be worth a pass over the file list.
class Replay {
 public:
  explicit Replay(SnapshotState start) : state(std::move(start)) {}

  Status add_files(delta::Actions actions) {
    actions.info.reset();
    waiting_files_ += actions.adds.size() + actions.removes.size() + 1;
    waiting_.push_back(std::move(actions));
    constexpr size_t bytes_per_file = 2048;
    return waiting_files_ < memory_share(size_t{4} << 20, 16) / bytes_per_file ? Status() : flush();
  }

  /// False if there is no next commit.
  Result<bool> read_next() {
    const delta::TableLocation& table = state.location;
    uint64_t hash = 0;
    Result<delta::Actions> actions = delta::read_actions(*table.storage, table.commit_path(state.version + 1), &hash);
    if (!actions) return actions.error().code() == Errc::not_found ? Result<bool>(false) : actions.error();
    head.take_commit(*actions, hash);
    LAKEKIT_CHECK(add_files(*std::move(actions)));
    return true;
  }

  Result<Snapshot> finish() {
    LAKEKIT_CHECK(flush());
    LAKEKIT_CHECK(head.finish());
    return Snapshot(std::make_shared<const SnapshotState>(std::move(state)));
  }

  SnapshotState state;
  delta::HeadUpdate head{state};

 private:
  Status flush() {
    std::vector<const delta::Actions*> commits;
    for (const delta::Actions& actions : waiting_) commits.push_back(&actions);
    LAKEKIT_CHECK(state.files.apply(commits));
    waiting_.clear();
    waiting_files_ = 0;
    return {};
  }

  std::vector<delta::Actions> waiting_;
  size_t waiting_files_ = 0;
};

/// Loads one version from one listing of the log.
class Loader {
 public:
  Loader(const SnapshotState& empty, const delta::LogListing& listing, Version target)
      : table_(empty.location), listing_(listing), target_(target), replay_(empty) {}

  Result<Snapshot> load(bool use_index) {
    if (!use_index || !start_from_index()) LAKEKIT_CHECK(start_from_checkpoint());
    SnapshotState& state = replay_.state;
    bool at_commit = false;
    while (state.version < target_) {
      LAKEKIT_TRY(const bool compacted, take_compaction());
      at_commit = !compacted;
      if (compacted) continue;
      LAKEKIT_TRY(const bool found, replay_.read_next());
      if (!found) return missing_commit(state.version + 1);
    }
    if (!at_commit) {
      LAKEKIT_TRY(const delta::CommitHead head, delta::read_commit_head(table_, target_));
      state.commit_hash = head.fingerprint;
      state.timestamp = head.timestamp;
    }
    return replay_.finish();
  }

 private:
  bool start_from_index() {
    Version checkpoint = -1;
    for (const delta::CheckpointFiles& files : listing_.checkpoints) {
      if (files.version <= target_) checkpoint = files.version;
    }
    std::optional<SnapshotState> indexed = index::load_state(table_, std::max<Version>(checkpoint, 0), target_);
    // The index stands in only for a log that could be replayed.
    if (!indexed || listing_.run_start(indexed->version) > checkpoint + 1) return false;
    indexed->resources = replay_.state.resources;
    indexed->checkpoint_version = checkpoint;
    replay_.state = *std::move(indexed);
    return true;
  }

  Status start_from_checkpoint() {
    for (auto checkpoint = listing_.checkpoints.rbegin(); checkpoint != listing_.checkpoints.rend(); ++checkpoint) {
      if (checkpoint->version > target_) continue;
      Result<CheckpointContent> content = read_checkpoint(table_, *checkpoint);
      if (content) {
        replay_.head.take(content->actions);
        replay_.state.files = std::move(content->files);
        replay_.state.version = replay_.state.checkpoint_version = checkpoint->version;
        break;
      }
      if (content.error().code() == Errc::out_of_memory) return content.error();
      if (!checkpoint_fault_) checkpoint_fault_ = content.error();
    }
    return {};
  }

  /// Compacted logs carry no checksum, so they only stand in for commits that are gone.
  Result<bool> take_compaction() {
    const Version next = replay_.state.version + 1;
    const delta::Compaction* longest = nullptr;
    for (const delta::Compaction& compaction : listing_.compactions) {
      if (compaction.first == next && compaction.last <= target_) longest = &compaction;
    }
    if (!longest || listing_.run_start(longest->last) <= next) return false;
    const std::string name = delta::log_name(next, '.' + delta::log_name(longest->last, ".compacted.json"));
    LAKEKIT_TRY(delta::Actions actions, delta::read_actions(*table_.storage, table_.log_file(name)));
    replay_.head.take(actions);
    LAKEKIT_CHECK(replay_.add_files(std::move(actions)));
    replay_.state.version = longest->last;
    return true;
  }

  Error missing_commit(Version version) const {
    if (checkpoint_fault_) return *checkpoint_fault_;
    for (const delta::CheckpointFiles& checkpoint : listing_.checkpoints) {
      const bool cleaned = version == 0 || !listing_.has_commit(version - 1) || !listing_.has_commit(target_);
      if (checkpoint.version <= target_ || !cleaned) continue;
      return fail(Errc::not_found, table_.path, ": version ", target_,
                  " has been cleaned out of the log; the next that opens is ", checkpoint.version);
    }
    return fail(Errc::corrupt, table_.commit_path(version), ": version ", version,
                " is missing from the log; run `lakekit verify` for a remedy");
  }

  const delta::TableLocation& table_;
  const delta::LogListing& listing_;
  Version target_;
  Replay replay_;
  std::optional<Error> checkpoint_fault_;  // of the newest that was passed over
};

LAKEKIT_INLINE Snapshot empty_snapshot(delta::TableLocation location, Resources resources) {
  return Snapshot(std::make_shared<const SnapshotState>(SnapshotState{{std::move(location)}, std::move(resources)}));
}

inline Result<Snapshot> load_listed(const SnapshotState& empty, const delta::LogListing& listing,
                                    std::optional<Version> version, bool use_index) {
  const std::string& path = empty.location.path;
  const Version latest = listing.latest();
  if (latest < 0) return fail(Errc::not_found, path, ": there is no Delta table here: _delta_log holds no commit");
  if (version && (*version < 0 || *version > latest)) {
    return fail(Errc::not_found, path, ": there is no version ", *version, "; the latest is ", latest);
  }
  return Loader(empty, listing, version.value_or(latest)).load(use_index);
}

LAKEKIT_INLINE Result<Snapshot> load_snapshot(const delta::TableLocation& location, const Resources& resources,
                                              std::optional<Version> version, bool use_index) {
  const BudgetScope scope(resources.memory);
  const SnapshotState empty{{location}, resources};
  const Version hint = delta::read_checkpoint_hint(location).version;
  if (hint > 0 && hint <= version.value_or(hint)) {
    LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(location, hint));
    // Whatever goes wrong, the whole log knows better: the hint may be stale, or clean-up may be under way.
    if (!listing.checkpoints.empty()) {
      if (Result<Snapshot> snapshot = load_listed(empty, listing, version, use_index)) return snapshot;
    }
  }
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(location));
  return load_listed(empty, listing, version, use_index);
}

LAKEKIT_INLINE Result<Snapshot> refresh_snapshot(const Snapshot& base) {
  const SnapshotState& state = base.state();
  const BudgetScope scope(state.resources.memory);
  Replay replay(state);
  for (bool found = state.version >= 0; found;) {
    LAKEKIT_TRY(found, replay.read_next());
  }
  // Clean-up goes oldest first, so if the old commit is still there, the one that was not found is not yet written.
  LAKEKIT_TRY(const bool anchored, delta::is_anchored(state));
  if (!anchored) return load_snapshot(state.location, state.resources);
  return replay.state.version == state.version ? base : replay.finish();
}

LAKEKIT_INLINE Result<Snapshot> advance(const Snapshot& base, const delta::Actions& actions, std::string_view encoded) {
  const BudgetScope scope(base.state().resources.memory);
  Replay replay(base.state());
  replay.head.take_commit(actions, delta::commit_fingerprint(as_bytes(encoded)));
  const delta::Actions* const commit = &actions;
  LAKEKIT_CHECK(replay.state.files.apply({&commit, 1}));
  return replay.finish();
}

}  // namespace lakekit::detail::snapshot
