// A log that a test writes action by action, with no data files behind it.
#pragma once

#include <algorithm>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"
#include "support/check.hpp"

namespace testing {

using namespace lakekit;
using namespace lakekit::detail;
using namespace lakekit::detail::delta;
using namespace lakekit::detail::snapshot;

inline AddFile file_named(std::string path, std::string stats = "", StringMap partition = {}) {
  AddFile add;
  add.path = std::move(path);
  add.size = 10;
  add.stats = std::move(stats);
  add.partition_values = std::move(partition);
  return add;
}

inline Metadata metadata_of(std::string_view schema, Properties properties = {},
                            std::vector<std::string> partitions = {}) {
  Metadata metadata{.id = "id", .partition_columns = std::move(partitions), .configuration = std::move(properties)};
  must(set_schema(metadata, must(Schema::parse(schema))));
  return metadata;
}

inline std::vector<AddFile> live_files(const Snapshot& snapshot) {
  std::vector<AddFile> files;
  for (MatchedFile& file : must(match_files(snapshot, {}))) files.push_back(std::move(file.add));
  return files;
}

/// The paths of the files that `where` may match, in order: `a b`.
inline std::string paths_of(const Snapshot& snapshot, std::string_view where = "") {
  std::vector<std::string> paths;
  for (const MatchedFile& file : must(match_files(snapshot, where.empty() ? Expr() : must(Expr::parse(where))))) {
    paths.push_back(file.add.path);
  }
  return join(paths, " ");
}

struct MadeLog {
  explicit MadeLog(const Metadata& metadata = metadata_of("x long")) {
    commit({.protocol = must(required_protocol({}, metadata)), .metadata = metadata});
  }

  void commit(const Actions& actions) { put(log_name(++version, ".json"), encode_commit(actions)); }
  void add(AddFile file) { commit({.adds = {std::move(file)}}); }
  void put(std::string_view name, std::string_view text) const {
    must(table.storage->replace(table.log_file(name), as_bytes(text), Durability::none));
  }
  void remove(Version at, std::string_view suffix) const {
    must(table.storage->remove(table.log_file(log_name(at, suffix))));
  }
  void remove_commits_before(Version end) const {
    for (Version at = 0; at < end; ++at) remove(at, ".json");
  }

  Result<Snapshot> load(std::optional<Version> at = std::nullopt) const { return load_snapshot(table, {}, at); }
  Snapshot latest() const { return must(load()); }
  void checkpoint() const { must(write_checkpoint(latest(), table.storage->now(), Durability::none)); }
  int64_t now() const { return to_millis(table.storage->now()); }

  FaultStorage disk;
  TableLocation table{disk.storage(), "/t"};
  Version version = -1;
};

}  // namespace testing
