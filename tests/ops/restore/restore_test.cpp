#include "lakekit/detail/delta/schema/features.hpp"
#include "ops/upkeep/tended.hpp"

namespace restore_test {

using namespace testing;

TEST_CASE("restore brings back rows, schema and properties as a new version, and never lowers the protocol") {
  Tended lake(Properties{{"own", "old"}});
  must(alter(lake.table, {.add_columns = {{"at", TypeId::timestamp_ntz}}, .set_properties = {{"own", "new"}}}));
  overwrite_with(lake.table, 1);
  must(create_savepoint(lake.table, "later"));
  const RestoreReport done = must(restore(lake.table, {.version = 0}));
  CHECK(done.version == 4);
  CHECK(done.files_restored == 1);
  CHECK(lake.content() == "0,a");
  CHECK(lake.latest().properties().at("own") == "old");
  CHECK(detail::delta::has_feature(lake.latest().state().definition->protocol, "timestampNtz"));
  CHECK(must(restore(lake.table, {.version = 0})).version == 4);
  must(restore(lake.table, {.savepoint = "later"}));
  CHECK(lake.content() == "1,a,NULL");
}

TEST_CASE("restore brings back a deletion vector") {
  Tended lake(Properties{{"lakekit.tableType", "mor"}});
  must(write_batch(lake.table, id_rows({{1, "b"}, {2, "b"}, {3, "b"}})));
  must(delete_rows(lake.table, sql("id = 1")));
  must(delete_rows(lake.table, sql("id = 2")));
  must(restore(lake.table, {.version = 2}));
  CHECK(lake.content() == "0,a 2,b 3,b");
  CHECK(lake.faults().empty());
}

TEST_CASE("restore forgets later deleted keys, and brings back those that a savepoint kept") {
  Tended lake;
  const auto apply = [&](int64_t id, int64_t order, const char* op) {
    BatchList events(batch_of("id long, ord long, op string", {{id, order, op}}));
    must(upsert(lake.table, events, {.definition = {.key = {"id"}, .ordering = "ord"}, .op_column = "op"}));
  };
  apply(1, 100, "D");
  must(create_savepoint(lake.table, "good"));
  apply(2, 100, "D");
  must(vacuum(lake.table, {.retain = 0s, .force = true, .grace = 0s}));
  must(restore(lake.table, {.savepoint = "good"}));
  apply(1, 99, "U");
  apply(2, 99, "U");
  CHECK(lake.ids() == std::vector<int64_t>{0, 2});
}

TEST_CASE("column ids are not reused after a restore") {
  Tended lake(Properties{{"delta.columnMapping.mode", "name"}});
  must(alter(lake.table, {.add_columns = {{"c", TypeId::int32}}}));
  must(restore(lake.table, {.version = 0}));
  must(alter(lake.table, {.add_columns = {{"d", TypeId::int32}}}));
  CHECK(lake.latest().state().definition->physical[2].id == 4);
}

TEST_CASE("restore and savepoints refuse a version whose files are gone") {
  Tended lake;
  overwrite_with(lake.table, 1);
  must(vacuum(lake.table, {.retain = 0s, .force = true}));
  check_fails(restore(lake.table, {.version = 0}), Errc::not_found, lake.added_by(0));
  check_fails(create_savepoint(lake.table, "gone", 0), Errc::not_found, "missing");
  check_fails(restore(lake.table, {.version = 7}), Errc::not_found, "the latest is 1");
  check_fails(restore(lake.table, {}), Errc::invalid_argument);
  CHECK(lake.latest().version() == 1);
}

TEST_CASE("restore does not take rows out of an append-only table") {
  Tended lake;
  must(alter(lake.table, {.set_properties = {{"delta.appendOnly", "true"}}}));
  must(append_id(lake.table, 1));
  check_fails(restore(lake.table, {.version = 0}), Errc::invalid_argument, "append-only");
}

TEST_CASE("a restore that races with an append ends in the old version's rows") {
  Tended lake;
  must(append_id(lake.table, 1));
  Table rival = lake.open();
  bool raced = false;
  lake.disk.before_call([&](std::string_view call, std::string_view) {
    if (call == "create" && !std::exchange(raced, true)) must(append_id(rival, 2));
  });
  CHECK(must(restore(lake.table, {.version = 0})).version == 3);
  CHECK(lake.content() == "0,a");
}

TEST_CASE("savepoints are named once, listed, dropped, and kept out of the users' txns") {
  Tended lake;
  must(create_savepoint(lake.table, "a b"));
  CHECK(must(create_savepoint(lake.table, "a b", 0)) == 0);
  check_fails(create_savepoint(lake.table, "a b"), Errc::already_exists, "keeps version 0");
  check_fails(create_savepoint(lake.table, "line\nbreak"), Errc::invalid_argument);
  check_fails(drop_savepoint(lake.table, "other"), Errc::not_found, "'a b'");
  CHECK(savepoints(lake.latest()) == std::map<std::string, Version>{{"a b", 0}});
  CHECK(lake.latest().transactions().empty());
  must(drop_savepoint(lake.table, "a b"));
  CHECK(savepoints(lake.latest()).empty());
}

}  // namespace restore_test
