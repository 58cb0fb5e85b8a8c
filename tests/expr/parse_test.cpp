// Reading and printing SQL.
#include "lakekit/detail/expr/bound.hpp"
#include "support/columns.hpp"

namespace parse_test {
using namespace lakekit;
using namespace testing;

std::string reprinted(std::string_view sql) {
  return must(Expr::parse(sql)).to_string();
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("printing keeps the meaning, and only the brackets it needs") {
  const std::pair<std::string, std::string> cases[] = {
      {"a=1 or (b==2 and not c!=3)", "a = 1 OR b = 2 AND NOT c <> 3"},
      {"(a or b) and c", "(a OR b) AND c"},
      {"(a - b) - (c - d) * e", "a - b - (c - d) * e"},
      {"a - (b - c)", "a - (b - c)"},
      {"x between 1 and 2.50", "x >= 1 AND x <= 2.50"},
      {"`odd name`.`a``b` is not null", "`odd name`.`a``b` IS NOT NULL"},
      {"`and` not in (1, null)", "NOT `and` IN (1, NULL)"},
      {R"(s = 'it''s' "\t\\")", "s = 'it\\'s\t\\\\'"},
      {"s like 'a!%' escape '!'", R"(s LIKE 'a\\%')"},
      {"date = date '2024-01-31' -- a comment", "date = DATE '2024-01-31'"},
      {"t > timestamp '2024-01-31 09:00+01:00'", "t > TIMESTAMP '2024-01-31T08:00:00.000000Z'"},
      {"interval - interval 2 days", "timestampadd(day, -2L, interval)"},
      {"x::int + 1L + 1e0 + -3", "CAST(x AS int) + 1L + 1.0D + -3"},
      {"b = x'0aF'", "b = X'00af'"},
      {"when = end and case is null and like like left", "`when` = end AND `case` IS NULL AND `like` LIKE left"},
      {"case when when then then else else end", "CASE WHEN `when` THEN `then` ELSE `else` END"},
      {"1 .a", "(1).a"},
      {"t < now()", "t < current_timestamp()"},
  };
  for (const auto& [written, printed] : cases) {
    CHECK(reprinted(written) == printed);
    CHECK(reprinted(printed) == printed);
  }
}

TEST_CASE("C++ operators build the same trees") {
  const std::string_view sensor = "a'b";
  CHECK((col("sensor") == sensor && col("celsius") > 30.0).to_string() == R"(sensor = 'a\'b' AND celsius > 30.0D)");
  CHECK((1 < col("a.b") || !col("p").field("q").is_null()).to_string() == "1 < `a.b` OR p.q IS NOT NULL");
  CHECK((Expr() && col("x").in({1, 2})).to_string() == "x IN (1, 2)");
  CHECK(Expr().empty());
}

TEST_CASE("a syntax error names the place and what was expected") {
  check_fails(Expr::parse(""), Errc::invalid_argument, "expected a value before the end");
  check_fails(Expr::parse("a = 1 b"), Errc::invalid_argument, "position 7: expected an operator, not 'b'");
  check_fails(Expr::parse("a = 'x"), Errc::invalid_argument, "position 5: the opening ' is never closed");
  check_fails(Expr::parse("(a = 1"), Errc::invalid_argument, "expected ')'");
  check_fails(Expr::parse("a IN ()"), Errc::invalid_argument, "expected a value");
  check_fails(Expr::parse("d = DATE '2024-02-30'"), Errc::invalid_argument, "2024-02-30");
  check_fails(Expr::parse("CAST(a AS blob)"), Errc::invalid_argument, "blob");
  check_fails(Expr::parse("extract(timestampadd FROM)"), Errc::invalid_argument, "a part of a date");
  check_fails(Expr::parse("sha2(a, 256)"), Errc::unsupported, "'sha2'");
}

TEST_CASE("size is limited, above real use") {
  CHECK(Expr::parse("a = 0" + repeated(" OR a = 1", 10'000)));
  CHECK(Expr::parse("a IN (0" + repeated(", 1", 10'000) + ")"));
  CHECK(Expr::parse(repeated("(", 150) + "a" + repeated(")", 150)));
  for (const char* opening : {"(", "NOT ", "- ", "abs(", "CASE WHEN ", "a + "}) {
    check_fails(Expr::parse(repeated(opening, 5'000) + "a"), Errc::invalid_argument, "nests over 200 deep");
  }
  const std::string doubling = repeated("coalesce(", 40) + "a" + repeated(", 1)", 40);
  check_fails(Expr::parse(doubling), Errc::invalid_argument, "operators");
}

TEST_CASE("columns can be listed and replaced") {
  const Expr test = must(Expr::parse("a.b > c AND year(d) = 2024"));
  CHECK(detail::referenced_paths(test) == std::vector<std::vector<std::string>>{{"a", "b"}, {"c"}, {"d"}});
  const auto replacement = [](std::string_view name) { return name == "c" ? std::optional(Expr(5)) : std::nullopt; };
  CHECK(detail::substitute_columns(test, replacement).to_string() == "a.b > 5 AND year(d) = 2024");
}

}  // namespace parse_test
