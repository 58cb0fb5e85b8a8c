// Copying finished files from one storage to another.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/parallel.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/sync/copier.hpp"

namespace lakekit::detail::syncing {

/// On an object store, reading the last byte takes one request, where `stat` of a missing file takes two.
LAKEKIT_INLINE Result<bool> Copier::is_there(const std::string& path, uint64_t size) const {
  const auto file = target.storage->open(path, size);
  if (size == 0 || (file && (*file)->size() != size)) return false;
  uint8_t last[1];
  const Status read = file ? (*file)->read_into(size - 1, last) : file.error();
  if (read) return true;
  if (read.error().code() == Errc::not_found || read.error().code() == Errc::corrupt) return false;
  return read.error();
}

/// False if there is no file at `path`.
LAKEKIT_INLINE Result<bool> Copier::has_same_bytes(const ReadableFile& from, const std::string& path) const {
  const auto there = target.storage->open(path);
  if (!there && there.error().code() == Errc::not_found) return false;
  if (!there) return there.error();
  bool same = (*there)->size() == from.size();
  Buffer ours, theirs;
  for (uint64_t offset = 0; same && offset < from.size(); offset += ours.size()) {
    const uint64_t count = std::min<uint64_t>(memory_share(4 << 20, 16), from.size() - offset);
    LAKEKIT_CHECK(from.read(offset, count, ours));
    LAKEKIT_CHECK((*there)->read(offset, count, theirs));
    same = ours.text() == theirs.text();
  }
  if (same) return true;
  return fail(Errc::already_exists, path, ": another file has this name; choose an empty folder");
}

LAKEKIT_INLINE void Copier::pace(uint64_t bytes, Timestamp started) const {
  if (bandwidth == 0) return;
  const Duration allowed(static_cast<int64_t>(1e6 * static_cast<double>(bytes) / static_cast<double>(bandwidth)));
  source->sleep(allowed - std::clamp(source->now() - started, Duration(0), allowed));
}

LAKEKIT_INLINE Status Copier::send(const ReadableFile& from, const std::string& path) const {
  const Timestamp started = source->now();
  LAKEKIT_TRY(const auto to, target.storage->create(path, Placement::replace, durability));
  const bool paces_itself = bandwidth == 0 || to->limit_rate(bandwidth);
  uint64_t piece_size = memory_share(256 << 10, 16);
  if (!paces_itself) piece_size = std::min(piece_size, bandwidth / 8 + 1);
  const ByteRange whole{0, from.size()};
  from.will_read({&whole, 1});
  Buffer piece;
  for (uint64_t offset = 0; offset < from.size(); offset += piece.size()) {
    if (stop && *stop) return fail(Errc::io, path, ": stopped on request");
    const Timestamp piece_started = source->now();
    LAKEKIT_CHECK(from.read(offset, std::min(piece_size, from.size() - offset), piece));
    LAKEKIT_CHECK(to->append(piece.bytes()));
    if (!paces_itself) pace(piece.size(), piece_started);
  }
  LAKEKIT_CHECK(to->close());
  // A file that fits in the socket's buffer leaves at once, whatever the store was asked.
  if (paces_itself) pace(from.size(), started);
  return {};
}

LAKEKIT_INLINE Status Copier::copy_one(FileCopy& file) const {
  const auto from = source->open(file.from);
  if (!from && from.error().code() != Errc::not_found) return from.error();
  if (from && !file.size) file.size = (*from)->size();
  const std::string path = target.file(file.to);
  LAKEKIT_TRY(const bool there,
              trusts_names || !from ? is_there(path, file.size.value_or(0)) : has_same_bytes(**from, path));
  if (there) file.outcome = FileCopy::Outcome::was_there;
  if (there || !from) return {};
  if ((*from)->size() != *file.size) {
    return fail(Errc::corrupt, file.from, ": it has ", (*from)->size(), " bytes where the log says ", *file.size,
                "; run verify on the source");
  }
  LAKEKIT_CHECK(send(**from, path));
  file.outcome = FileCopy::Outcome::sent;
  return {};
}

LAKEKIT_INLINE Status Copier::copy(std::span<FileCopy> files) const {
  Resources allowed = resources;
  if (bandwidth > 0) allowed.threads = 1;
  LAKEKIT_CHECK(parallel_for(allowed, files.size(), [&](size_t index) { return copy_one(files[index]); }));
  if (durability == Durability::none) return {};
  // An earlier run may have ended between making a name and syncing it.
  std::vector<std::string> paths;
  for (const FileCopy& file : files) {
    if (file.outcome != FileCopy::Outcome::missing) paths.push_back(target.file(file.to));
  }
  return sync_parents(*target.storage, target.path, paths);
}

}  // namespace lakekit::detail::syncing
