// Taking Parquet files that others wrote into a new table, from their footers alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/ops/convert.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::converting {

/// A file on its way into a table.
struct Candidate {
  FileInfo info = {};  ///< Its name is relative to the folder.
  delta::StringMap partition_values = {};

  // From the footer.
  Schema schema = {};  ///< In Delta's types, but for the null type.
  uint64_t rows = 0;
  std::string stats = {};
  std::vector<std::string> remarks = {};
  std::optional<Error> fault = std::nullopt;  ///< Why it cannot be taken. It starts with the file's path.
};

/// One run of `convert`.
struct Conversion {
  delta::TableLocation folder;
  const ConvertOptions& options;
  txn::Staging& staging;
  bool in_place = true;
  ConvertReport result = {};
  Reservation memory = {};  ///< For the candidates, and their commit.
  /// The table's columns, if they are known before its files are read. A file's other columns get no statistics.
  std::optional<Schema> columns = std::nullopt;

  /// Reads the footers. A file that is at fault is marked; an error is a failure of the storage.
  Status examine(std::vector<Candidate>& files);
  /// Stages the new table's metadata.
  Status define(const Schema& schema, TableDefinition definition);
  /// Stages `files`, whose partition values are in the log's spelling, after copying them if the table is elsewhere.
  Status adopt(std::vector<Candidate> files);
};

/// An error that names the files with a fault, if there are any.
Status check_faults(const std::vector<Candidate>& files);

Status convert_parquet_folder(Conversion& conversion);
Status convert_hudi_table(Conversion& conversion);

/// What `convert` does.
Result<ConvertReport> convert_folder(std::string_view folder, const ConvertOptions& options,
                                     const txn::CommitHooks& hooks);

}  // namespace lakekit::detail::converting
