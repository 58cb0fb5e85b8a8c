// The kernels in plain C++. The others are tested against these, and hand them their last few values.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/codec/simd/table.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::simd {

/// The lowest `width` bits, 0 to 64.
constexpr uint64_t low_bits(unsigned width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}

/// Appends bits, lowest first, and writes no byte past the last bit.
class BitAppender {
 public:
  explicit BitAppender(uint8_t* out, unsigned kept_bits = 0)
      : out_(out), word_(kept_bits ? *out & low_bits(kept_bits) : 0), used_(kept_bits) {}

  /// `value` must fit `width` bits, at most 64.
  LAKEKIT_DETAIL_ALWAYS_INLINE void put(uint64_t value, unsigned width) {
    word_ |= value << used_;
    if (used_ + width >= 64) {
      store(out_, word_);
      out_ += 8;
      word_ = value >> 1 >> (63 - used_);
    }
    used_ = (used_ + width) % 64;
  }

  void finish() {
    for (unsigned bit = 0; bit < used_; bit += 8) *out_++ = static_cast<uint8_t>(word_ >> bit);
  }

 private:
  uint8_t* out_;
  uint64_t word_;
  unsigned used_;
};

/// How many groups of `step` bytes, at most `wanted`, start at least `reach` bytes before the end of `size` bytes.
inline size_t groups_within(size_t size, size_t step, size_t reach, size_t wanted) {
  if (wanted * step + reach <= size) return wanted;
  return size < reach ? 0 : std::min(wanted, (size - reach) / step + 1);
}

template <class T>
constexpr MinMax<T> no_bounds() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) return {Limits::infinity(), -Limits::infinity()};
  return {Limits::max(), Limits::lowest()};
}

/// Widens `bounds` by `ends`, which holds `lanes` least values and then as many greatest ones.
template <class T>
MinMax<T> with_lanes(MinMax<T> bounds, const void* ends, size_t lanes) {
  for (size_t lane = 0; lane < lanes; ++lane) {
    bounds.min = std::min(bounds.min, load<T>(static_cast<const T*>(ends) + lane));
    bounds.max = std::max(bounds.max, load<T>(static_cast<const T*>(ends) + lanes + lane));
  }
  return bounds;
}

template <class Word>
const uint8_t* element(const void* values, size_t index) {
  return static_cast<const uint8_t*>(values) + index * sizeof(Word);
}

template <class Word>
uint8_t* element(void* values, size_t index) {
  return static_cast<uint8_t*>(values) + index * sizeof(Word);
}

namespace portable {

/// Reads 9 bytes from the value's first.
template <class Word>
LAKEKIT_DETAIL_ALWAYS_INLINE inline Word extract(const uint8_t* in, size_t bit, uint64_t mask) {
  uint64_t word = load<uint64_t>(in + bit / 8) >> (bit % 8);
  if constexpr (sizeof(Word) == 8) word |= uint64_t{in[bit / 8 + 8]} << 1 << (63 - bit % 8);
  return static_cast<Word>(word & mask);
}

template <class Word>
LAKEKIT_DETAIL_NOINLINE void unpack(Bytes in, unsigned width, size_t count, Word* out) {
  if (width == 0) return void(std::fill_n(out, count, Word{0}));
  if (width == 8 * sizeof(Word)) return void(std::copy_n(in.data(), count * sizeof(Word), element<Word>(out, 0)));
  const uint64_t mask = low_bits(width);
  const uint8_t* at = in.data();
  const size_t groups = groups_within(in.size(), width, width + 9, count / 8);
  for (size_t group = 0; group < groups; ++group, at += width, out += 8) {
    LAKEKIT_DETAIL_UNROLL(8)
    for (size_t i = 0; i < 8; ++i) out[i] = extract<Word>(at, i * width, mask);
  }
  count -= groups * 8;
  if (count == 0) return;
  uint8_t last[sizeof(Word) * 8 + 18] = {};
  std::memcpy(last, at, bytes_for_bits(count * width));
  for (size_t i = 0; i < count; ++i) out[i] = extract<Word>(last, i * width, mask);
}

template <class Word>
LAKEKIT_DETAIL_NOINLINE void pack(const Word* in, unsigned width, size_t count, uint8_t* out) {
  if (width == 8 * sizeof(Word)) return void(std::copy_n(element<Word>(in, 0), count * sizeof(Word), out));
  BitAppender bits(out);
  size_t i = 0;
  if (width <= 32) {
    for (; i + 2 <= count; i += 2) bits.put(in[i] | uint64_t{in[i + 1]} << width, 2 * width);
  }
  for (; i < count; ++i) bits.put(in[i], width);
  bits.finish();
}

template <class Word>
LAKEKIT_DETAIL_NOINLINE bool gather(const void* table, size_t table_size, const uint32_t* indices, size_t count,
                                    void* out) {
  LAKEKIT_DETAIL_UNROLL(4)
  for (size_t i = 0; i < count; ++i) {
    if (indices[i] >= table_size) return false;
    store(element<Word>(out, i), load<Word>(element<Word>(table, indices[i])));
  }
  return true;
}

/// Fills slots `first` to `count`, last first, and returns how many elements are still to be placed.
template <class Word>
LAKEKIT_DETAIL_NOINLINE size_t expand_from(size_t first, void* values, size_t present, const uint8_t* bits,
                                           size_t count) {
  for (size_t i = count; i > first; --i) {
    const Word keep = get_bit(bits, i - 1);
    present -= static_cast<size_t>(keep);
    store<Word>(element<Word>(values, i - 1), load<Word>(element<Word>(values, present)) & (0 - keep));
  }
  return present;
}

template <class Word>
void expand(void* values, size_t present, const uint8_t* bits, size_t count) {
  expand_from<Word>(0, values, present, bits, count);
}

template <class Word>
LAKEKIT_DETAIL_NOINLINE size_t compress(const void* in, const uint8_t* bits, size_t count, void* out) {
  size_t kept = 0;
  for_each_set_bit(bits, count, [&](size_t i) { store(element<Word>(out, kept++), load<Word>(element<Word>(in, i))); });
  return kept;
}

template <class Word>
Word prefix_sum(Word* values, size_t count, Word step, Word previous) {
  for (size_t i = 0; i < count; ++i) values[i] = previous += values[i] + step;
  return previous;
}

/// `flip` is ignored for floats.
template <class T>
LAKEKIT_DETAIL_NOINLINE MinMax<T> min_max_flipped(const T* values, size_t count, T flip) {
  MinMax<T> bounds = no_bounds<T>();
  for (size_t i = 0; i < count; ++i) {
    T value = load<T>(values + i);
    if constexpr (std::is_integral_v<T>) {
      value ^= flip;
    } else {
      bounds.has_nan |= is_not_a_number(value);
    }
    bounds.min = value < bounds.min ? value : bounds.min;
    bounds.max = value > bounds.max ? value : bounds.max;
  }
  return bounds;
}

template <class T, class Test>
void fill_bitmap(const T* values, size_t count, uint8_t* bits, Test test) {
  for (size_t first = 0; first < count; first += 8) {
    unsigned byte = 0;
    for (size_t i = std::min(count, first + 8); i > first; --i) byte = byte * 2 + test(load<T>(values + i - 1));
    bits[first / 8] = static_cast<uint8_t>(byte);
  }
}

template <class Word>
LAKEKIT_DETAIL_NOINLINE void in_range(const Word* values, size_t count, Word low, Word span, uint8_t* bits) {
  fill_bitmap(values, count, bits, [=](Word value) { return value - low <= span; });
}

template <class T>
LAKEKIT_DETAIL_NOINLINE void in_range_floats(const T* values, size_t count, T low, T high, bool invert, uint8_t* bits) {
  fill_bitmap(values, count, bits, [=](T value) { return ((low <= value) & (value <= high)) != invert; });
}

LAKEKIT_DETAIL_NOINLINE inline void join_streams(const uint8_t* streams, size_t stride, size_t width, size_t count,
                                                 uint8_t* out) {
  for (size_t byte = 0; byte < width; ++byte) {
    for (size_t i = 0; i < count; ++i) out[i * width + byte] = streams[byte * stride + i];
  }
}

LAKEKIT_DETAIL_NOINLINE inline void split_streams(const uint8_t* in, size_t stride, size_t width, size_t count,
                                                  uint8_t* streams) {
  for (size_t byte = 0; byte < width; ++byte) {
    for (size_t i = 0; i < count; ++i) streams[byte * stride + i] = in[i * width + byte];
  }
}

/// `after[k][b]` is the remainder of byte `b` followed by `k` zero bytes.
struct CrcTables {
  uint32_t after[8][256] = {};
  CrcTables() {
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
      after[0][byte] = crc;
    }
    for (size_t zeros = 1; zeros < 8; ++zeros) {
      for (size_t byte = 0; byte < 256; ++byte) {
        const uint32_t before = after[zeros - 1][byte];
        after[zeros][byte] = (before >> 8) ^ after[0][before & 0xff];
      }
    }
  }
};

LAKEKIT_DETAIL_NOINLINE inline uint32_t crc32(uint32_t crc, const uint8_t* data, size_t size) {
  static const CrcTables crc_tables;  // filled at the first call, which keeps 8 KB out of the program
  crc = ~crc;
  for (; size >= 8; size -= 8, data += 8) {
    const uint64_t word = load<uint64_t>(data) ^ crc;
    crc = 0;
    LAKEKIT_DETAIL_UNROLL(8)
    for (size_t byte = 0; byte < 8; ++byte) crc ^= crc_tables.after[byte][(word >> (56 - 8 * byte)) & 0xff];
  }
  for (size_t i = 0; i < size; ++i) crc = (crc >> 8) ^ crc_tables.after[0][(crc ^ data[i]) & 0xff];
  return ~crc;
}

LAKEKIT_DETAIL_NOINLINE inline void classify(const uint8_t* text, size_t size, ByteClass wanted, uint8_t* bits) {
  fill_bitmap(text, size, bits, [=](uint8_t byte) {
    const uint8_t* any = wanted.any_of;
    return unsigned{byte == any[0]} | (byte == any[1]) | (byte == any[2]) | (byte == any[3]) | (byte < wanted.below);
  });
}

LAKEKIT_DETAIL_NOINLINE inline size_t ascii_prefix(const uint8_t* text, size_t size) {
  size_t i = 0;
  while (i + 8 <= size && (load<uint64_t>(text + i) & 0x8080808080808080) == 0) i += 8;
  while (i < size && text[i] < 0x80) ++i;
  return i;
}

inline constexpr Kernels table = LAKEKIT_DETAIL_KERNEL_TABLE("portable");

}  // namespace portable
}  // namespace lakekit::detail::simd
