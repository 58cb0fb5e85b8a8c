// One version of a Delta table.
#pragma once

#include <cstdint>
#include <memory>

#include "lakekit/api/query/dataset.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {
namespace detail::snapshot {
struct SnapshotState;
}

/// A table at one version. It never changes, is cheap to copy, and may be used from several threads.
class Snapshot final : public Dataset {
 public:
  /// For the library's own use; `Table::snapshot` gives one.
  explicit Snapshot(std::shared_ptr<const detail::snapshot::SnapshotState> state) : state_(std::move(state)) {}

  const Schema& schema() const override;
  Version version() const override;
  std::vector<std::string> partition_columns() const override;
  Properties properties() const override;
  Result<std::vector<DataFile>> files() const override;
  Result<DatasetTotals> totals() const override;
  Result<std::vector<HistoryEntry>> history() const override;
  std::map<std::string, int64_t> transactions() const override;
  Properties details() const override;
  const Snapshot* as_snapshot() const override { return this; }

  /// Options that set no memory or threads get the table's.
  Result<Scan> scan(const ScanOptions& options = {}) const override;
  Result<uint64_t> count(const ScanOptions& options = {}) const override;

  /// For the library's own use; see log/state.hpp.
  const detail::snapshot::SnapshotState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::snapshot::SnapshotState> state_;
};

/// How `write_index` writes. It has the snapshot's resources.
struct IndexOptions {
  Durability durability = Durability::full;  ///< An index that a power cut tore is ignored, so `none` risks only speed.
};

/// What `_lakekit/` holds after `write_index`.
struct IndexReport {
  Version version = 0;         ///< The version that was indexed.
  uint64_t files = 0;          ///< Data files in the statistics index.
  uint64_t index_bytes = 0;    ///< Its size.
  uint64_t commits = 0;        ///< Commits in the history pack.
  uint64_t history_bytes = 0;  ///< Its size.
};

/// Writes the statistics index and the history pack of `snapshot` to the table's `_lakekit/` folder. From then on they
/// are used without being asked for, and each checkpoint brings them up to date; deleting the folder ends that.
/// Makes no commit, and is safe beside other readers and writers.
Result<IndexReport> write_index(const Snapshot& snapshot, const IndexOptions& options = {});

}  // namespace lakekit
