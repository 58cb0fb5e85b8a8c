// Deleting and updating by expression.
#include "ops/rows/fixture.hpp"

namespace modify_test {
using namespace testing;
using detail::join;

TEST_CASE("rows where the test is null stay as they are") {
  for (const TableType type : table_types) {
    Lake lake;
    must(write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}, {{}, "c"}}), {.definition = {.type = type}}));
    CHECK(must(delete_rows(lake.table, col("id") == 1)).deleted == 1);
    CHECK(must(update(lake.table, {{col("p"), Expr("z")}}, col("id") != 1)).updated == 1);
    CHECK(lake.content() == "2,z NULL,c");
    CHECK(must(delete_rows(lake.table, col("id") == 9)).version == 2);
  }
}

TEST_CASE("deletion vectors add up, and the file goes with its last row") {
  Lake lake;
  std::vector<Row> rows;
  for (int id = 0; id < 10; ++id) rows.push_back({id, "a"});
  must(write_batch(lake.table, id_rows(rows), {.definition = {.type = TableType::merge_on_read}}));
  must(delete_rows(lake.table, col("id") == 3));
  CHECK(must(delete_rows(lake.table, col("id") == 7)).copied == 0);
  CHECK(must(lake.latest().count()) == 8);
  const auto commit = lake.commit(2);
  CHECK(commit.removes.at(0).deletion_vector == lake.commit(1).adds.at(0).deletion_vector);
  CHECK(commit.adds.at(0).deletion_vector->cardinality == 2);
  CHECK(detail::delta::record_count(commit.adds.at(0).stats) == 10);

  CHECK(must(delete_rows(lake.table, sql("id % 10 >= 0"))).deleted == 8);
  CHECK(lake.commit(3).adds.empty());
}

TEST_CASE("a whole partition or file goes unread") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}, {3, "b"}, {4, "c"}, {9, "c"}}),
                   {.definition = {.partition_by = {"p"}}}));
  const RowReport changed = must(delete_rows(lake.table, sql("upper(p) = 'A' OR id = 3")));
  CHECK((changed.deleted == 3 && changed.files_opened == 0));
  CHECK(lake.content() == "4,c 9,c");
}

TEST_CASE("assignments see the old row, and may move it") {
  for (const TableType type : table_types) {
    Lake lake;
    const Batch rows = batch_of("a string, b string, n long", {{"x", "y", 1}, {"x", "z", 2}});
    must(write_batch(lake.table, rows, {.definition = {.partition_by = {"a"}, .type = type}}));
    must(update(lake.table, {{col("a"), col("b")}, {col("b"), col("a")}}, col("n") == 1));
    CHECK(lake.content() == "x,z,2 y,x,1");
    CHECK(must(lake.latest().count({.where = col("a") == "y"})) == 1);
  }
}

TEST_CASE("a field of a struct can be set") {
  Lake lake;
  const Value point = Value::from_children(must(Type::parse("struct<x: long, y: long>")), {1, 2});
  must(write_batch(lake.table, batch_of("id long, at struct<x: long, y: long>", {{1, point}, {2, {}}})));
  must(update(lake.table, {{col("at").field("y"), col("id") * 10}}));
  CHECK(lake.content() == "1,{1, 10} 2,{NULL, 20}");
}

TEST_CASE("an update is bound by the table's rules") {
  Lake lake;
  const Batch rows = batch_of("id long, seq long, x byte, name string not null", {{1, 1, 5, "a"}});
  must(write_batch(lake.table, rows, {.definition = {.key = {"id"}, .ordering = "seq"}}));
  must(alter(lake.table, {.add_constraints = {{"positive", "x > 0"}}}));
  const auto set = [&](const char* column, const char* value) {
    return update(lake.table, {{col(column), sql(value)}});
  };
  check_fails(set("x", "NULL"), Errc::invalid_data, "positive");
  check_fails(set("x", "300"), Errc::invalid_data, "300 does not fit");
  check_fails(set("x", "x / 0"), Errc::invalid_data, "division by zero");
  check_fails(set("name", "NULL"), Errc::invalid_data, "NOT NULL");
  check_fails(set("id", "2"), Errc::invalid_argument, "key column");
  check_fails(set("seq", "NULL"), Errc::invalid_data, "ordering column");
  check_fails(set("nope", "1"), Errc::invalid_argument, "nope");
  check_fails(update(lake.table, {{col("x"), Expr(1)}, {col("X"), Expr(2)}}), Errc::invalid_argument, "twice");
  check_fails(upsert_batch(lake.table, batch_of("id long, seq long, x long, name string", {{1, 2, -1, "a"}})),
              Errc::invalid_data, "positive");
  CHECK(lake.latest().version() == 1);
  CHECK(lake.stored_files().size() == 1);
}

TEST_CASE("generated columns follow an update and a partial upsert") {
  Lake lake;
  const Field twice = {"twice", TypeId::int64, true, std::nullopt, {{"delta.generationExpression", "\"n * 2\""}}};
  const Schema schema = {{"id", TypeId::int64}, {"n", TypeId::int64}, twice};
  Table table = must(Table::create(Lake::path, schema, {.key = {"id"}}, {.storage = lake.disk.storage()}));
  must(upsert_batch(table, batch_of("id long, n long", {{1, 1}, {2, 2}})));
  must(update(table, {{col("n"), Expr(5)}}, col("id") == 1));
  must(upsert_batch(table, batch_of("id long, n long", {{2, 7}}), {.partial = true}));
  CHECK(lake.content() == "1,5,10 2,7,14");
}

TEST_CASE("an append-only table takes new keys and nothing else") {
  Lake lake;
  must(upsert_batch(lake.table, id_rows({{1, "a"}}),
                    {.definition = {.key = {"id"}, .properties = {{"delta.appendOnly", "true"}}}}));
  must(upsert_batch(lake.table, id_rows({{2, "b"}})));
  check_fails(upsert_batch(lake.table, id_rows({{1, "c"}})), Errc::invalid_argument, "append-only");
  check_fails(delete_rows(lake.table, {}), Errc::invalid_argument, "append-only");
  CHECK(lake.content() == "1,a 2,b");
}

TEST_CASE("the steps of a transaction see each other, and share one change feed") {
  for (const TableType type : table_types) {
    Lake lake;
    const TableDefinition definition = {
        .partition_by = {"p"}, .type = type, .properties = {{"delta.enableChangeDataFeed", "true"}}};
    must(write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}, {3, "b"}, {4, "b"}}), {.definition = definition}));
    Transaction steps = must(lake.table.begin());
    must(delete_rows(steps, col("id") <= 2));
    must(update(steps, {{col("id"), col("id") * 10}}, col("id") < 4));
    must(steps.commit());
    CHECK(lake.content() == "30,b 4,b");
    CHECK(join(changes_in(lake, 1), " ") == "1,a,delete 2,b,delete 3,b,update_preimage 30,b,update_postimage");
  }
}

}  // namespace modify_test
