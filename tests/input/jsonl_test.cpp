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
