// What history keeps of a commit.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

LAKEKIT_INLINE Result<CommitRecord> read_commit_record(const delta::TableLocation& table, Version version) {
  LAKEKIT_TRY(delta::Actions actions, delta::read_commit(table, version));
  CommitRecord record{version, delta::stated_time(actions), std::move(actions.info).value_or(delta::CommitInfo{})};
  if (record.timestamp == 0) {
    LAKEKIT_TRY(const std::optional<FileInfo> file, table.storage->stat(table.commit_path(version)));
    if (file) record.timestamp = delta::to_millis(file->modified);
  }
  return record;
}

}  // namespace lakekit::detail::snapshot
