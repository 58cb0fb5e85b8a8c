#include "parquet/write/written.hpp"

namespace writer_test {
using namespace lakekit;
using namespace testing;

const char* const every_type =
    "a boolean, b byte, c short not null, d int, e long, f float, g double, h decimal(9,2), i decimal(18,0), "
    "j decimal(19,4), k decimal(38,10), l string, m binary not null, n date, o timestamp, p timestamp_ntz, "
    "q array<int>, r array<array<string>>, s map<string, struct<x: double, y: array<boolean>>>, "
    "t struct<u: struct<v: long not null, w: string>, z: decimal(25,1)>";

TEST_CASE("rows of every type come back, however they are cut into batches, pages and row groups") {
  Random random(1);
  const Schema schema = must(Schema::parse(every_type));
  for (int round = 0; round < 12; ++round) {
    const Batch rows = random_batch(random, schema, 1 + random.below(400));
    std::vector<Batch> batches;
    for (size_t start = 0; start < rows.rows; start += batches.back().rows) {
      batches.push_back(must(detail::slice(rows, start, std::min<size_t>(1 + random.below(150), rows.rows - start))));
    }
    const Compression codecs[] = {Compression::zstd, Compression::snappy, Compression::none};
    const WrittenParquet file(batches, {.compression = codecs[round % 3],
                                        .row_group_rows = 20 + random.below(400),
                                        .page_rows = 1 + random.below(100),
                                        .page_bytes = 1 + random.below(2000),
                                        .data_page_v2 = round % 2 == 1});
    CHECK(file.summary.rows == rows.rows);
    CHECK(file.summary.bytes == file.bytes.size());
    CHECK(same_rows(file.read(), rows));
  }
}

TEST_CASE("annotations, time units and variants survive") {
  const auto annotated = [](Type type, Annotation annotation) {
    return Field{"a" + std::to_string(int(annotation)), type.annotated(annotation)};
  };
  const Schema schema = {annotated(TypeId::string, Annotation::enumeration),
                         annotated(TypeId::string, Annotation::json),
                         annotated(TypeId::binary, Annotation::bson),
                         annotated(TypeId::binary, Annotation::geometry),
                         annotated(TypeId::binary, Annotation::geography),
                         annotated(Type::fixed_binary(12), Annotation::interval),
                         {"uuid", TypeId::uuid},
                         {"millis", Type::temporal(TypeId::time, TimeUnit::millis)},
                         {"nanos", Type::temporal(TypeId::timestamp_ntz, TimeUnit::nanos)},
                         {"nothing", TypeId::null}};
  Random random(5);
  const Batch rows = random_batch(random, schema, 50);
  const Batch back = WrittenParquet({rows}).read();
  CHECK(back.schema == schema);
  CHECK(same_rows(back, rows));
  for (size_t index = 0; index < schema.size(); ++index) {
    CHECK(back.schema[index].type.annotation() == schema[index].type.annotation());
  }

  const Value seven = Value::from_children(
      TypeId::variant, {Value::from_bytes(TypeId::binary, {1, 0, 0}), Value::from_bytes(TypeId::binary, {0x0c, 7})});
  const std::vector<Row> variants = {{seven}, {Value::null(TypeId::variant)}};
  CHECK(rows_of(WrittenParquet({batch_of("v variant", variants)}).read()) == variants);
}

TEST_CASE("a null list, an empty list and a list of a null stay distinct") {
  const Type type = must(Type::parse("array<int>"));
  const std::vector<Row> rows = {{Value::null(type)},
                                 {Value::from_children(type, {})},
                                 {Value::from_children(type, {Value::null(TypeId::int32)})}};
  CHECK(rows_of(WrittenParquet({batch_of("x array<int>", rows)}).read()) == rows);
}

TEST_CASE("elements that lie under a null list are not written") {
  const Type type = must(Type::parse("array<long>"));
  Batch rows = batch_of(
      "x array<long>",
      {{Value::from_children(type, {1})}, {Value::from_children(type, {900, 901})}, {Value::from_children(type, {2})}});
  const uint8_t valid = 0b101;
  rows.columns[0].validity = must(Buffer::copy_of({&valid, 1}));
  rows.columns[0].null_count = 1;
  const WrittenParquet file({rows});
  CHECK(same_rows(file.read(), rows));
  CHECK(file.summary.columns[0].max == Value(2));
}

TEST_CASE("a file without rows keeps its schema, field ids and metadata") {
  const Schema schema = {{"a", TypeId::int32, false, 7}, {"b", Type::list({"", TypeId::string, true, 9}), true, 8}};
  const WrittenParquet file({must(BatchBuilder(schema).finish())}, {.metadata = {{"origin", "roof"}}});
  const Batch rows = file.read();
  CHECK(rows.rows == 0);
  CHECK(rows.schema == schema);
  CHECK(rows.schema[0].id == 7);
  CHECK(rows.schema[1].type.fields()[0].id == 9);
  CHECK(file.footer.key_values.at(0).second == "roof");
}

TEST_CASE("the file is the same with any number of threads") {
  Random random(2);
  const Batch rows = random_batch(random, must(Schema::parse("a long, b string, c array<double>, d int")), 3000);
  const std::vector<Batch> batches(40, rows);
  const auto written = [&](unsigned threads) {
    return WrittenParquet(batches,
                          {.row_group_bytes = 600'000, .bloom_filters = {"a"}, .resources = {.threads = threads}});
  };
  const WrittenParquet alone = written(1);
  CHECK(alone.footer.row_groups.size() > 1);
  CHECK((written(2).bytes == alone.bytes));
  CHECK((written(5).bytes == alone.bytes));
}

TEST_CASE("a row group ends at its row limit, and on request") {
  std::string bytes;
  const Batch rows = generated("long", 250, [](int64_t row) { return Value(row); });
  const WrittenParquet file({rows}, {.row_group_rows = 100});
  CHECK(file.footer.row_groups.size() == 3);
  CHECK(file.footer.row_groups.back().num_rows == 50);

  auto writer = must(ParquetWriter::create(sink_into(bytes), rows.schema));
  must(writer.write(rows));
  CHECK(bytes.empty());
  must(writer.end_row_group());
  const size_t size = bytes.size();
  CHECK(size > 0);
  must(writer.end_row_group());
  CHECK(bytes.size() == size);
}

TEST_CASE("long values make short pages") {
  const Batch rows =
      generated("string", 200, [](int64_t row) { return Value(std::string(5000, 'a') + std::to_string(row)); });
  const WrittenParquet file(
      {rows}, {.compression = Compression::none, .page_bytes = 50'000, .encodings = {{"x", ParquetEncoding::plain}}});
  for (const auto& page : file.pages()) CHECK(page.size < 80'000);
  CHECK(same_rows(file.read(), rows));
}

TEST_CASE("a huge value is held a few times, and the limit knows of each") {
  constexpr size_t size = 3 << 20;
  const Batch rows =
      generated("binary", 1, [](int64_t) { return Value::from_bytes(TypeId::binary, std::string(size, 'a')); });
  const auto memory = memory_limit(1 << 30);
  const WrittenParquet file({rows}, {.resources = {.memory = memory}});
  CHECK(memory->peak() < size * 4);
  CHECK(file.summary.columns[0].max.bytes().size() == size);
  CHECK(same_rows(file.read(), rows));
}

TEST_CASE("a long entry that many rows name is not copied for all of them at once") {
  const auto entry = [](int64_t row) { return Value(row == 0 ? std::string(20'000, 'a') : std::to_string(row)); };
  const Batch entries = generated("string", 4000, entry);
  Batch rows = generated("int", 4000, [](int64_t row) { return Value(static_cast<int32_t>(row % 5 == 0 ? 0 : row)); });
  rows.schema = entries.schema;
  rows.columns[0].type = TypeId::string;
  rows.columns[0].dictionary = std::make_shared<const Column>(entries.columns[0]);
  for (const auto encoding : {ParquetEncoding::automatic, ParquetEncoding::plain}) {
    const auto memory = memory_limit(1 << 30);
    const WrittenParquet file({rows}, {.encodings = {{"x", encoding}}, .resources = {.memory = memory}});
    CHECK(memory->peak() < (4 << 20));
    CHECK(same_rows(file.read(), rows));
  }
}

TEST_CASE("a file many times the memory limit is written within it") {
  Random random(3);
  const Batch rows = generated("long", 4096, [&](int64_t) { return Value(static_cast<int64_t>(random.bits())); });
  const auto memory = memory_limit(3 << 20);
  auto writer = must(ParquetWriter::create([](Bytes) { return Status(); }, rows.schema,
                                           {.compression = Compression::none, .resources = {.memory = memory}}));
  for (int batch = 0; batch < 1000; ++batch) must(writer.write(rows));
  const uint64_t estimate = writer.size_estimate();
  const uint64_t size = must(writer.finish()).bytes;
  CHECK(size > 10 * memory->limit());
  CHECK(estimate > size * 0.9);
  CHECK(estimate < size * 1.1);
}

TEST_CASE("a hundred rows take little memory") {
  Random random(4);
  const auto memory = memory_limit(1 << 30);
  const Schema schema = must(Schema::parse("a long, b timestamp, c string, d double, e float, f int"));
  const WrittenParquet file({random_batch(random, schema, 100)}, {.resources = {.memory = memory}});
  CHECK(memory->peak() < (200 << 10));
  CHECK(memory->used() == 0);
}

TEST_CASE("a null where none may be is refused by name, and the writer stays failed") {
  std::string bytes;
  auto writer = must(ParquetWriter::create(sink_into(bytes), must(Schema::parse("x int not null"))));
  check_fails(writer.write(batch_of("x int", {{1}, {Value()}})), Errc::invalid_data, "'x' holds a null");
  check_fails(writer.write(batch_of("x int", {{1}})), Errc::invalid_data);
  check_fails(writer.finish(), Errc::invalid_data);

  const Type inner = must(Type::parse("struct<y: int>"));
  auto nested = must(ParquetWriter::create(sink_into(bytes), must(Schema::parse("x struct<y: int not null>"))));
  must(nested.write(batch_of("x struct<y: int>", {{Value::null(inner)}})));
  check_fails(nested.write(batch_of("x struct<y: int>", {{Value::from_children(inner, {Value()})}})),
              Errc::invalid_data, "'x.y' holds a null");
}

TEST_CASE("batches and options that do not fit the schema are refused") {
  std::string bytes;
  const Schema schema = must(Schema::parse("x string"));
  const auto create = [&](ParquetWriteOptions options) {
    return ParquetWriter::create(sink_into(bytes), schema, options);
  };
  check_fails(create({.bloom_filters = {"y"}}), Errc::invalid_argument, "'y'");
  check_fails(create({.encodings = {{"x", ParquetEncoding::delta_binary_packed}}}), Errc::invalid_argument,
              "BYTE_ARRAY");
  check_fails(create({.page_rows = 0}), Errc::invalid_argument, "above 0");
  check_fails(create({.bloom_false_positives = 0}), Errc::invalid_argument, "between 0 and 1");
  check_fails(create({.compression = Compression::lzo}), Errc::unsupported);
  check_fails(ParquetWriter::create(sink_into(bytes), Schema()), Errc::invalid_argument, "at least one column");
  check_fails(ParquetWriter::create(sink_into(bytes), Schema{{"s", Type::structure({})}}), Errc::unsupported, "'s'");
  check_fails(ParquetWriter::create(sink_into(bytes), Schema{{"d", Type::decimal(39, 0)}}), Errc::invalid_argument,
              "'d' has the impossible type");
  check_fails(must(create({})).write(batch_of("x int", {{1}})), Errc::invalid_argument, "string");
  check_fails(must(create({})).write(batch_of("x string, y int", {})), Errc::invalid_argument, "2 columns");

  auto finished = must(create({}));
  must(finished.finish());
  check_fails(finished.write(batch_of("x string", {{"a"}})), Errc::invalid_argument, "finished");
}

TEST_CASE("a failure of the sink, at any call, is reported") {
  const Batch rows = generated("long", 300, [](int64_t row) { return Value(row % 7); });
  bool succeeded = false;
  for (int calls = 0; !succeeded; ++calls) {
    int left = calls;
    const auto sink = [&](Bytes) { return left-- == 0 ? Status(Error(Errc::no_space, "full")) : Status(); };
    auto writer = must(ParquetWriter::create(sink, rows.schema, {.row_group_rows = 100, .bloom_filters = {"x"}}));
    succeeded = writer.write(rows) && writer.finish();
    CHECK(succeeded == (left >= 0));
  }
}

}  // namespace writer_test
