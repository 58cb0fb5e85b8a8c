// What a table is made with, and the name of a piece of work.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"

namespace lakekit {

/// How `upsert`, `update` and `delete_rows` change a file.
enum class TableType : uint8_t {
  copy_on_write,  ///< They rewrite it. Every engine reads the result.
  merge_on_read,  ///< They mark its old rows in a deletion vector.
};

/// How a table is kept in bounds. It is stored as table properties, so whoever tends the table follows it.
struct UpkeepPolicy {
  std::optional<Duration> max_age = std::nullopt;   ///< Drop a file once all of it is this old.
  std::string age_column = {};                      ///< A timestamp or date column. Empty: the time of writing.
  std::optional<uint64_t> max_size = std::nullopt;  ///< A cap on the disk space of the whole folder, in bytes.
  bool drop_when_full = false;                      ///< At the cap, and on a full disk, give up the oldest rows.
  /// How long replaced files and old commits stay, for scans that are under way and for time travel.
  Duration keep_history = std::chrono::minutes(2);
  int64_t interval = 16;  ///< Commits between runs.
};

/// All that a table is made with but its schema. On a table that exists, what is set must match the table.
struct TableDefinition {
  std::vector<std::string> partition_by = {};
  std::vector<std::string> key = {};  ///< The columns that identify a row, for `upsert`.
  std::string ordering = {};          ///< Of two rows with one key, the greater value in this column wins.
  std::optional<TableType> type = std::nullopt;
  Properties properties = {};
  std::optional<UpkeepPolicy> upkeep = std::nullopt;  ///< Sets those of its properties that `properties` does not.
};

/// Names a piece of work so that it happens exactly once: it is skipped if the table has `app` at `number` or later.
struct TxnId {
  std::string app = {};
  int64_t number = 0;
};

}  // namespace lakekit
