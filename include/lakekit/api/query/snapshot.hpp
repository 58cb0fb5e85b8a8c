// One version of a Delta table.
#pragma once

#include <memory>

#include "lakekit/scan/dataset.hpp"

namespace lakekit {
namespace detail::delta {
struct SnapshotState;
}

/// A table at one version. It never changes, is cheap to copy, and may be used from several threads.
class Snapshot final : public Dataset {
 public:
  /// For the library's own use; `Table::snapshot` gives one.
  explicit Snapshot(std::shared_ptr<const detail::delta::SnapshotState> state) : state_(std::move(state)) {}

  const Schema& schema() const override;
  Version version() const override;
  std::vector<std::string> partition_columns() const override;
  Properties properties() const override;
  Result<std::vector<DataFile>> files() const override;
  Result<DatasetTotals> totals() const override;
  Result<std::vector<HistoryEntry>> history() const override;
  std::map<std::string, int64_t> transactions() const override;
  Properties details() const override;

  /// Options that set no memory or threads get the table's.
  Result<Scan> scan(const ScanOptions& options = {}) const override;
  Result<uint64_t> count(const ScanOptions& options = {}) const override;

  /// For the library's own use; see log/state.hpp.
  const detail::delta::SnapshotState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::delta::SnapshotState> state_;
};

}  // namespace lakekit
