#include "lakekit/detail/codec/json/writer.hpp"
#include "table/fixture.hpp"

namespace alter_test {

using namespace testing;

TEST_CASE("an added column reads null in old rows") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  check_fails(alter(lake.table, {.add_columns = {{"ID", TypeId::int32}}}), Errc::invalid_argument, "already");
  check_fails(alter(lake.table, {.add_columns = {{"c", TypeId::int32, false}}}), Errc::invalid_argument, "NOT NULL");
  must(alter(lake.table, {.add_columns = {{"c", TypeId::int32}}}));
  CHECK(!lake.commit(1).protocol);
  CHECK(must(lake.latest().count({.where = col("c").is_null()})) == 1);
}

TEST_CASE("a column that is dropped and added again reads null") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  must(alter(lake.table, {.drop_columns = {"p"}}));
  must(alter(lake.table, {.add_columns = {{"p", TypeId::string}}}));
  must(write_batch(lake.table, id_rows({{2, "b"}})));
  CHECK(lake.content() == "1,NULL 2,b");
  must(alter(lake.table, {.drop_columns = {"p"}, .add_columns = {{"p", TypeId::string}}}));
  CHECK(lake.content() == "1,NULL 2,NULL");
  CHECK(lake.latest().properties().at("delta.columnMapping.maxColumnId") == "4");
  CHECK(must(content_of(must(lake.table.snapshot({.version = 0})))) == "1,a");
}

TEST_CASE("renaming keeps the values, of partition columns too, and two columns can swap names") {
  Lake lake;
  const TableDefinition definition = {.partition_by = {"p"}, .properties = {{"delta.dataSkippingStatsColumns", "id"}}};
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = definition}));
  check_fails(alter(lake.table, {.rename_columns = {{"id", "P"}}}), Errc::invalid_argument, "already");
  check_fails(alter(lake.table, {.rename_columns = {{"nope", "x"}}}), Errc::invalid_argument, "nope");
  must(alter(lake.table, {.rename_columns = {{"id", "p"}, {"p", "id"}}}));
  must(write_batch(lake.table, batch_of("id string, p long", {{"b", 2}})));
  CHECK(lake.content() == "1,a 2,b");
  CHECK(lake.latest().partition_columns() == std::vector<std::string>{"id"});
  CHECK(lake.latest().properties().at("delta.dataSkippingStatsColumns") == "p");
  CHECK(must(lake.latest().count({.where = sql("id = 'a' AND p = 1")})) == 1);
}

TEST_CASE("struct fields are added, renamed and dropped") {
  Lake lake;
  const Type pair = must(Type::parse("struct<a: long, b: long>"));
  must(write_batch(lake.table, batch_of("s struct<a: long, b: long>", {{Value::from_children(pair, {1, 2})}})));
  must(alter(lake.table, {.drop_columns = {"s.a"},
                          .rename_columns = {{"s", "t"}, {"s.b", "s.c"}},
                          .add_columns = {{"t.d", TypeId::string}}}));
  CHECK(lake.latest().schema() == must(Schema::parse("t struct<c: long, d: string>")));
  CHECK(lake.content() == "{2, NULL}");
}

TEST_CASE("a column that the table depends on cannot go, and a key follows its column") {
  Lake lake;
  const TableDefinition definition = {
      .partition_by = {"p"}, .key = {"id"}, .ordering = "at", .properties = {{"delta.constraints.c", "x > 0"}}};
  lake.table = must(Table::create(Lake::path, must(Schema::parse("id long, at long, x int, p string")), definition,
                                  {.storage = lake.disk.storage()}));
  check_fails(alter(lake.table, {.drop_columns = {"p"}}), Errc::invalid_argument, "partitioned");
  check_fails(alter(lake.table, {.drop_columns = {"id"}}), Errc::invalid_argument, "lakekit.key");
  check_fails(alter(lake.table, {.rename_columns = {{"X", "y"}}}), Errc::invalid_argument, "constraint 'c'");
  must(alter(lake.table,
             {.drop_constraints = {"C"}, .drop_columns = {"x"}, .rename_columns = {{"id", "k"}, {"at", "o"}}}));
  CHECK(lake.latest().properties().at("lakekit.key") == "k");
  CHECK(lake.latest().properties().at("lakekit.ordering") == "o");
  check_fails(alter(lake.table, {.set_properties = {{"delta.columnMapping.mode", "none"}}}), Errc::invalid_argument);
}

TEST_CASE("a constraint rejects null, and binds the rows that are there") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, {}}})));
  check_fails(alter(lake.table, {.add_constraints = {{"named", "p <> ''"}}}), Errc::invalid_data, "p = NULL");
  check_fails(alter(lake.table, {.set_properties = {{"delta.constraints.big", "id > 1"}}}), Errc::invalid_data,
              "'big'");
  must(alter(lake.table, {.add_constraints = {{"positive", "id > 0"}}}));
  CHECK(lake.commit(1).protocol->min_writer_version == 3);
  check_fails(write_batch(lake.table, id_rows({{3, "a"}, {0, "a"}})), Errc::invalid_data, "'positive' (id > 0)");
  check_fails(write_batch(lake.table, id_rows({{Value(), "a"}})), Errc::invalid_data, "id = NULL");
  must(alter(lake.table, {.drop_constraints = {"positive"}}));
  must(write_batch(lake.table, id_rows({{0, "a"}})));
}

TEST_CASE("an append-only table takes no overwrite") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.properties = {{"delta.appendOnly", "true"}}}}));
  check_fails(write_batch(lake.table, id_rows({{2, "a"}}), {.mode = WriteMode::overwrite}), Errc::invalid_argument,
              "append-only");
  must(alter(lake.table, {.unset_properties = {"delta.appendOnly"}}));
  must(write_batch(lake.table, id_rows({{2, "a"}}), {.mode = WriteMode::overwrite}));
}

/// Version 0 of another engine's table of `id long, twice long`, or of another type for `twice`.
void foreign_table(Lake& lake, std::string_view protocol, std::string_view twice_metadata,
                   std::string_view properties = "", std::string_view type = R"("long")") {
  const std::string schema =
      detail::concat(R"({"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}},)",
                     R"({"name":"twice","type":)", type, R"(,"nullable":true,"metadata":{)", twice_metadata, "}}]}");
  lake.put_commit(0, detail::concat(R"({"protocol":{"minReaderVersion":1,)", protocol, "}}\n",
                                    R"({"metaData":{"id":"x","format":{"provider":"parquet"},"partitionColumns":[],)",
                                    R"("configuration":{)", properties, R"(},"schemaString":)",
                                    detail::json::quoted(schema), "}}\n"));
}

TEST_CASE("a generated column is computed, or checked") {
  Lake lake;
  foreign_table(lake, R"("minWriterVersion":4)", R"("delta.generationExpression":"id * 2")");
  must(write_batch(lake.table, batch_of("id long", {{1}, {Value()}})));
  must(write_batch(lake.table, batch_of("id long, twice long", {{2, 4}})));
  check_fails(write_batch(lake.table, batch_of("id long, twice long", {{2, 5}})), Errc::invalid_data, "id * 2");
  CHECK(lake.content() == "1,2 2,4 NULL,NULL");
}

TEST_CASE("invariants and defaults are honoured") {
  Lake lake;
  foreign_table(lake, R"("minWriterVersion":7,"writerFeatures":["invariants","allowColumnDefaults"])",
                R"("CURRENT_DEFAULT":"7","delta.invariants":"{\"expression\":{\"expression\":\"twice > 3\"}}")");
  must(write_batch(lake.table, batch_of("id long", {{1}})));
  check_fails(write_batch(lake.table, batch_of("twice long", {{3}})), Errc::invalid_data, "twice > 3");
  CHECK(lake.content() == "1,7");
}

TEST_CASE("the lengths of char and varchar bind new rows, in characters, and outlast a change of schema") {
  for (const bool as_spark_stores_it : {true, false}) {
    Lake lake;
    foreign_table(lake, R"("minWriterVersion":2)",
                  as_spark_stores_it ? R"x("__CHAR_VARCHAR_TYPE_STRING":"char(3)")x" : "", "",
                  as_spark_stores_it ? R"("string")" : R"x("varchar(3)")x");
    must(alter(lake.table, {.rename_columns = {{"twice", "code"}}}));
    must(write_batch(lake.table, batch_of("code string", {{"ééé"}, {""}, {Value()}})));
    check_fails(write_batch(lake.table, batch_of("code string", {{"abcd"}})), Errc::invalid_data, "3 characters");
    check_fails(update(lake.table, {{col("code"), Expr(Value("abcd"))}}), Errc::invalid_data, "3 characters");
  }
}

TEST_CASE("a length binds only its own string in a nested column") {
  Lake lake;
  foreign_table(lake, R"("minWriterVersion":2)", R"x("__CHAR_VARCHAR_TYPE_STRING":"map<string,varchar(2)>")x", "",
                R"({"type":"map","keyType":"string","valueType":"string","valueContainsNull":true})");
  const Type map = must(Type::parse("map<string, string>"));
  const auto write_entry = [&](const char* key, const char* value) {
    const Value entry = Value::from_children(map.fields()[0].type, {key, value});
    return write_batch(lake.table, batch_of("twice map<string, string>", {{Value::from_children(map, {entry})}}));
  };
  must(write_entry("a long key", "ab"));
  check_fails(write_entry("k", "abc"), Errc::invalid_data, "2 characters");
}

TEST_CASE("a new key must be in every stored row, and differ from row to row") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}, {3, Value()}})));
  must(write_batch(lake.table, id_rows({{2, "b"}})));
  const auto keyed_by = [](const char* key) { return Alteration{.set_properties = {{"lakekit.key", key}}}; };
  check_fails(alter(lake.table, keyed_by("id")), Errc::invalid_data, "several rows have '2'");
  check_fails(alter(lake.table, keyed_by("id,p")), Errc::invalid_data, "a null 'p'");
  must(delete_rows(lake.table, col("id") == 3));

  Transaction overtaken = must(lake.open().begin());
  must(alter(overtaken, keyed_by("id,p")));
  must(write_batch(lake.table, id_rows({{4, "a"}})));
  check_fails(overtaken.commit(), Errc::conflict);
  must(alter(lake.table, keyed_by("id,p")));
}

TEST_CASE("an age column must be a timestamp or a date of the table") {
  Lake lake;
  must(write_batch(lake.table, batch_of("id long, day date", {})));
  const auto aged_by = [](const char* name) {
    return Alteration{.set_properties = {{"lakekit.upkeep.ageColumn", name}}};
  };
  check_fails(alter(lake.table, aged_by("dya")), Errc::invalid_argument, "dya");
  check_fails(alter(lake.table, aged_by("id")), Errc::invalid_argument, "not a timestamp");
  must(alter(lake.table, aged_by("day")));
}

TEST_CASE("what cannot be honoured is refused by name before any file is written") {
  const char* cases[][3] = {
      {R"("minWriterVersion":7,"writerFeatures":["futureThing"])", "", "futureThing"},
      {R"("minWriterVersion":4)", R"x("delta.generationExpression":"mystery(id)")x", "'twice'"},
      {R"("minWriterVersion":6)", R"("delta.identity.start":1,"delta.identity.step":1)", "identity"},
  };
  for (const auto& [protocol, metadata, name] : cases) {
    Lake lake;
    foreign_table(lake, protocol, metadata);
    const uint64_t written = lake.disk.counters().bytes_written;
    const auto refused = write_batch(lake.table, batch_of("id long", {{1}}));
    CHECK((!refused && refused.error().message().find(name) != std::string::npos));
    CHECK(lake.disk.counters().bytes_written == written);
    CHECK(lake.content().empty());
  }
}

TEST_CASE("rows get fresh ids under row tracking, also after a lost race") {
  Lake lake;
  foreign_table(lake, R"("minWriterVersion":7,"writerFeatures":["rowTracking","domainMetadata"])", "");
  Transaction slow = must(lake.open().begin());
  must(write_batch(slow, batch_of("id long", {{1}})));
  must(write_batch(lake.table, batch_of("id long", {{2}, {3}})));
  CHECK(must(slow.commit()) == 2);
  CHECK(lake.commit(2).adds.at(0).base_row_id == 2);
  CHECK(lake.commit(2).adds.at(0).default_row_commit_version == 2);
}

TEST_CASE("the rows that create a table with row tracking get ids too") {
  Lake lake;
  const TableDefinition tracked = {.properties = {{"delta.feature.rowTracking", "supported"}}};
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}}), {.definition = tracked}));
  must(write_batch(lake.table, id_rows({{3, "a"}})));
  CHECK(lake.commit(0).adds.at(0).base_row_id == 0);
  CHECK(lake.commit(1).adds.at(0).base_row_id == 2);
}

TEST_CASE("a clock that jumps back does not reorder history") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  const Timestamp start = lake.disk.storage()->now();
  lake.disk.set_time(start - std::chrono::days(9000));
  must(alter(lake.table, {.set_properties = {{"delta.enableInCommitTimestamps", "true"}}}));
  Table rebooted = lake.open();
  must(write_batch(rebooted, id_rows({{2, "a"}})));
  const auto history = must(must(rebooted.snapshot()).history());
  CHECK((history[0].timestamp > history[1].timestamp && history[1].timestamp > history[2].timestamp));
  CHECK(must(rebooted.snapshot({.timestamp = start})).version() == 0);
  const Properties properties = lake.latest().properties();
  CHECK(properties.at("delta.inCommitTimestampEnablementVersion") == "1");
  CHECK(properties.at("delta.inCommitTimestampEnablementTimestamp") ==
        std::to_string(*lake.commit(1).info->in_commit_timestamp));
  CHECK(lake.commit(2).info->in_commit_timestamp > lake.commit(1).info->in_commit_timestamp);
}

}  // namespace alter_test
