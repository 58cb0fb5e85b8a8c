// The one place where commits are written.
#pragma once

#include <span>

#include "lakekit/table/staging.hpp"

namespace lakekit::detail::table {

/// A commit on its way into the log.
class Publisher {
 public:
  /// `new_files` are the paths of the files that `actions` bring. All arguments must outlive it.
  Publisher(const Snapshot& base, const ReadSet& reads, delta::Actions& actions, std::span<const std::string> new_files,
            Durability durability);

  /// Makes the new files durable, then takes the first free version, unless a commit before it conflicts.
  /// `known` is a version that is known to exist.
  Status run(Version known);

  /// After success, the version written.
  Version version() const { return tip_.state().version + 1; }
  /// After success, the table at that version.
  Result<Snapshot> snapshot() const;

 private:
  Storage& storage() const { return *tip_.state().location.storage; }
  Status sync_folders();
  Status prepare();
  Status stamp_time();
  Result<bool> catch_up();
  Status pass(const delta::Actions& rival);

  Snapshot tip_;
  const ReadSet& reads_;
  delta::Actions& actions_;
  std::span<const std::string> new_files_;
  Durability durability_;
  delta::Actions attempt_;
  std::string text_;
};

}  // namespace lakekit::detail::table
