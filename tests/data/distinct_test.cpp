#include "lakekit/detail/data/distinct.hpp"

#include <cmath>

#include "support/columns.hpp"

namespace distinct_test {
using namespace lakekit;
using namespace testing;
using detail::DistinctRows;
using detail::Sameness;

TEST_CASE("distinct rows get the numbers that a search of the earlier rows gives them") {
  for (const char* columns : {"a long", "a string", "a boolean, b byte, c float", "a string, b binary",
                              "a array<boolean>, b struct<x: boolean, y: map<byte, string>>", "a decimal(30,1)"}) {
    Random random(7);
    const Schema schema = must(Schema::parse(columns));
    const Batch pool = random_batch(random, schema, 150);
    DistinctRows table;
    std::vector<Row> seen;
    for (int round = 0; round < 4; ++round) {
      std::vector<uint32_t> picks(random.below(400));
      for (uint32_t& pick : picks) pick = random.below(pool.rows);
      const Batch rows = must(detail::take(pool, picks));
      std::vector<uint32_t> known;
      std::vector<uint32_t> numbers;
      const size_t before = seen.size();
      for (const Row& row : rows_of(rows)) {
        numbers.push_back(static_cast<uint32_t>(std::find(seen.begin(), seen.end(), row) - seen.begin()));
        known.push_back(numbers.back() < before ? numbers.back() : DistinctRows::none);
        if (numbers.back() == seen.size()) seen.push_back(row);
      }
      const auto listed = [](const auto& found) { return std::vector<uint32_t>(found.begin(), found.end()); };
      CHECK(listed(must(table.find(rows.columns))) == known);
      CHECK(listed(must(table.number(rows.columns))) == numbers);
    }
    CHECK(table.size() == seen.size());
  }
}

TEST_CASE("zeros, NaNs and empty strings are told apart as asked") {
  const auto count = [](Sameness sameness, const Type& type, const std::vector<Value>& values) {
    ColumnBuilder builder(type);
    for (const Value& value : values) builder.append_value(value);
    const Column column = must(builder.finish());
    DistinctRows table(sameness);
    must(table.number({&column, 1}));
    return table.size();
  };
  const std::vector<Value> reals = {0.0, -0.0, std::nan(""), -std::nan(""), Value()};
  CHECK(count(Sameness::equal, TypeId::float64, reals) == 3);
  CHECK(count(Sameness::identical, TypeId::float64, reals) == 5);
  const std::vector<Value> texts = {"", Value(), std::string(253, 'a'), std::string(254, 'a'), std::string(255, 'a')};
  CHECK(count(Sameness::identical, TypeId::string, texts) == 5);
  CHECK(count(Sameness::partition, TypeId::string, texts) == 4);
}

}  // namespace distinct_test
