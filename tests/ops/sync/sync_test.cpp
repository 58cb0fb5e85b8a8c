#include "ops/sync/fleet.hpp"

namespace sync_test {

using namespace testing;
using namespace std::chrono_literals;

const SyncOptions mirror = {.mode = SyncMode::mirror};

TEST_CASE("a first mirror that runs out of memory after its commit says so, and goes on later") {
  Link link;
  put_row(link.source, 1);
  const auto budget = memory_limit(16 << 20);
  Table source = must(Table::open("/source", {.storage = link.device, .resources = {.memory = budget}}));
  detail::Reservation all_memory;
  link.lake_disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with("0.json")) must(all_memory.grow(budget->limit() - budget->used()));
  });
  check_fails(link.ship(source, mirror), Errc::out_of_memory);
  link.lake_disk.before_call(nullptr);
  all_memory = {};
  CHECK(link.shipped() == "1,a");
  CHECK(must(link.ship(source, mirror)).commits == 0);
}

TEST_CASE("append mode ships each row once, and an idle run commits nothing") {
  Link link;
  put_row(link.source, 1, "a/b", {.partition_by = {"p"}});
  CHECK(link.backlog().files == 1);
  CHECK(must(link.ship()).files == 1);
  put_row(link.source, 2);
  put_row(link.source, 3);
  CHECK(link.backlog().commits == 2);
  const SyncReport second = must(link.ship());
  CHECK((second.commits == 1 && second.files == 2));
  CHECK(link.shipped() == "1,a/b 2,a 3,a");

  const Version version = must(link.source.refresh()).version();
  CHECK(must(link.ship()).commits == 0);
  CHECK(must(link.source.refresh()).version() == version);
  CHECK(link.backlog().commits == 0);
}

TEST_CASE("a sync that release 0.1 began goes on where it stopped") {
  const auto disk = memory_storage();
  const std::string target = "/tmp/storage/lake";  // as the source's anchors name it
  for (const FileInfo& file : must(local_storage()->list("fixtures/sync", {.recursive = true}))) {
    const std::string path = file.name.starts_with("target/") ? target + file.name.substr(6) : file.name;
    put_text(*disk, path, get_text(*local_storage(), "fixtures/sync/" + file.name));
  }
  Table source = table_at(disk, "source");
  const Version version = must(source.snapshot()).version();
  CHECK(must(sync(source, target, {.storage = disk})).files == 1);
  CHECK(content_at(disk, target) == "1,a 2,a 3,a");
  CHECK(must(source.refresh()).version() == version + 1);
}

TEST_CASE("many devices feed one target, which gains their new columns and may be compacted") {
  Link link;
  Table other = table_at(link.device, "/other");
  put_row(link.source, 1);
  must(write_batch(other, batch_of("x int, id long", {{7, 2}})));
  must(link.ship());
  must(link.ship(other));
  Table target = link.target();
  must(optimize(target));
  put_row(link.source, 3);
  must(link.ship());
  CHECK(link.shipped() == "1,a,NULL 2,NULL,7 3,a,NULL");
}

TEST_CASE("a device that makes the target first, in the middle of our run, is no obstacle") {
  Link link;
  Table other = table_at(link.device, "/other");
  put_row(link.source, 1);
  put_row(other, 2);
  bool raced = false;
  link.lake_disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with(".json") && !std::exchange(raced, true)) must(link.ship(other));
  });
  CHECK(must(link.ship()).files == 1);
  CHECK(link.shipped() == "1,a 2,a");
}

TEST_CASE("two runs for one source do not double its rows") {
  Link link;
  put_row(link.source, 1);
  must(link.ship());
  put_row(link.source, 2);
  bool raced = false;
  link.lake_disk.before_call([&](std::string_view call, std::string_view path) {
    if (call != "rename" || !path.ends_with(".json") || std::exchange(raced, true)) return;
    must(link.ship());
    Table target = link.target();
    must(optimize(target));
  });
  CHECK(must(link.ship()).commits == 0);
  CHECK(link.shipped() == "1,a 2,a");
}

TEST_CASE("a source that does not fit the target is refused, and keeps nothing for it") {
  const auto refusal = [](std::string_view schema, const TableDefinition& definition, std::string_view words) {
    Link link;
    must(Table::create("/target", must(Schema::parse(schema)), definition, {.storage = link.lake}));
    put_row(link.source, 1);
    check_fails(link.ship(), Errc::invalid_argument, words);
    CHECK(link.shipped().empty());
    CHECK(detail::delta::anchors_of(must(link.source.refresh()).state(), detail::delta::unshipped_anchor).empty());
  };
  refusal("id int, p string", {}, "column id is long, not int");
  refusal("id long not null, p string", {}, "column id may be null");
  refusal("id long, p string", {.partition_by = {"p"}}, "partitioned by (), not (p)");
  refusal("id long, p string", {.key = {"id"}}, "has a key");
  refusal("id long, p string", {.properties = {{"delta.constraints.big", "id > 5"}}}, "constraints.big");
  Link link;
  put_row(link.source, 1);
  check_fails(sync(link.source, "/source/inner", {.storage = link.device}), Errc::invalid_argument,
              "lie in each other");
}

TEST_CASE("append mode stops at a change of rows, unless told to pass over it") {
  Link link;
  put_row(link.source, 1);
  must(link.ship());
  put_row(link.source, 2);
  must(delete_rows(link.source, sql("id = 1")));
  put_row(link.source, 3);
  check_fails(link.ship(), Errc::invalid_argument, "(DELETE) changes rows");
  CHECK(link.shipped() == "1,a 2,a");
  check_fails(sync(link.source, "/fresh", {.storage = link.lake}), Errc::invalid_argument, "changes rows");
  CHECK(must(link.ship({.skip_changes = true})).skipped_commits == 1);
  CHECK(link.shipped() == "1,a 2,a 3,a");
}

TEST_CASE("a clone that reuses version numbers is noticed, and under a name ships only its own rows") {
  Link link;
  put_row(link.source, 1);
  must(link.ship());
  put_row(link.source, 2);
  copy_tree(*link.device, "/source", "/clone");
  put_row(link.source, 3);
  must(link.ship());
  Table target = link.target();
  must(optimize(target));

  Table clone = table_at(link.device, "/clone");
  check_fails(link.ship(clone), Errc::invalid_argument, "which it does not have");
  put_row(clone, 4);
  put_row(clone, 5);
  check_fails(link.ship(clone), Errc::invalid_argument, "another version");
  must(link.ship(clone, {.name = "second"}));
  CHECK(link.shipped() == "1,a 2,a 3,a 4,a 5,a");
}

TEST_CASE("a target that has lost what it was sent is noticed") {
  Link link;
  put_row(link.source, 1);
  must(link.ship());
  remove_tree(*link.lake, "/target");
  check_fails(link.ship(), Errc::invalid_argument, "the target has diverged");
  must(forget_sync_target(link.source, "/target", {.storage = link.lake}));
  check_fails(forget_sync_target(link.source, "/target", {.storage = link.lake}), Errc::not_found);
  must(link.ship());
  CHECK(link.shipped() == "1,a");
}

TEST_CASE("a mirror follows deletes, updates and schema changes, commit by commit") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    Link link;
    const TableDefinition keyed = {.key = {"id"}, .type = type, .properties = {{"delta.enableChangeDataFeed", "true"}}};
    must(write_batch(link.source, id_rows({{1, "a"}, {2, "a"}, {3, "a"}, {4, "a"}}), {.definition = keyed}));
    check_fails(link.ship(), Errc::invalid_argument, "has a key");
    must(link.ship(mirror));
    must(delete_rows(link.source, sql("id = 1")));
    must(write_batch(link.source, batch_of("id long, p string, x int", {{2, "b", 7}}), {.merge_schema = true}));
    CHECK(must(link.ship(mirror)).commits == 2);
    CHECK(link.shipped() == "2,b,7 3,a,NULL 4,a,NULL");
    CHECK(must(must(link.target().snapshot()).history())[1].operation == "DELETE");
    check_fails(link.ship(), Errc::invalid_argument, "is a mirror");
  }
}

TEST_CASE("a mirror that someone else changed is refused until it is reset") {
  Link link;
  put_row(link.source, 1);
  must(link.ship(mirror));
  Table target = link.target();
  put_row(target, 99);
  put_row(link.source, 2);
  check_fails(link.ship(mirror), Errc::invalid_argument, "another writer changed it in its version 1");
  CHECK(must(link.ship({.mode = SyncMode::mirror, .reset = true})).files == 1);
  CHECK(link.shipped() == "1,a 2,a");

  Table other = table_at(link.device, "/other");
  put_row(other, 5, "z", {.partition_by = {"p"}});
  check_fails(link.ship(other, mirror), Errc::invalid_argument, "not a mirror of this table");
  must(link.ship(other, {.mode = SyncMode::mirror, .reset = true}));
  CHECK(link.shipped() == "5,z");
  check_fails(link.ship(mirror), Errc::invalid_argument, "not a mirror of this table");
}

TEST_CASE("a mirror keeps housekeeping of its own") {
  Link link;
  put_row(link.source, 1, "a", {.properties = {{"delta.logRetentionDuration", "1m"}}});
  must(link.ship(mirror));
  Table target = link.target();
  must(alter(target, {.set_properties = {{"delta.checkpointInterval", "7"}}}));
  must(alter(link.source, {.set_properties = {{"owner", "ops"}}}));
  must(link.ship(mirror));
  CHECK(must(target.refresh()).properties() == Properties{{"delta.checkpointInterval", "7"}, {"owner", "ops"}});
  must(alter(target, {.set_properties = {{"owner", "lab"}}}));
  check_fails(link.ship(mirror), Errc::invalid_argument, "diverged");
}

TEST_CASE("a rival's append to a mirror during a run is not taken for ours") {
  Link link;
  put_row(link.source, 1);
  must(link.ship(mirror));
  put_row(link.source, 2);
  Table rival = link.target();
  bool raced = false;
  link.lake_disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with(".json") && !std::exchange(raced, true)) put_row(rival, 99);
  });
  check_fails(link.ship(mirror), Errc::invalid_argument, "diverged");
}

TEST_CASE("a source that is only read is left at its version, and a mirror gets over what it has lost") {
  Link link;
  const SyncOptions options = {.mode = SyncMode::mirror, .read_only_source = true};
  put_row(link.source, 1);
  must(link.ship(options));
  put_row(link.source, 2);
  const std::string lost = must(must(link.source.snapshot()).files())[1].path;
  must(write_batch(link.source, id_rows({{3, "a"}}), {.mode = WriteMode::overwrite}));
  must(link.device->remove("/source/" + lost));
  must(link.ship(options));
  CHECK(link.shipped() == "3,a");
  CHECK(must(link.source.refresh()).version() == 2);
}

TEST_CASE("the bandwidth limit spreads a shipment over time") {
  Link link;
  put_row(link.source, 1);
  const Timestamp start = link.device->now();
  const uint64_t bytes = must(link.ship({.bandwidth = 100})).bytes;
  CHECK((link.device->now() - start == bytes * 10ms));
}

TEST_CASE("a follower waits out an outage, and sends nothing while it is idle") {
  Link link;
  put_row(link.source, 1);
  link.lake_disk.stop_at_call(0);
  std::atomic<bool> stop = false;
  int retries = 0;
  uint64_t calls_when_idle = 0;
  const Timestamp start = link.device->now();
  Table writer = table_at(link.device, "/source");
  link.device_disk.before_call([&, step = 0](std::string_view, std::string_view) mutable {
    const auto minutes = std::chrono::floor<std::chrono::minutes>(link.device->now() - start).count();
    if (minutes == step) return;
    step = static_cast<int>(minutes);
    if (minutes == 3) link.lake_disk.clear_faults();
    if (minutes == 5) put_row(writer, 2);
    if (minutes == 8) calls_when_idle = link.lake_disk.counters().calls;
    stop = minutes == 9;
  });
  CHECK(must(link.ship({.follow = true, .stop = &stop, .on_retry = [&](const Error&) { ++retries; }})).commits == 2);
  CHECK((retries > 3 && retries < 15));
  CHECK(link.lake_disk.counters().calls == calls_when_idle);
  CHECK(link.shipped() == "1,a 2,a");
}

TEST_CASE("the files of a shipment count against the memory limit, and a long backlog goes in parts that fit") {
  for (const SyncMode mode : {SyncMode::append, SyncMode::mirror}) {
    Link link;
    const auto add_files = [&](int count) {
      Transaction load = must(link.source.begin());
      for (int id = 0; id < count; ++id) must(write_batch(load, id_rows({{id, "a"}})));
      must(load.commit());
    };
    const auto ship_within = [&](uint64_t limit) {
      Table source =
          must(Table::open("/source", {.storage = link.device, .resources = {.memory = memory_limit(limit)}}));
      return link.ship(source, {.mode = mode});
    };
    add_files(500);
    check_fails(ship_within(1 << 20), Errc::out_of_memory, "list of files");
    CHECK(must(ship_within(4 << 20)).files == 500);
    for (int commit = 0; commit < 2; ++commit) add_files(120);
    CHECK(must(ship_within(2 << 20)).commits == 2);
  }
}

}  // namespace sync_test
