// Beginning, committing and rolling back a write.
#pragma once

#include <algorithm>
#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/publish/target.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

inline constexpr std::string_view partition_metadata_name = ".hoodie_partition_metadata";

/// For a file that has the same content whoever makes it.
inline Status put_unless_there(Storage& storage, const std::string& path, Bytes content) {
  Status put = storage.put_if_absent(path, content, Durability::full);
  return put || put.error().code() == Errc::already_exists ? Status() : put;
}

inline Status remove_folder(Storage& storage, const std::string& folder) {
  LAKEKIT_TRY(const std::vector<FileInfo> entries, storage.list(folder));
  for (const FileInfo& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    LAKEKIT_CHECK(entry.is_folder ? remove_folder(storage, path) : storage.remove(path));
  }
  return storage.remove(folder);
}

inline int64_t random_writer() {
  return static_cast<int64_t>(random_bits() >> 33);  // Hudi reads the parts of a write token as Java's int
}

inline hudi::Instant commit_of(const Stamp& write) {
  return {.time = write.instant,
          .state = hudi::Instant::State::completed,
          .action = "commit",
          .operation = write.mode == SyncMode::mirror ? "UPSERT" : "INSERT"};
}

LAKEKIT_INLINE Status Target::put_instant(const std::string& path, std::string_view content) const {
  Status put = storage().put_if_absent(path, as_bytes(content), Durability::full);
  return put || put.error().code() != Errc::already_exists ? put : rival();
}

LAKEKIT_INLINE Version Target::next_instant() const {
  const Timestamp least = hudi::time_of(newest_instant_) + std::chrono::milliseconds(1);
  // Rounded down, so that a reader who asks for the table as of now finds the commit.
  const Timestamp now = std::chrono::floor<std::chrono::milliseconds>(storage().now());
  return hudi::first_version_since(std::max(now, least));
}

LAKEKIT_INLINE Status Target::lock() {
  if (lock_) return {};
  auto owned = storage().own(location_.file(join_path(turns_folder, "lock")));
  if (!owned) return owned.error().code() == Errc::conflict ? rival() : owned.error();
  lock_ = *std::move(owned);
  if (!lock_) return {};
  LAKEKIT_CHECK(remove_temporaries(location_.file(".hoodie")));
  LAKEKIT_CHECK(remove_temporaries(location_.file(turns_folder)));
  return refresh();
}

LAKEKIT_INLINE Status Target::remove_temporaries(const std::string& folder) const {
  LAKEKIT_TRY(const std::vector<FileInfo> entries, storage().list(folder, {.details = false}));
  for (const FileInfo& entry : entries) {
    if (is_temporary_name(entry.name)) LAKEKIT_CHECK(storage().remove(join_path(folder, entry.name)));
  }
  return {};
}

/// Writes the commits of the turns that were taken since the last commit. True if there was one.
LAKEKIT_INLINE Result<bool> Target::finish_decided_writes() {
  const Stamp* last = last_commit();
  newest_instant_ = timeline_.instants.empty() ? 0 : timeline_.instants.back().time;
  for (next_turn_ = last ? last->turn + 1 : 0;; ++next_turn_) {
    const Result<Buffer> content = storage().read(turn_file(next_turn_));
    if (!content && content.error().code() == Errc::not_found) return false;
    if (!content) return content.error();
    const std::optional<Stamp> write = decode_stamp(content->bytes());
    if (!write || write->turn != next_turn_ ||
        (write->position.version >= 0 && last && write->instant <= last->instant)) {
      return fail(Errc::corrupt, turn_file(next_turn_), ": the file is damaged; stop all publishers, and remove it");
    }
    // The run that took the turn may have ended before that was durable.
    LAKEKIT_CHECK(storage().sync_folder(location_.file(turns_folder)));
    newest_instant_ = std::max(newest_instant_, write->instant);
    if (write->position.version < 0) continue;
    const hudi::Instant* begun = timeline_.find_write(write->instant);
    if (!begun) return rival();
    LAKEKIT_CHECK(put_unless_there(storage(), timeline_file(write->instant, ".commit"), content->bytes()));
    return true;
  }
}

LAKEKIT_INLINE Status Target::roll_back_unfinished() {
  std::vector<Stamp> unfinished;
  for (const auto& [instant, write] : stamps_) {
    if (!timeline_.is_committed(instant)) unfinished.push_back(write);
  }
  if (unfinished.empty()) return {};
  // The turn remembers the instant, so that no later write gets it again.
  const Stamp given_up{.instant = newest_instant_, .turn = next_turn_, .writer = random_writer()};
  LAKEKIT_CHECK(put_instant(turn_file(next_turn_), encode_commit(given_up, commit_of(given_up))));
  ++next_turn_;
  for (const Stamp& write : unfinished) LAKEKIT_CHECK(roll_back(write));
  return refresh();
}

LAKEKIT_INLINE Status Target::recover() {
  LAKEKIT_CHECK(lock());
  while (true) {
    LAKEKIT_TRY(const bool finished, finish_decided_writes());
    if (!finished) break;
    LAKEKIT_CHECK(refresh());
  }
  // The source is about to rely on what an earlier run may not have lived to sync.
  if (settings_) LAKEKIT_CHECK(storage().sync_folder(location_.file(".hoodie")));
  return roll_back_unfinished();
}

LAKEKIT_INLINE Result<Stamp> Target::begin(const Shape& shape, Stamp write) {
  LAKEKIT_CHECK(check_alone(nullptr));
  if (!settings_) {
    const std::string path = location_.file(".hoodie/hoodie.properties");
    LAKEKIT_CHECK(put_instant(path, shape.properties(table_name_of(location_.path))));
    LAKEKIT_CHECK(read_settings());
  }
  if (!last_commit()) {
    const std::string turn = turn_file(next_turn_);
    LAKEKIT_CHECK(sync_parents(storage(), "", {&turn, 1}));
  }
  write.instant = newest_instant_ = next_instant();
  write.turn = next_turn_;
  write.writer = random_writer();
  const std::string content = encode_commit(write, commit_of(write));
  LAKEKIT_CHECK(put_instant(timeline_file(write.instant, ".commit.requested"), content));
  LAKEKIT_CHECK(put_instant(timeline_file(write.instant, ".inflight"), content));
  return write;
}

LAKEKIT_INLINE Status Target::add_partition(const std::string& partition, const Stamp& write) const {
  const std::string path = location_.file(join_path(partition, partition_metadata_name));
  LAKEKIT_TRY(const std::optional<FileInfo> there, storage().stat(path));
  if (there) return {};
  const std::string content =
      concat("commitTime=", write.instant, "\npartitionDepth=", split(partition, '/').size(), '\n');
  return put_unless_there(storage(), path, as_bytes(content));
}

LAKEKIT_INLINE Status Target::add_marker(const hudi::WrittenFile& file, const Stamp& write) const {
  const std::string path = location_.file(
      concat(markers_folder, '/', write.instant, '/', file.path, ".marker.", file.previous ? "MERGE" : "CREATE"));
  LAKEKIT_TRY(const auto marker, storage().create(path, Placement::unique, Durability::full));
  LAKEKIT_CHECK(marker->close());
  return sync_parents(storage(), location_.file(".hoodie"), {&path, 1});
}

LAKEKIT_INLINE Status Target::remove_markers(Version instant) const {
  return remove_folder(storage(), location_.file(concat(markers_folder, '/', instant)));
}

LAKEKIT_INLINE Status Target::commit(const Stamp& write, const Shape& shape, std::vector<hudi::WrittenFile> files) {
  std::vector<std::string> paths;
  for (const hudi::WrittenFile& file : files) paths.push_back(location_.file(file.path));
  hudi::Instant commit = commit_of(write);
  commit.file = timeline_file(write.instant, ".commit");
  commit.schema = shape.avro_schema(table_name_of(settings_->get("hoodie.table.name")));
  commit.written = std::move(files);
  const std::string content = encode_commit(write, commit);

  Status status = sync_parents(storage(), location_.path, paths);
  if (status) status = check_alone(&write);
  const bool tried = static_cast<bool>(status);
  if (tried) status = put_instant(turn_file(write.turn), content);
  if (!status && (!tried || status.error().code() == Errc::already_exists)) static_cast<void>(roll_back(write));
  LAKEKIT_CHECK(status);
  if (const Status put = put_unless_there(storage(), commit.file, as_bytes(content)); !put) {
    return fail(Errc::outcome_unknown, put.error().message(), "; the next run finishes this commit");
  }
  ++next_turn_;
  if (timeline_.first_active == 0) timeline_.first_active = write.instant;
  timeline_.instants.push_back(std::move(commit));
  stamps_[write.instant] = write;
  static_cast<void>(remove_markers(write.instant));  // or else the cleaner does
  return {};
}

LAKEKIT_INLINE Status Target::roll_back(const Stamp& write) const {
  LAKEKIT_TRY(const std::vector<FileInfo> files, storage().list(location_.path, {.recursive = true, .details = false}));
  const std::string suffix = write.file_suffix();
  std::vector<std::string> to_sync;
  for (const FileInfo& file : files) {
    if (file.name.starts_with(".hoodie/")) continue;
    const std::string path = location_.file(file.name);
    const bool ours = file.name.ends_with(suffix) || (lock_ && is_temporary_name(file_name(file.name)));
    if (ours) LAKEKIT_CHECK(storage().remove(path));
    // Every partition, since an earlier attempt may have removed files and ended before it synced.
    if (ours || file_name(file.name) == partition_metadata_name) to_sync.push_back(path);
  }
  LAKEKIT_CHECK(sync_parents(storage(), location_.path, to_sync));
  LAKEKIT_CHECK(remove_markers(write.instant));
  // The instant goes last. Without it, the files would count as archived once the timeline has moved on.
  LAKEKIT_CHECK(storage().remove(timeline_file(write.instant, ".inflight")));
  LAKEKIT_CHECK(storage().remove(timeline_file(write.instant, ".commit.requested")));
  return storage().sync_folder(location_.file(".hoodie"));
}

}  // namespace lakekit::detail::publishing
