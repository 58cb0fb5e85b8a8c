// What a table still owes to the targets of `sync`.
//
// The log says it: an append makes its files owed. Two kinds of upkeep commit revise that. One packs owed files in
// order, so that a target which has some of them lacks just the last rows of the new file. The other restates the whole
// backlog, after which the commits before it can leave the log.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/api/table/health.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::upkeep {

// In a source, beside `delta::unshipped_anchor`; the name is the target's canonical path.
inline constexpr std::string_view shipped_anchor = "lakekit:shipped:";
inline constexpr std::string_view sync_start_anchor = "lakekit:sync-start:";

/// Of a compaction: for each of its first adds, how many of its removes that file holds, in their order.
inline constexpr const char* packed_parameter = "packedInOrder";
/// Of a restatement: the last version that it covers.
inline constexpr const char* restated_parameter = "restatedThrough";
/// Followed by a target's name: what `Backlog::encode` gave.
inline constexpr std::string_view backlog_parameter = "backlog.1:";

/// True if it changes rows in a way that append mode cannot ship. What upkeep and repair take out stays in a target.
bool changes_rows(const delta::Actions& actions);
/// True if it adds new rows, and does nothing else to the table's.
bool appends_rows(const delta::Actions& actions);
/// True if it packs or restates a backlog, so that files and commits before it may be gone.
bool revises_backlog(const delta::Actions& actions);

/// Rows that one commit appended.
struct RowRun {
  Version version = 0;
  uint64_t rows = 0;
};

struct OwedFile {
  delta::AddFile add = {};
  std::vector<RowRun> runs = {};  ///< The owed rows, which are the file's last. Never empty.
  bool appended = true;           ///< False if it came with a change of rows, and so only a mirror takes it.
  std::shared_ptr<const delta::Definition> definition = nullptr;  ///< The table's, when the file was written.

  Version first() const { return runs.front().version; }
  Version last() const { return runs.back().version; }
  uint64_t rows() const;
};

/// What one target is owed, oldest first. It is charged to the memory budget.
class Backlog {
 public:
  /// The target has the source up to `shipped`.
  Backlog(delta::TableLocation source, std::string target, Version shipped)
      : source_(std::move(source)), target_(std::move(target)), shipped_(shipped) {}

  /// Owes all its files, as if its version had appended them.
  Status take_snapshot(const Snapshot& snapshot);
  Status take(Version version, const delta::Actions& actions);
  /// Notes commits, up to `version`, whose rows will never be shipped.
  void lose(Version version, uint64_t commits = 1);
  /// Forgets the files for which `settled` is true.
  void settle(const std::function<bool(const OwedFile&)>& settled);
  /// The text for `backlog_parameter`.
  std::string encode() const;

  const std::string& target() const { return target_; }
  const std::vector<OwedFile>& files() const { return files_; }
  /// The `snapshot::listed_size` of the files.
  uint64_t listed_bytes() const { return listed_bytes_; }

  std::shared_ptr<const delta::Definition> definition = nullptr;  ///< For the files that are taken from now on.
  bool has_changes = false;                                       ///< One of its commits changes rows.
  uint64_t lost_commits = 0;
  Version lost_through = -1;

 private:
  Status owe(OwedFile file);
  Status take_packed(std::string_view counts, const delta::Actions& actions);
  Status take_restated(Version through, std::string_view text);

  delta::TableLocation source_;
  std::string target_;
  Version shipped_;
  std::vector<OwedFile> files_;
  uint64_t listed_bytes_ = 0;
  Reservation memory_;
};

/// The snapshot that a target which has nothing yet begins with. `start` and `spared_from` are its anchors.
Result<Snapshot> first_snapshot(const Snapshot& source, Version start, Version spared_from);

/// The backlogs of all targets, as far as the source knows.
class Backlogs {
 public:
  /// Reads only the commits since the last call, unless a position has moved. It restores one with a flipped bit, and
  /// tells `on_health`.
  Status update(const Snapshot& source, const HealthCallback& on_health = nullptr);

  std::vector<Backlog> targets;

 private:
  Status start(const Snapshot& source);

  std::string positions_;        // the table and the anchors that `targets` started from
  std::vector<Version> firsts_;  // the first commit of each
  Version version_ = -1;
};

}  // namespace lakekit::detail::upkeep
