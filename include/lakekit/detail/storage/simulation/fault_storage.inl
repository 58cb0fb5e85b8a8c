// A simulated disk that fails on request.
#pragma once

#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/storage/simulation/simulated_file_system.hpp"

namespace lakekit {

LAKEKIT_INLINE FaultStorage::FaultStorage(std::shared_ptr<detail::simulation::SimulatedFileSystem> disk)
    : disk_(std::move(disk)) {}

LAKEKIT_INLINE FaultStorage::FaultStorage(const FaultOptions& options)
    : disk_(std::make_shared<detail::simulation::SimulatedFileSystem>(detail::simulation::Disk{
          .tree = detail::simulation::Tree(false),
          .options = options,
          .clock = Date(std::chrono::year(2024) / 1 / 1),
      })) {}

LAKEKIT_INLINE std::shared_ptr<Storage> FaultStorage::storage() const {
  return detail::storage_on(disk_);
}

LAKEKIT_INLINE FaultStorage FaultStorage::clone() const {
  using namespace detail::simulation;
  return FaultStorage(std::make_shared<SimulatedFileSystem>(disk_->with_disk([](Disk& disk) {
    return Disk{.tree = disk.tree.deep_copy(), .options = disk.options, .clock = disk.clock, .capacity = disk.capacity};
  })));
}

LAKEKIT_INLINE FaultCounters FaultStorage::counters() const {
  return disk_->with_disk([](auto& disk) {
    disk.counters.bytes_stored = disk.tree.bytes_stored();
    return disk.counters;
  });
}

LAKEKIT_INLINE void FaultStorage::fail_call(uint64_t index, bool takes_effect) {
  disk_->with_disk([&](auto& disk) {
    disk.faults.failing_call = disk.counters.calls + index;
    disk.faults.failing_call_takes_effect = takes_effect;
  });
}

LAKEKIT_INLINE void FaultStorage::stop_at_call(uint64_t index) {
  disk_->with_disk([&](auto& disk) { disk.faults.stop_call = disk.counters.calls + index; });
}

LAKEKIT_INLINE void FaultStorage::ignore_sync(uint64_t index) {
  disk_->with_disk([&](auto& disk) { disk.faults.ignored_sync = disk.counters.syncs + index; });
}

LAKEKIT_INLINE void FaultStorage::clear_faults() {
  disk_->with_disk([](auto& disk) { disk.faults = {}; });
}

LAKEKIT_INLINE void FaultStorage::power_cycle(uint64_t seed) {
  disk_->with_disk([&](auto& disk) {
    disk.tree.lose_power(seed);
    disk.faults = {};
    ++disk.power_cycles;
  });
}

LAKEKIT_INLINE void FaultStorage::set_capacity(uint64_t bytes) {
  disk_->with_disk([&](auto& disk) { disk.capacity = bytes; });
}

LAKEKIT_INLINE void FaultStorage::set_time(Timestamp time) {
  disk_->with_disk([&](auto& disk) { disk.clock = time; });
}

LAKEKIT_INLINE Status FaultStorage::flip_bit(std::string_view path, uint64_t bit) {
  return disk_->with_disk([&](auto& disk) -> Status {
    detail::simulation::NodePointer file;
    if (const detail::Errno code = disk.tree.find(path, file)) return detail::system_error(code, "open", path);
    if (bit / 8 >= file->bytes.size()) return detail::fail(Errc::invalid_argument, path, ": it has no bit ", bit);
    file->bytes[static_cast<size_t>(bit / 8)] ^= static_cast<char>(1 << bit % 8);
    return {};
  });
}

LAKEKIT_INLINE void FaultStorage::before_call(std::function<void(std::string_view, std::string_view)> hook) {
  disk_->with_disk([&](auto& disk) { disk.hook = hook ? std::make_shared<decltype(hook)>(std::move(hook)) : nullptr; });
}

}  // namespace lakekit
