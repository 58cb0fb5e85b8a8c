// Checking files before they are shipped, and rewriting those that need it.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/ops/sync/vetting.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/parquet/read/file/file.hpp"

namespace lakekit::detail::syncing {

LAKEKIT_INLINE Status check_size(const Route& route, const delta::FileAction& file) {
  LAKEKIT_TRY(const std::string path, delta::resolve_path(route.from(), file.path));
  LAKEKIT_TRY(const auto opened, route.from().storage->open(path));
  if (opened->size() == static_cast<uint64_t>(file.size)) return {};
  return fail(Errc::corrupt, path, ": it has ", opened->size(), " bytes where the log says ", file.size);
}

LAKEKIT_INLINE Status check_intact(const Route& route, const delta::FileAction& file) {
  LAKEKIT_CHECK(check_size(route, file));
  LAKEKIT_TRY(const std::string path, delta::resolve_path(route.from(), file.path));
  Status sound = verifying::check_parquet({route.from().storage, path}, false, route.source.state().resources);
  // A file that this build cannot read may still be good.
  return !sound && sound.error().code() == Errc::unsupported ? Status() : sound;
}

LAKEKIT_INLINE Status check_undamaged(Shipment& shipment, std::span<const delta::AddFile> files, bool are_live) {
  for (const delta::AddFile& file : files) {
    const Status intact = check_intact(shipment, file);
    if (intact || intact.error().code() == Errc::not_found) continue;
    if (intact.error().code() != Errc::corrupt) return intact.error();
    if (are_live) shipment.totals.damaged_files.push_back(file.path);
    return fail(Errc::corrupt, intact.error().message(), "; run `lakekit repair` on the source");
  }
  return {};
}

LAKEKIT_INLINE Status check_backlog_stands(const Route& route) {
  LAKEKIT_TRY(const Snapshot newest, snapshot::refresh_snapshot(route.source));
  for (Version version = newest.version(); version > route.source.version(); --version) {
    LAKEKIT_TRY(const auto commit, read_source_commit(route.from(), version));
    if (commit && !upkeep::revises_backlog(commit->actions)) continue;
    return fail(Errc::conflict, route.from().path, ": upkeep rearranged it while it was being shipped; run it again");
  }
  return {};
}

LAKEKIT_INLINE void report_to_source(const Route& route, HealthEvent event) {
  const HealthCallback& on_health = route.target_table.options().on_health;  // it was opened with the source's options
  event.time = route.from().storage->now();
  if (!route.options.read_only_source) return delta::report_health(route.from(), on_health, std::move(event));
  if (on_health) on_health(event);
}

inline Status read_file_rows(const delta::LogHead& table, const Resources& resources, const ScanFile& file,
                             const std::function<Status(const Batch&)>& take) {
  FileScan files = snapshot::table_scan(table.location, *table.definition);
  files.next_file = each_file({file});
  LAKEKIT_TRY(Scan scan, scan_files(std::move(files), {.resources = resources}));
  while (true) {
    LAKEKIT_TRY(const Batch* rows, scan.next());
    if (!rows) return {};
    LAKEKIT_CHECK(take(*rows));
  }
}

inline Result<bool> is_readable(const delta::LogHead& table, const Resources& resources, const ScanFile& file) {
  const Status read = read_file_rows(table, resources, file, [](const Batch&) { return Status(); });
  if (read || read.error().code() == Errc::corrupt) return static_cast<bool>(read);
  return read.error();
}

/// Narrows `file` to its rows from `first_row` on in the row groups that can be read. Returns the rows of the others.
inline Result<uint64_t> keep_readable_groups(const delta::LogHead& table, const Resources& resources, ScanFile& file,
                                             uint64_t first_row) {
  LAKEKIT_TRY(auto opened, table.location.storage->open(file.path));
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(opened), {.resources = resources}));
  const auto kept = std::make_shared<RoaringBitmap>();
  uint64_t lost = 0, row = 0;
  for (size_t group = 0; group < reader.file()->metadata().row_groups.size(); ++group) {
    const auto rows = std::make_shared<RoaringBitmap>();
    for (const uint64_t end = row + reader.file()->group_rows(group); row < end; ++row) {
      if (row >= first_row) rows->add(row);
    }
    file.only = rows;
    LAKEKIT_TRY(const bool readable, is_readable(table, resources, file));
    if (readable) kept->add_all(*rows);
    if (!readable) lost += rows->cardinality();
  }
  file.only = kept;
  return lost;
}

LAKEKIT_INLINE Rewrites::~Rewrites() {
  for (const std::string& path : paths_) (void)route_.from().storage->remove(path);
}

LAKEKIT_INLINE Result<uint64_t> Rewrites::add(std::shared_ptr<const delta::Definition> table,
                                              const delta::AddFile& file, uint64_t first_row,
                                              std::vector<delta::AddFile>& out) {
  const Resources& resources = route_.source.state().resources;
  delta::LogHead head = route_.source.state();
  head.definition = std::move(table);
  LAKEKIT_TRY(ScanFile wanted, snapshot::scan_file_of(head.location, *head.definition, file));
  LAKEKIT_TRY(const bool whole, is_readable(head, resources, wanted));
  uint64_t lost = 0;
  if (!whole) {
    LAKEKIT_TRY(lost, keep_readable_groups(head, resources, wanted, std::exchange(first_row, 0)));
  }
  delta::FileMaker maker(head, {.durability = Durability::none, .resources = resources}, 1 << 20);
  delta::OpenFile open;
  LAKEKIT_CHECK(read_file_rows(head, resources, wanted, [&](const Batch& rows) -> Status {
    const auto skipped = static_cast<size_t>(std::min<uint64_t>(first_row, rows.rows));
    first_row -= skipped;
    LAKEKIT_TRY(const Batch rest, slice(rows, skipped, rows.rows - skipped));
    return maker.write(maker.stored_columns(rest), file.partition_values, open);
  }));
  LAKEKIT_CHECK(maker.close(file.partition_values, open));
  for (delta::AddFile& made : maker.hand_over()) {
    LAKEKIT_TRY(paths_.emplace_back(), delta::resolve_path(head.location, made.path));
    made.modification_time = file.modification_time;
    out.push_back(std::move(made));
  }
  return lost;
}

}  // namespace lakekit::detail::syncing
