// Keeping damaged bytes out of a target, and getting at the rows of a file that cannot be shipped as it is.
#pragma once

#include <vector>

#include "lakekit/detail/ops/sync/shipment.hpp"

namespace lakekit::detail::syncing {

/// `Errc::not_found` if the source has lost the file, and `Errc::corrupt` unless it has the size that the log says.
Status check_size(const Route& route, const delta::FileAction& file);
/// The same, and its checksums must be right too.
Status check_intact(const Route& route, const delta::FileAction& file);
/// The first of `files` whose bytes are damaged, as an error. One that is missing shows when it is copied.
Status check_undamaged(Shipment& shipment, std::span<const delta::AddFile> files, bool are_live);

/// `Errc::conflict`, so that the pass starts again, if upkeep has revised the backlog since the pass began. Ask before
/// taking a file or a commit for lost.
Status check_backlog_stands(const Route& route);

/// Tells the source's `on_health`, and keeps the event there unless the source is only to be read.
void report_to_source(const Route& route, HealthEvent event);

/// New files in the source's folder, which no commit names. They are deleted with it.
class Rewrites {
 public:
  explicit Rewrites(const Route& route) : route_(route) {}
  Rewrites(const Rewrites&) = delete;
  Rewrites& operator=(const Rewrites&) = delete;
  ~Rewrites();

  /// Adds to `out` a copy of the rows of `file` from `first_row` on, in the columns of `table`. Returns how many of
  /// them are left out because their row group is damaged.
  Result<uint64_t> add(std::shared_ptr<const delta::Definition> table, const delta::AddFile& file, uint64_t first_row,
                       std::vector<delta::AddFile>& out);

 private:
  const Route& route_;
  std::vector<std::string> paths_;
};

}  // namespace lakekit::detail::syncing
