// Pruning drops what it can, and never what might match.
#include "expr/chunks.hpp"
#include "support/columns.hpp"

namespace pruning_test {
using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

/// A letter for each container: `-` no row matches, `~` some might, `A` all do.
std::string verdicts(std::string_view sql, std::string_view schema, StatisticsSource& source) {
  const Verdicts found =
      must(prune(must(BoundExpr::bind_filter(must(Expr::parse(sql)), must(Schema::parse(schema)))), source));
  std::string letters;
  for (size_t index = 0; index < source.size(); ++index) {
    letters += get_bit(found.all_match.data(), index) ? 'A' : get_bit(found.may_match.data(), index) ? '~' : '-';
  }
  return letters;
}

void check_verdicts(std::string_view schema, const std::vector<Row>& containers,
                    std::initializer_list<std::pair<std::string, std::string>> cases) {
  std::vector<Batch> batches;
  for (const Row& values : containers) {
    std::vector<Row> rows;
    for (const Value& value : values) rows.push_back({value});
    batches.push_back(batch_of(schema, rows));
  }
  Chunks chunks(batches);
  for (const auto& one : cases) {
    INFO(one.first);
    CHECK(verdicts(one.first, schema, chunks) == one.second);
  }
}

TEST_CASE("bounds and null counts decide") {
  check_verdicts("x int", {{1, 1}, {1, Value()}, {2, 9}, {Value()}, {}},
                 {{"x = 1", "A~---"},
                  {"NOT (x = 1)", "--A--"},
                  {"NOT (x = 5 OR x = 1)", "--~--"},
                  {"x < 2.5", "A~~--"},
                  {"x IN (0, 1, 10)", "A~---"},
                  {"x NOT IN (1, NULL)", "-----"},
                  {"x IS NULL", "-~-A-"},
                  {"(x > 0) IS NULL", "-~-A-"},
                  {"x <=> 1", "A~---"},
                  {"x + 10 > 11", "--A--"},
                  {"x % 2 = 0", "~~~~-"},
                  {"TRUE", "AAAA-"}});
}

TEST_CASE("floats may hold NaN beyond their bounds") {
  check_verdicts("x double", {{1.0, std::nan("")}},
                 {{"x > 5", "~"}, {"x <> 1", "~"}, {"x = 5", "-"}, {"x < 0", "-"}, {"x < 5", "~"}, {"x = 'NaN'", "~"}});
}

TEST_CASE("prefixes and rising functions prune") {
  check_verdicts("s string", {{"abc", "abd"}, {"a", "b"}, {"é"}},
                 {{"s LIKE 'ab%'", "A~-"}, {"s LIKE 'ab_'", "~~-"}, {"s > 'z'", "--A"}});
  const auto day = [](int number) { return Date(std::chrono::days(number)); };
  check_verdicts("d date", {{day(0), day(10)}, {day(360), day(370)}, {day(800)}},
                 {{"year(d) = 1970", "A~-"}, {"CAST(d AS timestamp) >= '1972-01-01'", "--A"}});
}

TEST_CASE("any expression on a partition column is exact") {
  check_verdicts("part int", {{0}, {9}, {10}, {Value()}},
                 {{"part % 2 = 0", "A-A-"}, {"part > 9", "--A-"}, {"part <> 0 AND 9 / part = 1", "-A--"}});
}

struct Given : StatisticsSource {
  ColumnStatistics known;
  size_t size() const override { return 3; }
  Result<Column> row_counts() override { return Column{}; }
  Result<ColumnStatistics> statistics(std::span<const size_t>, const Type&) override { return known; }
};

TEST_CASE("missing and impossible statistics mean unknown") {
  Given source;
  CHECK(verdicts("x = 5 OR x IS NULL", "x double", source) == "~~~");
  source.known.min = column_of("double", {9.0, std::nan(""), 7.0});
  source.known.max = column_of("double", {1.0, std::nan(""), {}});
  CHECK(verdicts("x = 5", "x double", source) == "~~-");
  CHECK(verdicts("x IS NULL", "x double", source) == "~~~");
}

std::string random_test(Random& random, int depth) {
  const auto pick = [&](std::initializer_list<const char*> from) {
    return std::string(from.begin()[random.below(from.size())]);
  };
  if (depth > 0 && !random.one_in(3)) {
    const std::string left = random_test(random, depth - 1);
    const std::string right = random_test(random, depth - 1);
    return concat(pick({"(", "NOT ("}), left, pick({" AND ", " OR "}), right, pick({")", ")", ") IS NULL"}));
  }
  const auto number = [&] {
    return random.one_in(2) ? pick({"i", "f", "m", "part", "p.q", "i + 1", "2 - i", "CAST(m AS int)"})
                            : pick({"0", "1", "-1.5", "1e0", "NULL", "CAST('NaN' AS double)", "300"});
  };
  if (random.one_in(6)) return pick({"b", "s LIKE 'a%'", "s LIKE 'b_'", "s <= 'b'", "s IN ('', 'a')", "p IS NULL"});
  const std::string left = number();
  const std::string right = number();
  if (random.one_in(6)) return concat(left, " IN (2, ", right, ")");
  return concat(left, pick({" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> "}), right);
}

TEST_CASE("verdicts agree with the rows for random filters") {
  const Schema schema =
      must(Schema::parse("i byte, f float, m decimal(2,1), b boolean, s string, p struct<q: int>, part byte"));
  Random random(7);
  std::vector<Batch> batches;
  for (int index = 0; index < 70; ++index) {
    batches.push_back(random_batch(random, schema, 1 + random.below(3)));
    batches.back().columns[6] = must(repeat(random_value(random, schema[6]), batches.back().rows));
  }
  Chunks chunks(batches);
  size_t dropped = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string sql = random_test(random, 2);
    INFO(sql);
    const BoundExpr test = must(BoundExpr::bind_filter(must(Expr::parse(sql)), schema));
    const Verdicts found = must(prune(test, chunks));
    CHECK(chunks.agrees_with(test, found));
    dropped += batches.size() - count_bits(found.may_match.data(), batches.size());
  }
  CHECK(dropped > 400 * batches.size() / 4);
}

}  // namespace pruning_test
