// The live files of a snapshot: columns in immutable chunks, which versions share.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/delta/log/version_checksum.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/snapshot/files/statistics_reader.hpp"

namespace lakekit::detail::snapshot {

/// The most files that a chunk should hold.
inline constexpr size_t chunk_files = 8192;

/// The checkpoint's `add` struct; `AddField` gives the positions of its fields.
const Type& add_type();
struct AddField {
  enum : size_t {
    path,
    partition_values,
    size,
    modification_time,
    data_change,
    stats,
    tags,
    deletion_vector,
    base_row_id,
    default_row_commit_version,
    clustering_provider,
  };
};

/// A column of `add_type()`, and one row of it.
Result<Column> adds_to_column(std::span<const delta::AddFile> adds);
delta::AddFile add_at(const Column& adds, size_t row);

void append_add(ColumnBuilder& adds, const delta::AddFile& add);
std::optional<delta::DeletionVector> vector_at(const Column& adds, size_t row);
/// One partition column's values, from `AddField::partition_values`.
Result<Column> parse_partition_column(const Column& maps, const Field& field);

/// Counts a row of a column of `add_type()`; with a `sign` of -1, takes it out again.
void count_file(delta::FileTotals& totals, const Column& adds, size_t row, int sign = 1);

/// Some files, never changed. Thread-safe. An index overrides the calls that it can answer without `adds`.
class FileChunk {
 public:
  virtual ~FileChunk() = default;

  /// Of all rows; `files` is their number.
  virtual delta::FileTotals totals() const = 0;
  /// The given rows, which ascend, as a column of `add_type()`.
  virtual Result<Column> adds(std::span<const uint32_t> rows) const = 0;
  /// Every row.
  virtual Result<Column> all_adds() const = 0;

  /// `AddField::path` of every row. Asked for when later commits may replace or remove files.
  virtual Result<Column> paths() const;
  /// One `AddField` of every row. Of `stats`, only the plain values at the top level are sure to be there.
  virtual Result<Column> brief_field(size_t field) const;
  /// `numRecords`, as int64; null where unknown.
  virtual Result<Column> record_counts() const;
  /// As `parse_statistics` gives them.
  virtual Result<ColumnStatistics> statistics(const delta::StatisticsLeaf& leaf) const;
  /// The values of the partition column with this physical name and type.
  virtual Result<Column> partition_values(const Field& field) const;
  /// False if the chunk can tell cheaply that no row of it matches.
  virtual Result<bool> may_match(const delta::Definition& /*table*/, const BoundExpr& /*filter*/) const { return true; }

 private:
  friend class FileList;
  struct PathTable;
  Result<const PathTable*> path_table() const;

  mutable Mutex mutex_;
  mutable std::shared_ptr<const PathTable> path_table_;
};

/// The chunk for a column of `add_type()` without null rows. The statistics, which are most of its bytes, are held
/// compressed if memory is short.
std::shared_ptr<const FileChunk> make_chunk(Column adds);

/// Cheap to copy. Files keep the order in which they were added.
class FileList {
 public:
  struct Segment {
    std::shared_ptr<const FileChunk> chunk = nullptr;
    Buffer dead = {};  ///< A set bit is a file that was removed since. Empty if there is none.
    delta::FileTotals live = {};

    bool is_live(size_t row) const { return dead.empty() || !get_bit(dead.data(), row); }
    std::vector<uint32_t> live_rows() const;
    /// The live rows, as a column of `add_type()`.
    Result<Column> live_adds() const;
  };

  std::span<const Segment> segments() const { return segments_; }
  delta::FileTotals totals() const;
  /// Calls `visit` for each live file, until it fails.
  Status for_each(const std::function<Status(const delta::AddFile&)>& visit) const;

  /// Adds files that the list does not hold.
  void append(std::shared_ptr<const FileChunk> chunk);
  /// Applies commits, oldest first.
  Status apply(std::span<const delta::Actions* const> commits);

 private:
  class Changes;
  static Status retire(Segment& segment, const Changes& changes);
  Status merge(size_t first, size_t count);
  Status merge_tail();

  std::vector<Segment> segments_;
};

}  // namespace lakekit::detail::snapshot
