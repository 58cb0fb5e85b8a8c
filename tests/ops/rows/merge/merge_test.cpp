#include "ops/rows/fixture.hpp"

namespace merge_test {
using namespace testing;

MergeOptions merging(std::string_view on, std::initializer_list<std::string_view> clauses) {
  MergeOptions options = {.on = sql(on)};
  for (const std::string_view clause : clauses) options.when.push_back(must(MergeClause::parse(clause)));
  return options;
}

struct Item {
  int64_t id;
  std::string p;
};
LAKEKIT_FIELDS(Item, id, p)

TEST_CASE("a merge takes structs, and clauses that are built in C++") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}})));
  const MergeOptions options = {.on = col("t.id") == col("s.id"),
                                .when = {{.set = {{col("p"), col("s.p")}}},
                                         {.rows = MergeClause::Rows::not_matched_by_source,
                                          .condition = col("id") < 5,
                                          .action = MergeClause::Action::remove}}};
  const RowReport report = must(merge(lake.table, std::vector<Item>{{2, "c"}, {3, "d"}}, options));
  CHECK((report.updated == 1 && report.deleted == 1 && report.ignored == 1));
  Scan scan = must(lake.latest().scan());
  CHECK(rows_of(scan) == std::vector<Row>{{2, "c"}});
}

TEST_CASE("a merge sets fields of structs, computes keys, and matches numbers of different types") {
  Lake lake;
  const Type pair = must(Type::parse("struct<a: long, b: long>"));
  must(write_batch(lake.table,
                   batch_of("k int, t struct<a: long, b: long>", {{1, Value::from_children(pair, {5, 6})}})));
  BatchList input(batch_of("k double, delete long", {{1.5, 7}, {1.0, 8}}));
  must(merge(lake.table, input,
             merging("t.k = s.k AND t.a + 3 = delete",
                     {"WHEN matched AND CASE WHEN true THEN delete END > 0 then update set t.t.a = t.b + delete"})));
  Scan scan = must(lake.latest().scan({.columns = {"t.a", "t.b"}}));
  CHECK(rows_of(scan) == std::vector<Row>{{14, 6}});
}

TEST_CASE("a merge that loses to a rival runs again on its version") {
  for (const TableType type : table_types) {
    Lake lake;
    must(write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}}), {.definition = {.type = type}}));
    struct Interrupted final : BatchSource {
      Interrupted(Table other, const Batch& batch) : rival(std::move(other)), rows(batch) {}
      const Schema& schema() const override { return rows.schema(); }
      Result<const Batch*> next() override {
        LAKEKIT_TRY(const Batch* batch, rows.next());
        if (!batch) LAKEKIT_CHECK(update(rival, {{col("id"), Expr(3)}}, col("id") == 1));
        return batch;
      }
      Table rival;
      BatchList rows;
    } input(lake.open(), id_rows({{1, "x"}, {3, "y"}}));
    const RowReport report = must(
        merge(lake.table, input, merging("t.id = s.id", {"MATCHED THEN UPDATE SET *", "NOT MATCHED THEN INSERT *"})));
    CHECK((report.version == 2 && report.updated == 1 && report.inserted == 1));
    Answer ordered = must(scan_ordered(lake.latest(), "id"));
    CHECK(rows_of(*ordered.rows) == std::vector<Row>{{1, "x"}, {2, "b"}, {3, "y"}});
  }
}

TEST_CASE("a merge far over the memory limit gives the same rows, however its keys are spread") {
  const auto rows = [](int64_t first, int64_t count, int64_t step, char letter) {
    std::vector<Batch> batches;
    for (int64_t start = 0; start < count; start += 100) {
      std::vector<Row> some;
      for (int64_t at = start; at < std::min(start + 100, count); ++at) {
        some.push_back({first + at * step, std::string(500, letter) + std::to_string(at)});
      }
      batches.push_back(id_rows(some));
    }
    return BatchList(batches[0].schema, batches);
  };
  const std::pair<const char*, int64_t> cases[] = {
      {"t.id = s.id", 4000}, {"t.id % 2 = s.id % 2 AND t.id - s.id = 0", 30}, {"t.id BETWEEN s.id AND s.id", 30}};
  for (const auto& [on, stored_rows] : cases) {
    const MergeOptions options =
        merging(on, {"MATCHED AND s.id % 4 = 0 THEN DELETE", "MATCHED THEN UPDATE SET p = s.p || length(t.p)",
                     "NOT MATCHED AND s.id % 50 = 0 THEN INSERT *",
                     "NOT MATCHED BY SOURCE AND t.id % 5 = 0 THEN UPDATE SET p = 'alone'"});
    std::vector<std::string> contents;
    for (const auto& budget : {memory_limit(6 << 20), std::shared_ptr<MemoryBudget>()}) {
      Lake lake;
      BatchList stored = rows(0, stored_rows, 3, 'a');
      must(lake.table.write(stored));
      Table table = must(Table::open(Lake::path, {.storage = lake.disk.storage(), .resources = {.memory = budget}}));
      BatchList input = rows(0, 16'000, 2, 'b');
      const RowReport report = must(merge(table, input, options));
      CHECK(report.deleted == static_cast<uint64_t>(stored_rows + 3) / 4);
      contents.push_back(lake.content());
    }
    CHECK((contents[0] == contents[1]));
  }
}

}  // namespace merge_test
