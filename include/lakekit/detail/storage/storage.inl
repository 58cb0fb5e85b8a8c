// What every storage shares, and choosing one for a URL.
#pragma once

#include <time.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

#include "lakekit/core/config.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/storage/file_system/file_system.hpp"
#include "lakekit/storage/path.hpp"
#include "lakekit/storage/s3/s3_storage.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit {
namespace detail {

inline Timestamp system_now() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

inline void system_sleep(Duration duration) {
  if (duration.count() <= 0) return;
  timespec left{};
  left.tv_sec = static_cast<time_t>(duration.count() / 1'000'000);
  left.tv_nsec = static_cast<long>(duration.count() % 1'000'000 * 1000);
  while (::nanosleep(&left, &left) < 0 && errno == EINTR) continue;
}

LAKEKIT_INLINE Timestamp FileSystem::now() {
  return system_now();
}

LAKEKIT_INLINE void FileSystem::sleep(Duration duration) {
  system_sleep(duration);
}

inline Status write_whole(Storage& storage, std::string_view path, Bytes bytes, Placement placement,
                          Durability durability) {
  LAKEKIT_TRY(auto file, storage.create(path, placement, durability));
  LAKEKIT_CHECK(file->append(bytes));
  return file->close();
}

LAKEKIT_INLINE Status check_range(const ReadableFile& file, uint64_t offset, uint64_t length) {
  if (offset <= file.size() && length <= file.size() - offset) return {};
  return fail(Errc::corrupt, file.path(), ": ", length, " bytes at offset ", offset, " lie past the end of the file (",
              file.size(), " bytes); it is cut short or damaged");
}

LAKEKIT_INLINE Status sync_parents(Storage& storage, std::string_view root, std::span<const std::string> files) {
  std::vector<std::string_view> folders;
  for (const std::string& file : files) {
    std::string_view folder = file;
    while (folder.size() > root.size() && parent_path(folder) != folder) {
      folder = parent_path(folder);
      const auto place = std::lower_bound(folders.begin(), folders.end(), folder);
      if (place != folders.end() && *place == folder) break;
      folders.insert(place, folder);
    }
  }
  for (const std::string_view folder : folders) LAKEKIT_CHECK(storage.sync_folder(folder));
  return {};
}

}  // namespace detail

LAKEKIT_INLINE Status ReadableFile::read(uint64_t offset, uint64_t length, Buffer& out) const {
  LAKEKIT_CHECK(detail::check_range(*this, offset, length));
  if (const Status sized = out.reset(length); !sized) return sized.error().at(path());
  return read_into(offset, {out.data(), out.size()});
}

LAKEKIT_INLINE Result<Buffer> Storage::read(std::string_view path) {
  LAKEKIT_TRY(auto file, open(path));
  Buffer bytes;
  LAKEKIT_CHECK(file->read(0, file->size(), bytes));
  return bytes;
}

LAKEKIT_INLINE Timestamp Storage::now() {
  return detail::system_now();
}

LAKEKIT_INLINE void Storage::sleep(Duration duration) {
  detail::system_sleep(duration);
}

LAKEKIT_INLINE Status Storage::put_if_absent(std::string_view path, Bytes bytes, Durability durability) {
  return detail::write_whole(*this, path, bytes, Placement::if_absent, durability);
}

LAKEKIT_INLINE Status Storage::replace(std::string_view path, Bytes bytes, Durability durability) {
  return detail::write_whole(*this, path, bytes, Placement::replace, durability);
}

LAKEKIT_INLINE Result<Location> open_storage(std::string_view url, std::shared_ptr<Storage> storage) {
  using namespace detail;
  if (url.empty()) return fail(Errc::invalid_argument, "the path is empty");
  const std::string scheme = to_lower(url_scheme(url));
  std::string path = scheme == "file" ? resolve_uri("", url) : std::string(url);
  if (path.find('\0') != path.npos) return fail(Errc::invalid_argument, quote(url), ": a path cannot hold a zero byte");
  if (scheme == "file" && path.starts_with("//")) {
    return fail(Errc::invalid_argument, url, ": a file URL cannot name a host; write file:///absolute/path");
  }
  if (is_s3_scheme(scheme)) {
    path = normalize_path(concat("s3", url.substr(scheme.size())));
    // Not quoted back: Hadoop's old spelling has the keys before the bucket.
    if (path.find_first_of(":@", 5) < path.find('/', 5)) {
      return fail(Errc::invalid_argument, "an s3:// URL takes no keys and no port; use the AWS_* variables");
    }
  }
  while (path.size() > 1 && path.back() == '/') path.pop_back();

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
