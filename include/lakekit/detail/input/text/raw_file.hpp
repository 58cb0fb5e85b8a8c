// The bytes of one input, which can be read again even if it is a pipe.
#pragma once

#include <memory>
#include <string>

#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"

namespace lakekit::detail::input {

class RawFile {
 public:
  /// Waits for the first few bytes.
  static Result<RawFile> open(std::string_view path, const InputOptions& options);

  /// For messages.
  const std::string& name() const { return name_; }
  /// The first four bytes or more, unless the input is shorter.
  std::string_view head() const { return head_; }
  bool is_pipe() const { return pipe_ != nullptr; }

  /// True once `read` would not wait, false if `timeout` passes first.
  Result<bool> wait(Duration timeout);
  /// At least one byte; 0 at the end.
  Result<size_t> read(std::span<uint8_t> out);
  /// Goes back to the first byte. A file stays closed until it is read again.
  Status rewind();
  /// All of it, for reading in any order.
  Result<std::shared_ptr<ReadableFile>> whole();

 private:
  Status read_head();
  void start_spool(const InputOptions& options);
  Result<size_t> read_pipe(std::span<uint8_t> out);

  std::string name_;
  std::string head_;
  Location location_;
  std::shared_ptr<ReadableFile> file_;
  std::unique_ptr<InputStream> pipe_;
  std::shared_ptr<SpillFile> spool_;  // all that the pipe has given
  Status spool_status_;               // a failure matters only once the copy is needed
  uint64_t position_ = 0;
  bool pipe_ended_ = false;
};

/// Scratch space in `$TMPDIR`.
Result<std::unique_ptr<SpillFile>> create_scratch(const InputOptions& options);

}  // namespace lakekit::detail::input
