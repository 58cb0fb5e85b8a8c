#include <set>

#include "lakekit/detail/storage/path.hpp"
#include "ops/publish/publication.hpp"

namespace publish_fault_test {

using namespace testing;

/// Copies each kind of state that a crash leaves into the folder $LAKEKIT_CRASH_STATES, for other readers to judge.
class StateExport {
 public:
  explicit StateExport(std::string name) : name_(std::move(name)) {}

  void offer(const Publication& state, const std::string& rows) {
    const char* folder = std::getenv("LAKEKIT_CRASH_STATES");
    if (!folder) return;
    const std::vector<FileInfo> files = must(state.lake->list("/lake/t", {.recursive = true}));
    if (!kinds_.insert(kind_of(files, rows)).second) return;
    const std::string root = detail::concat(folder, '/', name_, '-', kinds_.size());
    const auto save = [](const std::string& path, Bytes bytes) {
      must(local_storage()->replace(path, bytes, Durability::none));
    };
    save(root + "/rows.txt", detail::as_bytes(rows));
    for (const FileInfo& file : files)
      save(root + "/t/" + file.name, must(state.lake->read("/lake/t/" + file.name)).bytes());
  }

 private:
  /// The names that readers see, without their random parts.
  static std::multiset<std::string> kind_of(const std::vector<FileInfo>& files, const std::string& rows) {
    std::multiset<std::string> kind = {rows};
    for (const FileInfo& file : files) {
      if (file.name.starts_with(".hoodie/.aux") || file.name.starts_with(".hoodie/.temp")) continue;
      std::string name = file.name;
      if (name.ends_with(".tmp")) name.resize(name.rfind('.', name.size() - 5));
      if (name.ends_with(".parquet")) name = detail::concat(detail::parent_path(name), name.substr(name.rfind('_')));
      kind.insert(file.size == 0 ? name + " empty" : name);
    }
    return kind;
  }

  std::string name_;
  std::set<std::multiset<std::string>> kinds_;
};

/// Publishes what `start` has waiting, with a fault at each call to the target's disk in turn.
class PublishCrashTest {
 public:
  PublishCrashTest(const Publication& start, std::string name)
      : start_(start), before_(start.published()), after_(start.wanted()), states_(std::move(name)) {}

  void check() {
    std::vector<std::string> calls;
    Publication whole = start_.clone();
    whole.lake_disk.before_call([&](std::string_view call, std::string_view) { calls.emplace_back(call); });
    REQUIRE(must(whole.publish()).commits == 1);
    whole.lake_disk.before_call(nullptr);
    const std::set<std::string> reads = {"open", "read", "list", "stat"};
    for (uint64_t call = 0; call <= calls.size(); ++call) {
      INFO("at call ", call, " of ", calls.size());
      if (call == 0 || !reads.contains(calls[call - 1])) check_stop(call);
      if (call < calls.size()) check_error(call, !reads.contains(calls[call]));
    }
  }

 private:
  void check_stop(uint64_t call) {
    Publication run = start_.clone();
    run.lake_disk.stop_at_call(call);
    const bool acknowledged = static_cast<bool>(run.publish());
    judge(run.clone(), acknowledged);
    for (const uint64_t seed : {uint64_t{0}, uint64_t{1}, call + 2}) {
      INFO("power cut ", seed);
      Publication restarted = run.clone();
      restarted.lake_disk.power_cycle(seed);
      judge(std::move(restarted), acknowledged);
    }
  }

  void check_error(uint64_t call, bool takes_effect) {
    INFO("one call fails");
    Publication run = start_.clone();
    run.lake_disk.fail_call(call, takes_effect);
    const bool acknowledged = static_cast<bool>(run.publish());
    judge(run.clone(), acknowledged);
  }

  /// Hudi would leave a file without a marker behind, and later take it for an archived one.
  static void check_markers(const Publication& state) {
    std::set<std::string> names;
    for (const FileInfo& file : must(state.lake->list("/lake/t", {.recursive = true}))) names.insert(file.name);
    for (const std::string& name : names) {
      if (!name.ends_with(".parquet")) continue;
      const std::string instant = name.substr(name.rfind('_') + 1, 17), timeline = ".hoodie/" + instant;
      if (!names.contains(timeline + ".commit.requested") || names.contains(timeline + ".commit")) continue;
      const std::string marker = detail::concat(".hoodie/.temp/", instant, '/', name, ".marker.");
      CHECK((names.contains(marker + "CREATE") || names.contains(marker + "MERGE")));
    }
  }

  void judge(Publication state, bool acknowledged) {
    const std::string found = state.published();
    INFO("the target has: ", found);
    CHECK((found == after_ || (found == before_ && !acknowledged)));
    states_.offer(state, found);
    check_markers(state);

    // One more shipment moves the timeline on, which would show any file that a rollback had missed.
    put_row(state.source, 9, "a");
    must(state.publish());
    state.lake_disk.power_cycle(0);
    CHECK(state.published() == state.wanted());
    CHECK(state.count_files(".inflight") <= state.count_files(".commit"));
    CHECK(state.count_files(".commit") == 1);
  }

  const Publication& start_;
  std::string before_;
  std::string after_;
  StateExport states_;
};

TEST_CASE("a crash while a Hudi table is created loses and doubles nothing") {
  Publication start{.mode = SyncMode::append, .keeping = {.keep_commits = 1}};
  must(write_batch(start.source, id_rows({{1, "a"}, {2, "b"}}), {.definition = {.partition_by = {"p"}}}));
  PublishCrashTest(start, "create").check();
}

TEST_CASE("a crash while a Hudi mirror is rolled back, rewritten and cleaned loses and doubles nothing") {
  Publication start{.keeping = {.keep_commits = 1}};
  must(write_batch(start.source, id_rows({{1, "a"}, {2, "a"}, {3, "b"}}),
                   {.definition = {.partition_by = {"p"}, .key = {"id"}}}));
  must(start.publish());
  must(delete_rows(start.source, sql("id = 3")));
  must(start.publish());
  upsert_rows(start.source, {{2, "c"}});
  // An earlier run is killed with its files written.
  start.lake_disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "sync" && path.ends_with("/p=c") && start.count_files(".parquet") == 4) start.lake_disk.stop_at_call(0);
  });
  REQUIRE(!start.publish());
  start.lake_disk.before_call(nullptr);
  start.lake_disk.clear_faults();
  REQUIRE(start.count_files(".inflight") == 2);
  PublishCrashTest(start, "mirror").check();
}

/// As an object store, it has no locks.
class WithoutLocks final : public Storage {
 public:
  explicit WithoutLocks(std::shared_ptr<Storage> inner) : inner_(std::move(inner)) {}

  Result<std::shared_ptr<ReadableFile>> open(std::string_view path, std::optional<uint64_t> size) override {
    return inner_->open(path, size);
  }
  Result<std::unique_ptr<WritableFile>> create(std::string_view path, Placement placement,
                                               Durability durability) override {
    return inner_->create(path, placement == Placement::unique ? Placement::replace : placement, durability);
  }
  Result<std::unique_ptr<SpillFile>> create_spill(std::string_view folder) override {
    return inner_->create_spill(folder);
  }
  Result<std::vector<FileInfo>> list(std::string_view folder, const ListOptions& options) override {
    return inner_->list(folder, options);
  }
  Result<std::optional<FileInfo>> stat(std::string_view path) override { return inner_->stat(path); }
  Status remove(std::string_view path) override { return inner_->remove(path); }
  Status rename(std::string_view from, std::string_view to) override { return inner_->rename(from, to); }
  Status sync_folder(std::string_view folder) override { return inner_->sync_folder(folder); }
  Timestamp now() override { return inner_->now(); }

 private:
  std::shared_ptr<Storage> inner_;
};

TEST_CASE("a second publisher that cuts in at any call harms nothing") {
  Publication start{.keeping = {.keep_commits = 2}};
  put_row(start.source, 1, "a", {.key = {"id"}});
  for (int id = 2; id <= 4; ++id) {
    put_row(start.source, id);
    must(start.publish());
  }
  upsert_rows(start.source, {{1, "new"}});
  for (const bool locks : {true, false}) {
    size_t refusals = 0;
    for (uint64_t moment = 0;; ++moment) {
      INFO("locks: ", locks, ", at call ", moment);
      Publication run = start.clone();
      const SyncOptions options = {.storage = locks ? run.lake : std::make_shared<WithoutLocks>(run.lake)};
      const auto note = [&](const Result<SyncReport>& outcome) {
        if (!outcome) check_fails(outcome, Errc::conflict, "another publisher");
        refusals += !outcome;
      };
      uint64_t calls = 0;
      run.lake_disk.before_call([&](std::string_view, std::string_view) {
        if (calls++ != moment) return;
        Table twin = table_at(run.device_disk.storage(), "/source");
        put_row(twin, 5);
        note(run.publish(twin, options));
      });
      note(run.publish(options));
      run.lake_disk.before_call(nullptr);
      if (calls <= moment) break;
      const std::string found = run.published();
      CHECK((found == "1,new 2,a 3,a 4,a" || found == run.wanted()));
      put_row(run.source, 6);
      must(run.publish(options));
      CHECK(run.published() == run.wanted());
    }
    CHECK(refusals > 0);
  }
}

}  // namespace publish_fault_test
