// Where a change cursor gets its commits from.
#pragma once

#include "lakekit/api/ops/changes.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"

namespace lakekit::detail::changes {

/// Walks a table's commits. A subclass reads one format.
class ChangeFeed {
 public:
  ChangeFeed(dataset::FoundDataset table, ChangeOptions options)
      : table_(std::move(table)), options_(std::move(options)) {}
  virtual ~ChangeFeed() = default;

  /// Sets `schema_`, `position_` and `newest_`.
  virtual Status open() = 0;

  const Schema& schema() const { return schema_; }
  Version position() const { return position_; }
  Result<const Batch*> next();

 protected:
  /// Looks for new commits, and sets `newest_`.
  virtual Status refresh() = 0;
  /// Sets `rows_` to the changes from `position_` on, and returns the last version that they cover.
  virtual Result<Version> read_next() = 0;

  Error schema_changed(Version version) const;

  const dataset::FoundDataset table_;
  const ChangeOptions options_;
  Schema schema_;
  Version position_ = 0;
  Version newest_ = -1;
  std::unique_ptr<BatchSource> rows_;

 private:
  Result<const Batch*> next_rows();
  Result<const Batch*> wait();

  Version last_in_rows_ = -1;
  bool caught_up_ = false;
  Batch nothing_yet_;
};

std::unique_ptr<ChangeFeed> delta_feed(dataset::FoundDataset table, const ChangeOptions& options);
std::unique_ptr<ChangeFeed> hudi_feed(dataset::FoundDataset table, const ChangeOptions& options);

}  // namespace lakekit::detail::changes
