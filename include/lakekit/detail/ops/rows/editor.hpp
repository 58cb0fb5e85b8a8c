// Turning "these rows go, those come" into files and actions, for either table type, with the change feed.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/patches.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::rows {

using txn::Staging;

/// The names of the columns, as `ScanOptions::columns` takes them.
std::vector<std::string> names_of(const Schema& schema);

/// Where a row of a scan with positions is stored.
struct Positions {
  const int64_t* files;
  const int64_t* rows;

  explicit Positions(const Batch& batch)
      : files(batch.columns[batch.columns.size() - 2].values.as<int64_t>()),
        rows(batch.columns.back().values.as<int64_t>()) {}

  size_t file(size_t row) const { return static_cast<size_t>(files[row]); }
  uint64_t position(size_t row) const { return static_cast<uint64_t>(rows[row]); }
  Origin origin(size_t row) const { return {static_cast<uint32_t>(files[row]), position(row)}; }
};

/// One operation's changes to some files, which are known by their position in the list.
class Editor {
 public:
  static Result<Editor> open(Staging& staging, std::vector<snapshot::MatchedFile> files,
                             std::optional<Compression> compression = std::nullopt);

  const delta::Definition& definition() const { return *table_; }
  size_t file_count() const { return files_.size(); }
  /// True if `replace` puts new rows in the places of those they replace, which needs their origins.
  bool rewrites() const { return !table_->settings.merge_on_read; }

  /// From now on rows are counted, and no file is written.
  void only_count() { only_counts_ = true; }

  /// Takes out, unread, the files that were matched whole.
  Status drop_matching_files();
  /// The rows of the files that are left, then their `Positions`. No `columns` means none.
  Status scan(std::vector<std::string> columns, const Expr& where, const TakeBatch& take);
  /// The same for some rows. `wanted` has an entry for each file.
  Status fetch(std::vector<std::string> columns, std::span<const RoaringBitmap> wanted, const TakeBatch& take);

  /// Takes a stored row out; `replaced` if a call of `replace` brings its successor.
  void remove(size_t file, uint64_t row, bool replaced);
  /// The same for each row of a batch that ends with `Positions`. Returns their origins.
  std::vector<Origin> remove_scanned(const Batch& scanned, bool replaced);
  /// Adds rows with new keys.
  Status insert(const Batch& rows);
  /// Adds the successors of removed rows. `origins` is empty, or has the place of each.
  Status replace(const Batch& rows, std::span<const Origin> origins);

  /// Readies `patch`, for `columns`, which ascend. False if rows cannot stay in their places when those change.
  bool start_patching(std::vector<size_t> columns);
  /// True if `patch` looks at the other columns too.
  bool needs_whole_rows() const { return feed_.has_value(); }
  /// In place of `remove` and `replace`: `rows` are the successors of a batch that `scan` gave.
  Status patch(const Batch& rows, const Batch& scanned);

  /// Writes what is left to write and stages it all.
  Result<RowCounts> finish();

 private:
  struct File {
    delta::AddFile add;
    bool all_match = false;
    bool dropped = false;
    bool opened = false;
    bool folded = false;  // rewritten with other tiny files, though the table is merge-on-read
    RoaringBitmap deleted = {};
    RoaringBitmap replaced = {};
    RoaringBitmap patched = {};  // replaced in place

    bool touched() const { return folded || !deleted.empty() || !replaced.empty(); }
  };
  /// Changes what a scan reads of a file; false skips it.
  using Choose = std::function<bool(size_t file, ScanFile& scanned)>;

  Editor(Staging& staging, std::shared_ptr<const delta::Definition> table, writing::DataWriter writer);

  Status read(size_t first, size_t end, const Choose& choose, ScanOptions options, bool with_positions,
              const TakeBatch& take);
  Result<uint64_t> stored_rows(const File& file) const;
  Result<std::shared_ptr<const RoaringBitmap>> rows_gone(const File& file, uint64_t rows) const;
  bool stays_apart(const File& file) const;
  Result<bool> shares_partition(const Batch& rows, size_t row, uint32_t file);
  Status log_change(Batch rows, const char* change_type);
  Status log_removed_rows(RoaringBitmap File::*rows, const char* change_type);
  Status close_files(delta::Actions& actions);
  Status read_patched(uint32_t file, const writing::SourceFile& source, size_t first, size_t end,
                      std::span<const size_t> columns, const writing::TakeRows& take);
  Status rewrite(uint32_t file);
  void choose_files_to_fold();
  Status rewrite_files(delta::Actions& actions);
  Status write_deletion_vectors(delta::Actions& actions);

  Staging* staging_;
  std::shared_ptr<const delta::Definition> table_;
  Reservation list_memory_;
  std::vector<File> files_;
  writing::DataWriter writer_;
  std::optional<writing::DataWriter> feed_;
  std::optional<Patches> patches_;
  std::vector<std::optional<Batch>> places_;  // each file's partition values, once asked for
  RowCounts counts_;
  bool only_counts_ = false;
};

}  // namespace lakekit::detail::rows
