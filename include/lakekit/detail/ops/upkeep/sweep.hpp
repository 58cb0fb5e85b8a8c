// Deleting what a table no longer needs: data files, and log files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lakekit/api/ops/upkeep.hpp"
#include "lakekit/detail/ops/upkeep/backlog.hpp"

namespace lakekit::detail::upkeep {

/// A cutoff by which nothing has expired, and one by which everything has.
inline constexpr Timestamp distant_past = Timestamp(Duration(INT64_MIN / 2));
inline constexpr Timestamp distant_future = Timestamp(Duration(INT64_MAX / 2));

/// Files in a table's folder, however the log spells their paths. Letter case is ignored, as some file systems do.
class FileSet {
 public:
  explicit FileSet(delta::TableLocation table) : table_(std::move(table)) {}

  /// Adds the action's file, and that of its deletion vector.
  Status add(const delta::FileAction& file);
  /// Adds its live files, and those of its deleted keys.
  Status add_live(const Snapshot& snapshot);
  /// `relative` as a listing of the table's folder gives it.
  Result<bool> contains(std::string_view relative);
  Result<bool> contains(const delta::FileAction& file);

 private:
  Result<uint64_t> hash_of(const std::string& path);
  bool contains_hash(uint64_t hash);

  delta::TableLocation table_;
  std::map<std::string, std::string, std::less<>> real_folders_;
  std::vector<uint64_t> hashes_;
  bool sorted_ = true;
};

/// The first version that some `sync` has yet to ship; past the snapshot's if there is none.
Version first_unshipped(const Snapshot& snapshot);
/// Adds the files that savepoints need, and those that `sync` does.
Status add_savepoint_files(const Snapshot& snapshot, FileSet& files);
Status add_unshipped_files(const Backlogs& backlogs, FileSet& files);

/// The newest version; refused if the table has a writer feature that we lack.
Result<Snapshot> writable_snapshot(const Table& table);

struct SweepRule {
  Timestamp removed_before = distant_past;  ///< A file that left the table by then goes,
  Timestamp written_before = distant_past;  ///< and so does one that left it later, if it was written by then.
  Timestamp unnamed_before = distant_past;  ///< A file that the log does not name goes if it was written by then.
  bool read_old_commits = false;  ///< Look for tombstones that checkpoints have dropped, and for change files.
  const delta::Actions* pending = nullptr;  ///< About to be committed; its files stay.
  bool dry_run = false;
  bool lists_names = false;  ///< Fills in `Swept::names`.
  uint64_t expected_files = 0;
  /// If set, a file that the log does not name goes only if it is among these `Swept::suspects` of an earlier sweep. A
  /// write in flight looks old if the clock is set meanwhile.
  const std::vector<uint64_t>* suspects = nullptr;
};

/// What a sweep deleted, and what it saw.
struct Swept {
  std::vector<std::string> names = {};  ///< Relative to the table's folder.
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t disk_bytes = 0;  ///< The same in whole blocks.

  // Only from `sweep_data`.
  Version version = -1;       ///< The table's, when it began.
  uint64_t files_left = 0;    ///< In the whole folder.
  uint64_t bytes_left = 0;    ///< On the disk.
  uint64_t bytes_spared = 0;  ///< Those of them in files that were removed after `SweepRule::removed_before`.
  uint64_t block_bytes = 0;   ///< The least that a file takes; 0 if unknown.

  std::vector<uint64_t> suspects = {};  ///< The hashes of the names that `SweepRule::suspects` saved, ascending.

  void count(const FileInfo& file);
};

/// Brings `backlogs` up to date, and spares their files.
Result<Swept> sweep_data(const Table& table, Backlogs& backlogs, const SweepRule& rule);

/// Deletes, oldest first, what precedes the newest sound checkpoint that was written by `cutoff`. A savepoint among
/// the versions that go gets a checkpoint of its own, which stays.
Result<Swept> sweep_log(const Snapshot& snapshot, Timestamp cutoff, Durability durability, bool dry_run = false);

/// `write_checkpoint`, and the index if the table has one.
Result<uint64_t> checkpoint_and_index(const Snapshot& snapshot, Timestamp now, Durability durability,
                                      bool skip_vacuumed = false);

}  // namespace lakekit::detail::upkeep
