// A Hudi table as a dataset.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/merge.hpp"

namespace lakekit {
namespace detail::hudi {

inline DataFile describe(const View& view, const FileSlice& slice, const GroupFile& file) {
  const auto values = view.partition_values.find(slice.partition);
  return {.path = file.info.name,
          .size = file.info.size,
          .rows = file.rows,
          .partition_values = values == view.partition_values.end() ? std::vector<Value>() : values->second,
          .modified = file.info.modified};
}

inline ScanOptions with_budget(const View& view, ScanOptions options) {
  if (!options.resources.memory) options.resources.memory = view.resources.memory;
  return options;
}

inline Result<Scan> scan_slices(const std::shared_ptr<const View>& view, std::vector<FileSlice> slices,
                                const ScanOptions& given) {
  const ScanOptions options = with_budget(*view, given);
  const BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(FileScan files, plan_scan(view, std::move(slices), view->version, options));
  return scan_files(std::move(files), options);
}

inline HistoryEntry history_entry(const Instant& instant) {
  constexpr const char* states[] = {"requested", "inflight", "completed"};
  HistoryEntry entry{.version = instant.time, .timestamp = time_of(instant.time), .operation = instant.operation};
  entry.parameters = {{"action", instant.action}, {"state", states[static_cast<size_t>(instant.state)]}};
  if (instant.completion != 0) entry.parameters["completionTime"] = concat(instant.completion);
  if (entry.operation.empty()) {
    for (const char letter : instant.action) entry.operation += static_cast<char>(letter & ~32);
  }
  if (!instant.is_commit()) return entry;
  WrittenFile sum;
  for (const WrittenFile& file : instant.written) {
    sum.inserts += file.inserts;
    sum.updates += file.updates;
    sum.deletes += file.deletes;
  }
  entry.metrics = {{"numFiles", concat(instant.written.size())},
                   {"numReplacedFileGroups", concat(instant.replaced.size())},
                   {"numInserts", concat(sum.inserts)},
                   {"numUpdateWrites", concat(sum.updates)},
                   {"numDeletes", concat(sum.deletes)}};
  return entry;
}

inline bool is_settled(const FileSlice& slice) {
  return slice.base && slice.logs.empty() && slice.missing.empty() && slice.base->info.name.ends_with(".parquet");
}

LAKEKIT_INLINE Keying keying_of(const HudiSnapshot& snapshot) {
  const Settings& settings = snapshot.view()->settings;
  return {settings.key, settings.ordering, settings.merge_on_read, settings.partition_fields};
}

LAKEKIT_INLINE Schema data_schema(const HudiSnapshot& snapshot) {
  const auto fields =
      snapshot.schema().fields().subspan(snapshot.view()->settings.has_meta_fields ? std::size(meta_columns) : 0);
  return std::vector<Field>(fields.begin(), fields.end());
}

LAKEKIT_INLINE std::vector<DataFile> settled_files(const HudiSnapshot& snapshot) {
  std::vector<DataFile> files;
  for (const FileSlice& slice : snapshot.view()->slices) {
    if (is_settled(slice)) files.push_back(describe(*snapshot.view(), slice, *slice.base));
  }
  return files;
}

LAKEKIT_INLINE Result<Scan> scan_unsettled(const HudiSnapshot& snapshot, const ScanOptions& options) {
  std::vector<FileSlice> slices = snapshot.view()->slices;
  std::erase_if(slices, is_settled);
  return scan_slices(snapshot.view(), std::move(slices), options);
}

LAKEKIT_INLINE Version settled_version(const HudiSnapshot& snapshot) {
  Version settled = 0;
  for (const Instant& instant : snapshot.view()->timeline.instants) {
    if (instant.time > snapshot.version() || (instant.changes_rows() && !instant.is_commit())) break;
    if (instant.is_commit()) settled = instant.time;
  }
  return settled;
}

}  // namespace detail::hudi

LAKEKIT_INLINE Result<HudiSnapshot> HudiSnapshot::open(std::string_view path, const DatasetOptions& options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(auto view, detail::hudi::open_view(path, options));
  return HudiSnapshot(std::move(view));
}

LAKEKIT_INLINE const Schema& HudiSnapshot::schema() const {
  return view_->schema;
}

LAKEKIT_INLINE Version HudiSnapshot::version() const {
  return view_->version;
}

LAKEKIT_INLINE std::vector<std::string> HudiSnapshot::partition_columns() const {
  std::vector<std::string> names;
  for (const size_t index : view_->partition_columns) names.push_back(view_->schema[index].name);
  return names;
}

LAKEKIT_INLINE Properties HudiSnapshot::properties() const {
  return view_->settings.properties;
}

LAKEKIT_INLINE Properties HudiSnapshot::details() const {
  const detail::hudi::Settings& settings = view_->settings;
  Properties details = {{"format", "hudi"},
                        {"table_version", detail::concat(settings.table_version)},
                        {"table_type", settings.merge_on_read ? "mor" : "cow"}};
  if (!settings.key.empty()) details["key"] = detail::join(settings.key, ",");
  if (!settings.ordering.empty()) details["ordering"] = detail::join(settings.ordering, ",");
  return details;
}

LAKEKIT_INLINE Result<std::vector<DataFile>> HudiSnapshot::files() const {
  std::vector<DataFile> files;
  for (const detail::hudi::FileSlice& slice : view_->slices) {
    if (!slice.missing.empty()) LAKEKIT_CHECK(check_slice(*view_, slice, view_->version));
    if (slice.base) files.push_back(describe(*view_, slice, *slice.base));
    for (const detail::hudi::GroupFile& log : slice.logs) files.push_back(describe(*view_, slice, log));
  }
  return files;
}

LAKEKIT_INLINE Result<Scan> HudiSnapshot::scan(const ScanOptions& options) const {
  return scan_slices(view_, view_->slices, options);
}

LAKEKIT_INLINE Result<uint64_t> HudiSnapshot::count(const ScanOptions& given) const {
  const ScanOptions options = with_budget(*view_, given);
  const detail::BudgetScope scope(options.resources.memory);
  const ScanOptions keys_only = {.columns = key_columns(view_->settings), .where = options.where};
  LAKEKIT_TRY(detail::FileScan files, plan_scan(view_, view_->slices, view_->version, keys_only));
  return count_files(std::move(files), options);
}

LAKEKIT_INLINE Result<std::vector<HistoryEntry>> HudiSnapshot::history() const {
  const std::vector<detail::hudi::Instant>& instants = view_->timeline.instants;
  const auto is_later = [&](const detail::hudi::Instant& instant) {
    return instant.is_commit() && instant.time > version();
  };
  const bool is_latest = std::none_of(instants.begin(), instants.end(), is_later);
  std::vector<HistoryEntry> entries;
  for (auto instant = instants.rbegin(); instant != instants.rend(); ++instant) {
    if (is_latest || instant->time <= version()) entries.push_back(history_entry(*instant));
  }
  return entries;
}

}  // namespace lakekit
