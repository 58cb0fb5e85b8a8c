// Paths and URLs as text.
#pragma once

#include <algorithm>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE std::string join_path(std::string_view folder, std::string_view name) {
  const bool needs_slash = !folder.empty() && !name.empty() && folder.back() != '/';
  return concat(folder, needs_slash ? "/" : "", name);
}

LAKEKIT_INLINE std::string_view parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == path.npos ? 0 : slash == 0 ? 1 : slash);
}

LAKEKIT_INLINE std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

LAKEKIT_INLINE bool paths_overlap(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return b.starts_with(a) && (a == b || a.ends_with('/') || b[a.size()] == '/');
}

LAKEKIT_INLINE std::string_view url_scheme(std::string_view url) {
  const size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-");
  if (end == 0 || end == url.npos) return {};
  const std::string_view scheme = url.substr(0, end);
  return url.substr(end).starts_with(equals_ignoring_case(scheme, "file") ? ":/" : "://") ? scheme : "";
}

LAKEKIT_INLINE bool is_s3_scheme(std::string_view scheme) {
  const std::string lower = to_lower(scheme);
  return lower == "s3" || lower == "s3a" || lower == "s3n";
}

LAKEKIT_INLINE std::string normalize_path(std::string_view path) {
  const std::string_view scheme = url_scheme(path);
  const size_t slash = scheme.empty() ? 0 : std::min(path.find('/', scheme.size() + 3), path.size());
  const bool absolute = !scheme.empty() || path.starts_with('/');
  std::string normal(scheme.empty() && absolute ? "/" : path.substr(0, slash));
  const size_t root = normal.size();
  size_t removable = 0;  // the parts at the end that are not ".."
  for (const std::string_view part : split(path.substr(slash), '/')) {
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
  return percent_decode(rest);
}

LAKEKIT_INLINE std::string absolute_uri(std::string_view canonical_path) {
  const std::string_view scheme = url_scheme(canonical_path);
  const std::string_view rest = canonical_path.substr(scheme.empty() ? 0 : scheme.size() + 3);
  return concat(scheme.empty() ? "file" : scheme, "://", percent_encode(rest, "/-._~="));
}

LAKEKIT_INLINE bool is_temporary_name(std::string_view name) {
  return name.starts_with('.') && name.ends_with(".tmp");
}

}  // namespace lakekit::detail
