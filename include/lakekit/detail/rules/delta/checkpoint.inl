// The rules for checkpoints.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/rules/delta/versions.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::rules {

inline Json with_sorted_features(Json protocol) {
  for (Json& list : protocol.children) {
    std::sort(list.children.begin(), list.children.end(), [](const Json& a, const Json& b) { return a.text < b.text; });
  }
  return protocol;
}

/// Checkpoints leave out the fields that their writer does not know.
inline std::span<const std::string_view> compared_fields(std::string_view action) {
  static constexpr std::string_view protocol[] = {"minReaderVersion", "minWriterVersion", "readerFeatures",
                                                  "writerFeatures"};
  static constexpr std::string_view metadata[] = {"id", "schemaString", "partitionColumns", "configuration"};
  static constexpr std::string_view add[] = {"size", "partitionValues", "deletionVector", "baseRowId",
                                             "defaultRowCommitVersion"};
  static constexpr std::string_view others[] = {"version", "configuration"};
  if (action == "protocol") return protocol;
  if (action == "metaData") return metadata;
  return action == "add" ? std::span<const std::string_view>(add) : others;
}

/// An empty partition value is null, and a schema may be spelled anew.
inline Json normal_form(Json field) {
  if (field.key == "partitionValues")
    std::erase_if(field.children, [](const Json& value) { return value.text.empty(); });
  if (field.key == "deletionVector")
    std::erase_if(field.children, [](const Json& member) { return member.key == "maxRowIndex"; });
  if (field.key != "schemaString") return field;
  Result<Json> schema = json::parse(field.text);
  return schema ? *std::move(schema) : field;
}

inline void compare_actions(const Json& stated, const Json& truth, std::string_view name, Rule rule, const Site& site) {
  if (stated.has_value() != truth.has_value()) {
    site.report(rule, concat("it has ", stated.has_value() ? "the " : "no ", name),
                concat("the commits give ", truth.has_value() ? "one" : "none"));
    return;
  }
  const bool is_protocol = name == "protocol";
  const Json ours = is_protocol ? with_sorted_features(stated) : stated;
  const Json theirs = is_protocol ? with_sorted_features(truth) : truth;
  for (const std::string_view field : compared_fields(name)) {
    if (same_json(normal_form(ours[field]), normal_form(theirs[field]))) continue;
    site.report(rule, concat(field, " of the ", name, " is ", brief(stated[field])),
                concat("the commits give ", brief(truth[field])));
  }
}

LAKEKIT_INLINE void compare_files(const Ledger& stated, const Ledger& truth, Rule rule, const Site& site) {
  for (const auto& [path, add] : stated.adds) {
    const auto live = truth.adds.find(path);
    if (live == truth.adds.end()) {
      add.site.report(rule, "the file is live", "not by the commits");
    } else {
      compare_actions(add.body(), live->second.body(), "add", rule, add.site);
    }
  }
  for (const auto& [path, add] : truth.adds) {
    if (!stated.adds.contains(path))
      site.report(rule, concat("it has no add of ", add.uri), "the commits keep it live");
  }
}

/// Compares transactions or domains. Either may be left out once it has expired or is removed.
inline void compare_named(const std::map<std::string, Stated>& stated, const std::map<std::string, Stated>& truth,
                          std::string_view kind, bool may_expire, Rule rule, const Site& site) {
  const Json none;
  const auto live_in = [&none](const std::map<std::string, Stated>& all, const std::string& name) -> const Json& {
    const auto entry = all.find(name);
    return entry == all.end() || entry->second.body["removed"].is_true() ? none : entry->second.body;
  };
  for (const auto& entry : stated) {
    const std::string& name = entry.first;
    compare_actions(live_in(stated, name), live_in(truth, name), concat(kind, ' ', quote(name)), rule, site);
  }
  for (const auto& entry : truth) {
    const std::string& name = entry.first;
    if (stated.contains(name) || may_expire) continue;
    compare_actions(none, live_in(truth, name), concat(kind, ' ', quote(name)), rule, site);
  }
}

LAKEKIT_INLINE void compare_definitions(const Ledger& stated, const Ledger& truth, bool whole, Rule rule,
                                        const Site& site) {
  compare_actions(stated.protocol.body, truth.protocol.body, "protocol", rule, site);
  compare_actions(stated.metadata.body, truth.metadata.body, "metaData", rule, site);
  const bool expires =
      whole && truth.metadata.body["configuration"]["delta.setTransactionRetentionDuration"].has_value();
  compare_named(stated.transactions, truth.transactions, "txn", expires, rule, site);
  compare_named(stated.domains, truth.domains, "domain", false, rule, site);
}

inline Result<bool> read_sidecars(Inquiry& inquiry, Checkpoint& checkpoint) {
  const Rule rule = "delta.checkpoint.form";
  Ledger& ledger = checkpoint.ledger;
  if (!ledger.sidecars.empty() && !(ledger.adds.empty() && ledger.removes.empty())) {
    checkpoint.site.report("delta.action.misplaced", "a checkpoint with sidecars has no file actions", "this one has");
  }
  for (const Stated& sidecar : ledger.sidecars) {
    const std::string name = percent_decode(file_name(sidecar.body["path"].text));
    const std::string path = inquiry.location.log_file(concat("_sidecars/", name));
    LAKEKIT_TRY(const std::optional<FileInfo> file, inquiry.location.storage->stat(path));
    if (!file || file->is_folder)
      return sidecar.site.report(rule, concat("it names ", quote(name)), "_sidecars lacks it");
    expect(sidecar.site, rule, sidecar.body, "sizeInBytes", static_cast<int64_t>(file->size));
    checkpoint.bytes += static_cast<int64_t>(file->size);
    LAKEKIT_TRY(const bool read, read_actions(inquiry, path, LogFile::sidecar, ledger));
    if (!read) return false;
  }
  return true;
}

LAKEKIT_INLINE Result<std::optional<Checkpoint>> read_checkpoint(Inquiry& inquiry,
                                                                 const delta::CheckpointFiles& files) {
  Checkpoint checkpoint = {.site = inquiry.site(inquiry.location.log_file(files.names[0])),
                           .parts = static_cast<int64_t>(files.names.size())};
  Ledger& ledger = checkpoint.ledger;
  for (const std::string& name : files.names) {
    const std::string path = inquiry.location.log_file(name);
    LAKEKIT_TRY(const std::optional<FileInfo> file, inquiry.location.storage->stat(path));
    if (!file) return std::nullopt;
    checkpoint.bytes += static_cast<int64_t>(file->size);
    checkpoint.written = file->modified;
    LAKEKIT_TRY(const bool read, read_actions(inquiry, path, LogFile::checkpoint, ledger));
    if (!read) return std::nullopt;
  }
  checkpoint.own_actions = ledger.actions;
  checkpoint.own_bytes = checkpoint.bytes;
  const Stated& header = ledger.checkpoint_metadata;
  checkpoint.is_v2 = header.body.has_value();
  const bool has_uuid = files.names[0].find('-') != std::string::npos;
  if (checkpoint.is_v2 ? checkpoint.parts > 1 : has_uuid || !ledger.sidecars.empty()) {
    checkpoint.site.report("delta.checkpoint.form",
                           checkpoint.is_v2 ? "it has parts" : "it is named by a UUID, or has sidecars",
                           checkpoint.is_v2 ? "it has checkpointMetadata" : "it has no checkpointMetadata");
  }
  expect(header.site, "delta.checkpoint.form", header.body, "version", files.version);
  LAKEKIT_TRY(const bool whole, read_sidecars(inquiry, checkpoint));
  return whole ? std::optional(std::move(checkpoint)) : std::nullopt;
}

inline void check_tombstones(const Checkpoint& checkpoint, const Ledger& actions, const Replay& state, Timestamp now) {
  const Rule rule = "delta.checkpoint.tombstones";
  for (const auto& [name, domain] : actions.domains) {
    if (domain.body["removed"].is_true()) domain.site.report(rule, "a removed domain is left out", "this one is kept");
  }
  // A copy can only make the checkpoint seem younger, and its tombstones older. An archive can reset its time.
  for (const auto& [key, remove] : state.ledger.removes) {
    if (actions.removes.contains(key)) continue;
    const Timestamp removed =
        delta::from_millis(std::max<int64_t>(remove.body()["deletionTimestamp"].integer().value_or(0), 0));
    const Timestamp written = checkpoint.written < removed ? now : checkpoint.written;
    if (written < removed || written - removed >= state.table->settings.deleted_file_retention - std::chrono::days(1))
      continue;
    checkpoint.site.report(rule, concat("it has no remove of ", remove.uri), "that has not expired");
  }
}

inline void check_parsed_partitions(const delta::Definition& table, const FileEntry& add, const Json& body) {
  for (const size_t index : table.partition_fields) {
    const Field& field = table.physical[index];
    // Binaries do not pass through JSON, and the text of a timestamp may be in the writer's zone.
    if (field.type.id() == TypeId::binary || field.type.id() == TypeId::timestamp || field.type.is_float()) continue;
    const Json& parsed = body["partitionValues_parsed"][field.name];
    const Result<Value> stated = delta::parse_partition_value(parsed.text, field.type);
    const Result<Value> truth = delta::parse_partition_value(body["partitionValues"][field.name].text, field.type);
    if (!truth || (stated && *stated == *truth)) continue;
    add.site.report("delta.checkpoint.state", concat("partitionValues_parsed.", field.name, " is ", brief(parsed)),
                    concat("partitionValues has ", brief(body["partitionValues"][field.name])));
  }
}

inline void note_claims(const delta::Definition& table, const FileEntry& stated, FileEntry& live) {
  const Json body = stated.body();
  const std::string own = live.body()["stats"].text;
  const Json& text = body["stats"];
  const Json& parsed = body["stats_parsed"];
  const auto note = [&](std::string claim, std::string_view name) {
    const auto is_same = [&claim](const StatisticsClaim& known) { return known.text == claim; };
    if (claim == own || std::any_of(live.checkpoint_claims.begin(), live.checkpoint_claims.end(), is_same)) return;
    live.checkpoint_claims.push_back({std::move(claim), stated.site.at(name)});
  };
  if (text.kind == json::Kind::string) note(text.text, "stats");
  if (parsed.has_value()) note(parsed.to_json(), "stats_parsed");
  if (body["partitionValues_parsed"].has_value()) check_parsed_partitions(table, stated, body);
  if (own.empty() || table.protocol.min_writer_version < 3) return;
  const bool as_json = !equals_ignoring_case(property_of(table, "delta.checkpoint.writeStatsAsJson"), "false");
  if (as_json && !text.has_value()) {
    stated.site.report("delta.checkpoint.stats", "writeStatsAsJson is on", "the add has no stats");
  }
  const bool has_structs =
      parsed.has_value() && (table.partition_fields.empty() || body["partitionValues_parsed"].has_value());
  if (is_on(table, "delta.checkpoint.writeStatsAsStruct") && !has_structs) {
    stated.site.report("delta.checkpoint.stats", "writeStatsAsStruct is on", "the add lacks a parsed struct");
  }
}

LAKEKIT_INLINE void check_checkpoint(const Checkpoint& checkpoint, const Ledger& actions, Replay& state,
                                     Timestamp now) {
  if (!state.table) return;
  const delta::Protocol& protocol = state.table->protocol;
  if (checkpoint.is_v2) require_feature(protocol, "v2Checkpoint", "a V2 checkpoint", checkpoint.site);
  if (checkpoint.parts > 1 && supports(protocol, "v2Checkpoint")) {
    checkpoint.site.report("delta.checkpoint.form", "it has parts", "v2Checkpoint forbids that");
  }
  check_tombstones(checkpoint, actions, state, now);
  for (const auto& [path, add] : actions.adds) {
    const auto live = state.ledger.adds.find(path);
    if (live != state.ledger.adds.end() && live->second.is_same_file(add)) note_claims(*state.table, add, live->second);
  }
}

}  // namespace lakekit::detail::rules
