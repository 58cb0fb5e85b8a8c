// One pass of `sync` to a Hudi table.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/publish/mirror.hpp"
#include "lakekit/detail/ops/publish/shipment.hpp"
#include "lakekit/detail/ops/sync/vetting.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::publishing {

inline Result<std::string> partition_of(const delta::Definition& definition, const Shape& shape,
                                        const delta::AddFile& file) {
  LAKEKIT_TRY(const std::vector<Value> values, delta::partition_values_of(definition, file.partition_values));
  return shape.partition_path(values);
}

LAKEKIT_INLINE Result<Shape> HudiShipment::fitting_shape(const delta::Definition& definition) const {
  Result<Shape> shape = Shape::of(definition, options.mode == SyncMode::mirror && !table_.generates_keys());
  if (!shape) return shape.error().at(from().path);
  LAKEKIT_CHECK(table_.check_fits(*shape));
  return shape;
}

/// Of a file that is on the `other_side` too, with another deletion vector, only the rows that are deleted there.
LAKEKIT_INLINE Result<RowSet> HudiShipment::rows_of(const delta::Definition& definition,
                                                    std::span<const delta::AddFile> files,
                                                    std::span<const delta::AddFile> other_side) const {
  std::map<std::string_view, const delta::AddFile*> others;
  for (const delta::AddFile& other : other_side) others[other.path] = &other;
  RowSet rows{.scan = snapshot::table_scan(from(), definition),
              .resources = target_table.options().resources,
              .stop = options.stop};
  for (const delta::AddFile& file : files) {
    const auto other = others.find(file.path);
    if (other != others.end() && !other->second->deletion_vector) continue;
    LAKEKIT_TRY(ScanFile scanned, snapshot::scan_file_of(from(), definition, file));
    if (other != others.end()) {
      LAKEKIT_TRY(RoaringBitmap only, snapshot::read_deletion_vector(from(), *other->second->deletion_vector));
      scanned.only = std::make_shared<const RoaringBitmap>(std::move(only));
    }
    rows.parts.push_back({std::move(scanned)});
  }
  return rows;
}

LAKEKIT_INLINE Status HudiShipment::publish(const Shape& shape, syncing::Position position,
                                            const WriteRows& write_rows) {
  LAKEKIT_TRY(const Stamp write,
              table_.begin(shape, {.source = source_name(), .mode = options.mode, .position = position}));
  const syncing::Copier link{.source = from().storage,
                             .resources = target_table.options().resources,
                             .bandwidth = options.bandwidth,
                             .stop = options.stop};
  const auto write_files = [&]() -> Result<std::vector<hudi::WrittenFile>> {
    GroupWriter out(table_, write, shape, link, keeping_.target_file_size);
    LAKEKIT_CHECK(write_rows(out));
    return out.finish();
  };
  const Result<std::vector<hudi::WrittenFile>> files = write_files();
  if (!files) {
    // What went missing may have been taken away by a rival.
    const Status alone = files.error().code() == Errc::not_found ? table_.check_alone(&write) : Status();
    static_cast<void>(table_.roll_back(write));  // or else the next run does
    LAKEKIT_CHECK(alone);
    if (files.error().code() == Errc::not_found) LAKEKIT_CHECK(syncing::check_backlog_stands(*this));
    return files.error();
  }
  LAKEKIT_CHECK(table_.commit(write, shape, *files));
  memory_ = {};
  reached = position;
  totals.source_version = position.version;
  totals.target_version = write.instant;
  ++totals.commits;
  totals.files += files->size();
  for (const hudi::WrittenFile& file : *files) totals.bytes += file.size;
  return {};
}

LAKEKIT_INLINE Status HudiShipment::report_and_clean() {
  if (options.on_commit) options.on_commit(totals);
  return table_.clean(keeping_.keep_commits);
}

LAKEKIT_INLINE Status HudiShipment::copy(std::span<syncing::FileCopy> copies) {
  for (syncing::FileCopy& file : copies) file.outcome = syncing::FileCopy::Outcome::sent;  // by `commit`
  return {};
}

LAKEKIT_INLINE Status HudiShipment::commit(txn::Change change, syncing::Position position, uint64_t skipped_commits,
                                           uint64_t lost_commits) {
  // To the walk, the target is always new, so it hands over the source's metadata as of `position`.
  LAKEKIT_TRY(const auto definition,
              delta::define_table(source.state().definition->protocol, *std::move(change.actions.metadata)));
  LAKEKIT_TRY(const Shape shape, fitting_shape(*definition));
  Partitions partitions;
  for (delta::AddFile& file : change.actions.adds) {
    LAKEKIT_TRY(const std::string partition, partition_of(*definition, shape, file));
    partitions[partition].added.push_back(std::move(file));
  }
  LAKEKIT_CHECK(publish(shape, position, [&](GroupWriter& out) -> Status {
    for (const auto& [partition, files] : partitions) {
      LAKEKIT_TRY(RowSet added, rows_of(*definition, files.added));
      LAKEKIT_CHECK(out.enter(partition));
      LAKEKIT_CHECK(added.read(shape.schema, [&](const Batch& rows) { return out.insert(rows); }));
    }
    return {};
  }));
  totals.skipped_commits += skipped_commits;
  totals.lost_commits += lost_commits;
  return report_and_clean();
}

/// False if all that the source has done since is to record positions, as each shipment makes it do.
LAKEKIT_INLINE Result<bool> HudiShipment::has_news() const {
  if (!reached) return true;
  for (Version version = reached->version + 1; version <= source.state().version; ++version) {
    LAKEKIT_TRY(const auto commit, syncing::read_source_commit(from(), version));
    if (!commit || !syncing::is_bookkeeping(commit->actions)) return true;
  }
  return false;
}

/// The source as the target has it. Null if that is not known, or if its files may no longer mean the same rows.
LAKEKIT_INLINE Result<std::optional<Snapshot>> HudiShipment::shipped_snapshot() const {
  if (!reached) return std::nullopt;
  Result<Snapshot> shipped = snapshot::load_snapshot(from(), source.state().resources, reached->version);
  if (!shipped && shipped.error().code() == Errc::not_found) return std::nullopt;
  if (!shipped) return shipped.error();
  // With column mapping, a column can be dropped and added again without touching a file.
  const delta::Definition &before = *shipped->state().definition, &after = *source.state().definition;
  const bool mapped = after.settings.column_mapping != delta::ColumnMapping::none;
  if (mapped && before.metadata.schema_string != after.metadata.schema_string) return std::nullopt;
  return *std::move(shipped);
}

LAKEKIT_INLINE Result<HudiShipment::Partitions> HudiShipment::changed_files(const Shape& shape,
                                                                            const std::optional<Snapshot>& shipped) {
  const delta::Definition& definition = *source.state().definition;
  Reservation memory;
  std::map<std::string, delta::AddFile> removed;
  if (shipped) {
    LAKEKIT_TRY(const uint64_t bytes, snapshot::listed_size(*shipped));
    LAKEKIT_CHECK(snapshot::charge_list(memory, bytes, from()));
    LAKEKIT_CHECK(shipped->state().files.for_each([&](const delta::AddFile& file) {
      removed.emplace(delta::file_key(file), file);
      return Status();
    }));
  }
  Partitions partitions;
  const auto note = [&](const delta::AddFile& file, bool is_added) -> Status {
    LAKEKIT_CHECK(charge(snapshot::listed_size(file)));
    LAKEKIT_TRY(const std::string partition, partition_of(definition, shape, file));
    (is_added ? partitions[partition].added : partitions[partition].removed).push_back(file);
    return {};
  };
  LAKEKIT_CHECK(source.state().files.for_each(
      [&](const delta::AddFile& file) { return removed.erase(delta::file_key(file)) ? Status() : note(file, true); }));
  for (const auto& entry : removed) LAKEKIT_CHECK(note(entry.second, false));
  return partitions;
}

LAKEKIT_INLINE Result<std::vector<delta::AddFile>> HudiShipment::files_in(const Shape& shape,
                                                                          const std::string& partition) {
  if (!all_files_) {
    LAKEKIT_TRY(all_files_, changed_files(shape, std::nullopt));
  }
  return std::move((*all_files_)[partition].added);
}

LAKEKIT_INLINE Status HudiShipment::mirror_partition(const Shape& shape, const Partitions::value_type& files,
                                                     bool whole, GroupWriter& out) {
  const auto& [partition, changes] = files;
  const delta::Definition& definition = *source.state().definition;
  PartitionMirror mirror(table_, shape, partition, from());
  if (!whole) {
    // Vacuum may have taken what the source has removed.
    Result<RowSet> removed = rows_of(definition, changes.removed, changes.added);
    Result<RowSet> added = rows_of(definition, changes.added, changes.removed);
    LAKEKIT_TRY(const bool planned,
                removed&& added ? mirror.plan_changes(*std::move(removed), *std::move(added)) : false);
    if (planned) return mirror.write(out);
  }
  LAKEKIT_TRY(const std::vector<delta::AddFile> all, whole ? changes.added : files_in(shape, partition));
  LAKEKIT_TRY(RowSet wanted, rows_of(definition, all));
  LAKEKIT_CHECK(mirror.plan_whole(std::move(wanted)));
  return mirror.write(out);
}

LAKEKIT_INLINE Status HudiShipment::mirror() {
  LAKEKIT_TRY(const bool news, has_news());
  if (!news) return {};
  LAKEKIT_TRY(const Shape shape, fitting_shape(*source.state().definition));
  LAKEKIT_TRY(const std::optional<Snapshot> shipped, shipped_snapshot());
  LAKEKIT_TRY(Partitions partitions, changed_files(shape, shipped));
  for (const auto& files : partitions) LAKEKIT_CHECK(syncing::check_undamaged(*this, files.second.added, true));
  if (!shipped) {
    LAKEKIT_TRY(const std::vector<std::string> stored, table_.partitions());
    for (const std::string& partition : stored) partitions.try_emplace(partition);
  }
  LAKEKIT_TRY(const syncing::Position position, syncing::position_of(source));
  LAKEKIT_CHECK(publish(shape, position, [&](GroupWriter& out) -> Status {
    for (const auto& files : partitions) LAKEKIT_CHECK(mirror_partition(shape, files, !shipped, out));
    return {};
  }));
  return report_and_clean();
}

}  // namespace lakekit::detail::publishing
