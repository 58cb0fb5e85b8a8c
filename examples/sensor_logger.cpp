// An unattended logger. The table's own policy compacts it, drops old readings and keeps it under a size cap.
//   sensor_logger TABLE [COMMITS]

#include <cmath>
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

std::vector<Reading> read_sensors(int round) {
  const auto now = std::chrono::floor<lk::Duration>(std::chrono::system_clock::now());
  const std::optional<double> cellar = round % 10 == 9 ? std::nullopt : std::optional(12.0);
  return {{now, "roof", 25 + 10 * std::sin(round / 20.0)}, {now, "cellar", cellar}};
}

lk::Status log_readings(const char* path, int rounds) {
  const lk::TableDefinition definition = {.properties = {
                                              {"lakekit.upkeep.maxAge", "30d"},
                                              {"lakekit.upkeep.ageColumn", "at"},
                                              {"lakekit.upkeep.maxSize", "50MB"},
                                              {"lakekit.upkeep.whenFull", "drop"},
                                              {"delta.logRetentionDuration", "1h"},
                                              {"delta.deletedFileRetentionDuration", "1h"},
                                          }};
  const lk::TableOptions options = {.resources = {.memory = lk::memory_limit(16 << 20)}};
  LAKEKIT_TRY(auto table, lk::Table::open_or_create(path, lk::schema_of<Reading>(), definition, options));
  // Once `append` returns, the readings survive a pulled plug.
  for (int round = 0; round < rounds; ++round) LAKEKIT_CHECK(table.append(read_sensors(round)));

  LAKEKIT_TRY(const auto snapshot, table.snapshot());
  LAKEKIT_TRY(const uint64_t readings, snapshot.count());
  LAKEKIT_TRY(const auto files, snapshot.files());
  std::printf("%d readings in %zu file(s)\n", static_cast<int>(readings), files.size());
  return {};
}

int main(int argc, char** argv) {
  const lk::Status status = log_readings(argc > 1 ? argv[1] : "readings", argc > 2 ? std::atoi(argv[2]) : 250);
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
