// One commit: what history keeps of it, and all its actions.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/query/commit.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit {
namespace detail::snapshot {

/// Moves `actions.info` into a record.
inline Result<CommitRecord> take_record(const delta::TableLocation& table, Version version, delta::Actions& actions) {
  CommitRecord record{version, delta::stated_time(actions), std::move(actions.info).value_or(delta::CommitInfo{})};
  if (record.timestamp == 0) {
    LAKEKIT_TRY(const std::optional<FileInfo> file, table.storage->stat(table.commit_path(version)));
    if (file) record.timestamp = delta::to_millis(file->modified);
  }
  return record;
}

LAKEKIT_INLINE Result<CommitRecord> read_commit_record(const delta::TableLocation& table, Version version) {
  LAKEKIT_TRY(delta::Actions actions, delta::read_commit(table, version));
  return take_record(table, version, actions);
}

LAKEKIT_INLINE HistoryEntry entry_of(CommitRecord record) {
  delta::CommitInfo& info = record.info;
  return {record.version,
          delta::from_millis(record.timestamp),
          std::move(info.operation),
          std::move(info.parameters),
          std::move(info.metrics),
          std::move(info.engine)};
}

inline TableProtocol public_protocol(const delta::Protocol& protocol) {
  return {protocol.min_reader_version, protocol.min_writer_version, protocol.reader_features, protocol.writer_features};
}

inline CommitActions::File public_file(const delta::FileAction& action, std::optional<int64_t> millis) {
  CommitActions::File file{.path = percent_decode(action.path),
                           .partition_values = {action.partition_values.begin(), action.partition_values.end()},
                           .data_change = action.data_change,
                           .rows = delta::record_count(action.stats),
                           .statistics = action.stats};
  if (action.size >= 0) file.size = static_cast<uint64_t>(action.size);
  if (action.deletion_vector) file.deleted_rows = static_cast<uint64_t>(action.deletion_vector->cardinality);
  for (const auto& [name, value] : action.tags) file.tags[name] = value.value_or("");
  if (millis) file.time = delta::from_millis(*millis);
  return file;
}

inline Result<CommitActions::Metadata> public_metadata(const delta::Metadata& metadata) {
  LAKEKIT_TRY(Schema schema, delta::parse_schema(metadata.schema_string));
  return CommitActions::Metadata{metadata.id,       metadata.name.value_or(""), metadata.description.value_or(""),
                                 std::move(schema), metadata.partition_columns, metadata.configuration};
}

}  // namespace detail::snapshot

LAKEKIT_INLINE TableProtocol protocol_of(const Snapshot& snapshot) {
  return detail::snapshot::public_protocol(snapshot.state().definition->protocol);
}

LAKEKIT_INLINE Result<CommitActions> read_commit(const Snapshot& snapshot, Version version) {
  using namespace detail::snapshot;
  const detail::delta::TableLocation& table = snapshot.state().location;
  const Version newest = snapshot.state().version;
  if (version < 0 || version > newest) {
    return detail::fail(Errc::not_found, table.path, ": there is no version ", version, " up to ", newest);
  }
  const detail::BudgetScope scope(snapshot.state().resources.memory);
  LAKEKIT_TRY(detail::delta::Actions actions, detail::delta::read_commit(table, version));
  LAKEKIT_TRY(CommitRecord record, take_record(table, version, actions));
  CommitActions commit{.info = entry_of(std::move(record))};
  if (actions.protocol) commit.protocol = public_protocol(*actions.protocol);
  if (actions.metadata) {
    Result<CommitActions::Metadata> metadata = public_metadata(*actions.metadata);
    if (!metadata) return metadata.error().at(table.commit_path(version));
    commit.metadata = *std::move(metadata);
  }
  for (const auto& add : actions.adds) commit.added.push_back(public_file(add, add.modification_time));
  for (const auto& remove : actions.removes) commit.removed.push_back(public_file(remove, remove.deletion_timestamp));
  for (const auto& cdc : actions.cdcs) commit.change_files.push_back(public_file(cdc, std::nullopt));
  for (const auto& transaction : actions.transactions) commit.transactions[transaction.app_id] = transaction.version;
  for (const auto& domain : actions.domains) {
    commit.domains[domain.domain] = domain.removed ? std::nullopt : std::optional(domain.configuration);
  }
  return commit;
}

}  // namespace lakekit
