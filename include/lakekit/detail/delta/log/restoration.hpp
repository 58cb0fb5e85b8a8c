// Undoing a flipped bit in a commit. The seal tells which bit it was, so the commit comes back byte for byte.
#pragma once

#include "lakekit/api/table/health.hpp"
#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::delta {

/// Rewrites the commit and reports that, if `undo_flipped_bit` can mend it. True if it did.
Result<bool> restore_commit(const TableLocation& table, Version version, const HealthCallback& on_health);
/// The same for each commit from `first` on, or else from the newest checkpoint. True if any was restored.
bool restore_commits(const TableLocation& table, std::optional<Version> first, const HealthCallback& on_health);
/// `read_commit`, after restoring the commit if it needs that.
Result<Actions> read_restored_commit(const TableLocation& table, Version version, const HealthCallback& on_health);

}  // namespace lakekit::detail::delta
