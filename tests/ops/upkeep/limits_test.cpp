#ifndef _WIN32
#include <sys/stat.h>
#endif

#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/ops/upkeep/folder.hpp"
#include "ops/upkeep/tended.hpp"
#include "support/scratch_folder.hpp"

namespace limits_test {

using namespace testing;

struct Sample {
  Timestamp at;
  int64_t noise;
};
LAKEKIT_FIELDS(Sample, at, noise)

/// A table with a typed policy or with properties, and the events that it reports.
struct Logger {
  explicit Logger(const TableDefinition& table_definition, TableOptions table_options = {})
      : definition(table_definition), options(std::move(table_options)) {}

  Table boot(const char* path = Lake::path) {
    if (!options.storage) options.storage = disk.storage();
    options.on_health = [this](const HealthEvent& event) { events.push_back(event); };
    return must(Table::open_or_create(path, schema_of<Sample>(), definition, options));
  }

  Result<Version> log(Table& table, size_t count = 1) {
    disk.storage()->sleep(1s);
    std::vector<Sample> rows;
    while (rows.size() < count)
      rows.push_back({options.storage->now(), static_cast<int64_t>(random.below(1ull << 60))});
    return table.append(rows);
  }

  size_t count(HealthKind kind) const {
    return std::count_if(events.begin(), events.end(), [&](const HealthEvent& event) { return event.kind == kind; });
  }

  TableDefinition definition;
  TableOptions options;
  FaultStorage disk;
  Random random{1};
  std::vector<HealthEvent> events;
};

uint64_t rows_of_table(const Table& table) {
  return must(must(table.refresh()).count());
}

TEST_CASE("a typed policy becomes properties, and a property that is given wins") {
  Logger logger({.properties = {{"delta.logRetentionDuration", "1d"}},
                 .upkeep = UpkeepPolicy{.max_age = days(30), .max_size = 50'000'000, .drop_when_full = true}});
  const Snapshot table = must(logger.boot().snapshot());
  const auto& settings = table.state().definition->settings;
  CHECK((settings.upkeep.enabled && settings.upkeep.drop_at_cap && settings.upkeep.max_age == days(30)));
  CHECK(settings.upkeep.max_size == 50'000'000u);
  CHECK((settings.log_retention == days(1) && settings.deleted_file_retention == 2min));
  CHECK(logger.events.empty());
}

TEST_CASE("a misspelt property is remarked on") {
  Logger logger({.properties = {{"lakekit.upkep.maxSize", "1MB"}, {"lakekit.maxSize", "1MB"}, {"owner", "me"}}});
  logger.boot();
  CHECK(logger.count(HealthKind::unknown_property) == 2);
  const auto recorded = must(health_report(Lake::path, logger.disk.storage()));
  REQUIRE(recorded.size() == 2);
  CHECK(recorded[1].message.find("'lakekit.upkep.maxSize'") != std::string::npos);
}

TEST_CASE("the health record is bounded, adds up repetitions, and is not rewritten for each") {
  Tended lake;
  const detail::delta::TableLocation table = {lake.disk.storage(), Lake::path};
  const auto report = [&](HealthEvent event) { detail::delta::report_health(table, nullptr, std::move(event)); };
  for (const uint64_t rows : {5, 7}) {
    report({.kind = HealthKind::dropped_rows, .message = detail::concat(rows, " went\tfor\ngood"), .rows = rows});
  }
  report({.message = "failure 1"});
  const uint64_t written = lake.disk.counters().bytes_written;
  report({.message = "failure 2"});
  CHECK(lake.disk.counters().bytes_written == written);
  const auto events = must(health_report(Lake::path, lake.disk.storage()));
  REQUIRE(events.size() == 2);
  CHECK((events[0].rows == 12 && events[0].message == "7 went\\tfor\\ngood" && events[0].path == Lake::path));

  for (int file = 0; file < 60; ++file) report({.path = detail::concat(file), .message = std::string(900, 'x')});
  CHECK(must(lake.storage().stat(Tended::file("_lakekit_health")))->size < 17'000);
  CHECK(must(health_report(Lake::path, lake.disk.storage())).back().path == "59");
}

TEST_CASE("a health record of version 1 is read, and a damaged line is passed over") {
  Tended lake;
  lake.put("_lakekit_health", "lakekit health 1\n1700000000000000\t40\tdamage\ta.parquet\tit is torn\n17\tdam\n");
  const auto events = must(health_report(Lake::path, lake.disk.storage()));
  REQUIRE(events.size() == 1);
  CHECK((events[0].kind == HealthKind::damage && events[0].rows == 40 && events[0].time == Timestamp(1'700'000'000s)));
}

TEST_CASE("upkeep that fails after a commit is reported") {
  Logger logger({.properties = {{"delta.checkpointInterval", "1"}}});
  Table table = logger.boot();
  logger.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with(".checkpoint.parquet")) logger.disk.fail_call(0);
  });
  must(logger.log(table));
  CHECK(logger.count(HealthKind::failed_upkeep) == 1);
}

TEST_CASE("rows that were logged under a clock that had been reset age from when it was set right") {
  for (const Duration reset : {Duration(years(54)), Duration(days(90))}) {
    for (const int wrong : {3, 25}) {
      Logger logger({.properties = {{"lakekit.upkeep.maxAge", "30d"},
                                    {"lakekit.upkeep.ageColumn", "at"},
                                    {"lakekit.upkeep.interval", "10"}}});
      const Timestamp real = logger.disk.storage()->now();
      const auto run = [&](Timestamp now, int commits) {
        logger.disk.set_time(now);
        Table table = logger.boot();
        while (commits-- > 0) must(logger.log(table));
        must(run_upkeep(table));
        return rows_of_table(table);
      };
      run(real, 12);
      run(real - reset, wrong);
      CHECK(logger.count(HealthKind::clock_jump) == 1);
      CHECK(run(real + days(10), 12) == 24u + wrong);
      CHECK(run(real + days(39), 0) >= 12u + wrong);
      CHECK(run(real + days(41), 0) == 0);
    }
  }
}

TEST_CASE("rows of 1970 that are committed after the clock was set do not expire") {
  Logger logger({.upkeep = UpkeepPolicy{.max_age = days(30), .age_column = "at"}});
  Table table = logger.boot();
  must(table.append(std::vector<Sample>{{Timestamp(10s), 1}}));
  pass_time(table, days(29));
  CHECK(must(run_upkeep(table)).rows_dropped == 0);
  must(logger.log(table));
  pass_time(table, days(2));
  CHECK(must(run_upkeep(table)).rows_dropped == 1);
  CHECK((logger.count(HealthKind::dropped_rows) == 1 && logger.events.back().rows == 1));
}

const Properties small_cap = {
    {"lakekit.upkeep.maxSize", "512KiB"}, {"lakekit.upkeep.whenFull", "drop"}, {"lakekit.upkeep.interval", "10"}};

TEST_CASE("at the size cap, a scan of the newest version survives an append") {
  Logger logger({.properties = small_cap});
  Table table = logger.boot();
  for (int commit = 0; commit < 260; ++commit) {
    const std::vector<DataFile> files = must(must(table.snapshot()).files());
    must(logger.log(table, 900));
    for (const DataFile& file : files) REQUIRE(must(logger.disk.storage()->stat(Tended::file(file.path))));
    CHECK(logger.disk.counters().bytes_stored <= 512 << 10);
  }
  CHECK(logger.count(HealthKind::dropped_rows) > 3);
  CHECK(rows_of_table(table) > 900 * 40);
}

TEST_CASE("the cap counts the blocks of the disk") {
  const ScratchFolder scratch;
  const std::string path = scratch.path() + "/table";
  Logger logger({.properties = small_cap}, {.storage = local_storage(), .durability = Durability::none});
  Table table = logger.boot(path.c_str());
  for (int commit = 0; commit < 150; ++commit) {
    must(logger.log(table));
    uint64_t used = 0;
    for (const FileInfo& file : must(local_storage()->list(path, {.recursive = true, .details = false}))) {
#ifdef _WIN32
      used += must(local_storage()->stat(path + "/" + file.name))->allocated;
#else
      struct stat status = {};
      if (::stat((path + "/" + file.name).c_str(), &status) == 0) used += static_cast<uint64_t>(status.st_blocks) * 512;
#endif
    }
    CHECK(used <= 512 << 10);
  }
  CHECK(rows_of_table(table) == 150);
}

TEST_CASE("a memory limit that is too small for upkeep is refused at the first append") {
  Logger logger({.properties = small_cap}, {.resources = {.memory = memory_limit(512 << 10)}});
  Table table = logger.boot();
  check_fails(logger.log(table), Errc::out_of_memory, "its upkeep needs 928.0 KiB");

  Logger enough({.upkeep = UpkeepPolicy()}, {.resources = {.memory = memory_limit(928 << 10)}});
  table = enough.boot();
  for (int commit = 0; commit < 150; ++commit) must(enough.log(table, 1000));
  CHECK(enough.events.empty());
  CHECK(must(must(table.snapshot()).totals()).files < 30);
}

TEST_CASE("without inline upkeep a commit does none, and a call does what is due") {
  Logger logger({.upkeep = UpkeepPolicy{.max_size = 256 << 10, .drop_when_full = true}}, {.inline_upkeep = false});
  Table table = logger.boot();
  for (int commit = 0; commit < 40; ++commit) must(logger.log(table, 3000));
  CHECK(must(table.snapshot()).version() == 40);
  CHECK(must(run_upkeep(table, {.only_if_due = true})).rows_dropped > 0);
  must(run_upkeep(table, {.only_if_due = true}));
  const uint64_t calls = logger.disk.counters().calls;
  CHECK(must(run_upkeep(table, {.only_if_due = true})).files_deleted == 0);
  CHECK(logger.disk.counters().calls - calls < 10);
}

TEST_CASE("a folder that is listed in pages gives each file once") {
  Tended lake;
  for (int id = 1; id < 30; ++id) must(append_id(lake.table, id));
  for (const char* name : {"a/b/c", "part-00000-8", "part-00000-80/x", "zz", ".hidden/x", "_delta_log/_sidecars/s"}) {
    lake.put(name);
  }
  const detail::BudgetScope little(memory_limit(8 << 10));
  std::vector<std::string> paged, whole;
  size_t largest = 0;
  must(detail::upkeep::list_in_pages({lake.disk.storage(), Lake::path}, 29, 64, [&](const std::vector<FileInfo>& page) {
    largest = std::max(largest, page.size());
    for (const FileInfo& file : page) paged.push_back(file.name);
    return Status();
  }));
  for (const FileInfo& file : must(lake.storage().list(Lake::path, {.recursive = true}))) whole.push_back(file.name);
  std::sort(paged.begin(), paged.end());
  CHECK(paged == whole);
  CHECK(largest < 20);
}

}  // namespace limits_test
