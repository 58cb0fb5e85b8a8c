#include "ops/publish/publication.hpp"

namespace publish_test {

using namespace testing;
using namespace std::chrono_literals;

TEST_CASE("instants rise whatever the clock says") {
  Publication link{.mode = SyncMode::append};
  std::vector<Version> instants;
  for (const char* now : {"2024-12-31 23:59:59.999", "2024-12-31 23:59:59.999", "1970-01-01", "2025-06-01"}) {
    link.lake_disk.set_time(must(parse_timestamp(now)));
    put_row(link.source, static_cast<int>(instants.size()));
    instants.push_back(must(link.publish()).target_version);
  }
  CHECK(instants == std::vector<Version>{20241231235959999, 20250101000000000, 20250101000000001, 20250601000000000});
  CHECK(link.published() == "0,a 1,a 2,a 3,a");
}

TEST_CASE("the timeline and the old slices stay bounded") {
  Publication link{.keeping = {.keep_commits = 4}};
  put_row(link.source, 0, "a", {.key = {"id"}});
  for (int round = 1; round <= 20; ++round) {
    // Every other round makes a group, and the next one empties it.
    if (round % 2 == 0) put_row(link.source, round);
    if (round % 2 == 1) must(delete_rows(link.source, sql("id > 0")));
    must(link.publish());
    upsert_rows(link.source, {{0, detail::concat(round)}});
    must(link.publish());
    CHECK(link.published() == link.wanted());
    CHECK(link.count_files(".commit") <= 6);
    CHECK(link.count_files(".commit") >= std::min<size_t>(4, 2 * static_cast<size_t>(round)));
    CHECK(link.count_files("") <= 40);
    for (const HistoryEntry& entry : must(must(link.open()).history())) {
      if (entry.operation == "CLEAN") continue;
      const auto then =
          must(HudiSnapshot::open("/lake/t", {.as_of = {.version = entry.version}, .storage = link.lake}));
      CHECK(must(then.count()) >= 1);
    }
  }
}

TEST_CASE("a mirror rewrites only the groups whose rows have changed") {
  for (const bool keyed : {true, false}) {
    Publication link;
    put_row(link.source, 1, "a", keyed ? TableDefinition{.key = {"id"}} : TableDefinition{});
    put_row(link.source, 2);
    const Version first = must(link.publish()).target_version;
    put_row(link.source, 3);
    const Version second = must(link.publish()).target_version;
    must(optimize(link.source));
    CHECK(must(link.publish()).files == 0);
    must(update(link.source, {{col("p"), sql("'b'")}}, sql("id = 2")));
    const SyncReport report = must(link.publish());
    CHECK(report.files == 1);
    CHECK(link.published({"id", "p", "_hoodie_commit_time"}) ==
          detail::concat("1,a,", first, " 2,b,", report.target_version, " 3,a,", second));
    CHECK(must(link.publish()).commits == 0);
  }
}

TEST_CASE("a mirror counts rows that are equal") {
  Publication link;
  for (int copy = 0; copy < 3; ++copy) {
    put_row(link.source, 1);
    must(link.publish());
  }
  must(write_batch(link.source, id_rows({{1, "a"}, {1, "a"}}), {.mode = WriteMode::overwrite}));
  CHECK(must(link.publish()).files == 1);
  CHECK(link.published() == "1,a 1,a");
}

TEST_CASE("a mirror whose source has vacuumed its old files compares with the target") {
  Publication link;
  must(write_batch(link.source, id_rows({{1, "a"}, {2, "a"}, {3, "b"}}), {.definition = {.partition_by = {"p"}}}));
  const Version first = must(link.publish({.read_only_source = true})).target_version;
  const std::vector<DataFile> old_files = must(must(link.source.snapshot()).files());
  must(delete_rows(link.source, sql("id > 1")));
  for (const DataFile& file : old_files) must(link.device_disk.storage()->remove("/source/" + file.path));
  must(link.publish({.read_only_source = true}));
  CHECK(link.published({"id", "_hoodie_commit_time"}) == detail::concat("1,", first));
}

TEST_CASE("a target has one source, one mode and one history") {
  Publication link;
  put_row(link.source, 1);
  must(link.publish());
  Publication backup = link.clone();
  put_row(link.source, 2);
  must(link.publish());
  const uint64_t written = link.lake_disk.counters().bytes_written;

  Table other = table_at(link.device_disk.storage(), "/other");
  put_row(other, 7);
  check_fails(link.publish(other), Errc::invalid_argument, "has one source");
  put_row(backup.source, 3);
  check_fails(link.publish(backup.source), Errc::invalid_argument, "restored from a backup");
  check_fails(backup.publish(link.source), Errc::invalid_argument, "no longer has version");
  check_fails(sync_to_hudi(link.source, "/lake/t", {.storage = link.lake}), Errc::invalid_argument, "--mode mirror");
  CHECK(link.lake_disk.counters().bytes_written == written);

  must(link.publish(backup.source, {.reset = true}));
  CHECK(link.published() == "1,a 3,a");
}

TEST_CASE("append mode keeps what the source drops, and says what it has lost") {
  Publication link{.mode = SyncMode::append};
  put_row(link.source, 1);
  must(link.publish());
  must(delete_rows(link.source, sql("id = 1")));
  put_row(link.source, 2);
  check_fails(link.publish(), Errc::invalid_argument, "changes rows");
  CHECK(must(link.publish({.skip_changes = true})).skipped_commits == 1);
  put_row(link.source, 3);
  must(link.device_disk.storage()->remove("/source/" + must(must(link.source.snapshot()).files()).back().path));
  put_row(link.source, 4);
  CHECK(must(hudi_sync_backlog(link.source, "/lake/t", {.storage = link.lake})).commits == 2);
  check_fails(link.publish(), Errc::corrupt, "the file is gone");
  CHECK(must(link.publish({.skip_changes = true})).lost_commits == 1);
  CHECK(link.published() == "1,a 2,a 4,a");
}

TEST_CASE("append mode publishes each row once though the source is compacted and vacuumed") {
  Publication link{.mode = SyncMode::append};
  for (int id = 1; id <= 9; ++id) {
    put_row(link.source, id);
    if (id % 4 == 1) must(link.publish());
    if (id % 3 != 0) continue;
    must(optimize(link.source));
    link.device_disk.storage()->sleep(24h * 30);
    must(vacuum(link.source));
  }
  CHECK(link.published() == link.wanted());
}

TEST_CASE("rows that upkeep packs while they wait are published once, and a damaged file costs only its own") {
  for (const SyncMode mode : {SyncMode::append, SyncMode::mirror}) {
    Publication link{.mode = mode};
    put_row(link.source, 0, "a", {.properties = {{"lakekit.upkeep", "true"}}});
    must(link.publish());
    for (int id = 1; id <= 40; ++id) put_row(link.source, id);
    must(run_upkeep(link.source));
    REQUIRE(must(must(link.source.refresh()).files()).size() < 20);
    put_row(link.source, 41);
    const std::string worn = must(must(link.source.refresh()).files()).back().path;
    must(link.device_disk.flip_bit("/source/" + worn, 8 * 30));
    CHECK(must(link.publish()).damaged_files == std::vector{worn});
    CHECK(link.published() == link.wanted());
    CHECK(must(must(link.open()).count()) == 41);
  }
}

TEST_CASE("a follower waits out an outage, and keeps to the bandwidth") {
  Publication link{.mode = SyncMode::append};
  put_row(link.source, 1);
  link.lake_disk.stop_at_call(30);
  std::atomic<bool> stop = false;
  const Timestamp started = link.device_disk.storage()->now();
  const auto on_commit = [&](const SyncReport& totals) {
    if (totals.commits == 1) put_row(link.source, 2);
    stop = totals.commits == 2;
  };
  size_t retries = 0;
  const auto on_retry = [&](const Error&) {
    ++retries;
    link.lake_disk.clear_faults();
  };
  const SyncReport report = must(
      link.publish({.bandwidth = 10, .follow = true, .stop = &stop, .on_commit = on_commit, .on_retry = on_retry}));
  CHECK(retries == 1);
  CHECK(link.published() == "1,a 2,a");
  CHECK(link.device_disk.storage()->now() - started >= std::chrono::seconds(report.bytes / 10));
}

}  // namespace publish_test
