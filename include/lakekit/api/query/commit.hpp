// What a Delta table's log says: its protocol, and the actions of each commit.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/query/snapshot.hpp"

namespace lakekit {

/// What an engine must support to read and to write a table.
struct TableProtocol {
  int32_t reader_version = 1;
  int32_t writer_version = 2;
  std::vector<std::string> reader_features = {};  ///< Listed only from reader version 3; earlier ones imply theirs.
  std::vector<std::string> writer_features = {};  ///< Listed only from writer version 7.
};

/// The protocol in force at the snapshot's version.
TableProtocol protocol_of(const Snapshot& snapshot);

/// The actions of one commit, as the log has them.
struct CommitActions {
  /// An `add`, `remove` or `cdc` action. With column mapping, partition values and statistics use physical names.
  struct File {
    std::string path = {};                        ///< Decoded; relative to the table's folder if it lies there.
    std::optional<uint64_t> size = std::nullopt;  ///< In bytes. A `remove` may leave it out.
    std::map<std::string, std::optional<std::string>> partition_values = {};  ///< As text, or null.
    bool data_change = true;                                                  ///< False if rows were only moved.
    std::optional<uint64_t> rows = std::nullopt;                              ///< If known. Deleted rows are included.
    uint64_t deleted_rows = 0;                                                ///< Marked in its deletion vector.
    std::string statistics = {};                                              ///< JSON text; empty if there is none.
    Properties tags = {};
    std::optional<Timestamp> time = std::nullopt;  ///< When it was written, or removed.
  };

  /// A `metaData` action.
  struct Metadata {
    std::string id = {};
    std::string name = {};
    std::string description = {};
    Schema schema = {};
    std::vector<std::string> partition_columns = {};
    Properties properties = {};
  };

  HistoryEntry info = {};  ///< From `commitInfo`. If that gives no time, the time is the commit file's.
  std::optional<TableProtocol> protocol = std::nullopt;
  std::optional<Metadata> metadata = std::nullopt;
  std::vector<File> added = {};
  std::vector<File> removed = {};
  std::vector<File> change_files = {};
  std::map<std::string, int64_t> transactions = {};                ///< By application; lakekit's own are included.
  std::map<std::string, std::optional<std::string>> domains = {};  ///< Each one's configuration, or null if removed.
};

/// Reads the commit that made `version`. `Errc::not_found` if that is after the snapshot, or cleaned out of the log.
Result<CommitActions> read_commit(const Snapshot& snapshot, Version version);

}  // namespace lakekit
