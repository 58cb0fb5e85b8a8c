#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "support/columns.hpp"

namespace select_test {
using namespace lakekit;
using namespace testing;

Batch sample(Random& random, size_t rows) {
  const Schema schema =
      must(Schema::parse("b boolean, i short, l long not null, d decimal(30,2), f double, s string, u uuid, n void,"
                         "a array<struct<x: string not null, y: array<boolean>>>, m map<string, int>"));
  return random_batch(random, schema, rows);
}

TEST_CASE("take, filter, slice and append agree with a list of rows") {
  Random random(3);
  for (const size_t count : {0, 1, 9, 64, 131}) {
    const Batch batch = sample(random, count);
    const std::vector<Row> rows = rows_of(batch);
    const auto check = [](const Batch& got, const std::vector<Row>& wanted) {
      must(detail::validate(got));
      CHECK(rows_of(got) == wanted);
    };

    std::vector<uint8_t> keep(count / 8 + 1);
    for (uint8_t& byte : keep) byte = static_cast<uint8_t>(random.bits());
    std::vector<uint32_t> picks;
    std::vector<Row> picked;
    std::vector<Row> kept;
    for (size_t row = 0; row < count; ++row) {
      picks.push_back(random.below(count));
      picked.push_back(rows[picks.back()]);
      if (detail::get_bit(keep.data(), row)) kept.push_back(rows[row]);
    }
    check(must(detail::take(batch, picks)), picked);
    check(must(detail::filter(batch, keep.data())), kept);

    BatchBuilder builder(batch.schema);
    for (size_t start = 0, size = 0; start < count; start += size) {
      size = random.below(std::min<size_t>(count - start, 20) + 1);
      const Batch part = must(detail::slice(batch, start, size));
      check(part, {rows.data() + start, rows.data() + start + size});
      random.one_in(2) ? builder.append_rows(part, 0, size) : builder.append_rows(batch, start, size);
    }
    check(must(builder.finish()), rows);
  }
}

TEST_CASE("a repeated string is a dictionary, which can be expanded") {
  const Column column = must(detail::repeat("ab", 3));
  CHECK(column.dictionary->length == 1);
  const Column plain = must(detail::without_dictionaries(column));
  CHECK(!plain.dictionary);
  CHECK(plain.values.text() == "ababab");
}

TEST_CASE("dictionary rows are appended as their values, few or many at a time") {
  Column encoded = column_of("int", Row(50, 1));
  encoded.type = TypeId::string;
  encoded.dictionary = std::make_shared<const Column>(column_of("string", {"unused", "ab"}));
  ColumnBuilder builder(TypeId::string);
  builder.append_rows(encoded, 1, 3);
  builder.append_rows(encoded, 3, 47);
  CHECK(values_of(must(builder.finish())) == Row(50, "ab"));
}

TEST_CASE("a finished column keeps its values while the builder goes on") {
  ColumnBuilder builder(TypeId::string);
  builder.append_bytes("first");
  const Column kept = must(builder.finish());
  builder.append_nulls();
  builder.append_bytes("other");
  CHECK(values_of(must(builder.finish())) == Row{Value::null(TypeId::string), "other"});
  CHECK(values_of(kept) == Row{"first"});
}

TEST_CASE("a builder reports its first failure at the end") {
  ColumnBuilder bytes(TypeId::int8);
  bytes.append_value(300);
  bytes.append_value("text");
  check_fails(bytes.finish(), Errc::invalid_data, "out of range for byte");

  BatchBuilder uneven(must(Schema::parse("a int, b int")));
  uneven.column(0).append_nulls();
  check_fails(uneven.finish(), Errc::invalid_argument, "column 'b': it has 0 rows");

  Random random(4);
  const Batch batch = sample(random, 50);
  for (uint64_t limit = 0; limit < 20'000; limit += 331) {
    const detail::BudgetScope scope(memory_limit(limit));
    BatchBuilder builder(batch.schema);
    for (int copy = 0; copy < 10; ++copy) builder.append_rows(batch, 0, 50);
    check_fails(builder.finish(), Errc::out_of_memory);
  }
}

TEST_CASE("a builder refuses what it would store as another value") {
  const auto refuses = [](const Type& type, const auto& append) {
    ColumnBuilder builder(type);
    append(builder);
    check_fails(builder.finish(), Errc::invalid_argument, "was added to a column of type");
  };
  refuses(Type::decimal(10, 2), [](ColumnBuilder& builder) { builder.append_value(5); });
  refuses(Type::temporal(TypeId::timestamp, TimeUnit::millis),
          [](ColumnBuilder& builder) { builder.append_value(Timestamp(Duration(1000))); });
  refuses(TypeId::int32, [](ColumnBuilder& builder) { builder.append_number(int64_t{1}); });
  refuses(TypeId::string, [](ColumnBuilder& builder) { builder.append_number(1); });
  refuses(TypeId::int64, [](ColumnBuilder& builder) { builder.append_bytes("12"); });
  refuses(TypeId::int64, [](ColumnBuilder& builder) { builder.append_rows(column_of("int", {1}), 0, 1); });
}

TEST_CASE("a malformed column is caught before it is used") {
  Batch batch = batch_of("s string", {{"ab"}, {"c"}});
  batch.columns[0].offsets.as<int32_t>()[2] = 99;
  check_fails(detail::validate(batch), Errc::invalid_argument, "column 's': the offsets");
  check_fails(batch.column<double>("s"), Errc::invalid_argument, "holds string");
}

}  // namespace select_test
