#include <cmath>

#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "snapshot/made_log.hpp"

namespace statistics_test {

using namespace testing;

bool may_match(std::string_view type, std::string stats, std::string_view where) {
  MadeLog log(metadata_of(concat("x ", type)));
  log.add(file_named("f", std::move(stats)));
  return paths_of(log.latest(), where) == "f";
}

std::string bounds(std::string_view min, std::string_view max) {
  return concat(R"({"numRecords":2,"minValues":{"x":)", min, R"(},"maxValues":{"x":)", max,
                R"(},"nullCount":{"x":0}})");
}

std::string written(std::string_view type_name, std::string_view min, std::string_view max, bool has_nan = false) {
  const Type type = must(Type::parse(type_name));
  const StatisticsLeaf leaf{{0}, {"x"}, type};
  const LeafSummary summary{must(parse_value(min, type)), must(parse_value(max, type)), 0, has_nan};
  return statistics_to_json(2, {&leaf, 1}, {&summary, 1}, StatisticsOrigin::unknown);
}

TEST_CASE("missing or malformed statistics are unknown, never zero") {
  CHECK(!may_match("long", bounds("1", "5"), "x > 5 OR x IS NULL"));
  for (const char* stats : {"", "{", "[]", R"({"numRecords":2})", R"({"minValues":7,"maxValues":{"x":"a"}})"}) {
    CHECK(may_match("long", stats, "x > 5"));
    CHECK(may_match("long", stats, "x IS NULL"));
  }
}

TEST_CASE("other writers' cut timestamps and strings, and rounded numbers, are widened") {
  const std::string times = bounds(R"("2024-01-01T00:00:00.000Z")", R"("2024-01-01T01:00:00.456+01:00")");
  CHECK(may_match("timestamp", times, "x = TIMESTAMP '2024-01-01 00:00:00.456789'"));
  CHECK(!may_match("timestamp", times, "x = TIMESTAMP '2024-01-01 00:00:00.458'"));
  CHECK(may_match("string", bounds(R"("a")", R"("abc")"), "x = 'abcé'"));
  CHECK(!may_match("string", bounds(R"("a")", R"("z")"), "x = 'é'"));
  CHECK(may_match("decimal(20,0)", bounds("1e18", "1e18"), "x = 999999999999999999"));
  CHECK(!may_match("decimal(9,2)", bounds("1.25", "1.25"), "x = 1.26"));
  CHECK(may_match("long", bounds("1e18", "1e18"), "x = 999999999999999999"));
  CHECK(!may_match("long", bounds("9007199254740993", "9007199254740993"), "x = 9007199254740992"));
}

TEST_CASE("a float may hold NaN above its maximum, unless we wrote that maximum") {
  CHECK(may_match("double", bounds("1.0", "1.0"), "x > 5"));
  CHECK(may_match("double", written("double", "1", "1", true), "x > 5"));
  CHECK(!may_match("double", written("double", "1", "1"), "x > 5"));
  CHECK(may_match("float", written("float", "0.1", "0.1"), "x = CAST(0.1 AS float)"));
}

TEST_CASE("written bounds are exact, rounded outwards, or left out") {
  CHECK(written("decimal(38,0)", "1", "999999999999999999") == bounds("1", "999999999999999999"));
  CHECK(written("timestamp", "1969-12-31T23:59:59.9995Z", "2024-01-31T00:00:00.456001Z") ==
        bounds(R"("1969-12-31T23:59:59.999Z")", R"("2024-01-31T00:00:00.457Z")"));
  const std::string stem(39, 'a');
  CHECK(written("string", stem + "éz", stem + "éz") == bounds('"' + stem + "é\"", '"' + stem + "ê\""));
  const std::string top = "\U0010ffff";
  CHECK(written("string", "a", stem + top + "z") == bounds(R"("a")", '"' + stem.substr(1) + "b\""));
  CHECK(written("string", "a", stem + "\ud7ffz") == bounds(R"("a")", '"' + stem + "\ue000\""));
  CHECK(written("string", "a", stem + top) == bounds(R"("a")", '"' + stem + top + '"'));
  const std::string no_bounds = R"({"numRecords":2,"minValues":{},"maxValues":{},"nullCount":{"x":0}})";
  CHECK(written("double", "-inf", "inf") == no_bounds);
  CHECK(written("binary", "a", "b") == no_bounds);
}

TEST_CASE("statistics follow the table's properties, nest as the schema does, and always cover the key") {
  const auto json_for = [](Properties properties) {
    const auto table = must(define_table(
        {}, metadata_of("p int, a int, s struct<b: int, t: struct<c: int>>, z int", std::move(properties), {"p"})));
    const std::vector<StatisticsLeaf> leaves = statistics_leaves(*table);
    const std::string text = statistics_to_json(1, leaves, std::vector<LeafSummary>(leaves.size(), {.null_count = 1}));
    return text.substr(text.find("nullCount") + 11);
  };
  CHECK(json_for({}) == R"({"a":1,"s":{"b":1,"t":{"c":1}},"z":1}})");
  CHECK(json_for({{"delta.dataSkippingNumIndexedCols", "1"}, {"lakekit.key", "z"}}) == R"({"a":1,"z":1}})");
  CHECK(json_for({{"delta.dataSkippingStatsColumns", "`S`.t"}}) == R"({"s":{"t":{"c":1}}}})");
}

TEST_CASE("a deletion vector loosens the bounds and keeps the row count") {
  CHECK(with_loose_bounds(R"({"tightBounds":true,"minValues":{"x":1.50}})", 10) ==
        R"({"numRecords":10,"minValues":{"x":1.50},"tightBounds":false})");
  MadeLog log;
  AddFile add = file_named("f", with_loose_bounds("", 10));
  add.deletion_vector = DeletionVector{'u', "v", 1, 4, 2};
  log.add(add);
  CHECK(must(log.latest().count()) == 8);
}

TEST_CASE("statistics keep their origin when their file gets a deletion vector") {
  for (const auto origin : {StatisticsOrigin::unknown, StatisticsOrigin::footer, StatisticsOrigin::rows}) {
    const std::string stats = statistics_to_json(2, {}, {}, origin);
    CHECK(statistics_origin(stats) == origin);
    CHECK(statistics_origin(with_loose_bounds(stats, 2)) == origin);
  }
  for (const char* stats : {"", "{", R"({"numRecords":2,"minValues":{"lakekit":"rows"}})"}) {
    CHECK(statistics_origin(stats) == StatisticsOrigin::unknown);
  }
}

TEST_CASE("a partition value is escaped once for its folder, and again for the log") {
  const std::string folder = partition_folder({{"p", "a/b%"}, {"q", std::nullopt}});
  CHECK(folder == "p=a%2Fb%25/q=__HIVE_DEFAULT_PARTITION__/");
  CHECK(encode_path(folder + "a+ b") == "p=a%252Fb%2525/q=__HIVE_DEFAULT_PARTITION__/a+%20b");
  CHECK(must(resolve_path({nullptr, "/t"}, "p=a%2520b/c+d")) == "/t/p=a%20b/c+d");
  CHECK(partition_folder({{"p", std::string(900, 'x')}}).size() < 256);
  check_fails(resolve_path({nullptr, "/t"}, "s3://bucket/f"), Errc::unsupported);
}

TEST_CASE("partition values come from the log, by physical name, and compare by type") {
  const Metadata metadata =
      metadata_of("x long, n int, t timestamp", {{"delta.columnMapping.mode", "name"}}, {"n", "t"});
  MadeLog log(metadata);
  const Schema physical = log.latest().state().definition->physical;
  const auto add = [&](const char* path, const char* n, const char* t) {
    log.add(file_named(path, "", {{physical[1].name, n}, {physical[2].name, t}}));
  };
  add("n=1/a", "10", "2024-01-31 08:15:00");
  add("b", "9", "2024-01-31T08:15:00.000000Z");
  add("c", "", "");
  CHECK(paths_of(log.latest(), "n > 9") == "n=1/a");
  CHECK(paths_of(log.latest(), "t = TIMESTAMP '2024-01-31 08:15:00'") == "n=1/a b");
  CHECK(paths_of(log.latest(), "n IS NULL") == "c");
  CHECK(partition_text(must(parse_value("2024-01-31 08:15", TypeId::timestamp))) == "2024-01-31T08:15:00.000000Z");
  CHECK(partition_text(must(parse_value("2024-01-31 08:15", TypeId::timestamp_ntz))) == "2024-01-31 08:15:00.000000");
}

}  // namespace statistics_test
