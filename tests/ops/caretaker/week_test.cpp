#include <cstdlib>
#include <set>

#include "ops/caretaker/device.hpp"

namespace week_test {

using namespace testing;

/// A week in the field, ten minutes at a time.
class Week {
 public:
  explicit Week(uint64_t seed) : random_(seed) {}

  void run() {
    constexpr int steps_a_day = 144;
    for (int step = 0; step < 7 * steps_a_day; ++step) {
      now_ += 10min;
      if (random_.one_in(150)) restart();
      if (random_.one_in(12)) clock_error_ = Duration(0);  // the network has set it
      device.disk.set_time(now_ - clock_error_);
      if (step == 3 * steps_a_day || step == 5 * steps_a_day) {  // an update, which is later rolled back
        device.has_new_firmware = !device.has_new_firmware;
        device.boot();
      }
      if (random_.one_in(online_ ? 60 : 20)) online_ = !online_;
      const bool long_outage = step > 2 * steps_a_day && step < 4 * steps_a_day;
      online_ && !long_outage ? device.lake_disk.clear_faults() : device.lake_disk.stop_at_call(random_.below(20));
      if (random_.one_in(15)) flip_a_bit();
      device.log(100);
      (void)device.caretaker->run_due();  // an outage is a failure
    }
    device.lake_disk.clear_faults();
    device.flash->sleep(2min);
    (void)device.caretaker->run_due();
    must(device.appender->flush());
    must(device.caretaker->ship_now());
  }

  Device device{{.max_age = days(3), .age_column = "at", .max_size = 400 << 10, .drop_when_full = true}};

 private:
  /// Without a battery for its clock, the box comes up in 1970 or on the day that its firmware was built.
  void restart() {
    clock_error_ = random_.one_in(2) ? now_.time_since_epoch() - 10s : Duration(days(20));
    device.disk.set_time(now_ - clock_error_);
    device.boot(random_.below(1000));
  }

  void flip_a_bit() {
    const std::vector<FileInfo> files = must(device.flash->list(Device::path, {.recursive = true}));
    const FileInfo& file = files[random_.below(files.size())];
    // Each file is hit once, since two bits in one commit can cost rows that nobody can count.
    if (file.size == 0 || !hit_.insert(file.name).second) return;
    must(device.disk.flip_bit(detail::concat(Device::path, '/', file.name), random_.below(file.size * 8)));
  }

  Random random_;
  Timestamp now_ = device.flash->now();
  Duration clock_error_ = Duration(0);
  bool online_ = true;
  std::set<std::string> hit_;
};

/// The events about rows that will never reach the lake. Others are about rows that the device no longer keeps.
bool is_loss(const HealthEvent& event) {
  for (const char* words : {"had not been shipped", "could not be shipped", "are left out"}) {
    if (event.message.find(words) != std::string::npos) return true;
  }
  return false;
}

TEST_CASE("after a week of outages, clock resets, flipped bits and updates, each row is in the lake once or reported") {
  const char* seeds = std::getenv("LAKEKIT_WEEK_SEEDS");
  for (int seed = 1; seed <= (seeds ? std::atoi(seeds) : 2); ++seed) {
    CAPTURE(seed);
    Week week(seed);
    week.run();
    const Device& device = week.device;
    const std::vector<int64_t> shipped = device.shipped();
    CHECK(std::adjacent_find(shipped.begin(), shipped.end()) == shipped.end());
    int64_t reported = 0;
    for (const HealthEvent& event : device.events) reported += is_loss(event) ? static_cast<int64_t>(event.rows) : 0;
    CHECK(std::ssize(shipped) + reported == device.logged);
    CHECK((reported > 0 && reported < device.logged / 5));
    for (const HealthKind kind : {HealthKind::damage, HealthKind::clock_jump, HealthKind::backlog}) {
      CHECK(device.count(kind) > 0);
    }
    CHECK(must(verify("/lake", {.deep = true, .storage = device.lake})).faults.empty());
    CHECK(must(table_at(device.lake, "/lake").snapshot()).schema().find("rssi"));
    CHECK(device.disk.counters().bytes_stored <= 400 << 10);
  }
}

}  // namespace week_test
