// Bringing one partition of a mirror up to date, by rewriting only the file groups whose rows have changed.
#pragma once

#include <string>

#include "lakekit/detail/ops/publish/group_writer.hpp"
#include "lakekit/detail/ops/publish/row_set.hpp"

namespace lakekit::detail::publishing {

/// The source rewrites whole files, so most of the rows that it removes are among those that it adds.
class PartitionMirror {
 public:
  /// Scratch space is taken on the disk of `spill`.
  PartitionMirror(const Target& target, const Shape& shape, std::string partition, delta::TableLocation spill)
      : target_(target), shape_(shape), partition_(std::move(partition)), spill_(std::move(spill)) {}

  /// Plans from the rows of the files that the source has removed and added since the last shipment. False if the
  /// removed ones are no longer in the source, or are not what the target has.
  Result<bool> plan_changes(RowSet removed, RowSet added);
  /// Plans from all the source's rows in the partition, for which all the target's are read.
  Status plan_whole(RowSet wanted);
  Status write(GroupWriter& out);

 private:
  Result<RowSet> stored_rows(const RowSet& like);
  Result<bool> find_in_target(RowSet gone);
  Result<Buffer> choose_groups();

  const Target& target_;
  const Shape& shape_;
  const std::string partition_;
  const delta::TableLocation spill_;
  std::vector<BaseFile> groups_;  ///< `ScanFile::number` is a position here.
  RowSet dropped_;                ///< Of the target: rows that are deleted or updated.
  RowSet fresh_;                  ///< Of the source: rows that are inserted or updated.
};

}  // namespace lakekit::detail::publishing
