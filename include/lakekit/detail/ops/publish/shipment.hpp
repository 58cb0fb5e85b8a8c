// One pass of `sync` to a Hudi table.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lakekit/api/ops/hudi_sync.hpp"
#include "lakekit/detail/ops/publish/group_writer.hpp"
#include "lakekit/detail/ops/publish/row_set.hpp"
#include "lakekit/detail/ops/sync/shipment.hpp"

namespace lakekit::detail::publishing {

/// Append mode is sync's own walk over the source's commits. Where that copies files, this one reads their rows.
class HudiShipment final : public syncing::Shipment {
 public:
  HudiShipment(syncing::Route route, SyncReport& totals, Target& table, const HudiSyncOptions& keeping)
      : Shipment(std::move(route), totals), table_(table), keeping_(keeping) {}

  void relocate(delta::FileAction&) const override {}
  Status copy(std::span<syncing::FileCopy> copies) override;
  Status commit(txn::Change change, syncing::Position position, uint64_t skipped_commits,
                uint64_t lost_commits) override;

  /// Makes up the whole difference to the source in one commit.
  Status mirror();

 private:
  /// The source's files in one partition.
  struct PartitionFiles {
    std::vector<delta::AddFile> removed = {};
    std::vector<delta::AddFile> added = {};
  };
  using Partitions = std::map<std::string, PartitionFiles>;
  using WriteRows = std::function<Status(GroupWriter&)>;

  Result<Shape> fitting_shape(const delta::Definition& definition) const;
  Result<RowSet> rows_of(const delta::Definition& definition, std::span<const delta::AddFile> files,
                         std::span<const delta::AddFile> other_side = {}) const;
  Status publish(const Shape& shape, syncing::Position position, const WriteRows& write_rows);
  Status report_and_clean();

  Result<bool> has_news() const;
  Result<std::optional<Snapshot>> shipped_snapshot() const;
  Result<Partitions> changed_files(const Shape& shape, const std::optional<Snapshot>& shipped);
  Result<std::vector<delta::AddFile>> files_in(const Shape& shape, const std::string& partition);
  Status mirror_partition(const Shape& shape, const Partitions::value_type& files, bool whole, GroupWriter& out);

  Target& table_;
  const HudiSyncOptions& keeping_;
  std::optional<Partitions> all_files_;  ///< Listed when a partition first has to be compared whole.
};

}  // namespace lakekit::detail::publishing
