// JSON Lines input.

#include "input/reading.hpp"

namespace jsonl_test {

using namespace lakekit;
using namespace testing;

TEST_CASE("nested types are inferred, with keys in any order or missing") {
  const Read read = read_text(R"({"id":1,"at":"2024-01-31T08:15:00Z","tags":[],"who":{"name":"a"},"code":"007"})"
                              "\n"
                              R"({"who":{"age":3.5},"tags":[1,null],"ID":2,"code":"12"})"
                              "\n");
  CHECK(read.schema == "id long, at timestamp, tags array<long>, who struct<name: string, age: double>, code string");
  CHECK(read.rows.ends_with("\n2,,\"[1,null]\",\"{\"\"name\"\":null,\"\"age\"\":3.5}\",12\n"));
}

TEST_CASE("the short cuts for usual values agree with the full reading") {
  // A value whose last letter is escaped, or that has an exponent of zero, takes the long way.
  const auto same = [](std::string_view type, std::string_view usual, std::string_view unusual) {
    const auto read = [type](std::string_view value) {
      const Read found = read_text(detail::concat("{\"v\":", value, "}\n"), into(detail::concat("v ", type)));
      return found.error.empty() ? found.rows + (found.remarks.empty() ? "" : "altered") : "refused";
    };
    INFO(type, " ", usual);
    CHECK(read(usual) == read(unusual));
  };
  for (const std::string_view type : {"long", "int", "float", "double", "decimal(9,2)", "decimal(18,0)"}) {
    for (const std::string_view number : {"0",
                                          "-0",
                                          "7",
                                          "-12345678",
                                          "123456789",
                                          "2147483647",
                                          "2147483648",
                                          "-2147483649",
                                          "9007199254740993",
                                          "999999999999999999",
                                          "9223372036854775807",
                                          "123456789012345678901234567",
                                          "1.0",
                                          "0.5",
                                          "-11.26",
                                          "1.005",
                                          "16777217.0",
                                          "0.08652037382125854",
                                          "0.10000000000000001",
                                          "0.30000000000000004",
                                          "0.008652037382125854",
                                          "9007199254740993.0",
                                          "0.123456789012345678901234",
                                          "01",
                                          "-",
                                          "1.",
                                          "1.2.3"}) {
      same(type, number, detail::concat(number, "e0"));
    }
  }
  for (const std::string_view type : {"string", "date", "timestamp"}) {
    for (const std::string_view start : {"2024-02-2", "2023-02-2", "2024-01-31T08:15:0", "2024-01-31 24:15:0",
                                         "2024-01-31T08:15:00.12345", "2024-01-31T08:15:00.123456", "x"}) {
      same(type, detail::concat('"', start, "9\""), detail::concat('"', start, "\\u0039\""));
    }
  }
}

TEST_CASE("values of mixed kinds are kept as their text") {
  const Read read = read_text(
      "{\"a\":1,\"b\":{},\"c\":1}\n{\"a\":\"x\",\"b\":{},\"c\":\"n/a\"}\n{\"a\":[1],\"c\":12345678901234567890}\n");
  CHECK(read.schema == "a string, b string, c decimal(38,0)");
  CHECK(read.rows == "1,{},1\nx,{},\n[1],,12345678901234567890\n");
}

TEST_CASE("arrays, indented objects and other line ends read like lines") {
  for (const char* text :
       {"[{\"a\":1},{\"a\":2}]", "[\n{\"a\":1},\n{\"a\":2}\n]\n", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}",
        "{\"a\":1}{\"a\":2}", "\xef\xbb\xbf{\"a\":1},\r\n \r\n{\"a\":2}", "{\"a\":1}\r{\"a\":2}\r"}) {
    CHECK(rows_from(read_text(text, {.format = InputFormat::jsonl})) == "1\n2\n");
  }
  CHECK((rows_from(read_text("[" + repeated("{\"a\":\n\"\\u00e9\",\"b\":false},", 60'000) + "]")) ==
         repeated("é,false\n", 60'000)));
  check_refused(read_text("[{\"a\":1},\n{\"a\":2}"), "line 2: the array is never closed");
}

TEST_CASE("a given schema converts what it can, and refuses the rest by line") {
  const InputOptions options = into("s string, n byte, d decimal(5,2), m map<int, string>, v variant, b binary");
  CHECK(rows_from(
            read_text(R"({"s":1,"n":"7","d":1.5,"m":{"1":"x"},"v":{"z":[1.50,"t"],"a":null},"b":"AAE="})", options)) ==
        R"(1,7,1.50,"[{""key"":1,""value"":""x""}]","{""a"":null,""z"":[1.50,""t""]}",AAE=)"
        "\n");
  check_refused(read_text("{\"n\":1}\n{\"n\":300}\n", options), "line 2, column 'n': '300' is not a valid byte");
  check_refused(read_text("{\"p\":{\"x\":[true]}}\n", into("p struct<x: array<int>>")), "column 'p.x'");
  CHECK(read_text("{\"p\":{\"y\":1},\"q\":2}\n", into("p struct<x: int>")).schema ==
        "p struct<x: int, y: long>, q long");
}

TEST_CASE("a malformed line is refused with its place") {
  check_refused(read_text("{\"a\":1}\n{\"a\":}\n"), "line 2, byte 6: bad JSON: expected a value");
  check_refused(read_text("{\"a\":1}\n{\"a\":2"), "line 2");
  check_refused(read_text("{\"a\":1}\n[1]\n"), "line 2: expected a JSON object");
  check_refused(read_text("{\"a\":1,\"A\":2}\n"), "this key twice");
  check_refused(read_text("{\"d\":\"01/02/2024\"}\n"), "--date-order");
}

TEST_CASE("a late key or value widens the schema") {
  const std::string text =
      repeated("{\"a\":1,\"b\":null,\"c\":{}}\n", 50'000) + "{\"a\":1.5,\"b\":true,\"c\":{\"x\":1},\"d\":\"x\"}\n";
  const Read read = read_text(text);
  CHECK(read.schema == "a double, b boolean, c struct<x: long>, d string");
  CHECK(read.restarts == 1);
  check_refused(read_text(text, {.widen = false}), "line 50001, column 'a'");
}

TEST_CASE("a partial row lists the keys that it leaves out, and not those that are null") {
  InputOptions options = into("id long, a long, b long");
  options.partial = true;
  CHECK(rows_from(read_text("{\"id\":1,\"a\":null}\n{\"id\":1,\"a\":1,\"b\":2}\n", options)) ==
        "1,,,\"[\"\"b\"\"]\"\n1,1,2,\n");
}

}  // namespace jsonl_test
