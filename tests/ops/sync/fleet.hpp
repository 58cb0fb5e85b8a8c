// Tables on one simulated disk, for the tests of this folder.
#pragma once

#include "lakekit/table.hpp"
#include "support/storage_contract.hpp"
#include "table/fixture.hpp"

namespace testing {

inline Table table_at(const std::shared_ptr<Storage>& storage, std::string_view path) {
  return must(Table::open(path, {.storage = storage, .allow_missing = true}));
}

inline std::string content_at(const std::shared_ptr<Storage>& storage, std::string_view path) {
  const Result<Snapshot> snapshot = table_at(storage, path).snapshot();
  return snapshot ? must(content_of(*snapshot)) : "no table";
}

/// Appends the row `id,p`, to a table that is made with `definition` if it is missing.
inline void put_row(Table& table, int id, const char* p = "a", const TableDefinition& definition = {}) {
  must(write_batch(table, id_rows({{id, p}}), {.definition = definition}));
}

inline void copy_tree(Storage& storage, const std::string& from, const std::string& to) {
  for (const FileInfo& file : must(storage.list(from, {.recursive = true}))) {
    must(storage.replace(to + "/" + file.name, must(storage.read(from + "/" + file.name)).bytes(), Durability::full));
  }
}

inline void remove_tree(Storage& storage, const std::string& folder) {
  for (const FileInfo& file : must(storage.list(folder, {.recursive = true}))) {
    must(storage.remove(folder + "/" + file.name));
  }
}

/// A device with a disk of its own, and the lake that it ships to.
struct Link {
  FaultStorage device_disk, lake_disk;
  std::shared_ptr<Storage> device = device_disk.storage(), lake = lake_disk.storage();
  Table source = table_at(device, "/source");

  Result<SyncReport> ship(Table& from, SyncOptions options = {}) const {
    options.storage = lake;
    return sync(from, "/target", options);
  }
  Result<SyncReport> ship(SyncOptions options = {}) { return ship(source, std::move(options)); }
  SyncBacklog backlog() const { return must(sync_backlog(source, "/target", {.storage = lake})); }
  Table target() const { return table_at(lake, "/target"); }
  std::string shipped() const { return content_at(lake, "/target"); }
};

/// Ascending.
inline std::vector<int64_t> ids_in(const Table& table) {
  Scan scan = must(must(table.refresh()).scan({.columns = {"id"}}));
  std::vector<int64_t> ids;
  for (const Row& row : rows_of(must(detail::read_all(scan)))) ids.push_back(row[0].integer());
  std::sort(ids.begin(), ids.end());
  return ids;
}

inline void fail_to_ship(Link& link, const SyncOptions& options = {}) {
  link.lake_disk.stop_at_call(0);
  check_fails(link.ship(options), Errc::io);
  link.lake_disk.clear_faults();
}

}  // namespace testing
