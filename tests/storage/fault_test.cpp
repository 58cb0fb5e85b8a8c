#include <set>

#include "lakekit/api/storage/fault_storage.hpp"
#include "support/storage_contract.hpp"

namespace fault_test {

using namespace lakekit;
using namespace testing;
using namespace std::chrono_literals;
using detail::as_bytes;

constexpr FaultOptions file_systems[] = {
    {},
    {.hard_links = false},
    {.no_replace_rename = false},
    {.hard_links = false, .no_replace_rename = false},
};
const std::string data_path = "t/p=1/data", commit_path = "t/log/0.json";

/// The steps of a commit.
Status commit(Storage& storage, std::string_view root = "") {
  LAKEKIT_TRY(auto file, storage.create(data_path, Placement::unique, Durability::full));
  LAKEKIT_CHECK(file->append(as_bytes("the rows")));
  LAKEKIT_CHECK(file->close());
  LAKEKIT_CHECK(detail::sync_parents(storage, root, {&data_path, 1}));
  return storage.put_if_absent(commit_path, as_bytes("the commit"), Durability::full);
}

bool is_committed_whole(Storage& storage) {
  const auto holds = [&](const std::string& path, std::string_view text) {
    const auto bytes = storage.read(path);
    return bytes && bytes->text() == text;
  };
  return holds(commit_path, "the commit") && holds(data_path, "the rows");
}

FaultCounters cost_of_commit(const FaultOptions& options) {
  FaultStorage disk(options);
  must(commit(*disk.storage()));
  return disk.counters();
}

TEST_CASE("every kind of file system keeps the contract") {
  for (const FaultOptions& options : file_systems) check_storage_contract(*FaultStorage(options).storage(), "/t");
}

TEST_CASE("a power cut at any call leaves a commit whole or absent, and whole once it has returned") {
  for (const FaultOptions& options : file_systems) {
    for (uint64_t call = 0, calls = cost_of_commit(options).calls; call <= calls; ++call) {
      FaultStorage disk(options);
      disk.stop_at_call(call);
      const bool returned = static_cast<bool>(commit(*disk.storage()));
      CHECK(returned == (call == calls));
      for (uint64_t seed = 0; seed < 8; ++seed) {
        FaultStorage after = disk.clone();
        after.power_cycle(seed);
        if (returned || must(after.storage()->stat(commit_path))) CHECK(is_committed_whole(*after.storage()));
      }
    }
  }
}

TEST_CASE("a commit to a new partition takes five syncs, and needs each") {
  for (uint64_t ignored = 0; ignored <= 5; ++ignored) {
    FaultStorage before;
    must(before.storage()->replace("t/log/earlier", {}, Durability::full));
    FaultStorage disk = before.clone();
    disk.ignore_sync(ignored);
    must(commit(*disk.storage(), "t"));
    CHECK(disk.counters().syncs == 5);
    disk.power_cycle(0);
    CHECK(is_committed_whole(*disk.storage()) == (ignored == 5));
  }
}

TEST_CASE("a failed call never hides that the file was placed") {
  for (const FaultOptions& options : file_systems) {
    for (uint64_t call = 0, calls = cost_of_commit(options).calls; call < 2 * calls; ++call) {
      FaultStorage disk(options);
      disk.fail_call(call / 2, call % 2 == 1);
      const Status status = commit(*disk.storage());
      disk.clear_faults();
      if (!status && status.error().code() == Errc::outcome_unknown) continue;
      CHECK(must(disk.storage()->stat(commit_path)).has_value() == static_cast<bool>(status));
    }
  }
}

TEST_CASE("a rival's commit is never replaced, whichever call it slips in before") {
  for (const FaultOptions& options : file_systems) {
    FaultStorage disk(options);
    const auto storage = disk.storage();
    const char* last_moment = options.no_replace_rename ? "rename" : options.hard_links ? "link" : "lock";
    disk.before_call([&](std::string_view call, std::string_view) {
      if (call == last_moment) must(storage->put_if_absent(commit_path, as_bytes("rival"), Durability::none));
    });
    check_fails(commit(*storage), Errc::already_exists, commit_path);
    disk.before_call(nullptr);
    CHECK(get_text(*storage, commit_path) == "rival");
    CHECK(listing(*storage, "t/log") == "0.json");
  }
}

TEST_CASE("a replaced file is the old one or the new one after a power cut") {
  FaultStorage before;
  must(before.storage()->replace("f", as_bytes("old"), Durability::full));
  std::set<std::string> seen;
  for (uint64_t round = 0; round < 64; ++round) {
    FaultStorage disk = before.clone();
    disk.stop_at_call(round / 8);
    const Status status = disk.storage()->replace("f", as_bytes("newer"), Durability::full);
    disk.power_cycle(round % 8);
    seen.insert(get_text(*disk.storage(), "f"));
    if (status) CHECK(get_text(*disk.storage(), "f") == "newer");
  }
  CHECK(seen == std::set<std::string>{"old", "newer"});
}

TEST_CASE("what is not synced is lost, cut short, zeroed or kept, and removals come undone") {
  FaultStorage before;
  must(before.storage()->replace("removed", as_bytes("x"), Durability::full));
  must(before.storage()->remove("removed"));
  put_text(*before.storage(), "f", "abcdefgh");
  std::set<std::string> fates;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    FaultStorage disk = before.clone();
    disk.power_cycle(seed);
    const auto bytes = disk.storage()->read("f");
    fates.insert(!bytes ? "lost" : bytes->size() < 8 ? "short" : bytes->text() == "abcdefgh" ? "kept" : "zeroed");
    if (must(disk.storage()->stat("removed"))) fates.insert("back");
  }
  CHECK(fates == std::set<std::string>{"back", "kept", "lost", "short", "zeroed"});
  CHECK(get_text(*before.storage(), "f") == "abcdefgh");
}

TEST_CASE("a full disk refuses the write, keeps nothing of it, and has room again after a removal") {
  FaultStorage disk;
  const auto storage = disk.storage();
  disk.set_capacity(10);
  put_text(*storage, "a", "1234567");
  CHECK(must(storage->free_space("missing/folder")) == 3);
  check_fails(storage->put_if_absent("b", as_bytes("1234"), Durability::full), Errc::no_space, "the disk is full");
  CHECK(listing(*storage, "") == "a");
  must(storage->remove("a"));
  put_text(*storage, "b", "1234");
  CHECK(disk.counters().bytes_stored == 4);
}

TEST_CASE("a file cannot be closed after one of its writes failed") {
  FaultStorage disk;
  auto file = must(disk.storage()->create("f", Placement::replace, Durability::none));
  disk.fail_call(0);
  check_fails(file->append(as_bytes(random_text(1, 1 << 16))), Errc::io, "f: cannot write");
  check_fails(file->close(), Errc::io);
  CHECK(!must(disk.storage()->stat("f")));
}

TEST_CASE("the simulated clock dates files, and moves when it is slept on") {
  FaultStorage disk;
  const auto storage = disk.storage();
  disk.set_time(Timestamp(1h));
  storage->sleep(24h);
  put_text(*storage, "f", "@");
  must(disk.flip_bit("f", 0));
  CHECK(get_text(*storage, "f") == "A");
  CHECK((must(storage->stat("f"))->modified == Timestamp(25h)));
  check_fails(disk.flip_bit("f", 8), Errc::invalid_argument);
}

}  // namespace fault_test
