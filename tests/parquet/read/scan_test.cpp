// Filters, projections, skipping, threads and memory, on files from our writer.

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/expr/bound.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "parquet/read/handmade.hpp"
#include "support/parquet_files.hpp"

namespace scan_test {

using namespace lakekit;
using namespace testing;

ParquetReader written(const Batch& rows, const ParquetWriteOptions& options = {}) {
  return must(handmade::open(parquet_bytes(rows, options)));
}

/// `id` counts up; `scattered` is a permutation of the even numbers below `2 * rows`; `text` is all distinct.
Batch numbered(int64_t rows) {
  BatchBuilder builder(must(Schema::parse("id long, scattered long, text string")));
  for (int64_t id = 0; id < rows; ++id) {
    builder.column(0).append_number(id);
    builder.column(1).append_number(id * 7919 % rows * 2);
    builder.column(2).append_bytes(detail::concat("text of row ", id));
  }
  return must(builder.finish());
}

ScanMetrics metrics_of(const ParquetReader& reader, const ScanOptions& options) {
  Scan scan = must(reader.scan(options));
  while (must(scan.next())) continue;
  return scan.metrics();
}

bool same_rows(const Batch& a, const Batch& b) {
  for (size_t column = 0; a.rows == b.rows && column < a.columns.size(); ++column) {
    for (size_t row = 0; row < a.rows; ++row) {
      if (detail::compare_rows(a.columns[column], row, b.columns[column], row) != 0) return false;
    }
  }
  return a.rows == b.rows && a.schema == b.schema;
}

Batch scanned(const ParquetReader& reader, const ScanOptions& options) {
  Scan scan = must(reader.scan(options));
  return must(detail::read_all(scan));
}

TEST_CASE("a filtered scan equals filtering every row, whatever is skipped and on any number of threads") {
  const Schema schema = must(Schema::parse(
      "small byte, real double, text string, flag boolean, money decimal(20,2), place struct<city: string, zip: int>, "
      "tags array<array<string>>, prices map<string, struct<low: short, all: array<boolean>>>"));
  const char* filters[] = {"id = 700",
                           "id % 97 = 3",
                           "id % 3 <> 0",
                           "id < 40 OR id BETWEEN 900 AND 1000",
                           "id < 0",
                           "text = 'abc' AND id > 300",
                           "text IN ('zz', 'dd') OR real > 99",
                           "real IS NULL AND flag",
                           "place.zip = 1 AND NOT id < 500",
                           "place IS NULL",
                           "small = -2 AND money > 0",
                           "id >= 0"};
  Random random(1);
  for (int round = 0; round < 8; ++round) {
    Batch rows = random_batch(random, schema, round == 0 ? 4500 : 1200);
    std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
    fields.push_back({"id", TypeId::int64});
    rows.schema = fields;
    rows.columns.push_back(numbered(static_cast<int64_t>(rows.rows)).columns[0]);
    const ParquetEncoding text_encodings[] = {ParquetEncoding::dictionary, ParquetEncoding::plain,
                                              ParquetEncoding::delta_length_byte_array,
                                              ParquetEncoding::delta_byte_array};
    const Compression codecs[] = {Compression::none, Compression::snappy, Compression::zstd};
    const ParquetReader reader = written(rows, {.compression = codecs[round % 3],
                                                .row_group_rows = round == 0 ? rows.rows : 300 + random.below(900),
                                                .page_rows = 1 + size_t{random.below(150)},
                                                .data_page_v2 = random.one_in(2),
                                                .page_index = !random.one_in(3),
                                                .bloom_filters = {"id", "text", "small"},
                                                .encodings = {{"text", text_encodings[round % 4]}}});
    for (const char* filter : filters) {
      INFO("round ", round, ": ", std::string(filter));
      const Buffer keep = must(must(detail::BoundExpr::bind_filter(sql(filter), rows.schema)).select(rows));
      const Batch expected = must(detail::filter(rows, keep.data()));
      CHECK(
          same_rows(scanned(reader, {.where = sql(filter), .resources = {.threads = 1 + random.below(3)}}), expected));
    }
  }
}

TEST_CASE("a few rows come right out of large Snappy pages, wherever they lie") {
  Random random(2);
  BatchBuilder builder(must(Schema::parse("id long, maybe int, text string, flag boolean")));
  for (int64_t id = 0; id < 30'000; ++id) {
    builder.column(0).append_number(id);
    builder.column(1).append_value(random.one_in(4) ? Value::null(TypeId::int32) : Value(int32_t(random.below(999))));
    builder.column(2).append_value(random.one_in(9) ? Value::null(TypeId::string)
                                                    : Value(std::string(random.below(70), char('a' + id % 26))));
    builder.column(3).append_value(Value(random.one_in(2)));
  }
  const Batch rows = must(builder.finish());
  for (const bool data_page_v2 : {false, true}) {
    const ParquetReader reader =
        written(rows, {.compression = Compression::snappy,
                       .page_rows = 10'000,
                       .data_page_v2 = data_page_v2,
                       .encodings = {{"maybe", ParquetEncoding::plain}, {"text", ParquetEncoding::plain}}});
    for (const char* filter : {"id % 10000 = 9999", "id % 3001 = 1", "id % 7000 > 5000"}) {
      const Buffer keep = must(must(detail::BoundExpr::bind_filter(sql(filter), rows.schema)).select(rows));
      CHECK(same_rows(scanned(reader, {.where = sql(filter)}), must(detail::filter(rows, keep.data()))));
    }
  }
}

TEST_CASE("each level of skipping spares what it should") {
  constexpr ParquetEncoding plain = ParquetEncoding::plain;
  const ParquetReader reader =
      written(numbered(40'000), {.compression = Compression::none,
                                 .row_group_rows = 10'000,
                                 .page_rows = 1000,
                                 .bloom_filters = {"scattered"},
                                 .bloom_false_positives = 0.001,
                                 .encodings = {{"id", plain}, {"scattered", plain}, {"text", plain}}});
  const uint64_t all_bytes = metrics_of(reader, {}).bytes_read;

  const ScanMetrics by_statistics = metrics_of(reader, {.where = sql("id = 25500")});
  CHECK(by_statistics.rows == 1);
  CHECK(by_statistics.row_groups_skipped_by_statistics == 3);
  CHECK(by_statistics.rows_skipped_by_page_index == 9000);
  CHECK(by_statistics.pages_read == 3);
  CHECK(by_statistics.bytes_read < all_bytes / 15);

  const ScanMetrics by_bloom = metrics_of(reader, {.where = sql("scattered = 40001")});
  CHECK(by_bloom.row_groups_skipped_by_bloom == 4);
  CHECK(by_bloom.pages_read == 0);

  const ScanMetrics late = metrics_of(reader, {.where = sql("scattered % 79999 = 50000")});
  CHECK(late.rows == 1);
  CHECK(late.pages_read == 40 + 2);

  CHECK(metrics_of(reader, {.columns = {"id"}}).pages_read == 40);
  CHECK(metrics_of(reader, {.limit = 5}).row_groups_read == 1);
}

TEST_CASE("threads that share a large row group give the same rows in the same order") {
  const Batch rows = numbered(90'000);
  const ParquetReader reader = written(rows, {.row_group_rows = 40'000});
  for (const unsigned threads : {2u, 5u}) CHECK(same_rows(scanned(reader, {.resources = {.threads = threads}}), rows));
  CHECK(scanned(reader, {.limit = 5000, .resources = {.threads = 3}}).rows == 5000);
}

TEST_CASE("a row group far larger than the memory limit is read within it, on one thread or several") {
  const ParquetReader reader = written(numbered(200'000), {.compression = Compression::snappy, .page_rows = 2000});
  for (const unsigned threads : {1u, 3u}) {
    const auto budget = memory_limit(1 << 20);
    CHECK(metrics_of(reader, {.resources = {.memory = budget, .threads = threads}}).rows == 200'000);
    CHECK(budget->peak() > 0);
    CHECK(budget->used() == 0);
  }
  check_fails(scanned_text(reader.scan({.resources = {.memory = memory_limit(10'000)}})), Errc::out_of_memory);
}

TEST_CASE("a batch that is kept does not change when the scan moves on") {
  const Batch rows = numbered(10'000);
  Scan scan = must(written(rows).scan());
  const Batch first = *must(scan.next());
  CHECK(scan.place_of(2) == "made.parquet, row 3");
  while (must(scan.next())) continue;
  CHECK(same_rows(first, must(detail::slice(rows, 0, first.rows))));
}

TEST_CASE("a field of a struct can be selected, and its siblings are not read") {
  const Type place = must(Type::parse("struct<city: string, zip: int>"));
  const ParquetReader reader = written(batch_of("id long, place struct<city: string, zip: int>, `a.b` int",
                                                {{1, Value::from_children(place, {"Oslo", 150}), 5}, {2, {}, 6}}));
  CHECK(must(scanned_text(reader.scan({.columns = {"PLACE.zip", "a.b", "id", "id"}}))) == "150 5 1 1; NULL 6 2 2");
  CHECK(must(reader.scan({.columns = {"PLACE.zip"}})).schema()[0].name == "place.zip");
  CHECK(metrics_of(reader, {.columns = {"place.zip"}}).pages_read <
        metrics_of(reader, {.columns = {"place"}}).pages_read);
  CHECK(must(scanned_text(reader.scan({.columns = {"place.zip"}, .where = sql("place.city = 'Oslo'")}))) == "150");
  check_fails(reader.scan({.columns = {"place.street"}}), Errc::invalid_argument, "street");
  check_fails(reader.scan({.columns = {"nothing"}}), Errc::invalid_argument, "nothing");
}

TEST_CASE("the footer's statistics are summed over row groups") {
  const auto statistics = detail::footer_statistics(
      written(batch_of("x long, y double", {{5, 1.0}, {{}, std::nan("")}, {-3, 2.0}}), {.row_group_rows = 1}));
  CHECK(statistics[0].min == Value(-3));
  CHECK(statistics[0].max == Value(5));
  CHECK(statistics[0].null_count == 1);
  CHECK(statistics[1].may_hold_nan);
}

TEST_CASE("inspection lists every page with its bounds") {
  const ParquetReader reader = written(numbered(30), {.page_rows = 10, .encodings = {{"id", ParquetEncoding::plain}}});
  const Batch pages = must(inspect(reader, ParquetPart::pages));
  CHECK(must(pages.column<int64_t>("first_row"))[2] == 20);
  CHECK(must(pages.column<std::string_view>("max"))[1] == "19");
  CHECK(must(must(inspect(reader, ParquetPart::chunks)).column<int64_t>("pages"))[0] == 3);
  CHECK(must(must(inspect(reader, ParquetPart::file)).column<bool>("sealed"))[0]);
}

}  // namespace scan_test
