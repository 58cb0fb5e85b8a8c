// A source and its Hudi target, each on a simulated disk.
#pragma once

#include "ops/sync/fleet.hpp"

namespace testing {

struct Publication {
  FaultStorage device_disk = FaultStorage(), lake_disk = FaultStorage();
  SyncMode mode = SyncMode::mirror;
  HudiSyncOptions keeping = {};
  std::shared_ptr<Storage> lake = lake_disk.storage();
  Table source = table_at(device_disk.storage(), "/source");

  Publication clone() const { return {device_disk.clone(), lake_disk.clone(), mode, keeping}; }

  Result<SyncReport> publish(Table& from, SyncOptions options = {}) const {
    options.mode = mode;
    if (!options.storage) options.storage = lake;
    return sync_to_hudi(from, "/lake/t", options, keeping);
  }
  Result<SyncReport> publish(SyncOptions options = {}) { return publish(source, std::move(options)); }

  Result<HudiSnapshot> open() const { return HudiSnapshot::open("/lake/t", {.storage = lake}); }

  /// The target's rows in these columns, as `content_of` spells them; empty before the first commit.
  std::string published(std::vector<std::string> columns = {"id", "p"}) const {
    const Result<HudiSnapshot> table = open();
    if (!table) return table.error().code() == Errc::not_found ? "" : table.error().message();
    Result<Scan> scan = table->scan({.columns = std::move(columns)});
    const auto rows = scan ? row_texts(*scan) : scan.error();
    return rows ? detail::join(*rows, " ") : rows.error().message();
  }
  std::string wanted() const { return must(content_of(must(source.refresh()))); }

  size_t count_files(std::string_view ending) const {
    const std::vector<FileInfo> files = must(lake->list("/lake/t", {.recursive = true}));
    const auto has_ending = [&](const FileInfo& file) { return file.name.ends_with(ending); };
    return static_cast<size_t>(std::count_if(files.begin(), files.end(), has_ending));
  }
};

inline void upsert_rows(Table& table, const std::vector<Row>& rows) {
  BatchList batches(id_rows(rows));
  must(upsert(table, batches));
}

}  // namespace testing
