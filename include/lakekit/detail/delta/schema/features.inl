// The table of features.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::delta {

struct Feature {
  char name[25];                     ///< An array, since a pointer in a table costs a relocation of that size.
  uint8_t reader_version;            ///< The lowest that has it: 1 if readers need not know it, 3 if it must be listed.
  uint8_t writer_version;            ///< The lowest that has it; 7 if it must be listed.
  const char* property = nullptr;    ///< In use if this is `true`; or, if it ends in a dot, if a name starts with it.
  const char* column_key = nullptr;  ///< In use if a column's metadata has a key that starts with this.
  bool writable_in_use = true;
};

/// A feature that is not here is refused.
inline constexpr Feature known_features[] = {
    {"appendOnly", 1, 2, property::append_only},
    {"invariants", 1, 2, {}, invariants_key},
    {"checkConstraints", 1, 3, property::constraint_prefix},
    {"changeDataFeed", 1, 4, property::change_data_feed},
    {"generatedColumns", 1, 4, {}, generation_key},
    {"columnMapping", 2, 5},
    {"identityColumns", 1, 6, {}, "delta.identity.", false},
    {"allowColumnDefaults", 1, 7, {}, default_key},
    {"clustering", 1, 7},
    {"deletionVectors", 3, 7, property::deletion_vectors},
    {"domainMetadata", 1, 7},
    {"icebergCompatV1", 1, 7, "delta.enableIcebergCompatV1", {}, false},
    {"icebergCompatV2", 1, 7, "delta.enableIcebergCompatV2", {}, false},
    {"inCommitTimestamp", 1, 7, property::in_commit_timestamps},
    {"rowTracking", 1, 7, "delta.enableRowTracking"},
    {"timestampNtz", 3, 7},
    {"typeWidening", 3, 7, property::type_widening, type_changes_key},
    {"typeWidening-preview", 3, 7},
    {"v2Checkpoint", 3, 7},
    {"vacuumProtocolCheck", 3, 7},
    {"variantShredding", 3, 7},
    {"variantShredding-preview", 3, 7},
    {"variantType", 3, 7},
    {"variantType-preview", 3, 7},
};

inline const Feature* find_feature(Label name) {
  for (const Feature& feature : known_features) {
    if (name == feature.name) return &feature;
  }
  return nullptr;
}

inline bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::count(names.begin(), names.end(), name) != 0;
}

inline void list_once(std::vector<std::string>& names, std::string_view name) {
  if (!lists(names, name)) names.push_back(std::string(name));
}

LAKEKIT_INLINE bool has_feature(const Protocol& protocol, Label name) {
  if (lists(protocol.writer_features, name) || lists(protocol.reader_features, name)) return true;
  const Feature* feature = find_feature(name);
  if (!feature) return false;
  if (feature->reader_version == 2 && protocol.min_reader_version == 2) return true;
  return protocol.min_writer_version < 7 && protocol.min_writer_version >= feature->writer_version &&
         protocol.min_reader_version >= feature->reader_version;
}

/// True if a field at any depth has the type `id`, or a metadata key that starts with `key`.
inline bool any_field(std::span<const Field> fields, std::optional<TypeId> id, std::string_view key) {
  for (const Field& field : fields) {
    const auto entry = field.metadata.lower_bound(key);
    if (!key.empty() && entry != field.metadata.end() && entry->first.starts_with(key)) return true;
    if (field.type.id() == id || any_field(field.type.fields(), id, key)) return true;
  }
  return false;
}

inline bool is_in_use(const Feature& feature, const Properties& configuration, const Schema& schema) {
  const std::string_view name = feature.name;
  if (name == "columnMapping") return read_settings(configuration).column_mapping != ColumnMapping::none;
  if (name == "v2Checkpoint") return read_settings(configuration).v2_checkpoints;
  if (name == "timestampNtz") return any_field(schema.fields(), TypeId::timestamp_ntz, {});
  if (name == "variantType") return any_field(schema.fields(), TypeId::variant, {});
  if (feature.column_key && any_field(schema.fields(), std::nullopt, feature.column_key)) return true;
  if (!feature.property) return false;
  const std::string_view property = feature.property;
  const auto entry = configuration.lower_bound(property);
  if (entry == configuration.end()) return false;
  if (property.ends_with('.')) return entry->first.starts_with(property);
  return entry->first == property && equals_ignoring_case(entry->second, "true");
}

LAKEKIT_INLINE Status check_readable(const Protocol& protocol) {
  if (protocol.min_reader_version < 1 || protocol.min_reader_version > 3) {
    return fail(Errc::unsupported, "the table needs Delta reader version ", protocol.min_reader_version,
                ", and lakekit reads versions 1 to 3");
  }
  for (const std::string& name : protocol.reader_features) {
    if (!find_feature(name)) {
      return fail(Errc::unsupported, "the table needs the reader feature ", quote(name), ", which lakekit lacks");
    }
  }
  return {};
}

inline Error unwritable(std::string_view feature) {
  return fail(Errc::unsupported, "the table needs the writer feature ", quote(feature),
              ", which lakekit lacks; it can read the table but not change it");
}

LAKEKIT_INLINE Status check_writable(const Definition& table) {
  const Protocol& protocol = table.protocol;
  if (protocol.min_writer_version < 1 || protocol.min_writer_version > 7) {
    return fail(Errc::unsupported, "the table needs Delta writer version ", protocol.min_writer_version,
                ", and lakekit writes versions 1 to 7");
  }
  for (const std::string& name : protocol.writer_features) {
    if (!find_feature(name)) return unwritable(name);
  }
  for (const Feature& feature : known_features) {
    if (feature.writable_in_use || !has_feature(protocol, feature.name)) continue;
    if (is_in_use(feature, table.metadata.configuration, table.schema)) return unwritable(feature.name);
  }
  return {};
}

/// Raises the versions, and lists what the old ones implied once there are lists.
inline void raise_versions(Protocol& protocol, int reader_version, int writer_version) {
  const Protocol old = protocol;
  protocol.min_reader_version = std::max(old.min_reader_version, reader_version);
  protocol.min_writer_version = std::max({old.min_writer_version, writer_version, reader_version >= 3 ? 7 : 0});
  for (const Feature& feature : known_features) {
    if (!has_feature(old, feature.name)) continue;
    if (old.min_writer_version < 7 && protocol.min_writer_version >= 7)
      list_once(protocol.writer_features, feature.name);
    if (old.min_reader_version < 3 && protocol.min_reader_version >= 3 && feature.reader_version > 1) {
      list_once(protocol.reader_features, feature.name);
    }
  }
}

inline void add_feature(Protocol& protocol, const Feature& feature) {
  if (has_feature(protocol, concat(feature.name, "-preview"))) return;
  raise_versions(protocol, feature.reader_version, feature.writer_version);
  if (protocol.min_writer_version >= 7) list_once(protocol.writer_features, feature.name);
  if (protocol.min_reader_version >= 3 && feature.reader_version > 1) list_once(protocol.reader_features, feature.name);
}

/// Honours `delta.feature.NAME`, `delta.minReaderVersion` and `delta.minWriterVersion`.
inline Status add_requested(Protocol& protocol, const Properties& configuration) {
  for (const auto& [key, value] : configuration) {
    const auto number = static_cast<int>(std::clamp<int64_t>(parse_int(value).value_or(0), 0, 99));
    if (key == "delta.minReaderVersion") {
      if (number == 2 && protocol.min_reader_version < 2) add_feature(protocol, *find_feature("columnMapping"));
      raise_versions(protocol, number, 0);
    }
    if (key == "delta.minWriterVersion") raise_versions(protocol, 0, number);
    if (!key.starts_with(property::feature_prefix)) continue;
    const std::string_view name = std::string_view(key).substr(key.rfind('.') + 1);
    const Feature* feature = find_feature(name);
    if (!feature || name == "clustering")
      return fail(Errc::unsupported, "lakekit cannot add the feature ", quote(name));
    add_feature(protocol, *feature);
  }
  return {};
}

LAKEKIT_INLINE Result<Protocol> required_protocol(const Protocol& current, const Metadata& metadata) {
  LAKEKIT_TRY(const Schema schema, parse_schema(metadata.schema_string));
  Protocol protocol = current;
  // Newest first: once features are listed, an old one no longer drags in the rest of its version.
  for (auto feature = std::rbegin(known_features); feature != std::rend(known_features); ++feature) {
    if (is_in_use(*feature, metadata.configuration, schema)) add_feature(protocol, *feature);
  }
  LAKEKIT_CHECK(add_requested(protocol, metadata.configuration));
  if (has_feature(protocol, "rowTracking")) add_feature(protocol, *find_feature("domainMetadata"));
  if (has_feature(protocol, "variantShredding")) add_feature(protocol, *find_feature("variantType"));
  for (const std::string& name : protocol.reader_features) list_once(protocol.writer_features, name);
  return protocol;
}

LAKEKIT_INLINE Protocol merge_protocols(const Protocol& a, const Protocol& b) {
  Protocol merged = a;
  raise_versions(merged, b.min_reader_version, b.min_writer_version);
  for (const Feature& feature : known_features) {
    if (has_feature(b, feature.name)) add_feature(merged, feature);
  }
  return merged;
}

}  // namespace lakekit::detail::delta
