#include "delta/append/logging.hpp"

namespace faults_test {

using namespace logging;

const TableDefinition partitioned = {.partition_by = {"p"}};

TEST_CASE("faults: an appender creates a table and commits as safely as Table does") {
  const auto log_once = [](Table& table) -> Status {
    LAKEKIT_TRY(Appender log,
                Appender::open(table.path(), schema_of<Entry>(), partitioned, small_journal(table.options().storage)));
    LAKEKIT_CHECK(log.append(std::vector<Entry>{{4, "c"}, {5, "d"}}, TxnId{"app", 1}));
    return log.flush();
  };
  for (const FaultOptions disk : {FaultOptions{}, {false, false}}) {
    CrashTest({.operation = log_once, .resumes = true, .disk = disk}).check();
  }
}

/// Appends through two owners, with flushes that fall due, a wrap of the journal, a replay and a flush by call.
class Shift {
 public:
  explicit Shift(const FaultStorage& disk) : disk_(disk) {}

  /// Stops at the first failure.
  Status work() {
    for (const int64_t end : {10, 13}) {
      LAKEKIT_TRY(Appender log,
                  Appender::open(Lake::path, schema_of<Entry>(), partitioned, small_journal(disk_.storage())));
      for (; acknowledged < end; ++acknowledged) {
        // Every third one takes two blocks.
        const Entry entry = {acknowledged, std::string(acknowledged % 3 == 2 ? 4100 : 1, 'a')};
        Status appended = log.append(entry);
        in_doubt = !appended && appended.error().code() == Errc::outcome_unknown;
        LAKEKIT_CHECK(std::move(appended));
      }
      if (end == 13) LAKEKIT_CHECK(log.flush());
    }
    flushed = true;
    return {};
  }

  /// What is wrong after a restart on `disk`, and after one more row and one more cut; empty if nothing is.
  std::string judge(FaultStorage disk) const {
    const auto stored_ids = [&] {
      return ids_of(must(must(Table::open(Lake::path, {.storage = disk.storage()})).snapshot()));
    };
    if (flushed && (!Table::open(Lake::path, {.storage = disk.storage()}) || stored_ids() != first_ids(acknowledged))) {
      return "the flush is lost";
    }
    for (int restart = 0; restart < 2; ++restart) {
      auto log = Appender::open(Lake::path, schema_of<Entry>(), partitioned, small_journal(disk.storage()));
      if (!log) return log.error().message();
      if (restart == 0) must(log->append(Entry{99, "z"}));
      if (restart == 0) disk.power_cycle(0);
    }
    const auto table = must(Table::open(Lake::path, {.storage = disk.storage()}));
    if (const auto rows = content_of(must(table.snapshot())); !rows) return rows.error().message();
    std::vector<int64_t> ids = stored_ids();
    if (std::erase(ids, 99) != 1) return "the next row is lost or doubled";
    const bool right = ids == first_ids(acknowledged) || (in_doubt && ids == first_ids(acknowledged + 1));
    return right ? "" : detail::concat(acknowledged, " rows were acknowledged, and ", ids.size(), " are there");
  }

  std::string judge_power_cuts(uint64_t cuts) const {
    for (uint64_t cut = 0; cut < cuts; ++cut) {
      FaultStorage restarted = disk_.clone();
      restarted.power_cycle(cut < 2 ? cut : cut + disk_.counters().calls * cuts);
      if (!Table::open(Lake::path, {.storage = restarted.storage(), .allow_missing = true})) return "it does not open";
      if (std::string fault = judge(restarted); !fault.empty()) return fault;
    }
    return "";
  }

  int64_t acknowledged = 0;
  bool in_doubt = false;
  bool flushed = false;

 private:
  FaultStorage disk_;
};

TEST_CASE("faults: no acknowledged row is lost or doubled, at any call of append, flush and replay") {
  const FaultStorage whole;
  must(Shift(whole).work());
  for (uint64_t call = 0; call <= whole.counters().calls; ++call) {
    INFO("at storage call ", call);
    FaultStorage disk;
    disk.stop_at_call(call);
    Shift shift(disk);
    static_cast<void>(shift.work());
    CHECK(shift.judge(disk.clone()) == "");
    CHECK(shift.judge_power_cuts(4) == "");

    for (const bool takes_effect : {false, true}) {
      FaultStorage failing;
      failing.fail_call(call, takes_effect);
      Shift interrupted(failing);
      static_cast<void>(interrupted.work());
      CHECK(interrupted.judge_power_cuts(1) == "");
    }
  }
}

/// The syncs of `operation` without which a power cut at its end loses none of `rows`, or of a row appended then.
uint64_t needless_syncs(const std::function<void(Logger&, std::optional<Appender>&)>& prepare,
                        const std::function<void(Logger&, std::optional<Appender>&)>& operation,
                        const std::function<Result<Snapshot>(const Table&)>& view, const std::string& rows) {
  uint64_t needless = 0;
  for (uint64_t sync = 0;; ++sync) {
    Logger lake;
    std::optional<Appender> log;
    prepare(lake, log);
    const uint64_t before = lake.disk.counters().syncs;
    lake.disk.ignore_sync(sync);
    operation(lake, log);
    bool survives = true;
    for (uint64_t cut = 0; cut < 12 && survives; ++cut) {
      FaultStorage restarted = lake.disk.clone();
      restarted.power_cycle(cut);
      const auto table = Table::open(Lake::path, {.storage = restarted.storage()});
      const auto seen = table ? view(*table) : table.error();
      const auto content = seen ? content_of(*seen) : seen.error();
      survives = content && *content == rows;
    }
    if (before + sync < lake.disk.counters().syncs) {
      needless += survives;
    } else {
      CHECK(sync > 0);
      CHECK(survives);
      return needless;
    }
  }
}

TEST_CASE("faults: a power cut shows it if any one sync of an append, a flush or a replay is left out") {
  const auto start = [](Logger& lake, std::optional<Appender>& log) { log = must(lake.start(partitioned)); };
  const auto append = [](Logger&, std::optional<Appender>& log) { append_ids(*log, 1, 3); };
  const auto start_and_append = [&](Logger& lake, std::optional<Appender>& log) {
    start(lake, log), append(lake, log);
  };
  const auto committed = [](const Table& table) { return table.snapshot(); };
  const auto append_one = [](Logger&, std::optional<Appender>& log) { append_ids(*log, 1, 2); };
  CHECK(needless_syncs(start, append_one, snapshot_with_journal, "1,a") == 0);
  const auto flush = [](Logger&, std::optional<Appender>& log) { must(log->flush()); };
  CHECK(needless_syncs(start_and_append, flush, committed, "1,a 2,a") == 0);
  const auto abandon = [&](Logger& lake, std::optional<Appender>& log) { start_and_append(lake, log), log.reset(); };
  const auto replay = [](Logger& lake, std::optional<Appender>&) { must(flush_journals(lake.table)); };
  CHECK(needless_syncs(abandon, replay, committed, "1,a 2,a") == 0);

  const auto create = [](Logger& lake, std::optional<Appender>&) {
    must(Table::create(Lake::path, schema_of<Entry>(), {}, {.storage = lake.disk.storage()}));
  };
  const auto first_append = [&](Logger& lake, std::optional<Appender>& log) {
    start(lake, log), append_one(lake, log);
  };
  // Opening syncs the journal and the log for an owner that was killed, which the next test covers.
  CHECK(needless_syncs(create, first_append, snapshot_with_journal, "1,a") == 2);
}

TEST_CASE("faults: what a killed owner left unsynced is not relied on") {
  // Killed before an append's sync, with a table that takes no commit: the record counts as there, so it must last.
  // Killed before a flush's last sync: the commit frees blocks, so it must last.
  for (const bool in_flush : {false, true}) {
    Logger lake;
    {
      Appender log = must(lake.start());
      if (!in_flush) lake.disk.ignore_sync(0);
      must(log.append(Entry{1, "a"}, TxnId{"feed", 1}));
      if (in_flush) lake.disk.ignore_sync(3);
      if (in_flush) must(log.flush());
    }
    lake.disk.set_capacity(0);
    Appender log = must(lake.start());
    lake.disk.power_cycle(0);
    CHECK((in_flush ? lake.content() : lake.content_with_journal()) == "1,a");
  }
}

TEST_CASE("any one flipped bit in the journal costs at most its own record, and the loss is reported") {
  Logger sound;
  {
    Appender log = must(sound.start());
    for (int64_t id = 0; id < 6; id += 2) must(log.append(std::vector<Entry>{{id, "a"}, {id + 1, "b"}}));
  }
  uint64_t losses = 0;
  for (uint64_t block = 0; block < 4; ++block) {
    for (uint64_t byte = 0; byte < 170; ++byte) {
      Logger lake;
      lake.disk = sound.disk.clone();
      must(lake.disk.flip_bit(journal_path, (block * block_bytes + byte) * 8 + byte % 8));
      must(lake.start());
      must(lake.start());
      std::vector<int64_t> expected = first_ids(6);
      if (!lake.events.empty())
        std::erase_if(expected, [&](int64_t id) { return id / 2 == static_cast<int64_t>(block); });
      CHECK(ids_of(lake.latest()) == expected);
      CHECK(lake.rows_reported_lost() == 6 - expected.size());
      losses += !lake.events.empty();
    }
  }
  CHECK(losses > 100);
}

TEST_CASE("a record that is wiped out is counted by the gap it leaves") {
  for (const uint64_t block : {0, 1, 2}) {
    Logger lake;
    Appender log = must(lake.start());
    append_ids(log, 0, 3);
    for (const uint64_t byte : {10, 60}) must(lake.disk.flip_bit(journal_path, (block * block_bytes + byte) * 8));
    must(log.flush());
    CHECK(ids_of(lake.latest()).size() == 2);
    CHECK(lake.rows_reported_lost() == 1);
  }
}

TEST_CASE("behind a damaged commit the journal grows, and gives the room back once it is flushed") {
  Logger lake;
  AppenderOptions options = lake.options();
  options.max_journal_bytes = 24 * block_bytes;
  std::optional<Appender> log = must(Appender::open(Lake::path, schema_of<Entry>(), {}, options));
  append_ids(*log, 0, 6);
  const std::string commit = lake.latest().state().location.commit_path(1);
  must(lake.disk.flip_bit(commit, 900));
  append_ids(*log, 6, 15);
  log.reset();
  log = must(Appender::open(Lake::path, schema_of<Entry>(), {}, options));
  append_ids(*log, 15, 24);
  Status appended;
  int64_t next = 24;
  for (; next < 40 && (appended = log->append(Entry{next, "a"})); ++next) continue;
  check_fails(appended, Errc::no_space, "the journal is full, and its flush failed: " + commit);
  for (const HealthKind kind : {HealthKind::failed_upkeep, HealthKind::backlog}) {
    CHECK(std::any_of(lake.events.begin(), lake.events.end(), [&](const auto& event) { return event.kind == kind; }));
  }

  must(lake.disk.flip_bit(commit, 900));
  append_ids(*log, next, 50);
  must(log->flush());
  CHECK(ids_of(lake.latest()) == first_ids(50));
  CHECK(must(lake.disk.storage()->stat(journal_path))->size == 8 * block_bytes);
}

TEST_CASE("on a full disk appends go on until the journal is full, and nothing is left over") {
  Logger lake;
  Appender log = must(lake.start());
  lake.disk.set_capacity(lake.disk.counters().bytes_stored);
  append_ids(log, 0, 8);
  check_fails(log.append(Entry{8, "a"}), Errc::no_space, "the disk is full");
  CHECK(lake.stored_files().empty());
  lake.disk.set_capacity(UINT64_MAX);
  append_ids(log, 8, 9);
  must(log.flush());
  CHECK(ids_of(lake.latest()) == first_ids(9));
}

}  // namespace faults_test
