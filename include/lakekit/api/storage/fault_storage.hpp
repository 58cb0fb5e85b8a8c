// A simulated disk that fails on request, for testing what a program leaves behind.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

namespace detail::simulation {
class SimulatedFileSystem;
}

/// What the simulated file system can do. Without either, as on some FUSE mounts, commits take a lock.
struct FaultOptions {
  bool hard_links = true;         ///< False as on FAT and exFAT.
  bool no_replace_rename = true;  ///< False as on NFS.
};

/// What a simulated disk has been asked to do since it was made.
struct FaultCounters {
  uint64_t calls = 0;          ///< System calls: open, read, write, sync, link, rename, list and so on.
  uint64_t syncs = 0;          ///< Those that sync a file or a folder.
  uint64_t bytes_read = 0;     ///< From files.
  uint64_t bytes_written = 0;  ///< To files.
  uint64_t bytes_stored = 0;   ///< In all files now.
};

/// Controls a disk in memory. Its `storage()` runs the very code that `local_storage()` runs, with only the system
/// calls simulated. Calls are counted from 0, the next one. Thread-safe; a copy controls the same disk.
class FaultStorage {
 public:
  /// An empty disk whose clock stands at 2024-01-01. It moves only by `set_time` and by `sleep`, which does not wait.
  explicit FaultStorage(const FaultOptions& options = {});

  /// The files, to hand to a table.
  std::shared_ptr<Storage> storage() const;
  /// A separate disk in the same state, unsynced writes included, with no fault pending.
  FaultStorage clone() const;
  /// The work so far.
  FaultCounters counters() const;

  /// Makes one call fail with an I/O error. With `takes_effect` it does its work first, as when a reply is lost.
  void fail_call(uint64_t index, bool takes_effect = false);
  /// Makes that call and all later ones fail, until `power_cycle` or `clear_faults`.
  void stop_at_call(uint64_t index);
  /// Makes one sync report success and do nothing. Counts syncs only.
  void ignore_sync(uint64_t index);
  /// Cancels the three above and loses nothing, like a process that is killed and started again.
  void clear_faults();
  /// Cuts the power and restores it. Each unsynced change to a folder is kept or lost on its own, and unsynced bytes
  /// are kept, cut short or zeroed, as `seed` decides. Seed 0 loses them all, and seed 1 keeps names but no bytes.
  /// A block of 4 KiB that was being written in place is left old, new, torn or garbled.
  void power_cycle(uint64_t seed);

  /// Writes that would take the files past `bytes` in all fail with `Errc::no_space`.
  void set_capacity(uint64_t bytes);
  /// Sets the clock, forwards or backwards.
  void set_time(Timestamp time);
  /// Damages a stored file, without changing its date.
  Status flip_bit(std::string_view path, uint64_t bit);
  /// Runs `hook` before each call, with the call's name (`open`, `create`, `read`, `write`, `sync`, `rename`, `link`,
  /// `remove`, `list`, `stat`, `mkdir`, `lock`) and its path, for two paths the target. The hook may use the storage,
  /// say to commit as a rival; it is not run for its own calls.
  void before_call(std::function<void(std::string_view call, std::string_view path)> hook);

 private:
  explicit FaultStorage(std::shared_ptr<detail::simulation::SimulatedFileSystem> disk);
  std::shared_ptr<detail::simulation::SimulatedFileSystem> disk_;
};

}  // namespace lakekit
