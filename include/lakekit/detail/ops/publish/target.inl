// Reading a target, and refusing one that is not the publisher's.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/ops/publish/target.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

LAKEKIT_INLINE std::string Target::timeline_file(Version instant, std::string_view suffix) const {
  return location_.file(concat(".hoodie/", instant, suffix));
}

LAKEKIT_INLINE std::string Target::turn_file(int64_t turn) const {
  return location_.file(concat(turns_folder, '/', turn));
}

LAKEKIT_INLINE Error Target::rival() const {
  return fail(Errc::already_exists, location_.path, ": another publisher is writing to this table; run only one");
}

LAKEKIT_INLINE Error Target::taken_over(std::string_view how) const {
  return fail(Errc::invalid_argument, location_.path, ": another writer has taken this table over (", how,
              "), so sync leaves it alone; publish to a new target, and pass --forget for this one");
}

/// Hudi would take any Parquet file in the folder for the table's.
inline Status check_unused(const delta::TableLocation& folder) {
  LAKEKIT_TRY(const std::optional<FileInfo> entry, folder.storage->stat(folder.path));
  if (entry && !entry->is_folder) {
    return fail(Errc::invalid_argument, folder.path, ": this is a file, and a table is a folder");
  }
  LAKEKIT_TRY(const std::vector<FileInfo> entries, folder.storage->list(folder.path, {.details = false}));
  for (const FileInfo& other : entries) {
    if (other.name.starts_with('.') || other.name == "lost+found") continue;
    return fail(Errc::invalid_argument, folder.path, ": this is no Hudi table, and it holds ", quote(other.name),
                "; choose an empty folder");
  }
  return {};
}

LAKEKIT_INLINE Status Target::read_settings() {
  settings_.reset();
  Result<hudi::Settings> settings = hudi::load_settings(storage(), location_.path);
  if (!settings) return settings.error().code() == Errc::not_found ? check_unused(location_) : settings.error();
  const std::string_view version = settings->get(publisher_property);
  if (version.empty()) {
    return fail(Errc::invalid_argument, location_.path,
                ": this Hudi table was not made by sync, which writes to no other; choose an empty folder");
  }
  if (version != publisher_version) {
    return fail(Errc::unsupported, location_.path, ": a newer lakekit publishes this table; upgrade");
  }
  if (settings->table_version != 6) return taken_over(concat("its version is now ", settings->table_version));
  // Readers would trust that table's list of files, which our commits do not reach.
  for (const char* name : {"hoodie.table.metadata.partitions", "hoodie.table.metadata.partitions.inflight"}) {
    if (!settings->get(name).empty()) return taken_over("it now has a metadata table");
  }
  settings_ = *std::move(settings);
  return {};
}

LAKEKIT_INLINE Status Target::read_instant(hudi::Instant& instant, std::map<Version, Stamp>& stamps) {
  const auto foreign = [&] { return taken_over(concat(file_name(instant.file), " is not lakekit's")); };
  if (instant.action != "commit" && instant.action != "clean") return foreign();
  const Result<Buffer> bytes = storage().read(instant.file);
  if (!bytes) return bytes.error().code() == Errc::not_found ? rival() : bytes.error();
  if (instant.action == "clean") {
    const std::optional<Version> earliest_kept = decode_earliest_kept(bytes->bytes());
    if (!earliest_kept) return foreign();
    earliest_kept_ = *earliest_kept;
    return {};
  }
  if (instant.is_commit()) {
    const Status read = hudi::read_commit_metadata(bytes->bytes(), instant);
    if (!read) return read.error().at(instant.file);
  }
  std::optional<Stamp> stamp = decode_stamp(bytes->bytes());
  if (!stamp || stamp->instant != instant.time) return foreign();
  stamps[instant.time] = *std::move(stamp);
  return {};
}

LAKEKIT_INLINE Status Target::refresh() {
  // The timeline first, so that a table which is made meanwhile does not seem to have lost its properties.
  LAKEKIT_TRY(hudi::Timeline timeline, hudi::list_timeline(storage(), location_.file(".hoodie")));
  LAKEKIT_CHECK(read_settings());
  if (!settings_ && !timeline.instants.empty()) {
    return fail(Errc::corrupt, location_.path, ": the table has a timeline, but .hoodie/hoodie.properties is missing");
  }
  std::map<Version, Stamp> stamps;
  earliest_kept_ = 0;
  for (hudi::Instant& instant : timeline.instants) {
    const hudi::Instant* known = timeline_.find_write(instant.time);
    if (instant.is_commit() && known && known->file == instant.file) {
      instant = *known;
      stamps[instant.time] = stamps_[instant.time];
    } else {
      LAKEKIT_CHECK(read_instant(instant, stamps));
    }
  }
  timeline_ = std::move(timeline);
  stamps_ = std::move(stamps);
  return {};
}

LAKEKIT_INLINE const Stamp* Target::last_commit() const {
  for (auto stamp = stamps_.rbegin(); stamp != stamps_.rend(); ++stamp) {
    if (timeline_.is_committed(stamp->first)) return &stamp->second;
  }
  return nullptr;
}

LAKEKIT_INLINE const Stamp* Target::owner() const {
  const Stamp* last = last_commit();
  return last || stamps_.empty() ? last : &stamps_.begin()->second;
}

LAKEKIT_INLINE Status Target::check_fits(const Shape& shape) const {
  if (!settings_) return {};
  Status fits = shape.check_same_layout(settings_->properties);
  if (const Stamp* last = last_commit(); fits && last) {
    fits = shape.check_extends(timeline_.find_write(last->instant)->schema);
  }
  if (fits) return {};
  return fail(fits.error().code(), location_.path, ": ", fits.error().message(),
              "; a Hudi target follows only new columns, so publish to a new one");
}

LAKEKIT_INLINE Status Target::check_alone(const Stamp* write) {
  LAKEKIT_TRY(const hudi::Timeline now, hudi::list_timeline(storage(), location_.file(".hoodie")));
  std::set<std::string> known;
  for (const hudi::Instant& instant : timeline_.instants) known.insert(instant.file);
  const auto is_expected = [&](const hudi::Instant& instant) {
    return known.contains(instant.file) || (write && instant.time == write->instant && instant.writes());
  };
  const bool rolled_back = write && !now.find_write(write->instant);
  if (!rolled_back && std::all_of(now.instants.begin(), now.instants.end(), is_expected)) return {};
  LAKEKIT_CHECK(refresh());
  return rival();
}

LAKEKIT_INLINE Result<std::vector<BaseFile>> Target::base_files(const std::string& partition) const {
  const std::string folder = partition.empty() ? location_.path : location_.file(partition);
  LAKEKIT_TRY(const hudi::FileGroups groups, hudi::list_file_groups(storage(), folder, {}));
  std::map<std::string, BaseFile> newest;
  for (const auto& [id, group] : groups) {
    for (const hudi::GroupFile& base : group.bases) {
      if (!id.first.empty() || !timeline_.is_committed(base.instant)) continue;
      newest[id.second] = {id.second, join_path(folder, base.info.name), base.info.size, base.instant};
    }
  }
  // A listing alone would quietly fall back to an older file of the group.
  for (const hudi::Instant& commit : timeline_.instants) {
    for (const hudi::WrittenFile& file : commit.written) {
      if (file.group.first != partition || newest[file.group.second].instant >= commit.time) continue;
      return fail(Errc::corrupt, location_.file(file.path),
                  ": the file is gone; put it back, or publish to a new target");
    }
  }
  std::vector<BaseFile> files;
  for (auto& entry : newest) files.push_back(std::move(entry.second));
  return files;
}

LAKEKIT_INLINE Result<std::vector<std::string>> Target::partitions() const {
  LAKEKIT_TRY(const hudi::FileGroups groups, hudi::list_file_groups(storage(), location_.path, timeline_));
  std::vector<std::string> paths;
  for (const auto& group : groups) {
    if (paths.empty() || paths.back() != group.first.first) paths.push_back(group.first.first);
  }
  return paths;
}

}  // namespace lakekit::detail::publishing
