// Decoding by the letter of Encodings.md.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/alp/format.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/rules/parquet/encodings.hpp"

namespace lakekit::detail::rules {

inline constexpr const char* ran_out = "the bytes end before the last value";

/// Takes as many of `size` bytes as there are.
inline std::string_view take_front(std::string_view& data, uint64_t size) {
  const std::string_view front = data.substr(0, static_cast<size_t>(std::min<uint64_t>(size, data.size())));
  data.remove_prefix(front.size());
  return front;
}

inline bool take_varint(std::string_view& data, uint64_t& number, Flaws& flaws) {
  const Bytes bytes = as_bytes(data);
  const uint8_t* at = bytes.data();
  if (!read_varint(at, at + bytes.size(), number)) return flaws.stop(ran_out);
  data.remove_prefix(static_cast<size_t>(at - bytes.data()));
  return true;
}

/// Value `index` of those packed from the least significant bit.
inline bool unpack_one(std::string_view packed, unsigned width, uint64_t index, uint64_t& value, Flaws& flaws) {
  uint64_t bit = index * width;
  if (bit + width > uint64_t{packed.size()} * 8) return flaws.stop(ran_out);
  value = 0;
  for (unsigned done = 0; done < width;) {
    const auto skipped = static_cast<unsigned>(bit % 8);
    const unsigned taken = std::min(8 - skipped, width - done);
    const unsigned byte = static_cast<uint8_t>(packed[static_cast<size_t>(bit / 8)]);
    value |= uint64_t{(byte >> skipped) & ((1u << taken) - 1)} << done;
    done += taken;
    bit += taken;
  }
  return true;
}

LAKEKIT_INLINE bool take_sized(std::string_view& data, std::string_view& section, Flaws& flaws) {
  if (data.size() < 4 || load<uint32_t>(data.data()) > data.size() - 4) {
    return flaws.stop("a length runs past the end of the page");
  }
  const auto size = load<uint32_t>(take_front(data, 4).data());
  section = take_front(data, size);
  return true;
}

LAKEKIT_INLINE bool HybridRuns::start_run(Flaws& flaws) {
  uint64_t header = 0;
  if (!take_varint(rest_, header, flaws)) return false;
  if (header > UINT32_MAX) return flaws.stop("a run is longer than 2^31 - 1");
  is_packed_ = (header & 1) != 0;
  length_ = (header >> 1) * (is_packed_ ? 8 : 1);
  taken_ = 0;
  if (length_ == 0) flaws.lax = "a run is empty";
  const uint64_t size = is_packed_ ? length_ / 8 * width_ : bytes_for_bits(width_);
  packed_ = take_front(rest_, size);
  if (is_packed_) {
    if (packed_.size() < size) flaws.lax = "the last bit-packed run lacks its padding";
    return true;
  }
  uint64_t value = 0;
  if (!unpack_one(packed_, static_cast<unsigned>(size) * 8, 0, value, flaws)) return false;
  repeated_ = static_cast<uint32_t>(value);
  return value >> width_ == 0 || flaws.stop("a run's value does not fit the bit width");
}

LAKEKIT_INLINE bool HybridRuns::next(uint32_t& value, Flaws& flaws) {
  while (taken_ == length_) {
    if (!start_run(flaws)) return false;
  }
  uint64_t unpacked = repeated_;
  if (is_packed_ && !unpack_one(packed_, width_, taken_, unpacked, flaws)) return false;
  ++taken_;
  value = static_cast<uint32_t>(unpacked);
  return true;
}

inline unsigned level_width(int max_level) {
  return static_cast<unsigned>(std::bit_width(static_cast<unsigned>(max_level)));
}

LAKEKIT_INLINE void read_hybrid_levels(std::string_view data, int max_level, std::span<uint8_t> levels, Flaws& flaws) {
  HybridRuns runs(data, level_width(max_level));
  for (uint8_t& level : levels) {
    uint32_t value = 0;
    if (!runs.next(value, flaws)) return;
    level = static_cast<uint8_t>(value);
  }
  flaws.spare_bytes += runs.rest().size();
}

LAKEKIT_INLINE void read_bit_packed_levels(std::string_view& data, int max_level, std::span<uint8_t> levels,
                                           Flaws& flaws) {
  const unsigned width = level_width(max_level);
  const uint64_t size = (uint64_t{levels.size()} * width + 7) / 8;
  const Bytes packed = as_bytes(take_front(data, size));
  if (packed.size() < size) return static_cast<void>(flaws.stop(ran_out));
  uint64_t bit = 0;
  for (uint8_t& level : levels) {
    level = 0;
    for (unsigned done = 0; done < width; ++done, ++bit) {
      level = static_cast<uint8_t>(level << 1 | ((packed[static_cast<size_t>(bit / 8)] >> (7 - bit % 8)) & 1));
    }
  }
}

LAKEKIT_INLINE bool DeltaIntegers::start(std::string_view data, uint64_t count, unsigned bits, Flaws& flaws) {
  *this = {};
  rest_ = data;
  bits_ = bits;
  uint64_t block_size = 0;
  uint64_t stated = 0;
  for (uint64_t* number : {&block_size, &miniblocks_, &stated, &value_}) {
    if (!take_varint(rest_, *number, flaws)) return false;
  }
  value_ = static_cast<uint64_t>(zigzag_decode(value_));
  if (stated != count) return flaws.stop("the delta header gives another number of values");
  if (block_size == 0 || block_size > UINT32_MAX || miniblocks_ == 0 || block_size % miniblocks_ != 0) {
    return flaws.stop("the delta header's miniblocks do not divide its block");
  }
  taken_ = miniblock_size_ = block_size / miniblocks_;
  if (miniblock_size_ % 8 != 0) return flaws.stop("a miniblock is not a whole number of bytes");
  if (block_size % 128 != 0 || miniblock_size_ % 32 != 0) {
    flaws.lax = "a block is not a multiple of 128 values, or a miniblock of 32";
  }
  return true;
}

LAKEKIT_INLINE bool DeltaIntegers::start_miniblock(Flaws& flaws) {
  if (widths_.empty()) {
    if (!take_varint(rest_, least_delta_, flaws)) return false;
    least_delta_ = static_cast<uint64_t>(zigzag_decode(least_delta_));
    widths_ = take_front(rest_, miniblocks_);
    if (widths_.size() < miniblocks_) return flaws.stop(ran_out);
  }
  width_ = static_cast<uint8_t>(take_front(widths_, 1)[0]);
  if (width_ > bits_) return flaws.stop("a miniblock is wider than the type");
  const uint64_t size = miniblock_size_ / 8 * width_;
  packed_ = take_front(rest_, size);
  if (packed_.size() < size) flaws.lax = "the last miniblock lacks its padding";
  taken_ = 0;
  return true;
}

LAKEKIT_INLINE bool DeltaIntegers::next(int64_t& value, Flaws& flaws) {
  if (!std::exchange(at_first_, false)) {
    uint64_t delta = 0;
    if (taken_ == miniblock_size_ && !start_miniblock(flaws)) return false;
    if (!unpack_one(packed_, width_, taken_++, delta, flaws)) return false;
    value_ += least_delta_ + delta;
  }
  value = bits_ == 32 ? int64_t{static_cast<int32_t>(value_)} : static_cast<int64_t>(value_);
  return true;
}

LAKEKIT_INLINE bool AlpReals::start(std::string_view data, size_t count, size_t width, Flaws& flaws) {
  *this = {};
  rest_ = data;
  const Bytes header = as_bytes(take_front(rest_, alp::page_header_size));
  if (header.size() < alp::page_header_size) return flaws.stop(ran_out);
  if (header[0] != 0 || header[1] != 0) return flaws.stop("the ALP header names an unknown mode or integer encoding");
  if (header[2] < 3 || header[2] > 15) return flaws.stop("an ALP vector's size is not between 2^3 and 2^15");
  if (load<uint32_t>(header.data() + 3) != count) return flaws.stop("the ALP header gives another number of values");
  total_size_ = rest_.size();
  vector_size_ = size_t{1} << header[2];
  left_ = count;
  width_ = width;
  const size_t offsets_size = (count + vector_size_ - 1) / vector_size_ * 4;
  offsets_ = take_front(rest_, offsets_size);
  return offsets_.size() == offsets_size || flaws.stop(ran_out);
}

LAKEKIT_INLINE bool AlpReals::start_vector(Flaws& flaws) {
  if (offsets_.empty()) return flaws.stop(ran_out);
  if (load<uint32_t>(take_front(offsets_, 4).data()) != total_size_ - rest_.size()) {
    return flaws.stop("an ALP vector does not start where the one before ends");
  }
  const Bytes header = as_bytes(take_front(rest_, 5 + width_));
  if (header.size() < 5 + width_) return flaws.stop(ran_out);
  const unsigned exponent = header[0];
  const unsigned factor = header[1];
  const size_t exceptions = load<uint16_t>(header.data() + 2);
  const unsigned bits = header.back();
  const size_t size = std::min(vector_size_, left_);
  if (exponent > (width_ == 4 ? alp::Format<float>::max_exponent : alp::Format<double>::max_exponent)) {
    return flaws.stop("an ALP exponent is too large for the type");
  }
  if (factor > exponent) return flaws.stop("an ALP factor is above its exponent");
  if (bits > 8 * width_) return flaws.stop("an ALP vector is wider than the type");
  if (exceptions > size) return flaws.stop("an ALP vector has more exceptions than values");
  if (bytes_for_bits(size * bits) + exceptions * (2 + width_) > rest_.size()) return flaws.stop(ran_out);

  const std::string_view packed = take_front(rest_, bytes_for_bits(size * bits));
  if (size * bits % 8 != 0 && static_cast<uint8_t>(packed.back()) >> size * bits % 8 != 0) {
    flaws.lax = "the padding of an ALP vector is not zero";
  }
  uint64_t frame = 0;
  std::memcpy(&frame, header.data() + 4, width_);
  vector_.resize(size);
  for (size_t index = 0; index < size; ++index) {
    uint64_t delta = 0;
    unpack_one(packed, bits, index, delta, flaws);
    const auto integer = static_cast<int64_t>(frame + delta);
    vector_[index] = width_ == 4
                         ? std::bit_cast<uint32_t>(alp::Scale<float>(exponent, factor)(static_cast<int32_t>(integer)))
                         : std::bit_cast<uint64_t>(alp::Scale<double>(exponent, factor)(integer));
  }
  for (std::string_view places = take_front(rest_, 2 * exceptions); !places.empty();) {
    const size_t place = load<uint16_t>(take_front(places, 2).data());
    if (place >= size) return flaws.stop("an ALP exception lies outside its vector");
    std::memcpy(&vector_[place], take_front(rest_, width_).data(), width_);
  }
  left_ -= size;
  taken_ = 0;
  return true;
}

LAKEKIT_INLINE bool AlpReals::next(uint64_t& value, Flaws& flaws) {
  if (taken_ == vector_.size() && !start_vector(flaws)) return false;
  value = vector_[taken_++];
  return true;
}

LAKEKIT_INLINE bool PageValues::suits(pq::Encoding encoding, pq::Physical physical) {
  using enum pq::Physical;
  switch (encoding) {
    case pq::Encoding::rle:
      return physical == boolean;
    case pq::Encoding::delta_binary_packed:
      return physical == int32 || physical == int64;
    case pq::Encoding::delta_length_byte_array:
      return physical == byte_array;
    case pq::Encoding::delta_byte_array:
      return physical == byte_array || physical == fixed;
    case pq::Encoding::byte_stream_split:
      return physical != boolean && physical != int96 && physical != byte_array;
    case pq::Encoding::alp:
      return physical == float32 || physical == float64;
    default:
      return encoding == pq::Encoding::plain || is_dictionary(encoding);
  }
}

/// Starts `lengths` at the front of what is left, and moves past them.
LAKEKIT_INLINE bool PageValues::start_lengths(DeltaIntegers& lengths) {
  if (!lengths.start(rest_, count_, 32, flaws)) return false;
  DeltaIntegers ahead = lengths;
  int64_t length = 0;
  for (size_t index = 0; index < count_; ++index) {
    if (!ahead.next(length, flaws)) return false;
  }
  rest_ = ahead.rest();
  return true;
}

LAKEKIT_INLINE void PageValues::start(const Leaf& leaf, pq::Encoding encoding, std::string_view data, size_t count) {
  *this = {};
  leaf_ = &leaf;
  encoding_ = encoding;
  rest_ = data;
  count_ = count;
  if (count == 0 && data.empty()) return;
  if (is_dictionary(encoding)) {
    const std::string_view width = take_front(rest_, 1);
    if (width.empty() || static_cast<uint8_t>(width[0]) > 32) {
      return static_cast<void>(flaws.stop("the bit width of the indices is missing, or above 32"));
    }
    runs_ = {std::exchange(rest_, {}), static_cast<uint8_t>(width[0])};
  } else if (encoding == pq::Encoding::rle) {
    if (std::string_view runs; take_sized(rest_, runs, flaws)) runs_ = {runs, 1};
  } else if (encoding == pq::Encoding::delta_binary_packed) {
    numbers_.start(std::exchange(rest_, {}), count, static_cast<unsigned>(leaf.width) * 8, flaws);
  } else if (encoding == pq::Encoding::alp) {
    reals_.start(std::exchange(rest_, {}), count, leaf.width, flaws);
  } else if (encoding == pq::Encoding::byte_stream_split) {
    if (data.size() != uint64_t{count} * leaf.width) flaws.stop("the streams are not as long as there are values");
  } else if (encoding == pq::Encoding::delta_length_byte_array) {
    start_lengths(numbers_);
  } else if (encoding == pq::Encoding::delta_byte_array && start_lengths(prefixes_)) {
    start_lengths(numbers_);
  }
}

LAKEKIT_INLINE bool PageValues::take(uint64_t size, std::string_view& value) {
  value = take_front(rest_, size);
  return value.size() == size || flaws.stop(ran_out);
}

LAKEKIT_INLINE bool PageValues::next_plain(std::string_view& value) {
  if (leaf_->physical != pq::Physical::boolean) {
    return leaf_->width == 0 ? take_sized(rest_, value, flaws) : take(leaf_->width, value);
  }
  uint32_t from_run = 0;
  uint64_t from_bits = 0;
  if (encoding_ == pq::Encoding::rle ? !runs_.next(from_run, flaws)
                                     : !unpack_one(rest_, 1, taken_++, from_bits, flaws)) {
    return false;
  }
  value = {(from_run | from_bits) != 0 ? "\1" : "\0", 1};
  return true;
}

LAKEKIT_INLINE bool PageValues::next_delta_bytes(std::string_view& value) {
  int64_t length = 0;
  if (!numbers_.next(length, flaws) || !take(static_cast<uint64_t>(length), value)) return false;
  if (encoding_ == pq::Encoding::delta_length_byte_array) return true;
  int64_t prefix = 0;
  if (!prefixes_.next(prefix, flaws)) return false;
  if (static_cast<uint64_t>(prefix) > held_.size()) return flaws.stop("a prefix is longer than the value before");
  held_.resize(static_cast<size_t>(prefix));
  value = held_.append(value);
  return leaf_->width == 0 || value.size() == leaf_->width || flaws.stop("a value does not have the fixed length");
}

LAKEKIT_INLINE bool PageValues::next(std::string_view& value) {
  if (encoding_ == pq::Encoding::plain || encoding_ == pq::Encoding::rle) return next_plain(value);
  if (encoding_ == pq::Encoding::delta_binary_packed) {
    int64_t number = 0;
    if (!numbers_.next(number, flaws)) return false;
    value = held_.assign(reinterpret_cast<const char*>(&number), leaf_->width);
    return true;
  }
  if (encoding_ == pq::Encoding::alp) {
    uint64_t bits = 0;
    if (!reals_.next(bits, flaws)) return false;
    value = held_.assign(reinterpret_cast<const char*>(&bits), leaf_->width);
    return true;
  }
  if (encoding_ != pq::Encoding::byte_stream_split) return next_delta_bytes(value);
  held_.resize(leaf_->width);
  for (size_t stream = 0; stream < held_.size(); ++stream) held_[stream] = rest_[stream * count_ + taken_];
  ++taken_;
  value = held_;
  return true;
}

LAKEKIT_INLINE void PageValues::finish() {
  if (encoding_ == pq::Encoding::byte_stream_split) return;
  if (encoding_ == pq::Encoding::delta_binary_packed) rest_ = numbers_.rest();
  if (encoding_ == pq::Encoding::alp) rest_ = reals_.rest();
  take_front(rest_, bytes_for_bits(taken_));  // of plain booleans
  flaws.spare_bytes += rest_.size() + runs_.rest().size();
}

}  // namespace lakekit::detail::rules
