// Row operations under a power cut, a kill and an I/O error at each storage call.
#include "ops/rows/fixture.hpp"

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

/// Runs `step` once, and loses its first attempt to a rival that changes the same file. Both can be run again.
Status run_against_a_rival(Table& table, TableType type, const std::function<Result<RowCounts>(Transaction&)>& step) {
  LAKEKIT_TRY(Table rival, Table::open(table.path(), table.options()));
  return status_of(table.transact([&](Transaction& transaction) -> Status {
    LAKEKIT_TRY(const bool is_new, transaction.claim({"ours", 1}));
    if (!is_new) return {};
    LAKEKIT_CHECK(step(transaction));
    BatchList theirs(events({{"U", 3, 2, "rival"}}));
    return status_of(upsert(rival, theirs, flagged(type), {.txn = TxnId{"rival", 1}}));
  }));
}

TEST_CASE("an upsert, a delete and an update that lose to a rival survive a fault at every call") {
  for (const TableType type : table_types) {
    const std::function<Result<RowCounts>(Transaction&)> steps[] = {
        [type](Transaction& transaction) {
          BatchList ours(events({{"U", 1, 2, "x"}}));
          return upsert(transaction, ours, flagged(type));
        },
        [](Transaction& transaction) { return delete_rows(transaction, col("id") == 1); },
        [](Transaction& transaction) {
          return update(transaction, {{col("v"), Expr("x")}}, col("id") == 1);
        },
    };
    const auto prepare = [type](Table& table) {
      must(upsert_batch(table, events({{"I", 1, 1, "a"}, {"I", 2, 1, "b"}, {"I", 3, 1, "c"}}), flagged(type)));
    };
    for (const auto& step : steps) {
      const auto operation = [&](Table& table) { return run_against_a_rival(table, type, step); };
      CrashTest({.prepare = prepare, .operation = operation, .resumes = true}).check();
    }
  }
}

}  // namespace row_crash_test
