// Quotes, escapes, given types and rejected rows.

#include "input/reading.hpp"

namespace dialects_test {

using namespace lakekit;
using namespace testing;

InputOptions typed(std::string_view types) {
  return {.types = must(Schema::parse(types))};
}

Read read_rejecting(const std::string& text, InputOptions options, std::string& rejected) {
  options.on_reject = [&rejected](std::string_view row, const Error& reason) {
    rejected += detail::concat(reason.message().substr(0, reason.message().find_first_of(",:", 5)), ' ', row, '\n');
    return Status();
  };
  return read_text(text, options);
}

TEST_CASE("a backslash escapes as in PostgreSQL and MySQL") {
  const InputOptions options = {.backslash_escapes = true};
  CHECK(rows_from(read_text("a\tb\n1\t\\N\n2\tx\\ty\\\\\n3\tz\\\n\\\tw\n", options)) ==
        "1,\n2,\"x\ty\\\"\n3,\"z\n\tw\"\n");
  CHECK(rows_from(read_text("a,b\n\"x \\\"y\\\" \"\"z\\\\\",\\\\N\n", options)) == "\"x \"\"y\"\" \"\"z\\\",\\N\n");
  check_refused(read_text("a,b\n1,\"x \\\"y\\\" z\"\n"), "--escape backslash");
}

TEST_CASE("the quote may be another character") {
  const std::string text = "a,b\n'x, ''y''',\"\n";
  CHECK(rows_from(read_text(text, {.quote = '\''})) == "\"x, 'y'\",\"\"\"\"\n");
  check_refused(read_text("a,b\n'x, y',1\n"), "--quote \"'\"");
  check_refused(read_text(text, {.delimiter = ';', .quote = ';'}), "not the delimiter");
}

TEST_CASE("a delimiter may end every row") {
  for (const char* text : {"a,b\n1,x,\n2,,\n", "a,b,\n1,x\n2,\n", "Sales by day\n\na|b\n1|x|\n2||\n"}) {
    const Read read = read_text(text);
    CHECK(read.schema == "a long, b string");
    CHECK(rows_from(read) == "1,x\n2,\n");
  }
  InputOptions headless = into("k long, name string");
  headless.header = false;
  CHECK(rows_from(read_text("0|ALGERIA|\n1|BRAZIL|\n", headless)) == "0,ALGERIA\n1,BRAZIL\n");
  check_refused(read_text("name,note\nAda,x\nSmith, J,\n"), "line 3: 3 fields");
  check_refused(read_text("a,b\n" + repeated("1,2,\n", 70) + "3,\n"), "line 72: 2 fields");
}

TEST_CASE("one column can be given a type, or all be text") {
  CHECK(read_text("a,b\n1,2\n", typed("B string")).schema == "a long, b string");
  CHECK(read_text("{\"a\":1,\"b\":2}\n", typed("b decimal(5,2)")).schema == "a long, b decimal(5,2)");
  CHECK(read_text(repeated("{\"a\":123456789}\n", 70'000) + "{\"b\":1}\n", typed("b short")).schema ==
        "a long, b short");
  check_refused(read_text("a,b\n1,2\n", typed("c int")), "'c'");

  InputOptions text = typed("b int");
  text.all_text = true;
  const Read read = read_text("a,b,c,\n1.50,2,NA,\n", text);
  CHECK(read.schema == "a string, b int, c string");
  CHECK(read.rows == "1.50,2,NA\n");
  CHECK(rows_from(read_text("{\"a\":1.50,\"b\":2,\"c\":[1]}\n", text)) == "1.50,2,[1]\n");
}

TEST_CASE("bad rows can be set aside, once each and in order") {
  std::string rejected;
  const Read csv = read_rejecting("a,b\n1,x\noops,y\n2\n3,\"q\"r\n4,z\n5,\"open\n6,w\n", into("a long"), rejected);
  CHECK(rows_from(csv) == "1,x\n4,z\n6,w\n");
  CHECK(rejected == "in1, line 3 oops,y\nin1, line 4 2\nin1, line 5 3,\"q\"r\nin1, line 7 5,\"open\n");

  rejected.clear();
  const Read json = read_rejecting("{\"z\":1\n{\"a\":1,\"b\":[1]}\n{\"b\":[2],\"a\":\"x\"}\n7\n{\"a\":2}\n",
                                   into("a long"), rejected);
  CHECK(json.schema == "a long, b array<long>");
  CHECK(rows_from(json) == "1,[1]\n2,\n");
  CHECK(rejected == "in1, line 1 {\"z\":1\nin1, line 3 {\"b\":[2],\"a\":\"x\"}\nin1, line 4 7\n");

  rejected.clear();
  const Read late = read_rejecting("a,b\nshort\n" + repeated("1234567,1\n", 110'000) + "0.5,1\n", {}, rejected);
  CHECK(late.schema == "a double, b long");
  CHECK(rejected == "in1, line 2 short\n");
}

}  // namespace dialects_test
