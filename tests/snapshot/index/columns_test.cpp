#include "lakekit/detail/snapshot/codes/columns.hpp"

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace index_columns_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace lakekit::detail::index;
using namespace testing;

template <class Make>
Column column_of(const Type& type, size_t count, Make make) {
  ColumnBuilder builder(type);
  for (size_t row = 0; row < count; ++row) builder.append_value(make(static_cast<int64_t>(row)));
  return must(builder.finish());
}

std::string stored_form(const Column& column, bool as_documents) {
  std::string field;
  Compressor compressor;
  must(append_column(field, column, as_documents, compressor));
  Status status;
  return std::string(as_text(Input(as_bytes(field), status).field().rest()));
}

/// Checks that all the rows come back, and so do some of them. Returns the bits stored for each row.
double round_trip(const Column& column, bool as_documents = false) {
  const std::string stored = stored_form(column, as_documents);
  Random random(column.length);
  for (unsigned odds : {1, 3, 400}) {
    std::vector<uint32_t> rows = all_rows(column.length);
    std::erase_if(rows, [&](uint32_t) { return !random.one_in(odds); });
    const Column read = must(read_column(column.type, {as_bytes(stored), column.length, rows, as_documents}));
    must(validate(read));
    REQUIRE(read.length == rows.size());
    size_t same = 0;
    while (same < rows.size() && compare_rows(read, same, column, rows[same]) == 0) ++same;
    CHECK(same == rows.size());
  }
  return 8.0 * static_cast<double>(stored.size()) / static_cast<double>(column.length);
}

TEST_CASE("each block of integers takes the coding that suits it") {
  Random random(1);
  const auto bits_for = [](auto make) { return round_trip(column_of(TypeId::int64, 2000, make)); };
  int64_t sum = 0;
  CHECK(bits_for([](int64_t) { return 7; }) < 0.1);
  CHECK(bits_for([](int64_t row) { return 1'700'000'000'000 + 5000 * row; }) < 0.3);
  // Bit-packing would spend 30 bits on each of these gaps, and Elias 20 on each of the even values.
  CHECK(bits_for([&](int64_t) { return sum += random.one_in(100) ? random.below(1 << 30) : random.below(2); }) < 3.5);
  CHECK(bits_for([&](int64_t) { return int64_t{random.below(1 << 12)} * 1000 - 5; }) < 12.3);
  CHECK(bits_for([&](int64_t) { return random.one_in(30) ? int64_t{random.below(2000)} - 1000 : 40; }) < 2.3);
  CHECK(bits_for([&](int64_t) { return static_cast<int64_t>(random.bits()); }) < 64.4);
}

TEST_CASE("integers at the ends of the range come back in any mix") {
  const int64_t ends[] = {INT64_MIN, INT64_MAX, 0, -1, INT64_MIN + 1};
  Random random(2);
  for (size_t round = 0; round < 60; ++round) {
    const int64_t usual = ends[round % 5];
    round_trip(column_of(TypeId::int64, round < 20 ? 1 + round / 5 : random.below(700) + 1, [&](int64_t) {
      return random.one_in(round % 2 ? 2 : 90) ? ends[random.below(1 + round % 4)] : usual;
    }));
  }
}

std::string random_uuid(Random& random) {
  const uint64_t words[] = {random.bits(), random.bits()};
  std::string text = to_hex({reinterpret_cast<const uint8_t*>(words), 16});
  for (size_t at : {8, 13, 18, 23}) text.insert(at, "-");
  return text;
}

TEST_CASE("a path costs little more than the 16 bytes of its UUID") {
  Random random(3);
  CHECK(round_trip(column_of(TypeId::string, 600, [&](int64_t row) {
          return concat("day=2024-02-", zero_padded(1 + row / 30, 2), "/part-", zero_padded(row, 5), '-',
                        random_uuid(random), "-c000.zstd.parquet");
        })) < 133);
}

TEST_CASE("texts come back exactly, however nearly they look like numbers, times or UUIDs") {
  const std::vector<std::string_view> parts = split(
      "0|00|007|-|-0|-0.0|-5|.|1.|.5|1.50|0.000000000000000000000000000001|9223372036854775807|9223372036854775808|"
      "-9223372036854775808|1e-7|2024-02-30|2024-13-01|0000-01-01|T| |T23:59:59|T24:00:00| 00:00:00|.123456|.1234567|Z|"
      "9999-12-31|ABCDEF01-2345-6789-abcd-ef0123456789|abcdef01-2345-6789-abcd-ef0123456789|é|\xff||"
      "0000000000000000000000000000000000001|1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9",
      '|');
  Random random(4);
  for (size_t round = 0; round < 150; ++round) {
    std::vector<std::string> stems(1 + round % 3);
    for (std::string& stem : stems) {
      for (size_t count = random.below(5); count > 0; --count) stem += parts[random.below(parts.size())];
    }
    if (round % 25 == 0) stems[0] += static_cast<char>(1 + round / 25);
    // The counter makes the texts distinct, so that patterns win.
    round_trip(column_of(TypeId::string, 80, [&](int64_t row) {
      return concat(stems[random.below(stems.size())], round % 2 ? "_" : "", row);
    }));
  }
}

TEST_CASE("nulls, structs and maps come back") {
  const Type type = must(Type::parse("struct<on: boolean, size: int, tags: map<string, string>>"));
  const Type map = type.fields()[2].type;
  Random random(5);
  const auto sometimes = [&](const Value& value) { return random.one_in(4) ? Value::null(value.type()) : value; };
  round_trip(column_of(type, 700, [&](int64_t row) {
    std::vector<Value> entries;
    for (size_t key = random.below(4); key > 0; --key) {
      entries.push_back(Value::from_children(map.fields()[0].type, {concat("k", key), sometimes(concat(row))}));
    }
    return sometimes(Value::from_children(type, {sometimes(row % 3 == 0), Value::from_integer(TypeId::int32, -row),
                                                 sometimes(Value::from_children(map, entries))}));
  }));
}

TEST_CASE("any text comes back from a column of documents") {
  const std::string deep = concat(std::string(600, '['), std::string(600, ']'));
  const std::string_view odd[] = {"",  "{", "5", " {} ", "{\"a\":1} x", "{\"a\" : [1, {}],\"a\":{\"\\u00e9\":null}}",
                                  deep};
  Random random(6);
  round_trip(column_of(TypeId::string, 300,
                       [&](int64_t row) {
                         if (random.one_in(5)) return std::string(odd[random.below(std::size(odd))]);
                         return concat("{\"n\":", row, ",\"min\":{\"x\":", row % 7 ? "-1.25" : "\"\\n\"", "}}");
                       }),
             true);
}

TEST_CASE("a document is spelled with only the values that were asked for") {
  const Column column = column_of(TypeId::string, 1, [](int64_t) {
    return R"({"n":3,"min":{"a":{"b":1,"c":2},"d":3},"max":{"d":4,"a":{"b":5}},"other":{"d":6},"tight":false})";
  });
  const std::string stored = stored_form(column, true);
  const std::string names[] = {"a", "b"};
  CHECK(must(read_column(TypeId::string, {as_bytes(stored), 1, all_rows(1), true, names})).bytes_at(0) ==
        R"({"n":3,"min":{"a":{"b":1}},"max":{"a":{"b":5}},"tight":false})");
}

}  // namespace index_columns_test
