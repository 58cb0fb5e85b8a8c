#include "table/fixture.hpp"

namespace crash_test {

using namespace testing;

const TableDefinition partitioned = {.partition_by = {"p"}};

void two_partitions(Table& table) {
  must(write_batch(table, id_rows({{1, "a"}, {2, "a"}, {3, "b"}}), {.definition = partitioned}));
}

Status append_new_partitions(Table& table) {
  return status_of(write_batch(table, id_rows({{4, "c"}, {5, "d"}}), {.definition = partitioned}));
}

/// Also checks that the test would notice if any one sync were taken out.
void check_with_every_sync(const CrashCase& crash) {
  const CrashTest test(crash);
  test.check();
  CHECK(test.syncs() >= 2);
  CHECK(test.needless_syncs() == 0);
}

TEST_CASE("faults: creating a table with its first rows") {
  check_with_every_sync({.operation = append_new_partitions});
}

TEST_CASE("faults: appending, on every kind of file system") {
  for (const FaultOptions disk :
       {FaultOptions{}, {.hard_links = false}, {.no_replace_rename = false}, {false, false}}) {
    check_with_every_sync({.prepare = two_partitions, .operation = append_new_partitions, .disk = disk});
  }
}

TEST_CASE("faults: overwriting") {
  const auto overwrite = [](Table& table) {
    return status_of(
        write_batch(table, batch_of("x int", {{9}}), {.mode = WriteMode::overwrite, .overwrite_schema = true}));
  };
  check_with_every_sync({.prepare = two_partitions, .operation = overwrite});
}

TEST_CASE("faults: altering") {
  const auto change = [](Table& table) {
    return status_of(alter(table, {.rename_columns = {{"id", "n"}}, .add_constraints = {{"positive", "n > 0"}}}));
  };
  check_with_every_sync({.prepare = two_partitions, .operation = change});
}

TEST_CASE("faults: a stream with a transaction id resumes exactly") {
  const auto stream = [](Table& table) {
    const Batch rows = id_rows({{4, "a"}, {5, "a"}, {6, "a"}});
    return status_of(
        write_batch(table, rows, {.mode = WriteMode::overwrite}, {.txn = TxnId{"app", 1}, .every_rows = 2}));
  };
  CrashTest({.prepare = two_partitions, .operation = stream, .resumes = true}).check();
}

TEST_CASE("a full disk leaves the old version and no files") {
  Lake lake;
  two_partitions(lake.table);
  const uint64_t used = lake.disk.counters().bytes_stored;
  uint64_t refusals = 0;
  for (uint64_t room = 0;; room += 97, ++refusals) {
    lake.disk.set_capacity(used + room);
    const Status outcome = append_new_partitions(lake.table);
    if (outcome) break;
    REQUIRE(outcome.error().code() == Errc::no_space);
    CHECK(lake.disk.counters().bytes_stored == used);
  }
  CHECK(refusals > 5);
  CHECK(lake.content() == "1,a 2,a 3,b 4,c 5,d");
}

TEST_CASE("without durability nothing is synced") {
  const FaultStorage disk;
  Table table =
      must(Table::open("/t", {.storage = disk.storage(), .durability = Durability::none, .allow_missing = true}));
  two_partitions(table);
  must(append_new_partitions(table));
  CHECK(disk.counters().syncs == 0);
}

/// What a user would ask, through every level that prunes or counts without reading.
Result<std::string> answers(const FaultStorage& disk) {
  LAKEKIT_TRY(const auto table, open_dataset(Lake::path, {.storage = disk.storage()}));
  LAKEKIT_TRY(const std::string all, content_of(*table));
  LAKEKIT_TRY(const uint64_t count, table->count());
  LAKEKIT_TRY(Scan scan, table->scan({.where = col("id") == 17 && col("x") > 0.0}));
  LAKEKIT_TRY(const auto some, row_texts(scan));
  return detail::concat(all, '|', count, '|', detail::join(some, " "));
}

TEST_CASE("any one flipped bit in a data file or a commit gives an error or the right rows") {
  Lake lake;
  std::vector<Row> rows;
  for (int id = 0; id < 20; ++id)
    rows.push_back({id, id % 5 == 0 ? Value() : Value(id % 2 ? "odd" : "even"), id * 0.5});
  must(write_batch(lake.table, batch_of("id long, name string, x double", rows)));
  const std::string right = must(answers(lake.disk));
  uint64_t flips = 0;
  for (const FileInfo& file : must(lake.disk.storage()->list(Lake::path, {.recursive = true}))) {
    const std::string path = detail::concat(Lake::path, '/', file.name);
    for (uint64_t bit = 0; bit < file.size * 8; ++bit, ++flips) {
      must(lake.disk.flip_bit(path, bit));
      const auto seen = answers(lake.disk);
      if (seen && *seen != right) FAIL_CHECK(file.name, ", bit ", bit, ": ", *seen);
      must(lake.disk.flip_bit(path, bit));
    }
  }
  CHECK(flips > 8000);
}

}  // namespace crash_test
