// Checked conversions, and the rules between types.
#include "lakekit/detail/data/cast/cast.hpp"

#include "lakekit/detail/data/format/value_text.hpp"
#include "support/columns.hpp"

namespace cast_test {
using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

Type type(std::string_view text) {
  return must(Type::parse(text));
}

/// `text`, read as `from` and converted to `to`; or "error".
std::string converted(std::string_view text, std::string_view from, std::string_view to, CastMode mode) {
  const auto result = cast(must(parse_value(text, type(from))), type(to), mode);
  return result ? to_text(*result) : "error";
}

TEST_CASE("storing loses nothing, and CAST rounds as Spark does") {
  struct Case {
    std::string text, from, to, exact, sql;
  };
  const Case cases[] = {
      {"127", "long", "byte", "127", "127"},
      {"300", "long", "byte", "error", "error"},
      {"-2147483649", "long", "int", "error", "error"},
      {"1.5", "double", "int", "error", "1"},
      {"-1.9", "decimal(5,1)", "int", "error", "-1"},
      {"NaN", "double", "long", "error", "error"},
      {"9223372036854775808", "double", "long", "error", "error"},
      {"1.235", "decimal(9,3)", "decimal(9,2)", "error", "1.24"},
      {"-1.235", "decimal(9,3)", "decimal(9,2)", "error", "-1.24"},
      {"9.995", "decimal(4,3)", "decimal(3,2)", "error", "error"},
      {"0.1", "double", "decimal(20,19)", "0.1000000000000000000", "0.1000000000000000000"},
      {"0.1", "float", "decimal(9,8)", "0.10000000", "0.10000000"},
      {"999999999999999999", "long", "decimal(38,2)", "999999999999999999.00", "999999999999999999.00"},
      {"100", "int", "decimal(4,2)", "error", "error"},
      {"0.30000000000000000001", "decimal(38,20)", "double", "0.3", "0.3"},
      {"1e300", "double", "float", "error", "Infinity"},
      {"2", "int", "boolean", "error", "true"},
      {" 42 ", "string", "int", "42", "42"},
      {"4x", "string", "int", "error", "error"},
      {"1", "int", "string", "1", "1"},
      {"2024-01-31", "date", "timestamp", "2024-01-31T00:00:00.000000Z", "2024-01-31T00:00:00.000000Z"},
      {"1969-12-31T23:00:00", "timestamp", "date", "error", "1969-12-31"},
      {"2024-01-31T08:10:00", "timestamp", "string", "2024-01-31T08:10:00.000000Z", "2024-01-31 08:10:00"},
      {"1969-12-31T23:59:59.5", "timestamp", "long", "error", "-1"},
      {"\xff", "binary", "string", "error", "error"},
  };
  for (const Case& c : cases) {
    INFO(c.text, " from ", c.from, " to ", c.to);
    CHECK(converted(c.text, c.from, c.to, CastMode::exact) == c.exact);
    CHECK(converted(c.text, c.from, c.to, CastMode::sql) == c.sql);
    CHECK(converted(c.text, c.from, c.to, CastMode::or_null) == (c.sql == "error" ? "NULL" : c.sql));
  }
}

TEST_CASE("unsigned values keep their magnitude") {
  CHECK(must(cast(Value::from_integer(TypeId::uint8, 200), TypeId::int16)).integer() == 200);
  CHECK(to_text(must(cast(Value(~uint64_t{0}), Type::decimal(20, 0)))) == "18446744073709551615");
  check_fails(cast(Value(~uint64_t{0}), TypeId::int64), Errc::invalid_data, "does not fit");
  check_fails(cast(Value(-1), TypeId::uint32), Errc::invalid_data, "does not fit");
}

TEST_CASE("timestamps change unit by scaling and flooring") {
  const auto in_unit = [](TimeUnit unit, int64_t ticks) {
    return Value::from_integer(Type::temporal(TypeId::timestamp, unit), ticks);
  };
  CHECK(must(cast(in_unit(TimeUnit::millis, 5), TypeId::timestamp)).integer() == 5000);
  CHECK(must(cast(in_unit(TimeUnit::nanos, -1), TypeId::timestamp)).integer() == -1);
  CHECK(must(cast(in_unit(TimeUnit::nanos, 1999), TypeId::timestamp)).integer() == 1);
  check_fails(cast(in_unit(TimeUnit::millis, INT64_MAX / 10), TypeId::timestamp), Errc::invalid_data);
}

TEST_CASE("the row that fails is named, and null rows never fail") {
  size_t row = 0;
  check_fails(cast(column_of("long", {1, {}, 300}), TypeId::int8, CastMode::exact, &row), Errc::invalid_data, "300");
  CHECK(row == 2);

  Column hidden = column_of("long", {1, {}});
  hidden.values.as<int64_t>()[1] = INT64_MAX;
  CHECK(must(cast(hidden, TypeId::int32)).is_null(1));

  const Type longs = type("array<long>");
  const Column lists = column_of("array<long>", {Value::from_children(longs, {1, 2}), Value::from_children(longs, {}),
                                                 Value::from_children(longs, {300})});
  check_fails(cast(lists, type("array<byte>"), CastMode::exact, &row), Errc::invalid_data, "300");
  CHECK(row == 2);
  CHECK(must(cast(must(slice(lists, 0, 2)), type("array<byte>"))).length == 2);
}

TEST_CASE("struct fields are matched by name") {
  const Value from = Value::from_children(type("struct<b: string, a: long>"), {"x", 1});
  CHECK(to_text(must(cast(from, type("struct<A: int, b: string, c: date>")))) == "{1, x, NULL}");
  check_fails(cast(from, type("struct<a: int>")), Errc::invalid_argument, "'b'");
  check_fails(cast(from, TypeId::int32), Errc::invalid_argument, "cannot be converted");
}

TEST_CASE("a widening keeps every value") {
  const char* const names[] = {"byte",           "short",  "int",          "long",
                               "float",          "double", "decimal(5,2)", "decimal(12,2)",
                               "decimal(38,10)", "date",   "timestamp_ntz"};
  Random random(1);
  size_t pairs = 0;
  for (const char* from : names) {
    const Column column = random_batch(random, {{"x", type(from)}}, 200).columns[0];
    for (const char* to : names) {
      if (!widens_to(type(from), type(to))) continue;
      INFO(std::string(from), " to ", std::string(to));
      CHECK(values_of(must(cast(must(cast(column, type(to))), type(from)))) == values_of(column));
      ++pairs;
    }
  }
  CHECK(pairs == 35);
}

TEST_CASE("common types") {
  const auto common = [](std::string_view a, std::string_view b) { return common_type(type(a), type(b)); };
  CHECK(common("byte", "int") == type("int"));
  CHECK(common("long", "float") == type("double"));
  CHECK(common("int", "decimal(5,2)") == type("decimal(12,2)"));
  CHECK(common("date", "timestamp") == type("timestamp"));
  CHECK(common("struct<a: int>", "struct<a: long, b: date>") == type("struct<a: long, b: date>"));
  CHECK(common_type(TypeId::uint8, TypeId::int8) == type("short"));
  CHECK(common_type(TypeId::uint64, TypeId::int8) == type("decimal(20,0)"));
  CHECK(!common("string", "int"));
  CHECK(!common("boolean", "int"));
}

}  // namespace cast_test
