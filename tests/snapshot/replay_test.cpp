#include <map>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "snapshot/made_log.hpp"
#include "support/random.hpp"

namespace replay_test {

using namespace testing;

TEST_CASE("replaying, refreshing, advancing and checkpoints all agree with a model") {
  Random random(3);
  MadeLog log;
  std::map<std::string, AddFile> model;
  Snapshot advanced = log.latest();
  Snapshot refreshed = advanced;
  std::vector<std::pair<Snapshot, std::vector<AddFile>>> kept;
  for (int step = 1; step <= 150; ++step) {
    Actions actions;
    const uint32_t first = random.below(1500);
    for (uint32_t number = first, end = first + (random.one_in(15) ? 700 : 3); number < end; ++number) {
      AddFile add = file_named(concat("f", 10'000 + number), concat("{\"numRecords\":", step, '}'));
      if (random.one_in(3)) add.deletion_vector = DeletionVector{'u', "v", step, 4, 1};
      const auto old = model.find(add.path);
      const bool stays = !random.one_in(3);
      if (old != model.end() && (!stays || file_key(old->second) != file_key(add))) {
        actions.removes.push_back(removal_of(old->second, log.now()));
        model.erase(old);
      }
      if (stays) actions.adds.push_back(model[add.path] = add);
    }
    log.commit(actions);
    advanced = must(advance(advanced, actions, encode_commit(actions)));
    if (step % 7 == 0) refreshed = must(refresh_snapshot(refreshed));
    if (step % 70 == 0) log.checkpoint();
    if (step % 49 != 0) continue;
    std::vector<AddFile> expected;
    for (const auto& [path, add] : model) expected.push_back(add);
    for (const Snapshot& snapshot : {advanced, refreshed, log.latest()}) kept.emplace_back(snapshot, expected);
  }
  for (const auto& [snapshot, expected] : kept) {
    std::vector<AddFile> files = live_files(snapshot);
    std::sort(files.begin(), files.end(), [](const AddFile& a, const AddFile& b) { return a.path < b.path; });
    for (AddFile& file : files) file.data_change = true;
    CHECK(files == expected);
    CHECK(must(snapshot.totals()).bytes == 10 * expected.size());
  }
}

TEST_CASE("many small commits leave few chunks, and versions share them") {
  MadeLog log;
  Snapshot snapshot = log.latest();
  Snapshot earlier = snapshot;
  for (int step = 0; step < 2500; ++step) {
    earlier = std::exchange(snapshot, must(advance(snapshot, {.adds = {file_named(concat(step))}}, "")));
  }
  CHECK(snapshot.state().files.segments().size() < 12);
  CHECK(snapshot.state().files.segments()[0].chunk == earlier.state().files.segments()[0].chunk);
}

TEST_CASE("files that were appended one at a time take little memory, and are still all there") {
  MadeLog log;
  const auto budget = memory_limit(uint64_t{1} << 30);
  const BudgetScope scope(budget);
  Snapshot snapshot = log.latest();
  std::vector<AddFile> adds;
  for (int step = 0; step < 1024; ++step) {
    adds.push_back(
        file_named(concat("part-", Uuid::random().to_string(), ".parquet"),
                   concat(R"({"numRecords":1,"minValues":{"x":)", step, R"(},"maxValues":{"x":)", step, "}}")));
    snapshot = must(advance(snapshot, {.adds = {adds.back()}}, ""));
  }
  CHECK(budget->used() < 1024 * 32);
  CHECK(paths_of(snapshot, "x = 700") == adds[700].path);
  snapshot = must(advance(snapshot, {.removes = {removal_of(adds[0], 1)}}, ""));
  size_t next = 1;
  must(snapshot.state().files.for_each([&](const AddFile& add) {
    CHECK(add == adds[next++]);
    return Status();
  }));
  CHECK(next == adds.size());
}

TEST_CASE("a remove ends only the file with its deletion vector, however file: is spelt") {
  MadeLog log;
  AddFile marked = file_named("a");
  marked.deletion_vector = DeletionVector{'u', "v", 1, 4, 1};
  log.commit({.adds = {marked, file_named("/abs/b")}});
  log.commit({.removes = {removal_of(file_named("a"), 1), removal_of(file_named("file:///abs/b"), 1)}});
  CHECK(paths_of(log.latest()) == "a");
}

TEST_CASE("the latest txn wins, not the largest, and a removed domain goes") {
  MadeLog log;
  log.commit({.transactions = {{"app", 9}}, .domains = {{"a", "1"}, {"b", "2"}}});
  log.commit({.transactions = {{"app", 4}}, .domains = {{"a", "1", true}}});
  CHECK(log.latest().transactions().at("app") == 4);
  CHECK(log.latest().state().domains->size() == 1);
}

TEST_CASE("refreshing reads only the new commits and does not list the log") {
  MadeLog log;
  for (int step = 0; step < 30; ++step) log.add(file_named(concat(step)));
  const Snapshot base = log.latest();
  log.add(file_named("new"));
  std::map<std::string, int> calls;
  log.disk.before_call([&](std::string_view call, std::string_view) { ++calls[std::string(call)]; });
  CHECK(must(refresh_snapshot(base)).version() == 31);
  CHECK(calls["list"] == 0);
  CHECK(calls["open"] <= 3);
}

TEST_CASE("refreshing notices a log that was cleaned, and a table that was replaced") {
  MadeLog log;
  const Snapshot stale = log.latest();
  for (const char* name : {"a", "b", "c"}) log.add(file_named(name));
  log.checkpoint();
  const Snapshot before = log.latest();
  log.remove_commits_before(3);
  CHECK(!must(is_anchored(stale.state())));
  CHECK(paths_of(must(refresh_snapshot(stale))) == "a b c");

  log.remove(3, ".checkpoint.parquet");
  log.version = -1;
  log.commit({.protocol = Protocol{}, .metadata = metadata_of("y int")});
  for (const char* name : {"d", "e", "f", "g"}) log.add(file_named(name));
  CHECK(paths_of(must(refresh_snapshot(before))) == "d e f g");
}

TEST_CASE("a gap or a torn commit is an error that names it, and older versions open") {
  MadeLog log;
  for (const char* name : {"a", "b", "c"}) log.add(file_named(name));
  log.put(log_name(3, ".json"), "");
  check_fails(log.load(), Errc::corrupt, "00000000000000000003.json");
  log.remove(2, ".json");
  check_fails(log.load(), Errc::corrupt, "version 2 is missing");
  CHECK(paths_of(must(log.load(1))) == "a");
  check_fails(log.load(4), Errc::not_found, "the latest is 3");
}

TEST_CASE("a compacted log stands in for commits that are gone") {
  MadeLog log;
  for (const char* name : {"a", "b", "c"}) log.add(file_named(name));
  log.put(log_name(1, '.' + log_name(2, ".compacted.json")),
          encode_commit({.adds = {file_named("a"), file_named("b")}}));
  log.remove(2, ".json");
  CHECK(paths_of(log.latest()) == "a b c");
}

TEST_CASE("a clock that went back does not reorder history") {
  MadeLog log;
  const int64_t start = log.now();
  for (const int64_t offset : {5000, 1000, 9000}) log.commit({.info = CommitInfo{.timestamp = start + offset}});
  const Snapshot snapshot = log.latest();
  const std::vector<HistoryEntry> history = must(snapshot.history());
  CHECK(to_millis(history.at(1).timestamp) == start + 5001);
  CHECK(must(commit_times(snapshot, 2)).at(0) == history[1].timestamp);
  CHECK(must(version_at(snapshot, from_millis(start + 2000))) == 0);
  CHECK(must(version_at(snapshot, from_millis(start + 5000))) == 1);
  CHECK(must(version_at(snapshot, from_millis(start + 99'000))) == 3);
  CHECK(must(version_since(snapshot, from_millis(start + 5002))) == 3);
  check_fails(version_at(snapshot, from_millis(start - 1)), Errc::not_found, "the log starts at");
}

TEST_CASE("row tracking gives each new file ids above the high-water mark") {
  MadeLog log(metadata_of("x long", {{"delta.feature.rowTracking", "supported"}}));
  for (const int64_t first : {0, 7}) {
    Actions actions{.adds = {file_named(concat("a", first), R"({"numRecords":3})"),
                             file_named(concat("b", first), R"({"numRecords":4})")}};
    must(assign_row_ids(log.latest().state(), actions));
    log.commit(actions);
    CHECK(actions.adds[1].base_row_id == first + 3);
    CHECK(actions.adds[1].default_row_commit_version == log.version);
  }
  CHECK(log.latest().state().domains->at("delta.rowTracking").configuration == R"({"rowIdHighWaterMark":13})");
}

}  // namespace replay_test
