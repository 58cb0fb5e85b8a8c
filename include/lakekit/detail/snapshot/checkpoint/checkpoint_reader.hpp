// Reading classic, multi-part and V2 checkpoints.
#pragma once

#include <functional>
#include <optional>

#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/snapshot/files/file_list.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

struct CheckpointContent {
  delta::Actions actions = {};  ///< All but the file actions.
  FileList files = {};
};

using RemoveVisitor = std::function<Status(const delta::RemoveFile&)>;

Result<CheckpointContent> read_checkpoint(const delta::TableLocation& table, const delta::CheckpointFiles& checkpoint);
/// Streams its tombstones.
Status read_checkpoint_removes(const delta::TableLocation& table, const delta::CheckpointFiles& checkpoint,
                               const RemoveVisitor& visit);
/// Decodes all of it, holding only a batch at a time.
Status check_checkpoint(const delta::TableLocation& table, const delta::CheckpointFiles& checkpoint);
/// The names of its files in `_delta_log/_sidecars`.
Result<std::vector<std::string>> read_sidecar_names(const delta::TableLocation& table,
                                                    const delta::CheckpointFiles& checkpoint);

/// Streams them from the newest sound checkpoint and the commits after it, each once. Some may have expired. One
/// without a deletion time gets its commit's.
Status for_each_tombstone(const Snapshot& snapshot, const RemoveVisitor& visit);

}  // namespace lakekit::detail::snapshot
