// What expressions mean.
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/bound.hpp"
#include "support/columns.hpp"

namespace evaluate_test {
using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

Result<Column> evaluate(std::string_view sql, const Batch& batch = {.rows = 1}) {
  LAKEKIT_TRY(BoundExpr bound, BoundExpr::bind(must(Expr::parse(sql)), batch.schema));
  return bound.evaluate(batch);
}

std::string texts(std::string_view sql, const Batch& batch = {.rows = 1}) {
  std::string all;
  for (const Value& value : values_of(must(evaluate(sql, batch)))) all += (all.empty() ? "" : " ") + to_text(value);
  return all;
}

void check_all(std::initializer_list<std::pair<std::string, std::string>> cases, const Batch& batch = {.rows = 1}) {
  for (const auto& one : cases) {
    INFO(one.first);
    CHECK(texts(one.first, batch) == one.second);
  }
}

TEST_CASE("logic has three values") {
  check_all({{"x = 1", "true false NULL"},
             {"NOT (x = 1)", "false true NULL"},
             {"x IN (1, NULL)", "true NULL NULL"},
             {"x NOT IN (1, NULL)", "false NULL NULL"},
             {"x = 1 OR NULL", "true NULL NULL"},
             {"x = 1 AND NULL", "NULL false NULL"},
             {"x = 1 OR x IS NULL", "true false true"},
             {"x <=> 1", "true false false"},
             {"x <=> x + 0", "true true true"},
             {"x IS DISTINCT FROM NULL", "true true false"},
             {"(x = 1) IS NOT TRUE", "false true true"},
             {"coalesce(nullif(x, 2), 7)", "1 7 7"},
             {"CASE x WHEN 1 THEN 'a' WHEN 2 THEN 'b' END", "a b NULL"}},
            batch_of("x int", {{1}, {2}, {{}}}));
}

TEST_CASE("a literal is never rounded to the column's type") {
  check_all({{"x < 2.5", "true false NULL"},
             {"x = 2.5", "false false NULL"},
             {"x <> 2.5", "true true NULL"},
             {"x >= 2.5e0", "false true NULL"},
             {"x IN (2.0, 3.5)", "true false NULL"},
             {"x < 300", "true true NULL"},
             {"x > -1e40", "true true NULL"},
             {"x > 9.99", "false false NULL"},
             {"x < CAST('NaN' AS double)", "true true NULL"},
             {"2.5 > X", "true false NULL"},
             {"x = '3'", "false true NULL"}},
            batch_of("x byte", {{2}, {3}, {{}}}));
  check_all({{"f = 0.1", "false"}, {"f > 0.1", "true"}, {"f = 0.1F", "true"}, {"f < 1e300", "true"}},
            batch_of("f float", {{0.1f}}));
  check_all({{"d < TIMESTAMP '2024-01-31 08:00'", "true"}, {"d = '2024-01-31'", "true"}},
            batch_of("d date", {{Date(std::chrono::days(19753))}}));
}

TEST_CASE("a literal keeps the digits that a column of milliseconds lacks") {
  const Schema schema = {{"t", Type::temporal(TypeId::timestamp, TimeUnit::millis)}};
  const Batch batch = {schema, {must(repeat(Value::from_integer(schema[0].type, 1), 1))}, 1};
  check_all({{"t < '1970-01-01 00:00:00.0015'", "true"}, {"t = TIMESTAMP '1970-01-01 00:00:00.0015'", "false"}}, batch);
}

TEST_CASE("NaN is greatest and equals itself, and the zeros are equal") {
  check_all({{"x > 5", "false true false"},
             {"x <> 1", "false true true"},
             {"x = x", "true true true"},
             {"x = 0", "false false true"},
             {"x IN (0, CAST('NaN' AS double))", "false true true"}},
            batch_of("x double", {{1.0}, {std::nan("")}, {-0.0}}));
}

TEST_CASE("arithmetic has Spark's types") {
  check_all({{"7 / 2", "3.5"},
             {"-7 div 2", "-3"},
             {"-7 % 2", "-1"},
             {"0.1 + 0.2", "0.3"},
             {"1.0 / 3", "0.333333"},
             {"-2.00 / 3", "-0.666667"},
             {"7.5 % -2", "1.5"},
             {"7.5 div 2", "3"},
             {"CAST(100.5 AS decimal(38,18)) * CAST(-100.5 AS decimal(38,18))", "-10100.250000"},
             {"CAST(2e19 AS decimal(38,18)) / CAST(3 AS decimal(38,18))", "6666666666666666666.666667"},
             {"2147483647L + 1", "2147483648"},
             {"-9223372036854775808 % -1", "0"},
             {"DATE '2024-02-28' + 2", "2024-03-01"},
             {"DATE '2024-03-01' - DATE '2024-02-01'", "29"}});
}

TEST_CASE("overflow and division by zero are errors") {
  for (const char* sql : {"2147483647 + 1", "9223372036854775807 * 2", "-9223372036854775808 div -1", "127Y + 1Y",
                          "abs(-2147483648)", "99999999999999999999999999999999999999 + 1"}) {
    check_fails(evaluate(sql), Errc::invalid_data, "overflow");
  }
  for (const char* sql : {"1 / 0", "1 % 0", "1.5 / 0", "1e0 / 0", "1 div 0", "pmod(1, 0)"}) {
    check_fails(evaluate(sql), Errc::invalid_data, "division by zero");
  }
}

TEST_CASE("a function of whole numbers does not drop a fraction") {
  for (const char* sql : {"pmod(5.5, 2)", "pmod(5, 2.5e0)", "timestamp_seconds(1.5)"}) {
    check_fails(evaluate(sql), Errc::invalid_argument, "expected a whole number");
  }
}

TEST_CASE("a failure quotes the part that failed") {
  check_fails(evaluate("n = 1 AND s > 5", batch_of("n int, s string", {{1, "x"}})), Errc::invalid_data,
              "in 's > 5': 'x' is not a valid long");
}

TEST_CASE("a guard keeps rows from failing") {
  const Batch batch = batch_of("x int", {{0}, {4}, {{}}});
  check_all({{"x <> 0 AND 8 / x = 2", "false true NULL"},
             {"x = 0 OR 8 / x = 1", "true false NULL"},
             {"if(x = 0, -1, 8 div x)", "-1 2 NULL"},
             {"CASE WHEN x > 9 THEN 1 / 0 END", "NULL NULL NULL"}},
            batch);
  BoundExpr test = must(BoundExpr::bind_filter(8 / col("x") == 2, batch.schema));
  check_fails(test.select(batch), Errc::invalid_data, "division by zero");
  uint8_t selection = 0b110;
  must(test.narrow(batch, &selection));
  CHECK(selection == 0b010);
}

TEST_CASE("LIKE counts characters") {
  check_all({{"s LIKE '_'", "true false false false NULL"},
             {"s LIKE 'a%'", "false true true false NULL"},
             {"s NOT LIKE 'a%c'", "true false true true NULL"},
             {R"(s LIKE '%\%')", "false false true false NULL"},
             {"s LIKE ''", "false false false true NULL"},
             {"s ILIKE 'É'", "true false false false NULL"},
             {"s > 'z'", "true false false false NULL"}},
            batch_of("s string", {{"é"}, {"abcbc"}, {"a%"}, {""}, {{}}}));
}

TEST_CASE("RLIKE takes linear time, and refuses what it cannot match") {
  check_all({{R"('a.b@c.org' RLIKE r'^[\w.+-]+@\w+(\.[a-z]{2,3})+$')", "true"},
             {"'ab' RLIKE '^(a|x|ab)$'", "true"},
             {"'é' RLIKE '^.$'", "true"},
             {"lpad('', 300, 'a') RLIKE '^(a*)*(a*)*b'", "false"}});
  check_fails(evaluate("'a' RLIKE '(?=a)'"), Errc::invalid_data, "look-around");
  check_fails(evaluate("'a' RLIKE '(a{999}){999}'"), Errc::invalid_data, "too long");
}

TEST_CASE("functions on which DuckDB is no guide give Spark's answers") {
  check_all(
      {{"substring('héllo', -4, 2)", "él"},
       {"substr('hello', 0, 2)", "he"},
       {"concat('a', NULL)", "NULL"},
       {"'a' || 1", "a1"},
       {"round(2.675e0, 2)", "2.68"},
       {"round(-1250, -2)", "-1300"},
       {"pmod(-7, 3)", "2"},
       {"dayofweek(DATE '2024-01-28')", "1"},
       {"datediff(DATE '2024-03-01', '2024-02-01')", "29"},
       {"add_months(DATE '2024-01-31', 1)", "2024-02-29"},
       {"trunc(DATE '2024-05-31', 'QUARTER')", "2024-04-01"},
       {"date_format(TIMESTAMP '1969-12-31 23:05:09.25', \"yyyy-MM-dd'T'HH:mm:ss.SSS\")", "1969-12-31T23:05:09.250"},
       {"TIMESTAMP '2024-01-31 08:00' + INTERVAL '1' MONTH - INTERVAL '2 hours'", "2024-02-29T06:00:00.000000Z"},
       {"try_cast('x' AS int)", "NULL"},
       {"current_date > DATE '2020-01-01'", "true"}});
}

TEST_CASE("nested values") {
  const Schema schema = must(Schema::parse("p struct<q: long>, a array<long>, m map<string, long>"));
  const Value entry = Value::from_children(schema[2].type.fields()[0].type, {"k", 3});
  const Row full = {Value::from_children(schema[0].type, {1}), Value::from_children(schema[1].type, {5, 6}),
                    Value::from_children(schema[2].type, {entry})};
  check_all({{"P.Q = 1", "true NULL"},
             {"p IS NULL", "false true"},
             {"size(a) + a[0] + element_at(a, -1) + m['k']", "16 NULL"},
             {"a[2] IS NULL AND m['x'] IS NULL", "true true"},
             {"array_contains(a, 6)", "true NULL"}},
            batch_of(schema.to_string(), {full, {{}, {}, {}}}));
}

TEST_CASE("mistakes are found when binding") {
  const Schema schema = must(Schema::parse("x int, d date"));
  const auto bind = [&](std::string_view sql) { return BoundExpr::bind_filter(must(Expr::parse(sql)), schema); };
  check_fails(bind("y = 1"), Errc::invalid_argument, "'y'");
  check_fails(bind("x + 1"), Errc::invalid_argument, "true or false");
  check_fails(bind("x = d"), Errc::invalid_argument, "int and date do not mix");
  check_fails(bind("d = 'soon'"), Errc::invalid_argument, "'soon' is not a valid date");
  check_fails(bind("x.a = 1"), Errc::invalid_argument, "no field 'a'");
  check_fails(bind("year() = 1"), Errc::invalid_argument, "year()");
}

TEST_CASE("a string in double quotes is refused where it may be meant as a column") {
  const Schema schema = must(Schema::parse("status string, kind string"));
  const auto bind = [&](std::string_view sql) { return BoundExpr::bind_filter(must(Expr::parse(sql)), schema); };
  for (const char* sql : {R"("Status" <> 'keep')", R"(kind = "status")", R"("stauts" IS NOT NULL)",
                          R"(kind = 'a' OR lower("stauts") NOT IN ('x'))", R"(startswith("stauts", 's'))"}) {
    check_fails(bind(sql), Errc::invalid_argument, "may be a column or a string; write `");
  }
  CHECK(must(bind(R"(status IN ("old", lower("GONE")) AND kind <> 'status')")).columns().size() == 2);
}

TEST_CASE("answers follow the dictionary when it changes") {
  Batch batch = batch_of("s string", {{""}, {""}, {""}, {""}});
  const int32_t indices[] = {2, 0, 1, 2};
  batch.columns[0].values = must(Buffer::copy_of({reinterpret_cast<const uint8_t*>(indices), sizeof indices}));
  BoundExpr test = must(BoundExpr::bind_filter(col("s").in({"a", "c"}), batch.schema));
  const std::pair<Row, int> cases[] = {
      {{"a", "b", "c"}, 0b1011}, {{"x", "a", "c"}, 0b1101}, {{"x", "y", "z"}, 0}, {{"c", "y", "z"}, 0b0010}};
  for (const auto& [entries, selected] : cases) {
    batch.columns[0].dictionary = std::make_shared<Column>(column_of("string", entries));
    CHECK(must(test.select(batch)).data()[0] == selected);
    CHECK(must(test.select(batch)).data()[0] == selected);
  }
}

TEST_CASE("a filter tells what it needs") {
  const Schema schema = must(Schema::parse("a int, b string, c double, d int"));
  const Expr sql = must(Expr::parse("c = 1 AND (b = 'x' OR b IN ('y')) AND 1 = 1 AND a IN (2, 2.5)"));
  const BoundExpr test = must(BoundExpr::bind_filter(sql, schema));
  CHECK(test.columns() == std::vector<size_t>{0, 1, 2});
  CHECK(test.conjuncts().size() == 3);
  CHECK(!test.can_fail());
  const std::vector<EqualitySet> sets = test.equality_sets();
  CHECK(sets.size() == 2);
  CHECK(sets.at(0).values == Row{"x", "y"});
  CHECK(sets.at(1).values == Row{Value::from_integer(TypeId::int32, 2)});
  CHECK(must(BoundExpr::bind_filter({}, schema)).always_true());
  CHECK(must(BoundExpr::bind_filter(col("a") == Value(), schema)).never_true());
}

}  // namespace evaluate_test
