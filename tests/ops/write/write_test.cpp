#include "table/fixture.hpp"

namespace write_test {

using namespace testing;

struct Reading {
  Timestamp at;
  std::string sensor;
  std::optional<double> celsius;
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

/// Gives `first`, then widens to `second`.
class WideningSource final : public BatchSource {
 public:
  WideningSource(Batch first, Batch second) : first_(std::move(first)), second_(std::move(second)) {}
  const Schema& schema() const override { return step_ < 2 ? first_.schema : second_.schema; }
  Result<const Batch*> next() override {
    ++step_;
    if (step_ == 2) return Error(Errc::widened, "widened");
    return step_ == 1 ? &first_ : step_ == 3 ? &second_ : nullptr;
  }

 private:
  Batch first_;
  Batch second_;
  int step_ = 0;
};

TEST_CASE("structs are appended, filtered and read at older versions") {
  const TableOptions options = {.storage = memory_storage()};
  check_fails(Table::open("readings", options), Errc::not_found, "no Delta table");
  Table table = must(Table::open_or_create("readings", schema_of<Reading>(), {}, options));
  const std::vector<Reading> rows = {{Timestamp(Duration(1)), "roof", 31.5}, {Timestamp(Duration(2)), "cellar", {}}};
  CHECK(must(table.append(rows)) == 1);
  const Snapshot kept = must(table.snapshot());
  CHECK(must(table.append(std::span(rows).first(1))) == 2);
  CHECK(must(kept.count()) == 2);
  CHECK(must(must(table.snapshot({.version = 0})).count()) == 0);
  Scan scan = must(must(table.snapshot()).scan({.where = col("sensor") == "roof" && col("celsius") > 30.0}));
  CHECK(must(read_structs<Reading>(scan)).size() == 2);
  check_fails(table.snapshot({.version = 3}), Errc::not_found);
  check_fails(Table::create("readings", schema_of<Reading>(), {}, options), Errc::already_exists);
  CHECK(must(must(Table::open_or_create("readings", schema_of<Reading>(), {}, options)).snapshot()).version() == 2);
}

TEST_CASE("a handle sees a rival's commits once it is refreshed") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  Table rival = lake.open();
  must(write_batch(rival, id_rows({{2, "b"}})));
  CHECK(must(lake.table.snapshot()).version() == 0);
  CHECK(must(content_of(must(lake.table.refresh()))) == "1,a 2,b");
}

TEST_CASE("the first write makes version 0 at the lowest protocol, without feature lists") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.partition_by = {"P"}}}));
  const auto commit = lake.commit(0);
  CHECK(commit.protocol == detail::delta::Protocol{1, 2});
  CHECK(commit.metadata->partition_columns == std::vector<std::string>{"p"});
  CHECK(commit.adds.size() == 1);
  const Buffer text = must(lake.disk.storage()->read("/lake/table/_delta_log/00000000000000000000.json"));
  CHECK(text.text().find("Features") == std::string::npos);
}

TEST_CASE("a file and a Hudi table are not written to") {
  const auto storage = memory_storage();
  must(storage->replace("hudi/.hoodie/hoodie.properties", {}, Durability::none));
  const Schema schema = id_rows({}).schema;
  check_fails(Table::open("hudi", {.storage = storage}), Errc::unsupported, "convert");
  check_fails(Table::create("hudi", schema, {}, {.storage = storage}), Errc::unsupported, "convert");
  check_fails(Table::create("hudi/.hoodie/hoodie.properties", schema, {}, {.storage = storage}), Errc::invalid_argument,
              "a file");
}

TEST_CASE("a write appends, overwrites or refuses a table that exists") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.mode = WriteMode::error}));
  check_fails(write_batch(lake.table, id_rows({{2, "a"}}), {.mode = WriteMode::error}), Errc::already_exists);
  must(write_batch(lake.table, id_rows({{3, "c"}}), {.mode = WriteMode::overwrite}));
  CHECK(lake.content() == "3,c");
  CHECK(must(write_batch(lake.table, id_rows({}))).commits == 0);
  must(write_batch(lake.table, id_rows({}), {.mode = WriteMode::overwrite}));
  CHECK(lake.content().empty());
  CHECK(must(content_of(must(lake.table.snapshot({.version = 0})))) == "1,a");
}

TEST_CASE("overwriting the schema replaces columns and partitioning, and keeps the table's id") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.partition_by = {"p"}}}));
  const Batch other = batch_of("x string, y int", {{"one", 1}});
  check_fails(write_batch(lake.table, other, {.mode = WriteMode::overwrite}), Errc::invalid_data, "'x'");
  check_fails(write_batch(lake.table, other, {.overwrite_schema = true}), Errc::invalid_argument, "all of the rows");
  must(write_batch(lake.table, other, {.mode = WriteMode::overwrite, .overwrite_schema = true}));
  CHECK(lake.content() == "one,1");
  CHECK(lake.latest().partition_columns().empty());
  CHECK(lake.commit(1).metadata->id == lake.commit(0).metadata->id);
}

TEST_CASE("columns are matched by name, and an extra one needs a merge") {
  Lake lake;
  must(write_batch(lake.table, batch_of("id long not null, name string", {{1, "a"}})));
  must(write_batch(lake.table, batch_of("NAME string, id int", {{"b", 2}})));
  must(write_batch(lake.table, batch_of("id long", {{3}})));
  check_fails(write_batch(lake.table, batch_of("name string", {{"x"}})), Errc::invalid_data, "NOT NULL");
  check_fails(write_batch(lake.table, batch_of("id long", {{Value()}})), Errc::invalid_data, "NOT NULL");
  Batch twins = batch_of("id long, other long", {{1, 2}});
  twins.schema = {{"id", TypeId::int64}, {"ID", TypeId::int64}};
  CHECK(!write_batch(lake.table, twins));
  const Batch wider = batch_of("id long, extra int not null", {{4, 7}});
  check_fails(write_batch(lake.table, wider), Errc::invalid_data, "--merge-schema");
  must(write_batch(lake.table, wider, {.merge_schema = true}));
  CHECK(lake.latest().schema()[2].nullable);
  CHECK(lake.content() == "1,a,NULL 2,b,NULL 3,NULL,NULL 4,NULL,7");
  CHECK(lake.stored_files().size() == 4);
}

TEST_CASE("a merge adds struct fields, and widens only where the table allows it") {
  Lake lake;
  Random random(1);
  must(write_batch(lake.table, random_batch(random, must(Schema::parse("n int, s array<struct<a: int>>")), 5)));
  const Batch deeper = random_batch(random, must(Schema::parse("s array<struct<B: string, a: int>>")), 5);
  check_fails(write_batch(lake.table, deeper), Errc::invalid_data, "'s'");
  must(write_batch(lake.table, deeper, {.merge_schema = true}));
  CHECK(lake.latest().schema() == must(Schema::parse("n int, s array<struct<a: int, B: string>>")));

  const Batch big = batch_of("n long", {{int64_t{1} << 40}});
  check_fails(write_batch(lake.table, big, {.merge_schema = true}), Errc::invalid_data, "'n'");
  must(alter(lake.table, {.set_properties = {{"delta.enableTypeWidening", "true"}}}));
  must(write_batch(lake.table, big, {.merge_schema = true}));
  CHECK(lake.latest().schema()[0].metadata.at("delta.typeChanges") == R"([{"fromType":"integer","toType":"long"}])");
  CHECK(must(lake.latest().count({.where = sql("n > 4294967296")})) == 1);
}

TEST_CASE("types that Delta lacks are converted, never relabelled") {
  Lake lake;
  BatchBuilder rows({{"u8", TypeId::uint8},
                     {"u64", TypeId::uint64},
                     {"ms", Type::temporal(TypeId::timestamp, TimeUnit::millis)},
                     {"ns", Type::temporal(TypeId::timestamp_ntz, TimeUnit::nanos)}});
  const Value row[] = {200, UINT64_MAX, 1500, -1};
  rows.append_row(row);
  must(write_batch(lake.table, must(rows.finish())));
  CHECK(lake.latest().schema() == must(Schema::parse("u8 short, u64 decimal(20,0), ms timestamp, ns timestamp_ntz")));
  CHECK(lake.content() == "200,18446744073709551615,1970-01-01T00:00:01.500000Z,1969-12-31T23:59:59.999999");
  CHECK(lake.commit(0).protocol->reader_features == std::vector<std::string>{"timestampNtz"});
}

TEST_CASE("a source that widens starts again, and leaves no file of its first try") {
  for (const bool in_transaction : {false, true}) {
    Lake lake;
    WideningSource source(batch_of("x long", {{1}}), batch_of("x double", {{1.0}, {1.5}}));
    if (in_transaction) {
      must(lake.table.transact([&](Transaction& transaction) { return transaction.write(source); }));
    } else {
      CHECK(must(lake.table.write(source)).rows == 2);
    }
    CHECK(lake.latest().version() == 0);
    CHECK(must(lake.latest().count({.where = sql("x = 1.5")})) == 1);
    CHECK(lake.stored_files().size() == 1);
  }
}

TEST_CASE("a definition that cannot work, or that contradicts the table, is refused") {
  Lake lake;
  const auto write = [&](TableDefinition definition) {
    return write_batch(lake.table, id_rows({{1, "a"}}), {.definition = std::move(definition)});
  };
  check_fails(write({.partition_by = {"nope"}}), Errc::invalid_argument, "nope");
  check_fails(write({.partition_by = {"id", "p"}}), Errc::invalid_argument, "every column");
  check_fails(write({.key = {"id", "ID"}}), Errc::invalid_argument, "twice");
  check_fails(write({.properties = {{"delta.constraints.c", "nope > 1"}}}), Errc::invalid_argument, "nope");
  const TableDefinition feed = {.properties = {{"delta.enableChangeDataFeed", "true"}}};
  check_fails(write_batch(lake.table, batch_of("_change_type int", {}), {.definition = feed}), Errc::invalid_argument,
              "feed");
  CHECK(must(lake.disk.storage()->list("/lake")).empty());
  must(write({.partition_by = {"p"}, .properties = {{"owner", "x"}}}));
  must(write({.partition_by = {"p"}, .properties = {{"owner", "x"}}}));
  CHECK(!lake.commit(1).metadata);
  check_fails(write({.partition_by = {"id"}}), Errc::invalid_argument, "partitioned by p;");
  check_fails(write({.properties = {{"owner", "y"}}}), Errc::invalid_argument, "alter");
}

TEST_CASE("text that is not UTF-8, and nulls deep in a NOT NULL field, are refused") {
  Lake lake;
  const Type list = Type::list({.type = TypeId::int64, .nullable = false});
  lake.table =
      must(Table::create(Lake::path, {{"s", TypeId::string}, {"l", list}}, {}, {.storage = lake.disk.storage()}));
  check_fails(write_batch(lake.table, batch_of("s string", {{"caf\xe9"}})), Errc::invalid_data, "UTF-8");
  check_fails(write_batch(lake.table, batch_of("s string", {{"caf\xc3"}, {"\xa9"}})), Errc::invalid_data, "UTF-8");
  const Batch encoded = {must(Schema::parse("s string")), {must(detail::repeat("caf\xe9", 3))}, 3};
  check_fails(write_batch(lake.table, encoded), Errc::invalid_data, "UTF-8");
  const Type loose = must(Type::parse("array<long>"));
  const Batch holes = batch_of("l array<long>", {{Value::from_children(loose, {1, Value::null(TypeId::int64)})}});
  check_fails(write_batch(lake.table, holes), Errc::invalid_data, "'l.element' is NOT NULL");
  must(write_batch(lake.table, batch_of("l array<long>", {{Value::null(loose)}})));
}

}  // namespace write_test
