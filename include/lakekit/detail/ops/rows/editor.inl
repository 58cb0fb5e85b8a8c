// Copy-on-write, merge-on-read and the change feed.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/changes/changed_files.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"
#include "lakekit/detail/write/splice/splicer.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE std::vector<std::string> names_of(const Schema& schema) {
  std::vector<std::string> names;
  for (const Field& field : schema.fields()) names.push_back(field.name);
  return names;
}

LAKEKIT_INLINE Editor::Editor(Staging& staging, std::shared_ptr<const delta::Definition> table,
                              writing::DataWriter writer)
    : staging_(&staging), table_(std::move(table)), writer_(std::move(writer)) {}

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

LAKEKIT_INLINE std::vector<Origin> Editor::remove_scanned(const Batch& scanned, bool replaced) {
  const Positions at(scanned);
  std::vector<Origin> origins(scanned.rows);
  for (size_t row = 0; row < scanned.rows; ++row) {
    origins[row] = at.origin(row);
    remove(at.file(row), at.position(row), replaced);
  }
  return origins;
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

LAKEKIT_INLINE Status Editor::replace(const Batch& rows, std::span<const Origin> origins) {
  if (only_counts_) return {};
  LAKEKIT_CHECK(log_change(rows, "update_postimage"));
  std::vector<uint32_t> staying;
  for (uint32_t row = 0; rewrites() && row < origins.size(); ++row) {
    const uint32_t file = origins[row].file;
    LAKEKIT_TRY(const bool stays, stays_apart(files_[file]) ? shares_partition(rows, row, file) : false);
    if (stays) staying.push_back(row);
  }
  if (staying.empty()) return writer_.write(rows);
  if (!patches_) patches_.emplace(staging_->location(), writing::all_columns(table_->schema));
  LAKEKIT_CHECK(patches_->add(rows, origins, staying));
  LAKEKIT_TRY(Buffer leaving, make_bitmap(rows.rows, true));
  for (const uint32_t row : staying) {
    files_[origins[row].file].patched.add(origins[row].row);
    set_bit(leaving.data(), row, false);
  }
  if (staying.size() == rows.rows) return {};
  LAKEKIT_TRY(const Batch moved, filter(rows, leaving.data()));
  return writer_.write(moved);
}

LAKEKIT_INLINE bool Editor::start_patching(std::vector<size_t> columns) {
  const auto partitions = [&](size_t column) { return table_->is_partition_field(column); };
  if (!rewrites() || std::any_of(columns.begin(), columns.end(), partitions)) return false;
  patches_.emplace(staging_->location(), std::move(columns));
  return true;
}

LAKEKIT_INLINE Status Editor::patch(const Batch& rows, const Batch& scanned) {
  counts_.updated += rows.rows;
  if (only_counts_ || rows.rows == 0) return {};
  LAKEKIT_CHECK(log_change(rows, "update_postimage"));
  const Positions at(scanned);
  RoaringBitmap& patched = files_[at.file(0)].patched;
  for (size_t row = 0; row < rows.rows; ++row) patched.add(at.position(row));
  return patches_->append(rows, at.origin(0).file, scanned.columns.back());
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
  if (!gone->empty() && gone->maximum() >= rows) {
    return fail(Errc::corrupt, file.add.path, ": it has more rows than its statistics say; run verify");
  }
  gone->remove_all(file.patched);
  return gone->cardinality() == rows ? nullptr : gone;
}

/// A `writing::ReadGroups`. What is patched in every row is not read.
LAKEKIT_INLINE Status Editor::read_patched(uint32_t file, const writing::SourceFile& source, size_t first, size_t end,
                                           std::span<const size_t> columns, const writing::TakeRows& take) {
  const uint64_t rows = source.start_of(end) - source.start_of(first);
  const uint64_t patched = files_[file].patched.count_range(source.start_of(first), rows);
  if (patched == 0) return source.read(source.rows_of(first, end), columns, take);
  const std::span<const size_t> unread = patched == rows ? patches_->columns() : std::span<const size_t>();
  std::vector<size_t> stored;
  std::set_difference(columns.begin(), columns.end(), unread.begin(), unread.end(), std::back_inserter(stored));
  return source.read(source.rows_of(first, end), stored, [&](const Batch& batch, std::span<const uint64_t> positions) {
    return patches_->apply(file, batch, positions, columns, take);
  });
}

LAKEKIT_INLINE Status Editor::rewrite(uint32_t file) {
  const File& old = files_[file];
  LAKEKIT_TRY(const uint64_t rows, stored_rows(old));
  LAKEKIT_TRY(auto gone, rows_gone(old, rows));
  if (!gone) return {};
  counts_.copied += rows - gone->cardinality() - old.patched.cardinality();
  LAKEKIT_TRY(const auto source, writing::SourceFile::open(staging_->location(), *table_, old.add,
                                                           staging_->options().resources, std::move(gone)));
  writing::Rewriting rewriting;
  rewriting.read = [&](size_t first, size_t end, std::span<const size_t> columns, const writing::TakeRows& take) {
    return read_patched(file, source, first, end, columns, take);
  };
  if (!stays_apart(old)) {
    return rewriting.read(0, source.groups(), writing::all_columns(table_->schema),
                          [&](const Batch& kept, std::span<const uint64_t>) { return writer_.write(kept); });
  }
  if (!old.patched.empty()) {
    rewriting.changed_columns = [&](size_t group) { return patches_->changed_columns(file, source, group); };
  }
  LAKEKIT_TRY(delta::StringMap partition, writing::partition_of(*table_, old.add));
  writing::Splicer splicer(writer_.maker(), std::move(partition));
  LAKEKIT_CHECK(splicer.add(source, rewriting));
  return splicer.close();
}

/// Each merge-on-read commit adds a file that later ones must look into, so a chain of them would take quadratic time.
LAKEKIT_INLINE void Editor::choose_files_to_fold() {
  constexpr size_t most_tiny_files = 24;  // in a partition
  if (std::none_of(files_.begin(), files_.end(), [](const File& file) { return file.touched(); })) return;
  std::map<delta::StringMap, std::vector<File*>> tiny;
  for (File& file : files_) {
    const bool movable = file.add.tags.empty() && file.add.clustering_provider.empty();
    if (file.opened && movable && !stays_apart(file)) tiny[file.add.partition_values].push_back(&file);
  }
  for (const auto& [partition, files] : tiny) {
    for (File* file : files) file->folded = files.size() > most_tiny_files;
  }
}

LAKEKIT_INLINE Status Editor::rewrite_files(delta::Actions& actions) {
  for (const bool apart : {false, true}) {
    for (uint32_t file = 0; file < files_.size(); ++file) {
      const bool rewritten = rewrites() ? files_[file].touched() : files_[file].folded;
      if (!rewritten || stays_apart(files_[file]) != apart) continue;
      if (apart) LAKEKIT_CHECK(close_files(actions));
      LAKEKIT_CHECK(rewrite(file));
    }
  }
  return {};
}

LAKEKIT_INLINE Status Editor::write_deletion_vectors(delta::Actions& actions) {
  snapshot::DeletionVectorWriter vectors;
  for (const File& file : files_) {
    if (!file.touched() || file.folded) continue;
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
  if (!rewrites()) choose_files_to_fold();
  for (File& file : files_) {
    file.replaced.add_all(file.patched);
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
  if (!rewrites()) LAKEKIT_CHECK(write_deletion_vectors(actions));
  const size_t vectors = actions.adds.size();
  LAKEKIT_CHECK(rewrite_files(actions));
  LAKEKIT_CHECK(close_files(actions));
  change.metrics = {{"numAddedFiles", actions.adds.size() - vectors},
                    {"numRemovedFiles", actions.removes.size() - vectors},
                    {"numDeletionVectorsAdded", vectors},
                    {"numCopiedRows", counts_.copied}};
  LAKEKIT_CHECK(staging_->stage(std::move(change)));
  return counts_;
}

}  // namespace lakekit::detail::rows
