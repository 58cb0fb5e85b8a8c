// The machine's own disk under a clock that only `sleep` moves, and the counters of what a program does to that disk.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <lakekit/lakekit.hpp>

namespace bench {

namespace lk = lakekit;

class FastForward final : public lk::Storage {
 public:
  /// Without `syncs`, nothing is made durable whatever the caller asks for.
  FastForward(std::atomic<lk::Timestamp>& clock, bool syncs) : clock_(clock), syncs_(syncs) {}

  std::atomic<bool> reachable = true;

  lk::Timestamp now() override { return clock_; }
  void sleep(lk::Duration) override {}

  lk::Result<std::unique_ptr<lk::WritableFile>> create(std::string_view path, lk::Placement placement,
                                                       lk::Durability durability) override {
    LAKEKIT_CHECK(reach());
    LAKEKIT_TRY(auto file, disk_->create(path, placement, syncs_ ? durability : lk::Durability::none));
    return std::make_unique<Dated>(std::move(file), path, clock_);
  }
  lk::Result<std::shared_ptr<lk::ReadableFile>> open(std::string_view path, std::optional<uint64_t> size) override {
    LAKEKIT_CHECK(reach());
    return disk_->open(path, size);
  }
  lk::Result<std::vector<lk::FileInfo>> list(std::string_view folder, const lk::ListOptions& options) override {
    LAKEKIT_CHECK(reach());
    return disk_->list(folder, options);
  }
  lk::Status sync_folder(std::string_view folder) override {
    return syncs_ ? disk_->sync_folder(folder) : lk::Status();
  }
  lk::Result<std::unique_ptr<lk::SpillFile>> create_spill(std::string_view folder) override {
    return disk_->create_spill(folder);
  }
  lk::Result<std::optional<lk::FileInfo>> stat(std::string_view path) override { return disk_->stat(path); }
  lk::Status remove(std::string_view path) override { return disk_->remove(path); }
  lk::Status rename(std::string_view from, std::string_view to) override { return disk_->rename(from, to); }
  lk::Result<std::unique_ptr<lk::OwnedFile>> own(std::string_view path) override { return disk_->own(path); }

 private:
  /// Gives a finished file the simulated time.
  struct Dated final : lk::WritableFile {
    Dated(std::unique_ptr<lk::WritableFile> real, std::string_view name, std::atomic<lk::Timestamp>& time)
        : file(std::move(real)), path(name), clock(time) {}
    lk::Status append(lk::Bytes bytes) override { return file->append(bytes); }
    lk::Status close() override {
      LAKEKIT_CHECK(file->close());
      const timespec time = {static_cast<time_t>(clock.load().time_since_epoch() / std::chrono::seconds(1)), 0};
      const timespec times[] = {time, time};
      utimensat(AT_FDCWD, path.c_str(), times, 0);
      return {};
    }

    std::unique_ptr<lk::WritableFile> file;
    std::string path;
    std::atomic<lk::Timestamp>& clock;
  };

  lk::Status reach() const { return reachable ? lk::Status() : lk::Error(lk::Errc::io, "the link is down"); }

  std::shared_ptr<lk::Storage> disk_ = lk::local_storage();
  std::atomic<lk::Timestamp>& clock_;
  bool syncs_;
};

/// The number after `name` in a file of /proc; 0 if there is none.
inline uint64_t proc_number(const char* file, std::string_view name) {
  uint64_t number = 0;
  if (FILE* text = std::fopen(file, "r")) {
    for (char line[256]; std::fgets(line, sizeof line, text);) {
      if (std::string_view(line).starts_with(name)) number = std::strtoull(line + name.size(), nullptr, 10);
    }
    std::fclose(text);
  }
  return number;
}

/// All that the block device under `folder` has been sent, by any process; none if Linux does not say.
inline std::optional<uint64_t> device_bytes(const std::string& folder) {
  struct stat status = {};
  FILE* text = ::stat(folder.c_str(), &status) == 0 ? std::fopen("/proc/diskstats", "r") : nullptr;
  if (!text) return std::nullopt;
  std::optional<uint64_t> bytes;
  for (char line[512]; std::fgets(line, sizeof line, text);) {
    unsigned high = 0, low = 0;
    uint64_t sectors = 0;
    const int fields = std::sscanf(line, "%u %u %*s %*s %*s %*s %*s %*s %*s %" SCNu64, &high, &low, &sectors);
    if (fields == 3 && makedev(high, low) == status.st_dev) bytes = sectors * 512;
  }
  std::fclose(text);
  return bytes;
}

struct DiskUse {
  double megabytes = 0;
  size_t files = 0;
};

inline lk::Result<DiskUse> disk_use(const std::string& folder) {
  LAKEKIT_TRY(const auto files, lk::local_storage()->list(folder, {.recursive = true}));
  DiskUse use{.files = files.size()};
  for (const lk::FileInfo& file : files) use.megabytes += static_cast<double>(file.allocated) / 1e6;
  return use;
}

}  // namespace bench
