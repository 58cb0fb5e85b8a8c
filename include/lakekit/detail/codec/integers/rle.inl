// Parquet's hybrid of run-length coding and bit-packing.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/bit_packing.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

namespace rle {

inline void repeat_element(const uint8_t* element, size_t size, size_t count, uint8_t* out) {
  std::memcpy(out, element, size);
  for (size_t filled = size, total = size * count; filled < total; filled *= 2) {
    std::memcpy(out + filled, out, std::min(filled, total - filled));
  }
}

template <class Size>
void gather_elements(const uint8_t* dictionary, Size size, std::span<const uint32_t> indices, uint8_t* out) {
  const size_t count = indices.size();
  LAKEKIT_DETAIL_UNROLL(4)
  for (size_t i = 0; i < count; ++i) std::memcpy(out + i * size, dictionary + indices[i] * size_t{size}, size);
}

/// Up to 57 bits from any place in `bytes`.
inline uint64_t bits_at(Bytes bytes, size_t bit) {
  const uint8_t* from = bytes.data() + bit / 8;
  const size_t available = bytes.size() - bit / 8;
  return (available >= 8 ? load<uint64_t>(from) : bitmap_word(from, available * 8, 0)) >> (bit % 8);
}

/// Turns packed levels into bytes, eight in a word, and checks and counts them there.
class LevelUnpacker {
 public:
  LevelUnpacker(unsigned width, uint8_t greatest) : width_(width), greatest_(greatest) {}

  void repeat(uint32_t level, size_t count, uint8_t* out) {
    if (out) std::memset(out, static_cast<int>(level), count);
    found_ += level == greatest_ ? count : 0;
    too_high_ = too_high_ || level > greatest_;
  }

  void unpack(Bytes packed, size_t first, size_t count, uint8_t* out) {
    const unsigned width = width_;
    if (width == 8) {
      for (size_t i = 0; i < count; ++i) repeat(packed[first + i], 1, out ? out + i : nullptr);
      return;
    }
    constexpr uint64_t each_byte = 0x0101010101010101;
    const uint64_t fours = simd::low_bits(4 * width);
    const uint64_t twos = simd::low_bits(2 * width) * 0x0000000100000001;
    const uint64_t ones = simd::low_bits(width) * 0x0001000100010001;
    const uint64_t to_top_bit = (128u - greatest_) * each_byte;
    uint64_t above = 0;
    size_t found = 0;
    for (size_t done = 0; done < count; done += 8) {
      uint64_t word = bits_at(packed, (first + done) * width);
      word = (word & fours) | (word >> (4 * width) & fours) << 32;
      word = (word & twos) | (word >> (2 * width) & twos) << 16;
      word = (word & ones) | (word >> width & ones) << 8;
      word &= UINT64_MAX >> (64 - 8 * std::min<size_t>(count - done, 8));
      if (out) store(out + done, word);
      above |= word + to_top_bit - each_byte;
      found += static_cast<size_t>((((word + to_top_bit) >> 7) & each_byte) * each_byte >> 56);
    }
    found_ += found;
    too_high_ = too_high_ || (above & each_byte << 7) != 0;
  }

  Result<size_t> outcome() const {
    if (too_high_) return fail(Errc::corrupt, "a level is above the column's ", greatest_);
    return found_;
  }

 private:
  unsigned width_;
  uint8_t greatest_;
  bool too_high_ = false;
  size_t found_ = 0;
};

}  // namespace rle

/// False if there is no further run.
LAKEKIT_DETAIL_ALWAYS_INLINE inline bool RleDecoder::next_run() {
  constexpr uint64_t longest = INT32_MAX;
  uint64_t header = 0;
  if (width_ > 32) return false;
  if (!read_varint(at_, end_, header)) {
    if (width_ != 0) return false;
    header = longest * 2;  // Some writers store nothing at all for values of no bits.
  }
  const uint64_t length = std::min(header / 2, longest);
  const size_t available = static_cast<size_t>(end_ - at_);
  if (header % 2 == 1 && width_ != 0) {
    packed_ = at_;
    position_ = 0;
    // The last run may lack its padding.
    const bool whole = length * width_ <= available;
    left_ = static_cast<size_t>(std::min(whole ? length * 8 : uint64_t{available} * 8 / width_, longest));
    at_ += whole ? static_cast<size_t>(length * width_) : available;
    return true;
  }
  const size_t size = bytes_for_bits(width_);
  if (size > available) return false;
  value_ = 0;
  for (size_t byte = 0; byte < size; ++byte) value_ |= uint32_t{*at_++} << (8 * byte);
  packed_ = nullptr;
  left_ = static_cast<size_t>(header % 2 == 1 ? std::min(length * 8, longest) : length);
  return value_ <= simd::low_bits(width_);
}

/// True if `pack_short_runs` may take the next run. The lowest bit of a header says that the run is packed.
LAKEKIT_DETAIL_ALWAYS_INLINE inline bool RleDecoder::at_short_run(size_t wanted) const {
  constexpr ptrdiff_t most_bytes = max_short_run_header / 2 * max_short_run_width + 16;
  constexpr size_t most_values = max_short_run_header / 2 * 8;
  if (wanted < most_values || end_ - at_ < most_bytes) return false;
  const unsigned header = at_[0];
  const unsigned packed = 0 - header % 2;
  const unsigned excess_bits = (at_[1] >> width_) & ~packed;
  const unsigned header_limit = (max_short_run_header & packed) | (128 & ~packed);
  return (header | excess_bits << 8) < header_limit;
}

/// Nulls and skewed values make a stream of short runs of both kinds, with a mispredicted branch at each. This joins
/// them into one packed run of at most `most` values without asking which kind each is, and returns its length.
LAKEKIT_INLINE size_t RleDecoder::pack_short_runs(size_t most, uint8_t* out) {
  RleDecoder runs = *this;  // the bytes stored could alias a member
  const unsigned width = width_;
  const unsigned step = width == 3 ? 48 : 56;  // whole values and whole bytes
  const uint64_t each_value = simd::low_bits(step) / simd::low_bits(width);
  uint64_t pending = 0;
  unsigned pending_bits = 0;
  size_t done = 0;
  while (runs.at_short_run(most - done)) {
    const unsigned header = runs.at_[0];
    const uint64_t packed = 0 - uint64_t{header % 2};
    const unsigned length = header / 2 << (packed & 3);
    const uint64_t repeated = runs.at_[1] * each_value & ~packed;
    const uint8_t* from = runs.at_ + 1;
    runs.at_ += 2 + ((header / 2 * width - 1) & static_cast<unsigned>(packed));
    done += length;
    for (unsigned bits = length * width;; bits -= step, from += step / 8) {
      const unsigned taken = std::min(bits, step);
      pending |= (((load<uint64_t>(from) & packed) | repeated) & ((uint64_t{1} << taken) - 1)) << pending_bits;
      store(out, pending);
      pending_bits += taken;
      out += pending_bits / 8;
      pending >>= pending_bits / 8 * 8;
      pending_bits %= 8;
      if (bits <= step) break;
    }
  }
  at_ = runs.at_;
  return done;
}

/// Calls `repeated(done, count)` or `packed(done, count, bytes, first)` for the part of each run that is wanted.
template <class Repeated, class Packed>
Status RleDecoder::for_each_run(size_t count, Repeated&& repeated, Packed&& packed) {
  constexpr size_t joined_size = 512;
  const bool narrow = width_ != 0 && width_ <= max_short_run_width;
  for (size_t done = 0; done < count;) {
    if (left_ == 0 && narrow && at_short_run(count - done)) {
      uint8_t joined[joined_size + 32];
      const size_t taken = pack_short_runs(std::min(count - done, joined_size * 8 / width_), joined);
      packed(done, taken, Bytes(joined), 0);
      done += taken;
      continue;
    }
    if (left_ == 0 && !next_run()) return ran_out();
    const size_t taken = std::min(left_, count - done);
    if (packed_) {
      packed(done, taken, Bytes(packed_, end_), position_);
    } else {
      repeated(done, taken);
    }
    position_ += taken;
    left_ -= taken;
    done += taken;
  }
  return {};
}

LAKEKIT_INLINE Error RleDecoder::ran_out() {
  left_ = 0;
  if (width_ > 32) return fail(Errc::corrupt, "run-length data has a bit width of ", width_, ", over the limit of 32");
  return fail(Errc::corrupt, "run-length data is damaged or ends too soon");
}

LAKEKIT_INLINE Status RleDecoder::read(uint32_t* out, size_t count) {
  const simd::Kernels& kernels = simd::kernels();
  return for_each_run(
      count,
      [&](size_t done, size_t taken) {
        const uint32_t eight[8] = {value_, value_, value_, value_, value_, value_, value_, value_};
        const size_t stop = done + taken;
        // Running over into the next run's slots spares most runs a scalar tail.
        for (; done < stop && done + 8 <= count; done += 8) std::memcpy(out + done, eight, sizeof eight);
        for (; done < stop; ++done) out[done] = eight[0];
      },
      [&](size_t done, size_t taken, Bytes packed, size_t first) {
        unpack_range(kernels, packed, width_, first, taken, out + done);
      });
}

LAKEKIT_INLINE Status RleDecoder::read(uint8_t* out, size_t count) {
  uint32_t values[chunk];
  for (size_t done = 0; done < count; done += chunk) {
    const size_t taken = std::min(chunk, count - done);
    LAKEKIT_CHECK(read(values, taken));
    for (size_t i = 0; i < taken; ++i) out[done + i] = static_cast<uint8_t>(values[i]);
  }
  return {};
}

LAKEKIT_INLINE Result<size_t> RleDecoder::read_levels(uint8_t* out, size_t count, uint8_t greatest) {
  rle::LevelUnpacker levels(width_, greatest);
  const auto place = [out](size_t done) { return out ? out + done : nullptr; };
  LAKEKIT_CHECK(for_each_run(
      count, [&](size_t done, size_t taken) { levels.repeat(value_, taken, place(done)); },
      [&](size_t done, size_t taken, Bytes packed, size_t first) {
        levels.unpack(packed, first, taken, place(done));
      }));
  return levels.outcome();
}

LAKEKIT_INLINE Result<size_t> RleDecoder::read_bits(uint8_t* bits, size_t start, size_t count) {
  if (count == 0) return size_t{0};
  if (skip_if_repeated(count, 1)) {
    fill_bits(bits, start, count, true);
    return count;
  }
  constexpr size_t step = 56;  // what one load yields at any bit offset
  uint8_t* const first = bits + start / 8;
  simd::BitAppender out(first, start % 8);
  const auto repeated = [&](size_t, size_t taken) {
    const uint64_t word = value_ ? ~uint64_t{0} : 0;
    for (; taken >= 64; taken -= 64) out.put(word, 64);
    out.put(word & ((uint64_t{1} << taken) - 1), static_cast<unsigned>(taken));
  };
  const auto packed = [&](size_t, size_t taken, Bytes run, size_t position) {
    for (size_t bit = position, stop = position + taken; bit < stop; bit += step) {
      const auto width = static_cast<unsigned>(std::min(step, stop - bit));
      out.put(rle::bits_at(run, bit) & ((uint64_t{1} << width) - 1), width);
    }
  };
  LAKEKIT_CHECK(for_each_run(count, repeated, packed));
  out.finish();
  return count_bits(first, start % 8 + count) - count_bits(first, start % 8);
}

LAKEKIT_INLINE Status gather_entries(const void* dictionary, size_t entries, size_t element_size,
                                     std::span<const uint32_t> indices, void* out) {
  const auto outside = [entries] {
    return fail(Errc::corrupt, "an index is outside the dictionary of ", entries, " entries");
  };
  if (element_size == 4 || element_size == 8) {
    const auto gather = element_size == 4 ? simd::kernels().gather32 : simd::kernels().gather64;
    return gather(dictionary, entries, indices.data(), indices.size(), out) ? Status() : outside();
  }
  if (!indices.empty() && simd::min_max(indices.data(), indices.size()).max >= entries) return outside();
  const auto gather = [&](auto size) {
    rle::gather_elements(static_cast<const uint8_t*>(dictionary), size, indices, static_cast<uint8_t*>(out));
  };
  if (element_size == 1) {
    gather(std::integral_constant<size_t, 1>());
  } else if (element_size == 2) {
    gather(std::integral_constant<size_t, 2>());
  } else if (element_size == 16) {
    gather(std::integral_constant<size_t, 16>());
  } else if (element_size != 0) {
    gather(element_size);
  }
  return {};
}

LAKEKIT_INLINE Status RleDecoder::read_gathered(const void* dictionary, size_t entries, size_t element_size, void* out,
                                                size_t count) {
  alignas(64) uint32_t indices[chunk];
  for (size_t done = 0; done < count; done += chunk) {
    const size_t taken = std::min(chunk, count - done);
    uint8_t* to = static_cast<uint8_t*>(out) + done * element_size;
    if (const uint32_t index = value_; index < entries && element_size != 0 && skip_if_repeated(taken, index)) {
      rle::repeat_element(simd::element<uint8_t>(dictionary, index * element_size), element_size, taken, to);
      continue;
    }
    LAKEKIT_CHECK(read(indices, taken));
    LAKEKIT_CHECK(gather_entries(dictionary, entries, element_size, {indices, taken}, to));
  }
  return {};
}

LAKEKIT_INLINE Status RleDecoder::skip(size_t count) {
  const auto nothing = [](auto...) {};
  return for_each_run(count, nothing, nothing);
}

LAKEKIT_INLINE Result<size_t> RleDecoder::skip_counting(size_t count, uint32_t value) {
  if (skip_if_repeated(count, value)) return count;
  size_t found = 0;
  uint32_t values[chunk];
  for (size_t done = 0; done < count; done += chunk) {
    const size_t taken = std::min(chunk, count - done);
    if (width_ == 1 && value <= 1) {
      LAKEKIT_TRY(const size_t ones, read_bits(reinterpret_cast<uint8_t*>(values), 0, taken));
      found += value == 1 ? ones : taken - ones;
    } else {
      LAKEKIT_CHECK(read(values, taken));
      found += static_cast<size_t>(std::count(values, values + taken, value));
    }
  }
  return found;
}

LAKEKIT_INLINE bool RleDecoder::skip_if_repeated(size_t count, uint32_t value) {
  RleDecoder ahead = *this;
  if (left_ == 0 && !ahead.next_run()) return false;
  if (ahead.packed_ || ahead.value_ != value || ahead.left_ < count) return false;
  ahead.left_ -= count;
  *this = ahead;
  return true;
}

namespace rle {

inline uint8_t* write_run(uint8_t* out, uint32_t value, size_t count, unsigned width) {
  out = write_varint(out, uint64_t{count} * 2);
  for (unsigned bit = 0; bit < width; bit += 8) *out++ = static_cast<uint8_t>(value >> bit);
  return out;
}

inline void pack(const uint32_t* values, size_t count, unsigned width, uint8_t* out) {
  simd::write_kernels().pack32(values, width, count, out);
}

inline void pack(const uint8_t* values, size_t count, unsigned width, uint8_t* out) {
  simd::BitAppender bits(out);
  for (size_t i = 0; i < count; ++i) bits.put(values[i], width);
  bits.finish();
}

template <class T>
uint8_t* write_packed(uint8_t* out, const T* values, size_t count, unsigned width) {
  if (count == 0) return out;
  const size_t groups = (count + 7) / 8;
  out = write_varint(out, uint64_t{groups} * 2 + 1);
  std::memset(out + (groups - 1) * width, 0, width);
  pack(values, count, width, out);
  return out + groups * width;
}

/// Makes room for `most` more bytes, and returns the first of them.
inline Result<uint8_t*> extend(Buffer& out, uint64_t most) {
  const size_t size = out.size();
  LAKEKIT_CHECK(out.resize(size + most));
  return out.data() + size;
}

inline Status finish(Buffer& out, const uint8_t* end) {
  out.truncate(static_cast<size_t>(end - out.data()));
  return {};
}

template <class T>
bool starts_with_eight_equal(const T* values) {
  constexpr size_t per_word = 8 / sizeof(T);
  const uint64_t repeated = values[0] * (UINT64_MAX / std::numeric_limits<T>::max());
  uint64_t difference = 0;
  LAKEKIT_DETAIL_UNROLL(4)
  for (size_t i = 0; i < 8; i += per_word) difference |= load<uint64_t>(values + i) ^ repeated;
  return difference == 0;
}

template <class T>
Status encode(const T* values, size_t count, unsigned width, Buffer& out) {
  if (width == 0) return rle_encode_run(0, count, 0, out);
  // A shorter run saves next to nothing, and each change of run costs the reader a mispredicted branch.
  const size_t shortest_run = std::max(8u, 64 / width);
  LAKEKIT_TRY(uint8_t * at, extend(out, (uint64_t{count} / 8 + 1) * (width + 1) + 64));
  size_t written = 0;
  for (size_t next = 0; next + 8 <= count;) {
    if (!starts_with_eight_equal(values + next)) {
      next += 8;
      continue;
    }
    size_t stop = next + 8;
    while (stop + 7 <= count && starts_with_eight_equal(values + stop - 1)) stop += 7;
    while (stop < count && values[stop] == values[next]) ++stop;
    if (stop - next < shortest_run) {
      next += (stop - next) / 8 * 8;
      continue;
    }
    at = write_packed(at, values + written, next - written, width);
    at = write_run(at, values[next], stop - next, width);
    written = next = stop;
  }
  // Padding would end the stream, and another call may follow this one.
  const size_t packed_end = count % 8 == 0 ? count - (count - written) % 8 : count;
  at = write_packed(at, values + written, packed_end - written, width);
  for (size_t i = packed_end; i < count; ++i) at = write_run(at, values[i], 1, width);
  return finish(out, at);
}

}  // namespace rle

LAKEKIT_INLINE Status rle_encode(std::span<const uint32_t> values, unsigned width, Buffer& out) {
  return rle::encode(values.data(), values.size(), width, out);
}

LAKEKIT_INLINE Status rle_encode(std::span<const uint8_t> values, unsigned width, Buffer& out) {
  return rle::encode(values.data(), values.size(), width, out);
}

LAKEKIT_INLINE Status rle_encode_packed(const uint8_t* bits, size_t count, unsigned width, Buffer& out) {
  // Eight values fill `width` bytes. A run is worth having if it covers the word at the start of such a group.
  const size_t whole = count / 8 * width;
  const size_t size = whole + bytes_for_bits(count % 8 * width);
  LAKEKIT_TRY(uint8_t * at, rle::extend(out, uint64_t{size} + size / 8 + 32));
  uint64_t each_value = 0;
  for (unsigned bit = 0; bit < 64; bit += width) each_value |= uint64_t{1} << bit;
  const auto mask = static_cast<uint32_t>(simd::low_bits(width));
  const size_t stride = 8 / width * width;
  size_t written = 0;
  const auto copy_up_to = [&](size_t stop) {
    if (stop == written) return;
    at = write_varint(at, uint64_t{(stop - written + width - 1) / width} * 2 + 1);
    at = std::copy(bits + written, bits + stop, at);
  };
  for (size_t next = 0; next + 8 <= whole;) {
    const uint32_t value = bits[next] & mask;
    const uint64_t run = value * each_value;
    if (load<uint64_t>(bits + next) != run) {
      next += width;
      continue;
    }
    size_t stop = next + stride;
    while (stop + 8 <= whole && load<uint64_t>(bits + stop) == run) stop += stride;
    const uint64_t differing =
        stop == whole ? 0 : bitmap_word(bits + stop, std::min<size_t>(whole - stop, 8) * 8, 0) ^ run;
    stop += std::min(whole - stop, static_cast<size_t>(std::countr_zero(differing)) / 8) / width * width;
    copy_up_to(next);
    at = rle::write_run(at, value, (stop - next) / width * 8, width);
    written = next = stop;
  }
  copy_up_to(size);
  if (const size_t bits_used = count % 8 * width % 8; bits_used != 0) {
    at[-1] &= static_cast<uint8_t>((1u << bits_used) - 1);
  }
  return rle::finish(out, std::fill_n(at, (width - size % width) % width, uint8_t{0}));
}

LAKEKIT_INLINE Status rle_encode_run(uint32_t value, size_t count, unsigned width, Buffer& out) {
  if (count == 0) return {};
  uint8_t bytes[max_varint_size + 4];
  return out.append({bytes, rle::write_run(bytes, value, count, width)});
}

}  // namespace lakekit::detail
