// Vacuum: deleting data files.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/ops/upkeep/folder.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail::upkeep {

LAKEKIT_INLINE void Swept::count(const FileInfo& file) {
  ++files;
  bytes += file.size;
  disk_bytes += disk_size(file);
}

class DataSweep {
 public:
  DataSweep(const Table& handle, const Snapshot& snapshot, const SweepRule& rule)
      : handle_(handle),
        snapshot_(snapshot),
        table_(snapshot.state().location),
        rule_(rule),
        needed_(table_),
        recent_(table_),
        expired_(table_),
        newest_(snapshot.version()) {}

  Result<Swept> run(const Backlogs& backlogs) {
    LAKEKIT_CHECK(gather(backlogs));
    swept_.version = snapshot_.version();
    const uint64_t expected = std::max(rule_.expected_files, snapshot_.state().files.totals().files);
    LAKEKIT_CHECK(list_in_pages(table_, snapshot_.version(), expected,
                                [&](const std::vector<FileInfo>& page) { return take_page(page); }));
    for (const std::string& folder : {table_.path, table_.log_folder()}) {
      LAKEKIT_TRY(const auto itself,
                  swept_.block_bytes == 0 ? std::optional<FileInfo>() : table_.storage->stat(folder));
      if (itself) swept_.bytes_left += itself->allocated;
    }
    std::sort(swept_.suspects.begin(), swept_.suspects.end());
    return std::move(swept_);
  }

 private:
  Status take_page(const std::vector<FileInfo>& page) {
    find_neighbours(page);
    bool refreshed = false;
    for (const FileInfo& file : page) {
      LAKEKIT_TRY(bool goes, is_garbage(file));
      if (goes && !std::exchange(refreshed, true)) {
        LAKEKIT_CHECK(spare_newly_live());
        LAKEKIT_TRY(goes, is_garbage(file));
      }
      if (goes) {
        if (!rule_.dry_run) LAKEKIT_CHECK(remove(file.name));
        if (rule_.lists_names) swept_.names.push_back(file.name);
        swept_.count(file);
        continue;
      }
      ++swept_.files_left;
      swept_.bytes_left += disk_size(file);
      if (file.allocated != 0 && file.allocated <= swept_.block_bytes - 1) swept_.block_bytes = file.allocated;
    }
    return {};
  }

  /// A file that was committed while the page was listed is live.
  Status spare_newly_live() {
    LAKEKIT_TRY(const Snapshot newest, handle_.refresh());
    return std::exchange(newest_, newest.version()) == newest.version() ? Status() : needed_.add_live(newest);
  }

  Status gather(const Backlogs& backlogs) {
    LAKEKIT_CHECK(needed_.add_live(snapshot_));
    LAKEKIT_CHECK(add_savepoint_files(snapshot_, needed_));
    LAKEKIT_CHECK(add_unshipped_files(backlogs, needed_));
    if (rule_.pending) {
      for (const delta::AddFile& add : rule_.pending->adds) LAKEKIT_CHECK(needed_.add(add));
      for (const delta::CdcFile& cdc : rule_.pending->cdcs) LAKEKIT_CHECK(needed_.add(cdc));
    }
    LAKEKIT_CHECK(snapshot::for_each_tombstone(snapshot_, [&](const delta::RemoveFile& remove) {
      return add_removed(remove, remove.deletion_timestamp.value_or(0));
    }));
    return rule_.read_old_commits ? gather_old_commits() : Status();
  }

  Status add_removed(const delta::FileAction& file, int64_t millis) {
    return (delta::from_millis(millis) <= rule_.removed_before ? expired_ : recent_).add(file);
  }

  /// Goes back to the first commit that is past retention.
  Status gather_old_commits() {
    for (Version version = snapshot_.version(); version >= 0; --version) {
      const Result<delta::Actions> actions = delta::read_commit(table_, version);
      if (!actions) return actions.error().code() == Errc::not_found ? Status() : actions.error();
      const int64_t time = delta::stated_time(*actions);
      const bool past = time != 0 && delta::from_millis(time) <= rule_.removed_before;
      for (const delta::CdcFile& cdc : actions->cdcs) LAKEKIT_CHECK((past ? expired_ : recent_).add(cdc));
      for (const delta::RemoveFile& remove : actions->removes) {
        LAKEKIT_CHECK(add_removed(remove, remove.deletion_timestamp.value_or(time)));
      }
      if (past && !snapshot_.state().definition->settings.change_data_feed) break;
    }
    return {};
  }

  /// Other tables may lie in this one's folder, and a Hudi table that was converted in place shares it.
  void find_neighbours(const std::vector<FileInfo>& listing) {
    for (const FileInfo& file : listing) {
      shares_with_hudi_ = shares_with_hudi_ || file.name.starts_with(".hoodie/");
      for (const std::string_view mark : {"/_delta_log/", "/.hoodie/"}) {
        const size_t at = file.name.find(mark);
        if (at != std::string::npos) inner_tables_.insert(file.name.substr(0, at + 1));
      }
    }
  }

  bool is_ours(const std::string& path) const {
    for (const std::string& inner : inner_tables_) {
      if (path.starts_with(inner)) return false;
    }
    const std::string_view name = file_name(path);
    if (is_temporary_name(name)) return true;
    for (const std::string_view part : split(path, '/')) {
      const bool hidden = part.starts_with('.') || part.starts_with('_');
      const bool holds_data = part == "_change_data" || part == delta::deleted_keys_folder ||
                              (part != name && part.find('=') != std::string_view::npos);
      if (hidden && !holds_data) return false;
    }
    return !shares_with_hudi_ || name.starts_with("part-") || name.starts_with("deletion_vector_") || path[0] == '_';
  }

  Result<bool> is_garbage(const FileInfo& file) {
    if (!is_ours(file.name)) return false;
    LAKEKIT_TRY(const bool needed, needed_.contains(file.name));
    if (needed) return false;
    LAKEKIT_TRY(const bool recent, recent_.contains(file.name));
    if (recent && file.modified > rule_.written_before) swept_.bytes_spared += disk_size(file);
    if (recent) return file.modified <= rule_.written_before;
    LAKEKIT_TRY(const bool expired, expired_.contains(file.name));
    if (expired) return true;
    // What does not look like a table's file is somebody else's.
    const std::string_view name = file_name(file.name);
    const bool table_like = name.ends_with(".parquet") || name.starts_with("deletion_vector_") ||
                            is_temporary_name(name) || file.name.starts_with(delta::deleted_keys_folder);
    if (!table_like || file.modified > rule_.unnamed_before) return false;
    const uint64_t hash = xxh3(as_bytes(file.name));
    if (!rule_.suspects || std::binary_search(rule_.suspects->begin(), rule_.suspects->end(), hash)) return true;
    swept_.suspects.push_back(hash);
    return false;
  }

  Status remove(std::string_view relative) {
    // Whoever made the commit that took the file out may not have lived to sync it.
    const bool must_sync = swept_.files == 0 && handle_.options().durability == Durability::full;
    if (must_sync) LAKEKIT_CHECK(table_.storage->sync_folder(table_.log_folder()));
    LAKEKIT_CHECK(table_.storage->remove(table_.file(relative)));
    // A partition folder goes with its last file; one that holds others refuses.
    std::string_view folder = parent_path(relative);
    while (file_name(folder).find('=') != std::string_view::npos && url_scheme(table_.path).empty() &&
           table_.storage->remove(table_.file(folder))) {
      folder = parent_path(folder);
    }
    return {};
  }

  const Table& handle_;
  const Snapshot& snapshot_;
  const delta::TableLocation& table_;
  const SweepRule& rule_;
  FileSet needed_;
  FileSet recent_;   // removed, or change files, within retention
  FileSet expired_;  // the same, before it
  std::set<std::string> inner_tables_;
  bool shares_with_hudi_ = false;
  Version newest_;
  Swept swept_;
};

LAKEKIT_INLINE Result<Swept> sweep_data(const Table& table, Backlogs& backlogs, const SweepRule& rule) {
  LAKEKIT_TRY(const Snapshot snapshot, writable_snapshot(table));
  LAKEKIT_CHECK(backlogs.update(snapshot, table.options().on_health));
  return DataSweep(table, snapshot, rule).run(backlogs);
}

LAKEKIT_INLINE Result<Snapshot> writable_snapshot(const Table& table) {
  LAKEKIT_TRY(Snapshot snapshot, table.refresh());
  const Status writable = delta::check_writable(*snapshot.state().definition);
  if (!writable) return writable.error().at(table.path());
  return snapshot;
}

}  // namespace detail::upkeep

LAKEKIT_INLINE Result<VacuumReport> vacuum(Table& table, const VacuumOptions& options) {
  const detail::BudgetScope scope(table.options().resources.memory);
  const Timestamp now = table.options().storage->now();
  LAKEKIT_TRY(const Snapshot snapshot, detail::upkeep::writable_snapshot(table));
  const Duration usual = snapshot.state().definition->settings.deleted_file_retention;
  const Duration retain = std::clamp(options.retain.value_or(usual), Duration(0), Duration(INT64_MAX / 4));
  if (retain < usual && !options.force) {
    return detail::fail(Errc::invalid_argument, table.path(), ": retaining ", format_duration(retain),
                        " is less than the table's ", format_duration(usual),
                        ", and may delete files that readers still use; give --force to do it anyway");
  }
  // Commit times never go back, so a removal may be dated a little ahead of the clock.
  const Timestamp cutoff = retain == Duration(0) ? detail::upkeep::distant_future : now - retain;
  const Duration grace = std::clamp(options.grace, retain, Duration(INT64_MAX / 4));
  const detail::upkeep::SweepRule rule = {.removed_before = cutoff,
                                          .unnamed_before = now - grace,
                                          .read_old_commits = true,
                                          .dry_run = options.dry_run,
                                          .lists_names = true};
  detail::upkeep::Backlogs backlogs;
  LAKEKIT_TRY(detail::upkeep::Swept swept, detail::upkeep::sweep_data(table, backlogs, rule));
  std::sort(swept.names.begin(), swept.names.end());
  return VacuumReport{std::move(swept.names), swept.bytes};
}

}  // namespace lakekit
