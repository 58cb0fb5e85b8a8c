// Removing old file slices, and the instants that they belong to.
//
// Hudi takes every file that is older than its timeline as committed. So the files of failed writes go first, then a
// `clean` instant says how far the cleaning will go, and the commits before that go last, oldest first.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/ops/publish/target.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

/// The files that no commit from `earliest_kept` on has in its snapshot.
inline std::vector<std::string> superseded_files(const hudi::FileGroups& groups, const hudi::Timeline& timeline,
                                                 Version earliest_kept) {
  std::vector<std::string> paths;
  for (const auto& entry : groups) {
    const hudi::GroupFile* previous = nullptr;
    for (const hudi::GroupFile& base : entry.second.bases) {
      if (base.instant > earliest_kept || !timeline.is_committed(base.instant)) continue;
      if (previous) paths.push_back(previous->info.name);
      previous = &base;
    }
  }
  return paths;
}

LAKEKIT_INLINE std::vector<Version> Target::commit_times() const {
  std::vector<Version> times;
  for (const hudi::Instant& instant : timeline_.instants) {
    if (instant.is_commit()) times.push_back(instant.time);
  }
  return times;
}

LAKEKIT_INLINE Status Target::remove_files(const std::vector<std::string>& paths) const {
  std::vector<std::string> removed;
  for (const std::string& path : paths) LAKEKIT_CHECK(storage().remove(removed.emplace_back(location_.file(path))));
  return sync_parents(storage(), location_.path, removed);
}

LAKEKIT_INLINE Status Target::start_cleaning(Version earliest_kept, const hudi::FileGroups& groups) {
  const Version last = last_commit()->instant;
  // A write that was rolled back while it still ran may have added a file afterwards.
  std::vector<std::string> strays;
  for (const auto& entry : groups) {
    for (const hudi::GroupFile& base : entry.second.bases) {
      if (base.instant < last && !timeline_.is_committed(base.instant)) strays.push_back(base.info.name);
    }
  }
  LAKEKIT_CHECK(remove_files(strays));
  newest_instant_ = next_instant();
  const Cleaning cleaning{.instant = newest_instant_,
                          .earliest_kept = earliest_kept,
                          .last_commit = last,
                          .files = superseded_files(groups, timeline_, earliest_kept)};
  const std::string path = timeline_file(cleaning.instant, ".clean");
  LAKEKIT_CHECK(put_instant(path, encode_cleaning(cleaning)));
  timeline_.instants.push_back(
      {.time = cleaning.instant, .state = hudi::Instant::State::completed, .action = "clean", .file = path});
  earliest_kept_ = earliest_kept;
  return {};
}

LAKEKIT_INLINE Status Target::shorten_timeline() {
  const std::string folder = location_.file(".hoodie");
  std::vector<std::string> commits, cleanings;
  for (const hudi::Instant& instant : timeline_.instants) {
    if (instant.action == "clean") cleanings.push_back(instant.file);
    if (!instant.is_commit() || instant.time >= earliest_kept_) continue;
    // Left behind alone, either would make the write look unfinished.
    LAKEKIT_CHECK(storage().remove(timeline_file(instant.time, ".commit.requested")));
    LAKEKIT_CHECK(storage().remove(timeline_file(instant.time, ".inflight")));
    commits.push_back(instant.file);
  }
  cleanings.pop_back();
  for (const std::string& path : cleanings) LAKEKIT_CHECK(storage().remove(path));
  // One by one: a gap in the timeline would hide the rows of the commit that is missing.
  for (const std::string& path : commits) {
    LAKEKIT_CHECK(storage().sync_folder(folder));
    LAKEKIT_CHECK(storage().remove(path));
  }
  return storage().sync_folder(folder);
}

LAKEKIT_INLINE Status Target::finish_cleaning(const hudi::FileGroups& groups) {
  LAKEKIT_CHECK(remove_files(superseded_files(groups, timeline_, earliest_kept_)));
  // A group that has lost all its rows ends in a file without any, which can go once nothing is left under it.
  std::vector<std::string> emptied;
  for (const hudi::Instant& commit : timeline_.instants) {
    for (const hudi::WrittenFile& file : commit.written) {
      if (commit.time < earliest_kept_ && file.rows == 0) emptied.push_back(location_.file(file.path));
    }
  }
  LAKEKIT_CHECK(sync_parents(storage(), location_.path, emptied));

  const auto kept = stamps_.lower_bound(earliest_kept_);
  LAKEKIT_TRY(const std::vector<FileInfo> turns, storage().list(location_.file(turns_folder), {.details = false}));
  for (const FileInfo& file : turns) {
    const std::optional<int64_t> turn = parse_int(file.name);
    if (turn && *turn < kept->second.turn) LAKEKIT_CHECK(storage().remove(turn_file(*turn)));
  }
  LAKEKIT_TRY(const std::vector<FileInfo> marked, storage().list(location_.file(markers_folder), {.details = false}));
  for (const FileInfo& folder : marked) {
    const std::optional<Version> instant = hudi::parse_instant(folder.name);
    if (instant && *instant < earliest_kept_) LAKEKIT_CHECK(remove_markers(*instant));
  }
  LAKEKIT_CHECK(shorten_timeline());
  for (const std::string& path : emptied) LAKEKIT_CHECK(storage().remove(path));
  return refresh();
}

LAKEKIT_INLINE Status Target::clean(size_t keep) {
  while (true) {
    const std::vector<Version> commits = commit_times();
    const bool interrupted = !commits.empty() && commits.front() < earliest_kept_ && commits.back() >= earliest_kept_;
    if (!interrupted && (commits.size() <= keep || commits.size() - keep <= keep / 2)) return {};
    LAKEKIT_CHECK(check_alone(nullptr));
    if (commits.size() != stamps_.size()) return rival();
    // All that is older than the earliest commit to keep was committed, even if one such commit is still there.
    timeline_.first_active = std::max(timeline_.first_active, earliest_kept_);
    LAKEKIT_TRY(const hudi::FileGroups groups, hudi::list_file_groups(storage(), location_.path, {}));
    if (!interrupted) LAKEKIT_CHECK(start_cleaning(commits[commits.size() - keep], groups));
    LAKEKIT_CHECK(finish_cleaning(groups));
  }
}

}  // namespace lakekit::detail::publishing
