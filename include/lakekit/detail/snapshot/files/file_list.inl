// Applying commits to a file list.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/snapshot/files/file_block.hpp"
#include "lakekit/detail/snapshot/files/file_list.hpp"

namespace lakekit::detail::snapshot {

/// Finds entries, numbered in the order they were added, by the hash of their path.
class PathHashes {
 public:
  explicit PathHashes(size_t capacity) : slots_(std::bit_ceil(capacity + capacity / 2 + 1)) {
    hashes_.reserve(capacity);
  }

  static uint32_t hash(std::string_view path) {
    const bool is_key = path.find('%') == path.npos && !path.starts_with("file:");
    return static_cast<uint32_t>(is_key ? xxh3(as_bytes(path)) : xxh3(as_bytes(delta::path_key(path))));
  }

  size_t size() const { return hashes_.size(); }
  uint32_t hash_of(size_t entry) const { return hashes_[entry]; }

  void add(uint32_t hash) {
    size_t slot = first_slot(hash);
    while (slots_[slot] != 0) slot = first_slot(slot + 1);
    hashes_.push_back(hash);
    slots_[slot] = static_cast<uint32_t>(hashes_.size());
  }

  template <class Visit>
  void for_each_match(uint32_t hash, Visit&& visit) const {
    for (size_t slot = first_slot(hash); slots_[slot] != 0; slot = first_slot(slot + 1)) {
      if (hashes_[slots_[slot] - 1] == hash) visit(slots_[slot] - 1);
    }
  }

 private:
  size_t first_slot(size_t hash) const { return hash & (slots_.size() - 1); }

  std::vector<uint32_t> hashes_;
  std::vector<uint32_t> slots_;  // an entry's number plus one
};

struct FileChunk::PathTable : PathHashes {
  using PathHashes::PathHashes;
};

LAKEKIT_INLINE Result<const FileChunk::PathTable*> FileChunk::path_table() const {
  const LockGuard lock(mutex_);
  if (!path_table_) {
    LAKEKIT_TRY(const Column names, paths());
    auto table = std::make_shared<PathTable>(names.length);
    for (size_t row = 0; row < names.length; ++row) table->add(PathHashes::hash(names.bytes_at(row)));
    path_table_ = std::move(table);
  }
  return path_table_.get();
}

/// The logical files that some commits touch, and the adds that outlive them.
class FileList::Changes {
 public:
  Changes(std::span<const delta::Actions* const> commits, size_t count) : hashes(count) {
    for (const delta::Actions* commit : commits) {
      for (const delta::RemoveFile& remove : commit->removes) record(remove, nullptr);
      for (const delta::AddFile& add : commit->adds) record(add, &add);
    }
  }

  std::optional<size_t> find(std::string_view path, const std::optional<delta::DeletionVector>& vector) const {
    std::optional<size_t> found;
    hashes.for_each_match(PathHashes::hash(path), [&](size_t entry) {
      const delta::FileAction& file = *files_[entry];
      const bool same_path = file.path == path || delta::path_key(file.path) == delta::path_key(path);
      if (same_path && delta::same_vector(file.deletion_vector, vector)) found = entry;
    });
    return found;
  }

  PathHashes hashes;
  std::vector<const delta::AddFile*> adds;  // null where the latest action is a remove, or a later entry

 private:
  void record(const delta::FileAction& file, const delta::AddFile* add) {
    if (const std::optional<size_t> earlier = find(file.path, file.deletion_vector)) adds[*earlier] = nullptr;
    hashes.add(PathHashes::hash(file.path));
    files_.push_back(&file);
    adds.push_back(add);
  }

  std::vector<const delta::FileAction*> files_;
};

LAKEKIT_INLINE std::vector<uint32_t> FileList::Segment::live_rows() const {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; rows.size() < live.files; ++row) {
    if (is_live(row)) rows.push_back(row);
  }
  return rows;
}

LAKEKIT_INLINE Result<Column> FileList::Segment::live_adds() const {
  return dead.empty() ? chunk->all_adds() : chunk->adds(live_rows());
}

LAKEKIT_INLINE delta::FileTotals FileList::totals() const {
  delta::FileTotals sum;
  for (const Segment& segment : segments_) {
    sum.files += segment.live.files;
    sum.bytes += segment.live.bytes;
    sum.deletion_vectors += segment.live.deletion_vectors;
    sum.deleted_rows += segment.live.deleted_rows;
  }
  return sum;
}

LAKEKIT_INLINE Status FileList::for_each(const std::function<Status(const delta::AddFile&)>& visit) const {
  for (const Segment& segment : segments_) {
    LAKEKIT_TRY(const Column adds, segment.live_adds());
    for (size_t row = 0; row < adds.length; ++row) LAKEKIT_CHECK(visit(add_at(adds, row)));
  }
  return {};
}

LAKEKIT_INLINE void FileList::append(std::shared_ptr<const FileChunk> chunk) {
  const delta::FileTotals totals = chunk->totals();
  if (totals.files != 0) segments_.push_back({std::move(chunk), {}, totals});
}

/// The live rows whose path has the hash of a changed one, ascending. Walks the smaller side.
inline std::vector<uint32_t> suspect_rows(const FileList::Segment& segment, const PathHashes& rows,
                                          const PathHashes& changed) {
  std::vector<uint32_t> suspects;
  if (changed.size() < rows.size()) {
    for (size_t i = 0; i < changed.size(); ++i) {
      rows.for_each_match(changed.hash_of(i), [&](uint32_t row) { suspects.push_back(row); });
    }
    std::sort(suspects.begin(), suspects.end());
  } else {
    for (uint32_t row = 0; row < rows.size(); ++row) {
      changed.for_each_match(rows.hash_of(row), [&](uint32_t) { suspects.push_back(row); });
    }
  }
  suspects.erase(std::unique(suspects.begin(), suspects.end()), suspects.end());
  std::erase_if(suspects, [&](uint32_t row) { return !segment.is_live(row); });
  return suspects;
}

LAKEKIT_INLINE Status FileList::retire(Segment& segment, const Changes& changes) {
  LAKEKIT_TRY(const PathHashes* table, segment.chunk->path_table());
  const std::vector<uint32_t> rows = suspect_rows(segment, *table, changes.hashes);
  if (rows.empty()) return {};
  LAKEKIT_TRY(const Column adds, segment.chunk->adds(rows));
  LAKEKIT_TRY(Buffer dead, Buffer::allocate(bytes_for_bits(table->size())));
  std::fill_n(dead.data(), dead.size(), uint8_t{0});
  std::copy_n(segment.dead.data(), segment.dead.size(), dead.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!changes.find(adds.children[AddField::path].bytes_at(i), vector_at(adds, i))) continue;
    set_bit(dead.data(), rows[i]);
    count_file(segment.live, adds, i, -1);
  }
  segment.dead = std::move(dead);
  return {};
}

/// Merging stops at this many files.
inline constexpr uint64_t merged_files = 1024;

LAKEKIT_INLINE Status FileList::merge(size_t first, size_t count) {
  ColumnBuilder merged(add_type());
  for (size_t i = first; i < first + count; ++i) {
    LAKEKIT_TRY(const Column adds, segments_[i].live_adds());
    merged.append_rows(adds, 0, adds.length);
  }
  LAKEKIT_TRY(Column adds, merged.finish());
  std::shared_ptr<const FileChunk> chunk;
  // What has finished merging is there to stay, and a program that only appends seldom reads it.
  if (count > 1 && adds.length > merged_files / 2) {
    if (auto encoded = index::encoded_chunk(adds)) chunk = *std::move(encoded);
  }
  if (!chunk) chunk = make_chunk(std::move(adds));
  segments_[first] = {chunk, {}, chunk->totals()};
  const auto after = segments_.begin() + static_cast<ptrdiff_t>(first) + 1;
  segments_.erase(after, after + static_cast<ptrdiff_t>(count) - 1);
  return {};
}

/// Small chunks merge as the digits of a binary counter carry, so that each file is copied a bounded number of times.
LAKEKIT_INLINE Status FileList::merge_tail() {
  size_t first = segments_.size() - 1;
  uint64_t files = segments_[first].live.files;
  for (; first > 0; --first) {
    const uint64_t earlier = segments_[first - 1].live.files;
    if (earlier >= 2 * files || earlier + files > merged_files) break;
    files += earlier;
  }
  return first + 1 < segments_.size() ? merge(first, segments_.size() - first) : Status();
}

LAKEKIT_INLINE Status FileList::apply(std::span<const delta::Actions* const> commits) {
  size_t count = 0;
  for (const delta::Actions* commit : commits) count += commit->adds.size() + commit->removes.size();
  if (count == 0) return {};
  const Changes changes(commits, count);

  for (size_t i = 0; i < segments_.size(); ++i) {
    LAKEKIT_CHECK(retire(segments_[i], changes));
    const uint64_t live = segments_[i].live.files;
    if (live != 0 && live * 4 <= segments_[i].chunk->totals().files) LAKEKIT_CHECK(merge(i, 1));
  }
  std::erase_if(segments_, [](const Segment& segment) { return segment.live.files == 0; });

  ColumnBuilder fresh(add_type());
  for (size_t i = 0; i < count; ++i) {
    if (changes.adds[i]) append_add(fresh, *changes.adds[i]);
    if (fresh.size() == 0 || (fresh.size() < chunk_files && i + 1 < count)) continue;
    LAKEKIT_TRY(Column adds, fresh.finish());
    append(make_chunk(std::move(adds)));
    LAKEKIT_CHECK(merge_tail());
  }
  return {};
}

}  // namespace lakekit::detail::snapshot
