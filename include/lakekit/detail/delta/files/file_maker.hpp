// Making one data file of a table after another: their names, columns and `add` actions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/delta/log/head.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/parquet/write/file_writer.hpp"

namespace lakekit::detail::delta {

/// How a table's files are written.
struct FileOptions {
  std::optional<Compression> compression = std::nullopt;  ///< Default: the table's, else zstd.
  uint64_t target_file_size = 0;  ///< A file ends at about this size. 0: the table's, else 256 MiB.
  bool data_change = true;        ///< Copied into the actions.
  /// Files go under `_change_data/` and get no statistics. Batches end with one more column, the string `_change_type`.
  bool change_data = false;
  Durability durability = Durability::full;
  Resources resources = {};
  size_t row_group_bytes = SIZE_MAX;  ///< At most.
};

/// The tag of a file that was written under a doubtful clock, so that the times in its rows may be false. Its value is
/// the time of the last commit, in milliseconds, which the clock was behind; or 0 once the file has been dated anew.
inline constexpr std::string_view clock_tag = "lakekit.clock";

/// `given`, or if that is 0 the table's target, or else the default.
uint64_t target_file_size(const Definition& table, uint64_t given);

/// The table's codec. One that this build cannot write counts as none chosen: any codec makes a valid table.
Compression compression_of(const Definition& table);

/// A data file that takes rows. Dropping it discards the file.
struct OpenFile {
  std::string relative_path = {};
  std::unique_ptr<WritableFile> file = nullptr;
  std::unique_ptr<pq_write::FileWriter> writer = nullptr;
};

class FileMaker {
 public:
  /// A row group holds at most `row_group_bytes`.
  FileMaker(const LogHead& table, const FileOptions& options, size_t row_group_bytes);
  FileMaker(const FileMaker&) = delete;
  FileMaker& operator=(const FileMaker&) = delete;
  /// Removes the files that were not handed over.
  ~FileMaker();

  /// The columns of `rows` that files hold.
  Batch stored_columns(const Batch& rows) const;
  /// Adds stored columns to `open`, starting a file if there is none, and closing each one that is full.
  Status write(const Batch& stored, const StringMap& partition, OpenFile& open);
  /// Ends the file, if there is one.
  Status close(const StringMap& partition, OpenFile& open);
  /// The closed files, which are the caller's from now on.
  std::vector<AddFile> hand_over();

  /// For a caller that fills a file itself: the two ends of `write` and `close`, and how they write.
  Result<OpenFile> start(const StringMap& partition);
  Status record(const StringMap& partition, const OpenFile& finished, const ParquetFileSummary& summary);
  const Schema& file_schema() const { return file_schema_; }
  /// The position in the table of each column of that schema.
  std::span<const size_t> stored_fields() const { return stored_fields_; }
  const ParquetWriteOptions& parquet_options() const { return parquet_; }
  const std::shared_ptr<pq_write::Workers>& workers() const { return workers_; }
  uint64_t target_size() const { return target_size_; }

 private:
  void choose_columns();
  std::string statistics_of(const ParquetFileSummary& summary) const;

  const TableLocation location_;
  const std::shared_ptr<const Definition> table_;
  const FileOptions options_;
  const uint64_t target_size_;
  const int64_t last_commit_time_;
  const std::shared_ptr<pq_write::Workers> workers_;
  std::vector<size_t> stored_fields_;
  Schema file_schema_;
  Status refusal_;  // why no file can be started
  ParquetWriteOptions parquet_;
  std::vector<StatisticsLeaf> statistics_leaves_;
  std::vector<AddFile> closed_;
  std::vector<std::string> owned_paths_;
};

}  // namespace lakekit::detail::delta
