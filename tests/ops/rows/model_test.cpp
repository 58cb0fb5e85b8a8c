// Random row operations from two writers, against a map in memory.
#include <map>
#include <set>

#include "ops/rows/fixture.hpp"

namespace row_model_test {
using namespace testing;
using detail::concat;
using detail::join;

struct Record {
  int64_t id = 0;
  int64_t seq = 0;
  std::string p = "NULL";
  std::string v = "NULL";
  bool deletes = false;
};

struct Model {
  std::map<int64_t, Record> rows;
  std::map<int64_t, int64_t> deleted_at;

  /// In the order of `seq`, and otherwise of arrival. A partial event has no `p`.
  void upsert(std::vector<Record> events, bool partial) {
    std::stable_sort(events.begin(), events.end(), [](const Record& a, const Record& b) { return a.seq < b.seq; });
    std::map<int64_t, int64_t> deletes;
    for (Record& event : events) {
      const auto stored = rows.find(event.id);
      const auto gone = deleted_at.find(event.id);
      if (event.seq < (stored != rows.end() ? stored->second.seq : gone != deleted_at.end() ? gone->second : 0))
        continue;
      if (partial) event.p = stored == rows.end() ? "NULL" : stored->second.p;
      rows[event.id] = event;
      deletes.erase(event.id);
      if (!event.deletes) continue;
      rows.erase(event.id);
      deletes[event.id] = event.seq;
    }
    for (const auto& [id, seq] : deletes) deleted_at[id] = std::max(deleted_at[id], seq);
  }

  std::multiset<std::string> texts() const {
    std::multiset<std::string> all;
    for (const auto& [id, row] : rows) all.insert(concat(id, ',', row.seq, ',', row.p, ',', row.v));
    return all;
  }
};

struct Operation {
  std::function<Status(Table&)> on_table;
  std::function<void(Model&)> on_model;
};

Batch batch_from(const std::vector<Record>& events, bool partial) {
  std::vector<Row> rows;
  for (const Record& event : events) rows.push_back({event.deletes ? "D" : "U", event.id, event.seq, event.v, event.p});
  const Batch all = batch_of("op string, id long, seq long, v string, p string", rows);
  return partial ? detail::project(all, std::vector<size_t>{0, 1, 2, 3}) : all;
}

Record random_event(Random& random, int64_t seq) {
  return {random.below(24), seq, concat('p', random.below(3)), concat('v', random.below(1000)), random.one_in(4)};
}

Operation random_operation(Random& random, int64_t time) {
  const int64_t low = random.below(24);
  const int64_t high = low + random.below(6);
  const Expr where = col("id") >= low && col("id") <= high;
  const auto matches = [=](const auto& entry) { return entry.first >= low && entry.first <= high; };
  const uint32_t kind = random.below(10);
  if (kind == 0) return {[](Table& table) { return status_of(optimize(table)); }, [](Model&) {}};
  if (kind == 1) {
    return {[=](Table& table) { return status_of(delete_rows(table, where)); },
            [=](Model& model) { std::erase_if(model.rows, matches); }};
  }
  if (kind == 2) {
    const std::vector<Assignment> set = {{col("v"), col("p")}, {col("p"), Expr("p1")}};
    return {[=](Table& table) { return status_of(update(table, set, where)); },
            [=](Model& model) {
              for (auto& entry : model.rows) {
                if (matches(entry)) entry.second.v = std::exchange(entry.second.p, "p1");
              }
            }};
  }
  std::vector<Record> events(1 + random.below(12));
  for (Record& event : events) event = random_event(random, time + random.below(8));
  const bool partial = kind < 5;
  return {[=](Table& table) {
            return status_of(upsert_batch(table, batch_from(events, partial), {.partial = partial, .op_column = "op"}));
          },
          [=](Model& model) { model.upsert(events, partial); }};
}

void create(const Lake& lake, TableType type, uint64_t variant) {
  TableDefinition definition = {.key = {"id"}, .ordering = "seq", .type = type};
  if (variant & 1) definition.partition_by = {"p"};
  if (variant & 2) definition.properties["delta.enableChangeDataFeed"] = "true";
  if (variant & 4) definition.properties["delta.targetFileSize"] = "4096";  // no file is tiny then
  if (variant % 3 == 0) definition.properties["delta.columnMapping.mode"] = "name";
  const Schema schema = must(Schema::parse("id long, seq long, p string, v string"));
  must(Table::create(Lake::path, schema, definition, {.storage = lake.disk.storage()}));
}

/// Brings a consumer's copy of the rows up to date, and checks that it only loses rows that it has.
void apply_changes(const Lake& lake, Version version, std::multiset<std::string>& copy) {
  std::vector<std::string> gone;
  for (const std::string& change : changes_in(lake, version)) {
    const std::string row = change.substr(0, change.rfind(','));
    if (change.ends_with("insert") || change.ends_with("postimage")) {
      copy.insert(row);
    } else {
      gone.push_back(row);
    }
  }
  for (const std::string& row : gone) CHECK(!copy.extract(row).empty());
}

TEST_CASE("the table and its changes agree with the model while a rival commits first") {
  size_t races = 0;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    Lake lake;
    create(lake, table_types[seed / 8], seed % 8);
    Table rival = lake.open();
    Model model;
    std::multiset<std::string> copy;
    Version copied = 0;
    for (int64_t time = 0; time < 16; ++time) {
      INFO("seed ", seed, ", step ", time);
      const Operation ours = random_operation(random, time);
      const Operation theirs = random_operation(random, time);
      bool racing = random.one_in(2);
      lake.disk.before_call([&](std::string_view call, std::string_view path) {
        if ((call != "link" && call != "rename") || !path.ends_with(".json") || !std::exchange(racing, false)) return;
        must(theirs.on_table(rival));
        theirs.on_model(model);
        ++races;
      });
      must(ours.on_table(lake.table));
      lake.disk.before_call(nullptr);
      ours.on_model(model);

      const std::multiset<std::string> wanted = model.texts();
      CHECK(lake.content() == join(std::vector(wanted.begin(), wanted.end()), " "));
      while (copied < must(lake.table.refresh()).version()) apply_changes(lake, ++copied, copy);
      CHECK(copy == wanted);
    }
  }
  CHECK(races > 64);
}

TEST_CASE("replaying parts of a stream in any order gives one table") {
  for (const TableType type : table_types) {
    Random random(5);
    std::vector<Record> stream;
    for (int64_t seq = 0; seq < 80; ++seq) stream.push_back(random_event(random, seq));
    Lake in_order;
    Lake shuffled;
    create(in_order, type, 1);
    create(shuffled, type, 1);
    must(upsert_batch(in_order.table, batch_from(stream, false), {.op_column = "op"}));
    for (int64_t part = 0; part < 24; ++part) {
      const auto first = stream.begin() + part * 7 % 16 * 5;  // all sixteen parts, and some again
      must(upsert_batch(shuffled.table, batch_from({first, first + 5}, false), {.op_column = "op"}));
    }
    CHECK(shuffled.content() == in_order.content());
  }
}

}  // namespace row_model_test
