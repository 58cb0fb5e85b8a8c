// The file system of Linux, macOS, the BSDs and WASI.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/platform/files/local.hpp"
#include "lakekit/detail/platform/files/posix.hpp"
#include "lakekit/detail/platform/files/wasi.hpp"
#include "lakekit/detail/storage/path.hpp"

#if LAKEKIT_WITH_OS && !defined(_WIN32)

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef __wasi__
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace lakekit::detail {
namespace posix {

/// macOS refuses to move 2 GiB or more in one call.
inline constexpr size_t largest_transfer = size_t{1} << 30;

inline Errno errno_of(int result) {
  return result < 0 ? errno : 0;
}

LAKEKIT_INLINE Errno look_at(int descriptor, const char* name, int flags, FileStatus& out) {
#if defined(__GLIBC__) && __SIZEOF_POINTER__ == 4 && defined(STATX_BASIC_STATS)
  // Nor can a header choose _TIME_BITS, and without it `stat` refuses a file that is dated after 2038.
  struct statx found;
  if (::statx(descriptor, name ? name : "", name ? flags : AT_EMPTY_PATH, STATX_BASIC_STATS, &found) < 0) return errno;
  out = {found.stx_mode, found.stx_nlink, found.stx_size, found.stx_blocks,
         found.stx_mtime.tv_sec * 1'000'000 + found.stx_mtime.tv_nsec / 1000};
#else
  struct LAKEKIT_DETAIL_LARGE(stat) found;
  const int result = name ? LAKEKIT_DETAIL_LARGE(fstatat)(descriptor, name, &found, flags)
                          : LAKEKIT_DETAIL_LARGE(fstat)(descriptor, &found);
  if (result < 0) return errno;
#ifdef __APPLE__
  const timespec& time = found.st_mtimespec;
#else
  const timespec& time = found.st_mtim;
#endif
  out = {found.st_mode, static_cast<unsigned>(found.st_nlink), static_cast<uint64_t>(found.st_size),
         static_cast<uint64_t>(found.st_blocks), int64_t{time.tv_sec} * 1'000'000 + time.tv_nsec / 1000};
#endif
  return 0;
}

inline void describe(const FileStatus& status, FileInfo& out) {
  out.is_folder = S_ISDIR(status.mode);
  out.size = out.is_folder ? 0 : status.size;
  out.allocated = status.blocks * 512;
  out.modified = Timestamp(Duration(status.microseconds));
}

LAKEKIT_INLINE int open_descriptor(const std::string& path, int flags, unsigned permissions) {
  return retry([&] { return LAKEKIT_DETAIL_LARGE(open)(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, permissions); });
}

class Descriptor : public FileHandle {
 public:
  Descriptor(int descriptor, OpenMode mode) : descriptor_(descriptor), mode_(mode) {}
  ~Descriptor() override { Descriptor::close(); }

  Errno read_at(uint64_t offset, std::span<uint8_t> out, size_t& count) override {
    for (count = 0; count < out.size();) {
      const ssize_t got = retry([&] {
        return LAKEKIT_DETAIL_LARGE(pread)(descriptor_, out.data() + count,
                                           std::min(out.size() - count, largest_transfer),
                                           static_cast<int64_t>(offset + count));
      });
      if (got <= 0) return got < 0 ? errno : 0;
      count += static_cast<size_t>(got);
    }
    return 0;
  }

  Errno append(Bytes bytes) override {
    while (!bytes.empty()) {
      const ssize_t put =
          retry([&] { return ::write(descriptor_, bytes.data(), std::min(bytes.size(), largest_transfer)); });
      if (put <= 0) return put < 0 ? errno : EIO;
      bytes = bytes.subspan(static_cast<size_t>(put));
    }
    return 0;
  }

  Errno write_at(uint64_t offset, Bytes bytes) override {
    return LAKEKIT_DETAIL_LARGE(lseek)(descriptor_, static_cast<int64_t>(offset), SEEK_SET) < 0 ? errno : append(bytes);
  }

  Errno truncate(uint64_t size) override {
    return errno_of(retry([&] { return LAKEKIT_DETAIL_LARGE(ftruncate)(descriptor_, static_cast<int64_t>(size)); }));
  }

#ifdef SYNC_FILE_RANGE_WRITE
  void start_sync(uint64_t offset, uint64_t size) override {
    ::sync_file_range(descriptor_, static_cast<int64_t>(offset), static_cast<int64_t>(size), SYNC_FILE_RANGE_WRITE);
  }
#endif

  Errno sync() override {
#ifdef __APPLE__
    // A plain fsync there leaves the bytes in the drive's cache. Only a file system that lacks the better call gets it.
    if (retry([&] { return ::fcntl(descriptor_, F_FULLFSYNC); }) == 0) return 0;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return errno;
#else
    if (mode_ != OpenMode::folder) return errno_of(retry([&] { return ::fdatasync(descriptor_); }));
#endif
    const Errno code = errno_of(retry([&] { return ::fsync(descriptor_); }));
#ifdef __wasi__
    if (code == EBADF) return ENOTSUP;  // from a runtime that cannot sync a folder
#endif
    return code;
  }

#ifdef __wasi__
  Errno lock(bool wait) override {
    return wait ? ENOLCK : lock_.take(descriptor_);
  }
#else
  Errno lock(bool wait) override {
    return errno_of(retry([&] { return ::flock(descriptor_, LOCK_EX | (wait ? 0 : LOCK_NB)); }));
  }
#endif

  Errno close() override {
    if (descriptor_ < 0) return 0;
    const Errno code = errno_of(::close(std::exchange(descriptor_, -1)));
    return code == EINTR ? 0 : code;
  }

  int descriptor() const {
    return descriptor_;
  }
  int release() {
    return std::exchange(descriptor_, -1);
  }

 private:
  int descriptor_;
  [[maybe_unused]] OpenMode mode_;
#ifdef __wasi__
  wasi::InstanceLock lock_;
#endif
};

inline int open_nameless(const std::string& folder) {
#ifdef O_TMPFILE
  if (const int descriptor = open_descriptor(folder, O_TMPFILE | O_RDWR, 0600); descriptor >= 0) return descriptor;
#endif
  const std::string path = join_path(folder, concat(".spill.", Uuid::random().to_string(), ".tmp"));
  const int descriptor = open_descriptor(path, O_RDWR | O_CREAT | O_EXCL, 0600);
  if (descriptor >= 0) ::unlink(path.c_str());
  return descriptor;
}

inline int open_for(const std::string& path, OpenMode mode) {
  if (mode == OpenMode::nameless) return open_nameless(path);
  if (mode == OpenMode::create) return open_descriptor(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (mode == OpenMode::update) return open_descriptor(path, O_WRONLY | O_CREAT, 0666);
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  return open_descriptor(path, O_RDONLY | (mode == OpenMode::folder ? O_DIRECTORY : O_NONBLOCK), 0);
}

inline int rename_no_replace([[maybe_unused]] const char* from, [[maybe_unused]] const char* to) {
#if defined(__APPLE__)
  return ::renamex_np(from, to, RENAME_EXCL);
#elif defined(SYS_renameat2)
  constexpr unsigned no_replace = 1;  // RENAME_NOREPLACE; musl and older glibc have neither it nor the wrapper
  return static_cast<int>(::syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, no_replace));
#else
  errno = ENOSYS;
  return -1;
#endif
}

/// Spark keeps a checksum beside each local file that it writes, and refuses a later file of that name by it.
inline void remove_hadoop_checksum(std::string_view path) {
  ::unlink(join_path(parent_path(path), concat('.', file_name(path), ".crc")).c_str());
}

/// Fills in what `options` asks of a listed entry. ENOENT means that it is to be left out.
inline Errno describe_entry(int folder, const std::string& folder_path, unsigned char type, const ListOptions& options,
                            FileInfo& out) {
  out.is_folder = type == DT_DIR;
  if (!options.details && (type == DT_DIR || type == DT_REG)) return 0;
  FileStatus status = {};
  if (const Errno code = look_at(folder, out.name.c_str(), AT_SYMLINK_NOFOLLOW, status)) return code;
  if (S_ISLNK(status.mode)) {
    // By its whole path, since WASI follows no link out of the folder that a descriptor stands for.
    if (look_at(AT_FDCWD, join_path(folder_path, out.name).c_str(), 0, status) != 0) return ENOENT;
    if (options.recursive && S_ISDIR(status.mode)) return ENOENT;
  }
  describe(status, out);
  return 0;
}

inline Errno read_entries(DIR* folder, const std::string& path, const ListOptions& options,
                          std::vector<FileInfo>& out) {
  while (true) {
    errno = 0;
    const auto* entry = LAKEKIT_DETAIL_LARGE(readdir)(folder);
    if (!entry) return errno;
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || !is_wanted(options, name)) continue;
    FileInfo info{.name = std::string(name)};
    const Errno code = describe_entry(::dirfd(folder), path, entry->d_type, options, info);
    if (code == 0) out.push_back(std::move(info));
    if (code != 0 && code != ENOENT) return code;
  }
}

class PosixFileSystem : public FileSystem {
 public:
  Errno open(const std::string& path, OpenMode mode, std::unique_ptr<FileHandle>& out) override {
    if (path.find('\0') != std::string::npos) return EINVAL;
    const int descriptor = open_for(path, mode);
    if (descriptor < 0) return errno;
    out = std::make_unique<Descriptor>(descriptor, mode);
    if (mode != OpenMode::read) return 0;
    FileStatus status = {};
    if (const Errno code = look_at(descriptor, nullptr, 0, status)) return code;
    if (!S_ISREG(status.mode)) return S_ISDIR(status.mode) ? EISDIR : ESPIPE;
    out->size_when_opened = status.size;
    return 0;
  }

  Errno make_folder(const std::string& path) override { return errno_of(::mkdir(path.c_str(), 0777)); }

  Errno move(const std::string& from, const std::string& to, MoveMode mode) override {
    if (mode == MoveMode::no_replace) return errno_of(rename_no_replace(from.c_str(), to.c_str()));
    if (mode == MoveMode::replace) {
      remove_hadoop_checksum(to);
      return errno_of(::rename(from.c_str(), to.c_str()));
    }
    const Errno code = errno_of(::link(from.c_str(), to.c_str()));
    // NFS repeats a request whose reply was lost, and then trips over the link that it made itself.
    FileStatus status = {};
    const bool linked = code != 0 && look_at(AT_FDCWD, from.c_str(), 0, status) == 0 && status.links == 2;
    return linked ? 0 : code;
  }

  Errno remove(const std::string& path) override {
    if (path.find('\0') != std::string::npos) return EINVAL;
    remove_hadoop_checksum(path);
    return errno_of(std::remove(path.c_str()));
  }

  Errno stat(const std::string& path, FileInfo& out) override {
    FileStatus status = {};
    if (const Errno code = look_at(AT_FDCWD, path.c_str(), 0, status)) return code;
    describe(status, out);
    return 0;
  }

  Errno list(const std::string& folder, const ListOptions& options, std::vector<FileInfo>& out) override {
    DIR* stream = ::opendir(folder.c_str());
    if (!stream) return errno;
    const Errno code = read_entries(stream, folder, options, out);
    ::closedir(stream);
    return code;
  }

#ifdef __wasi__
  Errno free_space(const std::string& /*folder*/, uint64_t& out) override {
    out = UINT64_MAX;
    return 0;
  }

  Errno real_path(const std::string& path, std::string& out) override {
    return wasi::real_path(path, out);
  }
#else
  Errno free_space(const std::string& folder, uint64_t& out) override {
    struct LAKEKIT_DETAIL_LARGE(statvfs) disk;
    if (LAKEKIT_DETAIL_LARGE(statvfs)(folder.c_str(), &disk) < 0) return errno;
    // FUSE file systems that keep no count report zeros.
    out = disk.f_blocks == 0 ? UINT64_MAX : uint64_t{disk.f_bavail} * disk.f_frsize;
    return 0;
  }

  Errno real_path(const std::string& path, std::string& out) override {
    char* real = ::realpath(path.c_str(), nullptr);
    if (!real) return errno;
    out = real;
    std::free(real);
    return 0;
  }
#endif
};

}  // namespace posix

LAKEKIT_INLINE std::shared_ptr<FileSystem> local_file_system() {
  return std::make_shared<posix::PosixFileSystem>();
}

#ifndef __wasi__
namespace posix {

/// Takes over a file that is open for reading. If it cannot be mapped, it is read as usual.
class MappedDescriptor final : public Descriptor {
 public:
  explicit MappedDescriptor(Descriptor& plain) : Descriptor(plain.release(), OpenMode::read) {
    size_when_opened = plain.size_when_opened;
    const auto size = static_cast<size_t>(size_when_opened);
    const void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor(), 0);
    if (start != MAP_FAILED) mapping = {static_cast<const uint8_t*>(start), size};
  }
  ~MappedDescriptor() override {
    if (!mapping.empty()) ::munmap(const_cast<uint8_t*>(mapping.data()), mapping.size());
  }
};

class MappingFileSystem final : public PosixFileSystem {
 public:
  Errno open(const std::string& path, OpenMode mode, std::unique_ptr<FileHandle>& out) override {
    constexpr uint64_t smallest = 256 << 10;  // below it, mapping costs more than it saves
    if (const Errno code = PosixFileSystem::open(path, mode, out)) return code;
    if (mode == OpenMode::read && out->size_when_opened >= smallest && out->size_when_opened <= SIZE_MAX / 4) {
      out = std::make_unique<MappedDescriptor>(static_cast<Descriptor&>(*out));
    }
    return 0;
  }
};

}  // namespace posix

LAKEKIT_INLINE std::shared_ptr<FileSystem> mapping_file_system() {
  return std::make_shared<posix::MappingFileSystem>();
}
#endif

}  // namespace lakekit::detail

#endif
