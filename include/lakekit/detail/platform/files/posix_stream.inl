// Standard input, pipes and devices, on POSIX.
#pragma once

#include <algorithm>
#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/files/posix.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"

#if LAKEKIT_WITH_OS && !defined(_WIN32)

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace lakekit::detail {
namespace posix {

class DescriptorStream final : public InputStream {
 public:
  DescriptorStream(int descriptor, bool owned, std::string_view name)
      : descriptor_(descriptor), owned_(owned), name_(name) {}
  ~DescriptorStream() override {
    if (owned_) ::close(descriptor_);
  }

  Result<size_t> read(std::span<uint8_t> out) override {
    while (true) {
      const ssize_t count = retry([&] { return ::read(descriptor_, out.data(), out.size()); });
      if (count >= 0) return static_cast<size_t>(count);
      // The parent process may have left standard input non-blocking.
      if (errno != EAGAIN) return system_error(errno, "read", name_);
      LAKEKIT_CHECK(wait(std::chrono::hours(1)));
    }
  }

  Result<bool> wait(Duration timeout) override {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    while (true) {
      const Duration left = timeout - duration_cast<Duration>(steady_clock::now() - start);
      const Duration step = std::clamp<Duration>(left, Duration(0), hours(1));
      pollfd watched{.fd = descriptor_, .events = POLLIN, .revents = 0};
      const int ready = ::poll(&watched, 1, static_cast<int>(ceil<milliseconds>(step).count()));
      if (ready > 0) return true;
      if (ready < 0 && errno != EINTR) return system_error(errno, "read", name_);
      if (ready == 0 && left <= step) return false;
    }
  }

 private:
  int descriptor_;
  bool owned_;
  std::string name_;
};

}  // namespace posix

LAKEKIT_INLINE Result<std::unique_ptr<InputStream>> open_local_stream(std::string_view path) {
  if (path == "-") return std::make_unique<posix::DescriptorStream>(STDIN_FILENO, false, "standard input");
  const int descriptor = posix::open_descriptor(std::string(path), O_RDONLY, 0);
  if (descriptor < 0) return system_error(errno, "open", path);
  return std::make_unique<posix::DescriptorStream>(descriptor, true, path);
}

LAKEKIT_INLINE bool is_local_stream(std::string_view path) {
  if (path == "-") return true;
  posix::FileStatus status = {};
  return posix::look_at(AT_FDCWD, std::string(path).c_str(), 0, status) == 0 && !S_ISREG(status.mode) &&
         !S_ISDIR(status.mode);
}

}  // namespace lakekit::detail

#endif
