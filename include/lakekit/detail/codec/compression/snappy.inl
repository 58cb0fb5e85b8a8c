// Snappy's raw block format: a length, then literals and copies, each led by a tag byte.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/match_copy.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/simd/snappy/narrow.hpp"
#include "lakekit/detail/codec/simd/snappy/wide.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/compiler.hpp"
#include "lakekit/detail/platform/instructions.hpp"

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

LAKEKIT_DETAIL_ALWAYS_INLINE inline uint8_t* write_copy(uint8_t* out, size_t offset, size_t length) {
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

LAKEKIT_DETAIL_ALWAYS_INLINE inline size_t common_length(const uint8_t* earlier, const uint8_t* at,
                                                         const uint8_t* end) {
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

/// The most that the fast loops read or write for one element.
inline constexpr ptrdiff_t reach = 64;

inline bool is_far_from_ends(const Cursor& at) {
  return at.in_end - at.in > 2 * reach && at.out_end - at.out > 2 * reach;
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

/// What a tag says. `overlap`, less the offset bytes that follow the tag, is the element's length less its offset. That
/// is above 0 unless the element can be moved as one block: a literal poses as a distant copy.
struct TagFacts {
  uint8_t length[256] = {};
  uint16_t offset_mask[256] = {};
  int16_t overlap[256] = {};
  constexpr TagFacts() {
    for (int tag = 0; tag < 256; ++tag) {
      const auto kind = static_cast<Kind>(tag & 3);
      const int size = kind == near_copy ? 4 + ((tag >> 2) & 7) : (tag >> 2) + 1;
      const bool rare = kind == far_copy || (kind == literal && size > int{longest_inline_literal});
      const int known_offset = kind == literal ? int{reach} : kind == near_copy ? (tag >> 5) << 8 : 0;
      length[tag] = static_cast<uint8_t>(size);
      offset_mask[tag] = kind == near_copy ? 0xff : kind == copy ? 0xffff : 0;
      overlap[tag] = static_cast<int16_t>(rare ? size : size - known_offset);
    }
  }
};
inline constexpr TagFacts tag_facts;

/// Where an element's bytes come from, how many follow its tag, and the tag after them.
struct Step {
  const uint8_t* from;
  size_t size;
  size_t next_tag;
};

/// `kind == literal ? if_literal : if_copy`, kept from becoming a branch that would be mispredicted half the time.
LAKEKIT_DETAIL_ALWAYS_INLINE inline Step choose(size_t kind, Step if_literal, Step if_copy) {
  static_assert(literal == 0);
  return choose_without_branch(kind, if_literal, if_copy);
}

/// Decodes up to `count` elements with no branch on their kind, and stops before one that it cannot take. Finding the
/// next tag sets the pace, so it is loaded from both of the places where it may be.
inline void decode_short_elements(Cursor& at, size_t count) {
  const uint8_t* in = at.in + 1;
  const uint8_t* const start = at.out_start;
  uint8_t* out = at.out;
  const auto room = static_cast<size_t>(std::min(at.in_end - in, at.out_end - out) - reach);
  size_t tag = in[-1];
  for (count = std::min(count, room / reach); count != 0; --count) {
    const size_t kind = tag & 3;
    const ptrdiff_t length = tag_facts.length[tag];
    const ptrdiff_t overlap = ptrdiff_t{tag_facts.overlap[tag]} - (load<uint16_t>(in) & tag_facts.offset_mask[tag]);
    const ptrdiff_t offset = length - overlap;
    if (LAKEKIT_DETAIL_UNLIKELY(offset > out - start)) break;
    if (LAKEKIT_DETAIL_UNLIKELY(overlap > 0)) {
      if (offset == 0) break;
      copy_match(out, static_cast<size_t>(offset), static_cast<size_t>(length), at.out_end);
      in += kind + 1;
      tag = in[-1];
    } else {
      const size_t literal_size = (tag >> 2) + 1;
      const Step step = choose(kind, {in, literal_size, in[literal_size]}, {out - offset, kind, in[kind]});
      move_block<16>(out, step.from);
      if (LAKEKIT_DETAIL_UNLIKELY(length > 16)) move_block<reach - 16>(out + 16, step.from + 16);
      in += step.size + 1;
      tag = step.next_tag;
    }
    out += length;
  }
  at.in = in - 1;
  at.out = out;
}

/// Decodes one stretch by vectors, or its start. Returns the input that it took.
inline size_t decode_by_vectors(Cursor& at, simd::SnappyKernel kernel) {
  using Stretch = simd::SnappyStretch;
  constexpr size_t margins = 3 * Stretch::margin;
  const auto in_left = static_cast<size_t>(at.in_end - at.in);
  const auto out_left = static_cast<size_t>(at.out_end - at.out);
  const size_t history = std::min<size_t>(static_cast<size_t>(at.out - at.out_start), window - 1);
  if (in_left < 2 * Stretch::margin || out_left < 2 * margins || history < 64) return 0;
  const size_t size = std::min({Stretch::most_input, in_left - Stretch::margin, (out_left - margins) / 4});
  const size_t room = std::min(Stretch::most_output, out_left - margins - size);
  const simd::SnappyProgress done = kernel({at.in, size, at.out, room, history});
  at.in += done.consumed;
  at.out += done.produced;
  return done.consumed;
}

LAKEKIT_INLINE simd::SnappyKernel kernel_for([[maybe_unused]] std::string_view table) {
#if LAKEKIT_DETAIL_X86
  if (table == "avx512") return simd::avx512::decode_snappy;
#endif
#if defined(LAKEKIT_DETAIL_NARROW)
  if (table != "portable") return simd::narrow::decode_snappy;
#endif
  return nullptr;
}

LAKEKIT_INLINE bool Decoder::start(Bytes input, std::span<uint8_t> out) {
  static const simd::SnappyKernel best = kernel_for(simd::kernels().name);
  return start(input, out, best);
}

LAKEKIT_INLINE bool Decoder::start(Bytes input, std::span<uint8_t> out, simd::SnappyKernel kernel) {
  kernel_ = kernel;
  at_ = {input.data(), input.data() + input.size(), out.data(), out.data(), out.data() + out.size()};
  patience_ = 0;
  uint64_t size = 0;
  return read_varint(at_.in, at_.in_end, size) && size == out.size() && (size != 0 || at_.in == at_.in_end);
}

LAKEKIT_INLINE bool Decoder::decode_to(const uint8_t* wanted) {
  Cursor at = at_;
  while (at.out < wanted) {
    size_t singly = patience_;
    if (kernel_ && patience_ >= 64) {
      // Elements taken singly get past what stopped the vectors: more of them, if that keeps happening.
      const size_t taken = decode_by_vectors(at, kernel_);
      if (at.out >= wanted) break;
      if (taken >= 128) {
        patience_ = 64;
        singly = taken >= simd::SnappyStretch::most_input ? 0 : 24;
      }
    }
    if (is_far_from_ends(at)) decode_short_elements(at, singly);
    if (at.in == at.in_end || !decode_element(at)) return false;
    if (!is_far_from_ends(at)) continue;
    // The longer it is since a run of similar words, the less often it looks for one.
    patience_ = decode_similar_words(at) >= 8 ? 0 : std::min<size_t>(patience_ + patience_ / 2 + 1, 1024);
  }
  at_ = at;
  return at.out != at.out_end || at.in == at.in_end;
}

LAKEKIT_INLINE bool decompress(Bytes input, std::span<uint8_t> out) {
  Decoder decoder;
  return decoder.start(input, out) && decoder.decode_to(out.data() + out.size());
}

}  // namespace lakekit::detail::snappy
