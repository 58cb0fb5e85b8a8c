// Files and folders in memory that remember what has not been synced.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/storage/file_system/file_system.hpp"

namespace lakekit::detail::simulation {

struct Node;
using NodePointer = std::shared_ptr<Node>;

/// One unsynced, atomic change to a folder. A rename within the folder does both things at once.
struct FolderChange {
  std::string removed = {};
  std::string added = {};
  NodePointer node = nullptr;
};

struct Node {
  bool is_folder = false;
  Timestamp modified = {};

  std::string bytes = {};
  size_t synced_size = 0;  ///< What lies beyond it is not safe.
  /// By offset, the synced content of each block that was written in place since.
  std::map<size_t, std::string> overwritten = {};
  unsigned names = 0;  ///< In the live tree.

  std::map<std::string, NodePointer, std::less<>> entries = {};
  /// Since the last sync, oldest first, each with what it displaced, so that they can be undone.
  struct Unsynced {
    FolderChange change;
    NodePointer was_at_removed;
    NodePointer was_at_added;
  };
  std::vector<Unsynced> unsynced = {};
  bool locked = false;
};

/// Relative and absolute paths start at the same root. Not thread-safe.
class Tree {
 public:
  /// With `durable`, everything counts as synced at once, so that nothing removed is kept.
  explicit Tree(bool durable);
  Tree deep_copy() const;

  Errno find(std::string_view path, NodePointer& out) const;
  /// Gives `node` the name `path`, which must be free.
  Errno add(std::string_view path, const NodePointer& node);
  Errno move(std::string_view from, std::string_view to, MoveMode mode);
  Errno remove(std::string_view path);
  /// `offset` is at most the file's length.
  void write(Node& file, size_t offset, Bytes bytes);
  /// It lasts at once.
  void truncate(Node& file, size_t size);
  /// Loses or damages what is not synced; see `FaultStorage::power_cycle`.
  void lose_power(uint64_t seed);

  uint64_t bytes_stored() const { return bytes_stored_; }

 private:
  /// The folder that holds, or would hold, `path`.
  Errno find_parent(std::string_view path, NodePointer& folder, std::string& name) const;
  void change(Node& folder, FolderChange change);
  void recount(Node& folder);

  NodePointer root_;
  bool durable_;
  uint64_t bytes_stored_ = 0;
};

}  // namespace lakekit::detail::simulation
