#include "lakekit/detail/ops/optimize/plan.hpp"
#include "table/fixture.hpp"

namespace optimize_test {
using namespace testing;

size_t file_count(const Lake& lake) {
  return must(lake.latest().files()).size();
}

void append_three(Table& table, const TableDefinition& definition = {}) {
  for (const int id : {1, 2, 3}) {
    must(write_batch(table, id_rows({{id, "a"}, {id + 10, "a"}, {id + 20, "b"}}), {.definition = definition}));
  }
}

TEST_CASE("small files are packed within each partition, as no data change, and once") {
  Lake lake;
  append_three(lake.table, {.partition_by = {"p"}, .properties = {{"delta.appendOnly", "true"}}});
  const std::string before = lake.content();
  const OptimizeReport done = must(optimize(lake.table));
  CHECK(done.version == 3);
  CHECK(done.files_removed == 6);
  CHECK(done.files_added == 2);
  CHECK(done.rows == 9);
  CHECK(done.bytes_added == must(lake.latest().totals()).bytes);
  CHECK(lake.content() == before);
  const auto commit = lake.commit(3);
  CHECK(commit.info->operation == "OPTIMIZE");
  for (const auto& add : commit.adds) CHECK(!add.data_change);
  for (const auto& remove : commit.removes) CHECK(!remove.data_change);

  const OptimizeReport again = must(optimize(lake.table));
  CHECK(again.version == 3);
  CHECK(again.files_removed == 0);
}

TEST_CASE("a filter picks files, and never drops a row of them") {
  Lake lake;
  append_three(lake.table, {.partition_by = {"p"}});
  const std::string before = lake.content();
  CHECK(must(optimize(lake.table, {.where = sql("p = 'a' AND id > 11")})).files_removed == 2);
  CHECK(lake.content() == before);
}

TEST_CASE("files of half the target size or more are left alone") {
  Lake lake;
  append_three(lake.table);
  const uint64_t size = must(lake.latest().files())[0].size;
  CHECK(must(optimize(lake.table, {.target_size = size + size / 2})).files_removed == 0);
}

TEST_CASE("deletion vectors are folded in") {
  for (const std::vector<std::string>& zorder : {std::vector<std::string>{}, {"id"}}) {
    Lake lake;
    must(write_batch(lake.table, id_rows({{1, "a"}, {2, "b"}, {3, "c"}}),
                     {.definition = {.type = TableType::merge_on_read}}));
    must(optimize(lake.table, {.zorder = zorder}));
    must(delete_rows(lake.table, sql("id = 2")));
    CHECK(must(lake.latest().files())[0].deleted_rows == 1);
    CHECK(must(optimize(lake.table, {.zorder = zorder})).rows == 2);
    CHECK(must(lake.latest().files())[0].deleted_rows == 0);
    CHECK(lake.content() == "1,a 3,c");
  }
}

TEST_CASE("packing after every append, incrementally, rewrites each byte only a few times") {
  using namespace detail::optimizing;
  constexpr uint64_t appends = 64, size = 1000;
  Files files;
  uint64_t rewritten = 0;
  for (uint64_t append = 0; append < appends; ++append) {
    files.push_back({{.path = std::to_string(append), .size = size}});
    const Files packed = files_to_pack(files, {.target_size = 1 << 20, .incremental = true});
    if (packed.empty()) continue;
    for (const auto& file : packed) std::erase(files, file);
    files.push_back({{.path = std::to_string(append), .size = static_cast<int64_t>(total_size(packed))}});
    rewritten += total_size(packed);
    CHECK(files.size() <= 7);
  }
  CHECK(rewritten >= appends * size);
  CHECK(rewritten <= 7 * appends * size);
}

TEST_CASE("the files to rewrite count against the memory limit, and a filter takes fewer") {
  Lake lake;
  Transaction load = must(lake.table.begin());
  for (int id = 0; id < 600; ++id) must(write_batch(load, id_rows({{id, "a"}})));
  must(load.commit());
  const auto memory = memory_limit(1 << 20);
  Table table = must(Table::open(Lake::path, {.storage = lake.disk.storage(), .resources = {.memory = memory}}));
  check_fails(optimize(table), Errc::out_of_memory, "--where");
  CHECK(must(optimize(table, {.where = sql("id < 20")})).files_removed == 20);
}

/// Runs `rival` when optimize is about to create its first file.
void interrupt(Lake& lake, std::function<void(Table&)> rival) {
  const auto done = std::make_shared<bool>(false);
  lake.disk.before_call([&lake, rival, done](std::string_view call, std::string_view) {
    if (call != "create" || std::exchange(*done, true)) return;
    Table other = lake.open();
    rival(other);
  });
}

TEST_CASE("an append beside it is no conflict") {
  Lake lake;
  append_three(lake.table);
  interrupt(lake, [](Table& rival) { must(write_batch(rival, id_rows({{99, "z"}}))); });
  const OptimizeReport done = must(optimize(lake.table, {.zorder = {"id"}}));
  CHECK(done.version == 4);
  CHECK(done.files_removed == 3);
  CHECK(must(lake.latest().count()) == 10);
}

TEST_CASE("after a rival's delete it starts again, and revives no row") {
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    Lake lake;
    append_three(lake.table, {.type = type});
    interrupt(lake, [](Table& rival) { must(delete_rows(rival, sql("id = 2"))); });
    CHECK(must(optimize(lake.table)).rows == 8);
    CHECK(must(lake.latest().count()) == 8);
    CHECK(file_count(lake) == 1);
  }
}

TEST_CASE("a power cut or an I/O error at any call leaves the old files or the new ones") {
  for (const std::vector<std::string>& zorder : {std::vector<std::string>{}, {"id"}}) {
    const CrashTest crash({.prepare = [](Table& table) { append_three(table, {.partition_by = {"p"}}); },
                           .operation = [&](Table& table) { return status_of(optimize(table, {.zorder = zorder})); }});
    crash.check();
  }
}

}  // namespace optimize_test
