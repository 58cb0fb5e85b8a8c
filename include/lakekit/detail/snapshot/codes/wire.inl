// Numbers and sized fields.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/wire.hpp"

namespace lakekit::detail::index {

LAKEKIT_INLINE Error damage() {
  return fail(Errc::corrupt, "a file in _lakekit/ is damaged; delete that folder, which loses nothing");
}

LAKEKIT_INLINE void Input::mark_damaged() {
  rest_ = {};
  if (!damaged()) *status_ = damage();
}

LAKEKIT_INLINE void Input::fail(Error error) {
  if (!damaged()) *status_ = std::move(error);
}

LAKEKIT_INLINE Status Input::status() const {
  return damaged() ? Status(status_->error()) : Status();
}

LAKEKIT_INLINE uint64_t Input::number() {
  const uint8_t* at = rest_.data();
  const uint8_t* const end = at + rest_.size();
  uint64_t value = 0;
  if (!read_varint(at, end, value)) {
    mark_damaged();
    return 0;
  }
  rest_ = {at, end};
  return value;
}

LAKEKIT_INLINE size_t Input::number_up_to(size_t most) {
  const uint64_t value = number();
  if (value <= most) return static_cast<size_t>(value);
  mark_damaged();
  return 0;
}

LAKEKIT_INLINE Bytes Input::take(uint64_t size) {
  if (size > rest_.size()) {
    mark_damaged();
    return {};
  }
  const Bytes taken = rest_.first(static_cast<size_t>(size));
  rest_ = rest_.subspan(taken.size());
  return taken;
}

LAKEKIT_INLINE Result<Buffer> Input::compressed(Decompressor& decompressor) {
  const size_t size = number_up_to(longest_text);
  const Bytes stored = field().rest();
  if (damaged() || size > max_decompressed_size(Compression::zstd, stored.size())) return damage();
  if (stored.size() == size) return Buffer::copy_of(stored);
  LAKEKIT_TRY(Buffer bytes, Buffer::allocate(size));
  LAKEKIT_CHECK(decompressor.decompress(Compression::zstd, stored, {bytes.data(), size}));
  return bytes;
}

LAKEKIT_INLINE void append_signed(std::string& out, int64_t number) {
  append_varint(out, zigzag_encode(number));
}

LAKEKIT_INLINE void append_field(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out += bytes;
}

LAKEKIT_INLINE Status append_compressed(std::string& out, std::string_view bytes, Compressor& compressor) {
  constexpr size_t worth_trying = 128;
  if (bytes.size() > longest_text) return fail(Errc::unsupported, "the log holds text over 64 MiB, too long to index");
  Buffer packed;
  if (LAKEKIT_WITH_ZSTD && bytes.size() >= worth_trying) {
    LAKEKIT_CHECK(compressor.compress(Compression::zstd, 0, as_bytes(bytes), packed));
  }
  append_varint(out, bytes.size());
  append_field(out, packed.empty() || packed.size() >= bytes.size() ? bytes : packed.text());
  return {};
}

}  // namespace lakekit::detail::index
