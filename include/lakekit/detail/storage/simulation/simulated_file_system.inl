// System calls on a tree in memory, with faults on request.
#pragma once

#include <algorithm>
#include <cerrno>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/storage/simulation/simulated_file_system.hpp"

namespace lakekit::detail::simulation {

inline void describe(const Node& node, FileInfo& out) {
  out.size = node.bytes.size();
  out.modified = node.modified;
  out.is_folder = node.is_folder;
}

class SimulatedFileSystem::Handle final : public FileHandle {
 public:
  Handle(std::shared_ptr<SimulatedFileSystem> owner, std::string path, NodePointer node)
      : owner_(std::move(owner)),
        disk_(owner_->disk_),
        path_(std::move(path)),
        node_(std::move(node)),
        power_cycles_(disk_.power_cycles) {
    size_when_opened = node_->bytes.size();
  }

  ~Handle() override {
    if (!holds_lock_) return;
    owner_->with_disk([&](Disk&) { node_->locked &= power_cycles_ != disk_.power_cycles; });
    owner_->unlocked_.notify_all();
  }

  Errno read_at(uint64_t offset, std::span<uint8_t> out, size_t& count) override {
    return call("read", [&] {
      const auto start = static_cast<size_t>(std::min<uint64_t>(offset, node_->bytes.size()));
      count = node_->bytes.copy(reinterpret_cast<char*>(out.data()), out.size(), start);
      disk_.counters.bytes_read += count;
      return 0;
    });
  }

  Errno append(Bytes bytes) override {
    return call("write", [&] { return write(node_->bytes.size(), bytes); });
  }

  Errno write_at(uint64_t offset, Bytes bytes) override {
    return call("write",
                [&] { return offset > node_->bytes.size() ? EINVAL : write(static_cast<size_t>(offset), bytes); });
  }

  Errno truncate(uint64_t size) override {
    return call("write", [&] {
      if (size > node_->bytes.size()) return EINVAL;
      disk_.tree.truncate(*node_, static_cast<size_t>(size));
      return 0;
    });
  }

  Errno sync() override {
    return call("sync", [&] {
      if (disk_.counters.syncs++ == disk_.faults.ignored_sync) return 0;
      node_->synced_size = node_->bytes.size();
      node_->overwritten.clear();
      node_->unsynced.clear();
      return 0;
    });
  }

  Errno lock(bool wait) override {
    return call("lock", [&] {
      if (node_->locked && (!wait || !LAKEKIT_WITH_THREADS)) return EWOULDBLOCK;
      owner_->unlocked_.wait(owner_->mutex_, [&] { return !node_->locked; });
      node_->locked = holds_lock_ = true;
      return 0;
    });
  }

  Errno close() override { return 0; }

 private:
  Errno write(size_t offset, Bytes bytes) {
    const size_t in_place = std::min(bytes.size(), node_->bytes.size() - offset);
    const size_t fits = in_place + static_cast<size_t>(std::min<uint64_t>(bytes.size() - in_place, owner_->room()));
    disk_.tree.write(*node_, offset, bytes.first(fits));
    disk_.counters.bytes_written += fits;
    node_->modified = owner_->time_under_lock();
    return fits == bytes.size() ? 0 : ENOSPC;
  }

  Errno call(std::string_view name, const std::function<Errno()>& work) {
    return owner_->call(name, path_, [&] { return power_cycles_ == disk_.power_cycles ? work() : EIO; });
  }

  std::shared_ptr<SimulatedFileSystem> owner_;
  Disk& disk_;
  std::string path_;
  NodePointer node_;
  uint64_t power_cycles_;
  bool holds_lock_ = false;
};

LAKEKIT_INLINE Errno SimulatedFileSystem::call(std::string_view name, std::string_view path,
                                               const std::function<Errno()>& work) {
  UniqueLock lock(mutex_);
  if (disk_.hook && !in_hook_) {
    const auto hook = disk_.hook;
    in_hook_ = true;
    lock.unlock();
    (*hook)(name, path);
    lock.lock();
    in_hook_ = false;
  }
  const uint64_t number = disk_.counters.calls++;
  if (number >= disk_.faults.stop_call) return EIO;
  if (number != disk_.faults.failing_call) return work();
  if (disk_.faults.failing_call_takes_effect) work();
  return EIO;
}

LAKEKIT_INLINE Timestamp SimulatedFileSystem::time_under_lock() {
  return disk_.clock ? *disk_.clock : FileSystem::now();
}

LAKEKIT_INLINE uint64_t SimulatedFileSystem::room() const {
  if (disk_.capacity == UINT64_MAX) return UINT64_MAX;
  return disk_.capacity - std::min(disk_.capacity, disk_.tree.bytes_stored());
}

LAKEKIT_INLINE Errno SimulatedFileSystem::open(const std::string& path, OpenMode mode,
                                               std::unique_ptr<FileHandle>& out) {
  const bool creates = mode == OpenMode::create || mode == OpenMode::nameless;
  return call(creates ? "create" : "open", path, [&] {
    NodePointer node;
    Errno code = creates ? 0 : disk_.tree.find(path, node);
    if (creates || (mode == OpenMode::update && code == ENOENT)) {
      node = std::make_shared<Node>(Node{.modified = time_under_lock()});
      code = mode == OpenMode::nameless ? 0 : disk_.tree.add(path, node);
    }
    if (code != 0) return code;
    if (node->is_folder != (mode == OpenMode::folder)) return node->is_folder ? EISDIR : ENOTDIR;
    out = std::make_unique<Handle>(shared_from_this(), path, std::move(node));
    return 0;
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::make_folder(const std::string& path) {
  return call("mkdir", path, [&] {
    return disk_.tree.add(path, std::make_shared<Node>(Node{.is_folder = true, .modified = time_under_lock()}));
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::move(const std::string& from, const std::string& to, MoveMode mode) {
  return call(mode == MoveMode::link ? "link" : "rename", to, [&] {
    if (mode == MoveMode::link && !disk_.options.hard_links) return EPERM;
    if (mode == MoveMode::no_replace && !disk_.options.no_replace_rename) return EINVAL;
    return disk_.tree.move(from, to, mode);
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::remove(const std::string& path) {
  return call("remove", path, [&] { return disk_.tree.remove(path); });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::stat(const std::string& path, FileInfo& out) {
  return call("stat", path, [&] {
    NodePointer node;
    if (const Errno code = disk_.tree.find(path, node)) return code;
    describe(*node, out);
    return 0;
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::list(const std::string& folder, const ListOptions& options,
                                               std::vector<FileInfo>& out) {
  return call("list", folder, [&] {
    NodePointer node;
    if (const Errno code = disk_.tree.find(folder, node)) return code;
    for (auto entry = node->entries.upper_bound(options.after); entry != node->entries.end(); ++entry) {
      if (!is_wanted(options, entry->first)) break;
      out.push_back({.name = entry->first, .is_folder = entry->second->is_folder});
      if (options.details) describe(*entry->second, out.back());
    }
    return 0;
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::free_space(const std::string& folder, uint64_t& out) {
  return call("stat", folder, [&] {
    out = room();
    return 0;
  });
}

LAKEKIT_INLINE Errno SimulatedFileSystem::real_path(const std::string& path, std::string& out) {
  // With two slashes at its start, it would be a network share on Windows.
  out = normalize_path(concat('/', path.substr(std::min(path.find_first_not_of('/'), path.size()))));
  return 0;
}

LAKEKIT_INLINE Timestamp SimulatedFileSystem::now() {
  const LockGuard lock(mutex_);
  return time_under_lock();
}

LAKEKIT_INLINE void SimulatedFileSystem::sleep(Duration duration) {
  const bool simulated = with_disk([&](Disk& disk) {
    if (disk.clock) *disk.clock += std::max(duration, Duration(0));
    return disk.clock.has_value();
  });
  if (!simulated) FileSystem::sleep(duration);
}

}  // namespace lakekit::detail::simulation
