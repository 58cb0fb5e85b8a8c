// What the encoders of values share.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

/// Rounds to the nearest float16, and ties to even.
inline uint16_t to_float16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t sign = (bits >> 16) & 0x8000;
  const uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude >= 0x47800000) return static_cast<uint16_t>(sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00));
  if (magnitude < 0x38800000) {
    // Beside 0.5, a float's last place is that of a subnormal float16.
    return static_cast<uint16_t>(sign | (std::bit_cast<uint32_t>(std::fabs(value) + 0.5f) - 0x3f000000));
  }
  return static_cast<uint16_t>(sign | ((magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13));
}

inline void store_int96(uint8_t* out, int64_t ticks, TimeUnit unit) {
  constexpr int64_t julian_day_of_1970 = 2440588;
  const int64_t per_day = ticks_per_second(unit) * 86400;
  const int64_t before_midnight = ticks % per_day < 0;
  const int64_t in_day = ticks % per_day + before_midnight * per_day;
  store<int64_t>(out, in_day * (ticks_per_second(TimeUnit::nanos) / ticks_per_second(unit)));
  store(out + 8, static_cast<int32_t>(ticks / per_day - before_midnight + julian_day_of_1970));
}

/// For a leaf that is stored as INT32 and held in 1, 2 or 8 bytes.
inline void convert_to_int32(const Leaf& leaf, const uint8_t* in, size_t count, uint32_t* out) {
  const size_t width = leaf.type.width();
  const uint32_t sign = leaf.order == Order::signed_integer ? 0x80 : 0;
  if (width == 1) {
    for (size_t i = 0; i < count; ++i) out[i] = (in[i] ^ sign) - sign;
  } else if (width == 2) {
    for (size_t i = 0; i < count; ++i) out[i] = (load<uint16_t>(in + 2 * i) ^ sign << 8) - (sign << 8);
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = load<uint32_t>(in + 8 * i);
  }
}

inline void copy_as_int32(const Leaf& leaf, const Values& values, uint8_t* out) {
  constexpr size_t step = 512;
  uint32_t converted[step];
  for (size_t done = 0; done < values.rows; done += step) {
    const uint8_t* held = values.column->values.data() + (values.start + done) * leaf.type.width();
    size_t count = std::min(step, values.rows - done);
    convert_to_int32(leaf, held, count, values.present ? converted : reinterpret_cast<uint32_t*>(out));
    if (values.present) count = simd::write_kernels().compress32(converted, values.present + done / 8, count, out);
    out += count * sizeof(uint32_t);
  }
}

LAKEKIT_DETAIL_NOINLINE LAKEKIT_INLINE uint64_t Values::present_word(size_t word) const {
  return present ? bitmap_word(present, rows, word) : UINT64_MAX >> (64 - std::min<size_t>(rows - word * 64, 64));
}

LAKEKIT_DETAIL_NOINLINE LAKEKIT_INLINE ValueEncoder::ValueEncoder(const Leaf& leaf, const Settings& settings)
    : leaf_(leaf), settings_(settings) {}

LAKEKIT_INLINE void copy_plain(const Leaf& leaf, const Values& values, uint8_t* out) {
  const Layout layout = leaf.type.layout();
  const size_t width = leaf.width;
  const size_t held_width = leaf.type.width();
  const uint8_t* held = values.column->values.data();
  const bool as_held = held_width == width && layout != Layout::int128;
  if (as_held && !values.present) {
    std::memcpy(out, held + values.start * width, values.count * width);
  } else if (as_held && is_numeric_layout(layout)) {
    const auto compress = width == 4 ? simd::write_kernels().compress32 : simd::write_kernels().compress64;
    compress(held + values.start * width, values.present, values.rows, out);
  } else if (leaf.physical == pq::Physical::int32) {
    copy_as_int32(leaf, values, out);
  } else {
    values.for_each([&](size_t row) {
      const uint8_t* const in = held + row * held_width;
      if (layout == Layout::int128 && width < 8) {
        std::reverse_copy(in, in + width, out);
      } else if (layout == Layout::int128) {  // big-endian, as two words that overlap
        store(out, load_big_endian(in + width - 8));
        store(out + width - 8, load_big_endian(in));
      } else if (layout == Layout::int64) {
        store_int96(out, load<int64_t>(in), leaf.type.unit());
      } else if (layout == Layout::float32) {
        store(out, to_float16(load<float>(in)));
      } else {
        std::memcpy(out, in, width);
      }
      out += width;
    });
  }
}

LAKEKIT_INLINE void recycle(Buffer& buffer) {
  constexpr size_t huge = 2 << 20;
  if (buffer.size() > huge) buffer = {};
  buffer.truncate(0);
}

LAKEKIT_INLINE Result<uint8_t*> extend(Buffer& buffer, uint64_t bytes) {
  const size_t used = buffer.size();
  LAKEKIT_CHECK(buffer.resize(used + bytes));
  return buffer.data() + used;
}

LAKEKIT_INLINE Result<double> trial_cost(const Settings& settings, Bytes encoded, Scratch& scratch) {
  constexpr double cost_of_input_byte = 0.04;
  const auto size = static_cast<double>(encoded.size());
  if (settings.compression == Compression::none) return size;
  scratch.compressed.truncate(0);
  LAKEKIT_CHECK(scratch.compressor.compress(settings.compression, settings.level, encoded, scratch.compressed));
  return static_cast<double>(scratch.compressed.size()) + size * cost_of_input_byte;
}

LAKEKIT_INLINE Result<uint8_t*> ValueEncoder::extend_page(size_t count, size_t width) {
  // A large batch foretells full pages, and growing by steps would touch three times their memory.
  if (count >= telling_values && page_.empty()) {
    LAKEKIT_CHECK(
        page_.reserve(std::min<uint64_t>({uint64_t{settings_.page_rows} * width, settings_.page_bytes, 1 << 20})));
  }
  return extend(page_, uint64_t{count} * width);
}

LAKEKIT_INLINE Status ValueEncoder::note_hashes(Bytes plain, size_t count) {
  if (!leaf_.bloom_filter) return {};
  LAKEKIT_TRY(uint8_t * out, extend(hashes_, uint64_t{count} * sizeof(uint64_t)));
  for_each_plain(plain, [&](std::string_view value) {
    store(out, pq::bloom_hash(as_bytes(value)));
    out += sizeof(uint64_t);
  });
  return {};
}

LAKEKIT_INLINE Result<Buffer> ValueEncoder::finish_bloom_filter() {
  LAKEKIT_CHECK(note_hashes(dictionary().plain, dictionary().entries));
  const std::span hashes(hashes_.as<uint64_t>(), hashes_.size() / sizeof(uint64_t));
  if (hashes.empty()) return Buffer();
  LAKEKIT_TRY(Buffer bitset, Buffer::allocate(pq::bloom_size(hashes.size(), settings_.bloom_false_positives)));
  std::memset(bitset.data(), 0, bitset.size());
  for (const uint64_t hash : hashes) pq::bloom_insert({bitset.data(), bitset.size()}, hash);
  hashes_.truncate(0);
  return bitset;
}

LAKEKIT_INLINE Status ValueEncoder::split_streams(Buffer& out) const {
  const size_t count = page_.size() / leaf_.width;
  LAKEKIT_TRY(uint8_t * streams, extend(out, page_.size()));
  simd::write_kernels().split_streams(page_.data(), count, leaf_.width, count, streams);
  return {};
}

inline unsigned index_width(size_t entries, bool aligned) {
  const auto tight = static_cast<unsigned>(std::bit_width(std::max<size_t>(entries, 2) - 1));
  return aligned && tight <= 16 ? std::bit_ceil(tight) : tight;
}

LAKEKIT_INLINE Result<double> IndexWriter::choose(std::span<const uint32_t> indices, size_t entries,
                                                  const Settings& settings, Scratch& scratch) {
  aligned_ = false;
  const auto sample = indices.first(trial_size(indices.size()));
  if (sample.empty()) return index_width(entries, false) / 8.0;
  const auto cost = [&]() -> Result<double> {
    scratch.trial.truncate(0);
    LAKEKIT_CHECK(write(sample, entries, scratch.trial));
    return trial_cost(settings, scratch.trial.bytes(), scratch);
  };
  LAKEKIT_TRY(double best, cost());
  if (index_width(entries, true) != index_width(entries, false)) {
    aligned_ = true;
    LAKEKIT_TRY(const double wide, cost());
    aligned_ = wide < best * 0.95;  // they take longer to read
    if (aligned_) best = wide;
  }
  return best / static_cast<double>(sample.size());
}

LAKEKIT_INLINE Status IndexWriter::write(std::span<const uint32_t> indices, size_t entries, Buffer& out) const {
  const auto width = static_cast<uint8_t>(index_width(entries, aligned_));
  LAKEKIT_CHECK(out.append({&width, 1}));
  return rle_encode(indices, width, out);
}

}  // namespace lakekit::detail::pq_write
