// Putting restored commits back in the log.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/restoration.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Result<bool> restore_commit(const TableLocation& table, Version version,
                                           const HealthCallback& on_health) {
  const std::string path = table.commit_path(version);
  LAKEKIT_TRY(const Buffer bytes, table.storage->read(path));
  std::string text(bytes.text());
  if (!undo_flipped_bit(text)) return false;
  LAKEKIT_CHECK(table.storage->replace(path, as_bytes(text), Durability::full));
  report_health(table, on_health,
                {.kind = HealthKind::damage, .path = path, .message = "a flipped bit was put right; nothing is lost"});
  return true;
}

LAKEKIT_INLINE bool restore_commits(const TableLocation& table, std::optional<Version> first,
                                    const HealthCallback& on_health) {
  const Result<LogListing> listing = list_log(table, first ? *first : read_checkpoint_hint(table).version);
  if (!listing) return false;
  bool any = false;
  for (const Version version : listing->commits) {
    const Result<bool> restored = restore_commit(table, version, on_health);
    any = any || (restored && *restored);
  }
  return any;
}

LAKEKIT_INLINE Result<Actions> read_restored_commit(const TableLocation& table, Version version,
                                                    const HealthCallback& on_health) {
  Result<Actions> actions = read_commit(table, version);
  if (actions || actions.error().code() != Errc::corrupt) return actions;
  LAKEKIT_CHECK(restore_commit(table, version, on_health));
  return read_commit(table, version);
}

}  // namespace lakekit::detail::delta
