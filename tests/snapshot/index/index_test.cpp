#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/snapshot/history.hpp"

#include <algorithm>

#include "lakekit/detail/snapshot/codes/describe.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"
#include "lakekit/detail/snapshot/index/container.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"
#include "random_log.hpp"

namespace index_test {

using namespace lakekit::detail::index;

constexpr const char* filters[] = {"id < 55",      "id IS NULL",     "name >= 'n000300' AND s.x < 50",
                                   "heat > 100",   "day IS NULL",    "day = '2024-01-02' OR id = 7",
                                   "name IS NULL", "price < 100000", "at > '2024-01-01T00:00:30Z'"};

/// Every action of the state, each filter's files and the history, as text.
std::string answers(const TableLocation& table, std::optional<Version> version = std::nullopt) {
  const Result<Snapshot> snapshot = load_snapshot(table, {}, version);
  if (!snapshot) return snapshot.error().message();
  const SnapshotState& state = snapshot->state();
  Actions all{.protocol = state.definition->protocol, .metadata = state.definition->metadata};
  for (const auto& [name, transaction] : *state.transactions) all.transactions.push_back(transaction);
  for (const auto& [name, domain] : *state.domains) all.domains.push_back(domain);
  for (const MatchedFile& file : must(match_files(*snapshot, {}))) all.adds.emplace_back(file.add).data_change = false;
  const FileTotals totals = state.files.totals();
  std::string text = concat(state.version, ' ', state.timestamp, ' ', state.commit_hash, ' ', totals.files, ' ',
                            totals.bytes, ' ', totals.deleted_rows, '\n', encode_commit(all));
  for (const char* filter : filters) {
    for (const MatchedFile& file : must(match_files(*snapshot, must(Expr::parse(filter))))) {
      text += concat(filter, ": ", file.add.path, file.all_match ? " all\n" : "\n");
    }
  }
  for (const HistoryEntry& entry : must(read_history(*snapshot))) {
    text += concat(entry.version, ' ', to_millis(entry.timestamp), ' ', entry.operation, ' ', entry.engine, '\n');
    for (const auto& [name, value] : entry.parameters) text += concat(name, '=', value, '\n');
    for (const auto& [name, value] : entry.metrics) text += concat(name, ':', value, '\n');
  }
  return text;
}

std::vector<std::string> index_files(const FaultStorage& disk) {
  std::vector<std::string> paths;
  for (const FileInfo& file : must(disk.storage()->list("/table/_lakekit")))
    paths.push_back("/table/_lakekit/" + file.name);
  return paths;
}

void check_same_without_index(const FaultStorage& disk, std::optional<Version> version = std::nullopt) {
  const FaultStorage bare = disk.clone();
  for (const std::string& path : index_files(bare)) must(bare.storage()->remove(path));
  CHECK((answers({disk.storage(), "/table"}, version) == answers({bare.storage(), "/table"}, version)));
}

void tamper(RandomLog& log) {
  const std::vector<std::string> paths = index_files(log.disk);
  if (paths.empty()) return;
  const auto storage = log.disk.storage();
  const std::string& path = paths[log.random.below(paths.size())];
  const Buffer bytes = must(storage->read(path));
  const uint32_t harm = log.random.below(4);
  if (harm == 0 && !bytes.empty()) must(log.disk.flip_bit(path, log.random.below(bytes.size() * 8)));
  if (harm == 1) must(storage->replace(path, bytes.bytes().first(bytes.size() / 2), Durability::none));
  if (harm == 2) must(storage->remove(path));
  if (harm == 3) must(storage->rename(path, file_path(log.location(), statistics_index, log.random.below(4))));
}

TEST_CASE("snapshots, pruning and history are the same with and without the index, whatever is done to it") {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    RandomLog log(seed);
    log.commit(5);
    for (int step = 0; step < 16; ++step) {
      INFO("seed ", seed, ", step ", step);
      const Version latest = log.snapshot().version();
      const uint32_t choice = log.random.below(10);
      if (choice < 4) log.commit(log.random.below(12), log.random.below(4));
      if (choice == 4 || choice == 5 || step == 1) must(write_index(log.snapshot()));
      if (choice == 6) log.checkpoint();
      if (choice == 7 || choice == 8) tamper(log);
      if (choice == 9) {
        log.drop();
        for (Version version = 0; version <= latest; ++version) log.commit(2);
      }
      check_same_without_index(log.disk,
                               log.random.one_in(3) ? log.random.below(latest + 1) : std::optional<Version>());
    }
  }
}

TEST_CASE("with an index, opening and history read next to none of the commits") {
  RandomLog log(1);
  log.odd = false;
  for (int i = 0; i < 1100; ++i) log.commit(i % 50 == 0);
  const IndexReport report = must(write_index(log.snapshot()));
  CHECK(report.files == 22);
  CHECK(report.commits == 1100);
  CHECK(report.history_bytes < 4 * report.commits);
  size_t opened = 0;
  log.disk.before_call([&](std::string_view call, std::string_view) { opened += call == "open"; });
  CHECK(must(read_history(log.snapshot())).size() == 1100);
  CHECK(opened < 20);
  log.disk.before_call(nullptr);
  check_same_without_index(log.disk);
}

TEST_CASE("a block whose bounds rule out the filter is not decoded, until the schema changes") {
  RandomLog log(2);
  log.odd = false;
  log.commit(4200);
  must(write_index(log.snapshot()));
  const SnapshotState state = load_state(log.location(), 0, 0).value();
  REQUIRE(state.files.segments().size() == 2);
  Definition table = *state.definition;
  const auto may_match = [&](size_t block, const char* filter) {
    const BoundExpr bound = must(BoundExpr::bind_filter(must(Expr::parse(filter)), table.schema));
    return must(state.files.segments()[block].chunk->may_match(table, bound));
  };
  CHECK((may_match(0, "id = 40959") && !may_match(1, "id = 40959")));
  CHECK((!may_match(0, "id = 40960") && may_match(1, "id = 40960")));
  CHECK((!may_match(0, "name = 'n041000'") && may_match(1, "name = 'n041000'")));
  CHECK((may_match(0, "price = 1000000000000000000.5") && !may_match(1, "price = 1000000000000000000.5")));
  CHECK((!may_match(0, "id IS NULL") && may_match(0, "name IS NULL")));
  CHECK((!may_match(0, "heat < -4") && may_match(0, "heat > 100")));  // a NaN may lie above the maximum
  table.metadata.schema_string += ' ';
  CHECK(may_match(1, "id = 0"));
}

TEST_CASE("every flipped bit, and every cut, is noticed") {
  RandomLog log(3);
  log.commit(3);
  must(write_index(log.snapshot()));
  for (const std::string& path : index_files(log.disk)) {
    Buffer file = must(Buffer::copy_of(must(log.disk.storage()->read(path)).bytes()));
    must(describe(file));
    size_t unnoticed = 0;
    for (size_t bit = 0; bit < file.size() * 8; ++bit) {
      file.data()[bit / 8] ^= static_cast<uint8_t>(1 << (bit % 8));
      unnoticed += static_cast<bool>(describe(file));
      file.data()[bit / 8] ^= static_cast<uint8_t>(1 << (bit % 8));
    }
    for (size_t size = 0; size < file.size(); ++size) unnoticed += static_cast<bool>(describe(file.slice(0, size)));
    CHECK(unnoticed == 0);
    file.data()[4] = 2;
    check_fails(describe(file), Errc::unsupported, "index format 2");
  }
}

TEST_CASE("keeping up touches only a table that has an index, and leaves one file of each kind") {
  RandomLog log(4);
  log.commit(3);
  must(keep_up(log.snapshot(), Durability::none));
  CHECK(index_files(log.disk).empty());
  must(write_index(log.snapshot()));
  for (int i = 0; i < 3; ++i) log.commit(3, 1);
  must(keep_up(log.snapshot(), Durability::none));
  CHECK(index_files(log.disk) ==
        std::vector{file_path(log.location(), history_pack, 0), file_path(log.location(), statistics_index, 3)});
  log.drop();
  log.commit(1);
  must(write_index(log.snapshot()));
  CHECK(index_files(log.disk).back() == file_path(log.location(), statistics_index, 0));
}

TEST_CASE("a snapshot of a table that has been replaced is not indexed") {
  RandomLog log(5);
  log.commit(3);
  const Snapshot old = log.snapshot();
  log.drop();
  check_fails(write_index(old), Errc::not_found, "gone or has changed");
  log.commit(3);
  check_fails(write_index(old), Errc::not_found, "gone or has changed");
}

TEST_CASE("a power cut or an error at any point of indexing changes no answer") {
  RandomLog log(6);
  log.commit(4);
  must(write_index(log.snapshot()));
  log.commit(4, 2);
  const std::string expected = answers(log.location());
  bool finished = false;
  for (uint64_t call = 0; !finished; ++call) {
    INFO("at storage call ", call);
    FaultStorage disk = log.disk.clone();
    const Snapshot snapshot = must(load_snapshot({disk.storage(), "/table"}, {}));
    disk.stop_at_call(call);
    finished = static_cast<bool>(write_index(snapshot));
    for (uint64_t cut : {uint64_t{0}, uint64_t{1}, call + 2}) {
      FaultStorage restarted = disk.clone();
      restarted.power_cycle(cut);
      const TableLocation table{restarted.storage(), "/table"};
      CHECK((answers(table) == expected));
      if (!finished) must(write_index(must(load_snapshot(table, {}))));
      CHECK(load_state(table, 1, 1).has_value());
    }
  }
}

}  // namespace index_test
