// Actions to JSON.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"

namespace lakekit::detail::delta {

inline void write_field(json::Writer& writer, Label key, const std::optional<int64_t>& number) {
  if (number) writer.key(key).integer(*number);
}

inline void write_unless_empty(json::Writer& writer, Label key, std::string_view text) {
  if (!text.empty()) writer.key(key).string(text);
}

inline void write_field(json::Writer& writer, Label key, const StringMap& map) {
  writer.key(key).begin_object();
  for (const auto& [name, value] : map) {
    writer.key(name);
    value ? writer.string(*value) : writer.null();
  }
  writer.end_object();
}

inline void write_field(json::Writer& writer, Label key, const Properties& properties) {
  writer.key(key).begin_object();
  for (const auto& [name, value] : properties) writer.key(name).string(value);
  writer.end_object();
}

inline void write_field(json::Writer& writer, Label key, const std::vector<std::string>& strings) {
  writer.key(key).begin_array();
  for (const std::string& text : strings) writer.string(text);
  writer.end_array();
}

/// Opens the object, and leaves it open.
inline void write_file_fields(json::Writer& writer, const FileAction& file, bool data_change) {
  writer.begin_object().key("path").string(file.path);
  if (file.size >= 0) {
    write_field(writer, "partitionValues", file.partition_values);
    writer.key("size").integer(file.size);
  }
  writer.key("dataChange").boolean(data_change);
  write_unless_empty(writer, "stats", file.stats);
  if (!file.tags.empty()) write_field(writer, "tags", file.tags);
  if (const std::optional<DeletionVector>& vector = file.deletion_vector) {
    writer.key("deletionVector").begin_object().key("storageType").string({&vector->storage_type, 1});
    writer.key("pathOrInlineDv").string(vector->path_or_inline);
    if (vector->offset) writer.key("offset").integer(*vector->offset);
    writer.key("sizeInBytes").integer(vector->size_in_bytes);
    writer.key("cardinality").integer(vector->cardinality).end_object();
  }
  write_field(writer, "baseRowId", file.base_row_id);
  write_field(writer, "defaultRowCommitVersion", file.default_row_commit_version);
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const AddFile& add) {
  write_file_fields(writer, add, add.data_change);
  writer.key("modificationTime").integer(add.modification_time);
  write_unless_empty(writer, "clusteringProvider", add.clustering_provider);
  writer.end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const RemoveFile& remove) {
  write_file_fields(writer, remove, remove.data_change);
  write_field(writer, "deletionTimestamp", remove.deletion_timestamp);
  writer.key("extendedFileMetadata").boolean(remove.size >= 0).end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const CdcFile& cdc) {
  write_file_fields(writer, cdc, false);
  writer.end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const Protocol& protocol) {
  writer.begin_object().key("minReaderVersion").integer(protocol.min_reader_version);
  writer.key("minWriterVersion").integer(protocol.min_writer_version);
  if (protocol.min_reader_version >= 3) write_field(writer, "readerFeatures", protocol.reader_features);
  if (protocol.min_writer_version >= 7) write_field(writer, "writerFeatures", protocol.writer_features);
  writer.end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const Metadata& metadata) {
  writer.begin_object().key("id").string(metadata.id);
  if (metadata.name) writer.key("name").string(*metadata.name);
  if (metadata.description) writer.key("description").string(*metadata.description);
  writer.key("format").begin_object().key("provider").string(metadata.provider);
  write_field(writer, "options", metadata.format_options);
  writer.end_object().key("schemaString").string(metadata.schema_string);
  write_field(writer, "partitionColumns", metadata.partition_columns);
  write_field(writer, "createdTime", metadata.created_time);
  write_field(writer, "configuration", metadata.configuration);
  writer.end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const SetTransaction& transaction) {
  writer.begin_object().key("appId").string(transaction.app_id).key("version").integer(transaction.version);
  write_field(writer, "lastUpdated", transaction.last_updated);
  writer.end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const DomainMetadata& domain) {
  writer.begin_object().key("domain").string(domain.domain).key("configuration").string(domain.configuration);
  writer.key("removed").boolean(domain.removed).end_object();
}

LAKEKIT_INLINE void write_action(json::Writer& writer, const CommitInfo& info) {
  writer.begin_object();
  write_field(writer, "inCommitTimestamp", info.in_commit_timestamp);
  write_field(writer, "timestamp", info.timestamp);
  write_unless_empty(writer, "operation", info.operation);
  write_field(writer, "operationParameters", info.parameters);
  if (!info.metrics.empty()) write_field(writer, "operationMetrics", info.metrics);
  write_field(writer, "readVersion", info.read_version);
  write_unless_empty(writer, "isolationLevel", info.isolation_level);
  if (info.is_blind_append) writer.key("isBlindAppend").boolean(*info.is_blind_append);
  write_unless_empty(writer, "engineInfo", info.engine);
  write_unless_empty(writer, "txnId", info.txn_id);
  write_unless_empty(writer, "userMetadata", info.user_metadata);
  writer.end_object();
}

}  // namespace lakekit::detail::delta
