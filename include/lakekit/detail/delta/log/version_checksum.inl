// Writing and checking version checksums.
#pragma once

#include "lakekit/codec/json/node.hpp"
#include "lakekit/core/config.hpp"
#include "lakekit/log/action_json.hpp"
#include "lakekit/log/listing.hpp"
#include "lakekit/log/version_checksum.hpp"

namespace lakekit::detail::delta {

inline std::string checksum_path(const SnapshotState& state) {
  return state.location.log_file(log_name(state.version, ".crc"));
}

LAKEKIT_INLINE Status write_version_checksum(const Snapshot& snapshot, Durability durability) {
  const SnapshotState& state = snapshot.state();
  const TableDefinition& table = *state.definition;
  const FileTotals totals = state.files.totals();
  std::string text;
  json::Writer writer(text);
  writer.begin_object().key("tableSizeBytes").integer(static_cast<int64_t>(totals.bytes));
  writer.key("numFiles").integer(static_cast<int64_t>(totals.files));
  writer.key("numMetadata").integer(1).key("numProtocol").integer(1);
  if (table.settings.in_commit_timestamps) writer.key("inCommitTimestampOpt").integer(state.timestamp);
  if (totals.deletion_vectors != 0) {
    writer.key("numDeletedRecordsOpt").integer(static_cast<int64_t>(totals.deleted_rows));
    writer.key("numDeletionVectorsOpt").integer(static_cast<int64_t>(totals.deletion_vectors));
  }
  write_action(writer.key("metadata"), table.metadata);
  write_action(writer.key("protocol"), table.protocol);
  writer.end_object();
  text += '\n';
  Status written = state.location.storage->put_if_absent(checksum_path(state), as_bytes(text), durability);
  return !written && written.error().code() == Errc::already_exists ? Status() : written;
}

LAKEKIT_INLINE Status check_version_checksum(const Snapshot& snapshot) {
  const SnapshotState& state = snapshot.state();
  const std::string path = checksum_path(state);
  const Result<Buffer> bytes = state.location.storage->read(path);
  if (!bytes) return bytes.error().code() == Errc::not_found ? Status() : bytes.error();
  const Result<json::Node> stored = json::parse(bytes->text());
  if (!stored) return stored.error().at(path);

  const FileTotals totals = state.files.totals();
  const std::pair<const char*, uint64_t> counts[] = {{"numFiles", totals.files},
                                                     {"tableSizeBytes", totals.bytes},
                                                     {"numDeletedRecordsOpt", totals.deleted_rows},
                                                     {"numDeletionVectorsOpt", totals.deletion_vectors}};
  for (const auto& [name, replayed] : counts) {
    const json::Node& claimed = (*stored)[name];
    if (!claimed.has_value() || claimed.integer() == static_cast<int64_t>(replayed)) continue;
    return fail(Errc::corrupt, path, ": ", name, " is ", claimed.text, ", and the log gives ", replayed);
  }
  const json::Node& id = (*stored)["metadata"]["id"];
  if (id.has_value() && id.text != state.definition->metadata.id) {
    return fail(Errc::corrupt, path, ": it describes another table");
  }
  return {};
}

}  // namespace lakekit::detail::delta
