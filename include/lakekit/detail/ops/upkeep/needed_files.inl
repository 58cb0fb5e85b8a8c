// Which files must stay.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::upkeep {

LAKEKIT_INLINE Result<uint64_t> FileSet::hash_of(const std::string& path) {
  const std::string_view folder = parent_path(path);
  auto real = real_folders_.find(folder);
  if (real == real_folders_.end()) {
    LAKEKIT_TRY(std::string canonical, table_.storage->canonical(folder.empty() ? "." : folder));
    real = real_folders_.emplace(folder, std::move(canonical)).first;
  }
  return xxh3(as_bytes(to_lower(normalize_path(join_path(real->second, file_name(path))))));
}

LAKEKIT_INLINE Status FileSet::add(const delta::FileAction& file) {
  std::string paths[] = {resolve_uri(table_.path, file.path), ""};
  if (file.deletion_vector) {
    LAKEKIT_TRY(paths[1], snapshot::deletion_vector_path(table_, *file.deletion_vector));
  }
  for (const std::string& path : paths) {
    if (path.empty() || url_scheme(path) != url_scheme(table_.path)) continue;
    LAKEKIT_TRY(const uint64_t hash, hash_of(path));
    hashes_.push_back(hash);
    sorted_ = false;
  }
  return {};
}

LAKEKIT_INLINE Status FileSet::add_live(const Snapshot& snapshot) {
  for (const delta::Anchor& keys : delta::anchors_of(snapshot.state(), delta::deleted_keys_anchor)) {
    LAKEKIT_CHECK(add({.path = delta::encode_path(delta::deleted_keys_file(keys))}));
  }
  return snapshot.state().files.for_each([&](const delta::AddFile& file) { return add(file); });
}

LAKEKIT_INLINE bool FileSet::contains_hash(uint64_t hash) {
  if (!std::exchange(sorted_, true)) std::sort(hashes_.begin(), hashes_.end());
  return std::binary_search(hashes_.begin(), hashes_.end(), hash);
}

LAKEKIT_INLINE Result<bool> FileSet::contains(std::string_view relative) {
  if (hashes_.empty()) return false;
  LAKEKIT_TRY(const uint64_t hash, hash_of(table_.file(relative)));
  return contains_hash(hash);
}

LAKEKIT_INLINE Result<bool> FileSet::contains(const delta::FileAction& file) {
  if (hashes_.empty()) return false;
  LAKEKIT_TRY(const uint64_t hash, hash_of(resolve_uri(table_.path, file.path)));
  return contains_hash(hash);
}

LAKEKIT_INLINE Version first_unshipped(const Snapshot& snapshot) {
  Version first = snapshot.version() + 1;
  for (const delta::Anchor& target : delta::anchors_of(snapshot.state(), delta::unshipped_anchor)) {
    first = std::min(first, target.version);
  }
  return first;
}

LAKEKIT_INLINE Status add_savepoint_files(const Snapshot& snapshot, FileSet& files) {
  const snapshot::SnapshotState& state = snapshot.state();
  for (const delta::Anchor& savepoint : delta::anchors_of(snapshot.state(), delta::savepoint_anchor)) {
    const Result<Snapshot> kept = snapshot::load_snapshot(state.location, state.resources, savepoint.version);
    if (!kept) {
      return fail(kept.error().code(), kept.error().message(), "; the savepoint ", quote(savepoint.name),
                  " needs that version: drop it with `lakekit savepoint --drop`");
    }
    LAKEKIT_CHECK(files.add_live(*kept));
  }
  return {};
}

LAKEKIT_INLINE Status add_unshipped_files(const Backlogs& backlogs, FileSet& files) {
  for (const Backlog& backlog : backlogs.targets) {
    for (const OwedFile& file : backlog.files()) LAKEKIT_CHECK(files.add(file.add));
  }
  return {};
}

}  // namespace lakekit::detail::upkeep
