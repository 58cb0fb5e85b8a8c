// The system calls under a file-system-backed storage, so that a simulation can stand in for the kernel.
#pragma once

#include <cerrno>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/platform/environment.hpp"

namespace lakekit::detail {

/// 0 for success, or an `errno` value.
using Errno = int;

inline bool is_out_of_space(Errno code) {
#ifdef EDQUOT
  if (code == EDQUOT) return true;
#endif
  return code == ENOSPC;
}

/// An open file or folder. Destroying it closes it, and releases its lock.
class FileHandle {
 public:
  virtual ~FileHandle() = default;

  /// Sets `count` to less than asked for only at the end of the file.
  virtual Errno read_at(uint64_t offset, std::span<uint8_t> out, size_t& count) = 0;
  virtual Errno append(Bytes bytes) = 0;
  virtual Errno write_at(uint64_t offset, Bytes bytes) = 0;
  virtual Errno truncate(uint64_t size) = 0;
  /// Asks for a range to be written out in the background, so that `sync` has less to wait for. It promises nothing.
  virtual void start_sync(uint64_t /*offset*/, uint64_t /*size*/) {}
  virtual Errno sync() = 0;
  /// Takes an exclusive advisory lock. If another has it, this waits or gives `EWOULDBLOCK`.
  virtual Errno lock(bool wait) = 0;
  /// Closes a written file early, since network file systems report failed writes only then.
  virtual Errno close() = 0;

  uint64_t size_when_opened = 0;
  Bytes mapping;  ///< The whole file, if it is mapped.
};

enum class OpenMode : uint8_t {
  read,
  create,    ///< Fails if the name is taken.
  update,    ///< To write in place. It is made if it is missing.
  folder,    ///< To sync or lock it.
  nameless,  ///< A new file on the disk of the folder at the path.
};

enum class MoveMode : uint8_t {
  replace,
  no_replace,
  link,  ///< The old name stays as well.
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Errno open(const std::string& path, OpenMode mode, std::unique_ptr<FileHandle>& out) = 0;
  virtual Errno make_folder(const std::string& path) = 0;
  virtual Errno move(const std::string& from, const std::string& to, MoveMode mode) = 0;
  virtual Errno remove(const std::string& path) = 0;
  /// Leaves `out.name` alone.
  virtual Errno stat(const std::string& path, FileInfo& out) = 0;
  /// Appends the wanted entries, in any order. With `options.recursive`, leaves out links to folders.
  virtual Errno list(const std::string& folder, const ListOptions& options, std::vector<FileInfo>& out) = 0;
  virtual Errno free_space(const std::string& folder, uint64_t& out) = 0;
  virtual Errno real_path(const std::string& path, std::string& out) = 0;

  virtual Timestamp now();
  virtual void sleep(Duration duration);
};

/// The storage whose system calls go to `file_system`.
std::shared_ptr<Storage> storage_on(std::shared_ptr<FileSystem> file_system);

/// "PATH: cannot ACTION: REASON", with the code that fits.
Error system_error(Errno code, Label action, std::string_view path);

}  // namespace lakekit::detail
