#include "lakekit/detail/data/field_index.hpp"
#include "support/columns.hpp"

namespace type_test {
using namespace lakekit;
using testing::check_fails;
using testing::must;

TEST_CASE("a schema reads back from its own spelling") {
  const Schema schema =
      must(Schema::parse("ID BIGINT NOT NULL, `odd ``name`: varchar(20), t timestamp(9), d decimal(38, 2),"
                         "m map<string, array<struct<a: int not null, b float> not null>>"));
  CHECK(schema.to_string() ==
        "ID long not null, `odd ``name` string, t timestamp(9), d decimal(38,2), "
        "m map<string, array<struct<a: int not null, b: float> not null>>");
  CHECK(must(Schema::parse(schema.to_string())) == schema);
  CHECK(schema.find("id") == 0);
  check_fails(schema.index_of("nope"), Errc::invalid_argument, "the columns are ID, odd `name, t");
}

TEST_CASE("an index of names answers as a walk does, while the list grows and once it is a schema") {
  const std::string stems[] = {"é", "É", "col", "COL", "Col", ""};
  const auto name_of = [&](size_t number) { return detail::concat(stems[number * 7 % 6], number * number % 41); };
  std::vector<Field> fields;
  detail::FieldIndex index;
  for (size_t number = 0; number < 150; ++number) {
    CHECK(index.find(fields, name_of(number)) == detail::find_field(fields, name_of(number)));
    fields.push_back({name_of(number), TypeId::int32});
  }
  const Schema schema = fields;
  for (const std::string& stem : stems) {
    for (int number = 0; number < 45; ++number) {
      const std::string name = detail::concat(stem, number);
      CHECK(schema.find(name) == detail::find_field(fields, name));
    }
  }
}

TEST_CASE("a wrong schema says where") {
  check_fails(Schema::parse("a int, b strng"), Errc::invalid_argument, "column 'b': there is no type 'strng'");
  check_fails(Schema::parse("a int b int"), Errc::invalid_argument, "expected a comma or the end at 'b int'");
  check_fails(Schema::parse("a decimal(39,0)"), Errc::invalid_argument, "1 to 38 digits");
  check_fails(Schema::parse("a int, A int"), Errc::invalid_argument, "differ only in letter case");
  check_fails(Schema::parse("s struct<x int, x int>"), Errc::invalid_argument, "in 's': two columns are named 'x'");
  check_fails(Schema::parse(""), Errc::invalid_argument, "expected a column name");
  std::string deep;
  for (int level = 0; level < 10'000; ++level) deep += "array<";
  check_fails(Type::parse(deep), Errc::invalid_argument, "deeper than 64");
}

TEST_CASE("a type that lacks its parameters is refused") {
  for (const Type& type : {Type(TypeId::list), Type(TypeId::map), Type::decimal(39, 0), Type::decimal(5, -1)}) {
    const Schema schema = {{"s", Type::structure({{"a", type}})}};
    check_fails(detail::check_names(schema.fields()), Errc::invalid_argument,
                "in 's': column 'a' has the impossible type");
  }
}

TEST_CASE("values are ordered as Spark orders them") {
  CHECK(compare(Value::null(TypeId::float64), -1e300) < 0);
  CHECK(compare(std::nan(""), std::numeric_limits<double>::infinity()) > 0);
  CHECK(compare(std::nan(""), std::nan("")) == 0);
  CHECK(compare(-0.0, 0.0) == 0);
  CHECK(compare("é", "z") > 0);
  CHECK(compare(uint64_t{1} << 63, uint64_t{0}) > 0);
}

}  // namespace type_test
