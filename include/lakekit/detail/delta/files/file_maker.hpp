// Making one data file of a table after another: their names, columns and `add` actions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/log/location.hpp"
#include "lakekit/log/statistics.hpp"
#include "lakekit/parquet/write/file_writer.hpp"
#include "lakekit/table/files/data_writer.hpp"

namespace lakekit::detail::files {

/// A data file that takes rows. Dropping it discards the file.
struct OpenFile {
  std::string relative_path = {};
  std::unique_ptr<WritableFile> file = nullptr;
  std::unique_ptr<pq_write::FileWriter> writer = nullptr;
};

class FileMaker {
 public:
  /// A row group holds at most `row_group_bytes`.
  FileMaker(const Snapshot& table, const DataWriterOptions& options, size_t row_group_bytes);
  FileMaker(const FileMaker&) = delete;
  FileMaker& operator=(const FileMaker&) = delete;
  /// Removes the files that were not handed over.
  ~FileMaker();

  /// The columns of `rows` that files hold.
  Batch stored_columns(const Batch& rows) const;
  /// Adds stored columns to `open`, starting a file if there is none, and closing each one that is full.
  Status write(const Batch& stored, const delta::StringMap& partition, OpenFile& open);
  /// Ends the file, if there is one.
  Status close(const delta::StringMap& partition, OpenFile& open);
  /// The closed files, which are the caller's from now on.
  std::vector<delta::AddFile> hand_over();

 private:
  void choose_columns();
  Result<OpenFile> start(const delta::StringMap& partition);
  std::string statistics_of(const ParquetFileSummary& summary) const;

  const delta::TableLocation location_;
  const std::shared_ptr<const delta::TableDefinition> table_;
  const DataWriterOptions options_;
  const uint64_t target_size_;
  const std::shared_ptr<pq_write::Workers> workers_;
  std::vector<size_t> stored_fields_;
  Schema file_schema_;
  ParquetWriteOptions parquet_;
  std::vector<delta::StatisticsLeaf> statistics_leaves_;
  std::vector<delta::AddFile> closed_;
  std::vector<std::string> owned_paths_;
};

}  // namespace lakekit::detail::files
