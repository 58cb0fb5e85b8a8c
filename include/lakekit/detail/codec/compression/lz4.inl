// LZ4 blocks, and the two framings around them.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/match_copy.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::lz4 {

/// A length of 15 goes on in further bytes, up to the first that is not 255.
LAKEKIT_DETAIL_ALWAYS_INLINE inline bool extend_length(const uint8_t*& in, const uint8_t* end, uint64_t& length) {
  if (length != 15) return true;
  while (in != end) {
    length += *in;
    if (*in++ != 255) return true;
  }
  return false;
}

/// Appends a block at `out[filled]`. Matches may reach back to the start of `out`.
inline bool decode_block(Bytes block, std::span<uint8_t> out, size_t& filled) {
  const uint8_t* in = block.data();
  const uint8_t* const in_end = in + block.size();
  uint8_t* to = out.data() + filled;
  uint8_t* const out_end = out.data() + out.size();
  while (in != in_end) {
    const unsigned token = *in++;
    uint64_t literals = token >> 4;
    if (literals < 15 && in_end - in >= 16 && out_end - to >= 16) {
      std::memcpy(to, in, 16);
    } else {
      if (!extend_length(in, in_end, literals)) return false;
      if (literals > static_cast<size_t>(std::min(in_end - in, out_end - to))) return false;
      std::copy_n(in, literals, to);
    }
    in += literals;
    to += literals;
    if (in_end - in < 2) break;
    const size_t offset = load<uint16_t>(in);
    in += 2;
    uint64_t length = token & 15;
    if (!extend_length(in, in_end, length)) return false;
    length += 4;
    const auto room = static_cast<size_t>(out_end - to);
    if (offset == 0 || offset > static_cast<size_t>(to - out.data()) || length > room) return false;
    if (length <= 16 && offset >= length && room >= 16) {
      move_block<16>(to, to - offset);
    } else {
      copy_match(to, offset, static_cast<size_t>(length), out_end);
    }
    to += length;
  }
  filled = static_cast<size_t>(to - out.data());
  return in == in_end;
}

/// Moves the first `size` bytes of `input` to `taken`.
inline bool take(Bytes& input, size_t size, Bytes& taken) {
  if (size > input.size()) return false;
  taken = input.first(size);
  input = input.subspan(size);
  return true;
}

inline bool take_word(Bytes& input, uint32_t& word) {
  Bytes bytes;
  if (!take(input, 4, bytes)) return false;
  word = load<uint32_t>(bytes.data());
  return true;
}

/// Groups of a big-endian decoded size, then blocks, each after its own size, until the group is full.
inline bool decode_hadoop(Bytes input, std::span<uint8_t> out) {
  uint32_t word = 0;
  while (take_word(input, word)) {
    const size_t group_size = byte_swap32(word);
    if (group_size > out.size()) return false;
    for (size_t filled = 0; filled < group_size;) {
      Bytes block;
      if (!take_word(input, word) || !take(input, byte_swap32(word), block)) return false;
      if (!decode_block(block, out.first(group_size), filled)) return false;
    }
    out = out.subspan(group_size);
  }
  return input.empty() && out.empty();
}

/// The frame's own checksums are passed over; a page has its CRC.
inline bool decode_frame(Bytes input, std::span<uint8_t> out) {
  constexpr uint32_t magic = 0x184d2204;
  constexpr uint32_t stored_flag = 0x80000000;
  constexpr unsigned has_block_checksums = 0x10;
  constexpr unsigned has_content_size = 0x08;
  uint32_t word = 0;
  if (!take_word(input, word) || word != magic || input.empty()) return false;
  const unsigned flags = input[0];
  Bytes part;
  if (!take(input, flags & has_content_size ? 11 : 3, part)) return false;
  size_t filled = 0;
  while (take_word(input, word)) {
    if (word == 0) return filled == out.size();
    if (!take(input, word & ~stored_flag, part)) return false;
    if (word & stored_flag) {
      if (part.size() > out.size() - filled) return false;
      std::copy(part.begin(), part.end(), out.data() + filled);
      filled += part.size();
    } else if (!decode_block(part, out, filled)) {
      return false;
    }
    if ((flags & has_block_checksums) && !take_word(input, word)) return false;
  }
  return false;
}

LAKEKIT_INLINE bool decompress_raw(Bytes input, std::span<uint8_t> out) {
  size_t filled = 0;
  return decode_block(input, out, filled) && filled == out.size();
}

LAKEKIT_INLINE bool decompress_legacy(Bytes input, std::span<uint8_t> out) {
  return decode_hadoop(input, out) || decode_frame(input, out) || decompress_raw(input, out);
}

}  // namespace lakekit::detail::lz4
