// The table of distinct keys. It numbers them from 0, in the order they first come.
#pragma once

#include <span>
#include <string_view>

#include "lakekit/api/data/column.hpp"

namespace lakekit::detail {

/// Fibonacci hashing, which spreads a dense range of numbers with almost no collisions.
inline constexpr uint64_t golden_multiplier = 0x9e3779b97f4a7c15;

/// Open addressing, kept sparse because a second probe is a mispredicted branch.
class Slots {
 public:
  static constexpr uint32_t empty = UINT32_MAX;

  /// Empties the table, with room for more than `entries`.
  Status reset(size_t entries);
  /// The entries it takes before it should be reset.
  size_t room() const { return room_; }
  uint32_t* data() { return table_.as<uint32_t>(); }
  const uint32_t* data() const { return table_.as<uint32_t>(); }
  size_t mask() const { return table_.size() / sizeof(uint32_t) - 1; }
  /// A hash shifted right by this is its first slot.
  unsigned shift() const { return shift_; }
  void insert(uint64_t hash, uint32_t index);
  void clear() { room_ = 0; }

 private:
  Buffer table_;
  size_t room_ = 0;
  unsigned shift_ = 0;
};

/// Numbers byte arrays.
class BytesDictionary {
 public:
  /// `with_lengths` keeps the values in Parquet's PLAIN form.
  explicit BytesDictionary(bool with_lengths) : with_lengths_(with_lengths) {}

  size_t size() const { return entries_.size() / sizeof(Entry); }
  size_t byte_size() const { return plain_.size() + entries_.size() + 2 * sizeof(uint32_t) * slots_.room(); }
  Bytes plain() const { return plain_.bytes(); }
  /// The value at `index`. Eight bytes from its start may be read.
  std::string_view operator[](size_t index) const {
    const Entry& entry = entries_.as<Entry>()[index];
    return {plain_.as<char>() + entry.offset, entry.size};
  }
  void clear();

  /// Writes the index of each value.
  Status look_up(std::span<const std::string_view> values, uint32_t* out);
  /// The index of a value, or `Slots::empty`.
  uint32_t find(std::string_view value) const;

 private:
  /// Up to 16 bytes are told apart by `head`, `tail` and `size` alone.
  struct Entry {
    uint64_t head = 0;
    uint64_t tail = 0;
    uint32_t size = 0;
    uint32_t offset = 0;
  };
  static Entry entry_for(std::string_view value);
  static uint64_t hash(const Entry& entry);
  uint32_t probe(std::string_view value, const Entry& wanted) const;
  Result<uint32_t> insert(std::string_view value, Entry entry);

  bool with_lengths_;
  Buffer plain_;
  Buffer entries_;
  Slots slots_;
};

/// Which values count as one.
enum class Sameness : uint8_t {
  equal,      ///< As `compare` has it: -0.0 is 0.0, and there is one NaN.
  identical,  ///< Bit for bit.
  partition,  ///< Bit for bit, and an empty string is null.
};

/// Spells rows as bytes, which are equal exactly where the rows are the same. A null is the same as a null.
class RowSpeller {
 public:
  explicit RowSpeller(Sameness sameness) : sameness_(sameness) {}

  /// Spells a few rows from `start`, at least one. They are valid until the next call.
  Result<std::span<const std::string_view>> spell(std::span<const Column> columns, size_t start);

 private:
  uint8_t* extend(size_t size);
  void add_bytes(std::string_view bytes);
  void add_real(const Column& column, size_t row);
  void add(const Column& column, size_t row);

  Sameness sameness_;
  Buffer bytes_;
  size_t used_ = 0;
  Status status_;
  std::vector<std::string_view> rows_;
};

/// Numbers the rows of one or more columns, whose types stay the same from call to call.
class DistinctRows {
 public:
  static constexpr uint32_t none = Slots::empty;

  explicit DistinctRows(Sameness sameness = Sameness::equal) : speller_(sameness) {}

  size_t size() const { return spellings_.size(); }
  size_t byte_size() const { return spellings_.byte_size(); }

  /// The number of each row, valid until the next call.
  Result<std::span<const uint32_t>> number(std::span<const Column> columns);
  /// The same without adding: a row that is not here gets `none`.
  Result<std::span<const uint32_t>> find(std::span<const Column> columns);

 private:
  RowSpeller speller_;
  BytesDictionary spellings_{false};
  Buffer numbers_;
};

/// An array of plain values, such as one for each key, charged to the memory budget.
template <class T>
class PlainArray {
 public:
  size_t size() const { return bytes_.size() / sizeof(T); }
  T* begin() { return bytes_.as<T>(); }
  T* end() { return begin() + size(); }
  T& operator[](size_t index) { return bytes_.as<T>()[index]; }
  const T& operator[](size_t index) const { return bytes_.as<T>()[index]; }

  Status add(const T& value) { return grow_to(size() + 1, value); }
  /// Adds copies of `value` until there are `count` in all.
  Status grow_to(size_t count, const T& value = {}) {
    const size_t held = size();
    if (count <= held) return {};
    LAKEKIT_CHECK(bytes_.resize(uint64_t{count} * sizeof(T)));
    std::uninitialized_fill(begin() + held, end(), value);
    return {};
  }
  void clear() { bytes_.truncate(0); }

 private:
  Buffer bytes_;
};

}  // namespace lakekit::detail
