#include "lakekit/detail/delta/log/anchors.hpp"
#include "ops/sync/fleet.hpp"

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
    CHECK(ids_in(link.target()) == written);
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
  CHECK(ids_in(link.target()).size() == written);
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
    const std::vector<int64_t> ids = ids_in(link.target());
    const std::vector<int64_t> kept = ids_in(link.source);
    CHECK(std::includes(ids.begin(), ids.end(), kept.begin(), kept.end()));
    CHECK(done.lost_commits > 0);
    CHECK(ids.size() > 5);
    CHECK((ids.size() < 100 && ids.back() == 99));
    CHECK(std::adjacent_find(ids.begin(), ids.end()) == ids.end());
    CHECK(must(link.ship()).lost_commits == 0);
  }
}

TEST_CASE("however long the outage at the size cap, every row that is still on the device is shipped") {
  Link link;
  put_row(link.source, 0, "a", forgetful({{"lakekit.upkeep.maxSize", "64KiB"}, {"lakekit.upkeep.whenFull", "drop"}}));
  must(link.ship());
  for (int id = 1; id < 70; ++id) {
    put_row(link.source, id);
    if (id < 25 || id % 3 != 0) continue;
    CAPTURE(id);
    Link ended = {link.device_disk.clone(), link.lake_disk.clone()};
    const std::vector<int64_t> kept = ids_in(ended.source);
    must(ended.ship());
    const std::vector<int64_t> shipped = ids_in(ended.target());
    CHECK(std::includes(shipped.begin(), shipped.end(), kept.begin(), kept.end()));
  }
}

TEST_CASE("a power cut while commits are given up leaves a table that ships its newest rows once") {
  Link link;
  put_row(link.source, 0, "a", forgetful({{"lakekit.upkeep.maxSize", "48KiB"}, {"lakekit.upkeep.whenFull", "drop"}}));
  must(link.ship());
  const auto spared_from = [&] {
    return detail::delta::anchors_of(must(link.source.refresh()).state(), detail::delta::unshipped_anchor)
        .at(0)
        .version;
  };
  FaultStorage before;
  int id = 0;
  for (const Version at_first = spared_from(); spared_from() == at_first && id < 100;) {
    before = link.device_disk.clone();
    put_row(link.source, ++id);
  }
  CHECK(id < 100);
  bool finished = false;
  for (uint64_t call = 0; !finished; call += 23) {
    CAPTURE(call);
    Link cut = {before.clone(), link.lake_disk.clone()};
    const uint64_t calls_before = cut.device_disk.counters().calls;
    cut.device_disk.stop_at_call(call);
    const bool written = static_cast<bool>(write_batch(cut.source, id_rows({{id, "a"}})));
    finished = cut.device_disk.counters().calls - calls_before <= call;
    cut.device_disk.power_cycle(call);
    Table source = table_at(cut.device, "/source");
    must(cut.ship(source));
    const std::vector<int64_t> shipped = ids_in(cut.target());
    CHECK(std::adjacent_find(shipped.begin(), shipped.end()) == shipped.end());
    CHECK(shipped.back() >= (written ? id : id - 1));
  }
}

}  // namespace outage_test
