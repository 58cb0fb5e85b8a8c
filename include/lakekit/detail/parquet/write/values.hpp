// The values of a leaf, on their way from a column into pages.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/parquet/write/leaves.hpp"

namespace lakekit::detail::pq_write {

/// The rows of a leaf column that hold a value.
struct Values {
  const Column* column = nullptr;
  size_t start = 0;
  size_t rows = 0;
  const uint8_t* present = nullptr;  ///< Bit 0 is row `start`. Null: every row.
  size_t count = 0;                  ///< The bits that are set.

  /// A bit for each of the 64 rows from `start + 64 * word` that is one of them.
  uint64_t present_word(size_t word) const;
  /// Calls `visit(row)` for each of them.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (size_t word = 0; word * 64 < rows; ++word) {
      for (uint64_t rest = present_word(word); rest != 0; rest &= rest - 1) {
        visit(start + word * 64 + static_cast<size_t>(lowest_set_bit(rest)));
      }
    }
  }
};

inline uint64_t load_big_endian(const void* from) {
  return byte_swap64(load<uint64_t>(from));
}

/// At least 56 bits from bit `start` of a bitmap of `count` bits, or as many as there are.
inline uint64_t bits_from(const uint8_t* bits, size_t count, size_t start) {
  return bitmap_word(bits + start / 8, count - start / 8 * 8, 0) >> start % 8;
}

/// Writes the values in PLAIN form, for a leaf of fixed width.
void copy_plain(const Leaf& leaf, const Values& values, uint8_t* out);

/// Empties a buffer, and gives back its memory if a huge value has stretched it.
void recycle(Buffer& buffer);

/// Makes `buffer` longer, and returns the new part.
Result<uint8_t*> extend(Buffer& buffer, uint64_t bytes);

/// The limits of one file, after the memory limit has had its say.
struct Settings {
  Compression compression = default_compression;
  int level = 0;
  size_t page_rows = 0;
  size_t page_bytes = 0;
  size_t dictionary_bytes = 0;
  bool data_page_v2 = false;
  bool statistics = true;
  bool page_index = true;
  double bloom_false_positives = 0;
  decltype(ParquetWriteOptions::alp_encoder) alp_encoder = nullptr;
};

/// What one thread works with. Nothing in it outlives a call.
struct Scratch {
  Compressor compressor;
  Buffer page;
  Buffer compressed;
  Buffer trial;
  Buffer converted;
  Buffer indices;
  Buffer present;
};

/// What writing `encoded` would cost, in bytes: its compressed size, and a little for the compressor's time.
Result<double> trial_cost(const Settings& settings, Bytes encoded, Scratch& scratch);

/// A dictionary page, before compression.
struct DictionaryPage {
  Bytes plain = {};
  size_t entries = 0;
};

/// Gathers the values of a page, and picks their encoding.
class ValueEncoder {
 public:
  ValueEncoder(const Leaf& leaf, const Settings& settings);
  virtual ~ValueEncoder() = default;

  virtual Status add(const Values& values, Scratch& scratch) = 0;
  /// True if the page should take no more.
  virtual bool page_full() const { return page_.size() >= settings_.page_bytes; }
  /// True if an entry of a column's dictionary is copied for each row that names it.
  virtual bool expands() const { return true; }
  /// Appends the page's values to `out` and sets their bounds. `last`: no page follows in this chunk.
  virtual Result<pq::Encoding> finish_page(bool last, Buffer& out, Bounds& bounds, Scratch& scratch) = 0;
  /// What the chunk's pages refer to. Without entries, there is no dictionary page.
  virtual DictionaryPage dictionary() const { return {}; }
  /// Forgets the dictionary, and what was learnt of the data.
  virtual void start_chunk() {}
  /// The bytes of the open page.
  size_t page_bytes() const { return page_.size(); }

  /// The chunk's Bloom filter; empty if it has no values.
  Result<Buffer> finish_bloom_filter();
  size_t bloom_bytes() const { return hashes_.size(); }

 protected:
  /// Calls `visit(value)` for each value in PLAIN bytes.
  template <class Visit>
  void for_each_plain(Bytes plain, Visit&& visit) const {
    const char* at = as_text(plain).data();
    const size_t width = leaf_.width;
    for (const char* end = at + plain.size(); at != end;) {
      const size_t size = width != 0 ? width : load<uint32_t>(at);
      if (width == 0) at += sizeof(uint32_t);
      visit(std::string_view(at, size));
      at += size;
    }
  }
  /// Makes room in the page for `count` values of `width` bytes, and returns it.
  Result<uint8_t*> extend_page(size_t count, size_t width);
  /// Notes `count` PLAIN values for the Bloom filter, if there is one. The dictionary's are noted at the end.
  Status note_hashes(Bytes plain, size_t count);
  /// Appends the page, of a fixed width, as BYTE_STREAM_SPLIT.
  Status split_streams(Buffer& out) const;

  const Leaf& leaf_;
  const Settings& settings_;
  Buffer page_;

 private:
  Buffer hashes_;
};

std::unique_ptr<ValueEncoder> make_boolean_encoder(const Leaf& leaf, const Settings& settings);
/// For INT32, INT64, FLOAT and DOUBLE.
std::unique_ptr<ValueEncoder> make_number_encoder(const Leaf& leaf, const Settings& settings);
/// For byte arrays of any or a fixed length, and INT96.
std::unique_ptr<ValueEncoder> make_bytes_encoder(const Leaf& leaf, const Settings& settings);

/// Fewer values than this say little about those to come.
inline constexpr size_t telling_values = 1024;

/// How many values of a page a trial compresses. None for a page too small to repay one: sizes before compression
/// decide.
constexpr size_t trial_size(size_t values) {
  return values < 4 * telling_values ? 0 : std::clamp(values / 8, telling_values, 4 * telling_values);
}

/// Writes pages of dictionary indices. A compressor finds skew and repeats only in whole bytes, so wider indices that
/// do not straddle bytes often end up smaller than tight ones.
class IndexWriter {
 public:
  /// Tries both widths on the start of a page, and returns the cost of an index.
  Result<double> choose(std::span<const uint32_t> indices, size_t entries, const Settings& settings, Scratch& scratch);
  Status write(std::span<const uint32_t> indices, size_t entries, Buffer& out) const;

 private:
  bool aligned_ = false;
};

}  // namespace lakekit::detail::pq_write
