// CSV as people save it.

#include "input/reading.hpp"

namespace csv_test {

using namespace lakekit;
using namespace testing;

const std::string clean = "1,Zoë,2024-01-31,1234.5\n2,\"a, b\",2024-02-01,-0.25\n";

void check_clean(const std::string& text, int line = __builtin_LINE()) {
  INFO("line ", line);
  const Read read = read_text(text);
  CHECK(rows_from(read) == clean);
  CHECK(read.schema == "id long, name string, day date, price double");
}

std::string utf16(std::u16string_view text, bool big) {
  std::string bytes;
  for (const char16_t unit : text)
    bytes += {static_cast<char>(unit >> (big ? 8 : 0)), static_cast<char>(unit >> (big ? 0 : 8))};
  return bytes;
}

TEST_CASE("line ends, marks and blank rows change nothing") {
  check_clean("id,name,day,price\n" + clean);
  check_clean("\xef\xbb\xbfid,name,day,price\r\n1,Zoë,2024-01-31,1234.5\r\n2,\"a, b\",2024-02-01,-0.25");
  check_clean("id,name,day,price\r1,Zoë,2024-01-31,1234.5\r2,\"a, b\",2024-02-01,-0.25\r");
  check_clean("\nid,name,day,price\n1,Zoë,2024-01-31,1234.5\n\n  \n2,\"a, b\",2024-02-01,-0.25\n,,,\n\x1a");
  check_clean("id, name, day, price\n1, Zoë, 2024-01-31, 1234.5\n2, \"a, b\", 2024-02-01, -0.25\n");
  check_clean("id ,name ,day ,price ,\n\"1\",\"Zoë\",\"2024-01-31\", 1234.5 ,\n2,\"a, b\",2024-02-01,-2.5E-1,\n");
}

TEST_CASE("the delimiter and the decimal mark are found") {
  check_clean("id\tname\tday\tprice\n1\tZoë\t2024-01-31\t1,234.5\n2\ta, b\t2024-02-01\t−0.25\n");
  check_clean("id;name;day;price\n1;Zoë;31.01.2024;1.234,5\n2;a, b;01.02.2024;-0,25\n");
  check_clean(
      "sep=|\nid|name|day|price\n1|Zoë|2024/01/31|1\xc2\xa0"
      "234,5\n2|a, b|2024/02/01|-0,25\n");
  CHECK(rows_from(read_text("a:b\n1:2\n", {.delimiter = ':'})) == "1,2\n");
  CHECK(rows_from(read_text("a\tb\n\"hi\" she said\t5\" pipe\n")) == "\"\"\"hi\"\" she said\",\"5\"\" pipe\"\n");
}

TEST_CASE("text that is said to have tabs, and has none, is split only if its header is") {
  const auto as_tsv = [](const std::string& text, InputOptions options = {}) {
    options.format = InputFormat::tsv;
    return read_text(text, options);
  };
  CHECK(rows_from(as_tsv("id,name,day,price\n" + clean)) == clean);
  CHECK(rows_from(as_tsv("Prices\n\n\"id\",\"name\",day,price\n" + clean)) == clean);
  CHECK(rows_from(as_tsv("id;price\n1;2,5\n")) == "1,2.5\n");
  CHECK(rows_from(as_tsv("sep=|\na|b\n1|2\n")) == "1,2\n");
  // A line end is no delimiter, so this first line is a header.
  CHECK(rows_from(read_text("sep=\r\n1\r\n2\r\n")) == "1\n2\n");
  CHECK(rows_from(read_text("sep=\n\n1\n2\n")).ends_with("1\n2\n"));
  CHECK(as_tsv("a,b\tc\n1,x\t2\n").schema == "`a,b` string, c long");

  CHECK(rows_from(as_tsv("name\nSmith, J\nJones, K\n")) == "\"Smith, J\"\n\"Jones, K\"\n");
  CHECK(rows_from(as_tsv("price\n1,5\n2,25\n")) == "1.5\n2.25\n");
  CHECK(rows_from(as_tsv("tags\na,b\nc,d\n", into("tags string"))) == "\"a,b\"\n\"c,d\"\n");
  CHECK(rows_from(as_tsv("a,b\nc,d\n", {.delimiter = '\t'})) == "\"c,d\"\n");

  check_refused(as_tsv("tags\na,b\nc,d\n"), "line 2: there are no tabs, so this is one column or is separated by ','");
  check_refused(as_tsv("a;b\nc;d\n", {.header = false}), "--delimiter ';'");
}

TEST_CASE("UTF-16 and Windows-1252 are decoded") {
  const std::u16string text = u"id,name,day,price\r\n1,Zoë,2024-01-31,1234.5\r\n2,\"a, b\",2024-02-01,-0.25\r\n";
  check_clean(utf16(u"\ufeff" + text, false));
  check_clean(utf16(u"\ufeff" + text, true));
  check_clean(utf16(text, false));
  CHECK(rows_from(read_text(utf16(u"\ufeffa\n😀\n", false))) == "😀\n");
  CHECK(rows_from(read_text("a,b\nZo\xeb,\x80 5\n")) == "Zoë,€ 5\n");
  check_refused(read_text("a\nZoë\nZo\xeb\n"), "line 3: byte 0xeb is not UTF-8");
  check_refused(read_text("a\n\xcf\xf0\xe8\xe2\xe5\xf2\n"), "line 2: the text is not UTF-8, UTF-16 or Windows-1252");
}

TEST_CASE("a title above the header is passed over") {
  check_clean("Sales, by day\n\nid,name,day,price\n" + clean);
  check_clean("Sales,,,\nid,name,day,price\n" + clean);
  check_clean("Exported,2024-03-01\nBy,Ann\nid,name,day,price\n" + clean);
  check_clean("# a comment, with a comma\nid,name,day,price\n" + clean);
  CHECK(rows_from(read_text("x,y\na,b\n1,2\n", {.skip_lines = 1})) == "1,2\n");
  check_refused(read_text("name\nSmith, J\nJones, K\n"), "line 2: 2 fields in 'Smith, J', but the header has 1");
  CHECK(read_text(",name\n0,a\n1,b\n").schema == "column1 long, name string");
}

TEST_CASE("rows that are not data are named") {
  check_refused(read_text("1,alice\n2,bob\n"), "line 1: this looks like data");
  CHECK(read_text("1,alice\n2,bob\n", {.header = false}).schema == "column1 long, column2 string");
  CHECK(read_text("country,2020,2021\nx,1,2\n").schema == "country string, `2020` long, `2021` long");
  check_refused(read_text("a,b\n,m\n1,2\n3,4\n5,6\n"), "line 2: this looks like a row of units");
  CHECK(read_text("a,b\n0,m\n1,2\n3,4\n5,6\n").schema == "a long, b string");
  check_refused(read_text("a,b\nkg,m\n1,2\n3,4\n5,6\n"), "line 2: this looks like a row of units");
  check_refused(read_text("a,b\n1,2\n3,4\n5,6\nTotal,12\n"), "line 5: this looks like a row of totals");
  check_refused(read_text(""), "is empty");
  CHECK(read_text("a,b\n").schema == "a string, b string");
}

TEST_CASE("dates are read in other spellings, and never guessed") {
  CHECK(rows_from(read_text("d\n01/02/2024\n31/01/2024\n")) == "2024-02-01\n2024-01-31\n");
  CHECK(rows_from(read_text("d\n1/2/2024 8:15 PM\n1/31/2024\n")) ==
        "2024-01-02T20:15:00.000000Z\n2024-01-31T00:00:00.000000Z\n");
  CHECK(rows_from(read_text("d\n31 Jan 2024\n\"February 1, 2024\"\n2-Mar-24\n")) ==
        "2024-01-31\n2024-02-01\n2024-03-02\n");
  CHECK(rows_from(read_text("a,b\n01/02/2024,13/02/2024\n")) == "2024-02-01,2024-02-13\n");
  check_refused(read_text("d\n2024-01-05\n01/02/2024\n"),
                "line 3, column 'd': '01/02/2024' may have the day or the month first");
  CHECK(rows_from(read_text("d\n01/02/2024\n", {.date_order = DateOrder::month_first})) == "2024-01-02\n");
  CHECK(read_text("d\n13/01/2024\n01/13/2024\n").schema == "d string");
  CHECK(rows_from(read_text("d\n1/31/24\n", into("d date"))) == "2024-01-31\n");
  check_refused(read_text("d\n45322\n", into("d date")), "'45322' is not a valid date; write it as");
}

TEST_CASE("a separator that may be either is never guessed") {
  check_refused(read_text("a;b\nx;1.234\n"), "line 2, column 'b': '1.234' may be a fraction or thousands");
  check_refused(read_text("a,b\nx,\"1,234\"\n"), "--decimal-mark");
  CHECK(rows_from(read_text("a;b\n0,5;1.234\n")) == "0.5,1234\n");
  CHECK(rows_from(read_text("a,b\nx,1.234\n")) == "x,1.234\n");
  CHECK(rows_from(read_text("a;b\nx;1.234\n", {.decimal_mark = ','})) == "x,1234\n");
  check_refused(read_text("price\n1,5\n2,5\n"), "line 2: 2 fields");
}

TEST_CASE("negative numbers are read as ledgers write them, and digits in full width") {
  CHECK(rows_from(read_text("a,b\n(0.25),(1)\n1.5-,2\n１２．５,3\n")) == "-0.25,(1)\n-1.5,2\n12.5,3\n");
  CHECK(rows_from(read_text("b\n\"(1,000)\"\n", into("b int"))) == "-1000\n");
}

TEST_CASE("codes and long numbers keep every digit") {
  const std::string rows = "007,12345678901234567890,9007199254740993.0,+4915112345678\n12,1,0.5,+4915112345679\n";
  const Read read =
      read_text("a,b,c,d\n007,12345678901234567890,9007199254740993,+4915112345678\n12,1,0.5,+4915112345679\n");
  CHECK(read.schema == "a string, b decimal(38,0), c decimal(38,1), d string");
  CHECK(read.rows == rows);
}

TEST_CASE("an empty field is null, and null words are null only among typed values") {
  const Read read = read_text("n,d,s,b\n1,NA,NA,TRUE\nN/A,2024-01-31,\"\",null\n\"\",NULL,,False\n");
  CHECK(read.schema == "n long, d date, s string, b boolean");
  CHECK(read.rows == "1,,NA,true\n,2024-01-31,\"\",\n,,,false\n");
  CHECK(rows_from(read_text("s,n\nNA,-999\n\"NA\",1\nx,2\n", {.nulls = {"NA", "-999"}})) == ",\nNA,1\nx,2\n");
}

TEST_CASE("a given schema beats inference, and names match in any case and spacing") {
  const Read read = read_text("NAME,Order ID,extra\n1,007,2\n", into("order_id int, name string, absent long"));
  CHECK(read.schema == "name string, order_id int, extra long");
  CHECK(read.rows == "1,7,2\n");
  check_refused(read_text("b\n1\n300\n", into("b byte")), "line 3, column 'b': '300' is not a valid byte");
  check_refused(read_text("n\n1.5\n", into("n long")), "'1.5' is not a valid long");
  check_refused(read_text("n\n1.234\n", into("n decimal(9,2)")), "'1.234' is not a valid decimal(9,2)");
  check_refused(read_text("a,A\n1,2\n"), "line 1");
  InputOptions headless = into("x int, y string");
  headless.header = false;
  CHECK(read_text("1,2\n", headless).schema == "x int, y string");
  check_refused(read_text("1,2,3\n", headless), "3 fields, but the schema has 2");
}

TEST_CASE("a broken row is refused with its line") {
  check_refused(read_text("a,b\n\"x\ny\",2\n3\n"), "line 4: 1 field in '3', but the header has 2");
  check_refused(read_text("a,b\r1,2\r1,2,3\r"), "line 3: 3 fields");
  check_refused(read_text("a,b\n1,2,3\n4,5,6\n"), "line 2: 3 fields");
  check_refused(read_text("a,b\n1,2\n3,\"x\n4,5\n"), "line 3: a quote is never closed");
  check_refused(read_text("a,b\n1,\"x\"y\n"), "line 2: text follows a closing quote");
  check_refused(read_text("a,b\n" + repeated("1,\"x\ny\"\n", 200'000) + "7\n"), "line 400002: 1 field");
}

TEST_CASE("a late value widens the type, once") {
  const std::string many = repeated("1,,2024-01-31,5\n", 70'000);
  const Read read = read_text("a,b,c,d\n" + many + "1.5,,2024-01-31,5\n" + many + "1,7,2024-01-31 08:00,05\n");
  CHECK(read.schema == "a double, b long, c timestamp, d string");
  CHECK(read.restarts == 1);
  CHECK(read.rows.ends_with("\n1.0,7,2024-01-31T08:00:00.000000Z,05\n"));
  check_refused(read_text("a,b,c,d\n" + many + "1.5,,2024-01-31,5\n", {.widen = false}),
                "line 70002, column 'a': '1.5' does not fit");
  CHECK(rows_from(read_text("d\n" + repeated("01/02/2024\n", 100'000) + "01/13/2024\n")).starts_with("2024-01-02\n"));
}

TEST_CASE("a field may be far longer than a batch") {
  const std::string field = '"' + repeated("word \"\"and\"\",\nä", 150'000) + '"';
  CHECK((rows_from(read_text("a,b\n1," + field + "\n2,x\n")) == "1," + field + "\n2,x\n"));
}

}  // namespace csv_test
