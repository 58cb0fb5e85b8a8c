// File names, and choosing slices.
#pragma once

#include <algorithm>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/hudi/format/file_groups.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::hudi {

struct FileName {
  std::string_view id;
  Version instant;
  std::optional<int64_t> log_version;
};

/// `ID_TOKEN_INSTANT.FORMAT` is a base file, and `.ID_INSTANT.log.VERSION_TOKEN` a log file.
inline std::optional<FileName> parse_file_name(std::string_view name) {
  const bool is_log = name.starts_with('.');
  const size_t dot = is_log ? name.rfind(".log.") : name.rfind('.');
  if (dot == name.npos || dot == 0) return std::nullopt;
  const std::string_view stem = name.substr(is_log, dot - is_log), suffix = name.substr(dot + (is_log ? 5 : 1));
  const size_t last = stem.rfind('_');
  const std::optional<Version> instant = last == stem.npos ? std::nullopt : parse_instant(stem.substr(last + 1));
  if (!instant || stem.starts_with('_') || stem.starts_with('.')) return std::nullopt;
  if (is_log) {
    const std::optional<int64_t> version = parse_int(suffix.substr(0, suffix.find('_')));
    if (!version || suffix.find('.') != suffix.npos) return std::nullopt;  // a checksum, or captured changes
    return FileName{stem.substr(0, last), *instant, version};
  }
  const size_t first = stem.find('_');
  const bool known = suffix == "parquet" || suffix == "orc" || suffix == "hfile" || suffix == "lance";
  if (!known || first == last) return std::nullopt;
  return FileName{stem.substr(0, first), *instant, std::nullopt};
}

inline void add_file(FileGroups& groups, FileInfo info) {
  const std::optional<FileName> name = parse_file_name(file_name(info.name));
  if (!name || info.name.find("/.hoodie/") != std::string::npos) return;
  FileGroup& group = groups[{std::string(parent_path(info.name)), std::string(name->id)}];
  (name->log_version ? group.logs : group.bases)
      .push_back({std::move(info), name->instant, name->log_version.value_or(0)});
}

inline void put_in_order(std::vector<GroupFile>& files) {
  std::sort(files.begin(), files.end(), [](const GroupFile& a, const GroupFile& b) {
    return std::tie(a.instant, a.log_version, a.info.name) < std::tie(b.instant, b.log_version, b.info.name);
  });
}

/// Only Hudi's metadata table says which of such files count.
inline Error foreign_name(std::string_view root, const Instant& commit, const WrittenFile& file) {
  return fail(Errc::unsupported, root, ": version ", commit.time, " lists ", quote(file.path),
              ", which is not named as Hudi names its files; a table that XTable has made over another format's files ",
              "is not supported, so read it in that format");
}

LAKEKIT_INLINE Result<FileGroups> list_file_groups(Storage& storage, std::string_view root, const Timeline& timeline) {
  FileGroups groups;
  LAKEKIT_TRY(std::vector<FileInfo> top, storage.list(root));
  for (FileInfo& entry : top) {
    if (!entry.is_folder) {
      add_file(groups, std::move(entry));
    } else if (entry.name != ".hoodie" && entry.name != "_delta_log") {
      LAKEKIT_TRY(std::vector<FileInfo> files, storage.list(join_path(root, entry.name), {.recursive = true}));
      for (FileInfo& file : files) add_file(groups, {join_path(entry.name, file.name), file.size, file.modified});
    }
  }
  for (const Instant& commit : timeline.instants) {
    for (const WrittenFile& file : commit.written) {
      if (file.path.empty()) continue;
      if (!parse_file_name(file_name(file.path))) return foreign_name(root, commit, file);
      groups[file.group].writes.push_back({commit.time, &file});
    }
    for (const GroupId& id : commit.replaced) {
      std::optional<Version>& replaced_at = groups[id].replaced_at;
      if (!replaced_at) replaced_at = commit.time;
    }
  }
  for (auto& group : groups) {
    put_in_order(group.second.bases);
    put_in_order(group.second.logs);
  }
  return groups;
}

LAKEKIT_INLINE std::optional<Version> last_archived_write(const FileGroups& groups, const Timeline& timeline) {
  std::optional<Version> last;
  const auto note = [&](std::optional<Version> time) {
    if (time > last && timeline.is_archived(*time)) last = time;
  };
  for (const auto& group : groups) {
    for (const GroupFile& base : group.second.bases) note(base.instant);
    for (const GroupFile& log : group.second.logs) note(log.instant);
    for (const FileGroup::Write& write : group.second.writes) note(write.file->previous);
  }
  return last;
}

/// A task that was tried twice leaves two base files of one instant; the commit names the right one.
inline std::optional<GroupFile> base_at(const FileGroup& group, const Timeline& timeline, Version version) {
  std::optional<GroupFile> chosen;
  for (const GroupFile& base : group.bases) {
    if (base.instant > version || !timeline.is_committed(base.instant)) continue;
    if (chosen && chosen->instant == base.instant && chosen->rows) continue;
    chosen = base;
    for (const FileGroup::Write& write : group.writes) {
      if (write.file->path == base.info.name) chosen->rows = write.file->rows;
    }
  }
  return chosen;
}

/// A listing alone would quietly fall back to an older slice, or to none.
inline std::string find_missing(const FileGroups::value_type& entry, const FileSlice& slice, const Timeline& timeline,
                                Version version) {
  const FileGroup& group = entry.second;
  const Version start = slice.base ? slice.base->instant : 0;
  const auto is_there = [&](const std::string& path) {
    const auto named = [&](const GroupFile& file) { return file.info.name == path; };
    return (slice.base && named(*slice.base)) || std::any_of(group.logs.begin(), group.logs.end(), named);
  };
  const std::string whole = concat("file group ", join_path(entry.first.first, entry.first.second));
  for (const FileGroup::Write& write : group.writes) {
    if (write.time > version) {
      const std::optional<Version> previous = write.file->previous;
      if (!previous || *previous > version) return "";
      // A savepoint can keep an older base file when the one that this write followed is gone.
      const bool outlived =
          slice.base && start < *previous && timeline.is_archived(*previous) && write.file->path.ends_with(".parquet");
      return slice.empty() || outlived ? whole : "";
    }
    if (write.time >= start && !is_there(write.file->path)) return write.file->path;
  }
  const bool vanished = group.writes.empty() && group.bases.empty() && group.logs.empty();
  return group.replaced_at && vanished ? whole : "";
}

LAKEKIT_INLINE FileSlice slice_at(const FileGroups::value_type& entry, const Timeline& timeline, Version version) {
  const FileGroup& group = entry.second;
  FileSlice slice{.partition = entry.first.first};
  if (group.replaced_at && *group.replaced_at <= version) return slice;
  slice.base = base_at(group, timeline, version);
  // Before table version 8 a log is named after its base file, or after a compaction that may not have finished.
  // Since then it is named after its own write, and follows the last base file that was begun before that ended.
  for (const GroupFile& log : group.logs) {
    const Instant* write = timeline.find_write(log.instant);
    const Version ended = std::max(log.instant, write && write->action == "deltacommit" ? write->completion : 0);
    const bool may_hold_commits = timeline.is_committed(log.instant) || (write && write->action == "compaction");
    if (may_hold_commits && log.instant <= version && (!slice.base || ended >= slice.base->instant)) {
      slice.logs.push_back(log);
    }
  }
  slice.missing = find_missing(entry, slice, timeline, version);
  return slice;
}

}  // namespace lakekit::detail::hudi
