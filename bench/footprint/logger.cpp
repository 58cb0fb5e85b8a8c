// The smallest real program: it appends readings, one commit at a time, and scans them.
// Usage: logger TABLE COMMITS. Prints the number, time and peak memory of each commit, then the hottest reading.

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <lakekit/lakekit.hpp>

namespace lk = lakekit;

struct Reading {
  lk::Timestamp at;
  std::string sensor;
  std::optional<double> celsius;
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

namespace {

constexpr long rows_per_commit = 100;

long peak_kib() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

lk::Status record(lk::Table& table, long commits) {
  std::vector<Reading> rows(rows_per_commit);
  long count = 0;
  for (long commit = 1; commit <= commits; ++commit) {
    for (Reading& row : rows) {
      ++count;
      row = {lk::Timestamp(std::chrono::seconds(1'700'000'000 + count)), count % 3 ? "roof" : "cellar",
             static_cast<double>(count * 37 % 4001) / 100};
    }
    const auto start = std::chrono::steady_clock::now();
    LAKEKIT_CHECK(table.append(rows));
    const auto took = std::chrono::duration_cast<lk::Duration>(std::chrono::steady_clock::now() - start);
    std::printf("%ld %ld %ld\n", commit, static_cast<long>(took.count()), peak_kib());
  }
  return {};
}

lk::Result<double> hottest(const lk::Table& table, std::string_view sensor) {
  LAKEKIT_TRY(auto snapshot, table.snapshot());
  LAKEKIT_TRY(auto scan, snapshot.scan({
                             .columns = {"celsius"},
                             .where = lk::col("sensor") == sensor && lk::col("celsius") > 30.0,
                         }));
  double top = 30.0;
  while (true) {
    LAKEKIT_TRY(const lk::Batch* batch, scan.next());
    if (!batch) return top;
    LAKEKIT_TRY(auto celsius, batch->column<double>("celsius"));
    for (const double value : celsius.values()) top = std::max(top, value);
  }
}

lk::Result<double> run(const char* path, long commits) {
  LAKEKIT_TRY(auto table, lk::Table::open_or_create(path, lk::schema_of<Reading>()));
  LAKEKIT_CHECK(record(table, commits));
  return hottest(table, "roof");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: logger TABLE COMMITS\n", stderr);
    return 2;
  }
  const auto top = run(argv[1], std::atol(argv[2]));
  if (!top) {
    std::fprintf(stderr, "%s\n", top.error().message().c_str());
    return 1;
  }
  std::printf("hottest %ld %ld\n", static_cast<long>(*top), peak_kib());
}
