// Snappy's raw block format: a length, then literals and copies, each led by a tag byte.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "lakekit/codec/match_copy.hpp"
#include "lakekit/codec/snappy.hpp"
#include "lakekit/codec/varint.hpp"
#include "lakekit/core/bits.hpp"
#include "lakekit/core/config.hpp"

namespace lakekit::detail::snappy {

/// The low two bits of a tag.
enum Kind : unsigned { literal = 0, near_copy = 1, copy = 2, far_copy = 3 };

inline constexpr size_t longest_inline_literal = 60;
inline constexpr size_t window = 65536;

inline uint8_t* write_literal(uint8_t* out, const uint8_t* from, size_t length) {
  if (length <= longest_inline_literal) {
    *out++ = static_cast<uint8_t>((length - 1) << 2);
  } else {
    const size_t extra = length <= 256 ? 1 : 2;
    *out++ = static_cast<uint8_t>((longest_inline_literal - 1 + extra) << 2);
    store(out, static_cast<uint16_t>(length - 1));
    out += extra;
  }
  std::memcpy(out, from, length);
  return out + length;
}

[[gnu::always_inline]] inline uint8_t* write_copy(uint8_t* out, size_t offset, size_t length) {
  for (; length > 64; out += 3) {
    const size_t part = length < 68 ? 60 : 64;  // leaves at least 4
    store(out, static_cast<uint32_t>(copy | (part - 1) << 2 | offset << 8));
    length -= part;
  }
  const bool is_near = length < 12 && offset < 2048;
  const size_t near_form = near_copy | (length - 4) << 2 | (offset >> 8) << 5 | offset << 8;
  store(out, static_cast<uint32_t>(is_near ? near_form : copy | (length - 1) << 2 | offset << 8));
  return out + 3 - is_near;
}

[[gnu::always_inline]] inline size_t common_length(const uint8_t* earlier, const uint8_t* at, const uint8_t* end) {
  const size_t most = static_cast<size_t>(end - at);
  size_t length = 0;
  for (; length + 8 <= most; length += 8) {
    const uint64_t difference = load<uint64_t>(earlier + length) ^ load<uint64_t>(at + length);
    if (difference != 0) return length + static_cast<size_t>(std::countr_zero(difference)) / 8;
  }
  while (length < most && earlier[length] == at[length]) ++length;
  return length;
}

/// Greedy matching within one window, so that positions and offsets fit 16 bits.
inline uint8_t* compress_window(const uint8_t* in, size_t size, uint8_t* out) {
  constexpr unsigned most_slot_bits = 14;
  const unsigned slot_bits = std::clamp(static_cast<unsigned>(std::bit_width(size)), 8u, most_slot_bits);
  uint16_t last_seen[size_t{1} << most_slot_bits];
  std::memset(last_seen, 0, sizeof(uint16_t) << slot_bits);
  const uint32_t slot_mask = (1u << slot_bits) - 1;
  const auto slot = [&](size_t at) -> uint16_t& {
    return last_seen[(load<uint32_t>(in + at) * 0x9e3779b1u >> (32 - most_slot_bits)) & slot_mask];
  };
  size_t written = 0;
  size_t misses = 0;
  for (size_t at = 1; at + 16 <= size;) {
    const size_t candidate = std::exchange(slot(at), static_cast<uint16_t>(at));
    if (load<uint32_t>(in + candidate) != load<uint32_t>(in + at)) {
      at += 1 + misses / 32;  // strides over data that does not compress
      misses += 1 + misses / 32;
      continue;
    }
    if (const size_t pending = at - written; pending > 16) {
      out = write_literal(out, in + written, pending);
    } else {
      *out = static_cast<uint8_t>((pending - 1) << 2);
      std::memcpy(out + 1, in + written, 16);
      out += pending + (pending != 0);
    }
    const size_t length = 4 + common_length(in + candidate + 4, in + at + 4, in + size);
    out = write_copy(out, at - candidate, length);
    written = at += length;
    misses = 0;
    if (at + 16 <= size) slot(at - 1) = static_cast<uint16_t>(at - 1);
  }
  return written < size ? write_literal(out, in + written, size - written) : out;
}

LAKEKIT_INLINE uint8_t* compress(Bytes input, uint8_t* out) {
  out = write_varint(out, input.size());
  for (size_t done = 0; done < input.size(); done += window) {
    out = compress_window(input.data() + done, std::min(window, input.size() - done), out);
  }
  return out;
}

struct Cursor {
  const uint8_t* in;
  const uint8_t* in_end;
  uint8_t* out_start;
  uint8_t* out;
  uint8_t* out_end;
};

/// Decodes one element of any kind, with every check.
inline bool decode_element(Cursor& at) {
  const unsigned tag = *at.in++;
  const unsigned kind = tag & 3;
  uint64_t length = (tag >> 2) + 1;
  size_t extra = kind == far_copy ? 4 : kind;
  if (kind == literal && length > longest_inline_literal) extra = static_cast<size_t>(length) - longest_inline_literal;
  if (extra > static_cast<size_t>(at.in_end - at.in)) return false;
  size_t number = 0;
  for (size_t byte = 0; byte < extra; ++byte) number |= size_t{*at.in++} << (8 * byte);
  if (kind == literal && extra != 0) length = uint64_t{number} + 1;
  if (kind == near_copy) {
    length = 4 + ((tag >> 2) & 7);
    number |= (tag >> 5) << 8;
  }
  if (length > static_cast<size_t>(at.out_end - at.out)) return false;
  if (kind == literal) {
    if (length > static_cast<size_t>(at.in_end - at.in)) return false;
    std::memcpy(at.out, at.in, static_cast<size_t>(length));
    at.in += length;
  } else {
    if (number == 0 || number > static_cast<size_t>(at.out - at.out_start)) return false;
    copy_match(at.out, number, static_cast<size_t>(length), at.out_end);
  }
  at.out += length;
  return true;
}

/// The fast loops run only this far from both ends, and move this much for an element of any length up to it.
inline constexpr ptrdiff_t block = 32;
inline constexpr ptrdiff_t margin = 3 * block;

inline bool is_far_from_ends(const Cursor& at) {
  return at.in_end - at.in > margin && at.out_end - at.out > margin;
}

/// Ascending 64-bit values compress to the same two elements again and again: a literal of the low bytes, and a copy
/// of the others from the value before. That needs no table and no load of what was just stored. Returns their number.
inline size_t decode_similar_words(Cursor& at) {
  const uint8_t tag = at.in[0];
  const size_t fresh = (tag >> 2) + 1;
  if ((tag & ~0x0c) != literal || at.out - at.out_start < 8) return 0;
  const size_t stride = fresh + 3;
  const uint64_t fresh_mask = (uint64_t{1} << (8 * fresh)) - 1;
  const uint64_t tags_mask = 0xff | uint64_t{0xffff} << (8 + 8 * fresh);
  const uint64_t tags = tag | uint64_t{near_copy | (4 - fresh) << 2 | 8 << 8} << (8 + 8 * fresh);
  const uint64_t kept = load<uint64_t>(at.out - 8) & ~fresh_mask;
  const size_t most = static_cast<size_t>(std::min(at.in_end - at.in, at.out_end - at.out)) / 8;
  const uint8_t* in = at.in;
  uint8_t* const out = at.out;
  size_t count = 0;
  for (; count < most && (load<uint64_t>(in) & tags_mask) == tags; ++count, in += stride) {
    store(out + 8 * count, kept | (load<uint64_t>(in) >> 8 & fresh_mask));
  }
  at.in = in;
  at.out += 8 * count;
  return count;
}

/// What a tag says. An element that the fast loop cannot take has an impossible `length`.
struct TagFacts {
  uint16_t length[256] = {};
  uint16_t offset_mask[256] = {};  // of the two bytes after it
  uint16_t offset_high[256] = {};
  constexpr TagFacts() {
    for (unsigned tag = 0; tag < 256; ++tag) {
      const unsigned kind = tag & 3;
      const unsigned size = kind == near_copy ? 4 + ((tag >> 2) & 7) : (tag >> 2) + 1;
      length[tag] = static_cast<uint16_t>(kind == far_copy ? UINT16_MAX : size);
      offset_mask[tag] = kind == literal ? 0 : kind == near_copy ? 0xff : 0xffff;
      offset_high[tag] = static_cast<uint16_t>(kind == near_copy ? (tag >> 5) << 8 : 0);
    }
  }
};
inline constexpr TagFacts tag_facts;

/// `condition ? a : b`, kept from becoming a branch that would be mispredicted half the time.
template <class T>
[[gnu::always_inline]] inline T choose(size_t condition, T a, T b) {
#if defined(__x86_64__)
  __asm__("test %2, %2\n\tcmovnz %1, %0" : "+r"(b) : "r"(a), "r"(condition) : "cc");
  return b;
#else
  return condition ? a : b;
#endif
}

/// Decodes up to `count` short elements with no branch on their kind. Stops before one that it cannot take.
inline void decode_short_elements(Cursor& at, size_t count) {
  const uint8_t* in = at.in;
  uint8_t* const start = at.out_start;
  auto filled = static_cast<size_t>(at.out - start);
  const auto room = static_cast<size_t>(std::min(at.in_end - in, at.out_end - at.out) - block);
  for (count = std::min(count, room / (block + 1)); count != 0; --count) {
    const size_t tag = *in++;
    const size_t kind = tag & 3;
    const size_t length = tag_facts.length[tag];
    const size_t offset = (load<uint16_t>(in) & tag_facts.offset_mask[tag]) | tag_facts.offset_high[tag];
    if (length > block || offset > filled || choose(kind, offset, length) < length) {
      --in;
      break;
    }
    move_block<block>(start + filled, choose<const uint8_t*>(kind, start + (filled - offset), in));
    filled += length;
    in += choose(kind, kind, (tag >> 2) + 1);
  }
  at.in = in;
  at.out = start + filled;
}

LAKEKIT_INLINE bool decompress(Bytes input, std::span<uint8_t> out) {
  Cursor at{input.data(), input.data() + input.size(), out.data(), out.data(), out.data() + out.size()};
  uint64_t size = 0;
  if (!read_varint(at.in, at.in_end, size) || size != out.size()) return false;
  // The longer it is since a run of similar words, the less often it looks for one.
  for (size_t patience = 0; at.in != at.in_end;) {
    if (is_far_from_ends(at)) decode_short_elements(at, patience);
    if (!decode_element(at)) return false;
    if (!is_far_from_ends(at)) continue;
    patience = decode_similar_words(at) >= 8 ? 0 : std::min<size_t>(patience + patience / 2 + 1, 1024);
  }
  return at.out == at.out_end;
}

}  // namespace lakekit::detail::snappy
