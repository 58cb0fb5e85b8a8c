// `sync` in append mode: the files that the source's commits append, many commits at a time.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/delta/log/clustering.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/ops/sync/shipment.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::syncing {

/// A commit to the target ends after this much, so that a long backlog shows progress and frees the source's disk.
inline constexpr size_t batch_files = 256;
inline constexpr int64_t batch_bytes = 64 << 20;

inline bool is_upkeep(const delta::Actions& actions) {
  return actions.info && actions.info->parameters.contains("upkeep");
}

inline bool changes_rows(const delta::Actions& actions) {
  const auto changes_data = [](const delta::FileAction& file) { return file.data_change; };
  // A restore that only adds files brings back rows that were shipped before.
  const bool restores = actions.info && actions.info->operation == "RESTORE" && !actions.adds.empty();
  return !is_upkeep(actions) && (restores || std::any_of(actions.removes.begin(), actions.removes.end(), changes_data));
}

inline Error rows_changed(const delta::TableLocation& source, const SourceCommit& commit) {
  const std::string operation = commit.actions.info ? commit.actions.info->operation : "";
  return fail(Errc::invalid_argument, source.path, ": version ", commit.position.version,
              operation.empty() ? "" : concat(" (", operation, ')'), " changes rows, which append mode cannot ship; ",
              "use --mode mirror, or --skip-changes to ship only the appends");
}

/// A rule of the target that the source's rows have not been held to, in `fields` or below.
inline Status check_field_rules(std::span<const Field> target, std::span<const Field> source) {
  for (const Field& field : target) {
    const std::optional<size_t> index = find_field(source, field.name);
    const Field twin = index ? source[*index] : Field{};
    if (!field.nullable && twin.nullable) {
      return fail(Errc::invalid_data, "column ", quote_name(field.name), " may be null, which the target forbids");
    }
    for (const auto& [key, rule] : field.metadata) {
      const bool is_rule =
          key == "delta.invariants" || key == "delta.generationExpression" || key.starts_with("delta.identity");
      if (!is_rule) continue;
      if (const auto found = twin.metadata.find(key); found != twin.metadata.end() && found->second == rule) continue;
      return fail(Errc::invalid_data, "column ", quote_name(field.name), " lacks the target's ", key);
    }
    if (index) LAKEKIT_CHECK(check_field_rules(field.type.fields(), twin.type.fields()));
  }
  return {};
}

/// The schema under which the target can take the source's files unread and unchanged.
inline Result<Schema> schema_for_both(const delta::Definition& target, const delta::Definition& source) {
  if (target.settings.column_mapping != delta::ColumnMapping::none || !target.settings.key.empty()) {
    return fail(Errc::invalid_data, "the target has a key or column mapping, and cannot take files as they are");
  }
  if (target.metadata.partition_columns != source.metadata.partition_columns) {
    return fail(Errc::invalid_data, "it is partitioned by (", join(source.metadata.partition_columns, ", "), "), not (",
                join(target.metadata.partition_columns, ", "), ')');
  }
  for (const auto& [key, rule] : target.metadata.configuration) {
    if (!key.starts_with(delta::property::constraint_prefix)) continue;
    const auto found = source.metadata.configuration.find(key);
    if (found != source.metadata.configuration.end() && found->second == rule) continue;
    return fail(Errc::invalid_data, "it lacks the target's constraint ", key, " = ", quote(rule));
  }
  LAKEKIT_TRY(Schema both, union_of(target.schema, source.schema));
  LAKEKIT_CHECK(check_field_rules(target.schema.fields(), source.schema.fields()));
  return both;
}

/// Gives `fields` the records of widening that only `source` has. True if `source` has any.
inline bool take_type_changes(std::vector<Field>& fields, std::span<const Field> source) {
  bool widened = false;
  for (const Field& twin : source) {
    Field& field = fields[*find_field(fields, twin.name)];
    if (const auto changes = twin.metadata.find(delta::type_changes_key); changes != twin.metadata.end()) {
      field.metadata.insert(*changes);
      widened = true;
    }
    std::vector<Field> inner(field.type.fields().begin(), field.type.fields().end());
    if (!take_type_changes(inner, twin.type.fields())) continue;
    field.type = field.type.with_fields(std::move(inner));
    widened = true;
  }
  return widened;
}

/// A clustered table needs statistics for its clustering columns in every file.
inline Status check_statistics_for_clustering(const delta::LogHead& target, const delta::LogHead& source) {
  const auto leaves = delta::statistics_leaves(*source.definition, delta::clustering_columns(source));
  for (const std::vector<std::string>& column : delta::clustering_columns(target)) {
    if (std::any_of(leaves.begin(), leaves.end(), [&](const auto& leaf) { return leaf.names == column; })) continue;
    return fail(Errc::invalid_argument, source.location.path, " keeps no statistics for ", quote(join(column, ".")),
                ", by which ", target.location.path, " is clustered; name it in ", delta::property::statistics_columns);
  }
  return {};
}

inline Status check_unmapped(const delta::TableLocation& source, const delta::Definition& table) {
  if (table.settings.column_mapping == delta::ColumnMapping::none) return {};
  return fail(
      Errc::invalid_argument, source.path,
      ": with column mapping, its files fit no other table, so append mode cannot ship them; use --mode mirror");
}

class Appender {
 public:
  explicit Appender(Shipment& shipment) : shipment_(shipment) {}

  Status run() {
    if (!shipment_.reached) LAKEKIT_CHECK(ship_first_snapshot());
    for (Version version = shipment_.reached->version + 1; version <= shipment_.source.state().version; ++version) {
      LAKEKIT_TRY(auto commit, read_source_commit(shipment_.from(), version));
      if (commit) {
        LAKEKIT_CHECK(take(*commit));
      } else {
        LAKEKIT_CHECK(flush());
        LAKEKIT_CHECK(give_up_commit(version));
      }
      if (is_full()) LAKEKIT_CHECK(flush());
    }
    return flush();
  }

 private:
  bool is_full() const {
    const bool crowds_memory = shipment_.charged() >= memory_share(SIZE_MAX, 8);
    return adds_.size() >= batch_files || bytes_ >= batch_bytes || crowds_memory;
  }

  Status ship_first_snapshot() {
    LAKEKIT_TRY(const Snapshot first, first_snapshot(shipment_.source, shipment_.record));
    definition_ = first.state().definition;
    LAKEKIT_TRY(last_, position_of(first));
    if (last_->version > shipment_.record.start.value_or(last_->version)) lost_.insert(last_->version);
    LAKEKIT_TRY(const uint64_t bytes, snapshot::listed_size(first));
    LAKEKIT_CHECK(shipment_.charge(bytes));
    LAKEKIT_CHECK(first.state().files.for_each([&](const delta::AddFile& file) {
      queue(file, 0);  // any commit may have added it
      return Status();
    }));
    return flush();
  }

  Status give_up_commit(Version version) {
    if (!shipment_.record.gave_up(version) && !shipment_.options.skip_changes) {
      return fail(Errc::corrupt, shipment_.from().commit_path(version), ": the commit is gone, and has not been ",
                  "shipped; pass --skip-changes to go on without it");
    }
    lost_.insert(version);
    definition_ = nullptr;
    return {};
  }

  /// The source's definition just before `version`; if the log no longer gives it, the newest.
  Status load_definition(Version version) {
    Result<Snapshot> before =
        snapshot::load_snapshot(shipment_.from(), shipment_.source.state().resources, version - 1);
    if (!before && before.error().code() != Errc::not_found) return before.error();
    definition_ = (before ? *before : shipment_.source).state().definition;
    return {};
  }

  Status take(const SourceCommit& commit) {
    const delta::Actions& actions = commit.actions;
    if (is_bookkeeping(actions)) return {};
    if (!definition_) LAKEKIT_CHECK(load_definition(commit.position.version));
    const bool changes = changes_rows(actions), refused = changes && !shipment_.options.skip_changes;
    if (refused || actions.metadata) LAKEKIT_CHECK(flush());
    if (refused) return rows_changed(shipment_.from(), commit);
    if (actions.metadata) {
      LAKEKIT_TRY(definition_, delta::define_table(shipment_.source.state().definition->protocol, *actions.metadata));
    }
    last_ = commit.position;
    skipped_ += changes;
    std::vector<delta::AddFile> appended = appended_by(actions);
    LAKEKIT_CHECK(shipment_.charge(snapshot::listed_size(appended)));
    for (delta::AddFile& file : appended) queue(std::move(file), last_->version);
    return {};
  }

  void queue(delta::AddFile file, Version version) {
    file.data_change = true;
    file.base_row_id = file.default_row_commit_version = std::nullopt;
    bytes_ += file.size;
    adds_.push_back(std::move(file));
    versions_.push_back(version);
  }

  Status define_target(delta::Actions& actions) const {
    LAKEKIT_CHECK(check_unmapped(shipment_.from(), *definition_));
    const auto& target = shipment_.target.state().definition;
    if (!target) {
      actions.metadata = shipment_.adopted(definition_->metadata);
      for (const char* key : {delta::property::key, delta::property::ordering}) {
        actions.metadata->configuration.erase(key);
      }
      return {};
    }
    const Result<Schema> both = schema_for_both(*target, *definition_);
    if (!both) {
      return fail(Errc::invalid_argument, shipment_.from().path, " does not fit ", shipment_.to().path, ": ",
                  both.error().message());
    }
    LAKEKIT_CHECK(check_statistics_for_clustering(shipment_.target.state(), shipment_.source.state()));
    // Only the first snapshot can hold files from before a widening: later ones come with the schema of their commit.
    std::vector<Field> fields(both->fields().begin(), both->fields().end());
    const bool has_narrow_files = !shipment_.reached && take_type_changes(fields, definition_->schema.fields());
    if (has_narrow_files && !delta::has_feature(target->protocol, "typeWidening")) {
      return fail(Errc::invalid_argument, shipment_.from().path, " may hold files of narrower types than ",
                  shipment_.to().path, " has; set ", delta::property::type_widening, " there");
    }
    if (!has_narrow_files && both->as_type() == target->schema.as_type()) return {};
    actions.metadata = target->metadata;
    LAKEKIT_TRY(actions.metadata->schema_string, delta::schema_to_json(std::move(fields)));
    return {};
  }

  /// Whether the target has ever held `file`, which a copy of the source under another name may have shipped.
  Result<bool> was_shipped(const delta::AddFile& file) {
    if (!ever_held_) {
      ever_held_.emplace(shipment_.to());
      const auto names = delta::anchors_of(shipment_.target.state(), received_anchor);
      const bool has_twin = std::any_of(names.begin(), names.end(), [&](const delta::Anchor& anchor) {
        return anchor.name.starts_with(shipment_.source_id()) && anchor.name != shipment_.source_name();
      });
      if (has_twin) LAKEKIT_CHECK(recall_target_files());
    }
    return ever_held_->contains(file);
  }

  Status recall_target_files() {
    LAKEKIT_CHECK(ever_held_->add_live(shipment_.target));
    for (Version version = shipment_.target.state().version; version >= 0; --version) {
      LAKEKIT_TRY(const auto commit, read_source_commit(shipment_.to(), version));
      if (!commit) break;
      for (const delta::RemoveFile& file : commit->actions.removes) LAKEKIT_CHECK(ever_held_->add(file));
    }
    return {};
  }

  /// Copies the queued files, and moves those that the target is to gain into `actions`.
  Status copy_files(delta::Actions& actions) {
    std::vector<FileCopy> copies;
    for (delta::AddFile& file : adds_) LAKEKIT_CHECK(shipment_.plan_copy(file, copies));
    LAKEKIT_CHECK(shipment_.plan_vector_copies(adds_, copies));
    LAKEKIT_CHECK(shipment_.copy(copies));
    LAKEKIT_CHECK(check_none_missing(std::span(copies).subspan(adds_.size())));
    for (size_t i = 0; i < adds_.size(); ++i) {
      if (copies[i].outcome == FileCopy::Outcome::missing) {
        const bool expected = shipment_.record.gave_up(versions_[i]) || shipment_.options.skip_changes;
        if (!expected) return check_none_missing({&copies[i], 1});
        lost_.insert(versions_[i]);
        continue;
      }
      LAKEKIT_TRY(const bool twice, copies[i].outcome == FileCopy::Outcome::was_there ? was_shipped(adds_[i]) : false);
      if (adds_[i].deletion_vector) actions.protocol = definition_->protocol;
      if (!twice) actions.adds.push_back(std::move(adds_[i]));
    }
    return {};
  }

  Status flush() {
    if (!last_) return {};
    delta::Actions actions;
    LAKEKIT_CHECK(define_target(actions));
    LAKEKIT_CHECK(copy_files(actions));
    txn::Change change{.parameters = {{"mode", "Append"}}, .metrics = {{"numFiles", actions.adds.size()}}};
    change.actions = std::move(actions);
    LAKEKIT_CHECK(shipment_.commit(std::move(change), *last_, skipped_, lost_.size()));
    last_.reset();
    lost_.clear();
    skipped_ = 0;
    adds_.clear();
    versions_.clear();
    bytes_ = 0;
    return {};
  }

  Shipment& shipment_;
  std::shared_ptr<const delta::Definition> definition_;  ///< The source's, as of `last_`.
  std::optional<upkeep::FileSet> ever_held_;

  // The batch.
  std::optional<Position> last_;
  std::vector<delta::AddFile> adds_;
  std::vector<Version> versions_;  ///< The commit that each of `adds_` is from.
  int64_t bytes_ = 0;
  std::set<Version> lost_;
  uint64_t skipped_ = 0;
};

LAKEKIT_INLINE Status check_appendable(const Snapshot& source, const SyncOptions& options) {
  const snapshot::SnapshotState& state = source.state();
  LAKEKIT_CHECK(check_unmapped(state.location, *state.definition));
  if (options.skip_changes) return {};
  if (!state.definition->settings.key.empty()) {
    return fail(Errc::invalid_argument, state.location.path,
                ": it has a key, so its rows change, which append mode cannot ship; use --mode mirror");
  }
  for (Version version = state.version; version >= 0; --version) {
    LAKEKIT_TRY(const auto commit, read_source_commit(state.location, version));
    if (!commit) break;
    if (changes_rows(commit->actions)) return rows_changed(state.location, *commit);
  }
  return {};
}

LAKEKIT_INLINE std::vector<delta::AddFile> appended_by(const delta::Actions& actions) {
  if (is_upkeep(actions) || changes_rows(actions)) return {};
  std::vector<delta::AddFile> adds = actions.adds;
  std::erase_if(adds, [](const delta::AddFile& file) { return !file.data_change; });
  return adds;
}

LAKEKIT_INLINE Result<Snapshot> first_snapshot(const Snapshot& source, const SourceRecord& record) {
  const snapshot::SnapshotState& state = source.state();
  if (!record.start) return source;
  Result<Snapshot> first = snapshot::load_snapshot(state.location, state.resources, *record.start);
  if (first || first.error().code() != Errc::not_found || !record.gave_up(*record.start)) return first;
  return snapshot::load_snapshot(state.location, state.resources, *record.spared_from - 1);
}

LAKEKIT_INLINE Status ship_appends(Shipment& shipment) {
  return Appender(shipment).run();
}

}  // namespace lakekit::detail::syncing
