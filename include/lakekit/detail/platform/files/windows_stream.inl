// Standard input, pipes and devices, on Windows.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/condition.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "lakekit/detail/platform/worker_thread.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"
#include "lakekit/detail/storage/path.hpp"

#ifdef _WIN32

namespace lakekit::detail {
namespace win32 {

inline bool peek(Handle pipe, Dword& waiting) {
  return PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr) != 0;
}

inline Result<size_t> read_some(Handle source, std::span<uint8_t> out, std::string_view name) {
  const auto asked = static_cast<Dword>(std::min(out.size(), largest_transfer));
  while (true) {
    Dword got = 0;
    const Dword code = ReadFile(source, out.data(), asked, &got, nullptr) ? 0 : GetLastError();
    if (code == fault::end_of_file || errno_of(code) == EPIPE) return 0;
    if (code != 0 && code != fault::more_data) return system_error(errno_of(code), "read", name);
    // A pipe passes on a write of no bytes, which is not its end.
    if (Dword waiting = 0; got != 0 || asked == 0 || !peek(source, waiting)) return got;
  }
}

class HandleStream final : public InputStream {
 public:
  HandleStream(Handle handle, std::string_view name) : source_(std::make_shared<Source>(handle, name)) {}
  HandleStream(Opened owned, std::string_view name) : HandleStream(owned.get(), name) {
    source_->owned = std::move(owned);
  }

  Result<size_t> read(std::span<uint8_t> out) override {
    Source& source = *source_;
    while (is_ahead_ && !wait_ahead(std::chrono::hours(1))) continue;
    if (!is_ahead_) return read_some(source.handle, out, source.name);
    if (!*source.count) return source.count->error();
    const size_t ready = **source.count;
    const size_t count = std::min(out.size(), ready - taken_);
    std::copy_n(source.bytes.data() + taken_, count, out.data());
    taken_ += count;
    is_ahead_ = taken_ < ready;
    return count;
  }

  Result<bool> wait(Duration timeout) override {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    // Only asking again and again works on a pipe that its maker did not open for overlapped reads.
    Dword waiting = 0;
    for (Dword pause = 1; !is_ahead_ && peek(source_->handle, waiting); pause = std::min<Dword>(2 * pause, 16)) {
      if (waiting != 0) return true;
      if (duration_cast<Duration>(steady_clock::now() - start) >= timeout) return false;
      Sleep(pause);
    }
    // A console, a socket or a Unix pipe under Wine cannot be asked, so a thread does the read that may block.
    if (!is_ahead_ && errno_of(GetLastError()) != EPIPE && GetFileType(source_->handle) != disk_file) start_ahead();
    return !is_ahead_ || wait_ahead(std::clamp<Duration>(timeout, milliseconds(1), hours(24)));
  }

 private:
  /// Shared with the thread, which may outlive the stream.
  struct Source {
    Source(Handle opened, std::string_view label) : handle(opened), name(label) {}
    Handle handle;
    std::string name;
    Opened owned;
    std::vector<uint8_t> bytes;
    std::optional<Result<size_t>> count;
    Mutex mutex;
    Condition arrived;
  };

  void start_ahead() {
    source_->bytes.resize(64 << 10);
    source_->count.reset();
    taken_ = 0;
    const auto read_once = [](void* shared) -> void* {
      const std::unique_ptr<std::shared_ptr<Source>> held(static_cast<std::shared_ptr<Source>*>(shared));
      Source& source = **held;
      Result<size_t> count = read_some(source.handle, source.bytes, source.name);
      const LockGuard lock(source.mutex);
      source.count = std::move(count);
      source.arrived.notify_one();
      return nullptr;
    };
    auto shared = std::make_unique<std::shared_ptr<Source>>(source_);
    std::optional<WorkerThread> thread = WorkerThread::start(read_once, shared.get());
    is_ahead_ = thread.has_value();
    if (!thread) return;
    shared.release();
    thread->detach();
  }

  bool wait_ahead(Duration timeout) {
    UniqueLock lock(source_->mutex);
    return source_->arrived.wait_for(lock, timeout, [&] { return source_->count.has_value(); });
  }

  std::shared_ptr<Source> source_;
  bool is_ahead_ = false;
  size_t taken_ = 0;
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
