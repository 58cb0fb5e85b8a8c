// Folders of data files, as Hive and Spark lay them out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::hive {

/// Markers, checksums and unfinished work, which Hive and Spark pass over too.
bool is_hidden(const FileInfo& file);
/// Refuses a file, named from `folder`, that shows that only some of the files there count.
Status check_plain_folder(std::string_view folder, std::string_view file);

using FolderValues = std::vector<std::pair<std::string, std::optional<std::string>>>;
/// What the folders `name=value` of a file's path say.
FolderValues values_in_folders(std::string_view path);
/// A type that gives back every value as it is spelt, so that `007` stays a string.
Type type_of_values(std::span<const std::string_view> texts);

}  // namespace lakekit::detail::hive
