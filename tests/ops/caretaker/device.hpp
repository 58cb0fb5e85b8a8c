// A logger, its caretaker and the lake that it ships to, on simulated disks.
#pragma once

#include "ops/sync/fleet.hpp"

namespace testing {

using namespace std::chrono_literals;
using std::chrono::days;

struct OldReading {
  int64_t id;
  Timestamp at;
  int64_t noise;
};
LAKEKIT_FIELDS(OldReading, id, at, noise)

struct NewReading {
  int64_t id;
  Timestamp at;
  int64_t noise;
  float rssi;
};
LAKEKIT_FIELDS(NewReading, id, at, noise, rssi)

struct Device {
  static constexpr const char* path = "/data/readings";

  explicit Device(const UpkeepPolicy& policy) : definition{.upkeep = policy} { boot(); }
  Device(const Device&) = delete;

  CaretakerOptions caretaker_options() {
    return {.table = {.storage = flash, .on_health = on_health},
            .ship_to = "/lake",
            .sync = {.storage = lake},
            .ship_every = 1h};
  }

  /// As after a power cut.
  void boot(uint64_t seed = 0) {
    appender.reset();
    caretaker.reset();
    disk.power_cycle(seed);
    caretaker.emplace(must(Caretaker::open(path, caretaker_options())));
    const AppenderOptions options = {.storage = flash,
                                     .update_table = true,
                                     .journal_bytes = 64 << 10,
                                     .flush_after = 15min,
                                     .on_health = on_health};
    const Schema schema = has_new_firmware ? schema_of<NewReading>() : schema_of<OldReading>();
    appender.emplace(must(Appender::open(path, schema, definition, options)));
  }

  void log(size_t count = 1) {
    std::vector<OldReading> old_rows;
    std::vector<NewReading> new_rows;
    for (; count > 0; --count, ++logged) {
      const auto noise = static_cast<int64_t>(random.below(uint64_t{1} << 60));
      old_rows.push_back({logged, flash->now(), noise});
      new_rows.push_back({logged, flash->now(), noise, -60});
    }
    must(has_new_firmware ? appender->append(new_rows) : appender->append(old_rows));
  }

  void commit(size_t rows = 1) {
    log(rows);
    must(appender->flush());
  }

  Table table() const { return table_at(flash, path); }
  std::string commit_path(Version version) const {
    return detail::delta::TableLocation{flash, path}.commit_path(version);
  }
  std::vector<int64_t> shipped() const { return ids_in(table_at(lake, "/lake")); }

  size_t count(HealthKind kind) const {
    return std::count_if(events.begin(), events.end(), [&](const HealthEvent& event) { return event.kind == kind; });
  }

  FaultStorage disk, lake_disk;
  std::shared_ptr<Storage> flash = disk.storage(), lake = lake_disk.storage();
  TableDefinition definition;
  bool has_new_firmware = false;
  int64_t logged = 0;
  Random random{7};
  std::vector<HealthEvent> events;
  HealthCallback on_health = [this](const HealthEvent& event) { events.push_back(event); };
  std::optional<Appender> appender;
  std::optional<Caretaker> caretaker;
};

}  // namespace testing
