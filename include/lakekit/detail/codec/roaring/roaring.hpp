// A compressed set of 64-bit row positions, and the portable Roaring format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// Blocks of 65,536 values, each an array, a bitmap or runs. It takes memory in proportion to its serialised size.
class RoaringBitmap {
 public:
  /// Reads the portable 64-bit format: a count, then that many 32-bit bitmaps, each after its high half.
  static Result<RoaringBitmap> parse(Bytes bytes);
  /// Reads one portable 32-bit bitmap from the front of `bytes`, and leaves the rest there. `high`, the upper half of
  /// its values, must be above that of every value held.
  Status parse_bucket(Bytes& bytes, uint32_t high);
  /// Appends the portable 64-bit format, each block in its smallest form.
  void serialize(std::string& out) const;

  /// The `count` values from `start`.
  static RoaringBitmap range(uint64_t start, uint64_t count);
  /// Fastest in ascending order.
  void add(uint64_t value);
  /// Union.
  void add_all(const RoaringBitmap& other);
  /// Difference.
  void remove_all(const RoaringBitmap& other);

  bool empty() const { return blocks_.empty(); }
  uint64_t cardinality() const;
  bool contains(uint64_t value) const;
  /// The greatest value of a set that is not empty.
  uint64_t maximum() const;
  /// How many of the `count` values from `start` are in the set.
  uint64_t count_range(uint64_t start, uint64_t count) const;
  /// Sets bit `i` of `bits` to `value` wherever `start + i` is in the set, for `i < count`. Other bits stay.
  void mark_range(uint64_t start, size_t count, uint8_t* bits, bool value) const;
  /// Every value, ascending.
  std::vector<uint64_t> values() const;

 private:
  enum class Form : uint8_t { array, bitmap, runs };
  static constexpr uint32_t block_values = 65536;
  static constexpr uint32_t bitmap_words = block_values / 16;  // also the longest array

  /// The values that share their upper 48 bits. Never empty.
  struct Block {
    uint64_t key = 0;
    uint32_t count = 0;
    Form form = Form::array;
    std::vector<uint16_t> data;  // ascending values; 65,536 bits; or pairs of start and length - 1

    template <class Visit>
    void for_each_run(uint32_t begin, uint32_t end, Visit&& visit) const;
    uint32_t next_bit(uint32_t from, bool value) const;
    void to_bitmap();
    void assign(const Block& other, bool value);
    Status parse(Bytes& bytes);
    Block smallest() const;
  };

  template <class Visit>
  void for_each_run(uint64_t start, uint64_t count, Visit&& visit) const;
  size_t first_block_from(uint64_t key) const;
  Block& block_for(uint64_t key);
  void serialize_bucket(size_t begin, size_t end, std::string& out) const;

  std::vector<Block> blocks_;  // by key
};

}  // namespace lakekit::detail
