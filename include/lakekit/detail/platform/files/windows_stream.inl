// Standard input, pipes and devices, on Windows.
#pragma once

#include <algorithm>
#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"
#include "lakekit/detail/storage/path.hpp"

#ifdef _WIN32

namespace lakekit::detail {
namespace win32 {

class HandleStream final : public InputStream {
 public:
  HandleStream(Handle handle, std::string_view name) : handle_(handle), name_(name) {}
  HandleStream(Opened owned, std::string_view name) : handle_(owned.get()), owned_(std::move(owned)), name_(name) {}

  Result<size_t> read(std::span<uint8_t> out) override {
    const auto asked = static_cast<Dword>(std::min(out.size(), largest_transfer));
    while (true) {
      Dword got = 0;
      const Dword code = ReadFile(handle_, out.data(), asked, &got, nullptr) ? 0 : GetLastError();
      if (code == fault::end_of_file || errno_of(code) == EPIPE) return 0;
      if (code != 0 && code != fault::more_data) return system_error(errno_of(code), "read", name_);
      // A pipe passes on a write of no bytes, which is not its end.
      if (Dword waiting = 0; got != 0 || asked == 0 || !peek(waiting)) return got;
    }
  }

  Result<bool> wait(Duration timeout) override {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    // Only asking again and again works on a pipe that its maker did not open for overlapped reads.
    for (Dword pause = 1; would_wait(); pause = std::min<Dword>(2 * pause, 16)) {
      if (duration_cast<Duration>(steady_clock::now() - start) >= timeout) return false;
      Sleep(pause);
    }
    return true;
  }

 private:
  bool peek(Dword& waiting) const { return PeekNamedPipe(handle_, nullptr, 0, nullptr, &waiting, nullptr) != 0; }

  bool would_wait() const {
    if (Dword mode = 0; GetConsoleMode(handle_, &mode)) return WaitForSingleObject(handle_, 0) != 0;
    Dword waiting = 0;
    return peek(waiting) && waiting == 0;
  }

  Handle handle_;
  Opened owned_;
  std::string name_;
};

}  // namespace win32

LAKEKIT_INLINE Result<std::unique_ptr<InputStream>> open_local_stream(std::string_view path) {
  using namespace win32;
  constexpr auto standard_input = static_cast<Dword>(-10);
  if (path == "-") return std::make_unique<HandleStream>(GetStdHandle(standard_input), "standard input");
  Opened file =
      open_shared(is_local_stream(path) ? to_wide(path) : native_path(path), right::read, creation::open_existing, 0);
  if (!file) return system_error(errno_of(file.fault()), "open", path);
  return std::make_unique<HandleStream>(std::move(file), path);
}

// By the name alone, since opening a pipe to look at it would use up its connection.
LAKEKIT_INLINE bool is_local_stream(std::string_view path) {
  const std::string name = to_lower(local_spelling(path));
  return name == "-" || name == "nul" || name == "con" || name.starts_with("//./");
}

}  // namespace lakekit::detail

#endif
