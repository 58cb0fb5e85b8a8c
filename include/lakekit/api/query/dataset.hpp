// What a Delta snapshot, a Hudi snapshot and a Parquet file have in common.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/query/scan.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

class Snapshot;

/// A point in a table's history. Set at most one member; none means the newest version.
struct AsOf {
  std::optional<Version> version = std::nullopt;
  std::optional<Timestamp> timestamp = std::nullopt;  ///< The last version committed at or before it.
  std::string savepoint = {};
};

/// Which state of a dataset to open, and how to reach it.
struct DatasetOptions {
  AsOf as_of = {};                             ///< Refused for a Parquet file.
  bool read_optimized = false;                 ///< Of a Hudi table, read only the base files.
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};
};

/// One file of a dataset.
struct DataFile {
  std::string path = {};                        ///< Decoded; relative to the table's folder if it lies there.
  uint64_t size = 0;                            ///< In bytes.
  std::optional<uint64_t> rows = std::nullopt;  ///< If known. Deleted rows are included.
  uint64_t deleted_rows = 0;                    ///< Marked in a deletion vector.
  std::vector<Value> partition_values = {};     ///< One for each partition column.
  Timestamp modified = {};                      ///< When it was written.
};

/// The size of a dataset.
struct DatasetTotals {
  uint64_t files = 0;  ///< How many.
  uint64_t bytes = 0;  ///< Of all of them.
};

/// One commit of a table.
struct HistoryEntry {
  Version version = 0;         ///< The version that it made.
  Timestamp timestamp = {};    ///< When.
  std::string operation = {};  ///< `WRITE`, `DELETE` and so on; empty if it was not recorded.
  Properties parameters = {};  ///< What was asked for.
  Properties metrics = {};     ///< What it did.
  std::string engine = {};     ///< The program that wrote it, if known.
};

/// Rows that never change. Thread-safe; a scan may outlive it. Only lakekit derives from it.
class Dataset {
 public:
  virtual ~Dataset() = default;

  /// The columns, partition columns included.
  virtual const Schema& schema() const = 0;
  /// The table's version; 0 for a Parquet file.
  virtual Version version() const = 0;
  /// The names of the partition columns.
  virtual std::vector<std::string> partition_columns() const = 0;
  /// The table's properties, or a Parquet file's key-value metadata.
  virtual Properties properties() const = 0;
  /// The files that hold the rows.
  virtual Result<std::vector<DataFile>> files() const = 0;
  /// How many files there are, and their size. A table knows that without listing them.
  virtual Result<DatasetTotals> totals() const;
  /// The commits up to this version, newest first. A Parquet file has none, which is an error.
  virtual Result<std::vector<HistoryEntry>> history() const;
  /// The last version that each application has recorded.
  virtual std::map<std::string, int64_t> transactions() const { return {}; }
  /// What is particular to the format, for people: `format`, and for a table its protocol, features or type.
  virtual Properties details() const { return {}; }

  /// This dataset if it is a Delta table, else null.
  virtual const Snapshot* as_snapshot() const { return nullptr; }

  /// Reads rows.
  virtual Result<Scan> scan(const ScanOptions& options = {}) const = 0;
  /// How many rows `scan` would give, from metadata where that is enough.
  virtual Result<uint64_t> count(const ScanOptions& options = {}) const = 0;
};

}  // namespace lakekit
