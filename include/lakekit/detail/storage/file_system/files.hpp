// Files on a file system, and the steps that make a new one atomic and durable.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "lakekit/detail/storage/file_system/file_system.hpp"

namespace lakekit::detail::disk {

/// A file to read, or a spill file.
class OpenFile final : public SpillFile {
 public:
  OpenFile(std::string path, std::unique_ptr<FileHandle> handle)
      : path_(std::move(path)), handle_(std::move(handle)), size_(handle_->size_when_opened) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return size_; }
  Status read_into(uint64_t offset, std::span<uint8_t> out) const override;
  Bytes in_memory() const override { return handle_->mapping; }
  Status append(Bytes bytes) override;

 private:
  std::string path_;
  std::unique_ptr<FileHandle> handle_;
  uint64_t size_;
};

class NewFile final : public WritableFile {
 public:
  NewFile(std::shared_ptr<FileSystem> file_system, std::string_view path, Placement placement, Durability durability);
  ~NewFile() override;

  Status start();
  Status append(Bytes bytes) override;
  Status close() override;

 private:
  Status write(Bytes bytes);
  Status flush();
  Errno move_if_absent();
  Errno move_under_lock();
  Status place();
  Status sync_name();

  std::shared_ptr<FileSystem> file_system_;
  std::string path_;
  std::string written_path_;  ///< Where the bytes go until `close`. Empty once there is nothing to discard.
  Placement placement_;
  Durability durability_;
  std::unique_ptr<FileHandle> handle_;  ///< Null once closed, or once a write has failed.
  uint64_t size_ = 0;                   // without what is gathered
  std::string gathered_;
  size_t folders_made_ = 0;
};

/// Makes `folder` and those missing above it, and adds their number to `made`.
Errno make_folders(FileSystem& file_system, std::string_view folder, size_t& made);
Errno sync_folder(FileSystem& file_system, std::string_view folder);
/// `folder`, or `.` for the empty path.
std::string folder_or_here(std::string_view folder);

}  // namespace lakekit::detail::disk
