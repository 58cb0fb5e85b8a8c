#include "lakekit/detail/delta/log/version_checksum.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "snapshot/made_log.hpp"

namespace checkpoint_test {

using namespace testing;

std::string tombstones_of(const Snapshot& snapshot) {
  std::vector<std::string> paths;
  must(for_each_tombstone(snapshot, [&](const RemoveFile& remove) {
    paths.push_back(remove.path);
    return Status();
  }));
  std::sort(paths.begin(), paths.end());
  return join(paths, " ");
}

TEST_CASE("a checkpoint carries files, txns, domains and the removes that have not expired") {
  MadeLog log(metadata_of("x long, p string", {{"delta.setTransactionRetentionDuration", "interval 1 day"}}, {"p"}));
  AddFile add = file_named("a", R"({"numRecords":3})", {{"p", std::nullopt}});
  add.deletion_vector = DeletionVector{'i', "v", std::nullopt, 4, 1};
  add.tags = {{"k", "v"}};
  add.data_change = false;
  log.commit({.transactions = {{"app", 5}, {"stale", 1, 0}},
              .domains = {{"d", "c"}},
              .adds = {add},
              .removes = {removal_of(file_named("recent"), log.now()), removal_of(file_named("back"), log.now()),
                          removal_of(file_named("old"), 1)}});
  const Metadata metadata = log.latest().state().definition->metadata;
  log.checkpoint();
  log.remove_commits_before(2);

  const Snapshot snapshot = log.latest();
  CHECK(live_files(snapshot) == std::vector{add});
  CHECK(snapshot.state().definition->metadata == metadata);
  CHECK(snapshot.transactions() == std::map<std::string, int64_t>{{"app", 5}});
  CHECK(snapshot.state().domains->at("d").configuration == "c");
  CHECK(tombstones_of(snapshot) == "back recent");
  log.commit({.adds = {file_named("back")}, .removes = {removal_of(add, log.now())}});
  log.checkpoint();
  CHECK(tombstones_of(log.latest()) == "a recent");
  check_fails(log.load(0), Errc::not_found, "cleaned");
}

TEST_CASE("statistics survive a checkpoint that holds them only as a struct") {
  MadeLog log(metadata_of("s struct<t: timestamp>, d decimal(30,2), p int",
                          {{"delta.checkpoint.writeStatsAsJson", "false"},
                           {"delta.checkpoint.writeStatsAsStruct", "true"},
                           {"delta.checkpointPolicy", "v2"}},
                          {"p"}));
  log.add(
      file_named("a", R"({"numRecords":2,"minValues":{"s":{"t":"2024-01-31T00:00:00.000Z"},"d":1.50}})", {{"p", "1"}}));
  log.checkpoint();
  log.remove_commits_before(2);
  CHECK(paths_of(log.latest(), "s.t < TIMESTAMP '2024-01-31 00:00:00' OR d < 1.5") == "");
  CHECK(paths_of(log.latest(), "d = 1.5 AND p = 1") == "a");
}

TEST_CASE("_last_checkpoint is only a hint, and a bad checkpoint is passed over") {
  MadeLog log;
  log.add(file_named("a"));
  log.checkpoint();
  log.add(file_named("b"));
  log.checkpoint();
  log.add(file_named("c"));
  log.remove_commits_before(1);
  for (const char* hint : {"", "{", R"({"version":1})", R"({"version":3})", R"({"version":99})", R"({"version":-4})"}) {
    log.put("_last_checkpoint", hint);
    CHECK(paths_of(log.latest()) == "a b c");
  }
  log.put("_last_checkpoint", R"({"version":2})");
  log.put(log_name(2, ".checkpoint.parquet"), "PAR1 torn");
  CHECK(paths_of(log.latest()) == "a b c");
  log.checkpoint();
  CHECK(log.latest().state().checkpoint_version == 3);
  log.remove(1, ".checkpoint.parquet");
  check_fails(log.load(2), Errc::corrupt, "00000000000000000002.checkpoint.parquet");
}

TEST_CASE("a flipped bit in a checkpoint never changes the snapshot") {
  MadeLog log;
  log.add(file_named("a", R"({"numRecords":3})"));
  log.checkpoint();
  const std::vector<AddFile> files = live_files(log.latest());
  const std::string path = log.table.log_file(log_name(1, ".checkpoint.parquet"));
  const uint64_t bits = must(log.table.storage->stat(path))->size * 8;
  for (uint64_t bit = 0; bit < bits; bit += 131) {
    must(log.disk.flip_bit(path, bit));
    std::vector<AddFile> read = live_files(log.latest());
    read.at(0).data_change = false;
    CHECK(read == files);
    must(log.disk.flip_bit(path, bit));
  }
}

TEST_CASE("a multi-part checkpoint counts only with all its parts") {
  const auto part = [](int number, int of) {
    return FileInfo{concat(log_name(5, ".checkpoint."), zero_padded(number, 10), '.', zero_padded(of, 10), ".parquet")};
  };
  CHECK(sort_log_files({part(1, 3), part(3, 3)}).checkpoints.empty());
  const LogListing listing = sort_log_files({part(1, 2), part(1, 3), part(2, 2), part(3, 3)});
  CHECK(listing.checkpoints.size() == 1);
  CHECK(listing.checkpoints.at(0).names == std::vector{part(1, 2).name, part(2, 2).name});
  for (const char* name :
       {"5.json", "00000000000000000005.json.tmp", "99999999999999999999.json", "_last_checkpoint"}) {
    CHECK(!parse_log_name(name));
  }
}

TEST_CASE("the version checksum notices a changed log") {
  MadeLog log;
  log.commit({.info = CommitInfo{.timestamp = 5}, .adds = {file_named("a"), file_named("b")}});
  log.checkpoint();
  const auto check_checksum = [&] {
    const Snapshot latest = log.latest();
    return check_version_checksum(latest.state(), latest.state().files.totals());
  };
  must(check_checksum());
  log.remove(1, ".checkpoint.parquet");
  log.put(log_name(1, ".json"), encode_commit({.adds = {file_named("a")}}));
  check_fails(check_checksum(), Errc::corrupt, "numFiles is 2, and the log gives 1");
}

TEST_CASE("checkpoints grow apart with their size, unless the table sets an interval") {
  MadeLog log;
  SnapshotState state = log.latest().state();
  state.version = 1000;
  const Snapshot snapshot(std::make_shared<SnapshotState>(state));
  CHECK(checkpoint_due(snapshot, 900, 50));
  CHECK(!checkpoint_due(snapshot, 901, 50));
  CHECK(!checkpoint_due(snapshot, 100, 100'000));
  MadeLog eager(metadata_of("x long", {{"delta.checkpointInterval", "1"}}));
  eager.add(file_named("a"));
  CHECK(checkpoint_due(eager.latest(), 0, 100'000));
}

}  // namespace checkpoint_test
