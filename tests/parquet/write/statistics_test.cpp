#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "parquet/write/written.hpp"

namespace statistics_test {
using namespace lakekit;
using namespace testing;
namespace pq = detail::pq;

template <class T>
std::string plain(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

pq::Statistics statistics_of(const char* type, const Row& values) {
  return WrittenParquet({generated(type, values.size(), [&](int64_t row) { return values[size_t(row)]; })})
      .chunk()
      .statistics;
}

TEST_CASE("the summary has the exact bounds and counts of every flat type") {
  Random random(1);
  std::vector<Field> fields;
  for (int id = int(TypeId::boolean); id <= int(TypeId::timestamp_ntz); ++id) {
    if (TypeId(id) != TypeId::decimal && TypeId(id) != TypeId::fixed_binary)
      fields.push_back({std::to_string(id), TypeId(id)});
  }
  for (const Type& type : {Type::decimal(5, 1), Type::decimal(12, 1), Type::decimal(21, 1), Type::fixed_binary(3),
                           Type::temporal(TypeId::time, TimeUnit::millis)}) {
    fields.push_back({type.to_string(), type});
  }
  for (const size_t count : {1, 7, 900}) {
    const Batch rows = random_batch(random, fields, count);
    const WrittenParquet file({rows}, {.row_group_rows = 400, .page_rows = 64});
    for (size_t index = 0; index < fields.size(); ++index) {
      ParquetColumnSummary wanted{.min = Value::null(fields[index].type), .max = Value::null(fields[index].type)};
      for (const Value& value : values_of(rows.columns[index])) {
        wanted.null_count += value.is_null();
        wanted.nan_count += std::isnan(value.real());
        if (value.is_null() || std::isnan(value.real())) continue;
        if (wanted.min.is_null() || compare(value, wanted.min) < 0) wanted.min = value;
        if (compare(value, wanted.max) > 0) wanted.max = value;
      }
      const ParquetColumnSummary& found = file.summary.columns[index];
      CAPTURE(fields[index].type.to_string());
      CHECK(found.min == wanted.min);
      CHECK(found.max == wanted.max);
      CHECK(found.null_count == wanted.null_count);
      CHECK(found.nan_count == wanted.nan_count);
    }
  }
}

TEST_CASE("a null is no zero, and a column of nulls has no bounds") {
  CHECK(statistics_of("int", {1, {}}).min == plain(int32_t{1}));
  const pq::Statistics nulls = statistics_of("int", {{}, {}});
  CHECK(!nulls.min);
  CHECK(nulls.null_count == 2);
}

TEST_CASE("bounds of floats cover both zeros, and are left out beside a NaN") {
  CHECK(statistics_of("double", {0.0, 1.0}).min == plain(-0.0));
  CHECK(statistics_of("float", {-1.0f, -0.0f}).max == plain(0.0f));
  const WrittenParquet file({batch_of("x double", {{1.0}, {std::nan("")}})});
  CHECK(!file.chunk().statistics.max);
  CHECK(file.chunk().statistics.nan_count == 1);
  CHECK(file.chunk().column_index.offset == 0);
}

TEST_CASE("strings compare as unsigned bytes") {
  const pq::Statistics found = statistics_of("string", {"z", "é", "zz"});
  CHECK(found.min == "z");
  CHECK(found.max == "é");
}

TEST_CASE("bounds are found among strings that share a start of any length") {
  Random random(9);
  for (const size_t shared : {0, 7, 8, 16, 20, 70}) {
    std::vector<std::string> texts(300);
    for (std::string& text : texts) {
      text.assign(random.one_in(200) ? random.below(shared + 1) : shared, 'm');
      for (size_t left = 2 + random.below(20); left > 0; --left) text += "\0\0\0m\xff\xff"[random.below(6)];
    }
    const Batch rows = generated("binary", texts.size(), [&](int64_t row) {
      return Value::from_bytes(TypeId::binary, texts[static_cast<size_t>(row)]);
    });
    const WrittenParquet file({rows}, {.encodings = {{"x", ParquetEncoding::plain}}});
    CHECK(file.summary.columns[0].min.bytes() == *std::min_element(texts.begin(), texts.end()));
    CHECK(file.summary.columns[0].max.bytes() == *std::max_element(texts.begin(), texts.end()));
  }
}

TEST_CASE("long bounds are cut between characters, and the upper one is raised") {
  const std::string start(62, 'a');
  const pq::Statistics cut = statistics_of("string", {start + "b€€€"});
  CHECK(cut.min == start + "b");
  CHECK(cut.max == start + "c");
  CHECK(!cut.min_exact);
  CHECK(!cut.max_exact);
  CHECK(statistics_of("string", {start + "a\x7fzz"}).max == start + "a\u0080");
  CHECK(statistics_of("string", {start.substr(2) + "\U0010ffffzz"}).max == start.substr(3) + "b");
  CHECK(statistics_of("string", {start.substr(1) + "\ud7ffzz"}).max == start.substr(1) + "\ue000");
  CHECK(statistics_of("binary", {"a" + std::string(80, '\xff')}).max == "b");
  CHECK(!statistics_of("binary", {std::string(80, '\xff')}).max);
}

TEST_CASE("the page index gives each page's first row, bounds and nulls") {
  const auto value = [](int64_t row) { return row >= 100 && row < 205 ? Value() : Value(-row); };
  const WrittenParquet file({generated("long", 300, value)}, {.page_rows = 100});
  const pq::ColumnIndex index = file.page_index();
  CHECK(index.null_pages == std::vector<uint8_t>{0, 1, 0});
  CHECK(index.null_counts == std::vector<int64_t>{0, 100, 5});
  CHECK(index.max_values == std::vector<std::string>{plain(int64_t{0}), "", plain(int64_t{-205})});
  CHECK(index.boundary_order == pq::BoundaryOrder::descending);
  const pq::OffsetIndex pages = file.pages();
  CHECK(pages[0].offset == file.chunk().data_page_offset);
  CHECK(pages[2].offset == pages[1].offset + pages[1].size);
  CHECK(pages[2].first_row == 200);
}

TEST_CASE("a page's bounds cover only the dictionary entries that it uses") {
  const auto value = [](int64_t row) { return Value(row < 100 ? (row % 2 ? "a" : "z") : "m"); };
  CHECK(WrittenParquet({generated("string", 200, value)}, {.page_rows = 100}).page_index().min_values[1] == "m");
}

TEST_CASE("statistics and the page index can be left out") {
  const Batch rows = batch_of("x int", {{1}});
  const WrittenParquet bare({rows}, {.statistics = false});
  CHECK(!bare.chunk().statistics.min);
  CHECK(bare.chunk().column_index.offset == 0);
  CHECK(WrittenParquet({rows}, {.page_index = false}).chunk().offset_index.offset == 0);
}

TEST_CASE("a Bloom filter holds the values of dictionary pages and of those after them") {
  const auto key = [](int64_t row) { return (row < 2000 ? row % 3 : row) << 33; };
  const WrittenParquet file({generated("long", 12'000, [&](int64_t row) { return Value(key(row)); })},
                            {.row_group_bytes = 300'000, .page_rows = 2000, .bloom_filters = {"x"}});
  CHECK(file.chunk().encoding_counts.size() == 3);
  const Bytes filter = file.at(file.chunk().bloom_filter);
  const Bytes bitset = filter.subspan(must(pq::decode_bloom_header(filter)).header_size);
  const auto passes = [&](int64_t value) {
    return pq::bloom_may_contain(bitset, pq::bloom_hash(detail::as_bytes(plain(value))));
  };
  int64_t present = 0;
  int64_t absent = 0;
  for (int64_t row = 0; row < file.footer.row_groups[0].num_rows; ++row) {
    present += passes(key(row));
    absent += passes(row * 2 + 1);
  }
  CHECK(present == file.footer.row_groups[0].num_rows);
  CHECK(absent < present / 50);
}

}  // namespace statistics_test
