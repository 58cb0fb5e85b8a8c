// Turning a list of files into the row groups that have to be read.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lakekit/detail/parquet/read/plan/skipping.hpp"

namespace lakekit::detail::pq_read {

/// The next file, or none at the end.
using InputSource = std::function<Result<std::optional<Input>>()>;

/// The rows of one row group that may match.
struct Unit {
  std::shared_ptr<const BoundFile> bound = nullptr;
  size_t group = 0;
  uint64_t first_row = 0;             ///< The group's position in its file.
  std::vector<RowRange> ranges = {};  ///< Never empty.
  bool filtered = false;              ///< False if every row is known to match.
  size_t batch_rows = 0;
  uint64_t batch_bytes = 0;    ///< An estimate.
  uint64_t working_bytes = 0;  ///< An estimate of the pages and dictionaries held at one time.

  /// True if the rows of a batch need not be neighbours in the file.
  bool has_gaps() const { return filtered || bound->deleted || bound->only; }
};

class Planner {
 public:
  Planner(const Plan& plan, InputSource inputs)
      : plan_(plan), inputs_(std::move(inputs)), equality_sets_(plan.filter.equality_sets()) {}

  /// Opens files as it needs them. None at the end.
  Result<std::optional<Unit>> next(ScanMetrics& metrics);

 private:
  Result<bool> open_next_file(ScanMetrics& metrics);
  Result<bool> choose_rows(Unit& unit, ScanMetrics& metrics) const;
  void estimate_sizes(Unit& unit) const;

  const Plan& plan_;
  InputSource inputs_;
  std::vector<EqualitySet> equality_sets_;
  std::shared_ptr<const BoundFile> bound_;
  std::vector<size_t> leaves_;
  GroupVerdicts verdicts_;
  size_t next_group_ = 0;
  uint64_t next_row_ = 0;
};

}  // namespace lakekit::detail::pq_read
