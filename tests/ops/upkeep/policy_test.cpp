#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "ops/upkeep/tended.hpp"

namespace policy_test {

using namespace testing;

using Ids = std::vector<int64_t>;

bool is_newest_run(const Ids& ids, int64_t last) {
  return !ids.empty() && ids.back() == last && ids.back() - ids.front() + 1 == static_cast<int64_t>(ids.size());
}

TEST_CASE("every table checkpoints by itself, and only a policy deletes data") {
  Tended lake(Properties{{"delta.checkpointInterval", "3"}});
  for (int id = 1; id <= 7; ++id) {
    Table fresh = lake.open();
    pass_time(fresh, days(20));
    overwrite_with(fresh, id);
  }
  CHECK(lake.has(lake.log_file(6, ".checkpoint.parquet")));
  CHECK(lake.has(lake.log_file(6, ".crc")));
  CHECK(!lake.has(lake.log_file(7, ".checkpoint.parquet")));
  CHECK(!lake.has(lake.log_file(2)));
  CHECK(!must(run_upkeep(lake.table)).has_policy);
  CHECK(lake.stored_files().size() == 8);
}

TEST_CASE("a daily writer that starts anew each time drops old data and deletes its files") {
  Tended lake(Properties{{"lakekit.upkeep.maxAge", "3d"}, {"delta.deletedFileRetentionDuration", "1h"}});
  for (int id = 1; id <= 8; ++id) {
    Table fresh = lake.open();
    pass_time(fresh, 25h);
    must(append_id(fresh, id));
  }
  CHECK(lake.ids() == Ids{6, 7, 8});
  CHECK(lake.stored_files().size() == 4);
  CHECK(lake.commit(lake.latest().version()).info->parameters.at("upkeep") == "retention");
}

TEST_CASE("a writer cleans the log as it goes, and the oldest commit is found by bisection") {
  Tended lake(Properties{{"delta.checkpointInterval", "4"}, {"delta.logRetentionDuration", "10d"}});
  for (int id = 1; id < 40; ++id) {
    pass_time(lake.table, days(1));
    must(append_id(lake.table, id));
  }
  CHECK((!lake.has(lake.log_file(23)) && lake.has(lake.log_file(24))));
  CHECK(must(detail::delta::commit_after_gap(lake.latest().state().location, -1, 39)) == 24);
}

TEST_CASE("a damaged or missing commit under a checkpoint does not stop later checkpoints") {
  Tended lake(Properties{{"delta.checkpointInterval", "2"}, {"lakekit.upkeep.maxClockStep", "36h"}});
  for (int id = 1; id <= 10; ++id) {
    pass_time(lake.table, days(1));
    must(append_id(lake.table, id));
    if (id == 7) lake.put(lake.log_file(0), "torn");
    if (id == 7) lake.erase(lake.log_file(4));
  }
  CHECK(lake.has(lake.log_file(10, ".checkpoint.parquet")));
}

TEST_CASE("an age column drops only files whose rows are all old") {
  Lake lake;
  const Timestamp now = lake.disk.storage()->now();
  const WriteOptions policy = {
      .definition = {.properties = {{"lakekit.upkeep.maxAge", "7d"}, {"lakekit.upkeep.ageColumn", "at"}}}};
  const Timestamp old = now - days(8);
  for (const Value& second : {Value(old), Value(now), Value()}) {
    must(write_batch(lake.table, batch_of("at timestamp", {{old}, {second}}), policy));
  }
  const Version before = lake.latest().version();
  CHECK(must(run_upkeep(lake.table, {.dry_run = true})).rows_dropped == 2);
  CHECK(lake.latest().version() == before);
  CHECK(must(run_upkeep(lake.table)).files_dropped == 1);
  CHECK(must(lake.latest().count()) == 4);
}

TEST_CASE("compaction keeps the rows, and does not make them young again") {
  Tended lake(Properties{{"lakekit.upkeep.maxAge", "8d"}});
  for (int id = 1; id < 10; ++id) must(append_id(lake.table, id));
  pass_time(lake.table, days(6));
  CHECK(must(run_upkeep(lake.table)).files_compacted == 10);
  CHECK(lake.ids().size() == 10);
  pass_time(lake.table, days(3));
  CHECK(must(run_upkeep(lake.table)).rows_dropped == 10);
}

TEST_CASE("a clock that jumps years ahead makes upkeep delete nothing, until real time has passed") {
  Tended lake(Properties{{"lakekit.upkeep.maxAge", "90d"}, {"delta.checkpointInterval", "1"}});
  overwrite_with(lake.table, 1);
  lake.put("part-in-flight.parquet");
  const Timestamp real = lake.storage().now();
  lake.disk.set_time(real + years(10));
  CHECK(must(run_upkeep(lake.table)).clock_jumped);
  for (int id = 2; id <= 4; ++id) {
    Table fresh = lake.open();
    must(append_id(fresh, id));
    CHECK(must(run_upkeep(fresh)).files_deleted == 0);
  }
  CHECK(lake.content_at({.version = 0}) == "0,a");

  SUBCASE("the clock stays there") {
    for (int month = 0; month < 2; ++month) {
      pass_time(lake.table, days(40));
      must(run_upkeep(lake.table));
    }
    CHECK(!lake.has(lake.log_file(0)));
    CHECK(lake.ids() == Ids{1, 2, 3, 4});
    pass_time(lake.table, days(11));
    CHECK(must(run_upkeep(lake.table)).files_dropped == 4);
  }
  SUBCASE("the clock is set right") {
    lake.disk.set_time(real + days(80));
    must(append_id(lake.table, 5));
    lake.disk.set_time(real + days(91));
    CHECK(!must(run_upkeep(lake.table)).clock_jumped);
    CHECK(lake.ids() == Ids{2, 3, 4, 5});
    lake.disk.set_time(real + days(171));
    CHECK(must(run_upkeep(lake.table)).files_dropped == 4);
  }
}

TEST_CASE("what a box wrote while its clock said 1970 is not taken for old") {
  Tended lake(Properties{{"lakekit.upkeep.maxAge", "30d"}});
  const Timestamp real = lake.storage().now();
  lake.disk.set_time(Timestamp(1h));
  must(append_id(lake.table, 1));
  must(delete_rows(lake.table, sql("id = 0")));
  lake.disk.set_time(real + 1h);
  must(run_upkeep(lake.table));
  CHECK(lake.ids() == Ids{1});
  CHECK(lake.content_at({.version = 0}) == "0,a");
}

constexpr uint64_t cap = 256 << 10;

TEST_CASE("at the size cap, writes are refused by default, and deleting makes room") {
  Tended lake(Properties{{"lakekit.upkeep.maxSize", "256KiB"}});
  int64_t id = 0;
  Status written;
  while (written && id < 100) written = append_noise(lake.table, ++id, 20'000);
  check_fails(written, Errc::no_space, "size cap");
  CHECK(lake.bytes() <= cap);
  CHECK(lake.bytes() > cap * 3 / 4);
  CHECK(lake.ids().size() == static_cast<size_t>(id));
  must(delete_rows(lake.table, sql("id < 5")));
  must(vacuum(lake.table, {.retain = 0s, .force = true}));
  must(append_noise(lake.table, id, 20'000));
}

const Properties dropping = {{"lakekit.upkeep.maxSize", "256KiB"}, {"lakekit.upkeep.whenFull", "drop"}};

TEST_CASE("with the drop policy the folder stays under its cap, and holds the newest rows") {
  Tended lake(dropping);
  must(create_savepoint(lake.table, "start"));
  for (int id = 1; id <= 50; ++id) {
    Table writer = id % 2 ? lake.open() : lake.table;
    pass_time(writer, 1s);
    must(append_noise(writer, id, 12'000));
    CHECK(lake.bytes() <= cap + 14'000);  // a handle does not see the other's latest commits until it measures
  }
  Ids ids = lake.ids();
  CHECK(ids.front() == 0);
  ids.erase(ids.begin());
  CHECK(is_newest_run(ids, 50));
  CHECK(ids.size() > 10);
  CHECK(lake.faults().empty());

  size_t tombstones = 0;
  must(detail::snapshot::for_each_tombstone(lake.latest(), [&](const auto&) {
    ++tombstones;
    return Status();
  }));
  CHECK(tombstones < 8);  // those of deleted files do not pile up
}

TEST_CASE("a write that could never fit drops nothing") {
  Tended lake(dropping);
  check_fails(append_noise(lake.table, 1, 2 * cap), Errc::no_space, "write less");
  CHECK(lake.ids() == Ids{0});
}

TEST_CASE("unshipped data counts against the cap, and only the drop policy gives it up") {
  Tended lake(Properties{{"lakekit.upkeep.maxSize", "256KiB"},
                         {"lakekit.upkeep.maxAge", "1h"},
                         {"delta.deletedFileRetentionDuration", "0s"}});
  mark_unshipped(lake.table, 0);
  int64_t id = 0;
  while (id < 100 && append_noise(lake.table, ++id, 20'000)) pass_time(lake.table, 1h);
  CHECK(lake.stored_files().size() == static_cast<size_t>(id));
  CHECK(id < 14);

  must(alter(lake.table, {.set_properties = dropping}));
  for (int more = 0; more < 3; ++more) must(append_noise(lake.table, ++id, 20'000));
  CHECK(lake.bytes() <= cap);
  const Version first = detail::delta::anchors_of(lake.latest().state(), detail::delta::unshipped_anchor).at(0).version;
  CHECK(first > 0);
  for (Version version = first; version <= lake.latest().version(); ++version) {
    for (const auto& add : lake.commit(version).adds) CHECK(lake.has(add.path));
  }
}

TEST_CASE("on a full disk the drop policy frees space, and writing goes on") {
  Tended lake(Properties{{"lakekit.upkeep.whenFull", "drop"}});
  lake.disk.set_capacity(1 << 20);
  for (int id = 1; id <= 40; ++id) {
    pass_time(lake.table, 1s);
    must(append_noise(lake.table, id, 40'000));
  }
  CHECK(is_newest_run(lake.ids(), 40));
  CHECK(lake.ids().size() > 8);
  check_fails(append_noise(lake.table, 41, 2 << 20), Errc::no_space);
  CHECK(lake.ids().size() > 4);
}

TEST_CASE("upkeep drops expired data on a disk without a free byte") {
  Tended lake(Properties{{"lakekit.upkeep.maxAge", "1d"}});
  must(append_noise(lake.table, 1, 50'000));
  pass_time(lake.table, days(2));
  lake.disk.set_capacity(lake.bytes());
  CHECK(must(run_upkeep(lake.table)).rows_dropped == 2);
  CHECK(lake.stored_files().empty());
  must(append_noise(lake.table, 2, 20'000));
}

}  // namespace policy_test
