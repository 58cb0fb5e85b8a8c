#include <set>

#include "lakekit/detail/ops/optimize/curve.hpp"
#include "support/threads.hpp"
#include "table/fixture.hpp"

namespace zorder_test {
using namespace testing;
using namespace detail::optimizing;

/// Rows of `id long, x long, y long`, with `x` and `y` below 1000 before `skew`.
Batch points(uint64_t seed, size_t count, int64_t (*skew)(int64_t) = nullptr) {
  Random random(seed);
  BatchBuilder builder(must(Schema::parse("id long, x long, y long")));
  for (size_t row = 0; row < count; ++row) {
    builder.column(0).append_number(static_cast<int64_t>(row));
    for (const size_t column : {1, 2}) {
      const int64_t number = random.below(1000);
      builder.column(column).append_number(skew ? skew(number) : number);
    }
  }
  return must(builder.finish());
}

uint64_t size_for(const Lake& lake, uint64_t files) {
  return must(lake.latest().totals()).bytes / files + 1;
}

uint64_t checksum(const Snapshot& table) {
  Scan scan = must(table.scan());
  uint64_t sum = 0;
  while (const Batch* rows = must(scan.next())) {
    const auto at = [&](size_t column, size_t row) { return rows->columns[column].values.as<uint64_t>()[row]; };
    for (size_t row = 0; row < rows->rows; ++row)
      sum += Random(at(0, row) ^ at(1, row) << 20 ^ at(2, row) << 40).bits();
  }
  return sum;
}

ScanMetrics metrics_of(const Snapshot& table, const Expr& where) {
  Scan scan = must(table.scan({.where = where}));
  must(detail::read_all(scan));
  return scan.metrics();
}

TEST_CASE("ranks keep the order of every flat type, and spread evenly") {
  Random random(1);
  const Schema schema =
      must(Schema::parse("a boolean, b byte, c long, d float, e double, f decimal(9,2), g decimal(30,2), "
                         "h string, i binary, j date, k timestamp"));
  const Batch sample = random_batch(random, schema, 1500);
  const Batch rows = random_batch(random, schema, 600);
  for (size_t index = 0; index < schema.size(); ++index) {
    CAPTURE(schema[index].name);
    const Column& column = rows.columns[index];
    std::vector<uint32_t> ranks(rows.rows);
    must(must(Ranks::from_sample(sample.columns[index], 8)).rank(column, ranks.data()));
    size_t disorders = 0;
    uint64_t sum = 0;
    for (size_t row = 0; row < rows.rows; ++row) {
      sum += ranks[row];
      for (size_t other = row % 7; other < rows.rows; other += 7) {
        disorders += detail::compare_rows(column, row, column, other) <= 0 && ranks[row] > ranks[other];
      }
    }
    CHECK(disorders == 0);
    CHECK(*std::max_element(ranks.begin(), ranks.end()) < 256);
    CHECK((sum / rows.rows > 115 && sum / rows.rows < 140));
  }
}

TEST_CASE("a long common prefix does not spoil ranks, with or without a dictionary") {
  Row values;
  for (int number = 100; number < 356; ++number) values.push_back(std::string(100, 'p') + std::to_string(number));
  const Column plain = column_of("string", values);
  Ranks ranks = must(Ranks::from_sample(plain, 8));
  std::vector<uint32_t> found(256);
  must(ranks.rank(plain, found.data()));
  CHECK(std::set(found.begin(), found.end()).size() == 256);
  Column encoded = column_of("int", {200, 3, {}});
  encoded.type = plain.type;
  encoded.dictionary = std::make_shared<const Column>(plain);
  must(ranks.rank(encoded, found.data()));
  CHECK(std::vector(found.begin(), found.begin() + 3) == std::vector<uint32_t>{200, 3, 0});
}

TEST_CASE("steps are found as by a plain search, however the numbers are spread") {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const unsigned narrowing = random.below(64);
    const uint64_t base = random.one_in(2) ? 0 : UINT64_MAX - (UINT64_MAX >> narrowing);
    const auto any = [&] { return base + (random.bits() >> narrowing >> (round % 2 ? random.below(64) : 0)); };
    std::vector<uint64_t> sorted(random.below(round + 1)), values = {0, UINT64_MAX, any()};
    for (uint64_t& number : sorted) {
      number = any();
      values.insert(values.end(), {number - 1, number, number + 1});
    }
    std::sort(sorted.begin(), sorted.end());
    std::vector<uint32_t> found(values.size()), expected;
    Steps(sorted).count_at_most(values, found.data());
    for (const uint64_t value : values) {
      expected.push_back(static_cast<uint32_t>(std::upper_bound(sorted.begin(), sorted.end(), value) - sorted.begin()));
    }
    CHECK(found == expected);
  }
}

TEST_CASE("packing and clustering write the same files on any number of threads, and on the caller's executor") {
  Lake lake;
  for (const uint64_t seed : {1, 2, 3}) {
    must(write_batch(lake.table, points(seed, 12'000), {.definition = {.type = TableType::merge_on_read}}));
  }
  must(delete_rows(lake.table, sql("x < 10")));
  for (const std::vector<std::string>& zorder : {std::vector<std::string>{}, {"x", "y"}}) {
    check_same_files_on_threads(lake.disk, Lake::path, [&](Table& table) {
      CHECK(must(optimize(table, {.zorder = zorder, .target_size = size_for(lake, 2)})).files_removed == 3);
    });
  }
}

TEST_CASE("cuts fall on the borders of cells") {
  std::vector<uint64_t> keys;
  while (keys.size() < 256) keys.push_back(keys.size());
  std::vector<uint64_t> cuts;
  cut_at_cells(keys, 6, cuts);
  CHECK(cuts == std::vector<uint64_t>{32, 64, 128, 160, 192});
}

TEST_CASE("a small box reads few files, whether the columns are skewed or not") {
  int64_t (*const skews[])(int64_t) = {[](int64_t n) { return n; }, [](int64_t n) { return n * n * n * n * n; }};
  for (const auto skew : skews) {
    Lake lake;
    must(write_batch(lake.table, points(1, 30'000, skew)));
    const uint64_t before = checksum(lake.latest());
    CHECK(must(optimize(lake.table, {.zorder = {"x", "Y"}, .target_size = size_for(lake, 64)})).files_added == 64);
    const Snapshot table = lake.latest();
    CHECK(checksum(table) == before);
    Random random(2);
    const auto side = [&](const char* name) {
      const int64_t low = random.below(950);
      return col(name) >= skew(low) && col(name) < skew(low + 50);
    };
    uint64_t files_read = 0;
    for (int box = 0; box < 50; ++box) files_read += metrics_of(table, side("x") && side("y")).files_read;
    CHECK(files_read < 50 * 64 * 0.04);
  }
}

TEST_CASE("a table larger than the memory limit is clustered down to its pages") {
  Lake lake;
  must(write_batch(lake.table, points(3, 530'000)));
  const uint64_t before = checksum(lake.latest());
  Table table =
      must(Table::open(Lake::path, {.storage = lake.disk.storage(), .resources = {.memory = memory_limit(8 << 20)}}));
  CHECK(must(optimize(table, {.zorder = {"x", "y"}})).files_added == 1);
  CHECK(checksum(lake.latest()) == before);
  const uint64_t all = metrics_of(lake.latest(), {}).bytes_read;
  CHECK(metrics_of(lake.latest(), col("x") < 50 && col("y") > 950).bytes_read < all / 5);
}

TEST_CASE("clustered files stay until enough new rows have come") {
  Lake lake;
  must(write_batch(lake.table, points(4, 8000)));
  const OptimizeOptions options = {.zorder = {"x", "y"}, .target_size = size_for(lake, 4)};
  CHECK(must(optimize(lake.table, options)).rows == 8000);
  CHECK(must(optimize(lake.table, options)).rows == 0);
  CHECK(must(optimize(lake.table)).rows == 0);
  must(write_batch(lake.table, points(5, 100)));
  CHECK(must(optimize(lake.table, options)).rows == 100);
  must(write_batch(lake.table, points(6, 8000)));
  CHECK(must(optimize(lake.table, options)).rows == 16'100);
  CHECK(must(optimize(lake.table, {.zorder = {"y"}, .target_size = options.target_size})).rows == 16'100);
}

TEST_CASE("eight columns, nested fields, nulls and equal keys keep every row") {
  Lake lake;
  Random random(7);
  const Schema schema =
      must(Schema::parse("a boolean, b string, c decimal(30,2), d double, e date, f timestamp, "
                         "s struct<x: int, l: array<string>>, `dotted.name` binary"));
  must(write_batch(lake.table, random_batch(random, schema, 400)));
  const std::string before = lake.content();
  const std::vector<std::string> all = {"a", "b", "c", "d", "e", "f", "s.x", "dotted.name"};
  CHECK(must(optimize(lake.table, {.zorder = all, .target_size = size_for(lake, 8)})).files_added == 8);
  CHECK(must(optimize(lake.table, {.zorder = {"a"}, .target_size = size_for(lake, 8)})).files_added == 3);
  CHECK(lake.content() == before);
}

TEST_CASE("columns that cannot be clustered by are refused with the reason") {
  Lake lake;
  const TableDefinition definition = {.partition_by = {"p"}, .properties = {{"delta.dataSkippingNumIndexedCols", "1"}}};
  must(write_batch(lake.table, batch_of("id long, p string, l array<int>, late int", {{1, "a", {}, 1}}),
                   {.definition = definition}));
  const auto refuses = [&](std::vector<std::string> zorder, const char* words) {
    check_fails(optimize(lake.table, {.zorder = std::move(zorder)}), Errc::invalid_argument, words);
  };
  refuses({"nope"}, "nope");
  refuses({"p"}, "partition column");
  refuses({"l"}, "no order");
  refuses({"id", "ID"}, "twice");
  refuses({"late"}, "no statistics");
  refuses(std::vector<std::string>(9, "id"), "at most 8");
}

}  // namespace zorder_test
