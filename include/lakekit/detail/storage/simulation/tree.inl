// Files and folders in memory that remember what has not been synced.
#pragma once

#include <algorithm>
#include <cerrno>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/storage/simulation/tree.hpp"

namespace lakekit::detail::simulation {

inline NodePointer entry_of(const Node& folder, std::string_view name) {
  const auto found = folder.entries.find(name);
  return found == folder.entries.end() ? nullptr : found->second;
}

/// A null `node` removes the name.
inline void set_entry(Node& folder, const std::string& name, NodePointer node) {
  if (name.empty()) return;
  if (node) {
    folder.entries[name] = std::move(node);
  } else {
    folder.entries.erase(name);
  }
}

inline NodePointer copy_node(const NodePointer& node, std::map<const Node*, NodePointer>& copies) {
  if (!node) return nullptr;
  NodePointer& copy = copies[node.get()];
  if (copy) return copy;
  copy = std::make_shared<Node>(*node);
  copy->locked = false;
  for (auto& entry : copy->entries) entry.second = copy_node(entry.second, copies);
  for (Node::Unsynced& record : copy->unsynced) {
    for (NodePointer* held : {&record.change.node, &record.was_at_removed, &record.was_at_added}) {
      *held = copy_node(*held, copies);
    }
  }
  return copy;
}

/// Decides, from a seed, the fate of everything that was not synced.
class PowerLoss {
 public:
  explicit PowerLoss(uint64_t seed) : seed_(seed), state_(seed) {}

  void strike(Node& node) {
    node.names = 0;
    node.locked = false;
    if (!node.is_folder) return tear(node);
    for (auto record = node.unsynced.rbegin(); record != node.unsynced.rend(); ++record) {
      set_entry(node, record->change.added, record->was_at_added);
      set_entry(node, record->change.removed, record->was_at_removed);
    }
    for (const Node::Unsynced& record : node.unsynced) {
      if (seed_ == 0 || (seed_ != 1 && below(2) == 0)) continue;
      set_entry(node, record.change.removed, nullptr);
      set_entry(node, record.change.added, record.change.node);
    }
    node.unsynced.clear();
    for (auto& entry : node.entries) strike(*entry.second);
  }

 private:
  /// A block that was being written is old, new, part of each, or noise.
  void tear_block(Node& file, size_t offset, const std::string& old) {
    const size_t fate = seed_ <= 1 ? 0 : below(4);
    const size_t kept = fate == 0 ? 0 : fate == 1 ? old.size() : below(old.size());
    for (size_t at = kept; at < old.size(); ++at) {
      file.bytes[offset + at] = fate == 3 ? static_cast<char>(below(256)) : old[at];
    }
  }

  void tear(Node& file) {
    for (const auto& [offset, old] : std::exchange(file.overwritten, {})) tear_block(file, offset, old);
    const size_t at_risk = file.bytes.size() - file.synced_size;
    if (at_risk == 0) return;
    const size_t cut = file.synced_size + (seed_ <= 1 ? 0 : below(at_risk));
    const size_t fate = seed_ <= 1 ? 0 : below(3);
    if (fate == 0) file.bytes.resize(cut);
    if (fate == 1) std::fill(file.bytes.begin() + static_cast<ptrdiff_t>(cut), file.bytes.end(), '\0');
    file.synced_size = file.bytes.size();
  }

  size_t below(size_t bound) {
    state_ = (state_ ^ (state_ >> 29)) * 6364136223846793005 + 1442695040888963407;
    return static_cast<size_t>((state_ >> 33) % bound);
  }

  uint64_t seed_;
  uint64_t state_;
};

LAKEKIT_INLINE Tree::Tree(bool durable) : root_(std::make_shared<Node>(Node{.is_folder = true})), durable_(durable) {}

LAKEKIT_INLINE Tree Tree::deep_copy() const {
  std::map<const Node*, NodePointer> copies;
  Tree copy = *this;
  copy.root_ = copy_node(root_, copies);
  return copy;
}

LAKEKIT_INLINE Errno Tree::find(std::string_view path, NodePointer& out) const {
  const std::string normal = normalize_path(path);
  out = root_;
  for (const std::string_view part : split(normal, '/')) {
    if (part.empty() || part == ".") continue;
    if (!out->is_folder) return ENOTDIR;
    out = entry_of(*out, part);
    if (!out) return ENOENT;
  }
  return 0;
}

LAKEKIT_INLINE Errno Tree::find_parent(std::string_view path, NodePointer& folder, std::string& name) const {
  const std::string normal = normalize_path(path);
  name = file_name(normal);
  if (name.empty() || name == ".") return EEXIST;
  if (const Errno code = find(parent_path(normal), folder)) return code;
  return folder->is_folder ? 0 : ENOTDIR;
}

LAKEKIT_INLINE void Tree::change(Node& folder, FolderChange change) {
  Node::Unsynced record{{}, entry_of(folder, change.removed), entry_of(folder, change.added)};
  if (change.node && change.node->names++ == 0) bytes_stored_ += change.node->bytes.size();
  for (const NodePointer& gone : {record.was_at_removed, record.was_at_added}) {
    if (gone && --gone->names == 0) bytes_stored_ -= gone->bytes.size();
  }
  set_entry(folder, change.removed, nullptr);
  set_entry(folder, change.added, change.node);
  record.change = std::move(change);
  if (!durable_) folder.unsynced.push_back(std::move(record));
}

LAKEKIT_INLINE Errno Tree::add(std::string_view path, const NodePointer& node) {
  NodePointer folder;
  std::string name;
  if (const Errno code = find_parent(path, folder, name)) return code;
  if (entry_of(*folder, name)) return EEXIST;
  change(*folder, {.added = name, .node = node});
  return 0;
}

LAKEKIT_INLINE Errno Tree::move(std::string_view from, std::string_view to, MoveMode mode) {
  NodePointer old_folder, new_folder;
  std::string old_name, new_name;
  if (const Errno code = find_parent(from, old_folder, old_name)) return code;
  if (const Errno code = find_parent(to, new_folder, new_name)) return code;
  const NodePointer node = entry_of(*old_folder, old_name);
  if (!node) return ENOENT;
  const NodePointer rival = entry_of(*new_folder, new_name);
  if (rival && mode != MoveMode::replace) return EEXIST;
  if (node->is_folder || (rival && rival->is_folder)) return EISDIR;
  if (rival == node) return 0;
  const bool in_one_step = mode != MoveMode::link && old_folder == new_folder;
  change(*new_folder, {.removed = in_one_step ? old_name : "", .added = new_name, .node = node});
  if (mode != MoveMode::link && !in_one_step) change(*old_folder, {.removed = old_name});
  return 0;
}

LAKEKIT_INLINE Errno Tree::remove(std::string_view path) {
  NodePointer folder;
  std::string name;
  if (const Errno code = find_parent(path, folder, name)) return code;
  const NodePointer node = entry_of(*folder, name);
  if (!node) return ENOENT;
  if (!node->entries.empty()) return ENOTEMPTY;
  change(*folder, {.removed = name});
  return 0;
}

LAKEKIT_INLINE void Tree::write(Node& file, size_t offset, Bytes bytes) {
  constexpr size_t block = 4096;
  const size_t end = std::min(offset + bytes.size(), file.synced_size);
  for (size_t start = offset - offset % block; !durable_ && offset < end && start < end; start += block) {
    file.overwritten.try_emplace(start, file.bytes, start, std::min(block, file.synced_size - start));
  }
  const size_t before = file.bytes.size();
  file.bytes.replace(offset, bytes.size(), as_text(bytes));
  if (file.names > 0) bytes_stored_ += file.bytes.size() - before;
}

LAKEKIT_INLINE void Tree::truncate(Node& file, size_t size) {
  if (file.names > 0) bytes_stored_ -= file.bytes.size() - size;
  file.bytes.resize(size);
  file.synced_size = std::min(file.synced_size, size);
  std::erase_if(file.overwritten, [&](const auto& block) { return block.first + block.second.size() > size; });
}

LAKEKIT_INLINE void Tree::recount(Node& folder) {
  for (auto& entry : folder.entries) {
    Node& node = *entry.second;
    if (node.names++ == 0) bytes_stored_ += node.bytes.size();
    recount(node);
  }
}

LAKEKIT_INLINE void Tree::lose_power(uint64_t seed) {
  PowerLoss(seed).strike(*root_);
  bytes_stored_ = 0;
  recount(*root_);
}

}  // namespace lakekit::detail::simulation
