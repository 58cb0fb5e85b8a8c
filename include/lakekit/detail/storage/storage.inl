// What every storage shares.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/clock.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail {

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

}  // namespace lakekit
