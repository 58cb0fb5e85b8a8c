// A data file of a table that is being written anew.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "lakekit/detail/parquet/read/file/file.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::writing {

/// Takes rows in the table's schema, in which a column that was not read is empty, and the position of each.
using TakeRows = std::function<Status(Batch& rows, std::span<const uint64_t> positions)>;

/// Its footer is read once, however many parts of it are.
class SourceFile {
 public:
  /// The rows that are `gone` are left out. Null: those of its deletion vector.
  static Result<SourceFile> open(const delta::TableLocation& location, const delta::Definition& table,
                                 const delta::AddFile& add, const Resources& resources,
                                 std::shared_ptr<const RoaringBitmap> gone = nullptr);

  const pq_read::File& parquet() const { return *file_; }
  size_t groups() const { return starts_.size() - 1; }
  /// The position of a row group's first row; for `groups()`, the number of rows.
  uint64_t start_of(size_t group) const { return starts_[group]; }
  uint64_t group_bytes(size_t group) const;

  bool loses_rows(size_t group) const { return gone_->count_range(starts_[group], file_->group_rows(group)) != 0; }

  /// Those of `rows` that are not gone. `columns` are positions in the table.
  Status read(RoaringBitmap rows, std::span<const size_t> columns, const TakeRows& take) const;
  /// The rows of the row groups from `first` to before `end`.
  RoaringBitmap rows_of(size_t first, size_t end) const {
    return RoaringBitmap::range(starts_[first], starts_[end] - starts_[first]);
  }

 private:
  const delta::Definition* table_ = nullptr;
  pq_read::Shape shape_;
  Resources resources_;
  std::shared_ptr<const pq_read::File> file_;
  std::vector<Value> constants_;
  std::shared_ptr<const RoaringBitmap> gone_;
  std::vector<uint64_t> starts_ = {0};
};

/// A file's partition values, spelt as lakekit writes them.
Result<delta::StringMap> partition_of(const delta::Definition& table, const delta::AddFile& file);

/// `columns`, which a scan gave, at `positions` in a batch of `schema`. Its other columns are empty.
Batch spread_columns(const Schema& schema, const Batch& columns, std::span<const size_t> positions);

/// 0, 1 and so on, for each column.
std::vector<size_t> all_columns(const Schema& schema);

}  // namespace lakekit::detail::writing
