#include "lakekit/detail/write/data_writer.hpp"

#include <set>

#include "table/fixture.hpp"

namespace data_writer_test {
using namespace testing;
using detail::writing::DataWriter;

Snapshot empty_table(const Lake& lake, const char* schema, const TableDefinition& definition = {}) {
  return must(must(Table::create(Lake::path, must(Schema::parse(schema)), definition, {.storage = lake.disk.storage()}))
                  .snapshot());
}

Batch read_file(const Lake& lake, const detail::delta::AddFile& add) {
  const std::string path = must(detail::delta::resolve_path({lake.disk.storage(), Lake::path}, add.path));
  CHECK(must(lake.disk.storage()->stat(path))->size == uint64_t(add.size));
  Scan scan = must(must(ParquetReader::open(path, {.storage = lake.disk.storage()})).scan());
  return must(detail::read_all(scan));
}

/// Rows of `id long, p long`, with random ids.
Batch spread_rows(Random& random, size_t count, uint32_t partitions) {
  BatchBuilder builder(must(Schema::parse("id long, p long")));
  for (size_t row = 0; row < count; ++row) {
    const auto id = static_cast<int64_t>(random.bits() >> 1);
    builder.column(0).append_number(id);
    builder.column(1).append_number(id % partitions);
  }
  return must(builder.finish());
}

TEST_CASE("partition values go to the action and the folder, and not into the file") {
  Lake lake;
  auto writer =
      must(DataWriter::open(empty_table(lake, "id long, p string, q boolean", {.partition_by = {"q", "p"}}), {}));
  must(
      writer.write(batch_of("id long, p string, q boolean",
                            {{1, "a/b%", true}, {2, {}, true}, {3, "", true}, {4, "a/b%", false}, {5, "a/b%", true}})));
  const auto adds = must(writer.finish());
  REQUIRE(adds.size() == 3);
  CHECK(adds[0].path.starts_with("q=true/p=a%252Fb%2525/part-"));
  CHECK(adds[0].partition_values == detail::delta::StringMap{{"q", "true"}, {"p", "a/b%"}});
  CHECK(rows_of(read_file(lake, adds[0])) == std::vector<Row>{{1}, {5}});
  CHECK(adds[1].path.starts_with("q=true/p=__HIVE_DEFAULT_PARTITION__/"));
  CHECK(!adds[1].partition_values[1].second);
  CHECK(rows_of(read_file(lake, adds[1])) == std::vector<Row>{{2}, {3}});
}

TEST_CASE("statistics cover nested fields, and skip lists") {
  Lake lake;
  const char* schema = "l array<int>, s struct<x: long>, d double";
  const Type inner = must(Type::parse("struct<x: long>"));
  auto writer = must(DataWriter::open(empty_table(lake, schema), {}));
  must(writer.write(batch_of(schema, {{{}, Value::from_children(inner, {7}), 1.5}, {{}, {}, std::nan("")}})));
  const std::string stats = must(writer.finish()).at(0).stats;
  CHECK(stats.find(R"("numRecords":2)") != std::string::npos);
  CHECK(stats.find(R"("maxValues":{"s":{"x":7}})") != std::string::npos);
  CHECK(stats.find(R"("nullCount":{"s":{"x":1},"d":0})") != std::string::npos);
}

TEST_CASE("files have physical names and ids, and a Bloom filter on the key") {
  Lake lake;
  const Snapshot table =
      empty_table(lake, "id long, p string", {.key = {"id"}, .properties = {{"delta.columnMapping.mode", "name"}}});
  auto writer = must(DataWriter::open(table, {}));
  must(writer.write(id_rows({{1, "a"}, {9, "b"}})));
  const auto add = must(writer.finish()).at(0);
  const Field stored = read_file(lake, add).schema[0];
  CHECK(stored.name.starts_with("col-"));
  CHECK(stored.id == 1);
  const auto reader = must(ParquetReader::open(Lake::path + ("/" + add.path), {.storage = lake.disk.storage()}));
  Scan scan = must(reader.scan({.where = col(stored.name) == 5}));
  CHECK(!must(scan.next()));
  CHECK(scan.metrics().row_groups_skipped_by_bloom == 1);
}

TEST_CASE("variants are stored as plain structs, and the table reads them as variants") {
  Lake lake;
  const Value seven = Value::from_children(
      TypeId::variant, {Value::from_bytes(TypeId::binary, {1, 0, 0}), Value::from_bytes(TypeId::binary, {0x0c, 7})});
  const std::vector<Row> rows = {{seven, Value::from_children(must(Type::parse("array<variant>")), {seven})}};
  must(write_batch(lake.table, batch_of("v variant, l array<variant>", rows)));
  const Schema stored = read_file(lake, lake.commit(0).adds.at(0)).schema;
  CHECK(stored[0].type.id() == TypeId::structure);
  CHECK(stored[1].type.fields()[0].type.id() == TypeId::structure);
  Scan scan = must(lake.latest().scan());
  CHECK(rows_of(scan) == rows);
}

TEST_CASE("change files have their own folder and one more column") {
  Lake lake;
  auto writer =
      must(DataWriter::open(empty_table(lake, "id long, p string", {.partition_by = {"p"}}), {.change_data = true}));
  must(writer.write(batch_of("id long, p string, _change_type string", {{1, "a", "delete"}})));
  const auto add = must(writer.finish()).at(0);
  CHECK(add.path.starts_with("_change_data/p=a/cdc-"));
  CHECK(add.stats.empty());
  CHECK(rows_of(read_file(lake, add)) == std::vector<Row>{{1, "delete"}});
}

TEST_CASE("files end near the target size") {
  Lake lake;
  Random random(1);
  auto writer = must(DataWriter::open(empty_table(lake, "id long, p long"), {.target_file_size = 100'000}));
  must(writer.write(spread_rows(random, 100'000, 3)));
  auto adds = must(writer.finish());
  adds.pop_back();
  CHECK(adds.size() > 5);
  for (const auto& add : adds) CHECK((add.size > 75'000 && add.size < 125'000));
}

TEST_CASE("hundreds of mixed partitions give a file each, within the memory limit and with few files open") {
  Lake lake;
  Random random(2);
  const Snapshot table = empty_table(lake, "id long, p long", {.partition_by = {"p"}});
  std::set<std::string> open;
  size_t most_open = 0;
  lake.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "create" && path.ends_with(".parquet")) open.emplace(path);
    if (call == "sync") open.erase(std::string(path));
    most_open = std::max(most_open, open.size());
  });
  const auto memory = memory_limit(2 << 20);
  auto writer = must(DataWriter::open(table, {.compression = Compression::none, .resources = {.memory = memory}}));
  const Batch rows = spread_rows(random, 4000, 300);
  for (int batch = 0; batch < 100; ++batch) must(writer.write(rows));
  const auto adds = must(writer.finish());
  CHECK(adds.size() == 300);
  CHECK(most_open == 1);
  size_t total = 0;
  for (const auto& add : adds) {
    const Batch stored = read_file(lake, add);
    const int64_t partition = std::stoll(*add.partition_values[0].second);
    const auto ids = must(stored.column<int64_t>("id")).values();
    total += size_t(std::count_if(ids.begin(), ids.end(), [&](int64_t id) { return id % 300 == partition; }));
  }
  CHECK(total == 400'000);
}

TEST_CASE("a writer that fails or is dropped leaves no file, and one that has finished can go on") {
  Lake lake;
  Random random(3);
  const Snapshot table = empty_table(lake, "id long, p long", {.partition_by = {"p"}});
  const Batch rows = spread_rows(random, 200, 30);
  for (const uint64_t call : {0, 3, 20, 50, 85}) {
    {
      auto writer = must(DataWriter::open(table, {}));
      lake.disk.fail_call(call, true);
      CHECK(!(writer.write(rows) && writer.finish()));
    }
    CHECK(lake.stored_files().empty());
  }
  {
    auto writer = must(DataWriter::open(table, {}));
    must(writer.write(rows));
    CHECK(must(writer.finish()).size() == 30);
    CHECK(must(writer.finish()).empty());
    must(writer.write(rows));
  }
  CHECK(lake.stored_files().size() == 30);
}

}  // namespace data_writer_test
