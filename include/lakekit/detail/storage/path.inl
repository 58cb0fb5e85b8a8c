// Paths and URLs as text.
#pragma once

#include <algorithm>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail {

inline size_t last_slash(std::string_view path) {
  return on_windows ? path.find_last_of("/\\") : path.rfind('/');
}

LAKEKIT_INLINE bool has_drive(std::string_view path) {
  return on_windows && path.size() >= 2 && path[1] == ':' && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
}

LAKEKIT_INLINE size_t root_size(std::string_view path) {
  if (has_drive(path)) return path.substr(2).starts_with('/') ? 3 : 0;
  if (on_windows && path.starts_with("//")) {
    const size_t after_server = std::min(path.find('/', 2), path.size());
    return std::min(path.find('/', after_server + 1), path.size());
  }
  return path.starts_with('/');
}

LAKEKIT_INLINE std::string local_spelling(std::string_view path) {
  std::string plain(path);
  if constexpr (on_windows) {
    std::replace(plain.begin(), plain.end(), '\\', '/');
    if (plain.starts_with("//?/UNC/")) plain.erase(2, 6);
    if (plain.starts_with("//?/") && has_drive(plain.substr(4))) plain.erase(0, 4);
    const bool has_dot = plain.size() > 2 && plain.substr(2, plain.find('/') - 2) == ".";
    if (has_drive(plain) && root_size(plain) == 0 && !has_dot) plain.insert(2, "./");
  }
  return plain;
}

LAKEKIT_INLINE std::string join_path(std::string_view folder, std::string_view name) {
  const bool needs_slash = !folder.empty() && !name.empty() && folder.back() != '/';
  return concat(folder, needs_slash ? "/" : "", name);
}

LAKEKIT_INLINE std::string_view parent_path(std::string_view path) {
  const size_t slash = last_slash(path);
  if (on_windows && slash < root_size(path)) return path.substr(0, root_size(path));
  return path.substr(0, slash == path.npos ? 0 : slash == 0 ? 1 : slash);
}

LAKEKIT_INLINE std::string_view file_name(std::string_view path) {
  return path.substr(std::max(last_slash(path) + 1, on_windows ? root_size(path) : 0));
}

LAKEKIT_INLINE bool paths_overlap(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return b.starts_with(a) && (a == b || a.ends_with('/') || b[a.size()] == '/');
}

LAKEKIT_INLINE std::string_view url_scheme(std::string_view url) {
  const size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-");
  if (end == 0 || end == url.npos || has_drive(url)) return {};
  const std::string_view scheme = url.substr(0, end);
  return url.substr(end).starts_with(equals_ignoring_case(scheme, "file") ? ":/" : "://") ? scheme : "";
}

LAKEKIT_INLINE bool is_s3_scheme(std::string_view scheme) {
  const std::string lower = to_lower(scheme);
  return lower == "s3" || lower == "s3a" || lower == "s3n";
}

LAKEKIT_INLINE std::string normalize_path(std::string_view path) {
  const std::string_view scheme = url_scheme(path);
  const size_t root = scheme.empty() ? root_size(path) : std::min(path.find('/', scheme.size() + 3), path.size());
  const bool absolute = root != 0;
  std::string normal(path.substr(0, root));
  size_t removable = 0;  // the parts at the end that are not ".."
  for (const std::string_view part : split(path.substr(root), '/')) {
    if (part.empty() || part == ".") continue;
    const bool up = part == "..";
    if (up && removable > 0) {
      --removable;
      normal.resize(std::max(parent_path(normal).size(), root));
    } else if (!up || !absolute) {
      removable += !up;
      normal = join_path(normal, part);
    }
  }
  return normal.empty() ? "." : normal;
}

LAKEKIT_INLINE std::string resolve_uri(std::string_view root, std::string_view uri) {
  const std::string_view scheme = url_scheme(uri);
  if (scheme.empty()) {
    if (!uri.starts_with('/')) return join_path(root, percent_decode(uri));
    // A path with no scheme stays on the table's own store, and in its bucket.
    const size_t scheme_size = url_scheme(root).size();
    return concat(root.substr(0, scheme_size == 0 ? 0 : root.find('/', scheme_size + 3)), percent_decode(uri));
  }
  std::string_view rest = uri.substr(scheme.size() + 1);
  if (is_s3_scheme(scheme)) return concat("s3:", percent_decode(rest));
  if (!equals_ignoring_case(scheme, "file")) return percent_decode(uri);
  if (rest.starts_with("//localhost/")) rest.remove_prefix(11);
  if (rest.starts_with("///")) rest.remove_prefix(2);
  std::string path = percent_decode(rest);
  if constexpr (on_windows) {
    const size_t slashes = std::min(path.find_first_not_of('/'), path.size());
    if (has_drive(path.substr(slashes))) path.erase(0, slashes);
  }
  return path;
}

LAKEKIT_INLINE std::string absolute_uri(std::string_view canonical_path) {
  if (has_drive(canonical_path)) return concat("file:///", percent_encode(canonical_path, ":/-._~="));
  if (on_windows && canonical_path.starts_with("//")) return concat("file:", percent_encode(canonical_path, "/-._~="));
  const std::string_view scheme = url_scheme(canonical_path);
  const std::string_view rest = canonical_path.substr(scheme.empty() ? 0 : scheme.size() + 3);
  return concat(scheme.empty() ? "file" : scheme, "://", percent_encode(rest, "/-._~="));
}

LAKEKIT_INLINE bool is_temporary_name(std::string_view name) {
  return name.starts_with('.') && name.ends_with(".tmp");
}

}  // namespace lakekit::detail
