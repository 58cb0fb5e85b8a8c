#include "lakekit/detail/ops/sync/positions.hpp"
#include "ops/sync/fleet.hpp"

namespace sync_fault_test {

using namespace testing;

/// A source with a shipped row, and with two more that are not.
Link behind(SyncMode mode) {
  Link link;
  put_row(link.source, 1, "a", {.partition_by = {"p"}});
  must(link.ship({.mode = mode}));
  put_row(link.source, 2, "b");
  put_row(link.source, 3, "a");
  return link;
}

TEST_CASE("sync into a table survives a fault at any call") {
  for (const SyncMode mode : {SyncMode::append, SyncMode::mirror}) {
    const auto ship = [mode](Table& target) -> Status {
      LAKEKIT_TRY(Table source, Table::open("/source", {.storage = target.options().storage}));
      return status_of(sync(source, target.path(), {.mode = mode, .storage = target.options().storage}));
    };
    // Two commits either way: a first snapshot and an append, or two that are replayed.
    const auto prepare = [&](Table& target) {
      Table source = table_at(target.options().storage, "/source");
      put_row(source, 1);
      must(mode == SyncMode::mirror ? ship(target) : detail::syncing::record_start(source, target.path()));
      put_row(source, 2);
      if (mode == SyncMode::mirror) must(delete_rows(source, sql("id = 1")));
    };
    CrashTest({.prepare = prepare, .operation = ship, .resumes = true}).check();
  }
}

TEST_CASE("wherever the link breaks, the next run sends no finished file again") {
  for (const SyncMode mode : {SyncMode::append, SyncMode::mirror}) {
    const Link before = behind(mode);
    for (uint64_t call = 0;; ++call) {
      Link link{before.device_disk.clone(), before.lake_disk.clone()};
      link.lake_disk.stop_at_call(call);
      if (link.ship({.mode = mode})) break;
      link.lake_disk.clear_faults();
      size_t finished = 0;
      for (const FileInfo& file : must(link.lake->list("/target", {.recursive = true}))) {
        finished += file.name.ends_with(".parquet");
      }
      CHECK(must(link.ship({.mode = mode})).files == 3 - finished);
      link.lake_disk.power_cycle(0);
      CHECK(link.shipped() == "1,a 2,b 3,a");
    }
  }
}

TEST_CASE("a cut or missing source file stops the shipment") {
  Link link = behind(SyncMode::append);
  const std::string path = "/source/" + must(must(link.source.snapshot()).files()).back().path;
  put_text(*link.device, path, "cut");
  check_fails(link.ship(), Errc::corrupt, "3 bytes where the log says");
  must(link.device->remove(path));
  check_fails(link.ship(), Errc::corrupt, "the file is gone");
  CHECK(link.shipped() == "1,a");
  CHECK(must(link.ship({.skip_changes = true})).lost_commits == 1);
  CHECK(link.shipped() == "1,a 2,b");
}

}  // namespace sync_fault_test
