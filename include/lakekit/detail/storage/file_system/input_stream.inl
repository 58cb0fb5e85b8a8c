// A file as a stream. Pipes and standard input are in `platform/files/`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"

namespace lakekit::detail {

class FileStream final : public InputStream {
 public:
  explicit FileStream(std::shared_ptr<ReadableFile> file) : file_(std::move(file)) {
    const ByteRange whole{.offset = 0, .size = file_->size()};
    file_->will_read({&whole, 1});
  }

  Result<size_t> read(std::span<uint8_t> out) override {
    const auto count = static_cast<size_t>(std::min<uint64_t>(out.size(), file_->size() - position_));
    LAKEKIT_CHECK(file_->read_into(position_, out.first(count)));
    position_ += count;
    return count;
  }

  Result<bool> wait(Duration) override { return true; }

 private:
  std::shared_ptr<ReadableFile> file_;
  uint64_t position_ = 0;
};

LAKEKIT_INLINE std::unique_ptr<InputStream> stream_of(std::shared_ptr<ReadableFile> file) {
  return std::make_unique<FileStream>(std::move(file));
}

#if !LAKEKIT_WITH_OS
LAKEKIT_INLINE Result<std::unique_ptr<InputStream>> open_local_stream(std::string_view) {
  return fail(Errc::unsupported, "there is no standard input without an operating system; name a file");
}

LAKEKIT_INLINE bool is_local_stream(std::string_view path) {
  return path == "-";
}
#endif

}  // namespace lakekit::detail
