// Upserts: who wins, what is remembered, and what is read.
#include "ops/rows/fixture.hpp"
#include "support/threads.hpp"

namespace upsert_test {
struct Device {
  int64_t id;
  std::string state;
};
LAKEKIT_FIELDS(Device, id, state)

using namespace testing;
using detail::join;

TEST_CASE("the greatest ordering value wins, and the later row on a tie") {
  for (const TableType type : table_types) {
    Lake lake;
    const auto apply = [&](const std::vector<Row>& rows) {
      return must(upsert_batch(lake.table, events(rows), flagged(type)));
    };
    const RowReport first =
        apply({{"I", 1, 10, "ten"}, {"U", 1, 9, "nine"}, {"I", 2, 5, "early"}, {"U", 2, 5, "late"}});
    CHECK(lake.content() == "1,10,ten 2,5,late");
    CHECK((first.inserted == 2 && first.ignored == 2));

    const RowReport stale = apply({{"U", 1, 9, "stale"}, {"D", 2, 4, {}}});
    CHECK((stale.commits == 0 && stale.ignored == 2 && stale.version == first.version));

    const RowReport tie = apply({{"U", 1, 10, "tie"}, {"D", 2, 5, {}}});
    CHECK(lake.content() == "1,10,tie");
    CHECK((tie.updated == 1 && tie.deleted == 1 && tie.ignored == 0));
  }
}

TEST_CASE("a late row does not revive a deleted key until the retention has passed") {
  for (const TableType type : table_types) {
    Lake lake;
    const auto apply = [&](const std::vector<Row>& rows) {
      return must(upsert_batch(lake.table, events(rows), flagged(type)));
    };
    apply({{"D", 1, 100, {}}, {"I", 1, 99, "same batch"}, {"D", 2, 100, {}}});
    CHECK(apply({{"D", 1, 100, {}}}).commits == 0);
    apply({{"I", 1, 99, "next batch"}, {"I", 2, 101, "newer"}});
    CHECK(lake.content() == "2,101,newer");

    lake.disk.set_time(lake.disk.storage()->now() + std::chrono::days(8));
    apply({{"I", 1, 99, "forgotten"}});
    CHECK(lake.content() == "1,99,forgotten 2,101,newer");
    CHECK(detail::delta::anchors_of(lake.latest().state(), detail::delta::deleted_keys_anchor).empty());
  }
}

TEST_CASE("deleted keys take a few files however many commits delete") {
  Lake lake;
  std::vector<Row> late;
  for (int id = 0; id < 31; ++id) {
    must(upsert_batch(lake.table, events({{"D", id, 5, {}}}), flagged(TableType::copy_on_write)));
    late.push_back({"I", id, 4, "late"});
  }
  CHECK(lake.latest().state().transactions->size() == 5);
  CHECK(must(upsert_batch(lake.table, events(late), flagged(TableType::copy_on_write))).ignored == 31);
}

TEST_CASE("a key that moves between partitions stays one row") {
  for (const TableType type : table_types) {
    Lake lake;
    const UpsertOptions options = {.definition = {.partition_by = {"p"}, .key = {"id"}, .type = type}};
    for (const char* place : {"a", "b", "c"}) must(upsert_batch(lake.table, id_rows({{1, place}, {2, "a"}}), options));
    CHECK(lake.content() == "1,c 2,a");
  }
}

TEST_CASE("keys of any flat type, and composite keys, are matched by value") {
  for (const char* type : {"boolean", "byte", "float", "decimal(30,2)", "string", "binary", "date", "timestamp"}) {
    INFO(std::string(type));
    Random random(3);
    const Batch rows =
        random_batch(random, must(Schema::parse(detail::concat("k ", type, " not null, j boolean not null"))), 60);
    std::vector<Row> distinct;
    for (const Row& row : rows_of(rows)) {
      if (std::find(distinct.begin(), distinct.end(), row) == distinct.end()) distinct.push_back(row);
    }
    Lake lake;
    CHECK(must(upsert_batch(lake.table, rows, {.definition = {.key = {"k", "j"}}})).inserted == distinct.size());
    CHECK(must(upsert_batch(lake.table, rows)).updated == distinct.size());
    CHECK(must(lake.latest().count()) == distinct.size());
  }
}

Value names(const Row& columns) {
  return Value::from_children(must(Type::parse("array<string>")), columns);
}

TEST_CASE("partial rows fold together, and onto the stored row") {
  for (const TableType type : table_types) {
    Lake lake;
    const UpsertOptions options = {.definition = {.key = {"id"}, .type = type}, .partial = true};
    must(upsert_batch(lake.table, batch_of("id long, a long, b long, c long not null", {{1, 0, 0, 7}}), options));
    const char* const sparse = "id long, a long, b long, _unchanged array<string>";
    const RowReport both =
        must(upsert_batch(lake.table, batch_of(sparse, {{1, 1, {}, names({"b"})}, {1, {}, 2, names({"a"})}}), options));
    CHECK(lake.content() == "1,1,2,7");
    CHECK((both.updated == 1 && both.ignored == 0));

    must(upsert_batch(lake.table, batch_of("id long, a long", {{1, {}}}), options));
    CHECK(lake.content() == "1,NULL,2,7");
    check_fails(upsert_batch(lake.table, batch_of("id long, a long", {{2, 1}}), options), Errc::invalid_data,
                "the key id = '2': column 'c' is NOT NULL");
  }
}

TEST_CASE("a value is not carried across a delete") {
  Lake lake;
  const UpsertOptions options = flagged(TableType::copy_on_write);
  must(upsert_batch(lake.table, events({{"I", 1, 1, "old"}, {"I", 2, 1, "old"}}), options));
  const Batch rows = batch_of(
      "op string, id long, seq long, v string, _unchanged array<string>",
      {{"U", 1, 3, {}, names({"v"})}, {"D", 1, 2, {}, {}}, {"U", 2, 3, {}, names({"v"})}, {"U", 2, 0, "stale", {}}});
  must(upsert_batch(lake.table, rows, options));
  CHECK(lake.content() == "1,3,NULL 2,3,old");
}

TEST_CASE("bad input names its row, and commits nothing") {
  Lake lake;
  const UpsertOptions options = flagged(TableType::copy_on_write);
  must(upsert_batch(lake.table, events({{"I", 1, 1, "a"}}), options));
  const auto refuses = [&](const Batch& rows, std::string_view words) {
    check_fails(upsert_batch(lake.table, rows, options), Errc::invalid_data, words);
  };
  refuses(events({{"U", 1, 2, "b"}, {"I", {}, 1, "c"}}), "the key column 'id' is null");
  refuses(events({{"D", 1, {}, {}}}), "the ordering column 'seq' is null");
  refuses(events({{"X", 1, 2, "b"}}), "is not I, U or D");
  refuses(events({{"T", {}, {}, {}}}), "truncation");
  refuses(batch_of("op string, seq long", {{"I", 1}}), "lacks the key column 'id'");
  refuses(batch_of("op string, id long, seq long, w long", {{"I", 1, 1, 1}}), "--merge-schema");
  CHECK(lake.latest().version() == 0);
  CHECK(lake.stored_files().size() == 1);

  Lake keyless;
  check_fails(upsert_batch(keyless.table, id_rows({{1, "a"}})), Errc::invalid_argument, "no key");
}

TEST_CASE("structs are upserted, and a write does not double a key") {
  Lake lake;
  must(upsert(lake.table, std::vector<Device>{{1, "on"}, {2, "on"}}, {.definition = {.key = {"id"}}}));
  must(write_batch(lake.table, batch_of("id long, state string", {{2, "off"}, {3, "on"}, {3, "off"}})));
  CHECK(lake.content() == "1,on 2,off 3,off");
}

TEST_CASE("a key that was stored twice becomes one row") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {1, "b"}, {2, "c"}})));
  check_fails(upsert_batch(lake.table, id_rows({{1, "z"}}), {.definition = {.key = {"id"}}}), Errc::invalid_data,
              "several rows have '1'");
  // Another engine checks no key.
  detail::delta::Metadata keyed = lake.latest().state().definition->metadata;
  keyed.configuration["lakekit.key"] = "id";
  lake.put_commit(1, detail::delta::encode_commit({.metadata = keyed}));
  const RowReport changed = must(upsert_batch(lake.table, id_rows({{1, "z"}})));
  CHECK(lake.content() == "1,z 2,c");
  CHECK((changed.updated == 1 && changed.deleted == 1));
}

TEST_CASE("two upserts of one new key leave one row") {
  Lake lake;
  must(upsert_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.key = {"id"}}}));
  Transaction slow = must(lake.table.begin());
  BatchList rows(id_rows({{5, "slow"}}));
  must(upsert(slow, rows));
  Table rival = lake.open();
  must(upsert_batch(rival, id_rows({{5, "fast"}})));
  check_fails(slow.commit(), Errc::conflict);
  CHECK(lake.content() == "1,a 5,fast");
}

TEST_CASE("the change feed has both images") {
  for (const TableType type : table_types) {
    Lake lake;
    UpsertOptions options = flagged(type);
    options.definition.properties = {{"delta.enableChangeDataFeed", "true"}};
    must(upsert_batch(lake.table, events({{"I", 1, 1, "a"}, {"I", 2, 1, "b"}, {"I", 3, 1, "c"}}), options));
    must(upsert_batch(lake.table, events({{"U", 1, 2, "x"}, {"D", 2, 2, {}}, {"I", 4, 2, "d"}}), options));
    CHECK(join(changes_in(lake, 1), " ") == "1,1,a,update_preimage 1,2,x,update_postimage 2,1,b,delete 4,2,d,insert");
  }
}

Batch numbered(int64_t first, int64_t count, int64_t step, int64_t keys, std::string_view text) {
  BatchBuilder rows(must(Schema::parse("id long, p string")));
  for (int64_t index = first; index < first + count; ++index) {
    rows.column(0).append_number(index * step % keys);
    rows.column(1).append_bytes(text);
  }
  return must(rows.finish());
}

TEST_CASE("ten keys open ten files of a thousand") {
  for (const TableType type : table_types) {
    Lake lake;
    const UpsertOptions options = {.definition = {.key = {"id"}, .type = type}};
    Transaction load = must(lake.table.begin());
    for (int64_t file = 0; file < 1000; ++file) must(write_batch(load, numbered(file * 4, 4, 1, 4000, "old")));
    must(load.commit());
    must(alter(lake.table, {.set_properties = {{"lakekit.key", "id"}}}));  // this reads every file, once
    std::set<std::string> opened;
    lake.disk.before_call([&](std::string_view call, std::string_view path) {
      if (call == "open" && path.find("/part-") != path.npos) opened.emplace(path);
    });
    const RowReport changed = must(upsert_batch(lake.table, numbered(0, 10, 401, 4000, "new"), options));
    lake.disk.before_call(nullptr);
    CHECK((changed.updated == 10 && changed.files_opened == 10));
    CHECK(opened.size() == 10);
  }
}

TEST_CASE("an input far over the memory limit spills, also with few keys or several threads") {
  constexpr int64_t rows = 120'000;
  const std::string text(200, 'x');
  for (const int64_t keys : {rows / 2, int64_t{3}}) {
    const FaultStorage disk;
    const Resources resources = {.memory = memory_limit(12 << 20), .threads = 2};
    Table table = must(Table::open("/t", {.storage = disk.storage(), .allow_missing = true, .resources = resources}));
    must(upsert_batch(table, numbered(0, 3, 1, keys, "old"), {.definition = {.key = {"id"}}}));
    std::vector<Batch> batches;
    for (int64_t first = 0; first < rows; first += 1000) {
      batches.push_back(numbered(first, 1000, 7919, keys, first < rows / 2 ? "early" + text : text));
    }
    BatchList source(batches[0].schema, batches);
    const RowReport changed = must(upsert(table, source));
    CHECK((changed.updated == 3 && changed.inserted == static_cast<uint64_t>(keys) - 3));
    CHECK(must(must(table.snapshot()).count({.where = col("p") == text})) == static_cast<uint64_t>(keys));
  }
}

TEST_CASE("row changes write the same files on any number of threads, and on the caller's executor") {
  constexpr int64_t keys = 9000;
  for (const TableType type : table_types) {
    Lake lake;
    const UpsertOptions options = {
        .definition = {.key = {"id"}, .type = type, .properties = {{"delta.enableChangeDataFeed", "true"}}}};
    for (int64_t first = 0; first < 6000; first += 2000) {
      must(upsert_batch(lake.table, numbered(first, 2000, 1, keys, "old"), options));
    }
    const Batch first = numbered(0, 3000, 7919, keys, "early"), second = numbered(1500, 3000, 7919, keys, "late");
    check_same_files_on_threads(lake.disk, Lake::path, [&](Table& table) {
      BatchList source(first.schema, {first, second});
      const RowReport report = must(upsert(table, source));
      CHECK((report.inserted + report.updated == 4500 && report.ignored == 1500));
      must(update(table, {{col("p"), Expr("set")}}, sql("id BETWEEN 1900 AND 2100")));
      must(delete_rows(table, sql("id BETWEEN 3900 AND 4100")));
    });
  }
}

TEST_CASE("a stream commits in parts, exactly once") {
  Lake lake;
  const Batch rows = events({{"I", 1, 1, "a"}, {"I", 2, 1, "b"}, {"D", 1, 2, {}}, {"U", 2, 2, "c"}, {"I", 3, 1, "d"}});
  const CommitOptions commits = {.txn = TxnId{"feed", 1}, .every_rows = 2};
  const RowReport changed = must(upsert_batch(lake.table, rows, flagged(TableType::merge_on_read), commits));
  CHECK((changed.commits == 3 && changed.inserted == 3 && changed.updated == 1 && changed.deleted == 1));
  CHECK(must(upsert_batch(lake.table, rows, flagged(TableType::merge_on_read), commits)).commits == 0);
  CHECK(lake.content() == "2,2,c 3,1,d");
}

}  // namespace upsert_test
