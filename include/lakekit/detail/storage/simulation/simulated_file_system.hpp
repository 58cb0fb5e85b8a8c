// System calls on a tree in memory, with faults on request.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/storage/simulation/tree.hpp"

namespace lakekit::detail::simulation {

/// Faults to come, by the number that the counters will have reached.
struct Faults {
  uint64_t failing_call = UINT64_MAX;
  bool failing_call_takes_effect = false;
  uint64_t stop_call = UINT64_MAX;
  uint64_t ignored_sync = UINT64_MAX;
};

struct Disk {
  Tree tree;
  FaultOptions options = {};
  std::optional<Timestamp> clock = {};  ///< Null: the real one.
  uint64_t capacity = UINT64_MAX;
  FaultCounters counters = {};
  Faults faults = {};
  uint64_t power_cycles = 0;  ///< Handles from before the last one are dead.
  std::shared_ptr<std::function<void(std::string_view, std::string_view)>> hook = nullptr;
};

class SimulatedFileSystem final : public FileSystem, public std::enable_shared_from_this<SimulatedFileSystem> {
 public:
  explicit SimulatedFileSystem(Disk disk) : disk_(std::move(disk)) {}

  /// Runs `use` on the disk, under the lock, without counting a call.
  template <class Use>
  auto with_disk(Use use) {
    const LockGuard lock(mutex_);
    return use(disk_);
  }

  LAKEKIT_INLINE Errno open(const std::string& path, OpenMode mode, std::unique_ptr<FileHandle>& out) override;
  LAKEKIT_INLINE Errno make_folder(const std::string& path) override;
  LAKEKIT_INLINE Errno move(const std::string& from, const std::string& to, MoveMode mode) override;
  LAKEKIT_INLINE Errno remove(const std::string& path) override;
  LAKEKIT_INLINE Errno stat(const std::string& path, FileInfo& out) override;
  LAKEKIT_INLINE Errno list(const std::string& folder, const ListOptions& options, std::vector<FileInfo>& out) override;
  LAKEKIT_INLINE Errno free_space(const std::string& folder, uint64_t& out) override;
  LAKEKIT_INLINE Errno real_path(const std::string& path, std::string& out) override;
  LAKEKIT_INLINE Timestamp now() override;
  LAKEKIT_INLINE void sleep(Duration duration) override;

 private:
  class Handle;

  /// One system call: the hook, the count, any fault, and `work` under the lock.
  Errno call(std::string_view name, std::string_view path, const std::function<Errno()>& work);
  Timestamp time_under_lock();
  uint64_t room() const;

  Mutex mutex_;
  MutexCondition unlocked_;
  Disk disk_;
  bool in_hook_ = false;
};

}  // namespace lakekit::detail::simulation
