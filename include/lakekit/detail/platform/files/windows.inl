// The file system of Windows.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/files/local.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "lakekit/detail/storage/path.hpp"

#ifdef _WIN32

namespace lakekit::detail {
namespace win32 {

/// `OVERLAPPED`, which tells a call where in the file to work.
class Position {
 public:
  explicit Position(uint64_t offset)
      : fields_{0, 0, static_cast<Dword>(offset), static_cast<Dword>(offset >> 32), nullptr} {}
  _OVERLAPPED* get() { return reinterpret_cast<_OVERLAPPED*>(&fields_); }

 private:
  struct {
    uintptr_t status, count;
    Dword low, high;
    Handle event;
  } fields_;
};

inline Errno last_errno(int succeeded) {
  return succeeded ? 0 : errno_of(GetLastError());
}

/// From tenths of a microsecond since 1601.
inline Timestamp timestamp_of(int64_t ticks) {
  return Timestamp(Duration(ticks / 10 - int64_t{11'644'473'600} * 1'000'000));
}

class File final : public FileHandle {
 public:
  File(Opened file, OpenMode mode) : file_(std::move(file)), mode_(mode) {}
  ~File() override { File::close(); }

  Errno read_at(uint64_t offset, std::span<uint8_t> out, size_t& count) override {
    for (count = 0; count < out.size();) {
      const auto asked = static_cast<Dword>(std::min(out.size() - count, largest_transfer));
      Dword got = 0;
      if (!ReadFile(file_.get(), out.data() + count, asked, &got, Position(offset + count).get())) {
        const Dword code = GetLastError();
        return code == fault::end_of_file ? 0 : errno_of(code);
      }
      if (got == 0) break;
      count += got;
    }
    return 0;
  }

  // Reads move the system's own position, so the end is kept here.
  Errno append(Bytes bytes) override { return write_at(end_, bytes); }

  Errno write_at(uint64_t offset, Bytes bytes) override {
    for (end_ = offset; !bytes.empty();) {
      const auto asked = static_cast<Dword>(std::min(bytes.size(), largest_transfer));
      Dword put = 0;
      if (!WriteFile(file_.get(), bytes.data(), asked, &put, Position(end_).get())) return errno_of(GetLastError());
      if (put == 0) return EIO;
      end_ += put;
      bytes = bytes.subspan(put);
    }
    return 0;
  }

  Errno truncate(uint64_t size) override {
    constexpr int end_of_file_info = 6;
    return errno_of(change(file_.get(), end_of_file_info, &size, sizeof size));
  }

  Errno sync() override {
    const Errno code = last_errno(FlushFileBuffers(file_.get()));
    return code == EACCES && mode_ == OpenMode::folder ? ENOTSUP : code;
  }

  Errno lock(bool wait) override {
    constexpr Dword at_once = 1, exclusive = 2;
    locked_ = LockFileEx(file_.get(), exclusive | (wait ? 0 : at_once), 0, 1, 0, Position(lock_offset).get()) != 0;
    return !locked_ && GetLastError() == fault::lock_violation ? EWOULDBLOCK : last_errno(locked_);
  }

  Errno close() override {
    // Left to the system, a lock may outlast its handle for a while.
    if (std::exchange(locked_, false)) UnlockFileEx(file_.get(), 0, 1, 0, Position(lock_offset).get());
    file_ = Opened();
    return 0;
  }

 private:
  /// A locked byte cannot be read by others, so the lock is on one that no file reaches.
  static constexpr uint64_t lock_offset = uint64_t{1} << 62;

  Opened file_;
  OpenMode mode_;
  uint64_t end_ = 0;
  bool locked_ = false;
};

inline Opened open_for(const std::wstring& path, OpenMode mode) {
  if (mode == OpenMode::read) return open_shared(path, right::read, creation::open_existing, flag::folders_too);
  if (mode == OpenMode::create) return open_shared(path, right::write, creation::create_new, 0);
  if (mode == OpenMode::update) return open_shared(path, right::read | right::write, creation::open_always, 0);
  if (mode == OpenMode::nameless) {
    return open_shared(doomed_name(path), right::read | right::write, creation::create_new,
                       flag::temporary | flag::delete_on_close);
  }
  // Flushing a folder takes either right to add to it, and a drive's root grants only the second.
  Opened folder = open_shared(path, right::add_file, creation::open_existing, flag::folders_too);
  if (folder) return folder;
  return open_shared(path, right::add_folder, creation::open_existing, flag::folders_too);
}

inline Opened open_to_look(const std::wstring& path) {
  return open_shared(path, right::read_attributes, creation::open_existing, flag::folders_too);
}

inline Errno look_at(const std::wstring& path, FileInfo& out) {
  struct {  // FILE_BASIC_INFO
    int64_t created, read, written, changed;
    Dword attributes;
  } times;
  Extent extent;
  const Opened file = open_to_look(path);
  Dword code = file ? query(file.get(), 0, &times, sizeof times) : file.fault();
  if (code == 0) code = query(file.get(), Extent::kind, &extent, sizeof extent);
  if (code != 0) return errno_of(code);
  out.is_folder = extent.is_folder != 0;
  out.size = out.is_folder ? 0 : extent.size;
  out.allocated = extent.allocated;
  out.modified = timestamp_of(times.written);
  return 0;
}

/// `FILE_ID_BOTH_DIR_INFO`.
struct Entry {
  static constexpr int kind = 10;
  Dword next, index;
  int64_t created, read, written, changed;
  uint64_t size, allocated;
  Dword attributes, name_bytes, reparse_tag;
  uint8_t short_name_bytes;
  wchar_t short_name[12];
  int64_t id;
  wchar_t name[1];
};

inline void add_entry(const std::wstring& folder, const Entry& entry, const ListOptions& options,
                      std::vector<FileInfo>& out) {
  const auto* first = reinterpret_cast<const wchar_t*>(reinterpret_cast<const char*>(&entry) + offsetof(Entry, name));
  const std::wstring_view name(first, entry.name_bytes / sizeof(wchar_t));
  FileInfo info{.name = to_utf8(name), .modified = timestamp_of(entry.written), .allocated = entry.allocated};
  if (name == L"." || name == L".." || !is_wanted(options, info.name) || is_doomed(folder, name)) return;
  info.is_folder = (entry.attributes & flag::folder) != 0;
  info.size = info.is_folder ? 0 : entry.size;
  // Other reparse points, such as a cloud drive's, are files and folders in their own right. Wine gives no tag.
  constexpr Dword stands_for_another = 0x20000000;
  if ((entry.attributes & flag::reparse_point) &&
      (entry.reparse_tag == 0 || (entry.reparse_tag & stands_for_another))) {
    if (look_at(path_in(folder, name), info) != 0 || (options.recursive && info.is_folder)) return;
  }
  out.push_back(std::move(info));
}

/// Spark keeps a checksum beside each local file that it writes, and refuses a later file of that name by it.
inline void remove_hadoop_checksum(const std::wstring& path) {
  const size_t name = path.rfind(L'\\') + 1;
  DeleteFileW((path.substr(0, name) + L'.' + path.substr(name) + L".crc").c_str());
}

class WindowsFileSystem final : public FileSystem {
 public:
  Errno open(const std::string& path, OpenMode mode, std::unique_ptr<FileHandle>& out) override {
    const std::wstring name = native_path(path);
    if (name.empty()) return mode == OpenMode::read ? ENOENT : EILSEQ;
    Opened file = open_for(name, mode);
    if (!file) return mode != OpenMode::read && file.fault() == fault::invalid_name ? EILSEQ : errno_of(file.fault());
    Extent extent = {};
    if (mode == OpenMode::read) {
      if (GetFileType(file.get()) != disk_file) return ESPIPE;
      if (const Dword code = query(file.get(), Extent::kind, &extent, sizeof extent)) return errno_of(code);
      if (extent.is_folder) return EISDIR;
    }
    out = std::make_unique<File>(std::move(file), mode);
    out->size_when_opened = extent.size;
    return 0;
  }

  Errno make_folder(const std::string& path) override {
    const std::wstring name = native_path(path);
    if (name.empty()) return EILSEQ;
    const Errno code = last_errno(CreateDirectoryW(name.c_str(), nullptr));
    // A drive's root is "denied", not "there already".
    return code != 0 && code != ENOENT && open_to_look(name) ? EEXIST : code;
  }

  Errno move(const std::string& from, const std::string& to, MoveMode mode) override {
    // Every file system of Windows renames without replacing, so links are never needed.
    if (mode == MoveMode::link) return ENOSYS;
    const std::wstring target = native_path(to);
    if (target.empty()) return EILSEQ;
    if (mode == MoveMode::no_replace) return errno_of(rename_if_absent(native_path(from), target));
    remove_hadoop_checksum(target);
    return errno_of(rename_over(native_path(from), target));
  }

  Errno remove(const std::string& path) override {
    const std::wstring name = native_path(path);
    if (name.empty()) return ENOENT;
    remove_hadoop_checksum(name);
    return errno_of(remove_name(name));
  }

  Errno stat(const std::string& path, FileInfo& out) override { return look_at(native_path(path), out); }

  Errno list(const std::string& folder, const ListOptions& options, std::vector<FileInfo>& out) override {
    const std::wstring name = native_path(folder);
    const Opened listed = open_shared(name, right::read, creation::open_existing, flag::folders_too);
    Extent extent = {};
    Dword code = listed ? query(listed.get(), Extent::kind, &extent, sizeof extent) : listed.fault();
    if (code == 0 && !extent.is_folder) return ENOTDIR;
    std::vector<Entry> batch(128);
    while (code == 0 && (code = query(listed.get(), Entry::kind, batch.data(), batch.size() * sizeof(Entry))) == 0) {
      for (const Entry* entry = batch.data();;) {
        add_entry(name, *entry, options, out);
        if (entry->next == 0) break;
        entry = reinterpret_cast<const Entry*>(reinterpret_cast<const char*>(entry) + entry->next);
      }
    }
    return code == fault::no_more_files ? 0 : errno_of(code);
  }

  Errno free_space(const std::string& folder, uint64_t& out) override {
    const std::wstring name = native_path(folder);
    if (name.empty()) return ENOENT;
    auto* available = reinterpret_cast<_ULARGE_INTEGER*>(&out);
    return last_errno(GetDiskFreeSpaceExW(path_in(name, L"").c_str(), available, nullptr, nullptr));
  }

  Errno real_path(const std::string& path, std::string& out) override {
    const std::wstring name = native_path(path);
    const Opened file = open_to_look(name);
    if (!file) return errno_of(file.fault());
    out = text_from([&](wchar_t* text, Dword room) { return GetFinalPathNameByHandleW(file.get(), text, room, 0); });
    // Some RAM disks cannot tell.
    out = normalize_path(local_spelling(out.empty() ? to_utf8(name) : out));
    return 0;
  }
};

}  // namespace win32

LAKEKIT_INLINE std::shared_ptr<FileSystem> local_file_system() {
  return std::make_shared<win32::WindowsFileSystem>();
}

}  // namespace lakekit::detail

#endif
