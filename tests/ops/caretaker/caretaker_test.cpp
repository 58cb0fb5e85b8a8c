#include <future>

#include "lakekit/detail/storage/path.hpp"
#include "ops/caretaker/device.hpp"

namespace caretaker_test {

using namespace testing;

TEST_CASE("a table that only an appender writes to is kept in order, and fit for an appender") {
  Device device({.max_size = 256 << 10, .drop_when_full = true});
  for (int commit = 0; commit < 130; ++commit) {
    device.flash->sleep(5min);
    device.commit(300);
    must(device.caretaker->run_due());
    CHECK(device.disk.counters().bytes_stored <= 256 << 10);
    if (commit % 20 == 19) device.boot(commit);
  }
  CHECK(!must(device.flash->stat(device.commit_path(50))));
  must(device.caretaker->ship_now());
  CHECK(std::ssize(device.shipped()) == device.logged);
  CHECK(device.count(HealthKind::dropped_rows) == device.events.size());
}

TEST_CASE("the rows of each shipment become one file, and an idle round costs little") {
  Device device({.interval = 1000});
  must(device.caretaker->run_due());
  for (int shipment = 0; shipment < 3; ++shipment) {
    for (int commit = 0; commit < 5; ++commit) device.commit();
    device.flash->sleep(1h);
    must(device.caretaker->run_due());
  }
  CHECK(must(must(table_at(device.lake, "/lake").snapshot()).totals()).files == 3);
  const uint64_t calls = device.disk.counters().calls, lake_calls = device.lake_disk.counters().calls;
  must(device.caretaker->run_due());
  CHECK(device.disk.counters().calls - calls < 10);
  CHECK(device.lake_disk.counters().calls == lake_calls);
}

TEST_CASE("a flush that is under way when the clock is set keeps its file, and an abandoned file goes later") {
  Device device({});
  const std::string abandoned = detail::concat(Device::path, "/part-abandoned.parquet");
  put_text(*device.flash, abandoned, "x");
  bool was_set = false;
  device.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call != "create" || path.find("_delta_log") == std::string_view::npos || std::exchange(was_set, true)) return;
    device.flash->sleep(days(2));
    must(device.caretaker->run_due());
  });
  device.commit();
  CHECK(ids_in(device.table()).size() == 1);
  CHECK(must(device.flash->stat(abandoned)));
  device.flash->sleep(days(2));
  must(device.caretaker->run_due());
  CHECK(!must(device.flash->stat(abandoned)));
  CHECK(ids_in(device.table()).size() == 1);
}

TEST_CASE("an outage is reported once it has lasted, and so is a table that stays over its cap") {
  Device device({.max_size = 128 << 10});
  device.lake_disk.stop_at_call(0);
  check_fails(device.caretaker->run_due(), Errc::io);
  CHECK(device.events.empty());
  device.commit(20'000);
  for (int round = 0; round < 3; ++round) {
    device.flash->sleep(40min);
    CHECK(!device.caretaker->run_due());
  }
  CHECK(device.count(HealthKind::backlog) == 1);
  CHECK(device.count(HealthKind::failed_upkeep) > 0);
}

TEST_CASE("a damaged file does not stop compaction: it is set aside, and its rows are counted") {
  Device device({});
  device.caretaker.emplace(must(Caretaker::open(Device::path, {.table = device.caretaker_options().table})));
  for (int commit = 0; commit < 12; ++commit) device.commit(2);
  const std::string victim = must(must(device.table().snapshot()).files())[3].path;
  must(device.disk.flip_bit(detail::concat(Device::path, '/', victim), 300));
  must(device.caretaker->run_due());
  CHECK(must(must(device.table().snapshot()).totals()).files == 1);
  CHECK(ids_in(device.table()).size() == 22);
  REQUIRE(device.events.size() == 1);
  CHECK((device.events[0].kind == HealthKind::damage && device.events[0].rows == 2));
  CHECK(must(device.flash->stat(detail::concat(Device::path, "/_set_aside/", victim))));
}

TEST_CASE("a damaged commit is mended without a person, while the appender goes on") {
  enum class Harm { flipped_bit, garbled_statistics, wiped, deleted };
  for (const Harm harm : {Harm::flipped_bit, Harm::garbled_statistics, Harm::wiped, Harm::deleted}) {
    CAPTURE(static_cast<int>(harm));
    Device device({});
    must(device.caretaker->run_due());
    for (int commit = 0; commit < 4; ++commit) device.commit();
    const std::string victim = device.commit_path(must(device.table().snapshot()).version() - 1);
    std::string text = get_text(*device.flash, victim);
    if (harm == Harm::flipped_bit) text[text.size() / 2] ^= 4;
    if (harm == Harm::garbled_statistics) text.replace(text.size() - 40, 16, 16, '\0');
    if (harm == Harm::wiped) text.assign(text.size(), '\xff');
    must(device.flash->replace(victim, detail::as_bytes(text), Durability::full));
    if (harm == Harm::deleted) must(device.flash->remove(victim));
    must(device.flash->sync_folder(detail::parent_path(victim)));

    if (harm == Harm::deleted) {
      device.flash->sleep(1min);  // no appender opens behind a gap, so this one stays up
    } else {
      device.boot();
    }
    device.log();
    must(device.caretaker->run_due());
    must(device.appender->flush());
    must(device.caretaker->ship_now());
    const bool saved = harm == Harm::flipped_bit || harm == Harm::garbled_statistics;
    CHECK(device.shipped() == (saved ? std::vector<int64_t>{0, 1, 2, 3, 4} : std::vector<int64_t>{0, 1, 3, 4}));
    CHECK(ids_in(device.table()) == device.shipped());
    CHECK(device.count(HealthKind::damage) >= 1);
  }
}

TEST_CASE("a flipped bit in the only checkpoint, or in its checksum, costs nothing") {
  for (const char* suffix : {".checkpoint.parquet", ".crc"}) {
    Device device({.interval = 2});
    Table table = device.table();
    device.commit();
    const Version version = must(checkpoint(table)).version;
    device.flash->sleep(1h);
    device.commit();
    must(device.caretaker->run_due());
    REQUIRE(!must(device.flash->stat(device.commit_path(0))));
    std::string victim = device.commit_path(version);
    must(device.flash->sync_folder(detail::parent_path(victim)));  // or the power cut brings the old commits back
    must(device.disk.flip_bit(victim.replace(victim.size() - 5, 5, suffix), 400));
    device.boot();
    device.log();
    must(device.caretaker->run_due());
    must(device.appender->flush());
    CHECK(ids_in(device.table()).size() == 3);
    CHECK(device.count(HealthKind::damage) >= 1);
  }
}

#if LAKEKIT_WITH_THREADS
TEST_CASE("in the background it tends and ships beside a logger, and stops when it is destroyed") {
  Device device({.interval = 2});
  device.caretaker.reset();
  device.commit();
  std::promise<void> arrived;
  CaretakerOptions options = {.table = {.storage = device.flash}, .ship_to = "/lake", .sync = {.storage = device.lake}};
  options.sync.on_commit = [&, first = true](const SyncReport&) mutable {
    if (std::exchange(first, false)) arrived.set_value();
  };
  Caretaker caretaker = must(Caretaker::start(Device::path, options));
  for (int commit = 0; commit < 20; ++commit) device.commit();
  arrived.get_future().wait();
  must(caretaker.ship_now());
  CHECK(device.shipped().size() == 21);
}
#else
TEST_CASE("without threads it cannot start, and says what to call") {
  check_fails(Caretaker::start(Device::path, {.table = {.storage = memory_storage()}}), Errc::unsupported, "run_due");
}
#endif

}  // namespace caretaker_test
