// The rules for protocols, features and properties.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/delta/definition.hpp"

namespace lakekit::detail::rules {

/// As PROTOCOL.md has it. The writer has a table of its own, which this one checks.
struct FeatureRule {
  std::string_view name;
  int reader_version;                ///< 1 if readers need not know it; 3 if it must be listed.
  int writer_version;                ///< 7 if it must be listed.
  std::string_view property = {};    ///< It is used if this is `true`.
  std::string_view column_key = {};  ///< It is used if a field's metadata has this key.
  std::string_view depends_on = {};
};

inline constexpr FeatureRule feature_rules[] = {
    {"appendOnly", 1, 2, "delta.appendOnly"},
    {"invariants", 1, 2, {}, "delta.invariants"},
    {"checkConstraints", 1, 3},
    {"changeDataFeed", 1, 4, "delta.enableChangeDataFeed"},
    {"generatedColumns", 1, 4, {}, "delta.generationExpression"},
    {"columnMapping", 2, 5},
    {"identityColumns", 1, 6, {}, "delta.identity.start"},
    {"allowColumnDefaults", 1, 7, {}, "CURRENT_DEFAULT"},
    {"catalogManaged", 3, 7, {}, {}, "inCommitTimestamp"},
    {"clustering", 1, 7, {}, {}, "domainMetadata"},
    {"deletionVectors", 3, 7, "delta.enableDeletionVectors"},
    {"domainMetadata", 1, 7},
    {"icebergCompatV1", 1, 7, "delta.enableIcebergCompatV1", {}, "columnMapping"},
    {"icebergCompatV2", 1, 7, "delta.enableIcebergCompatV2", {}, "columnMapping"},
    {"inCommitTimestamp", 1, 7, "delta.enableInCommitTimestamps"},
    {"rowTracking", 1, 7, "delta.enableRowTracking", {}, "domainMetadata"},
    {"timestampNtz", 3, 7},
    {"typeWidening", 3, 7, "delta.enableTypeWidening", "delta.typeChanges"},
    {"v2Checkpoint", 3, 7},
    {"vacuumProtocolCheck", 3, 7},
    {"variantShredding", 3, 7, "delta.enableVariantShredding", {}, "variantType"},
    {"variantType", 3, 7},
};

/// A feature had the suffix `-preview` before it was final.
inline bool names_feature(std::string_view listed, std::string_view feature) {
  return listed.starts_with(feature) && (listed == feature || listed.substr(feature.size()) == "-preview");
}

inline const FeatureRule* feature_rule(std::string_view name) {
  for (const FeatureRule& feature : feature_rules) {
    if (names_feature(name, feature.name)) return &feature;
  }
  return nullptr;
}

inline bool lists_feature(const std::vector<std::string>& list, std::string_view feature) {
  return std::any_of(list.begin(), list.end(), [=](const std::string& name) { return names_feature(name, feature); });
}

LAKEKIT_INLINE bool supports(const delta::Protocol& protocol, std::string_view name) {
  const FeatureRule& feature = *feature_rule(name);
  const bool by_writers = protocol.min_writer_version >= 7 ? lists_feature(protocol.writer_features, name)
                                                           : protocol.min_writer_version >= feature.writer_version;
  const bool by_readers = protocol.min_reader_version >= 3 ? lists_feature(protocol.reader_features, name)
                                                           : protocol.min_reader_version >= feature.reader_version;
  return by_writers && (by_readers || feature.reader_version == 1);
}

LAKEKIT_INLINE void require_feature(const delta::Protocol& protocol, std::string_view feature, std::string_view what,
                                    const Site& site) {
  if (supports(protocol, feature)) return;
  site.report("delta.feature.undeclared", concat(what, " needs the feature ", feature),
              concat("the protocol (", protocol.min_reader_version, ", ", protocol.min_writer_version, ") lacks it"));
}

inline std::string_view setting_in(const Properties& configuration, std::string_view name) {
  const auto entry = configuration.find(name);
  return entry == configuration.end() ? std::string_view() : entry->second;
}

LAKEKIT_INLINE std::string_view property_of(const delta::Definition& table, std::string_view name) {
  return setting_in(table.metadata.configuration, name);
}

LAKEKIT_INLINE bool is_on(const delta::Definition& table, std::string_view property) {
  return equals_ignoring_case(property_of(table, property), "true");
}

LAKEKIT_INLINE bool is_iceberg_compatible(const delta::Definition& table) {
  return is_on(table, "delta.enableIcebergCompatV1") || is_on(table, "delta.enableIcebergCompatV2");
}

LAKEKIT_INLINE void for_each_field(std::span<const Field> fields, const std::function<void(const Field&)>& visit) {
  for (const Field& field : fields) {
    visit(field);
    for_each_field(field.type.fields(), visit);
  }
}

inline std::vector<std::string> texts_of(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& item : list.children) texts.push_back(item.text);
  return texts;
}

inline void check_feature_list(const Json& list, std::string_view name, bool wanted, const Site& site) {
  if (list.has_value() != wanted) {
    site.report(
        wanted || !list.children.empty() ? Rule("delta.protocol.features") : Rule("delta.protocol.feature-lists"),
        concat(name, wanted ? " must" : " must not", " be there at this version"), concat("it is ", brief(list)));
  }
  std::set<std::string_view> seen;
  for (const Json& feature : list.children) {
    if (seen.insert(feature.text).second) continue;
    site.report("delta.protocol.feature-lists", concat(name, " is a set"), concat(brief(feature), " comes twice"));
  }
}

inline void check_listed_features(const delta::Protocol& protocol, const Site& site) {
  const Rule rule = "delta.protocol.feature-lists";
  for (const std::string& name : protocol.reader_features) {
    if (!lists_feature(protocol.writer_features, name)) {
      site.report("delta.protocol.features", concat("readerFeatures has ", quote(name)), "writerFeatures lacks it");
    }
    if (const FeatureRule* feature = feature_rule(name); feature && feature->reader_version == 1) {
      site.report(rule, concat("readerFeatures has ", name), "that is only for writers");
    }
  }
  for (const std::string& name : protocol.writer_features) {
    const FeatureRule* feature = feature_rule(name);
    if (!feature) {
      site.leave_unchecked(concat("the feature ", quote(name), " is unknown"));
    } else if (!supports(protocol, feature->name)) {
      site.report(rule, concat("writerFeatures has ", name), "readers must know it too, and are not told");
    } else if (!feature->depends_on.empty() && !supports(protocol, feature->depends_on)) {
      site.report(rule, concat(name, " depends on ", feature->depends_on), "the protocol lacks that");
    }
  }
}

inline delta::Protocol check_protocol(const Stated& stated) {
  const Json& body = stated.body;
  const auto reader = static_cast<int32_t>(body["minReaderVersion"].integer().value_or(1));
  const auto writer = static_cast<int32_t>(body["minWriterVersion"].integer().value_or(2));
  if (reader < 1 || reader > 3 || writer < 1 || writer > 7 || (reader == 3 && writer != 7)) {
    stated.site.report("delta.protocol.version", concat("the versions are (", reader, ", ", writer, ')'),
                       "the protocol has no such pair");
  }
  check_feature_list(body["readerFeatures"], "readerFeatures", reader >= 3, stated.site);
  check_feature_list(body["writerFeatures"], "writerFeatures", writer >= 7, stated.site);
  delta::Protocol protocol = {reader, writer, texts_of(body["readerFeatures"]), texts_of(body["writerFeatures"])};
  check_listed_features(protocol, stated.site);
  return protocol;
}

inline void check_used_features(const delta::Definition& table, const Site& site) {
  const auto require = [&](std::string_view feature, std::string_view what) {
    require_feature(table.protocol, feature, what, site);
  };
  for (const FeatureRule& feature : feature_rules) {
    const std::string value = to_lower(property_of(table, feature.property));
    if (value == "true") require(feature.name, feature.property);
    if (feature.property.empty() || value.empty() || value == "true" || value == "false") continue;
    site.report("delta.metadata.property", concat(feature.property, " must be true or false"),
                concat("it is ", quote(value)));
  }
  for (const auto& entry : table.metadata.configuration) {
    if (entry.first.starts_with("delta.constraints.")) require("checkConstraints", quote(entry.first));
  }
  if (property_of(table, "delta.checkpointPolicy") == "v2") require("v2Checkpoint", "delta.checkpointPolicy");
  for_each_field(table.schema.fields(), [&](const Field& field) {
    const std::string what = concat("the field ", quote(field.name));
    if (field.type.id() == TypeId::timestamp_ntz) require("timestampNtz", what);
    if (field.type.id() == TypeId::variant) require("variantType", what);
    for (const FeatureRule& feature : feature_rules) {
      if (!feature.column_key.empty() && field.metadata.contains(feature.column_key)) require(feature.name, what);
    }
    const std::string value = to_lower(setting_in(field.metadata, "CURRENT_DEFAULT"));
    if (field.type.id() == TypeId::variant && !value.empty() && value != "\"null\"") {
      site.report("delta.schema.default", "a variant defaults to null", concat(what, " defaults to ", quote(value)));
    }
    if (setting_in(field.metadata, "delta.identity.step") == "0") {
      site.report("delta.rows.identity", "a step cannot be 0", concat("that of ", what, " is"));
    }
  });
}

inline void check_iceberg(const delta::Definition& table, const Site& site) {
  if (!is_iceberg_compatible(table)) return;
  const auto refuse = [&site](std::string_view truth) {
    site.report("delta.iceberg", "the table is compatible with Iceberg", truth);
  };
  const bool first = is_on(table, "delta.enableIcebergCompatV1");
  if (first && is_on(table, "delta.enableIcebergCompatV2")) refuse("both versions of that are on");
  if (table.settings.column_mapping == delta::ColumnMapping::none) refuse("its columns are not mapped");
  if (first ? supports(table.protocol, "deletionVectors") : is_on(table, "delta.enableDeletionVectors")) {
    refuse("it has deletion vectors");
  }
  for_each_field(table.schema.fields(), [&](const Field& field) {
    const bool is_collection = field.type.layout() == Layout::list;
    if (field.type.id() == TypeId::null || (first ? is_collection : field.type.id() == TypeId::variant)) {
      refuse(concat(quote(field.name), " is of the type ", base_name(field.type.id())));
    }
    if (!first && is_collection && !field.metadata.empty() &&
        !field.metadata.contains("delta.columnMapping.nested.ids")) {
      refuse(concat("the parts of ", quote(field.name), " have no ids"));
    }
  });
}

inline void check_row_tracking_names(const delta::Definition& table, const Site& site) {
  if (!is_on(table, "delta.enableRowTracking")) return;
  const Rule rule = "delta.row-tracking.columns";
  if (is_on(table, "delta.rowTrackingSuspended")) site.report(rule, "row tracking is on", "it is also suspended");
  for (const char* key :
       {"delta.rowTracking.materializedRowIdColumnName", "delta.rowTracking.materializedRowCommitVersionColumnName"}) {
    const std::string_view name = property_of(table, key);
    if (!name.empty() && !table.physical.find(name)) continue;
    site.report(rule, concat(key, " must be a name that no column has"), concat("it is ", quote(name)));
  }
}

inline void check_partition_columns(const Json& metadata, const Site& site) {
  const Result<Json> schema = json::parse(metadata["schemaString"].text);
  if (!schema) return;
  const std::vector<Json>& fields = (*schema)["fields"].children;
  std::set<const Json*> seen;
  for (const Json& name : metadata["partitionColumns"].children) {
    const auto field = std::find_if(fields.begin(), fields.end(), [&name](const Json& candidate) {
      return equals_ignoring_case(candidate["name"].text, name.text);
    });
    const char* wrong = field == fields.end()          ? "the schema lacks it"
                        : !seen.insert(&*field).second ? "it is named twice"
                        : (*field)["type"].kind != json::Kind::string || (*field)["type"].text == "variant"
                            ? "it is not of a primitive type"
                            : nullptr;
    if (wrong) site.report("delta.metadata.partition-columns", concat(brief(name), " is a partition column"), wrong);
  }
}

LAKEKIT_INLINE Result<TablePointer> check_definition(const Stated& protocol, const Stated& metadata) {
  const Site& site = metadata.site;
  const Json& body = metadata.body;
  const uint64_t errors = site.findings->errors();
  const delta::Protocol versions = check_protocol(protocol);
  if (!body["schemaString"].has_value()) return nullptr;
  delta::Metadata parsed = {.schema_string = body["schemaString"].text,
                            .partition_columns = texts_of(body["partitionColumns"])};
  for (const Json& entry : body["configuration"].children) parsed.configuration[entry.key] = entry.text;
  if (const Json& provider = body["format"]["provider"]; provider.has_value() && provider.text != "parquet") {
    site.report("delta.metadata.format", "the provider must be parquet", concat("it is ", brief(provider)));
  }
  const std::string mode = to_lower(setting_in(parsed.configuration, "delta.columnMapping.mode"));
  const bool mapped = mode == "id" || mode == "name";
  if (mapped) require_feature(versions, "columnMapping", "delta.columnMapping.mode", site);
  if (!mapped && !mode.empty() && mode != "none") {
    site.report("delta.column-mapping.names", "the mode must be none, id or name", concat("it is ", quote(mode)));
  }
  const int64_t last_id = check_schema_text(parsed.schema_string, mapped, site);
  const std::string_view max_id = setting_in(parsed.configuration, "delta.columnMapping.maxColumnId");
  if (mapped && parse_int(max_id).value_or(-1) < last_id) {
    site.report("delta.column-mapping.max-id", concat("maxColumnId is ", quote(max_id)), concat("an id is ", last_id));
  }
  check_partition_columns(body, site);
  // A catalog changes nothing in how published commits read, so our reader's refusal need not stop the checks.
  delta::Protocol readable = versions;
  std::erase(readable.reader_features, "catalogManaged");
  Result<TablePointer> table = delta::define_table(std::move(readable), std::move(parsed));
  if (!table) {
    if (site.findings->errors() > errors) return nullptr;
    LAKEKIT_CHECK(site.absorb("delta.schema.form", "the metaData must define a table", table.error()));
    return nullptr;
  }
  check_used_features(**table, site);
  check_iceberg(**table, site);
  check_row_tracking_names(**table, site);
  return table;
}

LAKEKIT_INLINE void check_succession(const delta::Definition& before, const delta::Definition& after,
                                     std::string_view operation, const Site& site) {
  const delta::Protocol& old = before.protocol;
  const delta::Protocol& now = after.protocol;
  // Spark spells a protocol in the shortest way, so a lower version that has the same features is no downgrade.
  const auto is_kept = [&now](const std::string& name) {
    const FeatureRule* feature = feature_rule(name);
    return feature ? supports(now, feature->name) : lists_feature(now.writer_features, name);
  };
  const bool lowered = old.min_writer_version < 7 && (now.min_reader_version < old.min_reader_version ||
                                                      now.min_writer_version < old.min_writer_version);
  if (operation != "DROP FEATURE" &&
      (lowered || !std::all_of(old.writer_features.begin(), old.writer_features.end(), is_kept))) {
    site.report("delta.protocol.downgrade", "a protocol keeps all that the one before has", "this one does not");
  }
  const char* const key = "delta.columnMapping.maxColumnId";
  const std::optional<int64_t> max_id = parse_int(property_of(after, key));
  if (max_id && max_id < parse_int(property_of(before, key)) && operation != "RESTORE") {
    site.report("delta.column-mapping.max-id", concat("maxColumnId is ", *max_id),
                concat("it was ", quote(property_of(before, key))));
  }
  if (operation != "ADD COLUMNS") return;
  for (const Field& field : after.schema.fields()) {
    if (before.schema.find(field.name) || !field.metadata.contains("CURRENT_DEFAULT")) continue;
    site.report("delta.schema.default", "a column is added without a default", concat(quote(field.name), " has one"));
  }
}

}  // namespace lakekit::detail::rules
