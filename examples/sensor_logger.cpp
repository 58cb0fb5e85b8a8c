// A gateway that logs 1,000 readings a second, shows the newest on a display, and ships them all to a lake.
// A power cut costs at most the tenth of a second that is being gathered. docs/tutorial.md explains each part.
//   sensor_logger TABLE LAKE [SECONDS]

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <lakekit/lakekit.hpp>
#include <thread>

namespace lk = lakekit;
using namespace std::chrono_literals;

struct Reading {
  lk::Timestamp at;
  char sensor[12];
  std::optional<float> celsius;  // empty if the sensor did not answer
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

constexpr auto tick = 100ms;
constexpr int sensors = 100;
std::atomic<bool> stopping = false;

/// Stands in for the hardware.
void read_sensors(std::span<Reading> readings) {
  const auto now = std::chrono::floor<lk::Duration>(std::chrono::system_clock::now());
  for (int index = 0; Reading & reading : readings) {
    reading.at = now;
    std::snprintf(reading.sensor, sizeof reading.sensor, "probe-%02d", index % sensors);
    reading.celsius = 20.0f + 10.0f * std::sin(static_cast<float>(index));
    if (++index == sensors) reading.celsius.reset();
  }
}

void report(const lk::Status& status) {
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
}

void report_health(const lk::HealthEvent& event) {
  std::fprintf(stderr, "%s: %s\n", std::string(lk::name_of(event.kind)).c_str(), event.message.c_str());
}

/// What the display shows. Most of these rows are still in the journal.
lk::Status show_last_minute(const lk::Table& table) {
  LAKEKIT_TRY(const auto snapshot, lk::snapshot_with_journal(table));
  LAKEKIT_TRY(auto scan, snapshot.scan({.where = lk::col("at") > std::chrono::system_clock::now() - 1min}));
  unsigned count = 0;
  float hottest = -273.0f;
  LAKEKIT_CHECK(lk::for_each_struct<Reading>(scan, [&](const Reading& reading) {
    ++count;
    hottest = std::max(hottest, reading.celsius.value_or(hottest));
  }));
  std::printf("%u readings in the last minute, up to %.1f C\n", count, hottest);
  std::fflush(stdout);
  return {};
}

void log_readings(lk::Appender& log, long seconds) {
  Reading readings[sensors] = {};
  auto next = std::chrono::steady_clock::now();
  for (const auto end = next + std::chrono::seconds(seconds); !stopping && (seconds == 0 || next < end);) {
    read_sensors(readings);
    report(log.append(readings));  // once this returns, the readings survive a pulled plug
    std::this_thread::sleep_until(next += tick);
  }
}

lk::Status run(const char* path, const char* lake, long seconds) {
  const lk::UpkeepPolicy policy = {
      .max_age = std::chrono::days(30), .age_column = "at", .max_size = 200 << 20, .drop_when_full = true};
  // With `update_table`, a new firmware may add members to Reading or change the policy.
  LAKEKIT_TRY(auto log, lk::Appender::open(path, lk::schema_of<Reading>(), {.upkeep = policy},
                                           {.update_table = true,
                                            .resources = {.executor = lk::background_thread()},
                                            .on_health = report_health}));
  const lk::TableOptions options = {.resources = {.memory = lk::memory_limit(32 << 20)}, .on_health = report_health};
  LAKEKIT_TRY(auto caretaker, lk::Caretaker::start(path, {.table = options, .ship_to = lake}));
  LAKEKIT_TRY(const auto table, lk::Table::open(path, options));

  std::thread display([&] {
    for (; !stopping; std::this_thread::sleep_for(1s)) report(show_last_minute(table));
  });
  log_readings(log, seconds);
  stopping = true;
  display.join();

  // An orderly shutdown only ships the last rows sooner. After a power cut, the next start finds them.
  LAKEKIT_CHECK(show_last_minute(table));
  LAKEKIT_CHECK(log.flush());
  return caretaker.ship_now();
}

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: sensor_logger TABLE LAKE [SECONDS]\n", stderr);
    return 2;
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stopping = true; });
  const lk::Status status = run(argv[1], argv[2], argc > 3 ? std::atol(argv[3]) : 0);
  report(status);
  return status ? 0 : 1;
}
