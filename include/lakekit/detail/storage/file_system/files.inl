// Files on a file system, and the steps that make a new one atomic and durable.
#pragma once

#include <cerrno>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/storage/file_system/files.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::disk {

/// Appends smaller than this are gathered.
inline constexpr size_t gather_limit = 16 << 10;
/// A large file goes to the disk in steps of this size while it is written. They are whole, so no block goes twice.
inline constexpr uint64_t early_sync_step = 1 << 20;

/// The ways in which kernels, file systems and sandboxes say that they lack a call.
inline bool is_unsupported(Errno code) {
  return code == EINVAL || code == ENOSYS || code == EPERM || code == ENOTSUP;
}

/// False if the call may have done its work all the same, as on a network file system that lost the reply.
inline bool had_no_effect(Errno code) {
  return is_unsupported(code) || is_out_of_space(code) || code == EACCES || code == EROFS || code == ENOLCK ||
         code == ENAMETOOLONG || code == EISDIR;
}

LAKEKIT_INLINE std::string folder_or_here(std::string_view folder) {
  return std::string(folder.empty() ? "." : folder);
}

LAKEKIT_INLINE Errno make_folders(FileSystem& file_system, std::string_view folder, size_t& made) {
  const std::string path = folder_or_here(folder);
  Errno code = file_system.make_folder(path);
  if (code == ENOENT && parent_path(folder) != folder) {
    code = make_folders(file_system, parent_path(folder), made);
    if (code == 0) code = file_system.make_folder(path);
  }
  // One that a rival has just made counts too: it may not have synced it yet.
  if (code != 0 && code != EEXIST) return code;
  ++made;
  return 0;
}

LAKEKIT_INLINE Errno sync_folder(FileSystem& file_system, std::string_view folder) {
  std::unique_ptr<FileHandle> handle;
  if (const Errno code = file_system.open(folder_or_here(folder), OpenMode::folder, handle)) return code;
  const Errno code = handle->sync();
  // Some network and FUSE file systems have no folder sync, and nothing more can be done there.
  return is_unsupported(code) ? 0 : code;
}

LAKEKIT_INLINE Status OpenFile::read_into(uint64_t offset, std::span<uint8_t> out) const {
  LAKEKIT_CHECK(check_range(*this, offset, out.size()));
  size_t count = 0;
  if (const Errno code = handle_->read_at(offset, out, count)) return system_error(code, "read", path_);
  if (count == out.size()) return {};
  return fail(Errc::corrupt, path_, ": the file shrank from ", size_, " bytes while it was being read");
}

LAKEKIT_INLINE Status OpenFile::append(Bytes bytes) {
  if (const Errno code = handle_->append(bytes)) return system_error(code, "write", path_);
  size_ += bytes.size();
  return {};
}

LAKEKIT_INLINE NewFile::NewFile(std::shared_ptr<FileSystem> file_system, std::string_view path, Placement placement,
                                Durability durability)
    : file_system_(std::move(file_system)), path_(path), placement_(placement), durability_(durability) {}

LAKEKIT_INLINE NewFile::~NewFile() {
  handle_.reset();
  if (!written_path_.empty()) file_system_->remove(written_path_);
}

LAKEKIT_INLINE Status NewFile::start() {
  std::string target = path_;
  if (placement_ != Placement::unique) {
    // Short enough for any file system's limit on names, and cut between characters.
    std::string_view stem = file_name(path_).substr(0, 64);
    while (!stem.empty() && static_cast<uint8_t>(stem.back()) >= 0x80) stem.remove_suffix(1);
    target = join_path(parent_path(path_), concat('.', stem, '.', Uuid::random().to_string(), ".tmp"));
  }
  Errno code = file_system_->open(target, OpenMode::create, handle_);
  // More than once, since a vacuum may remove the new folder while it is empty.
  for (int attempt = 0; code == ENOENT && attempt < 3; ++attempt) {
    code = make_folders(*file_system_, parent_path(path_), folders_made_);
    if (code == 0) code = file_system_->open(target, OpenMode::create, handle_);
  }
  if (code != EEXIST) written_path_ = std::move(target);  // a call that failed may have made it all the same
  return code == 0 ? Status() : system_error(code, "create", path_);
}

LAKEKIT_INLINE Status NewFile::write(Bytes bytes) {
  if (const Errno code = bytes.empty() ? 0 : handle_->append(bytes)) {
    handle_.reset();
    return system_error(code, "write", path_);
  }
  const uint64_t started = size_ - size_ % early_sync_step;
  size_ += bytes.size();
  const uint64_t complete = size_ - size_ % early_sync_step;
  if (complete != started && durability_ == Durability::full) handle_->start_sync(started, complete - started);
  return {};
}

LAKEKIT_INLINE Status NewFile::flush() {
  Status status = write(as_bytes(gathered_));
  gathered_.clear();
  return status;
}

LAKEKIT_INLINE Status NewFile::append(Bytes bytes) {
  if (!handle_) return system_error(EBADF, "write", path_);
  if (gathered_.size() + bytes.size() > gather_limit) LAKEKIT_CHECK(flush());
  if (bytes.size() >= gather_limit) return write(bytes);
  gathered_.append(as_text(bytes));
  return {};
}

LAKEKIT_INLINE Status NewFile::close() {
  if (!handle_) return system_error(EBADF, "write", path_);
  LAKEKIT_CHECK(flush());
  const std::unique_ptr<FileHandle> handle = std::move(handle_);
  if (durability_ == Durability::full) {
    if (const Errno code = handle->sync()) return system_error(code, "sync", path_);
  }
  if (const Errno code = handle->close()) return system_error(code, "write", path_);
  if (placement_ != Placement::unique) return place();
  written_path_.clear();
  return {};
}

/// The last resort excludes only writers that take the same lock: other lakekit programs on this machine.
LAKEKIT_INLINE Errno NewFile::move_under_lock() {
  std::unique_ptr<FileHandle> folder;
  if (const Errno code = file_system_->open(folder_or_here(parent_path(path_)), OpenMode::folder, folder)) return code;
  if (const Errno code = folder->lock(true)) return code;
  FileInfo rival;
  const Errno code = file_system_->stat(path_, rival);
  if (code != ENOENT) return code == 0 ? EEXIST : code;
  return file_system_->move(written_path_, path_, MoveMode::replace);
}

LAKEKIT_INLINE Errno NewFile::move_if_absent() {
  Errno code = file_system_->move(written_path_, path_, MoveMode::no_replace);
  if (!is_unsupported(code)) return code;
  code = file_system_->move(written_path_, path_, MoveMode::link);
  if (code == 0) file_system_->remove(written_path_);
  return is_unsupported(code) ? move_under_lock() : code;
}

LAKEKIT_INLINE Status NewFile::place() {
  const Errno code =
      placement_ == Placement::replace ? file_system_->move(written_path_, path_, MoveMode::replace) : move_if_absent();
  if (code == 0) {
    written_path_.clear();
    return sync_name();
  }
  Error error = system_error(code, "create", path_);
  FileInfo placed;
  if (code == EEXIST || had_no_effect(code) || file_system_->stat(path_, placed) == ENOENT) return error;
  return fail(Errc::outcome_unknown, error.message(), "; it may be in place, so look before trying again");
}

LAKEKIT_INLINE Status NewFile::sync_name() {
  if (durability_ == Durability::none) return {};
  std::string_view folder = path_;
  for (size_t level = 0; level <= folders_made_; ++level) {
    folder = parent_path(folder);
    if (const Errno code = sync_folder(*file_system_, folder)) {
      return fail(Errc::outcome_unknown, system_error(code, "sync its folder", path_).message(),
                  "; it is in place but may not survive a power cut, so look before trying again");
    }
  }
  return {};
}

}  // namespace lakekit::detail::disk
