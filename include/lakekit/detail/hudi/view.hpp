// One opened state of a table, and scans of its slices.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "lakekit/api/query/hudi_snapshot.hpp"
#include "lakekit/detail/hudi/format/file_groups.hpp"
#include "lakekit/detail/hudi/format/log_file.hpp"
#include "lakekit/detail/hudi/format/settings.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"

namespace lakekit::detail::hudi {

inline constexpr std::string_view record_key_column = "_hoodie_record_key";
inline constexpr std::string_view meta_columns[] = {"_hoodie_commit_time", "_hoodie_commit_seqno", record_key_column,
                                                    "_hoodie_partition_path", "_hoodie_file_name"};

struct View {
  Location location = {};
  Resources resources = {};
  bool read_optimized = false;
  Settings settings = {};
  Timeline timeline = {};
  FileGroups groups = {};
  Version version = 0;
  Schema schema = {};
  std::vector<FileSlice> slices = {};  ///< At `version`; without logs if read-optimized.
  std::vector<size_t> partition_columns = {};
  std::map<std::string, std::vector<Value>> partition_values = {};  ///< By partition path.

  std::string path_of(const GroupFile& file) const;
};

Result<std::shared_ptr<const View>> open_view(std::string_view path, const DatasetOptions& options);

/// An error if a file of the slice is missing or of a format that we lack.
Status check_slice(const View& view, const FileSlice& slice, Version version);

/// The data and delete blocks of a slice that count at `version`, in order.
Result<std::vector<LogBlock>> visible_blocks(const View& view, const FileSlice& slice, Version version);

/// The rows of `slices` at `version`, with their logs merged in as the scan reaches them.
Result<FileScan> plan_scan(const std::shared_ptr<const View>& view, std::vector<FileSlice> slices, Version version,
                           const ScanOptions& options);

}  // namespace lakekit::detail::hudi
