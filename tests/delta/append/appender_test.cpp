#include "delta/append/logging.hpp"

namespace appender_test {

using namespace logging;

TEST_CASE("an appender takes a struct, a range or a batch, and a flush makes one commit of them") {
  Logger lake;
  Appender log = must(lake.start());
  const Entry array[] = {{2, "b"}, {3, "c"}};
  must(log.append(Entry{1, "a"}));
  must(log.append(array));
  must(log.append(std::vector<Entry>{{4, "d"}}));
  must(log.append(std::span<const Entry>()));
  must(log.append(id_rows({{5, "e"}})));
  CHECK(lake.content() == "");
  CHECK(lake.content_with_journal() == "1,a 2,b 3,c 4,d 5,e");
  must(log.flush());
  must(log.flush());
  CHECK(lake.latest().version() == 1);
  CHECK(lake.content() == "1,a 2,b 3,c 4,d 5,e");
  CHECK(lake.content_with_journal() == lake.content());
  CHECK(lake.commit(1).adds.at(0).stats.find(R"("minValues":{"id":1,"p":"a"})") != std::string::npos);
  CHECK(must(verify(Lake::path, {.deep = true, .storage = lake.disk.storage()})).faults.empty());
  check_fails(log.append(batch_of("id int", {{1}})), Errc::invalid_argument, "was opened for (id long not null");
}

TEST_CASE("an append costs one write of one block, and one sync") {
  Logger lake;
  Appender log = must(lake.start());
  const FaultCounters before = lake.disk.counters();
  append_ids(log, 0, 5);
  const FaultCounters after = lake.disk.counters();
  CHECK(after.calls - before.calls == 10);
  CHECK(after.syncs - before.syncs == 5);
  CHECK(after.bytes_written - before.bytes_written == 5 * block_bytes);
  CHECK(after.bytes_stored == before.bytes_stored);
}

TEST_CASE("a flush falls due by size, by age and when the clock goes back") {
  Logger lake;
  Appender log = must(lake.start());
  append_ids(log, 0, 100);
  CHECK(lake.latest().version() == 16);
  CHECK(must(lake.disk.storage()->stat(journal_path))->size == 8 * block_bytes);
  log.flush_if_due();
  CHECK(ids_of(lake.latest()) == first_ids(96));
  lake.disk.storage()->sleep(std::chrono::minutes(1));
  log.flush_if_due();
  CHECK(ids_of(lake.latest()) == first_ids(100));
  append_ids(log, 100, 101);
  lake.disk.set_time(Timestamp());
  append_ids(log, 101, 102);
  CHECK(ids_of(lake.latest()) == first_ids(102));
}

TEST_CASE("an append that is larger than the journal is committed at once, after the rows before it") {
  Logger lake;
  Appender log = must(lake.start());
  append_ids(log, 0, 1);
  std::vector<Entry> rows;
  for (int64_t id = 1; id < 10'000; ++id) rows.push_back({id, "a"});
  must(log.append(rows));
  CHECK(lake.latest().version() == 2);
  CHECK(ids_of(lake.latest()) == first_ids(10'000));
}

struct Place {
  float x;
  std::optional<uint16_t> floor;
};
LAKEKIT_FIELDS(Place, x, floor)

struct Everything {
  bool flag;
  int8_t tiny;
  uint8_t byte;
  uint32_t count;
  uint64_t serial;
  double real;
  Date day;
  Timestamp at;
  std::optional<std::string> note;
  std::vector<std::byte> blob;
  std::optional<Place> place;
  std::vector<std::optional<Place>> route;
  std::map<std::string, std::vector<int16_t>> tags;
};
LAKEKIT_FIELDS(Everything, flag, tiny, byte, count, serial, real, day, at, note, blob, place, route, tags)

TEST_CASE("rows of every type come out of the journal as Table would store them") {
  const Date day(std::chrono::days(-3));
  const std::vector<Everything> rows = {{true,
                                         -128,
                                         255,
                                         UINT32_MAX,
                                         UINT64_MAX,
                                         -0.5,
                                         day,
                                         Timestamp(Duration(-1)),
                                         std::string(9000, 'n'),
                                         {std::byte{0}, std::byte{255}},
                                         Place{1.5f, 65535},
                                         {Place{2, {}}, std::nullopt},
                                         {{"a", {-1, 2}}, {"b", {}}}},
                                        {false, 127, 0, 0, 0, 1e300, day, {}, std::nullopt, {}, std::nullopt, {}, {}}};
  for (const TableDefinition& definition :
       {TableDefinition{}, {.partition_by = {"flag", "day"}, .properties = {{"delta.columnMapping.mode", "name"}}}}) {
    Logger lake;
    must(must(lake.start<Everything>(definition)).append(rows));
    Table twin = must(Table::create("/twin", schema_of<Everything>(), definition, {.storage = lake.disk.storage()}));
    must(twin.append(rows));
    const std::string right = must(content_of(must(twin.snapshot())));
    CHECK(lake.content_with_journal() == right);
    must(lake.start<Everything>());
    CHECK(lake.content() == right);
    CHECK(lake.stored_files().size() == (definition.partition_by.empty() ? 1 : 2));
  }
}

TEST_CASE("a bad row is refused by its number, with all that came with it") {
  Logger lake;
  Appender log = must(lake.start({.partition_by = {"p"}}));
  check_fails(log.append(std::vector<Entry>{{1, "a"}, {2, "\xff"}}), Errc::invalid_data,
              "row 2: column 'p' holds text");
  check_fails(log.append(Entry{1, ""}), Errc::invalid_data, "an empty partition value");
  check_fails(log.append(id_rows({{Value(), "a"}})), Errc::invalid_data, "'id' is NOT NULL");
  must(log.append(Entry{3, "a"}));
  must(log.flush());
  CHECK(lake.content() == "3,a");
}

TEST_CASE("what needs the engine is refused by name, and no table is made") {
  Logger lake;
  check_fails(lake.start({.key = {"id"}}), Errc::unsupported, "the key 'id'; write through Table");
  check_fails(lake.start({.properties = {{"delta.constraints.sane", "id > 0"}}}), Errc::unsupported,
              "constraints.sane");
  const Schema generated = {{"id", TypeId::int64},
                            {"p", TypeId::string, true, {}, {{"delta.generationExpression", "\"id\""}}}};
  check_fails(Appender::open(Lake::path, generated, {}, lake.options()), Errc::unsupported, "generated column 'p'");
  check_fails(Appender::open(Lake::path, schema_of<Entry>(), {}, {.name = "../x"}), Errc::invalid_argument,
              "cannot name");
  CHECK(!must(lake.disk.storage()->stat(Lake::path)));
}

TEST_CASE("a column with a default must be given a value") {
  Logger lake;
  const Schema with_default = {{"id", TypeId::int64}, {"d", TypeId::int64, true, {}, {{"CURRENT_DEFAULT", "\"42\""}}}};
  must(Appender::open(Lake::path, with_default, {}, lake.options()));
  check_fails(lake.start(), Errc::unsupported, "the default of 'd'");
}

TEST_CASE("a constraint that comes later stops the appends, and the journal keeps its rows") {
  Logger lake;
  Appender log = must(lake.start());
  append_ids(log, 1, 2);
  must(alter(lake.table, {.add_constraints = {{"sane", "id > 0"}}}));
  check_fails(log.flush(), Errc::unsupported, "constraints.sane");
  check_fails(log.append(Entry{2, "a"}), Errc::unsupported, "constraints.sane");
  must(alter(lake.table, {.drop_constraints = {"sane"}}));
  append_ids(log, 3, 4);
  must(log.flush());
  CHECK(lake.content() == "1,a 3,a");
}

TEST_CASE("a transaction id is appended once, across flushes, restarts and rivals") {
  Logger lake;
  {
    Appender log = must(lake.start());
    for (const int64_t number : {1, 1, 2, 1}) must(log.append(Entry{number, "a"}, TxnId{"feed", number}));
    check_fails(log.append(Entry{9, "a"}, TxnId{"lakekit:journal:default", 9}), Errc::invalid_argument);
  }
  Appender log = must(lake.start());
  CHECK(log.txn_number("feed") == 2);
  CHECK(!log.txn_number("other"));
  for (const int64_t number : {2, 3, 4}) must(log.append(Entry{number, "b"}, TxnId{"feed", number}));
  must(lake.table.append(std::vector<Entry>{{3, "rival"}}, TxnId{"feed", 3}));
  CHECK(lake.content_with_journal() == "1,a 2,a 3,rival 4,b");
  must(log.append(std::span<const Entry>(), TxnId{"feed", 5}));
  CHECK(lake.content() == "1,a 2,a 3,rival 4,b");
  CHECK(lake.latest().transactions().at("feed") == 5);
}

TEST_CASE("a journal has one owner, and named appenders share a table") {
  Logger lake;
  Appender first = must(lake.start());
  check_fails(lake.start(), Errc::conflict, "another Appender owns it");
  AppenderOptions named = lake.options();
  named.name = "second";
  must(must(Appender::open(Lake::path, schema_of<Entry>(), {}, named)).append(Entry{2, "b"}));
  must(first.append(Entry{1, "a"}));
  CHECK(lake.content_with_journal() == "1,a 2,b");
  CHECK(must(flush_journals(lake.table)) == 1);
  CHECK(must(flush_journals(lake.table)) == 0);
  CHECK(lake.content() == "2,b");
  must(Appender::open(Lake::path, schema_of<Entry>(), {}, named));
  must(first.flush());
  CHECK(lake.content() == "1,a 2,b");
}

struct NewerEntry {
  int64_t id;
  float humidity;
};
LAKEKIT_FIELDS(NewerEntry, id, humidity)

TEST_CASE("a firmware update adds its fields and properties, and a rollback still logs") {
  Logger lake;
  must(must(lake.start()).append(Entry{1, "old"}));
  check_fails(lake.start<NewerEntry>(), Errc::invalid_argument, "no column 'humidity'; to add it, open the Appender");
  const TableDefinition newer = {.properties = {{"delta.logRetentionDuration", "2d"}}};
  must(must(lake.start<NewerEntry>(newer, true)).append(NewerEntry{2, 0.5f}));
  CHECK(lake.latest().properties().at("delta.logRetentionDuration") == "interval 2 days");
  must(must(lake.start({}, true)).append(Entry{3, "back"}));
  const Version version = lake.latest().version();
  must(lake.start<NewerEntry>(newer, true));
  CHECK(lake.latest().version() == version + 1);
  CHECK(lake.content() == "1,old,NULL 2,NULL,0.5 3,back,NULL");
}

struct NarrowEntry {
  int16_t id;
  std::optional<std::string> p;
  std::optional<int8_t> price;
  std::optional<int32_t> level;
};
LAKEKIT_FIELDS(NarrowEntry, id, p, price, level)

TEST_CASE("journalled rows widen to the table's types, and follow a rename and a drop") {
  Logger lake;
  must(write_batch(lake.table, batch_of("id long, p string, price decimal(30,2), level double", {})));
  Appender log = must(lake.start<NarrowEntry>());
  must(log.append(NarrowEntry{-7, "a", -3, -100'000}));
  must(alter(lake.table, {.drop_columns = {"p"}, .rename_columns = {{"id", "n"}}}));
  must(log.flush());
  CHECK(lake.content() == "-7,-3.00,-100000.0");

  Logger narrow;
  must(narrow.start<NarrowEntry>());
  check_fails(narrow.start(), Errc::invalid_argument, "column 'id' is short, which cannot hold every long");
}

TEST_CASE("an appender opens a table whose early commits are cleaned, and keeps version checksums right") {
  Logger lake;
  const TableDefinition brief = {.properties = {{"delta.logRetentionDuration", "1h"}}};
  for (int64_t id = 0; id < 3; ++id) must(write_batch(lake.table, id_rows({{id, "a"}}), {.definition = brief}));
  must(delete_rows(lake.table, col("id") == 2));
  must(checkpoint(lake.table));
  for (Version version = 0; version < 3; ++version) {
    must(lake.disk.storage()->remove(lake.latest().state().location.commit_path(version)));
  }
  {
    Appender log = must(lake.start());
    for (int64_t id = 2; id < 110; ++id) {
      append_ids(log, id, id + 1);
      must(log.flush());
    }
  }
  CHECK(ids_of(lake.latest()) == first_ids(110));
  const std::string checksum = "/lake/table/_delta_log/00000000000000000103.crc";
  CHECK(must(lake.disk.storage()->read(checksum)).text().find(R"("numFiles":102,)") != std::string::npos);
  CHECK(must(verify(Lake::path, {.storage = lake.disk.storage()})).faults.empty());

  must(lake.disk.storage()->remove(checksum));
  must(lake.disk.storage()->remove("/lake/table/_delta_log/00000000000000000003.crc"));
  check_fails(lake.start(), Errc::unsupported, "run lakekit checkpoint");
  must(checkpoint(lake.table));
  must(lake.start());
}

TEST_CASE("a journal of version 1 replays") {
  Logger lake;
  must(lake.start());
  const Buffer stored = must(local_storage()->read("fixtures/journal/v1.journal"));
  must(lake.disk.storage()->replace(journal_path, stored.bytes(), Durability::full));
  CHECK(must(lake.start()).txn_number("feed") == 7);
  CHECK(lake.content() == "1,a 2," + std::string(5000, 'b') + " 3,c");
}

}  // namespace appender_test
