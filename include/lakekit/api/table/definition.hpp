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

/// All that a table is made with but its schema. On a table that exists, what is set must match the table.
struct TableDefinition {
  std::vector<std::string> partition_by = {};
  std::vector<std::string> key = {};  ///< The columns that identify a row, for `upsert`.
  std::string ordering = {};          ///< Of two rows with one key, the greater value in this column wins.
  std::optional<TableType> type = std::nullopt;
  Properties properties = {};
};

/// Names a piece of work so that it happens exactly once: it is skipped if the table has `app` at `number` or later.
struct TxnId {
  std::string app = {};
  int64_t number = 0;
};

}  // namespace lakekit
