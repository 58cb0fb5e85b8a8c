// Making a Delta table of a folder of Parquet files, or of a Hudi table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// Options of `convert`.
struct ConvertOptions {
  /// The columns in a Parquet folder's `name=value` subfolders. Without it, each is a long, a date or a string.
  Schema partition_by = {};
  /// Where to make the table, which then gets copies of the files. Empty: in place.
  std::string output = {};
  Properties properties = {};                  ///< Of the new table.
  std::shared_ptr<Storage> storage = nullptr;  ///< Of both paths. Null: chosen by each.
  Durability durability = Durability::full;    ///< Of the commit, and of any copies.
  Resources resources = {};                    ///< Memory and threads.
};

/// What `convert` made.
struct ConvertReport {
  uint64_t files = 0;                     ///< Taken over byte for byte.
  uint64_t rows = 0;                      ///< In the table.
  uint64_t rows_rewritten = 0;            ///< Those of a Hudi table that had to be merged into new files.
  std::vector<std::string> remarks = {};  ///< What the user should know about the result, a line each.
};

/// Commits version 0 of a Delta table with the rows in `folder`, and changes no file that is there. Files that do not
/// fit together are named, and then nothing is committed. `Errc::already_exists` if there is a Delta table.
Result<ConvertReport> convert(std::string_view folder, const ConvertOptions& options = {});

}  // namespace lakekit
