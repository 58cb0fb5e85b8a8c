// The smallest parts of the index format: numbers and sized fields. docs/index-format.md has the whole.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"

namespace lakekit::detail::index {

/// No text in an index is longer.
inline constexpr size_t longest_text = size_t{1} << 26;

/// Reads borrowed bytes. The first fault is kept in a status that the inputs made from it share; then come zeros.
class Input {
 public:
  Input() = default;
  Input(Bytes bytes, Status& status) : rest_(bytes), status_(&status) {}

  uint64_t number();
  int64_t signed_number() { return zigzag_decode(number()); }
  /// A number that may not be above `most`.
  size_t number_up_to(size_t most);
  Bytes take(uint64_t size);
  /// A size, and that many bytes.
  Input field() { return {take(number()), *status_}; }
  /// Bytes written by `append_compressed`.
  Result<Buffer> compressed(Decompressor& decompressor);

  Bytes rest() const { return rest_; }
  void mark_damaged();
  void fail(Error error);
  bool damaged() const { return !*status_; }
  Status status() const;

 private:
  Bytes rest_;
  Status* status_ = nullptr;
};

Error damage();

void append_signed(std::string& out, int64_t number);
void append_field(std::string& out, std::string_view bytes);
/// The size, then a field of zstd, or of the bytes themselves where that is no larger.
Status append_compressed(std::string& out, std::string_view bytes, Compressor& compressor);

}  // namespace lakekit::detail::index
