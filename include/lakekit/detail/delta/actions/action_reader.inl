// Actions from JSON.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"

namespace lakekit::detail::delta {

/// The next key of an object whose value is not null.
inline bool next_field(json::Reader& reader, std::string_view& key) {
  while (reader.next_key(key)) {
    if (!reader.take_null()) return true;
  }
  return false;
}

/// A string's content, or any other value's JSON.
inline std::string_view read_text(json::Reader& reader) {
  return reader.peek() == json::Kind::string ? reader.string() : reader.skip();
}

inline int32_t read_int32(json::Reader& reader) {
  const int64_t number = reader.integer();
  if (number < 0 || number > INT32_MAX) reader.expect("a number from 0 to 2147483647");
  return static_cast<int32_t>(number);
}

inline void read_string_map(json::Reader& reader, StringMap& map) {
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    map.emplace_back(key, std::nullopt);
    if (!reader.take_null()) map.back().second = read_text(reader);
  }
}

inline void read_properties(json::Reader& reader, Properties& properties) {
  reader.enter_object();
  for (std::string_view key; next_field(reader, key);) {
    std::string& value = properties[std::string(key)];
    value = read_text(reader);
  }
}

inline void read_strings(json::Reader& reader, std::vector<std::string>& strings) {
  reader.enter_array();
  while (reader.next_element()) strings.emplace_back(reader.string());
}

inline DeletionVector read_vector(json::Reader& reader) {
  DeletionVector vector;
  reader.enter_object();
  for (std::string_view key; next_field(reader, key);) {
    if (key == "storageType") {
      const std::string_view type = reader.string();
      vector.storage_type = type.size() == 1 ? type[0] : '?';
    } else if (key == "pathOrInlineDv") {
      vector.path_or_inline = reader.string();
    } else if (key == "offset") {
      vector.offset = read_int32(reader);
    } else if (key == "sizeInBytes") {
      vector.size_in_bytes = read_int32(reader);
    } else if (key == "cardinality") {
      vector.cardinality = reader.integer();
    } else {
      reader.skip();
    }
  }
  return vector;
}

/// Reads or skips one field of a file action.
inline void read_file_field(json::Reader& reader, std::string_view key, FileAction& file) {
  if (key == "path") {
    file.path = reader.string();
  } else if (key == "partitionValues") {
    read_string_map(reader, file.partition_values);
  } else if (key == "size") {
    file.size = reader.integer();
  } else if (key == "dataChange") {
    file.data_change = reader.boolean();
  } else if (key == "stats") {
    file.stats = read_text(reader);
  } else if (key == "tags") {
    read_string_map(reader, file.tags);
  } else if (key == "deletionVector") {
    file.deletion_vector = read_vector(reader);
  } else if (key == "baseRowId") {
    file.base_row_id = reader.integer();
  } else if (key == "defaultRowCommitVersion") {
    file.default_row_commit_version = reader.integer();
  } else {
    reader.skip();
  }
}

inline void read_add(json::Reader& reader, AddFile& add) {
  add.size = -1;
  for (std::string_view key; next_field(reader, key);) {
    if (key == "modificationTime") {
      add.modification_time = reader.integer();
    } else if (key == "clusteringProvider") {
      add.clustering_provider = reader.string();
    } else {
      read_file_field(reader, key, add);
    }
  }
  if (add.path.empty() || add.size < 0) reader.expect("the add before this to have a path and a size");
}

inline void read_remove(json::Reader& reader, RemoveFile& remove) {
  remove.size = -1;
  for (std::string_view key; next_field(reader, key);) {
    if (key == "deletionTimestamp") {
      remove.deletion_timestamp = reader.integer();
    } else {
      read_file_field(reader, key, remove);
    }
  }
  if (remove.path.empty()) reader.expect("the remove before this to have a path");
}

inline void read_plain_file(json::Reader& reader, FileAction& file) {
  for (std::string_view key; next_field(reader, key);) read_file_field(reader, key, file);
  if (file.path.empty()) reader.expect("the action before this to have a path");
}

inline void read_protocol(json::Reader& reader, Protocol& protocol) {
  protocol.min_reader_version = protocol.min_writer_version = 0;
  for (std::string_view key; next_field(reader, key);) {
    if (key == "minReaderVersion") {
      protocol.min_reader_version = read_int32(reader);
    } else if (key == "minWriterVersion") {
      protocol.min_writer_version = read_int32(reader);
    } else if (key == "readerFeatures") {
      read_strings(reader, protocol.reader_features);
    } else if (key == "writerFeatures") {
      read_strings(reader, protocol.writer_features);
    } else {
      reader.skip();
    }
  }
}

inline void read_format(json::Reader& reader, Metadata& metadata) {
  reader.enter_object();
  for (std::string_view key; next_field(reader, key);) {
    if (key == "provider") {
      metadata.provider = reader.string();
    } else if (key == "options") {
      read_properties(reader, metadata.format_options);
    } else {
      reader.skip();
    }
  }
}

inline void read_metadata(json::Reader& reader, Metadata& metadata) {
  for (std::string_view key; next_field(reader, key);) {
    if (key == "id") {
      metadata.id = reader.string();
    } else if (key == "name") {
      metadata.name = reader.string();
    } else if (key == "description") {
      metadata.description = reader.string();
    } else if (key == "format") {
      read_format(reader, metadata);
    } else if (key == "schemaString") {
      metadata.schema_string = reader.string();
    } else if (key == "partitionColumns") {
      read_strings(reader, metadata.partition_columns);
    } else if (key == "createdTime") {
      metadata.created_time = reader.integer();
    } else if (key == "configuration") {
      read_properties(reader, metadata.configuration);
    } else {
      reader.skip();
    }
  }
}

inline void read_transaction(json::Reader& reader, SetTransaction& transaction) {
  for (std::string_view key; next_field(reader, key);) {
    if (key == "appId") {
      transaction.app_id = reader.string();
    } else if (key == "version") {
      transaction.version = reader.integer();
    } else if (key == "lastUpdated") {
      transaction.last_updated = reader.integer();
    } else {
      reader.skip();
    }
  }
}

inline void read_domain(json::Reader& reader, DomainMetadata& domain) {
  for (std::string_view key; next_field(reader, key);) {
    if (key == "domain") {
      domain.domain = reader.string();
    } else if (key == "configuration") {
      domain.configuration = read_text(reader);
    } else if (key == "removed") {
      domain.removed = reader.boolean();
    } else {
      reader.skip();
    }
  }
}

inline std::optional<int64_t> read_integer_or_skip(json::Reader& reader) {
  int64_t number = 0;
  return parse_integer(reader.skip(), number) ? std::optional(number) : std::nullopt;
}

/// A writer may put any JSON in `commitInfo`, so a field of an unexpected kind is no fault.
inline void read_commit_info(json::Reader& reader, CommitInfo& info) {
  for (std::string_view key; next_field(reader, key);) {
    const bool is_object = reader.peek() == json::Kind::object;
    if (key == "timestamp") {
      info.timestamp = read_integer_or_skip(reader);
    } else if (key == "inCommitTimestamp") {
      info.in_commit_timestamp = read_integer_or_skip(reader);
    } else if (key == "operation") {
      info.operation = read_text(reader);
    } else if (key == "operationParameters" && is_object) {
      read_properties(reader, info.parameters);
    } else if (key == "operationMetrics" && is_object) {
      read_properties(reader, info.metrics);
    } else if (key == "readVersion") {
      info.read_version = read_integer_or_skip(reader);
    } else if (key == "isolationLevel") {
      info.isolation_level = read_text(reader);
    } else if (key == "isBlindAppend") {
      info.is_blind_append = read_text(reader) == "true";
    } else if (key == "engineInfo") {
      info.engine = read_text(reader);
    } else if (key == "txnId") {
      info.txn_id = read_text(reader);
    } else if (key == "userMetadata") {
      info.user_metadata = read_text(reader);
    } else {
      reader.skip();
    }
  }
}

LAKEKIT_INLINE void read_action(json::Reader& reader, std::string_view name, Actions& actions) {
  if (reader.take_null()) return;
  const auto entered = [&](Label wanted) {
    if (name == wanted) reader.enter_object();
    return name == wanted;
  };
  if (entered("add")) {
    read_add(reader, actions.adds.emplace_back());
  } else if (entered("remove")) {
    read_remove(reader, actions.removes.emplace_back());
  } else if (reader.peek() == json::Kind::object && entered("commitInfo")) {
    read_commit_info(reader, actions.info.emplace());
  } else if (entered("txn")) {
    read_transaction(reader, actions.transactions.emplace_back());
  } else if (entered("cdc")) {
    read_plain_file(reader, actions.cdcs.emplace_back());
  } else if (entered("metaData")) {
    read_metadata(reader, actions.metadata.emplace());
  } else if (entered("protocol")) {
    read_protocol(reader, actions.protocol.emplace());
  } else if (entered("domainMetadata")) {
    read_domain(reader, actions.domains.emplace_back());
  } else if (entered("sidecar")) {
    FileAction sidecar;
    read_plain_file(reader, sidecar);
    actions.sidecars.push_back(std::move(sidecar.path));
  } else {
    reader.skip();
  }
}

}  // namespace lakekit::detail::delta
