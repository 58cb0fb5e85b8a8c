// Running `sync` to a target that is no Delta table.
#pragma once

#include <optional>
#include <string_view>

#include "lakekit/api/ops/sync.hpp"
#include "lakekit/detail/ops/sync/positions.hpp"

namespace lakekit::detail::syncing {

/// What one pass has learnt, also if it failed.
struct PassResult {
  std::optional<Position> reached = std::nullopt;  ///< What the target durably has.
  Version seen = -1;                               ///< The source's newest version.
};

/// The part of `sync` that depends on the target's format. `name` is the target's in the source's anchors.
class ForeignTarget {
 public:
  virtual ~ForeignTarget() = default;

  /// Brings the target up to date once.
  virtual Status pass(std::string_view name, const SyncOptions& options, SyncReport& totals, PassResult& result) = 0;
  /// Where a pass would go on from. Changes nothing.
  virtual Result<std::optional<Position>> position(std::string_view name, const SyncOptions& options) = 0;
};

/// `sync` and `sync_backlog`. Without `foreign`, the target is a Delta table.
Result<SyncReport> run_sync(Table& source, std::string_view target, const SyncOptions& options, ForeignTarget* foreign);
Result<SyncBacklog> measure_backlog(const Table& source, std::string_view target, const SyncOptions& options,
                                    ForeignTarget* foreign);

}  // namespace lakekit::detail::syncing
