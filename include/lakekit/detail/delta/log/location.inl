// Paths in a table.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE std::string TableLocation::file(Label relative) const {
  return join_path(path, relative);
}

LAKEKIT_INLINE std::string TableLocation::log_folder() const {
  return file("_delta_log");
}

LAKEKIT_INLINE std::string TableLocation::log_file(Label name) const {
  return join_path(log_folder(), name);
}

LAKEKIT_INLINE std::string TableLocation::commit_path(Version version) const {
  return log_file(log_name(version, ".json"));
}

LAKEKIT_INLINE Result<std::string> resolve_path(const TableLocation& table, std::string_view uri) {
  std::string path = resolve_uri(table.path, uri);
  if (path.find('\0') != std::string::npos) {
    return fail(Errc::corrupt, table.path, ": the log names the file ", quote(uri), ", which holds a zero byte");
  }
  if (url_scheme(path) != url_scheme(table.path)) {
    return fail(Errc::unsupported, table.path, ": the log names ", quote(uri),
                ", which is in another kind of storage than the table");
  }
  if (on_windows && url_scheme(path).empty()) {
    // Windows would take a backslash for a slash, and would offer the user's credentials to any server that is named.
    const std::string_view share = std::string_view(path).substr(0, path.starts_with("//") ? root_size(path) : 0);
    const bool other_share =
        !share.empty() && !equals_ignoring_case(share, table.path.substr(0, root_size(table.path)));
    if (other_share || path.find('\\') != std::string::npos) {
      return fail(Errc::unsupported, table.path, ": the log names ", quote(uri),
                  other_share ? ", which is on another network share" : ", and no name on Windows holds a backslash");
    }
  }
  return path;
}

LAKEKIT_INLINE std::string encode_path(std::string_view relative) {
  // deltalake spells a path anew when it removes the file, and this is its spelling. In the first part, a colon would
  // end a scheme.
  constexpr std::string_view bare = ":/=-_.~!$&'()+,;@";
  const size_t first = std::min(relative.find('/'), relative.size());
  return percent_encode(relative.substr(0, first), bare.substr(1)) + percent_encode(relative.substr(first), bare);
}

}  // namespace lakekit::detail::delta
