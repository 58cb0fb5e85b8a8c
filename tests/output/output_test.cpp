// CSV and JSON Lines output, and variants.

#include "lakekit/detail/output/output.hpp"
#include "input/reading.hpp"
#include "lakekit/detail/input/variant/variant.hpp"
#include "support/columns.hpp"

namespace output_test {

using namespace lakekit;
using namespace testing;

std::string json_of(const Value& value) {
  std::string out;
  must(detail::append_json_value(out, must(detail::repeat(value, 1)), 0));
  return out;
}

TEST_CASE("each type has its JSON form") {
  CHECK(json_of(UINT64_MAX) == "18446744073709551615");
  CHECK(json_of(0.1f) == "0.1");
  CHECK(json_of(-HUGE_VAL) == "\"-Infinity\"");
  CHECK(json_of(Value::from_integer(Type::decimal(5, 2), 1230)) == "\"12.30\"");
  CHECK(json_of(Value::from_bytes(TypeId::binary, "\xff")) == "\"/w==\"");
  CHECK(json_of(Value::from_bytes(TypeId::uuid, "0123456789abcdef")) == "\"30313233-3435-3637-3839-616263646566\"");
  CHECK(json_of(Value::from_integer(TypeId::time, 29'700'250'000)) == "\"08:15:00.250000\"");
  CHECK(json_of(Value::from_integer(Type::temporal(TypeId::timestamp, TimeUnit::millis), -1)) ==
        "\"1969-12-31T23:59:59.999Z\"");
  CHECK(json_of(Value::from_integer(Type::temporal(TypeId::timestamp_ntz, TimeUnit::nanos), 1)) ==
        "\"1970-01-01T00:00:00.000000001\"");
  CHECK(json_of(Value()) == "null");
}

TEST_CASE("a byte that needs care is found at any place in a string, and not in its neighbours") {
  struct Odd {
    std::string bytes, in_json, in_csv;
    bool quoted;
  };
  const Odd odds[] = {{"\"", "\\\"", "\"\"", true},
                      {"\\", "\\\\", "\\", false},
                      {"\n", "\\n", "\n", true},
                      {",", ",", ",", true},
                      {"é", "é", "é", false},
                      {"", "", "", false},
                      {"\xc3", "\xef\xbf\xbd", "\xc3", false}};
  BatchBuilder rows(must(Schema::parse("s string")));
  std::string json, csv;
  for (size_t size = 1; size < 35; ++size) {
    for (size_t place = 0; place <= size; ++place) {
      const std::string before(place, 'a'), after(size - place, 'b');
      for (const Odd& odd : odds) {
        rows.column(0).append_bytes(before + odd.bytes + after);
        json += detail::concat("{\"s\":\"", before, odd.in_json, after, "\"}\n");
        csv += detail::concat(odd.quoted ? "\"" : "", before, odd.in_csv, after, odd.quoted ? "\"\n" : "\n");
      }
    }
  }
  Batch batch = must(rows.finish());
  // Memory that is only wrapped has no padding to read.
  const auto exact = std::make_shared<std::vector<uint8_t>>(batch.columns[0].values.bytes().begin(),
                                                            batch.columns[0].values.bytes().end());
  for (const Buffer& bytes : {batch.columns[0].values, Buffer::wrap(*exact, exact)}) {
    batch.columns[0].values = bytes;
    std::string printed;
    must(append_jsonl(printed, batch));
    must(append_csv(printed, batch));
    CHECK((printed == json + csv));
  }
}

TEST_CASE("random rows read back from both formats") {
  Random random(1);
  const InputOptions options = into(
      "k long not null, a boolean, b byte, c int, d float, e double, f decimal(12,3), g decimal(38,10), h date, "
      "i timestamp, j string, l binary, m array<struct<x: int, y: string>>, n map<string, double>, o map<int, date>");
  const Batch batch = random_batch(random, *options.schema, 1500);
  std::string header, csv, jsonl;
  append_csv_header(header, batch.schema);
  must(append_csv(csv, batch));
  must(append_jsonl(jsonl, batch));
  for (const std::string& text : {header + csv, jsonl}) {
    const Read read = read_text(text, options);
    CHECK(read.error == "");
    CHECK((read.rows == csv));
  }
}

TEST_CASE("a variant holds any JSON, and a damaged one is refused") {
  const std::string large = "[" + repeated("-70000,", 300) + "\"" + repeated("x", 100) + "\"]";
  for (const std::string& text :
       {large, std::string(R"({"a":[null,true,false,-128,128,4294967296],"b":{"a":-0.010},"c":1e300})")}) {
    const auto encoded = detail::variant::encode(must(detail::json::parse(text)));
    std::string out;
    must(detail::variant::append_json(out, encoded.metadata, encoded.value));
    CHECK(out == text);
    const std::string_view cut = std::string_view(encoded.value).substr(0, encoded.value.size() - 1);
    check_fails(detail::variant::append_json(out, encoded.metadata, cut), Errc::corrupt, "variant");
  }
}

}  // namespace output_test
