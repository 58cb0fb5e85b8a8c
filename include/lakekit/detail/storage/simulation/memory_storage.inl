// Files in memory.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/storage/simulation/simulated_file_system.hpp"

namespace lakekit {
namespace detail {

class BufferFile final : public ReadableFile {
 public:
  BufferFile(Buffer bytes, std::string path) : bytes_(std::move(bytes)), path_(std::move(path)) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return bytes_.size(); }
  Status read_into(uint64_t offset, std::span<uint8_t> out) const override {
    LAKEKIT_CHECK(check_range(*this, offset, out.size()));
    std::copy_n(bytes_.data() + offset, out.size(), out.data());
    return {};
  }

 private:
  Buffer bytes_;
  std::string path_;
};

LAKEKIT_INLINE std::shared_ptr<ReadableFile> file_of(Buffer bytes, std::string path) {
  return std::make_shared<BufferFile>(std::move(bytes), std::move(path));
}

}  // namespace detail

LAKEKIT_INLINE std::shared_ptr<Storage> memory_storage() {
  using namespace detail::simulation;
  return detail::storage_on(std::make_shared<SimulatedFileSystem>(Disk{.tree = Tree(true)}));
}

}  // namespace lakekit
