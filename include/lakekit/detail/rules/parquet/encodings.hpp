// Parquet's encodings, decoded one value at a time as Encodings.md describes them. They share no code with the reader,
// ALP's powers of ten aside.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/rules/parquet/leaf.hpp"

namespace lakekit::detail::rules {

/// What is wrong with some encoded bytes. Each is a literal, or null.
struct Flaws {
  const char* fatal = nullptr;
  const char* lax = nullptr;  ///< Only a lenient reader gets past it.
  size_t spare_bytes = 0;     ///< After the last value.

  bool stop(const char* why) {
    if (!fatal) fatal = why;
    return false;
  }
};

/// The hybrid of runs and bit-packing, without a length in front.
class HybridRuns {
 public:
  HybridRuns() = default;
  HybridRuns(std::string_view data, unsigned width) : rest_(data), width_(width) {}

  bool next(uint32_t& value, Flaws& flaws);
  /// What follows the run in hand.
  std::string_view rest() const { return rest_; }

 private:
  bool start_run(Flaws& flaws);

  std::string_view rest_;
  std::string_view packed_;
  unsigned width_ = 0;
  bool is_packed_ = false;
  uint64_t length_ = 0;
  uint64_t taken_ = 0;
  uint32_t repeated_ = 0;
};

/// DELTA_BINARY_PACKED.
class DeltaIntegers {
 public:
  /// `bits` is the width of the type.
  bool start(std::string_view data, uint64_t count, unsigned bits, Flaws& flaws);
  bool next(int64_t& value, Flaws& flaws);
  /// What follows the miniblock in hand.
  std::string_view rest() const { return rest_; }

 private:
  bool start_miniblock(Flaws& flaws);

  std::string_view rest_;
  std::string_view widths_;
  std::string_view packed_;
  uint64_t miniblocks_ = 0;
  uint64_t miniblock_size_ = 0;
  uint64_t taken_ = 0;
  uint64_t least_delta_ = 0;
  uint64_t value_ = 0;
  unsigned width_ = 0;
  unsigned bits_ = 0;
  bool at_first_ = true;
};

/// ALP, as AlpEncoding.md describes it.
class AlpReals {
 public:
  /// `width` is the size of the type: 4 or 8 bytes.
  bool start(std::string_view data, size_t count, size_t width, Flaws& flaws);
  /// The bits of the next value.
  bool next(uint64_t& value, Flaws& flaws);
  /// What follows the vector in hand.
  std::string_view rest() const { return rest_; }

 private:
  bool start_vector(Flaws& flaws);

  std::string_view rest_;
  std::string_view offsets_;  // of the vectors to come
  size_t total_size_ = 0;     // of the offsets and the vectors
  size_t vector_size_ = 0;
  size_t left_ = 0;
  size_t width_ = 0;
  std::vector<uint64_t> vector_;
  size_t taken_ = 0;
};

/// The values of one page.
class PageValues {
 public:
  static bool suits(pq::Encoding encoding, pq::Physical physical);

  /// `data` holds `count` values, and `encoding` suits the leaf.
  void start(const Leaf& leaf, pq::Encoding encoding, std::string_view data, size_t count);
  /// The value is valid until the next call.
  bool next(std::string_view& value);
  /// For a page of dictionary indices.
  bool next_index(uint32_t& index) { return runs_.next(index, flaws); }
  /// Counts the spare bytes.
  void finish();

  Flaws flaws;

 private:
  bool start_lengths(DeltaIntegers& lengths);
  bool take(uint64_t size, std::string_view& value);
  bool next_plain(std::string_view& value);
  bool next_delta_bytes(std::string_view& value);

  const Leaf* leaf_ = nullptr;
  pq::Encoding encoding_ = pq::Encoding::plain;
  std::string_view rest_;
  size_t count_ = 0;
  size_t taken_ = 0;
  HybridRuns runs_;
  DeltaIntegers numbers_;
  DeltaIntegers prefixes_;
  AlpReals reals_;
  std::string held_;
};

/// Takes a section with a 4-byte length from the front of `data`.
bool take_sized(std::string_view& data, std::string_view& section, Flaws& flaws);

/// Decodes all of `levels` from the hybrid, or from the front of `data` in the deprecated BIT_PACKED.
void read_hybrid_levels(std::string_view data, int max_level, std::span<uint8_t> levels, Flaws& flaws);
void read_bit_packed_levels(std::string_view& data, int max_level, std::span<uint8_t> levels, Flaws& flaws);

constexpr bool is_dictionary(pq::Encoding encoding) {
  return encoding == pq::Encoding::plain_dictionary || encoding == pq::Encoding::rle_dictionary;
}

}  // namespace lakekit::detail::rules
