#include "delta/append/logging.hpp"
#include "support/threads.hpp"

namespace rivals_test {

using namespace logging;

/// Runs `rival` before each storage call of `own` in turn, on a fresh logger with three rows in its journal.
void at_every_call(const std::function<void(Logger&, Appender&)>& own,
                   const std::function<void(Logger&, Appender&)>& rival, const std::function<void(Logger&)>& check) {
  for (uint64_t call = 0;; ++call) {
    INFO("before storage call ", call);
    Logger lake;
    Appender log = must(lake.start());
    append_ids(log, 0, 3);
    uint64_t calls = 0;
    lake.disk.before_call([&](std::string_view, std::string_view) {
      if (calls++ == call) rival(lake, log);
    });
    own(lake, log);
    lake.disk.before_call(nullptr);
    if (calls <= call) return;
    check(lake);
  }
}

void flush(Logger&, Appender& log) {
  must(log.flush());
}

TEST_CASE("a flush follows a rival's append, and starts again after a rival's change of schema") {
  const auto append = [](Logger& lake, Appender&) { must(lake.table.append(std::vector<Entry>{{3, "a"}})); };
  at_every_call(flush, append, [](Logger& lake) { CHECK(ids_of(lake.latest()) == first_ids(4)); });
  const auto change = [](Logger& lake, Appender&) {
    must(alter(lake.table, {.rename_columns = {{"p", "q"}}, .add_columns = {{"x", TypeId::int32}}}));
  };
  at_every_call(flush, change, [](Logger& lake) {
    CHECK(lake.content() == "0,a,NULL 1,a,NULL 2,a,NULL");
    CHECK(lake.stored_files().size() == 1);
  });
}

TEST_CASE("a reader misses and doubles no row, wherever flushes and a wrap of the journal fall") {
  const auto read = [](Logger& lake, Appender&) {
    const std::vector<int64_t> ids = ids_of(must(snapshot_with_journal(lake.table)));
    CHECK(ids.size() >= 3);
    CHECK(ids == first_ids(static_cast<int64_t>(ids.size())));
  };
  for (const int64_t end : {4, 7, 11, 20}) {
    at_every_call(
        read, [&](Logger&, Appender& log) { append_ids(log, 3, end); }, [](Logger&) {});
  }
}

TEST_CASE("journal rows meet the scan's filter, limit and count, and cannot be written through") {
  Logger lake;
  Appender log = must(lake.start({.partition_by = {"p"}}));
  for (int64_t id = 0; id < 9; ++id) must(log.append(Entry{id, id % 2 ? "odd" : "even"}));
  const Snapshot all = must(snapshot_with_journal(lake.open()));
  CHECK(all.version() == 1);
  Scan scan = must(all.scan({.columns = {"id"}, .where = col("p") == "odd" && col("id") > 2}));
  CHECK(detail::join(must(row_texts(scan)), " ") == "3 5 7");
  CHECK(must(all.count()) == 9);
  CHECK(must(all.count({.limit = 7})) == 7);
  check_fails(write_index(all), Errc::invalid_argument, "for reading only");
}

TEST_CASE("with an executor, no flush runs on the logging thread") {
  struct Later final : Executor {
    std::vector<std::function<void()>> tasks;
    void submit(std::function<void()> task) override { tasks.push_back(std::move(task)); }
  };
  Logger lake;
  const auto later = std::make_shared<Later>();
  AppenderOptions options = lake.options();
  options.resources.executor = later;
  std::optional<Appender> log = must(Appender::open(Lake::path, schema_of<Entry>(), {}, options));
  append_ids(*log, 0, 20);
  CHECK(lake.latest().version() == 0);
  REQUIRE(later->tasks.size() == 1);
  later->tasks[0]();
  CHECK(ids_of(lake.latest()) == first_ids(20));

  append_ids(*log, 20, 26);
  log.reset();
  later->tasks.at(1)();
  CHECK(ids_of(lake.latest()) == first_ids(20));
  later->tasks.clear();
}

#if LAKEKIT_WITH_THREADS
TEST_CASE("threads: appenders, their flushes, a rival and a reader run side by side") {
  constexpr int64_t each = 60;
  const std::shared_ptr<Storage> storage = memory_storage();
  const auto pool = std::make_shared<ThreadPerTask>();
  std::atomic<int64_t> acknowledged = 0;
  const auto log_as = [&](const char* name, int64_t first) {
    AppenderOptions options = small_journal(storage);
    options.name = name;
    options.resources.executor = pool;
    Appender log = must(Appender::open(Lake::path, schema_of<Entry>(), {}, options));
    for (int64_t id = first; id < first + each; ++id, ++acknowledged) append_ids(log, id, id + 1);
    must(log.flush());
  };
  std::thread one(log_as, "one", 0);
  std::thread two(log_as, "two", each);
  Table table = must(Table::open_or_create(Lake::path, schema_of<Entry>(), {}, {.storage = storage}));
  for (int64_t id = 2 * each; id < 2 * each + 20; ++id) {
    must(table.append(std::vector<Entry>{{id, "a"}}));
    const int64_t least = ++acknowledged;
    const std::vector<int64_t> ids = ids_of(must(snapshot_with_journal(table)));
    CHECK(static_cast<int64_t>(ids.size()) >= least);
    CHECK(std::adjacent_find(ids.begin(), ids.end()) == ids.end());
  }
  one.join();
  two.join();
  pool->finish();
  CHECK(ids_of(must(table.refresh())) == first_ids(2 * each + 20));
}
#endif

}  // namespace rivals_test
