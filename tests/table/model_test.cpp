// Several writers interleave random transactions. Each commit must leave what a serial run on a plain list leaves.

#include <map>

#include "table/fixture.hpp"

namespace model_test {

using namespace testing;
using detail::concat;

struct Item {
  int64_t id;
  int64_t order;
  int64_t x;
  std::string p;
  Version appended_at = -1;  // by a blind append, and not changed since
};

struct Model {
  std::vector<Item> items;
  std::map<int64_t, int64_t> deleted_at;

  void upsert(const Item& item, bool deletes) {
    const auto stored = std::find_if(items.begin(), items.end(), [&](const Item& old) { return old.id == item.id; });
    if (stored != items.end() && stored->order > item.order) return;
    if (deleted_at.contains(item.id) && deleted_at[item.id] > item.order) return;
    if (stored != items.end()) items.erase(stored);
    if (deletes) {
      deleted_at[item.id] = item.order;
    } else {
      items.push_back(item);
    }
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Item& item : items) all.push_back(concat(item.id, ',', item.order, ',', item.x, ',', item.p));
    std::sort(all.begin(), all.end());
    return all;
  }
};

/// One operation, for the table and for the model.
struct Step {
  std::function<Status(Transaction&)> run;
  std::function<void(Model&)> apply;
  bool blind = false;
  std::function<bool(const Model&)> refused = nullptr;
};

struct Filter {
  Expr where;
  std::function<bool(const Item&)> matches;
};

class Simulation {
 public:
  /// The seed's low bits choose the kind of table.
  explicit Simulation(uint64_t seed)
      : random_(seed), keyed_(seed & 1), serializable_(keyed_ || (seed & 8)), changelog_(keyed_ && (seed & 8)) {
    TableDefinition definition = {.type = seed & 2 ? TableType::merge_on_read : TableType::copy_on_write};
    if (keyed_) definition.key = {"id"};
    if (keyed_) definition.ordering = "ord";
    if (random_.one_in(2)) definition.partition_by = {"p"};
    definition.properties = {{"delta.enableChangeDataFeed", seed & 4 ? "true" : "false"},
                             {"delta.isolationLevel", seed & 8 ? "Serializable" : "WriteSerializable"},
                             {"delta.checkpointInterval", "7"}};
    must(Table::create(Lake::path, batch({}).schema, definition, {.storage = lake_.disk.storage()}));
    for (int writer = 0; writer < 3; ++writer) writers_.push_back({lake_.open()});
  }

  void run(int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      Writer& writer = writers_[random_.below(writers_.size())];
      if (writer.transaction && !random_.one_in(4)) {
        commit(writer);
      } else if (!writer.transaction && random_.one_in(10)) {
        maintain(writer.table);
      } else {
        stage(writer);
      }
    }
  }

  void check_new_versions() {
    const Table table = lake_.open();
    CHECK(must(table.snapshot()).version() == newest());
    for (Version version = std::exchange(checked_, newest()) + 1; version <= newest(); ++version) {
      INFO("version ", version, ", ", lake_.commit(version).info->operation);
      const std::string expected = detail::join(versions_[static_cast<size_t>(version)].texts(), " ");
      CHECK(must(content_of(must(table.snapshot({.version = version})))) == expected);
      CHECK(after_changes(version) == expected);
    }
  }

  int conflicts = 0;
  int rebases = 0;
  size_t restored_files = 0;
  size_t vacuumed_files = 0;

 private:
  struct Writer {
    Table table;
    std::optional<Transaction> transaction = {};
    Version base = 0;
    std::vector<Step> steps = {};
  };

  Version newest() const { return static_cast<Version>(versions_.size()) - 1; }

  static Batch batch(const std::vector<Item>& items, const std::vector<bool>* deletes = nullptr) {
    std::vector<Row> rows;
    for (const Item& item : items) {
      rows.push_back({item.id, item.order, item.x, item.p});
      if (deletes) rows.back().emplace_back((*deletes)[rows.size() - 1] ? "D" : "U");
    }
    return batch_of(concat("id long, ord long, x long, p string", deletes ? ", op string" : ""), rows);
  }

  std::string partition() { return std::string(1, static_cast<char>('a' + random_.below(3))); }

  /// Ordering values are distinct, and often late.
  std::vector<Item> items() {
    std::vector<Item> made(1 + random_.below(4));
    const int64_t near = random_.below(20);
    for (Item& item : made) {
      ++clock_;
      item = {near + random_.below(4), (clock_ + random_.below(30)) * 10'000 + clock_, random_.below(3), partition()};
      if (!keyed_) item.order = 0;  // so that equal rows occur
    }
    return made;
  }

  Filter filter() {
    const int64_t low = random_.below(22);
    const std::string p = partition();
    if (random_.one_in(3)) return {col("p") == p, [p](const Item& item) { return item.p == p; }};
    return {col("id") >= low && col("id") < low + 3,
            [low](const Item& item) { return item.id >= low && item.id < low + 3; }};
  }

  Step write(const std::vector<Item>& rows, const WriteOptions& options, std::function<void(Model&)> clear) const {
    return {[=](Transaction& transaction) { return write_batch(transaction, batch(rows), options); },
            [rows, clear, keyed = keyed_](Model& model) {
              if (clear) clear(model);
              for (const Item& item : rows) keyed ? model.upsert(item, false) : model.items.push_back(item);
            },
            !clear && !keyed_};
  }

  Step replace_partition() {
    std::vector<Item> rows = items();
    const std::string p = partition();
    for (Item& item : rows) item.p = p;
    Step step = write(rows, {.replace_where = col("p") == p},
                      [p](Model& model) { std::erase_if(model.items, [&](const Item& item) { return item.p == p; }); });
    if (!keyed_) return step;
    step.refused = [=](const Model& model) {
      return std::any_of(model.items.begin(), model.items.end(), [&](const Item& stored) {
        return stored.p != p &&
               std::any_of(rows.begin(), rows.end(), [&](const Item& row) { return row.id == stored.id; });
      });
    };
    return step;
  }

  Step changelog() {
    const std::vector<Item> rows = items();
    std::vector<bool> deletes;
    while (deletes.size() < rows.size()) deletes.push_back(random_.one_in(2));
    return {[=](Transaction& transaction) {
              BatchList source(batch(rows, &deletes));
              return status_of(upsert(transaction, source, {.op_column = "op"}));
            },
            [=](Model& model) {
              for (size_t row = 0; row < rows.size(); ++row) model.upsert(rows[row], deletes[row]);
            }};
  }

  Step erase() {
    const Filter rows = filter();
    return {[=](Transaction& transaction) { return status_of(delete_rows(transaction, rows.where)); },
            [=](Model& model) { std::erase_if(model.items, rows.matches); }};
  }

  Step modify() {
    const Filter rows = filter();
    const std::string p = partition();
    return {[=](Transaction& transaction) {
              return status_of(update(transaction, {{col("x"), col("x") + 1}, {col("p"), Expr(Value(p))}}, rows.where));
            },
            [=](Model& model) {
              for (Item& item : model.items) {
                if (rows.matches(item)) item = {item.id, item.order, item.x + 1, p};
              }
            }};
  }

  Step random_step() {
    const uint32_t choice = random_.below(20);
    if (choice < 10) return write(items(), {}, nullptr);
    if (choice < 13) return modify();
    if (choice == 13) return write(items(), {.mode = WriteMode::overwrite}, [](Model& model) { model = {}; });
    if (changelog_) return changelog();
    return choice < 18 ? erase() : replace_partition();
  }

  void stage(Writer& writer) {
    if (!writer.transaction) {
      writer.transaction = must(writer.table.begin());
      writer.base = newest();
      writer.steps.clear();
    }
    Model seen = versions_[static_cast<size_t>(writer.base)];
    for (const Step& earlier : writer.steps) earlier.apply(seen);
    Step step = random_step();
    const Status staged = step.run(*writer.transaction);
    if (step.refused && step.refused(seen))
      return check_fails(staged, Errc::invalid_data, "outside the rows to replace");
    must(staged);
    writer.steps.push_back(std::move(step));
  }

  void commit(Writer& writer) {
    const auto version = writer.transaction->commit();
    writer.transaction.reset();
    const bool blind =
        std::all_of(writer.steps.begin(), writer.steps.end(), [](const Step& step) { return step.blind; });
    if (!version) {
      check_fails(version, Errc::conflict);
      CHECK((!blind && writer.base < newest()));
      ++conflicts;
    } else if (*version == writer.base) {
      Model model = versions_[static_cast<size_t>(writer.base)];
      for (const Step& step : writer.steps) step.apply(model);
      CHECK(model.texts() == versions_[static_cast<size_t>(writer.base)].texts());
    } else {
      CHECK(*version == newest() + 1);
      rebases += writer.base < newest();
      record(writer, blind);
    }
  }

  /// Under WriteSerializable, blind appends that overtook the transaction count as coming after it.
  void record(const Writer& writer, bool blind) {
    Model model = versions_.back();
    const auto unseen = [&](const Item& item) { return !serializable_ && item.appended_at > writer.base; };
    std::vector<Item> later;
    std::copy_if(model.items.begin(), model.items.end(), std::back_inserter(later), unseen);
    std::erase_if(model.items, unseen);
    const size_t old_items = model.items.size();
    for (const Step& step : writer.steps) step.apply(model);
    for (size_t item = old_items; blind && item < model.items.size(); ++item)
      model.items[item].appended_at = newest() + 1;
    model.items.insert(model.items.end(), later.begin(), later.end());
    versions_.push_back(std::move(model));
  }

  void maintain(Table& table) {
    const uint32_t choice = random_.below(4);
    if (choice == 0) return restore_some_version(table);
    if (choice == 1) return vacuum_all_unsaved(table);
    const OptimizeOptions options = random_.one_in(2) ? OptimizeOptions{} : OptimizeOptions{.zorder = {"id", "x"}};
    if (must(optimize(table, options)).version > newest()) versions_.push_back(versions_.back());
  }

  /// One whose files vacuum has left.
  Version intact_version() {
    if (!saved_.empty() && random_.one_in(2)) return saved_[random_.below(saved_.size())];
    return vacuumed_at_ + random_.below(static_cast<size_t>(newest() - vacuumed_at_ + 1));
  }

  void restore_some_version(Table& table) {
    const Version version = intact_version();
    const RestoreReport report = must(restore(table, {.version = version}));
    Model old = versions_[static_cast<size_t>(version)];
    if (report.version > newest()) versions_.push_back(old);
    CHECK(versions_.back().texts() == old.texts());
    restored_files += report.files_restored;
  }

  /// Savepoints keep what open transactions have read; the files that they have written are too young to go.
  void vacuum_all_unsaved(Table& table) {
    std::vector<Version> needed = {intact_version()};
    for (const Writer& writer : writers_) {
      if (writer.transaction) needed.push_back(writer.base);
    }
    for (const Version version : needed) {
      must(create_savepoint(table, concat(saved_.size()), version));
      saved_.push_back(version);
      versions_.push_back(versions_.back());
    }
    check_new_versions();
    vacuumed_files += must(vacuum(table, {.retain = Duration(0), .force = true})).files.size();
    vacuumed_at_ = newest();
    for (const Version version : {needed[0], newest()}) {
      CHECK(must(content_of(must(table.snapshot({.version = version})))) ==
            detail::join(versions_[static_cast<size_t>(version)].texts(), " "));
    }
  }

  /// The version before, with that version's changes applied.
  std::string after_changes(Version version) const {
    std::map<std::string, int> counts;
    for (const std::string& text : versions_[static_cast<size_t>(version - 1)].texts()) ++counts[text];
    ChangeCursor cursor =
        must(ChangeCursor::open(Lake::path, {.from = version, .to = version, .storage = lake_.disk.storage()}));
    for (const Row& row : rows_of(cursor)) {
      const bool comes = row[4].bytes() == "insert" || row[4].bytes() == "update_postimage";
      counts[concat(row[0].integer(), ',', row[1].integer(), ',', row[2].integer(), ',', row[3].bytes())] +=
          comes ? 1 : -1;
    }
    std::vector<std::string> texts;
    for (const auto& [text, count] : counts) {
      CHECK(count >= 0);
      texts.insert(texts.end(), static_cast<size_t>(std::max(count, 0)), text);
    }
    return detail::join(texts, " ");
  }

  Random random_;
  const bool keyed_;
  const bool serializable_;
  const bool changelog_;  // deletes come by key, and are remembered; else they come by filter
  Lake lake_;
  std::vector<Writer> writers_;
  std::vector<Model> versions_ = {Model{}};
  std::vector<Version> saved_;
  Version checked_ = 0;
  Version vacuumed_at_ = 0;
  int64_t clock_ = 0;
};

TEST_CASE("rival writers agree with a model at every version, and so do the changes") {
  const char* more = std::getenv("LAKEKIT_MODEL_SEEDS");
  int conflicts = 0;
  int rebases = 0;
  size_t restored_files = 0;
  size_t vacuumed_files = 0;
  for (uint64_t seed = 0; seed < (more ? std::strtoull(more, nullptr, 10) : 32); ++seed) {
    INFO("seed ", seed);
    Simulation simulation(seed);
    simulation.run(100);
    simulation.check_new_versions();
    conflicts += simulation.conflicts;
    rebases += simulation.rebases;
    restored_files += simulation.restored_files;
    vacuumed_files += simulation.vacuumed_files;
  }
  CHECK(conflicts > 50);
  CHECK(rebases > 50);
  CHECK(restored_files > 20);
  CHECK(vacuumed_files > 50);
}

}  // namespace model_test
