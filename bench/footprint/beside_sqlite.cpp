// Ten simulated minutes of the logger with every sync made, beside SQLite with a write-ahead log and full syncs. Bytes
// are counted at the block device, so run it on an idle machine. Fails if the two give different answers.
// Usage: beside_sqlite FOLDER

#include <sqlite3.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gateway.hpp"

namespace {
std::atomic<long> syncs_made = 0;
}

// Both libraries call these in place of the C library's.
extern "C" [[gnu::visibility("default")]] int fsync(int descriptor) {
  ++syncs_made;
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}
extern "C" [[gnu::visibility("default")]] int fdatasync(int descriptor) {
  ++syncs_made;
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}

namespace {

using namespace bench;

constexpr long minutes = 10;
constexpr int32_t watched_sensor = 7;

struct Answer {
  long rows = 0;
  double sum = 0;  // of floats with few digits, so it is exact in any order

  bool operator==(const Answer&) const = default;
};

struct Figures {
  double syncs = 0;
  double kilobytes = 0;
  DiskUse disk = {};
  double append_ms = 0;
  double query_ms = 0;
  Answer answer = {};
};

/// Counts from its making to `finish`.
class Meter {
 public:
  explicit Meter(std::string folder) : folder_(std::move(folder)), bytes_(written()) {}

  lk::Result<Figures> finish(std::vector<float>& times, const std::function<lk::Result<Answer>()>& query) const {
    const auto appends = static_cast<double>(times.size());
    Figures figures = {.syncs = static_cast<double>(syncs_made - syncs_) / appends,
                       .kilobytes = static_cast<double>(written() - bytes_) / 1000 / appends,
                       .append_ms = percentile_99(times),
                       .query_ms = 1e9};
    LAKEKIT_TRY(figures.disk, disk_use(folder_));
    for (int run = 0; run < 9; ++run) {
      lk::Result<Answer> answer = Answer();
      figures.query_ms = std::min(figures.query_ms, milliseconds_of([&] { answer = query(); }));
      LAKEKIT_TRY(figures.answer, std::move(answer));
    }
    return figures;
  }

 private:
  /// Without a device to ask, the pages that this process has dirtied, which leaves out the file system's own journal.
  uint64_t written() const {
    ::sync();
    return device_bytes(folder_).value_or(proc_number("/proc/self/io", "write_bytes:"));
  }

  std::string folder_;
  long syncs_ = syncs_made;
  uint64_t bytes_;
};

lk::Result<Figures> measure_lakekit(const std::string& folder, bool online) {
  Gateway gateway(folder, true);
  if (!online) {
    const auto link = std::make_shared<FastForward>(gateway.clock, false);
    link->reachable = false;
    gateway.lake = link;
  }
  LAKEKIT_CHECK(gateway.open({.max_age = std::chrono::days(30), .max_size = 1'000'000'000, .drop_when_full = true}));
  LAKEKIT_TRY(const lk::Table table, lk::Table::open(gateway.path));
  const Meter meter(gateway.path);
  std::vector<float> times;
  LAKEKIT_CHECK(gateway.log(minutes, times));
  if (gateway.failed) return lk::Error(lk::Errc::io, "upkeep failed");
  return meter.finish(times, [&]() -> lk::Result<Answer> {
    LAKEKIT_TRY(const lk::Snapshot newest, lk::snapshot_with_journal(table));
    const lk::Expr wanted = lk::col("sensor") == watched_sensor && lk::col("at") >= gateway.clock.load() - 10min;
    LAKEKIT_TRY(lk::Scan scan, newest.scan({.where = wanted}));
    LAKEKIT_TRY(const std::vector<Reading> rows, lk::read_structs<Reading>(scan));
    Answer answer = {static_cast<long>(rows.size())};
    for (const Reading& row : rows) answer.sum += row.value;
    return answer;
  });
}

lk::Result<Figures> measure_sqlite(const std::string& folder) {
  ::mkdir(folder.c_str(), 0777);
  sqlite3* opened = nullptr;
  bool ok = sqlite3_open((folder + "/readings.db").c_str(), &opened) == SQLITE_OK;
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  const auto execute = [&](const char* text) { ok = ok && sqlite3_exec(opened, text, {}, {}, {}) == SQLITE_OK; };
  const auto prepare = [&](const char* text) {
    sqlite3_stmt* statement = nullptr;
    ok = ok && sqlite3_prepare_v2(opened, text, -1, &statement, nullptr) == SQLITE_OK;
    return std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>(statement, sqlite3_finalize);
  };
  execute("pragma journal_mode=wal; pragma synchronous=full; create table readings(at int, sensor int, value real)");
  const auto insert = prepare("insert into readings values(?, ?, ?)");
  const auto select = prepare("select at, sensor, value from readings where sensor = ? and at >= ?");

  const Meter meter(folder);
  Sensors sensors;
  std::vector<float> times;
  lk::Timestamp now = lk::local_storage()->now();
  for (long append = 0; append < minutes * appends_a_minute && ok; ++append, now += 100ms) {
    const std::vector<Reading>& rows = sensors.read(now);
    times.push_back(static_cast<float>(milliseconds_of([&] {
      execute("begin");
      for (const Reading& row : rows) {
        sqlite3_bind_int64(insert.get(), 1, row.at.time_since_epoch().count());
        sqlite3_bind_int(insert.get(), 2, row.sensor);
        sqlite3_bind_double(insert.get(), 3, row.value);
        ok = ok && sqlite3_step(insert.get()) == SQLITE_DONE && sqlite3_reset(insert.get()) == SQLITE_OK;
      }
      execute("commit");
    })));
  }
  if (!ok) return lk::Error(lk::Errc::io, sqlite3_errmsg(opened));
  return meter.finish(times, [&]() -> lk::Result<Answer> {
    sqlite3_reset(select.get());
    sqlite3_bind_int(select.get(), 1, watched_sensor);
    sqlite3_bind_int64(select.get(), 2, (now - 10min).time_since_epoch().count());
    Answer answer;
    for (; sqlite3_step(select.get()) == SQLITE_ROW; ++answer.rows)
      answer.sum += sqlite3_column_double(select.get(), 2);
    return answer;
  });
}

void print(const char* name, const Figures& figures) {
  std::printf("%-16s %6.3f %10.2f %8.2f %6zu %10.3f %9.2f\n", name, figures.syncs, figures.kilobytes,
              figures.disk.megabytes, figures.disk.files, figures.append_ms, figures.query_ms);
}

lk::Status run(const std::string& folder) {
  ::mkdir(folder.c_str(), 0777);
  LAKEKIT_TRY(const Figures sqlite, measure_sqlite(folder + "/sqlite"));
  LAKEKIT_TRY(const Figures online, measure_lakekit(folder + "/online", true));
  LAKEKIT_TRY(const Figures outage, measure_lakekit(folder + "/outage", false));
  std::puts("                  syncs  device KB  disk MB  files  p99 in ms  query ms");
  print("sqlite", sqlite);
  print("lakekit", online);
  print("lakekit-outage", outage);
  if (sqlite.answer == online.answer && sqlite.answer == outage.answer) return {};
  return lk::Error(lk::Errc::corrupt, "the answers differ");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: beside_sqlite FOLDER\n", stderr);
    return 2;
  }
  const lk::Status done = run(argv[1]);
  if (!done) std::fprintf(stderr, "%s\n", done.error().message().c_str());
  return done ? 0 : 1;
}
