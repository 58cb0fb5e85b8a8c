#include "table/fixture.hpp"

namespace stream_test {

using namespace testing;

/// Gives what `script` returns for step 0, 1 and so on; none is the end.
class Scripted final : public BatchSource {
 public:
  using Script = std::function<std::optional<std::vector<Row>>(int step)>;
  explicit Scripted(Script script) : script_(std::move(script)) {}

  const Schema& schema() const override { return batch_.schema; }
  std::string place_of(size_t row) const override { return detail::concat("step ", step_ - 1, ", row ", row); }
  Result<const Batch*> next() override {
    const auto rows = script_(step_++);
    if (!rows) return nullptr;
    batch_ = id_rows(*rows);
    return &batch_;
  }

 private:
  Script script_;
  Batch batch_ = id_rows({});
  int step_ = 0;
};

Batch counting(int rows) {
  std::vector<Row> values;
  for (int id = 0; id < rows; ++id) values.push_back({id, "a"});
  return id_rows(values);
}

TEST_CASE("a transaction id and all before it are written once") {
  Lake lake;
  const auto write = [&](int64_t number) {
    return must(write_batch(lake.table, counting(1), {}, {.txn = TxnId{"app", number}}));
  };
  CHECK(write(5).commits == 1);
  CHECK(write(5).commits == 0);
  CHECK(write(4).commits == 0);
  CHECK(write(4).version == 0);
  CHECK(write(6).version == 1);
  CHECK(lake.latest().transactions().at("app") == 6);
  check_fails(write_batch(lake.table, counting(1), {}, {.txn = TxnId{"lakekit:x", 1}}), Errc::invalid_argument,
              "reserved");
}

TEST_CASE("a rival that commits the same transaction id first makes ours a no-op") {
  Lake lake;
  must(write_batch(lake.table, counting(1)));
  const CommitOptions once = {.txn = TxnId{"app", 1}};
  Scripted source([&](int step) -> std::optional<std::vector<Row>> {
    if (step == 0) return std::vector<Row>{{7, "b"}};
    Table rival = lake.open();
    must(write_batch(rival, id_rows({{7, "b"}}), {}, once));
    return std::nullopt;
  });
  CHECK(must(lake.table.write(source, {}, once)).commits == 0);
  CHECK(lake.content() == "0,a 7,b");
  CHECK(lake.stored_files().size() == 2);
}

TEST_CASE("commits come every so many rows, and only the first overwrites") {
  Lake lake;
  must(write_batch(lake.table, id_rows({{99, "old"}})));
  BatchList source(counting(0).schema, {counting(3), counting(0), counting(5)});
  std::vector<uint64_t> totals;
  const auto note = [&](const WriteReport& written) { totals.push_back(written.rows); };
  must(lake.table.write(source, {.mode = WriteMode::overwrite}, {.every_rows = 2, .on_commit = note}));
  CHECK(totals == std::vector<uint64_t>{2, 4, 6, 8});
  CHECK(lake.content() == "0,a 0,a 1,a 1,a 2,a 2,a 3,a 4,a");
}

TEST_CASE("a silent source is committed in time, also when the clock jumps back, and idle time makes no commits") {
  for (const auto tick : {std::chrono::seconds(2), std::chrono::seconds(-3600)}) {
    Lake lake;
    Scripted source([&](int step) -> std::optional<std::vector<Row>> {
      if (step == 3) return std::vector<Row>{{1, "a"}};
      lake.disk.set_time(lake.disk.storage()->now() + tick);
      if (step == 7) CHECK(lake.content() == "1,a");
      if (step == 30) return std::nullopt;
      return std::vector<Row>{};
    });
    CHECK(must(lake.table.write(source, {}, {.every_time = std::chrono::seconds(5)})).commits == 1);
  }
}

TEST_CASE("a stop request commits what was read, and a rerun carries on") {
  Lake lake;
  std::atomic<bool> stop = false;
  CommitOptions commits = {.txn = TxnId{"app", 1}, .every_rows = 4, .stop = &stop};
  Scripted source([&](int step) {
    stop = step == 5;
    return std::vector<Row>{{step, "a"}};
  });
  const WriteReport first = must(lake.table.write(source, {}, commits));
  CHECK((first.stopped && first.rows == 6 && first.commits == 2));

  stop = false;
  check_fails(write_batch(lake.table, counting(3), {}, commits), Errc::invalid_data, "6 were committed");
  CHECK(must(write_batch(lake.table, counting(8), {}, {.txn = commits.txn})).rows == 2);
  CHECK(must(write_batch(lake.table, counting(8), {}, commits)).commits == 0);
  CHECK(lake.content() == "0,a 1,a 2,a 3,a 4,a 5,a 6,a 7,a");

  commits = {.txn = TxnId{"app", 2}};
  CHECK(must(write_batch(lake.table, counting(1), {}, commits)).rows == 1);
  CHECK(must(write_batch(lake.table, counting(20), {}, commits)).commits == 0);
  CHECK(lake.latest().transactions().size() == 1);
}

TEST_CASE("a stop before the first row overwrites nothing") {
  Lake lake;
  must(write_batch(lake.table, counting(1)));
  const std::atomic<bool> stop = true;
  CHECK(must(write_batch(lake.table, counting(5), {.mode = WriteMode::overwrite}, {.stop = &stop})).commits == 0);
  CHECK(lake.content() == "0,a");
}

TEST_CASE("a stream outlives a rival's schema change, and names the place of a bad row") {
  Lake lake;
  must(write_batch(lake.table, counting(1)));
  Scripted source([&](int step) {
    if (step == 1) {
      Table rival = lake.open();
      must(alter(rival, {.add_columns = {{"c", TypeId::int32}}, .add_constraints = {{"small", "id < 10"}}}));
    }
    return step == 0 ? std::vector<Row>{{1, "a"}} : std::vector<Row>{{2, "a"}, {3, "a"}, {50, "a"}};
  });
  check_fails(lake.table.write(source, {}, {.every_rows = 2}), Errc::invalid_data, "step 1, row 2");
  CHECK(lake.content() == "0,a,NULL 1,a,NULL 2,a,NULL");
}

}  // namespace stream_test
