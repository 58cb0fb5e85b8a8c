// Layouts that old writers left behind, and files that break the format.

#include "lakekit/detail/parquet/read/audit.hpp"
#include "parquet/read/handmade.hpp"
#include "support/parquet_files.hpp"

namespace layouts_test {

using namespace handmade;
using namespace lakekit;
using namespace testing;
using pq::Logical;
using pq::Physical;

Result<std::string> read(const std::string& bytes, const ScanOptions& options = {}) {
  LAKEKIT_TRY(const ParquetReader reader, open(bytes));
  return scanned_text(reader.scan(options));
}

std::string schema_of(std::vector<pq::SchemaElement> fields) {
  return must(open(file(1, std::move(fields), 0, {}))).schema()[0].type.to_string();
}

TEST_CASE("every old layout of a list finds its element") {
  const auto list = group(optional, "a", 1, Logical::list);
  const auto x = leaf(optional, "x");
  CHECK(schema_of({leaf(repeated, "a")}) == "array<int not null>");
  CHECK(schema_of({group(repeated, "a", 1), x}) == "array<struct<x: int> not null>");
  CHECK(schema_of({list, leaf(repeated, "x")}) == "array<int not null>");
  CHECK(schema_of({list, group(repeated, "e", 2), x, leaf(optional, "y")}) == "array<struct<x: int, y: int> not null>");
  CHECK(schema_of({list, group(repeated, "array", 1), x}) == "array<struct<x: int> not null>");
  CHECK(schema_of({list, group(repeated, "a_tuple", 1), x}) == "array<struct<x: int> not null>");
  CHECK(schema_of({list, group(repeated, "bag", 1), x}) == "array<int>");
  CHECK(schema_of({list, group(repeated, "e", 1), leaf(repeated, "x")}) ==
        "array<struct<x: array<int not null> not null> not null>");
}

TEST_CASE("old maps are known by position, and one without values is a list of keys") {
  const auto key = leaf(required, "k");
  CHECK(schema_of({group(optional, "m", 1, Logical::map_key_value), group(repeated, "map", 2), key,
                   leaf(optional, "v")}) == "map<int, int>");
  CHECK(schema_of({group(optional, "m", 1, Logical::map), group(repeated, "map", 1), key}) == "array<int not null>");
}

TEST_CASE("a repeated list group of a repeated int is a list of lists") {
  const std::string body = levels({0, 2, 1, 2}) + levels({2, 2, 2, 2}) + plain({1, 2, 3, 4});
  const std::string bytes = file(
      1, {group(required, "a", 1, Logical::list), group(repeated, "array", 1, Logical::list), leaf(repeated, "array")},
      1, {{4, page(4, body)}});
  CHECK(must(read(bytes)) == "[[1, 2], [3, 4]]");
}

const std::vector<pq::SchemaElement> list_of_ints = {group(optional, "a", 1, Logical::list), group(repeated, "list", 1),
                                                     leaf(optional, "element")};

TEST_CASE("null, an empty list and a list of null stay distinct") {
  const std::string body = levels({0, 0, 0, 0}) + levels({0, 1, 2, 3}) + plain({7});
  CHECK(must(read(file(1, list_of_ints, 4, {{4, page(4, body)}}))) == "NULL; []; [NULL]; [7]");
}

TEST_CASE("a row may span pages, also when it is skipped") {
  std::vector<pq::SchemaElement> fields = list_of_ints;
  fields.push_back(leaf(required, "id"));
  const std::string pages = page(2, levels({0, 1}) + levels({3, 3}) + plain({1, 2})) +
                            page(1, levels({1}) + levels({3}) + plain({3})) + page(0, levels({}) + levels({})) +
                            page(2, levels({1, 0}) + levels({3, 3}) + plain({4, 5}));
  const std::string bytes = file(2, fields, 2, {{5, pages}, {2, page(2, plain({10, 20}))}});
  CHECK(must(read(bytes)) == "[1, 2, 3, 4] 10; [5] 20");
  CHECK(must(read(bytes, {.where = sql("id = 20")})) == "[5] 20");
}

TEST_CASE("levels in the deprecated BIT_PACKED encoding have their highest bit first") {
  const pq::PageHeader header{.num_values = 3, .definition_encoding = pq::Encoding::bit_packed};
  CHECK(must(read(file(1, {leaf(optional, "x")}, 3, {{3, page(header, "\xc0" + plain({5, 6}))}}))) == "5; 6; NULL");
}

TEST_CASE("INT96 reads beyond the range of 64-bit nanoseconds") {
  const auto stamp = [](int64_t nanos, int32_t julian_day) { return plain({nanos}) + plain({julian_day}); };
  const std::string body = stamp(86'399'999'999'999, 5'373'484) + stamp(0, 1'721'426) + stamp(1'999, 2'440'588);
  CHECK(must(read(file(1, {leaf(required, "t", Physical::int96)}, 3, {{3, page(3, body)}}))) ==
        "9999-12-31T23:59:59.999999Z; 0001-01-01T00:00:00.000000Z; 1970-01-01T00:00:00.000001Z");
}

TEST_CASE("a batch may span the point where a dictionary was given up") {
  const std::string pages = page({.type = pq::PageType::dictionary, .num_values = 2}, plain_strings({"a", "bb"})) +
                            page({.num_values = 2, .encoding = pq::Encoding::rle_dictionary}, "\x01\x04\x01") +
                            page(1, plain_strings({"c"})) +
                            page({.num_values = 1, .encoding = pq::Encoding::rle_dictionary}, {1, 2, 0});
  CHECK(must(read(file(1, {leaf(required, "s", Physical::byte_array, {.kind = Logical::string})}, 4, {{4, pages}}))) ==
        "bb; bb; c; a");
}

TEST_CASE("bounds that cannot be trusted rule nothing out") {
  const auto matches = [](pq::SchemaElement column, const std::string& value, std::string min, std::string max,
                          std::string_view where) {
    const pq::Statistics statistics{.min = std::move(min), .max = std::move(max), .null_count = 0};
    return !must(read(file(1, {std::move(column)}, 1, {{1, page(1, value), statistics}}), {.where = sql(where)}))
                .empty();
  };
  const auto x = leaf(required, "x");
  CHECK_FALSE(matches(x, plain({5}), plain({7}), plain({9}), "x = 5"));  // a plausible lie is believed
  CHECK(matches(x, plain({5}), plain({9}), plain({7}), "x = 5"));
  CHECK(matches(x, plain({5}), "\x07", "\x09", "x = 5"));

  const auto real = leaf(required, "x", Physical::float64);
  CHECK(matches(real, plain({1.0}), plain({2.0}), plain({std::nan("")}), "x = 1"));
  CHECK(matches(real, plain({std::nan("")}), plain({1.0}), plain({1.0}), "x > 5"));
  CHECK(matches(real, plain({-0.0}), plain({0.0}), plain({0.0}), "x = 0"));

  const std::string in_1970 = plain<int64_t>({0}) + plain({2'440'588});
  const std::string in_2243 = plain<int64_t>({0}) + plain({2'540'588});
  CHECK(
      matches(leaf(required, "x", Physical::int96), in_1970, in_2243, in_2243, "x < TIMESTAMP '2000-01-01 00:00:00'"));

  const auto natural =
      leaf(required, "x", Physical::int64, {.kind = Logical::integer, .bit_width = 64, .is_signed = false});
  const std::string high = plain({uint64_t{1} << 63});
  CHECK(matches(natural, high, plain<uint64_t>({0}), high, "x > 5"));
}

TEST_CASE("the deprecated bounds count only where their signed order is the type's") {
  const auto has_bounds = [](pq::SchemaElement column, const std::string& bound) {
    std::string bytes = file(1, {std::move(column)}, 1, {{1, "", {.min = bound, .max = bound}}});
    // Renumber max_value and min_value, 5 and 6, as 1 and 2; the flags that follow become unknown fields.
    const std::string field = static_cast<char>(bound.size()) + bound;
    const size_t at = bytes.find("\x58" + field + "\x18" + field);
    bytes[at] = '\x18';
    bytes[at + 2 + 2 * field.size()] = '\xf1';
    bytes[bytes.rfind("lakekit1")] = 'L';
    return !detail::footer_statistics(must(open(bytes)))[0].min.is_null();
  };
  CHECK(has_bounds(leaf(required, "x"), plain({3})));
  CHECK_FALSE(has_bounds(leaf(required, "x", Physical::byte_array, {.kind = Logical::string}), "abc"));
  CHECK_FALSE(
      has_bounds(leaf(required, "x", Physical::int32, {.kind = Logical::integer, .bit_width = 32, .is_signed = false}),
                 plain({3})));
}

TEST_CASE("a broken page is an error that names the file, the column and the offset") {
  const auto with_pages = [](int64_t rows, const std::string& pages) {
    return read(file(1, {leaf(required, "x")}, rows, {{rows, pages}}));
  };
  const std::string dictionary = page({.type = pq::PageType::dictionary, .num_values = 1}, plain({1}));
  const std::string indices = page({.num_values = 1, .encoding = pq::Encoding::rle_dictionary}, "\x01\x02\x01");
  check_fails(with_pages(3, page(3, plain({1, 2}))), Errc::corrupt,
              "made.parquet, column 'x', row group 0, page at offset 4");
  check_fails(with_pages(3, page(2, plain({1, 2}))), Errc::corrupt, "ends before the last row");
  check_fails(with_pages(1, page({.crc = 1, .num_values = 1}, plain({1}))), Errc::corrupt, "CRC");
  check_fails(with_pages(1, indices), Errc::corrupt, "no dictionary");
  check_fails(with_pages(1, dictionary + indices), Errc::corrupt);
  check_fails(with_pages(1, dictionary + dictionary + indices), Errc::corrupt, "not the first");
  check_fails(with_pages(1, page({.num_values = 1, .encoding = pq::Encoding::alp}, "x")), Errc::unsupported,
              "ALP (10) is not supported for INT");
}

TEST_CASE("sizes are checked before they are allocated") {
  const auto x = leaf(required, "x");
  const std::string bomb = page({.uncompressed_size = INT32_MAX, .num_values = 1}, "abc");
  check_fails(read(file(1, {x}, 1, {{1, bomb, {}, pq::Codec::snappy}})), Errc::corrupt, "cannot hold");
  const std::string entries = page({.type = pq::PageType::dictionary, .num_values = INT32_MAX}, plain({1}));
  const auto budget = memory_limit(1 << 20);
  check_fails(read(file(1, {x}, 1, {{1, entries}}), {.resources = {.memory = budget}}), Errc::corrupt, "ends before");
}

TEST_CASE("fields that disagree on their lists are an error") {
  const std::string two = page(2, levels({0, 1}) + levels({1, 1}) + plain({1, 2}));
  const std::string one = page(1, levels({0}) + levels({1}) + plain({1}));
  check_fails(
      read(file(1, {group(repeated, "a", 2), leaf(required, "x"), leaf(required, "y")}, 1, {{2, two}, {1, one}})),
      Errc::corrupt, "disagree");
}

TEST_CASE("a schema that nests too deeply is refused") {
  std::vector<pq::SchemaElement> fields(1000, group(optional, "g", 1));
  fields.push_back(leaf(optional, "x"));
  check_fails(open(file(1, fields, 0, {})), Errc::unsupported, "levels deep");
}

TEST_CASE("a column that cannot be read does not stand in the way of the others") {
  const auto wide = leaf(required, "wide", Physical::byte_array, {.kind = Logical::decimal, .precision = 50});
  const std::string bytes =
      file(2, {wide, leaf(required, "x")}, 1, {{1, page(1, plain_strings({"1"}))}, {1, page(1, plain({4}))}});
  check_fails(read(bytes), Errc::unsupported, "decimal(50,0)");
  CHECK(must(read(bytes, {.columns = {"x"}})) == "4");
}

TEST_CASE("what is not a whole Parquet file is named as such") {
  const std::string bytes = file(1, {leaf(required, "x")}, 1, {{1, page(1, plain({4}))}});
  for (size_t size = 0; size < bytes.size(); ++size)
    check_fails(open(bytes.substr(0, size)), Errc::corrupt, "made.parquet");
  check_fails(open("PARE0123456789PARE"), Errc::unsupported, "encrypted");
}

TEST_CASE("a shredded variant is put together again") {
  const auto binary = [](pq::Repetition repetition, std::string name) {
    return leaf(repetition, std::move(name), Physical::byte_array);
  };
  const std::vector<pq::SchemaElement> fields = {
      group(required, "v", 3, Logical::variant), binary(required, "metadata"), binary(optional, "value"),
      group(optional, "typed_value", 1),         group(required, "a", 1),      leaf(optional, "typed_value")};
  const std::string names = {1, 2, 0, 1, 2, 'b', 'a'};
  const std::string b_is_true = {2, 1, 0, 0, 1, 4};
  const std::string bytes = file(1, fields, 2,
                                 {{2, page(2, plain_strings({names, names}))},
                                  {2, page(2, levels({1, 0}) + plain_strings({b_is_true}))},
                                  {2, page(2, levels({2, 0}) + plain({7}))}});
  Scan scan = must(must(open(bytes)).scan());
  const Column values = must(scan.next())->columns[0].children[1];
  const std::string ids_then_offsets = plain({2, 1, 0, 1, 0, 6});
  CHECK(values.bytes_at(0) == "\x7e" + ids_then_offsets + "\x04\x14" + plain({7}));
  CHECK(values.bytes_at(1) == std::string(1, '\0'));
}

}  // namespace layouts_test
