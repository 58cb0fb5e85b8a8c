// Reading a row group a batch at a time: the filter's columns first, and the others only for the rows that match.
#pragma once

#include <span>
#include <vector>

#include "lakekit/detail/parquet/read/run/column_reader.hpp"

namespace lakekit::detail::pq_read {

/// Some output columns of some rows.
struct Slice {
  std::vector<Column> columns = {};
  size_t rows = 0;
  uint64_t first_row = 0;  ///< In the file, if the unit has no gaps.
  uint64_t weight = 0;     ///< Its memory, in rows of the size that the unit expects.
};

/// It serves one unit after another with the same memory, on one thread at a time. It cannot be moved.
class GroupReader {
 public:
  /// Produces every `stride`-th output of the plan from `first`. Readers that share a unit end their slices at the
  /// same rows, except that one whose rows turn out too large cuts them further.
  GroupReader(const Plan& plan, size_t first, size_t stride);
  GroupReader(GroupReader&&) = delete;

  /// `unit` must outlive the reading.
  Status open(const Unit& unit);
  /// Refills `out` with at least one row; false at the end.
  Result<bool> next(Slice& out);

  /// Its counts so far; the caller may reset them.
  ScanMetrics& metrics() { return workspace_.metrics; }
  /// The caller may exchange it between calls.
  Scratch& scratch() { return workspace_; }

 private:
  struct Source {
    size_t column = 0;
    ColumnReader reader = {};
    bool is_output = false;
    bool is_tested = false;
    std::optional<size_t> sole_output = std::nullopt;  // if it can be decoded straight into that column of a slice
    bool loaded = false;                               // into `window_`
    Column chosen = {};
  };
  struct Test {
    BoundExpr expression;
    std::vector<size_t> sources;
  };

  Status announce(bool tested, bool untested);
  bool next_window();
  Status load_window(Source& source);
  Result<size_t> select_rows();
  void describe_selection(size_t selected);
  Status read_selected(Source& source, size_t selected, Column& out);
  Status fill(size_t selected, Slice& out);
  Result<bool> read_window(Slice& out);

  const Plan& plan_;
  size_t stride_;
  Reservation memory_;
  Workspace workspace_;
  std::vector<Source> sources_;
  std::vector<std::pair<size_t, const FieldPath*>> outputs_;  // each with its source
  std::vector<Test> tests_;

  const Unit* unit_ = nullptr;
  size_t range_ = 0;
  uint64_t batch_end_ = 0;  // where the window would end if no row were too large
  size_t window_rows_ = 0;  // the most for now
  uint64_t allowed_bytes_ = 0;
  RowRange rows_;                     // the window
  int windows_until_announcing_ = 0;  // with a match; then the columns that the filter does not test are announced
  Batch window_;                      // every row of the window, for the columns that are loaded
  Buffer selection_;
  std::vector<RowRange> runs_;  // the selection, if it has few enough
  Buffer indices_;              // the selection, once a column has needed it
};

}  // namespace lakekit::detail::pq_read
