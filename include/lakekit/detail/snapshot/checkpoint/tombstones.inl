// Gathering tombstones.
#pragma once

#include <set>

#include "lakekit/core/config.hpp"
#include "lakekit/log/commit_file.hpp"
#include "lakekit/log/tombstones.hpp"

namespace lakekit::detail::delta {

/// The newest checkpoint up to `version` whose tombstones can be read to the end.
inline std::optional<CheckpointFiles> sound_checkpoint(const TableLocation& table, LogListing listing,
                                                       Version version) {
  for (; !listing.checkpoints.empty(); listing.checkpoints.pop_back()) {
    const CheckpointFiles& checkpoint = listing.checkpoints.back();
    if (checkpoint.version > version) continue;
    if (read_checkpoint_removes(table, checkpoint, [](const RemoveFile&) { return Status(); })) return checkpoint;
  }
  return std::nullopt;
}

LAKEKIT_INLINE Status for_each_tombstone(const Snapshot& snapshot, const RemoveVisitor& visit) {
  const SnapshotState& state = snapshot.state();
  const TableLocation& table = state.location;
  std::optional<CheckpointFiles> checkpoint;
  for (const Version first : {read_checkpoint_hint(table).version, Version{0}}) {
    if (checkpoint || first < 0) continue;
    LAKEKIT_TRY(LogListing listing, list_log(table, first));
    checkpoint = sound_checkpoint(table, std::move(listing), state.version);
  }

  std::set<std::string> settled;  // logical files whose latest action has been seen
  for (Version version = state.version; version > (checkpoint ? checkpoint->version : -1); --version) {
    LAKEKIT_TRY(Actions actions, read_commit(table, version));
    for (const AddFile& add : actions.adds) settled.insert(file_key(add));
    for (RemoveFile& remove : actions.removes) {
      if (!remove.deletion_timestamp) remove.deletion_timestamp = stated_time(actions);
      if (settled.insert(file_key(remove)).second) LAKEKIT_CHECK(visit(remove));
    }
  }
  if (!checkpoint) return {};
  return read_checkpoint_removes(table, *checkpoint, [&](const RemoveFile& remove) {
    return settled.contains(file_key(remove)) ? Status() : visit(remove);
  });
}

}  // namespace lakekit::detail::delta
