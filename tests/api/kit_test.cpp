// The calls that take and give structs, through the public headers alone.
#include <array>

#include "lakekit/lakekit.hpp"
#include "support/check.hpp"
#include "support/scratch_folder.hpp"

namespace kit_test {
using namespace lakekit;
using namespace testing;
using namespace std::chrono;

enum class Mode : uint8_t { idle, busy, broken };
using CrystalTicks = duration<int64_t, std::ratio<1, 32768>>;

struct Motion {
  float x = 0;
  seconds still = {};
};
LAKEKIT_FIELDS(Motion, x, still)

struct Sample {
  int32_t id = 0;
  char name[4] = {};
  Mode mode = Mode::idle;
  system_clock::time_point at = {};
  local_seconds wall = {};
  steady_clock::time_point uptime = {};
  std::optional<milliseconds> took = std::nullopt;
  CrystalTicks awake = {};
  Motion motion = {};
};
LAKEKIT_FIELDS(Sample, id, name, mode, at, wall, uptime, took, awake, motion)

struct Id {
  int64_t id = 0;
  bool operator==(const Id&) const = default;
};
LAKEKIT_FIELDS(Id, id)

const system_clock::time_point start = sys_days(2024y / 1 / 31) + floor<system_clock::duration>(1234ns);

std::vector<Sample> samples() {
  std::vector<Sample> rows;
  for (int id = 0; id < 3; ++id) {
    rows.push_back({id,
                    {'a', 'b', 'c', static_cast<char>('0' + id)},
                    static_cast<Mode>(id),
                    start + id * 1s,
                    local_seconds(id * 1h),
                    steady_clock::time_point(id * 1min),
                    id * 750ms,
                    CrystalTicks(id * 3),
                    Motion{static_cast<float>(id), id * 60s}});
  }
  return rows;
}

template <class Row>
std::string ids_of(const std::vector<Row>& rows) {
  std::string ids;
  for (const Row& row : rows) ids += std::to_string(row.id);
  return ids;
}

std::string ids_in(const Table& table, const Expr& where = {}) {
  Scan scan = must(must(table.snapshot()).scan({.columns = {"id"}, .where = where}));
  std::string ids = ids_of(must(read_structs<Id>(scan)));
  std::sort(ids.begin(), ids.end());
  return ids;
}

template <class Row>
Table new_table(const TableDefinition& definition = {}) {
  return must(Table::create("t", schema_of<Row>(), definition, {.storage = memory_storage()}));
}

std::vector<std::pair<Expr, std::string>> filters() {
  const Sample second = samples()[1];
  return {{col("mode") == Mode::busy, "1"},
          {col("mode").in({Mode::idle, Mode::broken}), "02"},
          {col("name") == second.name, "1"},
          {col("name") > std::array{'a', 'b', 'c', '1'}, "2"},
          {col("at") == second.at, "1"},
          {col("at") > floor<seconds>(second.at), "12"},
          {col("wall") < local_time<minutes>(90min), "01"},
          {col("uptime") >= second.uptime, "12"},
          {col("took") == 750ms, "1"},
          {col("took") > 1s, "2"},
          {1s > col("took"), "01"},
          {col("took") >= 750001us, "2"},
          {col("took") == duration<double>(1.5), "2"},
          {col("took") < hours::max(), "012"},
          {col("awake") == CrystalTicks(3), "1"},
          {col("awake") > 92us, "2"},
          {col("motion.x") > 1, "2"},
          {col("MOTION.still") == 1min, "1"},
          {must(Expr::parse((col("took") > 1s && col("took") > -5ms).to_string())), "2"},
          {must(Expr::parse("took IN (INTERVAL 750 MILLISECONDS, INTERVAL '1.5' SECOND)")), "12"}};
}

TEST_CASE("a filter takes the types that members have") {
  Table table = new_table<Sample>();
  must(table.append(samples()));
  const Table reopened = must(Table::open("t", table.options()));
  const auto storage = table.options().storage;
  must(write_parquet("f", samples(), {.storage = storage}));
  const ParquetReader file = must(ParquetReader::open("f", {.storage = storage}));
  for (const auto& filter : filters()) {
    const std::string sql = filter.first.to_string();
    CAPTURE(sql);
    CHECK(ids_in(reopened, filter.first) == filter.second);
    CHECK(ids_of(must(file.read<Sample>({.where = filter.first}))) == filter.second);
  }
  must(update(table, {{col("motion.x"), col("motion.x") + 5}}, col("took") == 0s));
  must(delete_rows(table, col("motion.x") == 5));
  CHECK(ids_in(table) == "12");
}

TEST_CASE("a duration is never compared with a number of unknown unit") {
  const Snapshot snapshot = must(new_table<Sample>().snapshot());
  check_fails(snapshot.scan({.where = col("id") > 5s}), Errc::invalid_argument, "INTERVAL '5' SECOND is not compared");
  check_fails(snapshot.scan({.where = col("took") + 5s > 1}), Errc::invalid_argument, "plain number");
}

TEST_CASE("a column with a dot in its name comes before a field") {
  const Schema schema = must(Schema::parse("id long, a struct<b: long>, `a.b` long"));
  BatchBuilder builder(schema);
  builder.append_row(std::array<Value, 3>{7, Value::from_children(schema[1].type, {1}), 2});
  BatchList rows(must(builder.finish()));
  Table table = must(Table::create("t", schema, {}, {.storage = memory_storage()}));
  must(table.write(rows));
  CHECK(ids_in(table, col("a.b") == 2 && col("a").field("b") == 1) == "7");
  check_fails(must(table.snapshot()).scan({.where = col("a.c") == 1}), Errc::invalid_argument, "no field 'c'");
  check_fails(must(table.snapshot()).scan({.where = col("z.b") == 1}), Errc::invalid_argument, "z.b");
}

TEST_CASE("whatever takes rows takes a range of structs") {
  const Id plain[] = {{1}, {2}};
  Table table = new_table<Id>();
  must(table.append(plain));
  CHECK(must(table.write(std::array{Id{3}})).rows == 1);
  CHECK(ids_in(table) == "123");
  must(table.transact([&](Transaction& work) { return work.write(std::span(plain), {.mode = WriteMode::overwrite}); }));
  CHECK(ids_in(table) == "12");

  Table keyed = new_table<Id>({.key = {"id"}});
  CHECK(must(upsert(keyed, plain)).inserted == 2);
  Transaction work = must(keyed.begin());
  CHECK(must(upsert(work, std::vector<Id>{{2}, {4}})).inserted == 1);
  must(work.commit());
  CHECK(ids_in(keyed) == "124");

  const MergeOptions insert = {.on = col("t.id") == col("s.id"),
                               .when = {must(MergeClause::parse("NOT MATCHED THEN INSERT *"))}};
  const Id more[] = {{2}, {5}};
  CHECK(must(preview_merge(table, more, insert)).inserted == 1);
  must(merge(table, more, insert));
  Transaction merging = must(table.begin());
  must(merge(merging, std::array{Id{6}}, insert));
  must(merging.commit());
  CHECK(ids_in(table) == "1256");

  Table parted = new_table<Sample>({.partition_by = {"mode"}});
  must(parted.append(samples()));
  must(overwrite_partitions(parted, std::array{Sample{.id = 7, .mode = Mode::busy}}));
  CHECK(ids_in(parted) == "027");
}

TEST_CASE("a Parquet file is one call each way, on disk or in memory") {
  const ScratchFolder folder;
  const std::string path = folder / "samples.parquet";
  CHECK(must(write_parquet(path, samples())).rows == 3);
  CHECK(must(read_parquet<Id>(path, {.where = col("motion.x") > 0})) == std::vector<Id>{{1}, {2}});
  check_fails(read_parquet<Motion>(path), Errc::invalid_argument, "column 'x'");
  check_fails(read_parquet<Id>(path + "x"), Errc::not_found);

  std::vector<uint8_t> bytes;
  const auto sink = [&](Bytes more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return Status();
  };
  ParquetWriter writer = must(ParquetWriter::create(sink, schema_of<Id>()));
  must(writer.write(std::vector<Id>{{8}, {9}}));
  must(writer.finish());
  CHECK(ids_of(must(must(ParquetReader::open(Buffer::wrap(bytes, nullptr))).read<Id>())) == "89");
  const ParquetReader copied = must(ParquetReader::open(bytes));
  std::fill(bytes.begin(), bytes.end(), 0);
  CHECK(ids_of(must(copied.read<Id>())) == "89");
  check_fails(ParquetReader::open(bytes), Errc::corrupt, "in memory");
}

TEST_CASE("a commit's actions and a table's protocol can be read") {
  Table table = new_table<Sample>({.partition_by = {"name"}, .type = TableType::merge_on_read});
  std::vector<Sample> rows(2, {.name = "a b"});
  rows[1].id = 1;
  must(table.append(rows, TxnId{"app", 7}));
  must(delete_rows(table, col("id") == 1));
  const Snapshot snapshot = must(table.snapshot());
  const TableProtocol protocol = protocol_of(snapshot);
  CHECK((protocol.reader_version == 3 && protocol.writer_version == 7));
  CHECK(std::count(protocol.reader_features.begin(), protocol.reader_features.end(), "deletionVectors") == 1);

  const CommitActions created = must(read_commit(snapshot, 0));
  CHECK(created.protocol.value_or(TableProtocol{}).writer_features == protocol.writer_features);
  const CommitActions::Metadata metadata = created.metadata.value_or(CommitActions::Metadata{});
  CHECK(metadata.schema == snapshot.schema());
  CHECK(metadata.partition_columns == std::vector<std::string>{"name"});

  const CommitActions appended = must(read_commit(snapshot, 1));
  CHECK((appended.info.version == 1 && appended.info.operation == "WRITE" && !appended.metadata));
  CHECK(appended.transactions.at("app") == 7);
  const CommitActions::File& file = appended.added.at(0);
  CHECK(file.path == must(snapshot.files()).at(0).path);
  CHECK(file.size == must(snapshot.totals()).bytes);
  CHECK((file.rows == 2u && file.partition_values.at("name") == "a b"));

  const CommitActions deleted = must(read_commit(snapshot, 2));
  CHECK((deleted.removed.at(0).path == file.path && deleted.added.at(0).deleted_rows == 1));
  check_fails(read_commit(must(table.snapshot({.version = 1})), 2), Errc::not_found, "no version 2");
  check_fails(read_commit(snapshot, -1), Errc::not_found);
}

TEST_CASE("value_or gives the value, or the fallback") {
  const Result<std::string> text = std::string("kept");
  CHECK(text.value_or("other") == "kept");
  CHECK(parse_size("many").value_or(4) == 4);
  CHECK(*Result<std::unique_ptr<int>>(std::make_unique<int>(3)).value_or(nullptr) == 3);
}

}  // namespace kit_test
