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
#include "lakekit/detail/ops/sync/vetting.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::syncing {

/// A commit to the target ends after this much, so that a long backlog shows progress and frees the source's disk.
inline constexpr size_t batch_files = 256;
inline constexpr int64_t batch_bytes = 64 << 20;

inline Error rows_changed(const delta::TableLocation& source, const SourceCommit& commit) {
  const std::string operation = commit.actions.info ? commit.actions.info->operation : "";
  return fail(Errc::invalid_argument, source.path, ": version ", commit.position.version,
              operation.empty() ? "" : concat(" (", operation, ')'), " changes rows, which append mode cannot ship; ",
              "use --mode mirror, or --skip-changes to ship only the appends");
}

/// A rule of the target that the source's rows have not been held to, in `fields` or below.
inline Status check_field_rules(std::span<const Field> target, std::span<const Field> source) {
  for (const Field& field : target) {
    const std::optional<size_t> index = find_field(source, field.name, static_cast<size_t>(&field - target.data()));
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
    Field& field = fields[*find_field(fields, twin.name, static_cast<size_t>(&twin - source.data()))];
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

/// With every struct field nullable, since a device with other firmware may lack it.
inline std::vector<Field> made_optional(std::span<const Field> fields, bool are_members = true) {
  std::vector<Field> result(fields.begin(), fields.end());
  for (Field& field : result) {
    field.nullable = field.nullable || are_members;
    if (!field.type.is_nested() || field.type.id() == TypeId::variant) continue;
    field.type = field.type.with_fields(made_optional(field.type.fields(), field.type.id() == TypeId::structure));
  }
  return result;
}

/// Follows the backlog through the source's commits, and ships it in batches. The target's position is a version, so a
/// batch ends only where no file has rows from both sides.
class AppendShipper {
 public:
  explicit AppendShipper(Shipment& shipment)
      : shipment_(shipment),
        backlog_(shipment.from(), shipment.record.target, shipment.reached ? shipment.reached->version : -1) {}

  Status run() {
    LAKEKIT_TRY(const Version start, shipment_.reached ? shipment_.reached->version : take_first_snapshot());
    LAKEKIT_TRY(const Version revised, last_revision(start));
    if (revised == start) LAKEKIT_CHECK(ship_backlog());
    for (Version version = start + 1; version <= shipment_.source.state().version; ++version) {
      LAKEKIT_TRY(auto commit, read_source_commit(shipment_.from(), version));
      LAKEKIT_CHECK(commit ? take(*std::move(commit)) : give_up_commit(version));
      if (version < revised) continue;
      if (refusal_) break;
      if (is_full(backlog_.files().size(), 0, backlog_.listed_bytes())) LAKEKIT_CHECK(ship_backlog());
    }
    LAKEKIT_CHECK(ship_backlog());
    return refusal_ ? *refusal_ : Status();
  }

 private:
  using OwedFile = upkeep::OwedFile;

  static bool is_full(size_t files, int64_t bytes, uint64_t listed_bytes) {
    const bool crowds_memory = (snapshot::copies_in_commit + 1) * listed_bytes >= memory_share(SIZE_MAX, 8);
    return files >= batch_files || bytes >= batch_bytes || crowds_memory;
  }

  bool skips_lost() const { return shipment_.options.skip_changes || shipment_.options.skip_lost; }

  /// Before that commit is read, the backlog may name files that are gone. `start` if there is none.
  Result<Version> last_revision(Version start) const {
    for (Version version = shipment_.source.state().version; version > start; --version) {
      LAKEKIT_TRY(const auto commit, read_source_commit(shipment_.from(), version));
      if (commit && upkeep::revises_backlog(commit->actions)) return version;
    }
    return start;
  }

  Result<Version> take_first_snapshot() {
    LAKEKIT_TRY(const Snapshot first, first_snapshot(shipment_.source, shipment_.record));
    final_definition_ = backlog_.definition = first.state().definition;
    through_ = first.version();
    if (first.version() > shipment_.record.start.value_or(first.version())) backlog_.lose(first.version());
    LAKEKIT_CHECK(backlog_.take_snapshot(first));
    Status recalled;
    backlog_.settle([&](const OwedFile& file) { return was_shipped(file.add, recalled); });
    LAKEKIT_CHECK(recalled);
    return first.version();
  }

  Status give_up_commit(Version version) {
    if (!shipment_.record.gave_up(version)) {
      LAKEKIT_CHECK(check_backlog_stands(shipment_));
      if (!skips_lost()) {
        return fail(Errc::corrupt, shipment_.from().commit_path(version), ": the commit is gone, and has not been ",
                    "shipped; pass --skip-changes to go on without it");
      }
    }
    backlog_.lose(version);
    backlog_.definition = nullptr;
    return {};
  }

  /// The source's definition just before `version`; if the log no longer gives it, the newest.
  Status load_definition(Version version) {
    Result<Snapshot> before =
        snapshot::load_snapshot(shipment_.from(), shipment_.source.state().resources, version - 1);
    if (!before && before.error().code() != Errc::not_found) return before.error();
    backlog_.definition = (before ? *before : shipment_.source).state().definition;
    return {};
  }

  Status take(SourceCommit commit) {
    delta::Actions& actions = commit.actions;
    const Version version = commit.position.version;
    if (is_bookkeeping(actions) && !upkeep::revises_backlog(actions)) return {};
    if (!backlog_.definition) LAKEKIT_CHECK(load_definition(version));
    if (actions.metadata) {
      LAKEKIT_TRY(backlog_.definition,
                  delta::define_table(shipment_.source.state().definition->protocol, *actions.metadata));
    }
    const bool changes = upkeep::changes_rows(actions);
    if (changes && !refusal_ && !shipment_.options.skip_changes) refusal_ = rows_changed(shipment_.from(), commit);
    if (!refusal_) {
      through_ = version;
      final_definition_ = backlog_.definition;
      skipped_ += changes;
    }
    if (changes) return {};
    actions.cdcs.clear();
    Status recalled;
    if (upkeep::appends_rows(actions)) {
      std::erase_if(actions.adds, [&](const delta::AddFile& file) { return was_shipped(file, recalled); });
    }
    LAKEKIT_CHECK(recalled);
    return backlog_.take(version, actions);
  }

  /// Ships what is owed up to `through_`.
  Status ship_backlog() {
    while (through_) {
      const std::span<const OwedFile> files = backlog_.files();
      size_t count = 0;
      Version reach = -1, position = *through_;
      int64_t bytes = 0;
      uint64_t listed = 0;
      for (size_t next = 0; next <= files.size(); ++next) {
        const bool at_end = next == files.size() || files[next].first() > *through_;
        if (at_end || files[next].first() > reach) {
          if (reach > *through_) break;
          count = next;
          const auto& following = at_end ? final_definition_ : files[next].definition;
          const bool redefines = next > 0 && reach < *through_ && files[next - 1].definition != following;
          position = at_end && !redefines ? *through_ : next > 0 ? reach : files[0].first() - 1;
          if (at_end || redefines || (next > 0 && is_full(next, bytes, listed))) break;
        }
        reach = std::max(reach, files[next].last());
        bytes += files[next].add.size;
        listed += snapshot::listed_size(files[next].add);
      }
      // A file that reaches past a refused commit waits with it.
      if (position == *through_ || count == 0) through_.reset();
      if (count == 0 && reach >= 0) return {};
      LAKEKIT_CHECK(ship_batch(files.first(count), position));
      backlog_.settle([&](const OwedFile& file) { return file.last() <= position; });
    }
    return {};
  }

  Status define_target(delta::Actions& actions) const {
    LAKEKIT_CHECK(check_unmapped(shipment_.from(), *definition_));
    const auto& target = shipment_.target.state().definition;
    if (!target) {
      actions.metadata = shipment_.adopted(definition_->metadata);
      for (const char* key : {delta::property::key, delta::property::ordering}) {
        actions.metadata->configuration.erase(key);
      }
      LAKEKIT_TRY(actions.metadata->schema_string, delta::schema_to_json(made_optional(definition_->schema.fields())));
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
  bool was_shipped(const delta::AddFile& file, Status& failure) {
    if (!has_twin_) {
      const auto names = delta::anchors_of(shipment_.target.state(), received_anchor);
      has_twin_ = std::any_of(names.begin(), names.end(), [&](const delta::Anchor& anchor) {
        return anchor.name.starts_with(shipment_.source_id()) && anchor.name != shipment_.source_name();
      });
      if (*has_twin_) ever_held_.emplace(shipment_.to());
      if (*has_twin_) failure = recall_target_files();
    }
    if (!*has_twin_ || !failure) return false;
    delta::FileAction there{.path = file.path};
    shipment_.relocate(there);
    const Result<bool> held = ever_held_->contains(there);
    if (!held) failure = held.error();
    return held && *held;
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

  /// Adds what is to be sent for `file` to `adds`: the file itself, or new files with those of its rows that are owed
  /// and intact.
  Status prepare(const OwedFile& file, Rewrites& rewrites, std::vector<delta::AddFile>& adds) {
    const auto rows = static_cast<uint64_t>(delta::record_count(file.add.stats).value_or(0));
    const uint64_t first_row = rows - std::min(rows, file.rows());
    const Status intact = check_intact(shipment_, file.add);
    if (intact && first_row == 0 && file.definition == definition_) {
      adds.push_back(file.add);
      return {};
    }
    if (!intact && intact.error().code() != Errc::corrupt) return give_up_file(file, intact.error(), file.rows());
    // A file of another size was not worn out, and somebody may be able to put it back.
    if (const Status sized = intact || skips_lost() ? Status() : check_size(shipment_, file.add); !sized) {
      return fail(sized.error().code(), sized.error().message(),
                  "; put it back, or pass --skip-changes to go on without it");
    }
    const Result<uint64_t> lost = rewrites.add(definition_, file.add, first_row, adds);
    if (!lost) return give_up_file(file, intact ? lost.error() : intact.error(), file.rows());
    return intact ? Status() : give_up_file(file, intact.error(), *lost);
  }

  Status give_up_file(const OwedFile& file, const Error& cause, uint64_t rows) {
    LAKEKIT_TRY(const std::string path, delta::resolve_path(shipment_.from(), file.add.path));
    if (cause.code() == Errc::not_found) {
      LAKEKIT_CHECK(check_backlog_stands(shipment_));
      const bool expected = shipment_.record.gave_up(shipment_.reached ? file.last() : 0) || skips_lost();
      const FileCopy missing{.from = path};
      if (!expected) return check_none_missing({&missing, 1});
    } else if (cause.code() != Errc::corrupt) {
      return cause;
    } else {
      damaged_.push_back(file.add.path);
    }
    for (const upkeep::RowRun& run : file.runs) {
      if (rows != 0 || cause.code() == Errc::not_found) lost_.insert(run.version);
    }
    losses_.push_back({.kind = HealthKind::damage,
                       .path = path,
                       .message = concat(cause.message(), "; ", rows, " rows could not be shipped"),
                       .rows = rows});
    return {};
  }

  /// Copies the files, and puts their actions in `actions`.
  Status copy_files(std::vector<delta::AddFile> adds, delta::Actions& actions) {
    std::vector<FileCopy> copies;
    for (delta::AddFile& file : adds) {
      file.data_change = true;
      file.base_row_id = file.default_row_commit_version = std::nullopt;
      if (file.deletion_vector) actions.protocol = definition_->protocol;
      LAKEKIT_CHECK(shipment_.plan_copy(file, copies));
    }
    LAKEKIT_CHECK(shipment_.plan_vector_copies(adds, copies));
    LAKEKIT_CHECK(shipment_.copy(copies));
    actions.adds = std::move(adds);
    Status complete = check_none_missing(copies);
    if (!complete) LAKEKIT_CHECK(check_backlog_stands(shipment_));
    return complete;
  }

  Status ship_batch(std::span<const OwedFile> files, Version version) {
    definition_ = files.empty() ? final_definition_ : files[0].definition;
    uint64_t listed = 0;
    for (const OwedFile& file : files) {
      if (file.definition != files[0].definition) definition_ = final_definition_;
      listed += snapshot::listed_size(file.add);
    }
    LAKEKIT_CHECK(shipment_.charge(listed));
    txn::Change change{.parameters = {{"mode", "Append"}}};
    LAKEKIT_CHECK(define_target(change.actions));
    Rewrites rewrites(shipment_);
    std::vector<delta::AddFile> adds;
    for (const OwedFile& file : files) LAKEKIT_CHECK(prepare(file, rewrites, adds));
    LAKEKIT_CHECK(copy_files(std::move(adds), change.actions));
    change.metrics = {{"numFiles", change.actions.adds.size()}};

    LAKEKIT_TRY(const auto commit, read_source_commit(shipment_.from(), version));
    const uint64_t gone = backlog_.lost_through <= version ? std::exchange(backlog_.lost_commits, 0) : 0;
    // Before the commit that passes over the rows, so that no power cut makes the loss a silent one.
    for (HealthEvent& loss : std::exchange(losses_, {})) report_to_source(shipment_, std::move(loss));
    if (gone != 0) {
      report_to_source(shipment_, {.kind = HealthKind::backlog,
                                   .path = shipment_.from().path,
                                   .message = concat(gone, " commits were gone before they could be shipped")});
    }
    LAKEKIT_CHECK(shipment_.commit(std::move(change), commit ? commit->position : Position{version, 0},
                                   std::exchange(skipped_, 0), gone + std::exchange(lost_, {}).size()));
    for (std::string& path : std::exchange(damaged_, {})) shipment_.totals.damaged_files.push_back(std::move(path));
    return {};
  }

  Shipment& shipment_;
  upkeep::Backlog backlog_;
  std::optional<Version> through_;  ///< The last commit that may be shipped, unless it has been.
  std::shared_ptr<const delta::Definition> final_definition_;  ///< The source's, as of that commit.
  std::optional<Error> refusal_;                               ///< Of the commit after it.
  uint64_t skipped_ = 0;
  std::optional<bool> has_twin_;
  std::optional<upkeep::FileSet> ever_held_;

  // The batch.
  std::shared_ptr<const delta::Definition> definition_;
  std::set<Version> lost_;
  std::vector<HealthEvent> losses_;
  std::vector<std::string> damaged_;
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
    if (upkeep::changes_rows(commit->actions)) return rows_changed(state.location, *commit);
  }
  return {};
}

LAKEKIT_INLINE Result<Snapshot> first_snapshot(const Snapshot& source, const SourceRecord& record) {
  return record.start ? upkeep::first_snapshot(source, *record.start, record.spared_from.value_or(0)) : source;
}

LAKEKIT_INLINE Status ship_appends(Shipment& shipment) {
  return AppendShipper(shipment).run();
}

}  // namespace lakekit::detail::syncing
