// Choosing the storage for a URL.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/s3_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {

LAKEKIT_INLINE Result<Location> open_storage(std::string_view url, std::shared_ptr<Storage> storage) {
  using namespace detail;
  if (url.empty()) return fail(Errc::invalid_argument, "the path is empty");
  const std::string scheme = to_lower(url_scheme(url));
  std::string path = scheme == "file" ? resolve_uri("", url) : std::string(url);
  if (path.find('\0') != path.npos) return fail(Errc::invalid_argument, quote(url), ": a path cannot hold a zero byte");
  if (on_windows && (scheme.empty() || scheme == "file")) path = local_spelling(path);
  if (!on_windows && scheme == "file" && path.starts_with("//")) {
    return fail(Errc::invalid_argument, url, ": a file URL cannot name a host; write file:///absolute/path");
  }
  if (is_s3_scheme(scheme)) {
    path = normalize_path(concat("s3", url.substr(scheme.size())));
    // Not quoted back: Hadoop's old spelling has the keys before the bucket.
    if (path.find_first_of(":@", 5) < path.find('/', 5)) {
      return fail(Errc::invalid_argument, "an s3:// URL takes no keys and no port; use the AWS_* variables");
    }
  }
  while (path.size() > root_size(path) && path.back() == '/') path.pop_back();

  if (!storage && (scheme.empty() || scheme == "file")) storage = local_storage();
  if (!storage && is_s3_scheme(scheme)) {
    Result<std::shared_ptr<Storage>> remote = s3_storage();
    if (!remote) return remote.error().at(url);
    storage = *std::move(remote);
  }
  if (!storage) return fail(Errc::unsupported, scheme, ":// is not supported; use a local path, file:// or s3://");
  return Location{.storage = std::move(storage), .path = std::move(path)};
}

}  // namespace lakekit
