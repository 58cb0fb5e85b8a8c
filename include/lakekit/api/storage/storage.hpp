// The one interface between lakekit and the place where files live.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/result.hpp"
#include "lakekit/api/core/units.hpp"

namespace lakekit {

/// What a finished write survives.
enum class Durability : uint8_t {
  full,  ///< A power cut.
  none,  ///< The end of the process. Nothing is synced.
};

/// How a new file takes its name.
enum class Placement : uint8_t {
  /// For a name that nobody else will pick. The file may be seen half-written, and its name survives a power cut only
  /// after `Storage::sync_folder`, so that many files share one sync.
  unique,
  /// Whole or not at all, at `close`, which fails with `Errc::already_exists` if the name is taken.
  if_absent,
  /// Whole or not at all, at `close`, in place of any file of that name.
  replace,
};

/// A file or a folder.
struct FileInfo {
  std::string name = {};    ///< From `list`, relative to the listed folder; from `stat`, the last part of the path.
  uint64_t size = 0;        ///< In bytes.
  Timestamp modified = {};  ///< When it was last written.
  bool is_folder = false;   ///< On an object store, a prefix that some key has.
  uint64_t allocated = 0;   ///< The bytes of the disk blocks that it takes; 0 if that is unknown.
};

/// What `Storage::list` returns.
struct ListOptions {
  std::string after = {};   ///< Only names greater than this.
  std::string before = {};  ///< If not empty, only names less than this. It saves memory; a storage may ignore it.
  bool recursive = false;   ///< Files at any depth, as `a/b/file`, and no folders. Links to folders are not followed.
  bool details = true;      ///< False may leave `size` and `modified` unset, which saves a system call for each file.
};

/// A part of a file.
struct ByteRange {
  uint64_t offset = 0;  ///< Of its first byte.
  uint64_t size = 0;    ///< In bytes.
};

/// An open file. Thread-safe. It may outlive its storage.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  /// The path it was opened by.
  virtual const std::string& path() const = 0;
  /// The length in bytes.
  virtual uint64_t size() const = 0;
  /// Fills `out` from `offset`. A range past the end, also of a file that has shrunk, is `Errc::corrupt`.
  virtual Status read_into(uint64_t offset, std::span<uint8_t> out) const = 0;
  /// Announces reads to come, so that a remote store can fetch neighbours in one request. Only a hint.
  virtual void will_read(std::span<const ByteRange> /*ranges*/) const {}
  /// The whole file, if it lies in memory for as long as it is open; else nothing. It spares a reader one copy.
  virtual Bytes in_memory() const { return {}; }

  /// Makes `out` that range, padded, reusing its memory. The range is checked before anything is allocated.
  Status read(uint64_t offset, uint64_t length, Buffer& out) const;
};

/// A file being written, by one thread at a time. Destroying it before `close` succeeds discards it.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  /// Adds bytes at the end. Small pieces are gathered.
  virtual Status append(Bytes bytes) = 0;
  /// Finishes the file. After `Errc::outcome_unknown` it may be in place; after any other error it is not.
  virtual Status close() = 0;
  /// Asks a remote store to send no faster than this. False if it does not, and the caller must pace its appends.
  virtual bool limit_rate(uint64_t /*bytes_per_second*/) { return false; }
};

/// Nameless scratch space, gone once it is destroyed or the process ends. Reads may run in parallel with each other.
class SpillFile : public ReadableFile {
 public:
  /// Adds bytes at the end, where they can be read at once. Not buffered.
  virtual Status append(Bytes bytes) = 0;
};

/// A file that is written in place, by its one owner. Destroying it gives up the ownership.
class OwnedFile {
 public:
  virtual ~OwnedFile() = default;

  /// Writes at `offset`, which is at most the file's length. Not buffered.
  virtual Status write_at(uint64_t offset, Bytes bytes) = 0;
  /// Cuts it down to `size` bytes.
  virtual Status truncate(uint64_t size) = 0;
  /// Makes what was written survive a power cut.
  virtual Status sync() = 0;
};

/// Files by path, and the clock that dates them. Thread-safe. Paths use `/`, and every error names its path.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Opens a file for ranged reads. A caller that knows its `size` saves a remote store one request; a missing file
  /// may then be reported by the first read.
  virtual Result<std::shared_ptr<ReadableFile>> open(std::string_view path, std::optional<uint64_t> size = {}) = 0;
  /// A whole file, in a buffer from `Buffer::allocate` or `copy_of`, since readers rely on its padding.
  virtual Result<Buffer> read(std::string_view path);
  /// Starts a file, and makes any missing folders above it.
  virtual Result<std::unique_ptr<WritableFile>> create(std::string_view path, Placement placement,
                                                       Durability durability) = 0;
  /// Scratch space on the disk that holds `folder`, or in `$TMPDIR` if that is remote or read-only.
  virtual Result<std::unique_ptr<SpillFile>> create_spill(std::string_view folder) = 0;

  /// The entries of a folder, sorted by name. A missing folder has none.
  virtual Result<std::vector<FileInfo>> list(std::string_view folder, const ListOptions& options = {}) = 0;
  /// What is at `path`, or null if there is nothing.
  virtual Result<std::optional<FileInfo>> stat(std::string_view path) = 0;
  /// Removes a file or an empty folder. A missing one is no error.
  virtual Status remove(std::string_view path) = 0;
  /// Moves a file over any at `to`, making missing folders. Not synced, and on an object store not atomic.
  virtual Status rename(std::string_view from, std::string_view to) = 0;
  /// Makes the names in a folder, and the removals from it, survive a power cut.
  virtual Status sync_folder(std::string_view folder) = 0;
  /// The bytes that can still be written under `folder`, or null if there is no known limit.
  virtual Result<std::optional<uint64_t>> free_space(std::string_view /*folder*/) { return std::nullopt; }
  /// One spelling for all paths to the same place: absolute, with links followed as far as the path exists.
  virtual Result<std::string> canonical(std::string_view path) { return std::string(path); }

  /// The time of day.
  virtual Timestamp now();
  /// Waits.
  virtual void sleep(Duration duration);

  /// Becomes the owner of a file, which is made, with its folders, if it is missing. `Errc::conflict` if it has an
  /// owner in any process. Null if this storage cannot write in place; an `Appender` then commits every append.
  virtual Result<std::unique_ptr<OwnedFile>> own(std::string_view /*path*/) { return nullptr; }

  /// Writes a whole file with `Placement::if_absent`. `bytes` should hold something unique to this call, by which a
  /// remote store tells, after a lost reply, whether the file that is there is this one.
  Status put_if_absent(std::string_view path, Bytes bytes, Durability durability);
  /// Writes a whole file with `Placement::replace`.
  Status replace(std::string_view path, Bytes bytes, Durability durability);
};

/// A path, and the storage that understands it.
struct Location {
  std::shared_ptr<Storage> storage = nullptr;  ///< Never null from `open_storage`.
  std::string path = {};                       ///< As that storage takes it.
};

/// The machine's file system.
std::shared_ptr<Storage> local_storage();
/// The same, but large files are mapped into memory to be read, to spare a copy. If such a file shrinks or its disk
/// fails meanwhile, the process gets `SIGBUS` in place of an error. Only POSIX systems map; elsewhere it reads as
/// usual.
std::shared_ptr<Storage> mapped_storage();

/// Where a local path, a `file://` URL or an `s3://` URL leads. The path comes back without a trailing slash; on S3 it
/// stays a whole `s3://bucket/key`. If `storage` is given, it is used whatever the scheme.
Result<Location> open_storage(std::string_view url, std::shared_ptr<Storage> storage = nullptr);

namespace detail {

/// True if a listing with `options` is to have `name`.
inline bool is_wanted(const ListOptions& options, std::string_view name) {
  return name > options.after && (options.before.empty() || name < options.before);
}

/// Syncs, once each, every folder from those that hold `files` up to `root`. The paths start with `root`. An empty
/// `root` goes all the way up, which the first commit of a table needs.
Status sync_parents(Storage& storage, std::string_view root, std::span<const std::string> files);

/// An error unless the range lies inside `file`.
Status check_range(const ReadableFile& file, uint64_t offset, uint64_t length);

}  // namespace detail

/// An empty file system in memory, on the real clock. Its contents are not charged to any memory budget.
std::shared_ptr<Storage> memory_storage();

namespace detail {

/// `bytes` as an open file called `path`.
std::shared_ptr<ReadableFile> file_of(Buffer bytes, std::string path);

}  // namespace detail
}  // namespace lakekit
