// A log of random commits, as several engines might write them, on a simulated disk. There are no data files.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace index_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace lakekit::detail::delta;
using namespace lakekit::detail::snapshot;
using namespace testing;

class RandomLog {
 public:
  explicit RandomLog(uint64_t seed) : random(seed) {}

  TableLocation location() const { return {disk.storage(), "/table"}; }
  Snapshot snapshot() const { return must(load_snapshot(location(), {})); }
  void checkpoint() const { must(write_checkpoint(snapshot(), disk.storage()->now(), Durability::none)); }

  void commit(size_t adds, size_t removes = 0) {
    Actions actions;
    if (next_ == 0) define(actions);
    time_ += random.below(5000);
    if (!odd || !random.one_in(6)) actions.info = info(adds);
    for (; removes > 0 && !live_.empty(); --removes) {
      std::swap(live_[random.below(live_.size())], live_.back());
      actions.removes.push_back(removal_of(live_.back(), time_));
      live_.pop_back();
    }
    for (; adds > 0; --adds) actions.adds.push_back(live_.emplace_back(new_file()));
    actions.transactions.push_back({concat("app", random.below(3)), next_});
    if (odd) actions.domains.push_back({concat("domain", random.below(2)), concat(next_), random.one_in(3)});
    must(disk.storage()->put_if_absent(location().commit_path(next_++), as_bytes(encode_commit(actions)),
                                       Durability::full));
  }

  /// Empties the log, and leaves `_lakekit/` as it is.
  void drop() {
    for (const FileInfo& file : must(disk.storage()->list(location().log_folder()))) {
      must(disk.storage()->remove(location().log_file(file.name)));
    }
    next_ = 0;
    live_.clear();
  }

  FaultStorage disk;
  Random random;
  /// Some files and commits lack parts, or have strange ones.
  bool odd = true;

 private:
  void define(Actions& actions) {
    const Schema schema = must(Schema::parse(
        "id long, at timestamp, name string, heat double, price decimal(30,2), s struct<x: int>, day date"));
    actions.protocol = Protocol{3, 7, {"deletionVectors"}, {"deletionVectors", "domainMetadata"}};
    actions.metadata = Metadata{
        .id = concat(random.bits()), .schema_string = must(schema_to_json(schema)), .partition_columns = {"day"}};
  }

  CommitInfo info(size_t adds) {
    return {.timestamp = time_,
            .operation = random.one_in(10) ? "DELETE" : "WRITE",
            .parameters = {{"mode", "Append"}},
            .metrics = {{"numFiles", concat(adds)}, {"numOutputRows", concat(random.below(200))}},
            .engine = "test/1.0"};
  }

  std::string bounds(int64_t id, bool is_max) {
    const char* heat = odd && random.one_in(10) ? "\"NaN\"" : is_max ? "20.25" : "-3.5";
    return concat("{\"id\":", id, ",\"at\":\"2024-01-01T00:", zero_padded(id / 600 % 60, 2), ":00.", is_max ? 999 : 100,
                  "Z\",\"name\":\"n", zero_padded(id, 6), "\",\"heat\":", heat, ",\"price\":", id + 1,
                  "000000000000000000.50", odd && random.one_in(10) ? "" : concat(",\"s\":{\"x\":", id % 100, '}'),
                  '}');
  }

  AddFile new_file() {
    const int64_t first = 10 * files_++;
    AddFile add;
    add.path = concat("part-", first, '-', random.bits(), ".parquet");
    add.partition_values = {{"day", concat("2024-01-", zero_padded(1 + first / 70 % 28, 2))}};
    add.size = 1000 + random.below(500);
    add.modification_time = time_;
    add.stats =
        concat("{\"numRecords\":10,\"minValues\":", bounds(first, false), ",\"maxValues\":", bounds(first + 9, true),
               ",\"nullCount\":{\"id\":0,\"name\":", random.below(2), "}}");
    if (!odd) return add;
    if (random.one_in(12)) add.stats = random.one_in(2) ? "" : "{\"numRecords\":";
    if (random.one_in(12)) add.stats = R"({"numRecords":4,"nullCount":{"id":4},"tightBounds":false})";
    if (random.one_in(12)) add.partition_values[0].second.reset();
    if (random.one_in(12)) add.tags = {{"a", "1"}, {"b", std::nullopt}};
    if (random.one_in(12)) add.deletion_vector = DeletionVector{'u', "ab^-aqEH.-t@S}K{vb[*k^", 1, 36, 2};
    if (random.one_in(12)) add.base_row_id = first;
    return add;
  }

  Version next_ = 0;
  int64_t files_ = 0;
  int64_t time_ = 1'700'000'000'000;
  std::vector<AddFile> live_;
};

}  // namespace index_test
