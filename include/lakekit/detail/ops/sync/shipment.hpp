// One pass of `sync`: what both modes share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/ops/sync.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/sync/copier.hpp"
#include "lakekit/detail/ops/sync/positions.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::syncing {

/// Every commit that `sync` makes in a target names its source under this parameter.
inline constexpr const char* source_parameter = "syncSource";

/// The two tables as one pass finds them.
struct Route {
  const SyncOptions& options;
  Snapshot source;
  SourceRecord record;
  Table target_table;
  Snapshot target;  ///< At version -1 if there is no table yet.

  const delta::TableLocation& from() const { return source.state().location; }
  const delta::TableLocation& to() const { return target.state().location; }
  const std::string& source_id() const { return source.state().definition->metadata.id; }
  /// The source's name in the target's anchors.
  std::string source_name() const {
    return options.name.empty() ? source_id() : concat(source_id(), '/', options.name);
  }

  /// Where to go on from, or null to begin with a whole snapshot. Refuses tables that have parted ways.
  Result<std::optional<Position>> resume_point() const;
};

/// A target of another format overrides the virtual calls, and leaves `target` at version -1.
class Shipment : public Route {
 public:
  Shipment(Route route, SyncReport& totals) : Route(std::move(route)), totals(totals) {}
  virtual ~Shipment() = default;

  /// Charges for shipping files whose `table::listed_size` is `bytes`, until the next commit is made.
  Status charge(uint64_t bytes);
  /// Points `file` at its place in the target, which depends only on the source table and the file's path there.
  virtual void relocate(delta::FileAction& file) const;
  /// Relocates `file`, and adds the copy that puts it there.
  Status plan_copy(delta::FileAction& file, std::vector<FileCopy>& copies) const;
  /// Adds the copies of the files that hold deletion vectors.
  Status plan_vector_copies(std::span<const delta::AddFile> adds, std::vector<FileCopy>& copies) const;
  virtual Status copy(std::span<FileCopy> copies);
  /// Commits `change` to the target, with the anchors that say that it now has the source up to `position`.
  virtual Status commit(txn::Change change, Position position, uint64_t skipped_commits = 0, uint64_t lost_commits = 0);
  /// The source's metadata as the target is to have it: under its own id, and with its own housekeeping.
  delta::Metadata adopted(delta::Metadata metadata) const;

  SyncReport& totals;
  std::optional<Position> reached = std::nullopt;  ///< What the target is known to have.

 protected:
  Reservation memory_;
};

/// False if the source's history is not the one of which a target has `received` a part.
Result<bool> has_history(const Route& route, Position received);

/// True if nothing in the commit concerns a target, as when it only moves a sync position.
bool is_bookkeeping(const delta::Actions& actions);
/// True for a property that says how one copy is kept. What suits a small device would harm a lake.
bool is_per_table(const Properties::value_type& property);
/// True for a `txn` that a mirror takes over.
bool is_mirrored(const delta::SetTransaction& transaction);
/// The first of `copies` whose file the source has lost, as an error.
Status check_none_missing(std::span<const FileCopy> copies);

/// Refuses a source that append mode can never ship.
Status check_appendable(const Snapshot& source, const SyncOptions& options);
/// The snapshot that append mode begins with.
Result<Snapshot> first_snapshot(const Snapshot& source, const SourceRecord& record);
Status ship_appends(Shipment& shipment);

/// Refuses a mirror that somebody else has changed.
Status check_mirror(const Route& route);
Status ship_mirror(Shipment& shipment);

}  // namespace lakekit::detail::syncing
