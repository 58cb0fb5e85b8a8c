// Files and spooled pipes.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/input/text/raw_file.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/file_system/file_system.hpp"

namespace lakekit::detail::input {

LAKEKIT_INLINE Result<RawFile> RawFile::open(std::string_view path, const InputOptions& options) {
  RawFile input;
  input.name_ = path == "-" ? "standard input" : path;
  if (path == "-" || (!options.storage && is_local_stream(path))) {
    LAKEKIT_TRY(input.pipe_, open_local_stream(path));
  } else {
    LAKEKIT_TRY(input.location_, open_storage(path, options.storage));
  }
  LAKEKIT_CHECK(input.read_head());
  if (input.pipe_ && (options.widen || input.head_.starts_with("PAR1"))) input.start_spool(options);
  return input;
}

LAKEKIT_INLINE Status RawFile::read_head() {
  std::string head;
  for (uint8_t bytes[64]; head.size() < 4;) {
    LAKEKIT_TRY(const size_t count, read(bytes));
    if (count == 0) break;
    head += as_text({bytes, count});
  }
  head_ = std::move(head);
  position_ = 0;
  return {};
}

LAKEKIT_INLINE Result<std::unique_ptr<SpillFile>> create_scratch(const InputOptions& options) {
  return (options.storage ? options.storage : local_storage())->create_spill(system_temporary_folder());
}

LAKEKIT_INLINE void RawFile::start_spool(const InputOptions& options) {
  auto spool = create_scratch(options);
  spool_status_ = spool ? (*spool)->append(as_bytes(head_)) : Status(spool.error());
  if (spool_status_) spool_ = *std::move(spool);
}

LAKEKIT_INLINE Result<bool> RawFile::wait(Duration timeout) {
  if (!pipe_ || pipe_ended_ || position_ < (spool_ ? spool_->size() : head_.size())) return true;
  return pipe_->wait(timeout);
}

LAKEKIT_INLINE Result<size_t> RawFile::read_pipe(std::span<uint8_t> out) {
  if (pipe_ended_) return size_t{0};
  LAKEKIT_TRY(const size_t count, pipe_->read(out));
  pipe_ended_ = count == 0;
  if (spool_) spool_status_ = spool_->append(out.first(count));
  if (!spool_status_) spool_.reset();
  return count;
}

LAKEKIT_INLINE Result<size_t> RawFile::read(std::span<uint8_t> out) {
  if (!pipe_) LAKEKIT_CHECK(whole());
  const ReadableFile* stored = pipe_ ? spool_.get() : file_.get();
  size_t count = 0;
  if (stored && position_ < stored->size()) {
    count = static_cast<size_t>(std::min<uint64_t>(out.size(), stored->size() - position_));
    LAKEKIT_CHECK(stored->read_into(position_, out.first(count)));
  } else if (pipe_ && position_ < head_.size()) {
    count = head_.copy(reinterpret_cast<char*>(out.data()), out.size(), static_cast<size_t>(position_));
  } else if (pipe_) {
    LAKEKIT_TRY(count, read_pipe(out));
  }
  position_ += count;
  return count;
}

LAKEKIT_INLINE Status RawFile::rewind() {
  if (!spool_status_) return spool_status_.error().at(name_, " could not be kept for a second reading");
  if (pipe_ && !spool_) return fail(Errc::invalid_argument, name_, " cannot be read twice");
  file_.reset();
  position_ = 0;
  return {};
}

LAKEKIT_INLINE Result<std::shared_ptr<ReadableFile>> RawFile::whole() {
  if (!pipe_) {
    if (!file_) {
      LAKEKIT_TRY(file_, location_.storage->open(location_.path));
    }
    return file_;
  }
  LAKEKIT_TRY(Buffer piece, Buffer::allocate(64 << 10));
  while (spool_ && !pipe_ended_) LAKEKIT_CHECK(read_pipe({piece.data(), piece.size()}));
  LAKEKIT_CHECK(rewind());
  return spool_;
}

}  // namespace lakekit::detail::input
