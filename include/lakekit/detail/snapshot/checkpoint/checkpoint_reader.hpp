// Reading classic, multi-part and V2 checkpoints.
#pragma once

#include <functional>
#include <optional>

#include "lakekit/log/file_list.hpp"
#include "lakekit/log/listing.hpp"

namespace lakekit::detail::delta {

struct CheckpointContent {
  Actions actions = {};  ///< All but the file actions.
  FileList files = {};
};

using RemoveVisitor = std::function<Status(const RemoveFile&)>;

Result<CheckpointContent> read_checkpoint(const TableLocation& table, const CheckpointFiles& checkpoint);
/// Streams its tombstones.
Status read_checkpoint_removes(const TableLocation& table, const CheckpointFiles& checkpoint,
                               const RemoveVisitor& visit);
/// Decodes all of it, holding only a batch at a time.
Status check_checkpoint(const TableLocation& table, const CheckpointFiles& checkpoint);
/// The names of its files in `_delta_log/_sidecars`.
Result<std::vector<std::string>> read_sidecar_names(const TableLocation& table, const CheckpointFiles& checkpoint);

/// What `_last_checkpoint` claims.
struct CheckpointHint {
  Version version = -1;  ///< -1 if the file is missing or unreadable.
  uint64_t rows = 0;
};
CheckpointHint read_checkpoint_hint(const TableLocation& table);

}  // namespace lakekit::detail::delta
