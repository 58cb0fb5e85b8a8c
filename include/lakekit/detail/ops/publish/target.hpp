// A Hudi table that the publisher writes: its timeline, and the steps of a write.
//
// Instants are named by the clock, so creating one keeps no rival out, and an object store has no locks. So writes also
// take numbered turns. A write counts from the moment that it creates the file of its turn, which holds its commit. To
// roll a write back, a publisher first takes that turn itself: the write can then never count, even if it still runs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/hudi/format/file_groups.hpp"
#include "lakekit/detail/hudi/format/settings.hpp"
#include "lakekit/detail/ops/publish/instants.hpp"
#include "lakekit/detail/ops/publish/shape.hpp"

namespace lakekit::detail::publishing {

/// The newest file of a file group.
struct BaseFile {
  std::string id = {};
  std::string path = {};  ///< In the storage.
  uint64_t size = 0;
  Version instant = 0;
};

/// A call that meets a rival at work fails with `Errc::already_exists`, which `sync` does not try again: two publishers
/// that did would roll each other back for ever.
class Target {
 public:
  explicit Target(delta::TableLocation location) : location_(std::move(location)) {}

  const delta::TableLocation& location() const { return location_; }
  /// Reads the timeline, and changes nothing. Refuses a folder that holds anything but a table of the publisher's.
  Status refresh();
  /// Null before the first commit.
  const Stamp* last_commit() const;
  /// The last commit or, before there is one, an unfinished write. Null if there is neither.
  const Stamp* owner() const;
  /// True for a table that was created without a key. It stays so, even if its source gets one.
  bool generates_keys() const { return settings_ && settings_->key.empty(); }
  /// Refuses a source that the table cannot follow.
  Status check_fits(const Shape& shape) const;

  /// Takes the lock where there are locks, and then finishes or rolls back what an earlier run has left.
  Status recover();

  /// The live file groups of a partition.
  Result<std::vector<BaseFile>> base_files(const std::string& partition) const;
  Result<std::vector<std::string>> partitions() const;

  /// Starts a write, in a table that is created if it is missing. Fills in the instant, the turn and the writer.
  Result<Stamp> begin(const Shape& shape, Stamp write);
  /// Fails if anybody else has added to the timeline since `refresh`, or has rolled back `write`, which may be null.
  Status check_alone(const Stamp* write);
  /// Makes the folder of a partition known to Hudi.
  Status add_partition(const std::string& partition, const Stamp& write) const;
  /// Announces a file before it is made. Hudi, if it takes over, rolls back only the files that have such a marker.
  Status add_marker(const hudi::WrittenFile& file, const Stamp& write) const;
  /// Completes the write, whose files are closed. After a failure, the write is rolled back or left to `recover`.
  Status commit(const Stamp& write, const Shape& shape, std::vector<hudi::WrittenFile> files);
  /// Removes all traces of a write that can no longer take its turn.
  Status roll_back(const Stamp& write) const;

  /// Removes the commits beyond the newest `keep`, once there are half as many again, and the files that only they
  /// need.
  Status clean(size_t keep);

 private:
  Storage& storage() const { return *location_.storage; }
  std::string timeline_file(Version instant, std::string_view suffix) const;
  std::string turn_file(int64_t turn) const;
  Error rival() const;
  Error taken_over(std::string_view how) const;

  Status read_settings();
  Status read_instant(hudi::Instant& instant, std::map<Version, Stamp>& stamps);
  Status lock();
  Status remove_temporaries(const std::string& folder) const;
  Status remove_markers(Version instant) const;
  Result<bool> finish_decided_writes();
  Status roll_back_unfinished();
  Status put_instant(const std::string& path, std::string_view content) const;
  Version next_instant() const;

  std::vector<Version> commit_times() const;
  Status remove_files(const std::vector<std::string>& paths) const;
  Status start_cleaning(Version earliest_kept, const hudi::FileGroups& groups);
  Status finish_cleaning(const hudi::FileGroups& groups);
  Status shorten_timeline();

  delta::TableLocation location_;
  std::unique_ptr<OwnedFile> lock_;
  std::optional<hudi::Settings> settings_;  ///< Null while there is no table.
  hudi::Timeline timeline_;
  std::map<Version, Stamp> stamps_;  ///< Of the writes on the timeline.
  Version earliest_kept_ = 0;        ///< By the last cleaning.
  int64_t next_turn_ = 0;
  Version newest_instant_ = 0;  ///< Also of the writes that were rolled back.
};

inline constexpr std::string_view turns_folder = ".hoodie/.aux/lakekit";
inline constexpr std::string_view markers_folder = ".hoodie/.temp";

}  // namespace lakekit::detail::publishing
