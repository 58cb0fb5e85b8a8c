// Set operations on a Roaring bitmap.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE uint32_t RoaringBitmap::Block::next_bit(uint32_t from, bool value) const {
  while (from < block_values) {
    const auto word = load<uint64_t>(data.data() + from / 64 * 4);
    const uint64_t rest = (value ? word : ~word) >> (from % 64);
    if (rest != 0) return from + static_cast<uint32_t>(lowest_set_bit(rest));
    from = (from / 64 + 1) * 64;
  }
  return block_values;
}

template <class Visit>
void RoaringBitmap::Block::for_each_run(uint32_t begin, uint32_t end, Visit&& visit) const {
  if (form == Form::array) {
    for (auto at = std::lower_bound(data.begin(), data.end(), begin); at != data.end() && *at < end; ++at) {
      visit(uint32_t{*at}, uint32_t{1});
    }
  } else if (form == Form::bitmap) {
    for (uint32_t start = next_bit(begin, true); start < end;) {
      const uint32_t stop = std::min(next_bit(start, false), end);
      visit(start, stop - start);
      start = next_bit(stop, true);
    }
  } else {
    for (size_t run = 0; run < data.size() && data[run] < end; run += 2) {
      const uint32_t start = std::max<uint32_t>(data[run], begin);
      const uint32_t stop = std::min<uint32_t>(data[run] + data[run + 1] + 1u, end);
      if (start < stop) visit(start, stop - start);
    }
  }
}

LAKEKIT_INLINE void RoaringBitmap::Block::assign(const Block& other, bool value) {
  auto* bits = reinterpret_cast<uint8_t*>(data.data());
  other.for_each_run(0, block_values, [&](uint32_t start, uint32_t length) { fill_bits(bits, start, length, value); });
  count = static_cast<uint32_t>(count_bits(bits, block_values));
}

LAKEKIT_INLINE void RoaringBitmap::Block::to_bitmap() {
  if (form == Form::bitmap) return;
  Block bitmap{key, 0, Form::bitmap, std::vector<uint16_t>(bitmap_words)};
  bitmap.assign(*this, true);
  *this = std::move(bitmap);
}

LAKEKIT_INLINE RoaringBitmap::Block RoaringBitmap::Block::smallest() const {
  Block runs{key, count, Form::runs, {}};
  std::vector<uint16_t>& pairs = runs.data;
  for_each_run(0, block_values, [&](uint32_t start, uint32_t length) {
    if (!pairs.empty() && pairs[pairs.size() - 2] + pairs.back() + 1u == start) {
      pairs.back() = static_cast<uint16_t>(pairs.back() + length);
    } else {
      pairs.push_back(static_cast<uint16_t>(start));
      pairs.push_back(static_cast<uint16_t>(length - 1));
    }
  });
  if (pairs.size() + 1 < std::min(count, bitmap_words)) return runs;
  if (count > bitmap_words) {
    runs.to_bitmap();
    return runs;
  }
  Block array{key, count, Form::array, {}};
  runs.for_each_run(0, block_values, [&](uint32_t start, uint32_t length) {
    for (uint32_t value = start; value < start + length; ++value) array.data.push_back(static_cast<uint16_t>(value));
  });
  return array;
}

LAKEKIT_INLINE size_t RoaringBitmap::first_block_from(uint64_t key) const {
  const auto before = [](const Block& block, uint64_t wanted) { return block.key < wanted; };
  return static_cast<size_t>(std::lower_bound(blocks_.begin(), blocks_.end(), key, before) - blocks_.begin());
}

template <class Visit>
void RoaringBitmap::for_each_run(uint64_t start, uint64_t count, Visit&& visit) const {
  if (count == 0) return;
  const uint64_t last = count - 1 > UINT64_MAX - start ? UINT64_MAX : start + (count - 1);
  for (size_t i = first_block_from(start >> 16); i < blocks_.size() && blocks_[i].key <= last >> 16; ++i) {
    const uint64_t base = blocks_[i].key << 16;
    const auto begin = static_cast<uint32_t>(start > base ? start - base : 0);
    const auto end = static_cast<uint32_t>(std::min<uint64_t>(last - base, block_values - 1) + 1);
    blocks_[i].for_each_run(begin, end, [&](uint32_t first, uint32_t length) { visit(base + first, length); });
  }
}

LAKEKIT_INLINE RoaringBitmap::Block& RoaringBitmap::block_for(uint64_t key) {
  if (!blocks_.empty() && blocks_.back().key == key) return blocks_.back();
  const size_t index = first_block_from(key);
  if (index == blocks_.size() || blocks_[index].key != key) {
    blocks_.insert(blocks_.begin() + static_cast<ptrdiff_t>(index), Block{key, 0, Form::array, {}});
  }
  return blocks_[index];
}

LAKEKIT_INLINE RoaringBitmap RoaringBitmap::range(uint64_t start, uint64_t count) {
  RoaringBitmap values;
  while (count != 0) {
    const auto low = static_cast<uint16_t>(start);
    const auto length = static_cast<uint32_t>(std::min<uint64_t>(count, block_values - low));
    values.blocks_.push_back({start >> 16, length, Form::runs, {low, static_cast<uint16_t>(length - 1)}});
    start += length;
    count -= length;
  }
  return values;
}

LAKEKIT_INLINE void RoaringBitmap::add(uint64_t value) {
  Block& block = block_for(value >> 16);
  const auto low = static_cast<uint16_t>(value);
  std::vector<uint16_t>& data = block.data;
  if (block.form == Form::array && block.count < bitmap_words) {
    const auto at = data.empty() || data.back() < low ? data.end() : std::lower_bound(data.begin(), data.end(), low);
    if (at != data.end() && *at == low) return;
    data.insert(at, low);
  } else {
    block.to_bitmap();
    auto* bits = reinterpret_cast<uint8_t*>(data.data());
    if (get_bit(bits, low)) return;
    set_bit(bits, low);
  }
  ++block.count;
}

LAKEKIT_INLINE void RoaringBitmap::add_all(const RoaringBitmap& other) {
  for (const Block& theirs : other.blocks_) {
    Block& ours = block_for(theirs.key);
    ours.to_bitmap();
    ours.assign(theirs, true);
    ours = ours.smallest();
  }
}

LAKEKIT_INLINE void RoaringBitmap::remove_all(const RoaringBitmap& other) {
  for (Block& ours : blocks_) {
    const size_t index = other.first_block_from(ours.key);
    if (index == other.blocks_.size() || other.blocks_[index].key != ours.key) continue;
    ours.to_bitmap();
    ours.assign(other.blocks_[index], false);
    ours = ours.smallest();
  }
  std::erase_if(blocks_, [](const Block& block) { return block.count == 0; });
}

LAKEKIT_INLINE uint64_t RoaringBitmap::cardinality() const {
  uint64_t total = 0;
  for (const Block& block : blocks_) total += block.count;
  return total;
}

LAKEKIT_INLINE bool RoaringBitmap::contains(uint64_t value) const {
  const size_t index = first_block_from(value >> 16);
  if (index == blocks_.size() || blocks_[index].key != value >> 16) return false;
  const Block& block = blocks_[index];
  if (block.form != Form::bitmap) return count_range(value, 1) != 0;
  return get_bit(reinterpret_cast<const uint8_t*>(block.data.data()), value % block_values);
}

LAKEKIT_INLINE uint64_t RoaringBitmap::maximum() const {
  uint64_t greatest = 0;
  for_each_run(blocks_.back().key << 16, block_values,
               [&](uint64_t start, uint32_t length) { greatest = start + length - 1; });
  return greatest;
}

LAKEKIT_INLINE uint64_t RoaringBitmap::count_range(uint64_t start, uint64_t count) const {
  uint64_t total = 0;
  for_each_run(start, count, [&](uint64_t, uint32_t length) { total += length; });
  return total;
}

LAKEKIT_INLINE void RoaringBitmap::mark_range(uint64_t start, size_t count, uint8_t* bits, bool value) const {
  for_each_run(start, count, [&](uint64_t first, uint32_t length) {
    const auto offset = static_cast<size_t>(first - start);
    if (length == 1) {
      set_bit(bits, offset, value);
    } else {
      fill_bits(bits, offset, length, value);
    }
  });
}

LAKEKIT_INLINE std::vector<uint64_t> RoaringBitmap::values() const {
  std::vector<uint64_t> all;
  for (const Block& block : blocks_) {
    for_each_run(block.key << 16, block_values, [&](uint64_t start, uint32_t length) {
      for (uint32_t i = 0; i < length; ++i) all.push_back(start + i);
    });
  }
  return all;
}

}  // namespace lakekit::detail
