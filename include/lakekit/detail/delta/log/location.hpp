// Where a table is, and the names of the files in its log.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lakekit/api/data/type.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::delta {

struct TableLocation {
  std::shared_ptr<Storage> storage = nullptr;
  std::string path = {};  ///< The table's folder in `storage`.

  /// `relative`, a plain path and not a URI, under the table's folder.
  std::string file(Label relative) const;
  /// `_delta_log`.
  std::string log_folder() const;
  /// `name` in the log folder.
  std::string log_file(Label name) const;
  std::string commit_path(Version version) const;
};

/// The path in `table.storage` of a `FileAction::path`: decoded once, and under the table's folder unless it is
/// absolute. A URI that this storage cannot reach is refused.
Result<std::string> resolve_path(const TableLocation& table, std::string_view uri);

/// The `FileAction::path` for a plain path relative to the table's folder.
std::string encode_path(std::string_view relative);

}  // namespace lakekit::detail::delta
