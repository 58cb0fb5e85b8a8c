// Elias gamma and delta codes. The decoder takes several codes from each 64-bit load and checks them afterwards.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/codec/elias.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::elias {

inline constexpr size_t most_streams = 4;
/// What one load yields at any bit offset.
inline constexpr unsigned window_bits = 57;

/// How many bits of `value + 1` follow its first.
inline unsigned later_bits(uint64_t value) {
  return value == UINT64_MAX ? 64 : static_cast<unsigned>(std::bit_width(value + 1)) - 1;
}

LAKEKIT_INLINE unsigned code_length(Elias code, uint64_t value) {
  const unsigned later = later_bits(value);
  return later + 1 + (code == Elias::gamma ? later : 2 * later_bits(later));
}

/// Appends bits, highest first. It stores whole words, so 8 bytes after the last bit must be writable.
class BitWriter {
 public:
  explicit BitWriter(uint8_t* out) : out_(out) {}

  /// The low `width` bits of `value`, at most 64.
  void put(uint64_t value, unsigned width) {
    if (width > 32) put_short(value >> 32, width - 32);
    put_short(value, std::min(width, 32u));
  }

 private:
  void put_short(uint64_t value, unsigned width) {
    if (width == 0) return;
    word_ |= value << (64 - width) >> used_;
    store(out_, byte_swap64(word_));
    used_ += width;
    out_ += used_ / 8;
    word_ <<= used_ / 8 * 8;
    used_ %= 8;
  }

  uint8_t* out_;
  uint64_t word_ = 0;
  unsigned used_ = 0;
};

LAKEKIT_INLINE Status encode(Elias code, bool interleaved, std::span<const uint64_t> values, Buffer& out) {
  const size_t streams = interleaved ? most_streams : 1;
  uint64_t sizes[most_streams] = {};
  uint64_t total = 0;
  for (size_t stream = 0; stream < streams; ++stream) {
    for (size_t i = stream; i < values.size(); i += streams) sizes[stream] += code_length(code, values[i]);
    total += sizes[stream] = (sizes[stream] + 7) / 8;
  }
  const size_t start = out.size();
  LAKEKIT_CHECK(out.resize(start + most_streams * max_varint_size + total));
  uint8_t* at = out.data() + start;
  for (size_t stream = 0; stream + 1 < streams; ++stream) at = write_varint(at, sizes[stream]);
  for (size_t stream = 0; stream < streams; at += sizes[stream++]) {
    BitWriter bits(at);
    for (size_t i = stream; i < values.size(); i += streams) {
      const unsigned later = later_bits(values[i]);
      if (code == Elias::delta) {
        bits.put(later + 1, 2 * later_bits(later) + 1);
      } else {
        bits.put(0, later);
        bits.put(1, 1);
      }
      bits.put(values[i] + 1, later);
    }
  }
  out.truncate(static_cast<size_t>(at - out.data()));
  return {};
}

/// A decoding in progress. Positions count bits.
struct Decoding {
  Bytes in;
  uint64_t positions[most_streams];
  uint64_t* out;
  uint64_t* out_end;
  uint64_t less;    // taken from each number
  size_t per_load;  // codes
};

/// The 64 bits from `position`; zeros past the end.
LAKEKIT_DETAIL_INLINE_FOR_SPEED uint64_t peek(Bytes in, uint64_t position) {
  uint8_t last[9] = {};
  const uint8_t* from = last;
  if (position / 8 + 9 <= in.size()) {
    from = in.data() + position / 8;
  } else {
    for (uint64_t i = position / 8; i < in.size(); ++i) last[i - position / 8] = in[static_cast<size_t>(i)];
  }
  return byte_swap64(load<uint64_t>(from)) << (position % 8) | from[8] >> (8 - position % 8);
}

/// Takes the code at the top of `window`, and adds its length to `position`. If it does not lie within the window, the
/// result is wrong, and the length shows that.
template <Elias code>
LAKEKIT_DETAIL_ALWAYS_INLINE inline uint64_t take_code(uint64_t& window, uint64_t& position) {
  const auto twice_zeros = 2 * static_cast<uint64_t>(std::countl_zero(window));
  uint64_t number = window >> (~twice_zeros % 64);
  uint64_t length = twice_zeros + 1;
  if constexpr (code == Elias::delta) {
    length = twice_zeros + number;
    number = (window << (twice_zeros % 64) | uint64_t{1} << 63) >> ((0 - number) % 64);
  }
  window <<= length % 64;
  position += length;
  return number;
}

/// One code of any length, with every check. False if it stands for more than 2^64, or is too large for `less`.
template <Elias code>
LAKEKIT_DETAIL_INLINE_FOR_SPEED bool decode_one(Bytes in, uint64_t& position, uint64_t less, uint64_t& value) {
  const uint64_t window = peek(in, position);
  uint64_t shifted = window;
  uint64_t length = 0;
  value = take_code<code>(shifted, length) - less;
  if (length < 64) {  // 32 zeros, which start no delta code, give exactly 64
    position += length;
    return true;
  }
  const auto zeros = static_cast<unsigned>(std::countl_zero(window));
  uint64_t later = zeros;
  uint64_t rest_at = position + zeros + 1;
  if constexpr (code == Elias::gamma) {
    if (zeros == 64 && peek(in, position + 1) != 1) return false;
  } else {
    if (zeros > 6) return false;
    later = (window >> (63 - 2 * zeros)) - 1;
    rest_at += zeros;
  }
  const uint64_t rest = peek(in, rest_at);
  if (later >= 64 && (later != 64 || rest != 0 || less != 1)) return false;
  value = later == 64 ? UINT64_MAX : ((rest >> 1 | uint64_t{1} << 63) >> (63 - later)) - less;
  position = rest_at + later;
  return true;
}

/// Decodes `per_load` codes from each stream, again and again. Stops near either end, and before a round in which the
/// codes were too long for one load.
template <Elias code, size_t streams>
LAKEKIT_DETAIL_ALWAYS_INLINE inline void decode_rounds(Decoding& state) {
  const size_t round = state.per_load * streams;
  const uint64_t less = state.less;
  const uint64_t limit = state.in.size() < 8 ? 0 : (uint64_t{state.in.size()} - 7) * 8;
  const uint8_t* const in = state.in.data();
  uint64_t* out = state.out;
  uint64_t starts[streams];
  std::copy_n(state.positions, streams, starts);
  for (; static_cast<size_t>(state.out_end - out) >= round; out += round) {
    uint64_t furthest = 0;
    LAKEKIT_DETAIL_UNROLL(4)
    for (size_t i = 0; i < streams; ++i) furthest = std::max(furthest, starts[i]);
    if (furthest >= limit) break;
    uint64_t windows[streams];
    uint64_t used[streams];  // biased, so that bit 6 tells of an overrun
    LAKEKIT_DETAIL_UNROLL(4)
    for (size_t i = 0; i < streams; ++i) {
      windows[i] = byte_swap64(load<uint64_t>(in + starts[i] / 8)) << (starts[i] % 8);
      used[i] = 63 - window_bits;
    }
    for (uint64_t* to = out; to != out + round; to += streams) {
      LAKEKIT_DETAIL_UNROLL(4)
      for (size_t i = 0; i < streams; ++i) to[i] = take_code<code>(windows[i], used[i]) - less;
    }
    uint64_t any = 0;
    LAKEKIT_DETAIL_UNROLL(4)
    for (size_t i = 0; i < streams; ++i) any |= used[i];
    if (any > 63) break;
    LAKEKIT_DETAIL_UNROLL(4)
    for (size_t i = 0; i < streams; ++i) starts[i] += used[i] - (63 - window_bits);
  }
  std::copy_n(starts, streams, state.positions);
  state.out = out;
}

/// Returns the stream that holds a bad code, or `streams`.
template <Elias code, size_t streams>
LAKEKIT_DETAIL_ALWAYS_INLINE inline size_t decode_streams(Decoding& state) {
  // An overrun costs as much as this many rounds. Where they are more frequent, fewer codes are taken from a load.
  constexpr size_t rounds_per_overrun = 24;
  constexpr size_t most_credit = 8 * rounds_per_overrun;
  for (size_t credit = most_credit; state.out != state.out_end;) {
    if (state.per_load != 0) {
      const uint64_t* const before = state.out;
      decode_rounds<code, streams>(state);
      credit = std::min(credit + static_cast<size_t>(state.out - before) / (state.per_load * streams), 4 * most_credit);
      if (credit < rounds_per_overrun) {
        state.per_load -= state.per_load > 1;
        credit = most_credit;
      }
      credit -= rounds_per_overrun;
    }
    const size_t careful = state.per_load != 0 ? state.per_load * streams : SIZE_MAX;
    const size_t count = std::min(careful, static_cast<size_t>(state.out_end - state.out));
    for (size_t i = 0; i < count; ++i) {
      if (!decode_one<code>(state.in, state.positions[i % streams], state.less, state.out[i])) return i % streams;
    }
    state.out += count;
  }
  return streams;
}

LAKEKIT_DETAIL_ALWAYS_INLINE inline size_t decode_any(Elias code, bool interleaved, Decoding& state) {
  if (code == Elias::gamma) {
    return interleaved ? decode_streams<Elias::gamma, most_streams>(state) : decode_streams<Elias::gamma, 1>(state);
  }
  return interleaved ? decode_streams<Elias::delta, most_streams>(state) : decode_streams<Elias::delta, 1>(state);
}

#if LAKEKIT_DETAIL_X86
LAKEKIT_DETAIL_TARGET("bmi,bmi2,lzcnt,movbe")
inline size_t decode_with_bmi2(Elias code, bool interleaved, Decoding& state) {
  return decode_any(code, interleaved, state);
}
#endif

inline size_t decode_on_this_cpu(Elias code, bool interleaved, Decoding& state) {
#if LAKEKIT_DETAIL_X86
  if (simd::has_bmi2()) return decode_with_bmi2(code, interleaved, state);
#endif
  return decode_any(code, interleaved, state);
}

/// As many codes of the mean length as fit a load with a little to spare; none if even one may well not.
inline size_t codes_per_load(size_t bytes, size_t count) {
  const uint64_t bits = std::max<uint64_t>(uint64_t{bytes} * 8, 1);
  if (bits > uint64_t{count} * (window_bits - 3)) return 0;
  return static_cast<size_t>(std::clamp<uint64_t>(uint64_t{count} * 48 / bits, 1, 12));
}

inline Status decode_less(Elias code, bool interleaved, Bytes in, std::span<uint64_t> values, uint64_t less) {
  const auto cut_short = [] { return fail(Errc::corrupt, "Elias-coded data is cut short"); };
  const size_t streams = interleaved ? most_streams : 1;
  const uint8_t* at = in.data();
  const uint8_t* const end = at + in.size();
  uint64_t bounds[most_streams + 1] = {};
  for (size_t i = 1; i < streams; ++i) {
    if (!read_varint(at, end, bounds[i]) || bounds[i] > in.size()) return cut_short();
    bounds[i] = bounds[i - 1] + bounds[i] * 8;
  }
  in = {at, end};
  bounds[streams] = uint64_t{in.size()} * 8;
  if (bounds[streams - 1] > bounds[streams]) return cut_short();
  Decoding state{in, {}, values.data(), values.data() + values.size(), less, codes_per_load(in.size(), values.size())};
  std::copy_n(bounds, streams, state.positions);
  if (const size_t bad = decode_on_this_cpu(code, interleaved, state); bad != streams) {
    const uint64_t position = state.positions[bad];
    const bool only_zeros_left = position + 64 >= bounds[bad + 1] && peek(in, position) == 0;
    return only_zeros_left ? cut_short() : fail(Errc::corrupt, "an Elias code is too long for 64 bits");
  }
  for (size_t i = 0; i < streams; ++i) {
    if (state.positions[i] > bounds[i + 1]) return cut_short();
    const uint64_t spare = bounds[i + 1] - state.positions[i];
    if (spare >= 8 || (spare != 0 && peek(in, state.positions[i]) >> (64 - spare) != 0)) {
      return fail(Errc::corrupt, "Elias-coded data goes on after its ", values.size(), " values");
    }
  }
  return {};
}

LAKEKIT_INLINE Status decode(Elias code, bool interleaved, Bytes in, std::span<uint64_t> values) {
  return decode_less(code, interleaved, in, values, 1);
}

LAKEKIT_INLINE Status decode_positive(Elias code, bool interleaved, Bytes in, std::span<uint64_t> numbers) {
  return decode_less(code, interleaved, in, numbers, 0);
}

}  // namespace lakekit::detail::elias
