// Writing and checking version checksums.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/version_checksum.hpp"
#include "lakekit/detail/delta/schema/features.hpp"

namespace lakekit::detail::delta {

inline constexpr std::string_view checksum_opening = R"({"lakekitXxh3":")";

inline std::string checksum_path(const TableLocation& table, Version version) {
  return table.log_file(log_name(version, ".crc"));
}

LAKEKIT_INLINE Status write_version_checksum(const LogHead& head, const FileTotals& totals, Durability durability) {
  const Definition& table = *head.definition;
  std::string text;
  json::Writer writer(text);
  writer.begin_object().key("tableSizeBytes").integer(static_cast<int64_t>(totals.bytes));
  writer.key("numFiles").integer(static_cast<int64_t>(totals.files));
  writer.key("numMetadata").integer(1).key("numProtocol").integer(1);
  if (table.settings.in_commit_timestamps) writer.key("inCommitTimestampOpt").integer(head.timestamp);
  if (totals.deletion_vectors != 0) {
    writer.key("numDeletedRecordsOpt").integer(static_cast<int64_t>(totals.deleted_rows));
    writer.key("numDeletionVectorsOpt").integer(static_cast<int64_t>(totals.deletion_vectors));
  }
  write_action(writer.key("metadata"), table.metadata);
  write_action(writer.key("protocol"), table.protocol);
  writer.key("setTransactions").begin_array();
  for (const auto& entry : *head.transactions) write_action(writer, entry.second);
  writer.end_array().key("domainMetadata").begin_array();
  for (const auto& entry : *head.domains) write_action(writer, entry.second);
  writer.end_array().end_object();
  text = begin_sealed(checksum_opening).append(text, 1).append(1, '\n');
  seal(checksum_opening, text);
  Status written =
      head.location.storage->put_if_absent(checksum_path(head.location, head.version), as_bytes(text), durability);
  return !written && written.error().code() == Errc::already_exists ? Status() : written;
}

LAKEKIT_INLINE Status check_version_checksum(const LogHead& head, const FileTotals& totals) {
  const std::string path = checksum_path(head.location, head.version);
  const Result<Buffer> bytes = head.location.storage->read(path);
  if (!bytes) return bytes.error().code() == Errc::not_found ? Status() : bytes.error();
  const Result<json::Node> stored = json::parse(bytes->text());
  if (!stored) return stored.error().at(path);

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
  if (id.has_value() && id.text != head.definition->metadata.id) {
    return fail(Errc::corrupt, path, ": it describes another table");
  }
  if (has_broken_seal(checksum_opening, bytes->text())) return fail(Errc::corrupt, path, ": it is torn or damaged");
  return {};
}

LAKEKIT_INLINE Result<std::optional<VersionSummary>> read_version_checksum(const TableLocation& table, Version version,
                                                                           bool forgiving) {
  Result<Buffer> bytes = table.storage->read(checksum_path(table, version));
  if (!bytes && bytes.error().code() != Errc::not_found) return bytes.error();
  if (!bytes) return std::nullopt;
  if (has_broken_seal(checksum_opening, bytes->text())) {
    std::string text(bytes->text());
    if (!forgiving || !undo_flipped_bit(checksum_opening, text)) return std::nullopt;
    LAKEKIT_TRY(*bytes, Buffer::copy_of(as_bytes(text)));
  }

  VersionSummary summary;
  Actions& actions = summary.actions;
  FileTotals& totals = summary.totals;
  json::Reader reader(bytes->text());
  const auto read_list = [&](Label action) {
    if (reader.peek() != json::Kind::array) return reader.skip(), false;
    for (reader.enter_array(); reader.next_element();) read_action(reader, action, actions);
    return true;
  };
  bool has_transactions = false;
  bool has_domains = false;
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    uint64_t* count = key == "numFiles"                ? &totals.files
                      : key == "tableSizeBytes"        ? &totals.bytes
                      : key == "numDeletionVectorsOpt" ? &totals.deletion_vectors
                      : key == "numDeletedRecordsOpt"  ? &totals.deleted_rows
                                                       : nullptr;
    if (count && reader.peek() == json::Kind::number) {
      *count = static_cast<uint64_t>(reader.integer());
    } else if (key == "setTransactions") {
      has_transactions = read_list("txn");
    } else if (key == "domainMetadata") {
      has_domains = read_list("domainMetadata");
    } else if (key == "metadata" || key == "protocol") {
      read_action(reader, key == "metadata" ? "metaData" : "protocol", actions);
    } else {
      reader.skip();
    }
  }
  if (reader.failed() || !actions.protocol || !actions.metadata || !has_transactions) return std::nullopt;
  if (!has_domains && has_feature(*actions.protocol, "domainMetadata")) return std::nullopt;
  return summary;
}

}  // namespace lakekit::detail::delta
