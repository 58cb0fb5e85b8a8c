#include "lakekit/detail/delta/log/commit_file.hpp"
#include "ops/upkeep/tended.hpp"

namespace vacuum_test {

using namespace testing;

const VacuumOptions at_once = {.retain = 0s, .force = true};

TEST_CASE("vacuum counts a file's age from its removal, and needs force to keep less than the table says") {
  Tended lake;
  pass_time(lake.table, years(1));
  overwrite_with(lake.table, 1);
  CHECK(must(vacuum(lake.table)).files.empty());
  check_fails(vacuum(lake.table, {.retain = 1h}), Errc::invalid_argument, "--force");
  pass_time(lake.table, days(8));
  CHECK(must(vacuum(lake.table, {.dry_run = true})).files == std::vector{lake.added_by(0)});
  CHECK(lake.content_at({.version = 0}) == "0,a");
  CHECK(must(vacuum(lake.table)).bytes > 0);
  CHECK(!lake.has(lake.added_by(0)));
  CHECK(lake.content() == "1,a");
}

TEST_CASE("a longer retention holds after a checkpoint has dropped the tombstone") {
  Tended lake;
  pass_time(lake.table, days(15));
  overwrite_with(lake.table, 1);
  pass_time(lake.table, days(10));
  must(checkpoint(lake.table));
  CHECK(must(vacuum(lake.table, {.retain = days(20)})).files.empty());
}

TEST_CASE("vacuum keeps a write in flight, and later clears what a failed one left") {
  Tended lake;
  Transaction running = must(lake.table.begin());
  must(write_batch(running, id_rows({{1, "a"}})));
  lake.put("part-lost.parquet");
  lake.put("_delta_log/.00000000000000000001.json.0123456789abcdef.tmp");
  CHECK(must(vacuum(lake.table, at_once)).files.empty());
  must(running.commit());
  pass_time(lake.table, 2h);
  CHECK(must(vacuum(lake.table, at_once)).files.size() == 2);
  CHECK(lake.content() == "0,a 1,a");
}

TEST_CASE("vacuum leaves alone what is not this table's") {
  Tended lake;
  for (const char* name : {"notes.txt", "_own/a.parquet", ".hidden.parquet", "inner/_delta_log/0", "inner/a.parquet"})
    lake.put(name);
  must(lake.storage().replace("/lake/outside.parquet", {}, Durability::none));
  lake.put_commit(1, R"({"remove":{"path":"../outside.parquet","deletionTimestamp":1,"dataChange":true}})");
  pass_time(lake.table, days(30));
  CHECK(must(vacuum(lake.table)).files.empty());
  CHECK(must(lake.storage().stat("/lake/outside.parquet")).has_value());
}

TEST_CASE("vacuum compares decoded paths, absolute ones too, however the table's path is spelt") {
  Lake lake;
  must(write_batch(lake.table, batch_of("id long, _p string", {{1, "a%20b"}, {2, "c d"}}), {.definition = {{"_p"}}}));
  detail::delta::AddFile moved = lake.commit(0).adds[0];
  const auto removal = detail::delta::removal_of(moved, 1);
  moved.path = "file:///lake/./table/" + moved.path;
  lake.put_commit(1, detail::delta::encode_commit({.adds = {moved}, .removes = {removal}}));
  pass_time(lake.table, days(30));
  Table respelt = must(Table::open("/lake//table/", {.storage = lake.disk.storage()}));
  CHECK(must(vacuum(respelt)).files.empty());
  CHECK(lake.content() == "1,a%20b 2,c d");

  must(delete_rows(respelt, {}));
  CHECK(must(vacuum(respelt, at_once)).files.size() == 2);
  CHECK(must(lake.disk.storage()->list(Lake::path)).size() == 1);
}

TEST_CASE("vacuum keeps the deletion vectors and change files that retained versions need") {
  Tended lake(Properties{{"lakekit.tableType", "mor"}, {"delta.enableChangeDataFeed", "true"}});
  must(write_batch(lake.table, id_rows({{1, "b"}, {2, "b"}, {3, "b"}})));
  must(delete_rows(lake.table, sql("id = 1")));
  pass_time(lake.table, days(5));
  must(delete_rows(lake.table, sql("id = 2")));
  const auto change_file = [&](Version version) { return lake.commit(version).cdcs.at(0).path; };
  pass_time(lake.table, days(5));
  CHECK(must(vacuum(lake.table)).files == std::vector{change_file(2)});
  CHECK(lake.content_at({.version = 2}) == "0,a 2,b 3,b");
  CHECK(must(vacuum(lake.table, at_once)).files.size() == 2);
  CHECK(!lake.has(change_file(3)));
  CHECK(lake.content() == "0,a 3,b");
}

TEST_CASE("a table with an unknown writer feature is read, and neither vacuumed nor checkpointed") {
  Tended lake;
  lake.put_commit(1, R"({"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["future"]}})");
  CHECK(lake.content() == "0,a");
  check_fails(vacuum(lake.table), Errc::unsupported, "'future'");
  check_fails(checkpoint(lake.table), Errc::unsupported, "'future'");
  check_fails(run_upkeep(lake.table), Errc::unsupported, "'future'");
}

TEST_CASE("log clean-up keeps the newest sound checkpoint before the cutoff, its commit, and all that follows") {
  Tended lake;
  for (int id = 1; id <= 4; ++id) {
    must(append_id(lake.table, id));
    if (id < 4) CHECK(must(checkpoint(lake.table)).log_files_deleted == 0);
  }
  lake.put(lake.log_file(3, ".checkpoint.parquet"));
  pass_time(lake.table, days(31));
  must(append_id(lake.table, 5));
  must(checkpoint(lake.table));
  CHECK(!lake.has(lake.log_file(1)));
  CHECK(!lake.has(lake.log_file(1, ".crc")));
  CHECK(!lake.has(lake.log_file(1, ".checkpoint.parquet")));
  CHECK(lake.has(lake.log_file(2)));
  CHECK(lake.content_at({.version = 3}) == "0,a 1,a 2,a 3,a");
}

TEST_CASE("log clean-up deletes nothing without an old checkpoint, or when it is switched off") {
  Tended lake;
  pass_time(lake.table, days(31));
  must(append_id(lake.table, 1));
  CHECK(must(checkpoint(lake.table)).log_files_deleted == 0);
  must(alter(lake.table, {.set_properties = {{"delta.enableExpiredLogCleanup", "false"}}}));
  pass_time(lake.table, days(31));
  CHECK(must(checkpoint(lake.table)).log_files_deleted == 0);
}

TEST_CASE("a savepoint outlives vacuum and log clean-up, and does not hold the log back") {
  Tended lake;
  Table stale = lake.open();
  CHECK(must(create_savepoint(lake.table, "first")) == 0);
  overwrite_with(lake.table, 1);
  pass_time(lake.table, days(31));
  must(checkpoint(lake.table));
  CHECK(must(vacuum(lake.table)).files.empty());
  CHECK(!lake.has(lake.log_file(1)));
  CHECK(lake.content_at({.savepoint = "first"}) == "0,a");
  CHECK(lake.faults().empty());
  must(append_id(stale, 2));
  CHECK(lake.content() == "1,a 2,a");

  must(drop_savepoint(lake.table, "first"));
  CHECK(must(vacuum(lake.table)).files.size() == 1);
  must(checkpoint(lake.table));
  CHECK(!lake.has(lake.log_file(0, ".checkpoint.parquet")));
}

TEST_CASE("vacuum and log clean-up spare what sync has not shipped") {
  Tended lake;
  mark_unshipped(lake.table, 2);
  must(checkpoint(lake.table));
  overwrite_with(lake.table, 2);
  overwrite_with(lake.table, 3);
  const std::string shipped = lake.added_by(0);
  pass_time(lake.table, days(40));
  must(checkpoint(lake.table));
  CHECK(must(vacuum(lake.table)).files == std::vector{shipped});
  CHECK(lake.content_at({.version = 2}) == "2,a");
  mark_unshipped(lake.table, 4);
  CHECK(must(vacuum(lake.table)).files.size() == 1);
}

}  // namespace vacuum_test
