// Scanning a list of Parquet files as one table.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/query/dataset.hpp"
#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/parquet/read/plan/plan.hpp"

namespace lakekit::detail {

/// Row positions count from the file's first row, whatever is skipped.
struct ScanFile {
  std::string path = {};  ///< As the storage takes it.
  std::optional<uint64_t> size = std::nullopt;
  std::vector<Value> constants = {};  ///< One for each of `FileScan::constant_columns`, of its type or null.
  std::shared_ptr<const RoaringBitmap> deleted = nullptr;  ///< Rows to leave out.
  std::shared_ptr<const RoaringBitmap> only = nullptr;     ///< If set, every other row is left out.
  int64_t number = 0;                                      ///< The value of the file number column.
  std::shared_ptr<ReadableFile> file = nullptr;            ///< If set, it is read in place of `path`.
};

/// Files are read in the order given, and a batch never holds rows of two files.
struct FileScan {
  std::shared_ptr<Storage> storage = nullptr;
  /// What `ScanOptions` refers to. Fields are found in each file by name, in any letter case, at any depth. One that a
  /// file lacks is null; one of another type is cast. What the schema leaves out is not read, so a struct with fewer
  /// fields is a nested projection.
  Schema schema = {};
  /// With column mapping: the same shape as `schema`, with the names and ids that the files use.
  std::optional<Schema> physical = std::nullopt;
  /// Find fields that have a `Field::id` by that id. A file without ids is an error.
  bool match_by_id = false;
  /// Indices of the columns that have one value in each file, as partition columns do. They are never read.
  std::vector<size_t> constant_columns = {};
  /// The next file, or none at the end. Called as the scan goes, on the thread that calls `Scan::next`.
  std::function<Result<std::optional<ScanFile>>()> next_file = nullptr;
  /// Adds two int64 columns after the others: `file_number_column`, then `row_position_column`.
  bool with_positions = false;
  /// An empty `ScanOptions::columns` means none, and not all.
  bool no_columns = false;
  /// Where the scan's counts start: `files_total`, and the files that the caller has pruned.
  ScanMetrics metrics = {};
};

/// A `next_file` for a list that is at hand.
std::function<Result<std::optional<ScanFile>>()> each_file(std::vector<ScanFile> files);

/// Binds the options, and opens no file yet.
Result<Scan> scan_files(FileScan files, const ScanOptions& options);

/// How many rows `scan_files` would give. Only the filter's columns are read, and only where statistics leave a doubt.
Result<uint64_t> count_files(FileScan files, const ScanOptions& options);

/// One Parquet file as a dataset.
Result<std::unique_ptr<Dataset>> open_parquet_dataset(const Location& location, const Resources& resources);

}  // namespace lakekit::detail
