#include "table/transfer/fleet.hpp"

namespace outage_test {

using namespace testing;
using namespace std::chrono_literals;

/// A device that keeps an hour of rows and next to no history, and tidies up often.
TableDefinition forgetful(Properties more = {}) {
  more.insert({{"lakekit.upkeep.maxAge", "1h"},
               {"lakekit.upkeep.interval", "5"},
               {"delta.checkpointInterval", "5"},
               {"delta.logRetentionDuration", "1m"},
               {"delta.deletedFileRetentionDuration", "1m"}});
  return {.properties = more};
}

uint64_t rows_in(const Table& table) {
  return must(must(table.refresh()).count());
}

std::vector<int64_t> shipped_ids(const Link& link) {
  Scan scan = must(must(link.target().snapshot()).scan());
  std::vector<int64_t> ids;
  for (const Row& row : rows_of(must(detail::read_all(scan)))) ids.push_back(row[0].integer());
  std::sort(ids.begin(), ids.end());
  return ids;
}

void fail_to_ship(Link& link, const SyncOptions& options = {}) {
  link.lake_disk.stop_at_call(0);
  check_fails(link.ship(options), Errc::io);
  link.lake_disk.clear_faults();
}

TEST_CASE("retention, compaction and outages on the device neither erase nor double rows in the target") {
  for (const uint64_t seed : {1, 2, 3}) {
    Link link;
    Random random(seed);
    std::vector<int64_t> written;
    for (int id = 0; id < 60; ++id) {
      put_row(link.source, id, "a", forgetful());
      written.push_back(id);
      link.device->sleep(random.below(20) * 1min);
      if (id == 0) fail_to_ship(link);
      if (random.one_in(8)) must(optimize(link.source));
      if (random.one_in(8)) must(vacuum(link.source));
      if (id > 20 && random.one_in(10)) must(link.ship());
    }
    CHECK(must(link.ship()).lost_commits == 0);
    CHECK(shipped_ids(link) == written);
    CHECK(rows_in(link.source) < 40);
    CHECK(!must(link.target().snapshot()).properties().contains("lakekit.upkeep.maxAge"));

    link.device->sleep(3h);
    must(run_upkeep(link.source));
    link.device->sleep(3h);
    must(vacuum(link.source));
    CHECK(listing(*link.device, "/source").find(".parquet") == std::string::npos);
  }
}

TEST_CASE("a mirror follows the device's retention after an outage") {
  Link link;
  put_row(link.source, 0, "a", forgetful());
  must(link.ship({.mode = SyncMode::mirror}));
  for (int id = 1; id < 30; ++id) {
    link.device->sleep(10min);
    put_row(link.source, id);
  }
  must(link.ship({.mode = SyncMode::mirror}));
  CHECK(rows_in(link.source) < 20);
  CHECK(link.shipped() == content_at(link.device, "/source"));
}

TEST_CASE("at the size cap, writes are refused until the backlog is shipped") {
  Link link;
  put_row(link.source, 0, "a", forgetful({{"lakekit.upkeep.maxSize", "64KiB"}}));
  fail_to_ship(link);
  size_t written = 1;
  for (; written < 200; ++written) {
    link.device->sleep(10min);
    const Result<WriteReport> outcome = write_batch(link.source, id_rows({{int(written), "a"}}));
    if (outcome) continue;
    check_fails(outcome, Errc::no_space);
    break;
  }
  CHECK(written < 200);
  must(link.ship());
  CHECK(shipped_ids(link).size() == written);
  put_row(link.source, 1000);
}

TEST_CASE("with the other policy, the oldest rows are dropped, and sync reports it") {
  for (const bool shipped_before : {false, true}) {
    Link link;
    put_row(link.source, 0, "a", forgetful({{"lakekit.upkeep.maxSize", "64KiB"}, {"lakekit.upkeep.whenFull", "drop"}}));
    if (shipped_before) must(link.ship());
    fail_to_ship(link);
    for (int id = 1; id < 100; ++id) {
      link.device->sleep(1min);
      put_row(link.source, id);
    }
    const SyncReport done = must(link.ship());
    const std::vector<int64_t> ids = shipped_ids(link);
    CHECK(done.lost_commits > 0);
    CHECK((ids.size() > 5 && ids.size() < 100 && ids.back() == 99));
    CHECK(std::adjacent_find(ids.begin(), ids.end()) == ids.end());
    CHECK(must(link.ship()).lost_commits == 0);
  }
}

}  // namespace outage_test
