// The three encodings of byte arrays.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/read/decode/strings.hpp"

namespace lakekit::detail::pq_read {

inline Error prefix_too_long() {
  return fail(Errc::corrupt, "a prefix is longer than the value before it");
}

inline Status resize_string_bytes(Buffer& bytes, uint64_t size) {
  if (size > INT32_MAX) return fail(Errc::unsupported, "one batch of rows holds more than 2 GiB of strings");
  return bytes.resize(size);
}

// For strings that can be far larger than the page that they come from.
inline Status resize_string_bytes(Buffer& bytes, uint64_t size, Allowance& allowance) {
  return size > allowance.left ? allowance.exceed() : resize_string_bytes(bytes, size);
}

// A copy of a fixed size needs no call and no branch on the length. Both sides are padded.
template <size_t block>
struct PaddedCopy {
  void operator()(uint8_t* to, const uint8_t* from, size_t size) const {
    constexpr size_t first = std::min(block, Buffer::padding);
    if (size > block) {
      std::memcpy(to, from, size);
      return;
    }
    std::memcpy(to, from, first);
    if constexpr (block > first) {
      const size_t rest = size & first;
      std::memcpy(to + rest, from + rest, block - first);
    }
  }
};

// Calls `body` with a copy whose block holds most strings of about that size.
template <class Body>
void with_copy_for(uint64_t usual_size, Body&& body) {
  if (usual_size <= 20) return body(PaddedCopy<32>());
  if (usual_size <= 50) return body(PaddedCopy<64>());
  body(PaddedCopy<96>());
}

// Makes room for `count` more rows, and gives the first of their end offsets.
inline Result<int32_t*> extend_offsets(Column& out, size_t count) {
  LAKEKIT_CHECK(out.offsets.resize((uint64_t{out.length} + count + 1) * 4));
  int32_t* ends = out.offsets.as<int32_t>() + out.length + 1;
  out.length += count;
  return ends;
}

LAKEKIT_INLINE Status clear_strings(Column& column) {
  column.length = 0;
  column.dictionary = nullptr;
  column.values.truncate(0);
  LAKEKIT_CHECK(column.offsets.reset(4));
  column.offsets.as<int32_t>()[0] = 0;
  return {};
}

LAKEKIT_INLINE Status append_entries(const Column& dictionary, const uint32_t* indices, size_t count, Column& out,
                                     Allowance& allowance) {
  if (count == 0) return {};
  const int32_t* offsets = dictionary.offsets.as<int32_t>();
  const size_t start = out.values.size();
  LAKEKIT_TRY(int32_t * ends, extend_offsets(out, count));
  uint64_t total = start;
  for (size_t i = 0; i < count; ++i) {
    total += static_cast<uint32_t>(offsets[indices[i] + 1] - offsets[indices[i]]);
    ends[i] = static_cast<int32_t>(total);
  }
  LAKEKIT_CHECK(resize_string_bytes(out.values, total, allowance));
  with_copy_for((total - start) / count,
                [=, from = dictionary.values.data(), to = out.values.data() + start](auto copy) mutable {
                  for (size_t i = 0; i < count; ++i) {
                    const auto size = static_cast<size_t>(offsets[indices[i] + 1] - offsets[indices[i]]);
                    copy(to, from + offsets[indices[i]], size);
                    to += size;
                  }
                });
  return {};
}

LAKEKIT_INLINE Status StringDecoder::open(pq::Encoding encoding, Bytes data) {
  encoding_ = encoding;
  previous_.truncate(0);
  if (encoding == pq::Encoding::delta_byte_array) {
    LAKEKIT_TRY(prefixes_, DeltaPackedDecoder::open(data));
    LAKEKIT_TRY(data, prefixes_.trailing_bytes());
  }
  if (encoding != pq::Encoding::plain) {
    LAKEKIT_TRY(lengths_, DeltaPackedDecoder::open(data));
    LAKEKIT_TRY(data, lengths_.trailing_bytes());
  }
  at_ = data.data();
  end_ = data.data() + data.size();
  return {};
}

LAKEKIT_INLINE Status StringDecoder::read(size_t count, Column& out, Workspace& workspace) {
  if (encoding_ == pq::Encoding::plain && count > static_cast<size_t>(end_ - at_) / 4) return values_cut_short();
  LAKEKIT_TRY(int32_t * ends, extend_offsets(out, count));
  if (encoding_ == pq::Encoding::plain) return read_plain(count, ends, out.values);
  if (encoding_ == pq::Encoding::delta_length_byte_array) return read_lengths(count, ends, out.values);
  return read_prefixed(count, ends, out.values, workspace);
}

// Where the decoding of PLAIN values stands. It is passed by value, since the bytes stored could alias a member.
struct PlainPlace {
  const uint8_t* at = nullptr;
  size_t used = 0;
  int32_t* end = nullptr;
};

// One pass: each length is found only through the one before, and that chain would set the pace of a second pass too.
template <class Copy>
PlainPlace copy_plain(PlainPlace place, const uint8_t* stop, const int32_t* last_end, uint8_t* out, Copy copy) {
  auto [at, used, end] = place;
  while (end != last_end) {
    const uint32_t size = load<uint32_t>(at);
    if (uint64_t{size} + 4 > static_cast<size_t>(stop - at)) break;
    copy(out + used, at + 4, size);
    at += size_t{size} + 4;
    used += size;
    *end++ = static_cast<int32_t>(used);
  }
  return {at, used, end};
}

LAKEKIT_INLINE Status StringDecoder::read_plain(size_t count, int32_t* ends, Buffer& bytes) {
  const size_t start = bytes.size();
  PlainPlace place{at_, start, ends};
  while (place.end != ends + count) {
    const auto left = static_cast<size_t>(end_ - place.at);
    if (left < 4 || load<uint32_t>(place.at) > left - 4) return values_cut_short();
    // Whatever lies within `room` bytes of input fits `room` bytes of output, so one test guards both.
    const size_t guess = std::min<size_t>(static_cast<size_t>(ends + count - place.end), 1 << 20) * 32;
    const size_t room = std::min(left, std::max({size_t{load<uint32_t>(place.at)} + 4, guess, place.used / 2}));
    LAKEKIT_CHECK(resize_string_bytes(bytes, uint64_t{place.used} + room));
    with_copy_for(usual_size_,
                  [&](auto copy) { place = copy_plain(place, place.at + room, ends + count, bytes.data(), copy); });
    bytes.truncate(place.used);
  }
  if (count != 0) usual_size_ = (place.used - start) / count;
  at_ = place.at;
  return {};
}

LAKEKIT_INLINE Status StringDecoder::read_chosen(size_t count, const uint8_t* chosen, Column& out,
                                                 Workspace& workspace) {
  const uint8_t* const first = at_;
  const auto available = static_cast<size_t>(end_ - first);
  if (count > available / 4) return values_cut_short();
  LAKEKIT_CHECK(workspace.numbers.reset(uint64_t{count} * 4));
  uint32_t* const places = workspace.numbers.as<uint32_t>();
  const uint8_t* at = first;
  for (size_t i = 0; i < count; ++i) {
    places[i] = static_cast<uint32_t>(at - first);
    const uint32_t size = load<uint32_t>(at);
    if (uint64_t{size} + 4 > static_cast<size_t>(end_ - at)) return values_cut_short();
    at += size_t{size} + 4;
  }
  at_ = at;
  const size_t kept = simd::kernels().compress32(places, chosen, count, places);
  if (kept == 0) return {};
  const size_t start = out.values.size();
  LAKEKIT_TRY(int32_t * ends, extend_offsets(out, kept));
  uint64_t total = start;
  for (size_t i = 0; i < kept; ++i) ends[i] = static_cast<int32_t>(total += load<uint32_t>(first + places[i]));
  LAKEKIT_CHECK(resize_string_bytes(out.values, total));
  with_copy_for((total - start) / kept, [=, to = out.values.data() + start](auto copy) mutable {
    for (size_t i = 0; i < kept; ++i) {
      const uint32_t size = load<uint32_t>(first + places[i]);
      copy(to, first + places[i] + 4, size);
      to += size;
    }
  });
  return {};
}

// Reads lengths and moves past the bytes that they describe, whose number it returns.
LAKEKIT_INLINE Result<size_t> StringDecoder::take_lengths(int32_t* lengths, size_t count) {
  LAKEKIT_CHECK(lengths_.read(lengths, count));
  uint64_t total = 0;
  constexpr size_t block = 16;  // a fixed count lets -O2 use vectors
  size_t i = 0;
  for (; i + block <= count; i += block) {
    for (size_t k = 0; k < block; ++k) total += static_cast<uint32_t>(lengths[i + k]);
  }
  for (; i < count; ++i) total += static_cast<uint32_t>(lengths[i]);
  if (total > static_cast<uint64_t>(end_ - at_)) return values_cut_short();
  at_ += total;
  return static_cast<size_t>(total);
}

LAKEKIT_INLINE Status StringDecoder::read_lengths(size_t count, int32_t* ends, Buffer& bytes) {
  const size_t start = bytes.size();
  LAKEKIT_TRY(const size_t total, take_lengths(ends, count));
  LAKEKIT_CHECK(resize_string_bytes(bytes, uint64_t{start} + total));
  std::copy_n(at_ - total, total, bytes.data() + start);
  simd::kernels().prefix_sum32(reinterpret_cast<uint32_t*>(ends), count, 0, static_cast<uint32_t>(start));
  return {};
}

LAKEKIT_INLINE Status StringDecoder::lend(size_t count, const Buffer& page, Column& out) {
  const auto start = static_cast<size_t>(at_ - page.data());
  LAKEKIT_TRY(int32_t * ends, extend_offsets(out, count));
  LAKEKIT_TRY(const size_t total, take_lengths(ends, count));
  out.values = page.slice(start, total);
  simd::kernels().prefix_sum32(reinterpret_cast<uint32_t*>(ends), count, 0, 0);
  return {};
}

LAKEKIT_INLINE Status StringDecoder::read_prefixed(size_t count, int32_t* ends, Buffer& bytes, Workspace& workspace) {
  LAKEKIT_CHECK(workspace.numbers.reset(uint64_t{count} * 4));
  int32_t* prefixes = workspace.numbers.as<int32_t>();
  LAKEKIT_CHECK(prefixes_.read(prefixes, count));
  const uint8_t* suffix = at_;
  LAKEKIT_TRY(uint64_t total, take_lengths(ends, count));
  uint64_t last_size = previous_.size();
  for (size_t i = 0; i < count; ++i) {
    const auto prefix = static_cast<uint32_t>(prefixes[i]);
    if (prefix > last_size) return prefix_too_long();
    last_size = uint64_t{prefix} + static_cast<uint32_t>(ends[i]);
    total += prefix;
  }
  const size_t start = bytes.size();
  LAKEKIT_CHECK(resize_string_bytes(bytes, start + total, workspace.allowance));
  const uint8_t* last = previous_.data();
  uint8_t* to = bytes.data() + start;
  for (size_t i = 0; i < count; ++i) {
    const auto prefix = static_cast<size_t>(prefixes[i]);
    const auto size = static_cast<size_t>(ends[i]);
    if (prefix != 0) std::memcpy(to, last, prefix);
    PaddedCopy<48>()(to + prefix, suffix, size);
    suffix += size;
    last = std::exchange(to, to + prefix + size);
    ends[i] = static_cast<int32_t>(to - bytes.data());
  }
  previous_.truncate(0);
  return previous_.append({last, static_cast<size_t>(last_size)});
}

LAKEKIT_INLINE Status StringDecoder::skip_prefixed(size_t count, const int32_t* lengths, int32_t* prefixes,
                                                   const uint8_t* suffixes) {
  LAKEKIT_CHECK(prefixes_.read(prefixes, count));
  for (size_t i = 0; i < count; suffixes += lengths[i++]) {
    if (static_cast<uint32_t>(prefixes[i]) > previous_.size()) return prefix_too_long();
    previous_.truncate(static_cast<size_t>(prefixes[i]));
    LAKEKIT_CHECK(previous_.append({suffixes, static_cast<size_t>(lengths[i])}));
  }
  return {};
}

LAKEKIT_INLINE Result<size_t> StringDecoder::skip_plain(size_t count, const uint8_t* ready) {
  const uint8_t* at = at_;
  for (; count != 0 && ready - at >= 4; --count) {
    const uint32_t size = load<uint32_t>(at);
    if (size > static_cast<size_t>(end_ - at) - 4) return values_cut_short();
    at += size_t{size} + 4;
  }
  at_ = at;
  if (count != 0 && end_ - at < 4) return values_cut_short();
  return count;
}

LAKEKIT_INLINE Status StringDecoder::skip(size_t count, Buffer& scratch) {
  if (encoding_ == pq::Encoding::plain) {
    LAKEKIT_CHECK(skip_plain(count, end_));
    return {};
  }
  constexpr size_t step = 1024;
  LAKEKIT_CHECK(scratch.reset(2 * step * 4));
  int32_t* lengths = scratch.as<int32_t>();
  for (size_t done = 0; done < count; done += step) {
    const size_t piece = std::min(step, count - done);
    const uint8_t* suffixes = at_;
    LAKEKIT_CHECK(take_lengths(lengths, piece));
    if (encoding_ == pq::Encoding::delta_byte_array)
      LAKEKIT_CHECK(skip_prefixed(piece, lengths, lengths + step, suffixes));
  }
  return {};
}

}  // namespace lakekit::detail::pq_read
