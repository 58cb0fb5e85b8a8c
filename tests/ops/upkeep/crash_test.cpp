#include "lakekit/detail/delta/log/commit_file.hpp"
#include "ops/upkeep/tended.hpp"

namespace upkeep_crash_test {

using namespace testing;

/// Version 0 is saved, version 2 is expired, and version 3 is the newest.
void prepare_history(Table& table) {
  must(append_id(table, 0));
  must(create_savepoint(table, "start"));
  overwrite_with(table, 1);
  overwrite_with(table, 2);
  pass_time(table, days(31));
}

Status savepoint_reads(Table& table) {
  LAKEKIT_TRY(const Snapshot saved, table.snapshot({.savepoint = "start"}));
  LAKEKIT_TRY(const std::string rows, content_of(saved));
  return rows == "0,a" ? Status() : Error(Errc::corrupt, "the savepoint holds " + rows);
}

TEST_CASE("a checkpoint with log clean-up survives a fault at every call") {
  CrashTest({prepare_history, [](Table& table) { return status_of(checkpoint(table)); }, savepoint_reads}).check();
}

TEST_CASE("vacuum survives a fault at every call") {
  CrashTest({prepare_history, [](Table& table) { return status_of(vacuum(table)); }, savepoint_reads}).check();
}

constexpr const char* log_folder = "/lake/table/_delta_log";

/// Nothing in the log is torn, and an `Appender` finds where to start.
Status log_is_sound(Table& table) {
  Storage& storage = *table.options().storage;
  const detail::delta::TableLocation location = {table.options().storage, table.path()};
  LAKEKIT_TRY(const auto hint, storage.stat(location.log_file("_last_checkpoint")));
  const Version version = detail::delta::read_checkpoint_hint(location).version;
  if (hint && version < 0) return Error(Errc::corrupt, "_last_checkpoint is torn");
  LAKEKIT_TRY(const VerifyReport found, verify(table.path(), {.storage = table.options().storage}));
  for (const Fault& fault : found.faults) {
    if (!fault.problem.ends_with("is missing from the log")) return Error(Errc::corrupt, fault.problem);
  }
  return {};
}

/// Each file that is put in the log brings a sync of its folder, so any one of those stands in for the others.
TEST_CASE("a checkpoint needs the sync of each file, and removes nothing before the log folder is synced") {
  const auto prepare = [](Table& table) {
    must(append_id(table, 0));
    overwrite_with(table, 1);
    pass_time(table, days(31));
  };
  const CrashTest test({prepare, [](Table& table) { return status_of(checkpoint(table)); }, log_is_sound});
  CHECK(test.syncs() == 7);
  CHECK(test.needless_syncs(log_folder) == 0);

  Lake lake;
  prepare(lake.table);
  std::string last_change;
  lake.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "remove" && path.ends_with(".json")) CHECK(last_change == log_folder);
    if (call == "rename" || call == "link" || call == "sync") last_change = path;
  });
  CHECK(must(checkpoint(lake.table)).log_files_deleted == 1);
}

TEST_CASE("vacuum needs its sync, since the commit that removed a file may not be durable yet") {
  const auto vacuum_after_killed_writer = [](Table& table) -> Status {
    LAKEKIT_TRY(const Snapshot snapshot, table.refresh());
    const detail::delta::TableLocation& location = snapshot.state().location;
    LAKEKIT_TRY(const auto first, detail::delta::read_commit(location, 0));
    const std::string text = detail::delta::encode_commit({.removes = {detail::delta::removal_of(first.adds[0], 1)}});
    LAKEKIT_TRY(const auto commit,
                location.storage->create(location.commit_path(1), Placement::unique, Durability::full));
    LAKEKIT_CHECK(commit->append(detail::as_bytes(text)));
    LAKEKIT_CHECK(commit->close());
    return status_of(vacuum(table));
  };
  const CrashTest test({[](Table& table) { must(append_id(table, 0)); }, vacuum_after_killed_writer});
  CHECK(test.syncs() == 2);
  CHECK(test.needless_syncs() == 0);
}

TEST_CASE("restore and savepoints survive a fault at every call, and need each of their syncs") {
  const CrashTest restoring({prepare_history, [](Table& table) { return status_of(restore(table, {.version = 0})); }});
  restoring.check();
  CHECK(restoring.needless_syncs() == 0);
  CrashTest({prepare_history, [](Table& table) { return status_of(create_savepoint(table, "end", 3)); }}).check();
}

TEST_CASE("a commit stands whatever happens to the checkpoint after it") {
  CrashTest({[](Table& table) {
               must(append_id(table, 0, {{"delta.checkpointInterval", "1"}}));
             },
             [](Table& table) { return append_id(table, 1); }})
      .check();
}

/// A run has steps after its commit, so a failure does not say whether that was made.
Status run_policy(Table& table) {
  const Result<UpkeepReport> report = run_upkeep(table);
  return report ? Status() : Error(Errc::outcome_unknown, report.error().message());
}

TEST_CASE("the policy's compaction survives a fault at every call, and needs the sync of each file") {
  const auto prepare = [](Table& table) {
    for (int id = 0; id < 9; ++id) must(append_id(table, id));
    must(alter(table, {.set_properties = {{"lakekit.upkeep", "true"}}}));
    REQUIRE(must(run_upkeep(table, {.dry_run = true})).files_compacted == 9);
  };
  CrashTest({.prepare = prepare, .operation = run_policy, .resumes = true}).check();
  const CrashTest test({.prepare = prepare, .operation = run_policy, .invariant = log_is_sound});
  CHECK(test.needless_syncs(log_folder) == 0);
}

TEST_CASE("the upkeep policy survives a fault at every call") {
  const auto prepare = [](Table& table) {
    must(append_id(table, 0));
    pass_time(table, days(2));
    overwrite_with(table, 1);
    must(append_id(table, 2));
    must(alter(table, {.set_properties = {{"lakekit.upkeep.maxAge", "8d"}, {"lakekit.upkeep.maxSize", "1MiB"}}}));
    pass_time(table, days(9));
  };
  CrashTest({.prepare = prepare, .operation = run_policy, .resumes = true}).check();
}

/// `CrashTest` cannot judge this, since it compares with every version, and dropping gives those up.
TEST_CASE("a write that drops data at the size cap survives a power cut at every call") {
  constexpr size_t noise = 28'000;
  Tended lake(Properties{{"lakekit.upkeep.maxSize", "256KiB"}, {"lakekit.upkeep.whenFull", "drop"}});
  must(create_savepoint(lake.table, "start"));
  int64_t last = 1;
  while (lake.bytes() + 2 * noise < (256 << 10)) must(append_noise(lake.table, last++, noise));
  REQUIRE(std::ssize(lake.ids()) == last);
  lake.disk.power_cycle(0);

  const auto write_last = [&](Tended& copy) -> Status {
    LAKEKIT_TRY(Table table, Table::open(Lake::path, {.storage = copy.disk.storage()}));
    return append_noise(table, last, 2 * noise);
  };
  Tended whole = lake.clone();
  must(write_last(whole));
  const std::vector<int64_t> after = whole.ids();
  REQUIRE(after.size() > 2);
  REQUIRE(after[1] > 1);

  for (uint64_t call = 0;; ++call) {
    INFO("at storage call ", call);
    Tended cut = lake.clone();
    const uint64_t calls_before = cut.disk.counters().calls;
    cut.disk.stop_at_call(call);
    const bool acknowledged = !!write_last(cut);
    const bool was_cut = cut.disk.counters().calls - calls_before > call;
    cut.disk.power_cycle(call % 3 == 2 ? call : call % 3);

    // The saved row, and then an unbroken run that holds all that the whole write keeps.
    const std::vector<int64_t> ids = cut.ids();
    REQUIRE(ids.size() > 1);
    CHECK((ids[0] == 0 && ids[1] <= after[1] && ids.back() - ids[1] + 2 == std::ssize(ids)));
    CHECK(ids.back() >= (acknowledged ? last : last - 1));
    for (const Fault& fault : cut.faults(false)) {  // removals from the log can be lost in any order
      INFO(fault.problem);
      CHECK(fault.problem.ends_with("is missing from the log"));
      CHECK(fault.remedy.ends_with("their history is lost, and no row"));
    }
    CHECK(cut.content_at({.savepoint = "start"}) == "0,a");
    if (ids.back() != last) must(write_last(cut));
    if (!was_cut) break;
  }
}

TEST_CASE("a repair that is cut short at any call loses no file, and can be run again") {
  Tended lake;
  for (const int id : {1, 2}) must(append_id(lake.table, id));
  lake.erase(lake.added_by(1));
  must(lake.storage().sync_folder(Lake::path));
  lake.put(lake.log_file(2), "torn");
  lake.disk.power_cycle(0);
  for (uint64_t call = 0;; ++call) {
    INFO("at storage call ", call);
    FaultStorage disk = lake.disk.clone();
    const RepairOptions options = {.storage = disk.storage()};
    disk.stop_at_call(call);
    const bool finished = !!repair(Lake::path, options);
    disk.power_cycle(call % 3 == 0 ? 0 : call);
    CHECK(must(repair(Lake::path, options)).left.empty());
    CHECK(must(content_of(must(must(Table::open(Lake::path, {.storage = disk.storage()})).snapshot()))) == "0,a");
    bool kept = false;
    for (const FileInfo& file : must(disk.storage()->list(Tended::file("_set_aside"), {.recursive = true}))) {
      kept = kept || (file.name.ends_with("2.json") && file.size == 4);
    }
    CHECK(kept);
    if (finished) break;
  }
}

}  // namespace upkeep_crash_test
