// Bytes that arrive in order: standard input, a pipe, or a file from its start.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail {

class InputStream {
 public:
  virtual ~InputStream() = default;

  /// Waits for at least one byte and returns as many as are there and fit; 0 at the end.
  virtual Result<size_t> read(std::span<uint8_t> out) = 0;
  /// True once `read` would not wait, false if `timeout` passes first.
  virtual Result<bool> wait(Duration timeout) = 0;
};

/// Standard input for `-`, or else a local file of any kind, such as a named pipe.
Result<std::unique_ptr<InputStream>> open_local_stream(std::string_view path);
/// True for `-` and for a local path that can be read only once, in order: a pipe, a socket or a device.
bool is_local_stream(std::string_view path);
/// `file` from its first byte to its last.
std::unique_ptr<InputStream> stream_of(std::shared_ptr<ReadableFile> file);

}  // namespace lakekit::detail
