// Row operations under a power cut, a kill and an I/O error at each storage call.
#include "table/rows/fixture.hpp"

namespace row_crash_test {
using namespace testing;

void check_crashes(const std::function<Status(Table&, TableType)>& operation) {
  for (const TableType type : table_types) {
    const auto prepare = [type](Table& table) {
      UpsertOptions options = flagged(type);
      options.definition.properties = {{"delta.enableChangeDataFeed", "true"}};
      must(upsert_batch(table, events({{"I", 1, 1, "a"}, {"I", 2, 1, "b"}, {"I", 3, 1, "c"}, {"D", 9, 5, {}}}),
                        options));
    };
    // Whichever version is left, its deleted keys and its change feed are there too.
    const auto invariant = [type](Table& table) -> Status {
      LAKEKIT_TRY(Transaction probe, table.begin());
      BatchList late(events({{"I", 9, 4, "late"}}));
      LAKEKIT_TRY(const RowCounts counts, upsert(probe, late, flagged(type)));
      if (counts.ignored != 1) return Error(Errc::corrupt, "a deleted key came back");
      LAKEKIT_TRY(ChangeCursor changes, ChangeCursor::open(table.path(), {.storage = table.options().storage}));
      return status_of(row_texts(changes));
    };
    const CrashTest test({.prepare = prepare,
                          .operation = [&](Table& table) { return operation(table, type); },
                          .invariant = invariant});
    test.check();
    CHECK(test.needless_syncs() == 0);
  }
}

TEST_CASE("an upsert happens whole or not at all") {
  check_crashes([](Table& table, TableType type) {
    return status_of(upsert_batch(table, events({{"U", 1, 2, "x"}, {"D", 2, 2, {}}, {"I", 4, 1, "d"}}), flagged(type)));
  });
}

TEST_CASE("a delete happens whole or not at all") {
  check_crashes([](Table& table, TableType) { return status_of(delete_rows(table, col("id") == 2)); });
}

TEST_CASE("an update happens whole or not at all") {
  check_crashes([](Table& table, TableType) {
    return status_of(update(table, {{col("v"), Expr("z")}}, col("id") == 2));
  });
}

}  // namespace row_crash_test
