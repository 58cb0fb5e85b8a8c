// Writing the base files of one commit, one after another.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/detail/ops/publish/target.hpp"
#include "lakekit/detail/ops/sync/copier.hpp"

namespace lakekit::detail::publishing {

/// Rows have the columns of the shape, unless a call says otherwise. Dropping it discards the file that is open.
class GroupWriter {
 public:
  /// `link` gives the bandwidth, the stop flag and the resources.
  GroupWriter(Target& target, const Stamp& write, const Shape& shape, const syncing::Copier& link, uint64_t file_size);

  /// What follows belongs to this partition. Each one comes once.
  Status enter(const std::string& partition);
  /// Starts the next file of a group, which loses or updates `dropped` of its rows.
  Status rewrite(const BaseFile& group, uint64_t dropped);
  /// Adds rows of the group's previous file, with their meta columns. They keep their commit time.
  Status keep(const Batch& rows);
  /// Adds rows whose keys the group has had.
  Status update(const Batch& rows);
  /// Adds rows to the open file until it is full, and then to new groups.
  Status insert(const Batch& rows);

  Result<std::vector<hudi::WrittenFile>> finish();

 private:
  Status open(const std::string& id, std::optional<Version> previous = std::nullopt);
  Status send(Bytes bytes);
  Status add_new(const Batch& rows);
  Status add(Batch rows);
  Status close();

  Target& target_;
  const Stamp& write_;
  const Shape& shape_;
  const syncing::Copier& link_;
  const uint64_t file_size_;
  Schema stored_;
  std::string partition_;
  bool partition_is_marked_ = false;
  std::vector<hudi::WrittenFile> files_;  ///< The last is the open one.
  std::unique_ptr<WritableFile> file_;
  Timestamp opened_ = {};
  bool file_paces_itself_ = false;
  std::optional<ParquetWriter> writer_;
};

}  // namespace lakekit::detail::publishing
