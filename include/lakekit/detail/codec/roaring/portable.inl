// The portable Roaring format.
#pragma once

#include <algorithm>
#include <functional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {
namespace roaring {

inline constexpr uint32_t cookie_without_runs = 12346;
inline constexpr uint32_t cookie_with_runs = 12347;
/// With runs, a bitmap of fewer blocks than this has no table of offsets.
inline constexpr size_t offsets_threshold = 4;

inline Result<Bytes> take_bytes(Bytes& bytes, size_t count) {
  if (bytes.size() < count) return fail(Errc::corrupt, "the Roaring bitmap is cut short");
  const Bytes front = bytes.first(count);
  bytes = bytes.subspan(count);
  return front;
}

template <class T>
Result<T> take_number(Bytes& bytes) {
  LAKEKIT_TRY(const Bytes front, take_bytes(bytes, sizeof(T)));
  return load<T>(front.data());
}

template <class T>
void put_number(std::string& out, uint64_t number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof(T));
}

/// The values in pairs of start and length - 1, or 0 if the runs overlap or overflow.
inline uint32_t count_runs(const std::vector<uint16_t>& pairs) {
  uint32_t total = 0;
  uint32_t end = 0;
  for (size_t run = 0; run < pairs.size(); run += 2) {
    if (pairs[run] < end) return 0;
    end = pairs[run] + pairs[run + 1] + 1u;
    total += pairs[run + 1] + 1u;
  }
  return end > 65536 ? 0 : total;
}

}  // namespace roaring

LAKEKIT_INLINE Status RoaringBitmap::Block::parse(Bytes& bytes) {
  size_t words = std::min(count, bitmap_words);
  if (form == Form::runs) {
    LAKEKIT_TRY(const size_t runs, roaring::take_number<uint16_t>(bytes));
    words = runs * 2;
  }
  LAKEKIT_TRY(const Bytes stored, roaring::take_bytes(bytes, words * 2));
  data.resize(words);
  std::copy(stored.begin(), stored.end(), reinterpret_cast<uint8_t*>(data.data()));
  const auto ascends = [&] {
    return std::adjacent_find(data.begin(), data.end(), std::greater_equal<>()) == data.end();
  };
  if (form == Form::array && ascends()) return {};
  if (form == Form::bitmap && count_bits(stored.data(), block_values) == count) return {};
  if (form == Form::runs && roaring::count_runs(data) == count) return {};
  return fail(Errc::corrupt, "a block of the Roaring bitmap is out of order or miscounted");
}

LAKEKIT_INLINE Status RoaringBitmap::parse_bucket(Bytes& bytes, uint32_t high) {
  LAKEKIT_TRY(const uint32_t cookie, roaring::take_number<uint32_t>(bytes));
  size_t blocks = (cookie >> 16) + 1;
  Bytes run_flags;
  if ((cookie & 0xffff) == roaring::cookie_with_runs) {
    LAKEKIT_TRY(run_flags, roaring::take_bytes(bytes, bytes_for_bits(blocks)));
  } else {
    LAKEKIT_TRY(blocks, roaring::take_number<uint32_t>(bytes));
    if (cookie != roaring::cookie_without_runs || blocks > 65536) return fail(Errc::corrupt, "not a Roaring bitmap");
  }
  LAKEKIT_TRY(const Bytes headers, roaring::take_bytes(bytes, blocks * 4));
  if (run_flags.empty() || blocks >= roaring::offsets_threshold) LAKEKIT_CHECK(roaring::take_bytes(bytes, blocks * 4));

  for (size_t i = 0; i < blocks; ++i) {
    Block block;
    block.key = uint64_t{high} << 16 | load<uint16_t>(&headers[i * 4]);
    block.count = load<uint16_t>(&headers[i * 4 + 2]) + 1u;
    const bool has_runs = !run_flags.empty() && get_bit(run_flags.data(), i);
    block.form = has_runs ? Form::runs : block.count > bitmap_words ? Form::bitmap : Form::array;
    if (!blocks_.empty() && block.key <= blocks_.back().key) {
      return fail(Errc::corrupt, "the blocks of the Roaring bitmap are out of order");
    }
    LAKEKIT_CHECK(block.parse(bytes));
    blocks_.push_back(std::move(block));
  }
  return {};
}

LAKEKIT_INLINE Result<RoaringBitmap> RoaringBitmap::parse(Bytes bytes) {
  RoaringBitmap bitmap;
  LAKEKIT_TRY(const uint64_t buckets, roaring::take_number<uint64_t>(bytes));
  for (uint64_t i = 0; i < buckets; ++i) {
    LAKEKIT_TRY(const uint32_t high, roaring::take_number<uint32_t>(bytes));
    LAKEKIT_CHECK(bitmap.parse_bucket(bytes, high));
  }
  return bitmap;
}

LAKEKIT_INLINE void RoaringBitmap::serialize_bucket(size_t begin, size_t end, std::string& out) const {
  std::vector<Block> blocks;
  std::string run_flags(bytes_for_bits(end - begin), '\0');
  bool has_runs = false;
  for (size_t i = begin; i < end; ++i) {
    blocks.push_back(blocks_[i].smallest());
    if (blocks.back().form != Form::runs) continue;
    set_bit(reinterpret_cast<uint8_t*>(run_flags.data()), i - begin);
    has_runs = true;
  }

  const size_t start = out.size();
  if (has_runs) {
    roaring::put_number<uint32_t>(out, roaring::cookie_with_runs | (blocks.size() - 1) << 16);
    out += run_flags;
  } else {
    roaring::put_number<uint32_t>(out, roaring::cookie_without_runs);
    roaring::put_number<uint32_t>(out, blocks.size());
  }
  for (const Block& block : blocks) {
    roaring::put_number<uint16_t>(out, block.key);
    roaring::put_number<uint16_t>(out, block.count - 1);
  }
  if (!has_runs || blocks.size() >= roaring::offsets_threshold) {
    size_t offset = out.size() - start + blocks.size() * 4;
    for (const Block& block : blocks) {
      roaring::put_number<uint32_t>(out, offset);
      offset += block.data.size() * 2 + (block.form == Form::runs ? 2 : 0);
    }
  }
  for (const Block& block : blocks) {
    if (block.form == Form::runs) roaring::put_number<uint16_t>(out, block.data.size() / 2);
    out.append(reinterpret_cast<const char*>(block.data.data()), block.data.size() * 2);
  }
}

LAKEKIT_INLINE void RoaringBitmap::serialize(std::string& out) const {
  const size_t count_at = out.size();
  roaring::put_number<uint64_t>(out, 0);
  uint64_t buckets = 0;
  for (size_t begin = 0; begin < blocks_.size(); ++buckets) {
    const uint64_t high = blocks_[begin].key >> 16;
    const size_t end = first_block_from((high + 1) << 16);
    roaring::put_number<uint32_t>(out, high);
    serialize_bucket(begin, end, out);
    begin = end;
  }
  store(&out[count_at], buckets);
}

}  // namespace lakekit::detail
