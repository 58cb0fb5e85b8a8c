#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/write/row_hashes.hpp"
#include "table/fixture.hpp"

namespace changes_test {

using namespace testing;

/// In order of arrival: `1:delete:2` is version 1 deleting the row whose first column is 2.
std::string summary(BatchSource& changes) {
  std::vector<std::string> parts;
  for (const Row& row : rows_of(changes)) {
    const size_t type = row.size() - 3;
    parts.push_back(detail::concat(row[type + 1].integer(), ':', row[type].bytes(), ':', detail::to_text(row[0])));
  }
  return detail::join(parts, " ");
}

Result<ChangeCursor> open(const Lake& lake, ChangeOptions options = {}) {
  options.storage = lake.disk.storage();
  return ChangeCursor::open(Lake::path, options);
}

std::string changes(const Lake& lake, const ChangeOptions& options) {
  ChangeCursor cursor = must(open(lake, options));
  return summary(cursor);
}

TEST_CASE("changes are the same from copied files, deletion vectors and the feed, and compaction has none") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    for (const char* feed : {"false", "true"}) {
      Lake lake;
      const TableDefinition definition = {.type = type, .properties = {{"delta.enableChangeDataFeed", feed}}};
      must(write_batch(lake.table, id_rows({{1, "a"}, {2, "a"}, {3, "a"}}), {.definition = definition}));
      must(write_batch(lake.table, id_rows({}), {.replace_where = sql("id = 2")}));
      must(write_batch(lake.table, id_rows({{4, "b"}}), {.replace_where = sql("id >= 3")}));
      CHECK(must(optimize(lake.table)).version == 3);
      CHECK(changes(lake, {.to = 0}) == "0:insert:1 0:insert:2 0:insert:3");
      CHECK(changes(lake, {.from = 1}) == "1:delete:2 2:delete:3 2:insert:4");
      CHECK(changes(lake, {.from = 4}).empty());
    }
  }
}

TEST_CASE("equal rows are paired off one for one") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}, {1, "a"}, {1, "a"}, {2, ""}, {3, "c"}})));
  must(write_batch(lake.table, id_rows({{3, "c"}, {1, "a"}, {2, {}}, {3, "c"}}), {.mode = WriteMode::overwrite}));
  CHECK(changes(lake, {.from = 1}) == "1:delete:1 1:delete:1 1:delete:2 1:insert:2 1:insert:3");
}

TEST_CASE("equal rows are found among more rows than the memory limit holds") {
  const auto storage = memory_storage();
  const auto numbers = [](int64_t first, int64_t count) {
    std::vector<Row> rows;
    for (int64_t id = first; id < first + count; ++id) rows.push_back({id, "ignored"});
    return id_rows(rows);
  };
  std::vector<Batch> batches;
  for (int64_t first = 0; first < 11'000; first += 500) batches.push_back(numbers(first, 500));
  const auto budget = memory_limit(128 << 10);
  const detail::BudgetScope scope(budget);
  detail::writing::RowHashes hashes({storage, "spill"}, detail::Sameness::identical);
  for (size_t batch = 0; batch < 20; ++batch) must(hashes.add(batches[batch], 1));
  for (size_t batch = 1; batch < 22; ++batch) must(hashes.add(batches[batch], 1));
  size_t pairs = 0;
  must(hashes.for_each_repeat(10'000, [&](const detail::writing::RowHashes::Repeat& equal) {
    const bool right = equal.is_paired() && equal.first_row >= 500 && equal.row == equal.first_row + 9500 * equal.rank;
    pairs += right ? static_cast<size_t>(equal.rank) : 100'000;
  }));
  CHECK(pairs == 9500);
}

TEST_CASE("old commits come in the newest columns, whatever their partitioning was") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.partition_by = {"p"}}}));
  must(
      write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}}), {.mode = WriteMode::overwrite, .overwrite_schema = true}));
  must(alter(lake.table, {.rename_columns = {{"p", "place"}}, .add_columns = {{"c", TypeId::int32}}}));
  ChangeCursor cursor = must(open(lake));
  CHECK(cursor.schema()[1].name == "place");
  const auto rows = must(row_texts(cursor));
  REQUIRE(rows.size() == 2);
  CHECK(rows.front().starts_with("1,a,NULL,insert,0,2024-"));
  CHECK(rows.back().starts_with("2,b,NULL,insert,1,2024-"));
}

TEST_CASE("a remove without partition values takes them from its add") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}}), {.definition = {.partition_by = {"p"}}}));
  lake.put_commit(1, detail::concat(R"({"remove":{"dataChange":true,"path":")", lake.commit(0).adds[0].path, "\"}}\n"));
  ChangeCursor cursor = must(open(lake, {.from = 1}));
  CHECK(must(row_texts(cursor)).at(0).starts_with("1,a,delete,1,"));
}

TEST_CASE("a cursor tails a table, and stops at a change of columns") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  ChangeCursor cursor = must(open(lake, {.from = 1}));
  CHECK(summary(cursor).empty());
  must(write_batch(lake.table, id_rows({{2, "a"}})));
  must(alter(lake.table, {.set_properties = {{"owner", "x"}}}));
  CHECK(summary(cursor) == "1:insert:2");
  CHECK(cursor.position() == 3);
  must(write_batch(lake.table, batch_of("id long, c int", {{3, 3}}), {.merge_schema = true}));
  check_fails(cursor.next(), Errc::invalid_data, "again from version 3");
  CHECK(changes(lake, {.from = cursor.position()}) == "3:insert:3");
}

TEST_CASE("a follower waits for its last version, or for a stop request") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  std::atomic<bool> stop = false;
  ChangeCursor bounded = must(open(lake, {.from = 1, .to = 1, .follow_every = std::chrono::seconds(1)}));
  ChangeCursor endless = must(open(lake, {.from = 1, .follow_every = std::chrono::seconds(1), .stop = &stop}));
  CHECK(must(bounded.next())->rows == 0);
  CHECK(must(endless.next())->rows == 0);
  must(write_batch(lake.table, id_rows({{2, "a"}})));
  must(write_batch(lake.table, id_rows({{3, "a"}})));
  CHECK(summary(bounded) == "1:insert:2");
  CHECK(must(endless.next())->rows == 1);
  stop = true;
  CHECK(must(endless.next()) == nullptr);
  CHECK(endless.position() == 2);
}

TEST_CASE("a range is chosen by time, and one that cannot be read whole is refused") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{1, "a"}})));
  const Timestamp later = lake.disk.storage()->now() + std::chrono::hours(1);
  lake.disk.set_time(later);
  must(write_batch(lake.table, id_rows({{2, "a"}})));
  CHECK(changes(lake, {.since = later}) == "1:insert:2");
  CHECK(changes(lake, {.since = later + std::chrono::hours(1)}).empty());
  check_fails(open(lake, {.from = 3}), Errc::not_found, "newest is 1");
  check_fails(open(lake, {.to = 2}), Errc::not_found);
  check_fails(open(lake, {.from = 1, .to = 0}), Errc::invalid_argument);
  must(lake.disk.storage()->remove(detail::concat(Lake::path, '/', lake.commit(0).adds[0].path)));
  check_fails(must(open(lake)).next(), Errc::not_found, "vacuum");
}

}  // namespace changes_test
