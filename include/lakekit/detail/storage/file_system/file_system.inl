// A storage on any file system.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/clock.hpp"
#include "lakekit/detail/storage/file_system/files.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail {
namespace disk {

inline bool is_missing(Errno code) {
  return code == ENOENT || code == ENOTDIR;
}

/// Through the C library, since `std::sort` would add 1.5 KB to every program that touches a file.
inline std::vector<FileInfo> sorted_by_name(std::vector<FileInfo> entries) {
  if (entries.size() < 2) return entries;
  std::vector<FileInfo*> order(entries.size());
  for (size_t index = 0; index < entries.size(); ++index) order[index] = &entries[index];
  std::qsort(order.data(), order.size(), sizeof(void*), [](const void* a, const void* b) {
    return (*static_cast<FileInfo* const*>(a))->name.compare((*static_cast<FileInfo* const*>(b))->name);
  });
  std::vector<FileInfo> sorted(entries.size());
  for (size_t index = 0; index < entries.size(); ++index) sorted[index] = std::move(*order[index]);
  return sorted;
}

class LockedFile final : public OwnedFile {
 public:
  explicit LockedFile(std::string_view name) : path(name) {}

  Status write_at(uint64_t offset, Bytes bytes) override { return checked(handle->write_at(offset, bytes), "write"); }
  Status truncate(uint64_t size) override { return checked(handle->truncate(size), "shorten"); }
  Status sync() override { return checked(handle->sync(), "sync"); }
  Status checked(Errno code, const char* action) const { return code ? system_error(code, action, path) : Status(); }

  std::string path;
  std::unique_ptr<FileHandle> handle;
};

class DiskStorage final : public Storage {
 public:
  explicit DiskStorage(std::shared_ptr<FileSystem> file_system) : file_system_(std::move(file_system)) {}

  Result<std::shared_ptr<ReadableFile>> open(std::string_view path, std::optional<uint64_t>) override {
    std::string name(path);
    std::unique_ptr<FileHandle> handle;
    if (const Errno code = file_system_->open(name, OpenMode::read, handle)) return system_error(code, "open", path);
    return std::make_shared<OpenFile>(std::move(name), std::move(handle));
  }

  Result<std::unique_ptr<WritableFile>> create(std::string_view path, Placement placement,
                                               Durability durability) override {
    auto file = std::make_unique<NewFile>(file_system_, path, placement, durability);
    LAKEKIT_CHECK(file->start());
    return file;
  }

  Result<std::unique_ptr<SpillFile>> create_spill(std::string_view folder) override {
    std::unique_ptr<FileHandle> handle;
    std::string place = folder_or_here(folder);
    Errno code = file_system_->open(place, OpenMode::nameless, handle);
    while (is_missing(code) && folder_or_here(parent_path(place)) != place) {
      place = folder_or_here(parent_path(place));
      code = file_system_->open(place, OpenMode::nameless, handle);
    }
    if (code == EROFS || code == EACCES || code == EPERM) {
      place = system_temporary_folder();
      code = file_system_->open(place, OpenMode::nameless, handle);
    }
    if (code != 0) return system_error(code, "create a scratch file", place);
    return std::make_unique<OpenFile>(concat("scratch file in ", place), std::move(handle));
  }

  Result<std::vector<FileInfo>> list(std::string_view folder, const ListOptions& options) override {
    std::vector<FileInfo> entries;
    LAKEKIT_CHECK(options.recursive ? list_tree(folder, options, entries) : list_one(folder, options, entries));
    return sorted_by_name(std::move(entries));
  }

  Result<std::optional<FileInfo>> stat(std::string_view path) override {
    FileInfo info{.name = std::string(file_name(path))};
    const Errno code = file_system_->stat(folder_or_here(path), info);
    if (is_missing(code)) return std::nullopt;
    if (code != 0) return system_error(code, "look at it", path);
    return info;
  }

  Status remove(std::string_view path) override {
    const Errno code = file_system_->remove(std::string(path));
    if (code != 0 && !is_missing(code)) return system_error(code, "remove", path);
    return {};
  }

  Status rename(std::string_view from, std::string_view to) override {
    size_t made = 0;
    Errno code = make_folders(*file_system_, parent_path(to), made);
    if (code == 0) code = file_system_->move(std::string(from), std::string(to), MoveMode::replace);
    if (code != 0) return system_error(code, concat("move it to ", to), from);
    return {};
  }

  Status sync_folder(std::string_view folder) override {
    const Errno code = disk::sync_folder(*file_system_, folder);
    // A folder above the table that may be passed through but not read was not made by us, and cannot be synced.
    if (code != 0 && code != EACCES) return system_error(code, "sync", folder);
    return {};
  }

  Result<std::optional<uint64_t>> free_space(std::string_view folder) override {
    uint64_t bytes = 0;
    const Errno code = file_system_->free_space(folder_or_here(folder), bytes);
    if (is_missing(code) && parent_path(folder) != folder) return free_space(parent_path(folder));
    if (code != 0) return system_error(code, "measure the free space", folder);
    return bytes == UINT64_MAX ? std::nullopt : std::optional(bytes);
  }

  Result<std::string> canonical(std::string_view path) override {
    std::string real;
    const Errno code = file_system_->real_path(folder_or_here(path), real);
    if (code == 0) return real;
    if (!is_missing(code) || parent_path(path) == path) return system_error(code, "resolve", path);
    LAKEKIT_TRY(real, canonical(parent_path(path)));
    return normalize_path(join_path(real, file_name(path)));
  }

  Result<std::unique_ptr<OwnedFile>> own(std::string_view path) override {
    auto file = std::make_unique<LockedFile>(path);
    size_t made = 0;
    Errno code = make_folders(*file_system_, parent_path(path), made);
    if (code == 0) code = file_system_->open(file->path, OpenMode::update, file->handle);
    if (code == 0) code = file->handle->lock(false);
    if (code == EWOULDBLOCK) return fail(Errc::conflict, path, ": it is in use");
    LAKEKIT_CHECK(file->checked(code, "open"));
    return file;
  }

  Timestamp now() override { return file_system_->now(); }
  void sleep(Duration duration) override { file_system_->sleep(duration); }

 private:
  Status list_one(std::string_view folder, const ListOptions& options, std::vector<FileInfo>& out) {
    const Errno code = file_system_->list(folder_or_here(folder), options, out);
    if (code != 0 && !is_missing(code)) return system_error(code, "list", folder);
    return {};
  }

  Status list_tree(std::string_view root, const ListOptions& options, std::vector<FileInfo>& out) {
    std::vector<std::string> pending(1);
    while (!pending.empty()) {
      const std::string prefix = std::move(pending.back());
      pending.pop_back();
      std::vector<FileInfo> entries;
      LAKEKIT_CHECK(list_one(join_path(root, prefix), {.recursive = true, .details = options.details}, entries));
      for (FileInfo& entry : entries) {
        entry.name = join_path(prefix, entry.name);
        if (entry.is_folder) {
          pending.push_back(std::move(entry.name));
        } else if (is_wanted(options, entry.name)) {
          out.push_back(std::move(entry));
        }
      }
    }
    return {};
  }

  std::shared_ptr<FileSystem> file_system_;
};

inline const char* reason_for(Errno code) {
  if constexpr (on_windows) {
    if (code == EILSEQ) return "Windows does not allow that name; use UTF-8, and none of < > : \" | ? *";
    if (code == EBUSY) return "another program holds it, and does not share it";
    if (code == ENOTSUP) return "the file system cannot do that";
  }
  switch (code) {
    case EISDIR:
      return "it is a folder";
    case ESPIPE:
      return "it is not a regular file; save it to one first";
    case ENOSPC:
      return "the disk is full; free some space and run again";
    case EMFILE:
      return "too many open files; raise the limit with ulimit -n";
    default:
      return std::strerror(code);
  }
}

}  // namespace disk

LAKEKIT_INLINE Timestamp FileSystem::now() {
  return system_now();
}

LAKEKIT_INLINE void FileSystem::sleep(Duration duration) {
  system_sleep(duration);
}

LAKEKIT_INLINE std::shared_ptr<Storage> storage_on(std::shared_ptr<FileSystem> file_system) {
  return std::make_shared<disk::DiskStorage>(std::move(file_system));
}

LAKEKIT_INLINE Error system_error(Errno code, Label action, std::string_view path) {
  Errc kind = Errc::io;
  if (disk::is_missing(code)) kind = Errc::not_found;
  if (code == EEXIST) kind = Errc::already_exists;
  if (is_out_of_space(code) || code == EFBIG) kind = Errc::no_space;
  return fail(kind, path, ": cannot ", action, ": ", disk::reason_for(code));
}

}  // namespace lakekit::detail
