// Gathering tombstones.
#pragma once

#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"

namespace lakekit::detail::snapshot {

/// The newest checkpoint up to `version` whose tombstones can be read to the end.
inline std::optional<delta::CheckpointFiles> sound_checkpoint(const delta::TableLocation& table,
                                                              delta::LogListing listing, Version version) {
  for (; !listing.checkpoints.empty(); listing.checkpoints.pop_back()) {
    const delta::CheckpointFiles& checkpoint = listing.checkpoints.back();
    if (checkpoint.version > version) continue;
    if (read_checkpoint_removes(table, checkpoint, [](const delta::RemoveFile&) { return Status(); }))
      return checkpoint;
  }
  return std::nullopt;
}

LAKEKIT_INLINE Status for_each_tombstone(const Snapshot& snapshot, const RemoveVisitor& visit) {
  const SnapshotState& state = snapshot.state();
  const delta::TableLocation& table = state.location;
  std::optional<delta::CheckpointFiles> checkpoint;
  for (const Version first : {read_checkpoint_hint(table).version, Version{0}}) {
    if (checkpoint || first < 0) continue;
    LAKEKIT_TRY(delta::LogListing listing, delta::list_log(table, first));
    checkpoint = sound_checkpoint(table, std::move(listing), state.version);
  }

  std::set<std::string> settled;  // logical files whose latest action has been seen
  for (Version version = state.version; version > (checkpoint ? checkpoint->version : -1); --version) {
    LAKEKIT_TRY(delta::Actions actions, delta::read_commit(table, version));
    for (const delta::AddFile& add : actions.adds) settled.insert(delta::file_key(add));
    for (delta::RemoveFile& remove : actions.removes) {
      if (!remove.deletion_timestamp) remove.deletion_timestamp = delta::stated_time(actions);
      if (settled.insert(delta::file_key(remove)).second) LAKEKIT_CHECK(visit(remove));
    }
  }
  if (!checkpoint) return {};
  return read_checkpoint_removes(table, *checkpoint, [&](const delta::RemoveFile& remove) {
    return settled.contains(delta::file_key(remove)) ? Status() : visit(remove);
  });
}

}  // namespace lakekit::detail::snapshot
