// A guess never changes what a file says.

#include "input/reading.hpp"

namespace guesses_test {

using namespace lakekit;
using namespace testing;

void check_kept(const std::string& header, const std::string& rows, int line = __builtin_LINE()) {
  INFO("line ", line);
  CHECK(rows_from(read_text(header + '\n' + rows)) == rows);
}

InputOptions keyed(InputOptions options = {}) {
  options.key = {"id"};
  return options;
}

TEST_CASE("a number keeps the digits that a double would round") {
  check_kept("amount", "99999999999999.99\n12345678901234567.89\n");
  check_kept("amount", "1234567890123.4567\n");
  check_kept("ratio", "0.1234567890123456789012345678901234567890123\n");
  check_kept("tiny", "1e-400\n");
  CHECK(read_text("a\n0.30000000000000004\n1.50000000000000000000\n").schema == "a double");
  CHECK(rows_from(read_text("{\"a\":12345678901234567.89}\n")) == "12345678901234567.89\n");
  CHECK(rows_from(read_texts({"a\n0.5\n", "a\n9007199254740993\n"})) == "0.5\n9007199254740993\n");

  const Read late = read_text("a\n" + repeated("1234567.25\n", 100'000) + "99999999999999.99\n");
  CHECK(late.schema == "a decimal(38,2)");
  CHECK(late.rows.ends_with("\n99999999999999.99\n"));
}

TEST_CASE("a double that was printed with digits to spare is a double") {
  const Read read = read_text("a,b\n0.69999998807907104,1.000000000000000056e-01\n");
  CHECK(read.rows == "0.699999988079071,0.1\n");
  check_remarked(read, "line 2, column 'a': '0.69999998807907104' is read as the double 0.699999988079071");
}

TEST_CASE("addresses, versions and part numbers stay text") {
  check_kept("ip,build,size", "192.168.100.200,1.100.200,1.234\n10.100.200.100,2.200.300,2.345\n");
  check_kept("phone,gene,version,part", "555 123 456,2310009E13,5.1.2600,7440-6-4\n");
  CHECK(rows_from(read_text("ip;load\n192.168.100.200;0,5\n")) == "192.168.100.200,0.5\n");
  check_remarked(read_text("a;b\n1.100.200;x\n2.200.300;y\n"),
                 "may be an identifier, so the column is text; --type 'a long'");
  CHECK(rows_from(read_text("a;b\n1.234.567;x\n12.345;y\n")) == "1234567,x\n12345,y\n");
  CHECK(rows_from(read_text("a;b\n1.234.567;0,5\n")) == "1234567,0.5\n");
  check_remarked(read_text("tags,b\n\"1,2\",x\n"), "'1,2' is read as the double 1.2");
}

TEST_CASE("a plus on every value is kept, and a late separator is weighed as an early one is") {
  check_kept("code", "+44\n+1\n");
  CHECK(rows_from(read_text("change\n+44\n-1\n")) == "44\n-1\n");
  const std::string late = "a;b\n" + repeated("1234567;x\n", 110'000) + "1,234;x\n";
  check_refused(read_text(late), "may be a fraction or thousands");
  check_remarked(read_text(late, into("a double")), "'1,234' is read as the double 1234.0");
}

TEST_CASE("a time keeps its digits and its order") {
  const Read fine = read_text("at\n2024-01-31T08:15:00.123456789Z\n");
  CHECK(fine.rows == "2024-01-31T08:15:00.123456789Z\n");
  check_remarked(fine, "--type 'at timestamp' rounds it down");
  CHECK(read_text("at\n2024-01-31T08:15:00.123456000Z\n").schema == "at timestamp");
  CHECK(rows_from(read_text("d\n01.02.2024\n", {.date_order = DateOrder::month_first})) == "2024-01-02\n");
  check_remarked(read_text("a,b\n01/02/2024,13/02/2024\n"), "in the order of another column");
  check_refused(read_text("a,b,c\n01/02/2024,13/02/2024,02/13/2024\n"), "--date-order");
}

TEST_CASE("two keys never become one") {
  for (const std::string rows : {"1.1\n1.10\n", "1\n1.0\n", "5\n+5\n", "1000\n1e3\n"}) {
    CHECK(rows_from(read_text("id\n" + rows, keyed())) == rows);
  }
  CHECK(read_text("id\n1.5\n2\n", keyed()).schema == "id double");
  CHECK(read_text("id\n" + repeated("1234567.5\n", 110'000) + "1.10\n", keyed()).schema == "id string");
  check_refused(read_text("id\n00501\n", keyed(into("id long"))),
                "'00501' is read as the long 501, which may be the key");
  check_refused(read_text("{\"id\":\"00501\"}\n", keyed(into("id long"))), "--type 'id long'");
  check_refused(read_text("id\n1.10\n", keyed(into("id double"))), "may be the key of another row");

  InputOptions meant = keyed(into("id long"));
  meant.types = *meant.schema;
  const Read read = read_text("id\n00501\n", meant);
  CHECK(read.rows == "501\n");
  CHECK(read.remarks == "");
}

TEST_CASE("what a value loses in the table's type is remarked on") {
  check_remarked(read_text("zip\n10115\n00501\n", into("zip long")),
                 "line 3, column 'zip': '00501' is read as the long 501");
  check_remarked(read_text("a\n9007199254740993\n", into("a double")), "is read as the double");
  check_remarked(read_text("{\"a\":99999999999999.99}\n", into("a double")), "is read as the double 99999999999999.98");
  check_remarked(read_text("a\n2024-01-31 08:15:00.1234567\n", into("a timestamp")), "08:15:00.123456Z");
  CHECK(read_text("a,b\n0.69999998807907104,7\n", into("a double, b long")).remarks == "");
}

TEST_CASE("a line that may be the header is not taken for a title") {
  const std::string unnamed = "name,,\nAda,Oslo,NO\nBob,Rome,IT\n";
  check_refused(read_text(unnamed), "line 1: 'name' may be a title or the header; give --skip-lines 1");
  CHECK(rows_from(read_text(unnamed, {.skip_lines = 0})) == "Ada,Oslo,NO\nBob,Rome,IT\n");
  check_refused(read_text("name,,\nAda,1990,NO\nBob,1991,IT\n"), "--skip-lines 0");
  check_refused(read_text("emails\na@x;b@x\nc@x;d@x\n"), "--delimiter ,");
  CHECK(rows_from(read_text("emails\na@x;b@x\nc@x;d@x\n", {.delimiter = ','})) == "a@x;b@x\nc@x;d@x\n");
}

TEST_CASE("skipped lines and another encoding are remarked on") {
  check_remarked(read_text("Sales\n\nid,name\n1,a\n"), "in1: skipped 2 lines above the header");
  check_remarked(read_text("a,b\n1,2\n,\n3,4\n,\n"), "in1: skipped 2 rows without a value, the first at line 3");
  check_remarked(read_text("a\n1\n\n2\n"), "in1: skipped 1 row without a value, at line 3");
  check_remarked(read_text("a\nZo\xeb\n"), "is read as Windows-1252");
  CHECK(read_text("a,b\n1,Zoë\n\n2,x\n\n").remarks == "");
  const InputOptions small = {.resources = {.memory = memory_limit(300 << 10)}};
  CHECK(read_text("a\r\n" + repeated("123\r\n", 20'000), small).remarks == "");
}

TEST_CASE("stray quotes swallow no rows unnoticed") {
  const std::string tabbed = "id\ttitle\tyear\n1\t\"Night\t1990\n2\tPlain\t1991\n3\t12\"\t1992\n";
  check_refused(read_text(tabbed), "line 2: these 3 lines are one row if quotes enclose a value");
  CHECK(rows_from(read_text(tabbed, {.quote = '\0'})) == "1,\"\"\"Night\",1990\n2,Plain,1991\n3,\"12\"\"\",1992\n");
  CHECK(rows_from(read_text(tabbed, {.quote = '"'})).ends_with("3\t12\",1992\n"));
  check_remarked(read_text("id,title,year\n1,\"Night,1990\n3,12\",1992\n"), "--quote none");
  CHECK(read_text("id\tnote\n1\t\"two\nlines\"\n").remarks == "");
}

}  // namespace guesses_test
