// Copy-on-write, merge-on-read and the change feed.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/changes/changed_files.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE std::vector<std::string> names_of(const Schema& schema) {
  std::vector<std::string> names;
  for (const Field& field : schema.fields()) names.push_back(field.name);
  return names;
}

LAKEKIT_INLINE Editor::Editor(Staging& staging, std::shared_ptr<const delta::Definition> table,
                              writing::DataWriter writer)
    : staging_(&staging),
      table_(std::move(table)),
      writer_(std::move(writer)),
      successors_(staging.location().storage, staging.location().path, memory_share(128 << 20, 16)) {}

LAKEKIT_INLINE Result<Editor> Editor::open(Staging& staging, std::vector<snapshot::MatchedFile> files,
                                           std::optional<Compression> compression) {
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(writing::DataWriter writer, staging.open_writer({.compression = compression}));
  Editor editor(staging, view.state().definition, std::move(writer));
  uint64_t bytes = 0;
  for (const snapshot::MatchedFile& file : files) bytes += snapshot::listed_size(file.add) + sizeof(File);
  LAKEKIT_CHECK(snapshot::charge_list(editor.list_memory_, bytes, staging.location()));
  editor.files_.reserve(files.size());
  for (snapshot::MatchedFile& file : files) editor.files_.push_back({std::move(file.add), file.all_match});
  if (editor.table_->settings.change_data_feed && !files.empty()) {
    LAKEKIT_TRY(editor.feed_, staging.open_writer({.change_data = true}));
  }
  return editor;
}

/// Deleted rows included. A file goes when that many are deleted, so another writer's count will not do.
LAKEKIT_INLINE Result<uint64_t> Editor::stored_rows(const File& file) const {
  const std::optional<int64_t> rows = delta::record_count(file.add.stats);
  const bool counted = file.dropped || delta::statistics_origin(file.add.stats) != delta::StatisticsOrigin::unknown;
  if (rows && counted) return static_cast<uint64_t>(*rows);
  LAKEKIT_TRY(const std::string path, delta::resolve_path(staging_->location(), file.add.path));
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(path, {.storage = staging_->location().storage}));
  return reader.rows();
}

LAKEKIT_INLINE Status Editor::drop_matching_files() {
  // A step of its own: the commit then writes their change feed only if other rows need one.
  txn::Change change;
  for (File& file : files_) {
    if (!file.all_match) continue;
    file.dropped = true;
    change.actions.removes.push_back(delta::removal_of(file.add, staging_->now_millis()));
    const int64_t hidden = file.add.deletion_vector ? file.add.deletion_vector->cardinality : 0;
    const Result<uint64_t> rows = stored_rows(file);  // only for the report: a damaged file must be able to go
    if (rows) counts_.deleted += *rows - std::min(*rows, static_cast<uint64_t>(hidden));
  }
  change.metrics = {{"numRemovedFiles", change.actions.removes.size()}};
  return staging_->stage(std::move(change));
}

LAKEKIT_INLINE Status Editor::read(size_t first, size_t end, const Choose& choose, ScanOptions options,
                                   bool with_positions, const TakeBatch& take) {
  FileScan files = snapshot::table_scan(staging_->location(), *table_);
  files.with_positions = with_positions;
  files.no_columns = true;
  files.next_file = [&]() -> Result<std::optional<ScanFile>> {
    while (first < end) {
      const size_t index = first++;
      ScanFile chosen;
      if (files_[index].dropped || !choose(index, chosen)) continue;
      LAKEKIT_TRY(ScanFile file, snapshot::scan_file_of(staging_->location(), *table_, files_[index].add));
      if (chosen.deleted) file.deleted = std::move(chosen.deleted);
      file.only = std::move(chosen.only);
      file.number = static_cast<int64_t>(index);
      counts_.files_opened += !std::exchange(files_[index].opened, true);
      return file;
    }
    return std::nullopt;
  };
  options.resources = staging_->options().resources;
  LAKEKIT_TRY(Scan scan, scan_files(std::move(files), options));
  return for_each_batch(scan, take);
}

LAKEKIT_INLINE Status Editor::scan(std::vector<std::string> columns, const Expr& where, const TakeBatch& take) {
  const auto every_file = [](size_t, ScanFile&) { return true; };
  return read(0, files_.size(), every_file, {.columns = std::move(columns), .where = where}, true, take);
}

inline bool choose_only(const RoaringBitmap& rows, ScanFile& scanned) {
  if (!rows.empty()) scanned.only = std::make_shared<const RoaringBitmap>(rows);
  return !rows.empty();
}

LAKEKIT_INLINE Status Editor::fetch(std::vector<std::string> columns, std::span<const RoaringBitmap> wanted,
                                    const TakeBatch& take) {
  const auto choose = [&](size_t file, ScanFile& scanned) { return choose_only(wanted[file], scanned); };
  return read(0, files_.size(), choose, {.columns = std::move(columns)}, true, take);
}

LAKEKIT_INLINE void Editor::remove(size_t file, uint64_t row, bool replaced) {
  (replaced ? files_[file].replaced : files_[file].deleted).add(row);
  ++(replaced ? counts_.updated : counts_.deleted);
}

LAKEKIT_INLINE Status Editor::log_change(Batch rows, const char* change_type) {
  if (!feed_) return {};
  std::vector<Field> fields(table_->schema.fields().begin(), table_->schema.fields().end());
  fields.push_back({changes::change_type_column, TypeId::string});
  rows.schema = std::move(fields);
  LAKEKIT_TRY(rows.columns.emplace_back(), repeat(change_type, rows.rows));
  return feed_->write(rows);
}

LAKEKIT_INLINE Status Editor::insert(const Batch& rows) {
  counts_.inserted += rows.rows;
  if (only_counts_) return {};
  LAKEKIT_CHECK(log_change(rows, "insert"));
  return writer_.write(rows);
}

/// A file is rewritten on its own, which keeps the table's clustering. Tiny ones are pooled, so they do not pile up.
LAKEKIT_INLINE bool Editor::stays_apart(const File& file) const {
  constexpr uint64_t tiny = 256 << 10;
  return static_cast<uint64_t>(file.add.size) >=
         std::min(tiny, table_->settings.target_file_size.value_or(8 * tiny) / 8);
}

LAKEKIT_INLINE Result<bool> Editor::shares_partition(const Batch& rows, size_t row, uint32_t file) {
  const std::vector<size_t>& fields = table_->partition_fields;
  if (fields.empty()) return true;
  places_.resize(files_.size());
  if (!places_[file]) {
    LAKEKIT_TRY(const auto values, delta::partition_values_of(*table_, files_[file].add.partition_values));
    BatchBuilder place(project(rows, fields).schema);
    place.append_row(values);
    LAKEKIT_TRY(places_[file], place.finish());
  }
  for (size_t level = 0; level < fields.size(); ++level) {
    if (compare_rows(rows.columns[fields[level]], row, places_[file]->columns[level], 0) != 0) return false;
  }
  return true;
}

LAKEKIT_INLINE Status Editor::replace(const Batch& rows, std::span<const uint32_t> origins) {
  if (only_counts_) return {};
  LAKEKIT_CHECK(log_change(rows, "update_postimage"));
  std::vector<uint32_t> staying;
  std::vector<uint32_t> homes;
  std::vector<uint32_t> leaving;
  for (uint32_t row = 0; rewrites() && row < origins.size(); ++row) {
    const File& origin = files_[origins[row]];
    LAKEKIT_TRY(const bool stays, stays_apart(origin) ? shares_partition(rows, row, origins[row]) : false);
    (stays ? staying : leaving).push_back(row);
    if (stays) homes.push_back(origins[row]);
  }
  if (staying.empty()) return writer_.write(rows);
  if (leaving.empty()) return successors_.add(rows, homes);
  LAKEKIT_TRY(const Batch kept, take(rows, staying));
  LAKEKIT_CHECK(successors_.add(kept, homes));
  LAKEKIT_TRY(const Batch moved, take(rows, leaving));
  return writer_.write(moved);
}

LAKEKIT_INLINE Status Editor::log_removed_rows(RoaringBitmap File::*rows, const char* change_type) {
  const auto choose = [&](size_t file, ScanFile& scanned) { return choose_only(files_[file].*rows, scanned); };
  return read(0, files_.size(), choose, {.columns = names_of(table_->schema)}, false,
              [&](const Batch& batch) { return log_change(batch, change_type); });
}

LAKEKIT_INLINE Status Editor::close_files(delta::Actions& actions) {
  LAKEKIT_TRY(auto adds, staging_->finish_writer(writer_));
  for (delta::AddFile& add : adds) actions.adds.push_back(std::move(add));
  return {};
}

/// All that is gone from a file, before this operation and by it. Null if that is every row.
LAKEKIT_INLINE Result<std::shared_ptr<const RoaringBitmap>> Editor::rows_gone(const File& file, uint64_t rows) const {
  auto gone = std::make_shared<RoaringBitmap>();
  if (file.add.deletion_vector) {
    LAKEKIT_TRY(*gone, snapshot::read_deletion_vector(staging_->location(), *file.add.deletion_vector));
  }
  gone->add_all(file.deleted);
  gone->add_all(file.replaced);
  if (gone->maximum() >= rows) {
    return fail(Errc::corrupt, file.add.path, ": it has more rows than its statistics say; run verify");
  }
  return gone->cardinality() == rows ? nullptr : gone;
}

LAKEKIT_INLINE Status Editor::rewrite(size_t file) {
  LAKEKIT_TRY(const uint64_t rows, stored_rows(files_[file]));
  LAKEKIT_TRY(const auto gone, rows_gone(files_[file], rows));
  const auto choose = [&](size_t, ScanFile& scanned) { return (scanned.deleted = gone) != nullptr; };
  LAKEKIT_CHECK(read(file, file + 1, choose, {.columns = names_of(table_->schema)}, false, [&](const Batch& kept) {
    counts_.copied += kept.rows;
    return writer_.write(kept);
  }));
  return successors_.read(static_cast<uint32_t>(file), [&](const Batch& changed) { return writer_.write(changed); });
}

LAKEKIT_INLINE Status Editor::rewrite_files(delta::Actions& actions) {
  for (const bool apart : {false, true}) {
    for (size_t file = 0; file < files_.size(); ++file) {
      if (!files_[file].touched() || stays_apart(files_[file]) != apart) continue;
      if (apart) LAKEKIT_CHECK(close_files(actions));
      LAKEKIT_CHECK(rewrite(file));
    }
  }
  return {};
}

LAKEKIT_INLINE Status Editor::write_deletion_vectors(delta::Actions& actions) {
  snapshot::DeletionVectorWriter vectors;
  for (const File& file : files_) {
    if (!file.touched()) continue;
    LAKEKIT_TRY(const uint64_t rows, stored_rows(file));
    LAKEKIT_TRY(const auto gone, rows_gone(file, rows));
    if (!gone) continue;
    delta::AddFile& add = actions.adds.emplace_back(file.add);
    add.data_change = true;
    add.stats = delta::with_loose_bounds(add.stats, static_cast<int64_t>(rows));
    LAKEKIT_TRY(add.deletion_vector, vectors.add(*gone));
  }
  return vectors.empty() ? Status() : staging_->put_file(vectors.name(), vectors.content());
}

LAKEKIT_INLINE Result<RowCounts> Editor::finish() {
  if (only_counts_) return counts_;
  txn::Change change;
  delta::Actions& actions = change.actions;
  for (const File& file : files_) {
    if (file.touched()) actions.removes.push_back(delta::removal_of(file.add, staging_->now_millis()));
  }
  if (!actions.removes.empty()) LAKEKIT_CHECK(staging_->check_removable());
  if (feed_ && !actions.removes.empty()) {  // readers work out plain inserts from the new files
    LAKEKIT_CHECK(log_removed_rows(&File::deleted, "delete"));
    LAKEKIT_CHECK(log_removed_rows(&File::replaced, "update_preimage"));
    LAKEKIT_TRY(const auto written, staging_->finish_writer(*feed_));
    for (const delta::FileAction& file : written) actions.cdcs.push_back({file});
  }
  feed_.reset();
  LAKEKIT_CHECK(rewrites() ? rewrite_files(actions) : write_deletion_vectors(actions));
  const size_t vectors = rewrites() ? 0 : actions.adds.size();
  LAKEKIT_CHECK(close_files(actions));
  change.metrics = {{"numAddedFiles", actions.adds.size() - vectors},
                    {"numRemovedFiles", actions.removes.size() - vectors},
                    {"numDeletionVectorsAdded", vectors},
                    {"numCopiedRows", counts_.copied}};
  LAKEKIT_CHECK(staging_->stage(std::move(change)));
  return counts_;
}

}  // namespace lakekit::detail::rows
