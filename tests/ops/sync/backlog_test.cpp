#include <numeric>

#include "lakekit/detail/ops/upkeep/backlog.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "ops/sync/fleet.hpp"

namespace backlog_test {

using namespace testing;
using namespace std::chrono_literals;

using Ids = std::vector<int64_t>;

Ids first_ids(int count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

uint64_t files_in(const Table& table) {
  return must(must(table.refresh()).totals()).files;
}

const UpkeepPolicy eager = {.keep_history = 0s, .interval = 4};

TEST_CASE("a backlog is compacted, and the target gets the large files") {
  for (const bool shipped_before : {false, true}) {
    Link link;
    put_row(link.source, 0, "a", {.upkeep = eager});
    shipped_before ? void(must(link.ship())) : fail_to_ship(link);
    for (int id = 1; id < 60; ++id) put_row(link.source, id);
    CHECK(files_in(link.source) < 10);
    CHECK(link.backlog().files < 10);
    CHECK(must(link.ship()).lost_commits == 0);
    CHECK(ids_in(link.target()) == first_ids(60));
    CHECK(files_in(link.target()) < 10);
  }
}

TEST_CASE("a long outage does not hold the log back") {
  Link link;
  put_row(link.source, 0, "a", {.upkeep = UpkeepPolicy{.keep_history = 1s}});
  fail_to_ship(link);
  for (int id = 1; id < 300; ++id) {
    link.device->sleep(1s);
    put_row(link.source, id);
  }
  CHECK(must(link.device->list("/source/_delta_log")).size() < 150);
  CHECK(must(link.ship()).lost_commits == 0);
  CHECK(ids_in(link.target()) == first_ids(300));
}

/// A run that may not commit to the source leaves it as a crash would: believing that less was shipped than is true.
TEST_CASE("however compaction, the cap and shipments that the source has not heard of fall, each row arrives once") {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Link link;
    uint64_t given_up = 0;
    const auto count_loss = [&](const HealthEvent& event) {
      if (event.message.find("not been shipped") != std::string::npos) given_up += event.rows;
    };
    link.source =
        must(Table::open("/source", {.storage = link.device, .allow_missing = true, .on_health = count_loss}));
    TableDefinition definition = {.upkeep = eager};
    if (seed % 2 == 1) definition.partition_by = {"p"};
    if (seed % 4 >= 2)
      definition.properties = {{"lakekit.upkeep.maxSize", "96KiB"}, {"lakekit.upkeep.whenFull", "drop"}};
    put_row(link.source, 0, "a", definition);
    const char* const targets[] = {"/target", "/second"};
    const auto ship = [&](const char* target, bool unheard) {
      return sync(link.source, target, {.storage = link.lake, .read_only_source = unheard});
    };
    fail_to_ship(link);
    int rows = 1;
    for (int step = 0; step < 70; ++step) {
      std::vector<Row> batch;
      for (uint64_t left = 1 + random.below(3); left > 0; --left)
        batch.push_back({rows++, random.one_in(2) ? "a" : "b"});
      must(write_batch(link.source, id_rows(batch)));
      if (step == 10) must(ship(targets[1], false));
      if (random.one_in(30)) must(optimize(link.source));
      if (random.one_in(9)) must(ship(targets[step > 10 && random.one_in(2)], !random.one_in(4)));
    }
    for (const char* target : targets) {
      must(ship(target, false));
      CHECK(ids_in(table_at(link.lake, target)) == first_ids(rows));
    }
    CHECK(given_up == 0);
    for (const FileInfo& file : must(link.device->list("/source", {.recursive = true}))) {
      CHECK(!file.name.starts_with("_set_aside"));
    }
  }
}

TEST_CASE("unshipped rows that a savepoint holds or optimize moved reach the target, and the rest are counted") {
  for (const bool saved : {false, true}) {
    Link link;
    uint64_t given_up = 0;
    const auto count_loss = [&](const HealthEvent& event) {
      if (event.message.find("not been shipped") != std::string::npos) given_up += event.rows;
    };
    link.source =
        must(Table::open("/source", {.storage = link.device, .allow_missing = true, .on_health = count_loss}));
    put_row(link.source, 0, "a", {.upkeep = UpkeepPolicy{.max_size = 128 << 10, .drop_when_full = true}});
    must(link.ship());
    Random random(5);
    for (int id = 1; id < 60; ++id) {
      std::string noise(6000, ' ');
      for (char& letter : noise) letter = static_cast<char>(33 + random.below(90));
      put_row(link.source, id, noise.c_str());
      if (id == 3 || id == 50) must(optimize(link.source, {.where = col("id") > id - 3}));
      if (id == 3 && saved) must(create_savepoint(link.source, "kept"));
    }
    const Ids on_device = ids_in(link.source);
    CHECK(must(link.ship()).lost_commits == given_up);
    const Ids shipped = ids_in(link.target());
    CHECK(std::includes(shipped.begin(), shipped.end(), on_device.begin(), on_device.end()));
    CHECK((given_up > 0 && shipped.size() + given_up == 60));
    CHECK(std::binary_search(shipped.begin(), shipped.end(), 2) == saved);
  }
}

TEST_CASE("a file that is compacted away while a shipment is under way is not taken for lost") {
  Link link;
  put_row(link.source, 0, "a", {.upkeep = UpkeepPolicy{.keep_history = 0s, .interval = 1000}});
  must(link.ship());
  for (int id = 1; id < 10; ++id) put_row(link.source, id);
  Table rival = table_at(link.device, "/source");
  bool raced = false;
  link.lake_disk.before_call([&](std::string_view call, std::string_view) {
    if (call == "create" && !std::exchange(raced, true)) CHECK(must(run_upkeep(rival)).files_compacted == 9);
  });
  CHECK(must(link.ship({.skip_lost = true})).lost_commits == 0);
  CHECK(ids_in(link.target()) == first_ids(10));
}

TEST_CASE("a backlog as this version restates it is read") {
  detail::upkeep::Backlog backlog({memory_storage(), "/source"}, "/target", 11);
  detail::delta::Actions commit{.info = detail::delta::CommitInfo{}};
  commit.info->parameters = {
      {"restatedThrough", "20"},
      {"backlog.1:/target",
       "2 9\n10:5,,7,3:\n"
       R"({"add":{"path":"a.parquet","partitionValues":{},"size":9,"modificationTime":1,"dataChange":false}})"}};
  must(backlog.take(21, commit));
  REQUIRE(backlog.files().size() == 1);
  const detail::upkeep::OwedFile& file = backlog.files()[0];
  CHECK((file.first() == 12 && file.last() == 15 && file.rows() == 14 && backlog.lost_commits == 0));
}

TEST_CASE("a flipped bit does not reach the target, and the intact row groups of its file do") {
  Link link;
  std::vector<HealthEvent> events;
  link.source = must(Table::open("/source", {.storage = link.device,
                                             .allow_missing = true,
                                             .on_health = [&](const HealthEvent& event) { events.push_back(event); }}));
  put_row(link.source, 0, "a", {.upkeep = UpkeepPolicy()});
  must(link.ship());
  must(link.source.transact([&](Transaction& transaction) -> Status {
    detail::txn::Staging& staging = detail::txn::Staging::of(transaction);
    LAKEKIT_TRY(auto writer, staging.open_writer({.row_group_bytes = 16 << 10}));
    std::vector<Row> rows;
    for (int id = 1; id < 6000; ++id) rows.push_back({id, detail::concat(id * 7919)});
    LAKEKIT_CHECK(writer.write(id_rows(rows)));
    LAKEKIT_TRY(auto adds, staging.finish_writer(writer));
    return staging.stage({.operation = "WRITE", .actions = {.adds = std::move(adds)}});
  }));
  must(link.device_disk.flip_bit("/source/" + must(must(link.source.snapshot()).files()).back().path, 800));
  put_row(link.source, 6000);

  CHECK(must(link.ship()).damaged_files.size() == 1);
  const Ids shipped = ids_in(link.target());
  REQUIRE(events.size() == 1);
  CHECK((events[0].kind == HealthKind::damage && events[0].rows + shipped.size() == 6001));
  CHECK((events[0].rows > 0 && events[0].rows < 4000));
  CHECK(ids_in(link.source) == Ids{0, 6000});
  CHECK(must(link.ship()).damaged_files.empty());
}

TEST_CASE("a mirror never gets a damaged file") {
  for (const bool tended : {false, true}) {
    Link link;
    put_row(link.source, 0, "a", {.upkeep = tended ? std::optional(UpkeepPolicy()) : std::nullopt});
    must(link.ship({.mode = SyncMode::mirror}));
    for (const int id : {1, 2}) put_row(link.source, id);
    must(link.device_disk.flip_bit("/source/" + must(must(link.source.snapshot()).files())[1].path, 300));
    if (!tended) {
      check_fails(link.ship({.mode = SyncMode::mirror}), Errc::corrupt, "repair");
      must(repair("/source", {.storage = link.device}));
    }
    must(link.ship({.mode = SyncMode::mirror}));
    CHECK(link.shipped() == "0,a 2,a");
  }
}

TEST_CASE("a flipped bit in an unshipped commit costs nothing") {
  Link link;
  put_row(link.source, 0);
  must(link.ship());
  for (const int id : {1, 2}) put_row(link.source, id);
  const Version version = must(link.source.snapshot()).version();
  must(link.device_disk.flip_bit(must(link.source.snapshot()).state().location.commit_path(version - 1), 3000));
  CHECK(must(link.ship()).lost_commits == 0);
  CHECK(link.shipped() == "0,a 1,a 2,a");
}

TEST_CASE("devices with older and newer structs ship into one table, whichever comes first") {
  for (const bool newer_first : {false, true}) {
    Link link;
    Table newer = table_at(link.device, "/newer");
    must(write_batch(link.source, batch_of("id long not null", {{1}})));
    must(write_batch(newer, batch_of("id long not null, rssi int not null", {{2, -60}})));
    must(link.ship(newer_first ? newer : link.source));
    must(link.ship(newer_first ? link.source : newer));
    CHECK(link.shipped() == "1,NULL 2,-60");
  }
}

}  // namespace backlog_test
