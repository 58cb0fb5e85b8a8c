// Opening whatever a path holds.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail::dataset {

LAKEKIT_INLINE Result<FoundDataset> find_dataset(std::string_view path, std::shared_ptr<Storage> storage) {
  LAKEKIT_TRY(const Location place, open_storage(path, std::move(storage)));
  const auto found = [&](DatasetKind kind) { return FoundDataset{kind, place.storage, place.path}; };
  LAKEKIT_TRY(const auto entry, place.storage->stat(place.path));
  if (!entry) return fail(Errc::not_found, place.path, ": there is no such table or file");
  if (!entry->is_folder) return found(DatasetKind::parquet);
  LAKEKIT_TRY(const auto log, place.storage->stat(join_path(place.path, "_delta_log")));
  if (log) return found(DatasetKind::delta);
  LAKEKIT_TRY(const bool is_hudi, hudi::is_table(*place.storage, place.path));
  if (is_hudi) return found(DatasetKind::hudi);
  return fail(Errc::not_found, place.path,
              ": this folder is neither a Delta nor a Hudi table; convert makes a table of its Parquet files");
}

inline Result<Snapshot> open_delta(const FoundDataset& found, const DatasetOptions& options) {
  const delta::TableLocation location = {found.storage, found.path};
  const AsOf& as_of = options.as_of;
  // Straight to the version, so that one before a damaged commit still opens.
  if (!as_of.timestamp && as_of.savepoint.empty())
    return snapshot::load_snapshot(location, options.resources, as_of.version);
  LAKEKIT_TRY(const Snapshot newest, snapshot::load_snapshot(location, options.resources));
  return snapshot::snapshot_as_of(newest, as_of);
}

}  // namespace detail::dataset

LAKEKIT_INLINE Result<std::unique_ptr<Dataset>> open_dataset(std::string_view path, const DatasetOptions& options) {
  using namespace detail::dataset;
  const detail::BudgetScope budget(options.resources.memory);
  LAKEKIT_TRY(const FoundDataset found, find_dataset(path, options.storage));
  if (found.kind == DatasetKind::delta) {
    LAKEKIT_TRY(Snapshot snapshot, open_delta(found, options));
    return std::make_unique<Snapshot>(std::move(snapshot));
  }
  if (found.kind == DatasetKind::hudi) {
    DatasetOptions resolved = options;
    resolved.storage = found.storage;
    LAKEKIT_TRY(HudiSnapshot snapshot, HudiSnapshot::open(found.path, resolved));
    return std::make_unique<HudiSnapshot>(std::move(snapshot));
  }
  if (options.as_of.version.value_or(0) != 0 || options.as_of.timestamp || !options.as_of.savepoint.empty()) {
    return detail::fail(Errc::invalid_argument, found.path, ": a Parquet file has no history; name its table");
  }
  return detail::open_parquet_dataset({found.storage, found.path}, options.resources);
}

}  // namespace lakekit
