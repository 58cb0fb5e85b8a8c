// File groups, and the slice of each that holds its rows at some version.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/detail/hudi/format/timeline.hpp"

namespace lakekit::detail::hudi {

/// A base file or a log file.
struct GroupFile {
  FileInfo info = {};  ///< Named from the table's folder.
  Version instant = 0;
  int64_t log_version = 0;
  std::optional<uint64_t> rows = std::nullopt;
};

struct FileGroup {
  /// A committed write to the group.
  struct Write {
    Version time;
    const WrittenFile* file;
  };

  std::vector<GroupFile> bases = {};  ///< Oldest first, committed or not.
  std::vector<GroupFile> logs = {};   ///< In the order in which they apply.
  std::vector<Write> writes = {};     ///< Those of the active timeline, oldest first.
  std::optional<Version> replaced_at = std::nullopt;
};

using FileGroups = std::map<GroupId, FileGroup>;

struct FileSlice {
  std::string partition = {};
  std::optional<GroupFile> base = std::nullopt;
  std::vector<GroupFile> logs = {};  ///< They may also hold blocks of later or failed writes.
  std::string missing = {};          ///< What should be there too, and is not.

  bool empty() const { return !base && logs.empty() && missing.empty(); }
};

/// Lists the data files. The result points into `timeline`.
Result<FileGroups> list_file_groups(Storage& storage, std::string_view root, const Timeline& timeline);

/// The latest write that has left the active timeline, as far as file names and the writes that followed it tell.
std::optional<Version> last_archived_write(const FileGroups& groups, const Timeline& timeline);

FileSlice slice_at(const FileGroups::value_type& group, const Timeline& timeline, Version version);

}  // namespace lakekit::detail::hudi
