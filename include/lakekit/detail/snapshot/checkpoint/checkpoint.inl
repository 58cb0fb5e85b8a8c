// Writing checkpoints.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/delta/log/version_checksum.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/snapshot/checkpoint/column_json.hpp"

namespace lakekit::detail::snapshot {

LAKEKIT_INLINE bool checkpoint_due(const Snapshot& snapshot, Version last_version, uint64_t last_rows) {
  constexpr uint64_t least_distance = 100;
  constexpr uint64_t rows_per_commit = 32;  // about the bytes that a commit writes anyway
  const SnapshotState& state = snapshot.state();
  const auto distance = static_cast<Version>(std::max(least_distance, last_rows / rows_per_commit));
  return state.version - std::max<Version>(last_version, 0) >=
         state.definition->settings.checkpoint_interval.value_or(distance);
}

/// The fields of `minValues`, or with `counts` of `nullCount`, for leaves that share their first `depth` names.
inline std::vector<Field> statistics_fields(std::span<const delta::StatisticsLeaf> leaves, size_t depth, bool counts) {
  std::vector<Field> fields;
  while (!leaves.empty()) {
    const delta::StatisticsLeaf& leaf = leaves[0];
    size_t run = 1;
    while (run < leaves.size() && leaves[run].path[depth] == leaf.path[depth]) ++run;
    const Type& type = leaf.type;
    if (leaf.path.size() > depth + 1) {
      std::vector<Field> inner = statistics_fields(leaves.first(run), depth + 1, counts);
      if (!inner.empty()) fields.push_back({leaf.names[depth], Type::structure(std::move(inner))});
    } else if (counts || type.is_numeric() || type.is_timestamp() || type.id() == TypeId::date ||
               type.id() == TypeId::string) {
      fields.push_back({leaf.names[depth], counts ? Type(TypeId::int64) : type});
    }
    leaves = leaves.subspan(run);
  }
  return fields;
}

inline Type parsed_statistics_type(const delta::Definition& table) {
  const std::vector<delta::StatisticsLeaf> leaves = delta::statistics_leaves(table);
  std::vector<Field> fields{{"numRecords", TypeId::int64}};
  for (const std::string_view name : {"minValues", "maxValues", "nullCount"}) {
    std::vector<Field> inner = statistics_fields(leaves, 0, name == "nullCount");
    if (!inner.empty()) fields.push_back({std::string(name), Type::structure(std::move(inner))});
  }
  fields.push_back({"tightBounds", TypeId::boolean});
  return Type::structure(std::move(fields));
}

inline Type stored_add_type(const delta::Definition& table) {
  if (!table.settings.checkpoint_stats_as_struct) return add_type();
  std::vector<Field> fields(add_type().fields().begin(), add_type().fields().end());
  fields.push_back({"stats_parsed", parsed_statistics_type(table)});
  std::vector<Field> partitions;
  for (const size_t index : table.partition_fields) {
    partitions.push_back({table.physical[index].name, table.physical[index].type});
  }
  if (!partitions.empty()) fields.push_back({"partitionValues_parsed", Type::structure(std::move(partitions))});
  return Type::structure(std::move(fields));
}

inline Result<Schema> checkpoint_schema(const delta::Definition& table) {
  const std::string text = concat(
      "remove struct<path: string, deletionTimestamp: bigint, dataChange: boolean, extendedFileMetadata: boolean, "
      "partitionValues: map<string, string>, size: bigint, deletionVector: ",
      add_type().fields()[AddField::deletion_vector].type.to_string(),
      ", baseRowId: bigint, defaultRowCommitVersion: bigint>, "
      "metaData struct<id: string, name: string, description: string, format: struct<provider: string, "
      "options: map<string, string>>, schemaString: string, partitionColumns: array<string>, createdTime: bigint, "
      "configuration: map<string, string>>, "
      "protocol struct<minReaderVersion: int, minWriterVersion: int, readerFeatures: array<string>, "
      "writerFeatures: array<string>>, "
      "txn struct<appId: string, version: bigint, lastUpdated: bigint>, "
      "domainMetadata struct<domain: string, configuration: string, removed: boolean>",
      delta::has_feature(table.protocol, "v2Checkpoint")
          ? ", checkpointMetadata struct<version: bigint, tags: map<string, string>>, "
            "sidecar struct<path: string, sizeInBytes: bigint, modificationTime: bigint, tags: map<string, string>>"
          : "");
  LAKEKIT_TRY(const Schema others, Schema::parse(text));
  std::vector<Field> fields{{"add", stored_add_type(table)}};
  fields.insert(fields.end(), others.fields().begin(), others.fields().end());
  return Schema(std::move(fields));
}

class CheckpointWriter {
 public:
  CheckpointWriter(const delta::Definition& table, const Schema& schema, ParquetWriter& file)
      : table_(table), file_(file), others_(schema) {}

  template <class Action>
  Status put(std::string_view name, const Action& action) {
    line_.clear();
    delta::append_action(line_, name, action);
    return put_json(line_);
  }

  /// An action as a commit would hold it.
  Status put_json(std::string_view line) {
    LAKEKIT_TRY(const json::Node action, json::parse(line));
    const Schema& schema = others_.schema();
    for (size_t i = 0; i < schema.size(); ++i) append_node(others_.column(i), action[schema[i].name]);
    return others_.size() < 1024 ? Status() : flush();
  }

  Status flush() {
    if (others_.size() == 0) return {};
    LAKEKIT_TRY(const Batch batch, others_.finish());
    return file_.write(batch);
  }

  Status put_adds(Column adds) {
    const Schema& schema = others_.schema();
    Batch batch{schema, {}, adds.length};
    LAKEKIT_TRY(adds.children[AddField::data_change], repeat(Value(false), adds.length));
    if (table_.settings.checkpoint_stats_as_struct) LAKEKIT_CHECK(add_parsed_fields(adds, schema[0].type));
    if (!table_.settings.checkpoint_stats_as_json && table_.settings.checkpoint_stats_as_struct) {
      LAKEKIT_TRY(adds.children[AddField::stats], repeat(Value::null(TypeId::string), adds.length));
    }
    batch.columns.push_back(std::move(adds));
    for (const Field& field : schema.fields().subspan(1)) {
      LAKEKIT_TRY(Column nulls, repeat(Value::null(field.type), batch.rows));
      batch.columns.push_back(std::move(nulls));
    }
    return file_.write(batch);
  }

 private:
  static Status add_parsed_fields(Column& adds, const Type& type) {
    const std::span<const Field> extra = type.fields().subspan(adds.children.size());
    const Column stats = adds.children[AddField::stats];
    ColumnBuilder parsed(extra[0].type);
    for (size_t row = 0; row < adds.length; ++row) {
      const Result<json::Node> node = json::parse(stats.is_null(row) ? "null" : stats.bytes_at(row));
      node ? append_node(parsed, *node) : parsed.append_nulls();
    }
    LAKEKIT_TRY(adds.children.emplace_back(), parsed.finish());
    if (extra.size() > 1) {
      Column partitions{extra[1].type, adds.length};
      for (const Field& field : extra[1].type.fields()) {
        LAKEKIT_TRY(partitions.children.emplace_back(),
                    parse_partition_column(adds.children[AddField::partition_values], field));
      }
      adds.children.push_back(std::move(partitions));
    }
    adds.type = type;
    return {};
  }

  const delta::Definition& table_;
  ParquetWriter& file_;
  BatchBuilder others_;
  std::string line_;
};

inline Status put_table_state(CheckpointWriter& writer, const SnapshotState& state, Timestamp now) {
  const delta::Definition& table = *state.definition;
  if (delta::has_feature(table.protocol, "v2Checkpoint")) {
    LAKEKIT_CHECK(writer.put_json(concat(R"({"checkpointMetadata":{"version":)", state.version, "}}")));
  }
  LAKEKIT_CHECK(writer.put("protocol", table.protocol));
  LAKEKIT_CHECK(writer.put("metaData", table.metadata));
  const std::optional<Duration> retention = table.settings.transaction_retention;
  for (const auto& [app, transaction] : *state.transactions) {
    const bool expired =
        retention && transaction.last_updated && delta::from_millis(*transaction.last_updated) < now - *retention;
    if (!expired) LAKEKIT_CHECK(writer.put("txn", transaction));
  }
  for (const auto& [name, domain] : *state.domains) LAKEKIT_CHECK(writer.put("domainMetadata", domain));
  return writer.flush();
}

inline bool is_vacuumed(const delta::TableLocation& table, const delta::RemoveFile& remove) {
  const Result<std::string> path = delta::resolve_path(table, remove.path);
  if (!path || remove.deletion_vector) return false;
  const Result<std::optional<FileInfo>> file = table.storage->stat(*path);
  return file && !file->has_value();
}

inline Status put_files(CheckpointWriter& writer, const Snapshot& snapshot, Timestamp now, bool skip_vacuumed) {
  for (const FileList::Segment& segment : snapshot.state().files.segments()) {
    LAKEKIT_TRY(Column adds, segment.live_adds());
    LAKEKIT_CHECK(writer.put_adds(std::move(adds)));
  }
  const int64_t expiry = delta::to_millis(now - snapshot.state().definition->settings.deleted_file_retention);
  LAKEKIT_CHECK(for_each_tombstone(snapshot, [&](delta::RemoveFile remove) {
    if (skip_vacuumed && is_vacuumed(snapshot.state().location, remove)) return Status();
    remove.data_change = false;
    return remove.deletion_timestamp.value_or(0) < expiry ? Status() : writer.put("remove", remove);
  }));
  return writer.flush();
}

inline Result<ParquetFileSummary> write_checkpoint_file(const Snapshot& snapshot, Timestamp now, Durability durability,
                                                        bool skip_vacuumed) {
  const SnapshotState& state = snapshot.state();
  const std::string path = state.location.log_file(delta::log_name(state.version, ".checkpoint.parquet"));
  LAKEKIT_TRY(const Schema schema, checkpoint_schema(*state.definition));
  LAKEKIT_TRY(const auto file, state.location.storage->create(path, Placement::replace, durability));
  // The writer holds a row group, so small ones spare an appender's memory; but each costs a remote reader a request.
  const uint64_t group_rows = std::clamp<uint64_t>(state.files.totals().files / 8, 1024, 4 * chunk_files);
  const ParquetWriteOptions options{.compression = delta::compression_of(*state.definition),
                                    .row_group_rows = static_cast<size_t>(group_rows),
                                    .page_bytes = 128 << 10,
                                    .page_index = false,
                                    .encodings = {{"add.path", ParquetEncoding::plain},
                                                  {"add.stats", ParquetEncoding::plain},
                                                  {"remove.path", ParquetEncoding::plain}}};
  LAKEKIT_TRY(ParquetWriter parquet,
              ParquetWriter::create([&](Bytes bytes) { return file->append(bytes); }, schema, options));
  CheckpointWriter writer(*state.definition, schema, parquet);
  LAKEKIT_CHECK(put_table_state(writer, state, now));
  LAKEKIT_CHECK(put_files(writer, snapshot, now, skip_vacuumed));
  LAKEKIT_TRY(ParquetFileSummary summary, parquet.finish());
  LAKEKIT_CHECK(file->close());
  return summary;
}

LAKEKIT_INLINE Status write_version_checksum(const Snapshot& snapshot, Durability durability) {
  const SnapshotState& state = snapshot.state();
  if (state.timestamp == 0 && state.definition->settings.in_commit_timestamps) return {};
  return delta::write_version_checksum(state, state.files.totals(), durability);
}

LAKEKIT_INLINE Result<uint64_t> write_checkpoint(const Snapshot& snapshot, Timestamp now, Durability durability,
                                                 bool skip_vacuumed) {
  const SnapshotState& state = snapshot.state();
  const delta::TableLocation& table = state.location;
  const BudgetScope scope(state.resources.memory);
  // First, since the commits before a checkpoint may be cleaned away, and an `Appender` then starts from this.
  LAKEKIT_CHECK(write_version_checksum(snapshot, durability));
  LAKEKIT_TRY(const ParquetFileSummary summary, write_checkpoint_file(snapshot, now, durability, skip_vacuumed));

  LAKEKIT_TRY(const delta::LogListing newer, delta::list_log(table, state.version + 1));
  if (!newer.checkpoints.empty()) return summary.rows;
  const std::string hint =
      concat("{\"version\":", state.version, ",\"size\":", summary.rows, ",\"sizeInBytes\":", summary.bytes,
             ",\"numOfAddFiles\":", state.files.totals().files, "}\n");
  LAKEKIT_CHECK(table.storage->replace(table.log_file("_last_checkpoint"), as_bytes(hint), durability));
  return summary.rows;
}

}  // namespace lakekit::detail::snapshot
