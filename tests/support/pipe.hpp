// A pipe that the library can open by a path.
#pragma once

#include <string>

#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/platform/win32.hpp"
#include "support/check.hpp"

#ifdef _WIN32
#include "cli/system/windows_api.hpp"
#else
#include <unistd.h>
#endif

namespace testing {

#ifdef _WIN32

class Pipe {
 public:
  Pipe()
      : path_(R"(\\.\pipe\lakekit-)" + std::to_string(GetCurrentProcessId()) +
              lakekit::detail::Uuid::random().to_string()) {
    end_ = CreateNamedPipeA(path_.c_str(), PIPE_ACCESS_OUTBOUND, PIPE_TYPE_BYTE, 1, 1 << 16, 1 << 16, 0, nullptr);
    CHECK(end_ != INVALID_HANDLE_VALUE);
  }

  const std::string& path() const { return path_; }
  /// Waits for a reader to have opened the pipe.
  void send(std::string_view text) {
    ConnectNamedPipe(end_, nullptr);
    DWORD written = 0;
    CHECK(WriteFile(end_, text.data(), static_cast<DWORD>(text.size()), &written, nullptr));
  }
  void finish() { CloseHandle(end_); }

 private:
  std::string path_;
  HANDLE end_;
};

#elif !defined(__wasi__)

class Pipe {
 public:
  Pipe() { CHECK(pipe(ends_) == 0); }
  ~Pipe() { close(ends_[0]); }

  std::string path() const { return lakekit::detail::concat("/dev/fd/", ends_[0]); }
  void send(std::string_view text) {
    CHECK(write(ends_[1], text.data(), text.size()) == static_cast<ssize_t>(text.size()));
  }
  void finish() { close(ends_[1]); }

 private:
  int ends_[2];
};

#endif

}  // namespace testing
