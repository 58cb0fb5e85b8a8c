// Decimals, dates, times and whole values to and from text.

#include "lakekit/detail/data/format/value_text.hpp"

#include "support/columns.hpp"

namespace value_text_test {

using namespace lakekit;
using namespace lakekit::detail;
using testing::check_fails;
using testing::must;

std::string reread(std::string_view text, std::string_view type) {
  const Result<Value> value = parse_value(text, must(Type::parse(type)));
  return value ? to_text(*value) : "refused";
}

std::string rounded(std::string_view text, Rounding rounding) {
  Int128 unscaled;
  return parse_decimal(text, 4, 2, unscaled, rounding) ? to_text(Value::from_integer(Type::decimal(4, 2), unscaled))
                                                       : "refused";
}

TEST_CASE("decimals are exact") {
  CHECK(reread("12.3", "decimal(4,2)") == "12.30");
  CHECK(reread("-.05", "decimal(2,2)") == "-0.05");
  CHECK(reread("1.2E+3", "decimal(6,1)") == "1200.0");
  CHECK(reread("0e999999", "decimal(6,1)") == "0.0");
  CHECK(reread("1.2300", "decimal(4,2)") == "1.23");
  CHECK(reread("1.231", "decimal(4,2)") == "refused");
  CHECK(reread("100", "decimal(4,2)") == "refused");
  const std::string nines(38, '9');
  CHECK(reread("-" + nines, "decimal(38,0)") == "-" + nines);
  CHECK(reread(nines + "9", "decimal(38,0)") == "refused");
}

TEST_CASE("decimals round as asked") {
  CHECK(rounded("-1.235", Rounding::half_up) == "-1.24");
  CHECK(rounded("0.0009", Rounding::half_up) == "0.00");
  CHECK(rounded("-1.231", Rounding::floor) == "-1.24");
  CHECK(rounded("1e-30", Rounding::ceiling) == "0.01");
  CHECK(rounded("99.995", Rounding::half_up) == "refused");
}

TEST_CASE("big-endian integers are signed") {
  Int128 number;
  CHECK((from_big_endian("\xff", number) && number == Int128(-1)));
  CHECK((from_big_endian({"\x00\xff", 2}, number) && number == Int128(255)));
  CHECK((from_big_endian(std::string(20, '\xff'), number) && number == Int128(-1)));
  CHECK(!from_big_endian(std::string(17, '\x01'), number));
}

TEST_CASE("integers must be whole and in range") {
  CHECK(reread("-128", "byte") == "-128");
  CHECK(reread("128", "byte") == "refused");
  CHECK(reread("3.0", "int") == "3");
  CHECK(reread("1.5", "int") == "refused");
  CHECK(to_text(must(parse_value("18446744073709551615", TypeId::uint64))) == "18446744073709551615");
  check_fails(parse_value("-1", TypeId::uint8), Errc::invalid_data, "'-1' is not a valid");
}

TEST_CASE("the calendar agrees with the standard library") {
  for (int days = -800'000; days<3'000'000; days += days> - 1000 && days < 12'000 ? 1 : 97) {
    const std::chrono::year_month_day expected{Date(std::chrono::days(days))};
    const CivilDate date = civil_from_days(days);
    const bool same = date.year == int{expected.year()} && date.month == static_cast<int>(unsigned{expected.month()}) &&
                      date.day == static_cast<int>(unsigned{expected.day()});
    if (!same || !is_real_date(date) || days_from_civil(date) != days) FAIL_CHECK(days);
  }
}

TEST_CASE("timestamps take offsets, and round down") {
  CHECK(reread("2024-01-31 08:15", "timestamp") == "2024-01-31T08:15:00.000000Z");
  CHECK(reread("2024-01-31T08:15:00.25+01:30", "timestamp") == "2024-01-31T06:45:00.250000Z");
  CHECK(reread("2024-01-31 12:15:00 AM UTC", "timestamp") == "2024-01-31T00:15:00.000000Z");
  CHECK(reread("1969-12-31T23:59:59.9999999Z", "timestamp") == "1969-12-31T23:59:59.999999Z");
  CHECK(reread("2024-01-31", "timestamp_ntz") == "2024-01-31T00:00:00.000000");
  for (const char* text :
       {"2023-02-29", "2024-13-01", "2024-01-31T", "2024-01-31 24:00", "2024-01-31 08:15 CET", "999999-01-01"}) {
    CHECK(reread(text, "timestamp") == "refused");
  }
  CHECK(reread("2024-01-31 08:15", "date") == "refused");
  check_fails(parse_timestamp("yesterday"), Errc::invalid_argument, "write it as");
}

TEST_CASE("the ends of each range print and read back") {
  for (const TimeUnit unit : {TimeUnit::millis, TimeUnit::micros, TimeUnit::nanos}) {
    for (const int64_t ticks : {INT64_MIN, int64_t{-1}, INT64_MAX}) {
      const Value value = Value::from_integer(Type::temporal(TypeId::timestamp, unit), ticks);
      CHECK(must(parse_value(to_text(value), value.type())) == value);
    }
  }
  CHECK(to_text(Value::from_integer(TypeId::date, 2'932'897)) == "+10000-01-01");
}

TEST_CASE("every flat value reads back from its text") {
  testing::Random random(1);
  const Schema schema = must(Schema::parse(
      "a boolean, b byte, c long, d float, e double, f decimal(9,9), g decimal(38,10), h date, i timestamp"));
  for (const Column& column : testing::random_batch(random, schema, 300).columns) {
    for (size_t row = 0; row < column.length; ++row) {
      if (column.is_null(row)) continue;
      char text[max_scalar_text];
      const std::string written(text, write_scalar(text, column, row));
      CHECK(written == to_text(column.value_at(row)));
      CHECK(must(parse_value(written, column.type)) == column.value_at(row));
    }
  }
}

}  // namespace value_text_test
