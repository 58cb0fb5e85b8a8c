#include "lakekit/detail/storage/path.hpp"
#include "table/fixture.hpp"

namespace transaction_test {

using namespace testing;
using Operation = std::function<Status(Transaction&)>;

Operation append(int64_t id, const char* partition) {
  return [=](Transaction& transaction) { return write_batch(transaction, id_rows({{id, partition}})); };
}

Operation erase(const char* where) {
  return [=](Transaction& transaction) { return write_batch(transaction, id_rows({}), {.replace_where = sql(where)}); };
}

Operation overwrite(int64_t id) {
  return [=](Transaction& transaction) {
    return write_batch(transaction, id_rows({{id, "z"}}), {.mode = WriteMode::overwrite});
  };
}

Operation change(Alteration alteration) {
  return [=](Transaction& transaction) { return alter(transaction, alteration); };
}

void fill(Lake& lake, TableDefinition definition = {}) {
  definition.partition_by = {"p"};
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}, {3, "b"}}), {.definition = definition}));
}

/// The rows after `ours` was staged, `rival` was committed, and `ours` was committed; or "conflict".
std::string race(const Operation& ours, const Operation& rival, const TableDefinition& definition = {}) {
  Lake lake;
  fill(lake, definition);
  Transaction transaction = must(lake.table.begin());
  const size_t files_before = lake.stored_files().size();
  must(ours(transaction));
  const size_t our_files = lake.stored_files().size() - files_before;
  must(lake.open().transact(rival));
  const size_t files = lake.stored_files().size();
  const auto version = transaction.commit();
  if (version) return lake.content();
  check_fails(version, Errc::conflict, "version 1");
  CHECK(lake.latest().version() == 1);
  CHECK(lake.stored_files().size() == files - our_files);
  return "conflict";
}

const TableDefinition serializable = {.properties = {{"delta.isolationLevel", "Serializable"}}};

TEST_CASE("an append follows any change of rows") {
  CHECK(race(append(4, "a"), append(5, "a"), serializable) == "1,a 2,a 3,b 4,a 5,a");
  CHECK(race(append(4, "a"), erase("id = 1"), serializable) == "2,a 3,b 4,a");
  CHECK(race(append(4, "a"), overwrite(9), serializable) == "4,a 9,z");
}

TEST_CASE("two changes to one file conflict, and to different files do not") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    CHECK(race(erase("id = 1"), erase("id = 2"), {.type = type}) == "conflict");
    CHECK(race(erase("id = 1"), erase("id = 3"), {.type = type}) == "2,a");
    CHECK(race(overwrite(8), erase("id = 3"), {.type = type}) == "conflict");
  }
  CHECK(race(overwrite(8), overwrite(9)) == "conflict");
}

TEST_CASE("the isolation level says whether a blind append may come after a delete that it overtook") {
  CHECK(race(erase("p = 'a'"), append(4, "a")) == "3,b 4,a");
  CHECK(race(erase("p = 'a'"), append(4, "a"), serializable) == "conflict");
  CHECK(race(erase("p = 'a'"), append(4, "b"), serializable) == "3,b 4,b");
}

TEST_CASE("two inserts of one new key conflict, though they share no file") {
  CHECK(race(append(7, "c"), append(7, "d"), {.key = {"id"}}) == "conflict");
}

TEST_CASE("a rival's metadata conflicts, and a new constraint conflicts with rows that may break it") {
  CHECK(race(append(4, "a"), change({.add_columns = {{"c", TypeId::int32}}})) == "conflict");
  CHECK(race(change({.add_columns = {{"c", TypeId::int32}}}), append(4, "a")) == "1,a,NULL 2,a,NULL 3,b,NULL 4,a,NULL");
  CHECK(race(change({.add_constraints = {{"c", "id > 0"}}}), append(-4, "a")) == "conflict");
  CHECK(race(change({.add_constraints = {{"c", "id > 0"}}}), append(4, "a")) == "1,a 2,a 3,b 4,a");
}

TEST_CASE("what a transaction's snapshot showed must still hold at its commit") {
  const Operation append_count = [](Transaction& transaction) {
    const auto count = static_cast<int64_t>(must(must(transaction.snapshot()).count()));
    return append(count + 1, "n")(transaction);
  };
  CHECK(race(append_count, append(4, "a")) == "conflict");
}

TEST_CASE("every missed commit is checked, for the protocol too") {
  Lake lake;
  fill(lake);
  Transaction transaction = must(lake.table.begin());
  must(append(4, "a")(transaction));
  must(lake.open().transact(append(5, "a")));
  lake.put_commit(2, R"({"protocol":{"minReaderVersion":1,"minWriterVersion":3}})"
                     "\n");
  must(lake.open().transact(append(6, "a")));
  check_fails(transaction.commit(), Errc::conflict, "protocol");
  check_fails(transaction.commit(), Errc::invalid_argument, "ended");
}

TEST_CASE("transact redoes the loser's work, with a rival at the last moment") {
  Lake lake;
  fill(lake);
  int rivals = 0;
  lake.disk.before_call([&](std::string_view call, std::string_view path) {
    if ((call != "link" && call != "rename") || !path.ends_with(".json") || rivals == 2) return;
    must(lake.open().transact(rivals++ == 0 ? append(4, "b") : erase("id = 2")));
  });
  CHECK(must(lake.table.transact(erase("id = 1"))) == 3);
  CHECK(lake.content() == "3,b 4,b");
}

TEST_CASE("a commit that lands though the storage says that its name is taken keeps its files") {
  for (const bool can_look : {true, false}) {
    Lake lake;
    fill(lake);
    const std::shared_ptr<Storage> storage = lake.disk.storage();
    std::string landed;
    lake.disk.before_call([&](std::string_view call, std::string_view path) {
      if (call == "open" && path == landed && !can_look) lake.disk.stop_at_call(0);
      if (call == "remove" && path.ends_with(".parquet")) lake.disk.clear_faults();
      if (call != "rename" || !path.ends_with(".json")) return;
      const std::string folder(detail::parent_path(landed = path));
      for (const FileInfo& file : must(storage->list(folder))) {
        if (!detail::is_temporary_name(file.name)) continue;
        must(storage->replace(path, must(storage->read(folder + "/" + file.name)).bytes(), Durability::full));
      }
    });
    const Result<Version> version = lake.table.transact(append(4, "b"));
    lake.disk.before_call(nullptr);
    lake.disk.clear_faults();
    CHECK((can_look ? !!version : !version && version.error().code() == Errc::outcome_unknown));
    CHECK(lake.content() == "1,a 2,a 3,b 4,b");
  }
}

TEST_CASE("two writers that create the same table both append; a different one conflicts") {
  for (const bool same : {true, false}) {
    Lake lake;
    Transaction transaction = must(lake.table.begin());
    must(append(1, "a")(transaction));
    Table rival = lake.open();
    must(write_batch(rival, same ? id_rows({{2, "b"}}) : batch_of("x int", {{2}})));
    if (!same) {
      check_fails(transaction.commit(), Errc::conflict, "created");
      continue;
    }
    CHECK(must(transaction.commit()) == 1);
    CHECK(!lake.commit(1).metadata);
    CHECK(lake.content() == "1,a 2,b");
  }
}

TEST_CASE("a commit is never made on a table that was replaced meanwhile") {
  Lake lake;
  fill(lake);
  Transaction transaction = must(lake.table.begin());
  must(append(4, "a")(transaction));
  must(lake.disk.storage()->remove("/lake/table/_delta_log/00000000000000000000.json"));
  Table other = lake.open();
  must(write_batch(other, batch_of("x int", {{2}})));
  check_fails(transaction.commit(), Errc::conflict);
  CHECK(lake.content() == "2");
}

TEST_CASE("several operations see each other, and make one commit with their net effect") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    Lake lake;
    fill(lake, {.type = type});
    Transaction transaction = must(lake.table.begin());
    must(append(4, "c")(transaction));
    must(append(5, "d")(transaction));
    must(erase("id IN (1, 4)")(transaction));
    must(change({.add_columns = {{"c", TypeId::int32}}})(transaction));
    must(change({.add_constraints = {{"c", "id <> 4"}}})(transaction));
    check_fails(write_batch(transaction, id_rows({{4, "e"}}), {.mode = WriteMode::overwrite}), Errc::invalid_data);
    const std::string expected = "2,a,NULL 3,b,NULL 5,d,NULL";
    CHECK(must(content_of(must(transaction.snapshot()))) == expected);
    CHECK(lake.content() == "1,a 2,a 3,b");
    CHECK(must(transaction.commit()) == 1);
    CHECK(lake.content() == expected);
    CHECK(lake.commit(1).removes.size() == 1);
    CHECK(lake.commit(1).info->operation == "TRANSACTION");
    for (const std::string& file : lake.stored_files()) CHECK(!file.starts_with("p=c"));
  }
}

TEST_CASE("a dropped transaction leaves no files, and an empty one no commit") {
  Lake lake;
  fill(lake);
  {
    Transaction transaction = must(lake.table.begin());
    must(append(4, "a")(transaction));
  }
  CHECK(lake.stored_files().size() == 2);
  CHECK(must(must(lake.table.begin()).commit()) == 0);
}

TEST_CASE("replacing rows keeps those where the test is null, and refuses input outside it") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}, {Value(), "a"}})));
  const WriteOptions replace = {.replace_where = sql("id = 1")};
  check_fails(write_batch(lake.table, id_rows({{1, "b"}, {5, "b"}}), replace), Errc::invalid_data, "id = '5'");
  check_fails(write_batch(lake.table, id_rows({{Value(), "b"}}), replace), Errc::invalid_data, "id = NULL");
  CHECK(lake.stored_files().size() == 1);
  must(write_batch(lake.table, id_rows({{1, "b"}}), replace));
  CHECK(lake.content() == "1,b 2,a NULL,a");
}

TEST_CASE("faults: several operations with a change feed, on both table types") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    const auto prepare = [type](Table& table) {
      const TableDefinition definition = {.type = type, .properties = {{"delta.enableChangeDataFeed", "true"}}};
      must(write_batch(table, id_rows({{1, "a"}, {2, "a"}}), {.definition = definition}));
    };
    const auto replace = [](Table& table) {
      return status_of(write_batch(table, id_rows({{1, "b"}}), {.replace_where = sql("id = 1")}));
    };
    const auto feed_reads = [](Table& table) -> Status {
      LAKEKIT_TRY(ChangeCursor cursor, ChangeCursor::open(table.path(), {.storage = table.options().storage}));
      return status_of(row_texts(cursor));
    };
    const CrashTest test({.prepare = prepare, .operation = replace, .invariant = feed_reads});
    test.check();
    CHECK(test.needless_syncs() == 0);
  }
}

}  // namespace transaction_test
