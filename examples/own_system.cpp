// A logger for a system that lakekit does not know, such as an RTOS: the program brings the files, the clock and the
// randomness. Here they are stand-ins. Build it with -DLAKEKIT_WITH_OS=0.
#include <cstdio>
#include <lakekit/append.hpp>

namespace lk = lakekit;

namespace {

lk::Timestamp clock_reading = lk::Timestamp(std::chrono::hours(490'000));

struct Reading {
  lk::Timestamp at;
  double celsius;
};
LAKEKIT_FIELDS(Reading, at, celsius)

lk::Status log_readings() {
  LAKEKIT_TRY(auto log, lk::Appender::open("readings", lk::schema_of<Reading>()));
  for (int second = 0; second < 100; ++second) {
    LAKEKIT_CHECK(log.append(Reading{lk::port::now(), 20 + second / 10.0}));
    lk::port::sleep(std::chrono::seconds(1));
  }
  LAKEKIT_CHECK(log.flush());
  LAKEKIT_TRY(const auto files, lk::port::storage()->list("readings/_delta_log"));
  for (const lk::FileInfo& file : files) std::puts(file.name.c_str());
  return {};
}

}  // namespace

lk::Timestamp lk::port::now() {
  return clock_reading;
}

void lk::port::sleep(Duration duration) {
  clock_reading += duration;
}

// A real port asks the hardware's generator: these bytes would repeat after a restart, and so would file names.
void lk::port::fill_random(std::span<uint8_t> bytes) {
  static uint64_t state = 1;
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>((state = state * 6364136223846793005 + 1) >> 56);
}

// A real port derives from `lk::Storage`.
std::shared_ptr<lk::Storage> lk::port::storage() {
  static const std::shared_ptr<Storage> files = memory_storage();
  return files;
}

int main() {
  const lk::Status status = log_readings();
  if (!status) std::puts(status.error().message().c_str());
  return status ? 0 : 1;
}
