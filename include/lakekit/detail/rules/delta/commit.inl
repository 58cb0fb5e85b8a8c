// The rules for a commit, given the version before it.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/rules/delta/versions.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::rules {

/// The configuration of a domain that is not removed; `invalid` if there is none.
inline Json domain_of(const Ledger& ledger, const std::string& name) {
  const auto domain = ledger.domains.find(name);
  if (domain == ledger.domains.end() || domain->second.body["removed"].is_true()) return {};
  Result<Json> configuration = json::parse(domain->second.body["configuration"].text);
  return configuration ? *std::move(configuration) : Json();
}

inline int64_t high_water_mark(const Ledger& ledger) {
  return domain_of(ledger, "delta.rowTracking")["rowIdHighWaterMark"].integer().value_or(-1);
}

class CommitCheck {
 public:
  CommitCheck(const Replay& before, const Ledger& commit, const delta::Definition& table, const Site& site)
      : before_(before), commit_(commit), table_(table), site_(site), info_(commit.commit_info.body) {}

  void run() const {
    for (const auto& [path, add] : commit_.adds) check_add(add);
    for (const auto& [key, remove] : commit_.removes) check_remove(remove);
    for (const FileEntry& change : commit_.changes) check_change(change);
    for (const auto& [name, domain] : commit_.domains) {
      require_feature(table_.protocol, "domainMetadata", concat("the domain ", quote(name)), domain.site);
    }
    check_rewrite();
    check_timestamp();
    const std::vector<std::string>& features = table_.protocol.writer_features;
    if (std::find(features.begin(), features.end(), "catalogManaged") != features.end() &&
        (!info_["txnId"].has_value() || !is_on(table_, "delta.enableInCommitTimestamps"))) {
      site_.report("delta.catalog-managed", "a commit must have a txnId and an in-commit timestamp", "it lacks one");
    }
    if (!supports(table_.protocol, "clustering")) return;
    if (!table_.partition_fields.empty() || !domain("delta.clustering")["clusteringColumns"].has_value()) {
      site_.report("delta.clustering", "a clustered table has clusteringColumns and no partitions", "this one differs");
    }
  }

 private:
  Version version() const { return before_.version + 1; }
  const std::string& operation() const { return info_["operation"].text; }
  /// These commit files that were written under other settings, or give up ones that are lost.
  bool is_recovery() const { return operation() == "RESTORE" || operation() == "CLONE" || operation() == "FSCK"; }

  Json domain(const std::string& name) const {
    return domain_of(commit_.domains.contains(name) ? commit_ : before_.ledger, name);
  }

  const FileEntry* live_at(const std::string& path) const {
    const auto live = before_.ledger.adds.find(path);
    return live == before_.ledger.adds.end() ? nullptr : &live->second;
  }

  static void check_folder(const FileEntry& add) {
    if (add.uri.starts_with('/') || !url_scheme(add.uri).empty()) return;
    for (const std::string_view folder : split(parent_path(add.uri), '/')) {
      if (!folder.starts_with('_') || percent_decode(folder).find('=') != std::string::npos) continue;
      add.site.report("delta.path.folder", "a data file is in no hidden folder", concat("it is in ", quote(folder)));
    }
  }

  void check_new_statistics(const FileEntry& add, const Json& body) const {
    const Result<Json> parsed = json::parse(body["stats"].text);
    const Json none;
    const Json& stats = parsed ? *parsed : none;
    if (!stats["numRecords"].has_value()) {
      if (!add.vector_id.empty()) {
        add.site.report("delta.stats.records", "a file with a deletion vector must have numRecords", "it has none");
      }
      if (is_iceberg_compatible(table_)) add.site.report("delta.iceberg", "a file must have numRecords", "it has none");
    }
    if (!add.first_table) return;
    for (const char* section : {"minValues", "maxValues", "nullCount"}) {
      for (const Json& column : stats[section].children) {
        if (table_.physical.find(column.key)) continue;
        if (table_.settings.column_mapping != delta::ColumnMapping::none && !table_.schema.find(column.key)) continue;
        add.site.report("delta.stats.form", concat(section, " has ", quote(column.key)),
                        "no column has that physical name");
      }
    }
    const Json clustering = domain("delta.clustering");
    for (const Json& column : clustering["clusteringColumns"].children) {
      const std::string& name = column.children.empty() ? column.text : column.children[0].text;
      if (stats["nullCount"][name].has_value()) continue;
      add.site.report("delta.clustering", concat("a file must have statistics of ", quote(name)), "it has none");
    }
  }

  void check_row_id(const FileEntry& add, const Json& body, const FileEntry* live) const {
    if (!supports(table_.protocol, "rowTracking") || is_on(table_, "delta.rowTrackingSuspended")) return;
    const Rule rule = "delta.row-tracking.ids";
    const std::optional<int64_t> base = body["baseRowId"].integer();
    if (!base || !body["defaultRowCommitVersion"].has_value()) {
      add.site.report(rule, "an add must have baseRowId and defaultRowCommitVersion", "it lacks one");
      return;
    }
    const Json old = live ? live->body() : Json();
    if (const std::optional<int64_t> kept = old["baseRowId"].integer()) {
      expect(add.site, rule, body, "baseRowId", *kept);
    } else if (*base > high_water_mark(before_.ledger) && !is_recovery()) {
      expect(add.site, rule, body, "defaultRowCommitVersion", version());
    }
  }

  void check_add(const FileEntry& add) const {
    const Json body = add.body();
    const FileEntry* live = live_at(add.path);
    if (live && !live->is_same_file(add)) {
      const auto remove = commit_.removes.find({add.path, live->vector_id});
      if (remove == commit_.removes.end() || !remove->second.is_same_file(*live)) {
        add.site.report("delta.add.live-twice", "the file is added",
                        "it is live under another vector or spelling, which the commit does not remove");
      }
    }
    if (!add.vector_id.empty()) {
      require_feature(table_.protocol, "deletionVectors", "its deletion vector", add.site);
      const bool is_new = !live || live->vector_id != add.vector_id;
      if (is_new && !is_on(table_, "delta.enableDeletionVectors") && !is_recovery()) {
        add.site.report("delta.feature.disabled", "deletion vectors are not enabled", "the file gets a new one");
      }
    }
    const auto is_also_change = [&add](const FileEntry& change) { return change.path == add.path; };
    if (!add.uri.starts_with("_change_data/") ||
        std::none_of(commit_.changes.begin(), commit_.changes.end(), is_also_change)) {
      check_folder(add);
    }
    check_new_statistics(add, body);
    check_row_id(add, body, live);
  }

  void check_remove(const FileEntry& remove) const {
    const Json body = remove.body();
    const Site& site = remove.site;
    if (remove.data_change && table_.settings.append_only && before_.table && before_.table->settings.append_only &&
        operation() != "FSCK") {
      site.report("delta.append-only", "the table is append-only", "the commit removes data");
    }
    if (body["extendedFileMetadata"].is_true() && !(body["size"].has_value() && body["partitionValues"].has_value())) {
      site.report("delta.remove.fields", "extendedFileMetadata is true", "size or partitionValues is missing");
    }
    const FileEntry* live = live_at(remove.path);
    if (!live || !live->is_same_file(remove)) {
      site.report("delta.remove.unknown", "the file is removed", "it was not live, with this vector and spelling");
      return;
    }
    const Json added = live->body();
    for (const char* name : {"size", "partitionValues", "baseRowId", "defaultRowCommitVersion"}) {
      if (!body[name].has_value() || !body["extendedFileMetadata"].is_true() || same_json(body[name], added[name]))
        continue;
      site.report("delta.remove.fields", concat(name, " is ", brief(body[name])),
                  concat("that of the add is ", brief(added[name])));
    }
  }

  void check_change(const FileEntry& change) const {
    require_feature(table_.protocol, "changeDataFeed", "a change file", change.site);
    if (change.data_change) change.site.report("delta.cdc.data-change", "dataChange must be false", "it is not");
    if (change.path.find("_change_data/") != std::string::npos || commit_.adds.contains(change.path)) return;
    change.site.report("delta.path.folder", "a change file is in _change_data", "it is elsewhere");
  }

  // Without change files, the rows that were only copied would show as deleted and inserted.
  void check_rewrite() const {
    const bool edits = operation() == "UPDATE" || operation() == "MERGE" || operation() == "DELETE";
    if (!edits || !table_.settings.change_data_feed || !commit_.changes.empty()) return;
    const auto writes = [this](const auto& add) { return add.second.data_change && !live_at(add.first); };
    const auto drops = [](const auto& remove) { return remove.second.data_change; };
    if (std::none_of(commit_.adds.begin(), commit_.adds.end(), writes) ||
        std::none_of(commit_.removes.begin(), commit_.removes.end(), drops)) {
      return;
    }
    site_.report("delta.cdc.missing", "the change feed is on", concat("this ", operation(), " has no change file"));
  }

  void check_timestamp() const {
    if (!table_.settings.in_commit_timestamps) return;
    const std::optional<int64_t> stamp = info_["inCommitTimestamp"].integer();
    if (!stamp || !commit_.starts_with_info) {
      site_.report("delta.commit-timestamp.present", "a commit must start with its inCommitTimestamp",
                   stamp ? "another action comes first" : "it has none");
      return;
    }
    if (before_.timestamp && *stamp <= *before_.timestamp) {
      site_.report("delta.commit-timestamp.order", concat("inCommitTimestamp is ", *stamp),
                   concat("the one before is ", *before_.timestamp));
    }
    if (!before_.table) return;
    const bool was_on = before_.table->settings.in_commit_timestamps;
    for (const bool is_version : {true, false}) {
      const std::string key = concat("delta.inCommitTimestampEnablement", is_version ? "Version" : "Timestamp");
      const std::string truth =
          was_on ? std::string(property_of(*before_.table, key)) : concat(is_version ? version() : *stamp);
      if (property_of(table_, key) == truth) continue;
      site_.report("delta.commit-timestamp.enablement", concat(key, " is ", quote(property_of(table_, key))),
                   concat("it should be ", quote(truth)));
    }
  }

  const Replay& before_;
  const Ledger& commit_;
  const delta::Definition& table_;
  const Site& site_;
  const Json& info_;
};

LAKEKIT_INLINE void check_commit(const Replay& before, const Ledger& commit, const delta::Definition& table,
                                 const Site& site) {
  CommitCheck(before, commit, table, site).run();
}

LAKEKIT_INLINE void check_row_ids(const Replay& state) {
  if (!supports(state.table->protocol, "rowTracking")) return;
  const Rule rule = "delta.row-tracking.ids";
  const int64_t mark = high_water_mark(state.ledger);
  std::multimap<int64_t, std::pair<int64_t, const FileEntry*>> ranges;
  for (const auto& [path, add] : state.ledger.adds) {
    const Json body = add.body();
    const std::optional<int64_t> base = body["baseRowId"].integer();
    const int64_t rows = delta::record_count(body["stats"].text).value_or(1);
    if (!base) {
      if (is_on(*state.table, "delta.enableRowTracking"))
        add.site.report(rule, "rows are tracked", "it has no baseRowId");
    } else if (rows > 0 && (*base < 0 || *base > mark || rows - 1 > mark - *base)) {
      add.site.report(rule, concat("its ", rows, " row ids start at ", *base), concat("the high water mark is ", mark));
    } else if (rows > 0) {
      ranges.emplace(*base, std::pair(*base + (rows - 1), &add));
    }
  }
  int64_t last = -1;
  for (const auto& [first, range] : ranges) {
    if (first <= last) range.second->site.report(rule, concat("baseRowId is ", first), "another file has that row id");
    last = std::max(last, range.first);
  }
}

}  // namespace lakekit::detail::rules
