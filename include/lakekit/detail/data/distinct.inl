// The table of distinct keys.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE Status Slots::reset(size_t entries) {
  // Small tables grow faster and stay sparser, since they cost little memory.
  const bool small = entries < 4096;
  room_ = std::bit_ceil(std::max<size_t>(entries * (small ? 4 : 2), 64));
  const size_t count = room_ * (small ? 4 : 2);
  shift_ = 64 - static_cast<unsigned>(std::countr_zero(count));
  LAKEKIT_CHECK(table_.reset(uint64_t{count} * sizeof(uint32_t)));
  std::memset(table_.data(), 0xff, table_.size());
  return {};
}

LAKEKIT_INLINE void Slots::insert(uint64_t hash, uint32_t index) {
  auto slot = static_cast<size_t>(hash >> shift_);
  while (data()[slot] != empty) slot = (slot + 1) & mask();
  data()[slot] = index;
}

LAKEKIT_INLINE void BytesDictionary::clear() {
  plain_.truncate(0);
  entries_.truncate(0);
  slots_.clear();
}

inline BytesDictionary::Entry BytesDictionary::entry_for(std::string_view value) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(value.data());
  const size_t size = value.size();
  Entry entry{.size = static_cast<uint32_t>(size)};
  if (size >= 8) {
    entry.head = size > 16 ? xxh3(as_bytes(value)) : load<uint64_t>(bytes);
    entry.tail = load<uint64_t>(bytes + size - 8);
  } else if (size >= 4) {
    entry.head = load<uint32_t>(bytes);
    entry.tail = load<uint32_t>(bytes + size - 4);
  } else if (size > 0) {
    entry.head = bytes[0] | uint32_t{bytes[size / 2]} << 8 | uint32_t{bytes[size - 1]} << 16;
  }
  return entry;
}

inline uint64_t BytesDictionary::hash(const Entry& entry) {
  const uint64_t mixed = entry.head * golden_multiplier + entry.tail + entry.size;
  return (mixed ^ (mixed >> 32)) * golden_multiplier;
}

inline Result<uint32_t> BytesDictionary::insert(std::string_view value, Entry entry) {
  const auto index = static_cast<uint32_t>(size());
  if (uint64_t{plain_.size()} + value.size() > UINT32_MAX - sizeof entry.size) {
    return fail(Errc::out_of_memory, "the distinct keys take more than 4 GiB");
  }
  if (with_lengths_) LAKEKIT_CHECK(plain_.append({reinterpret_cast<const uint8_t*>(&entry.size), sizeof entry.size}));
  entry.offset = static_cast<uint32_t>(plain_.size());
  LAKEKIT_CHECK(plain_.append(as_bytes(value)));
  LAKEKIT_CHECK(entries_.append({reinterpret_cast<const uint8_t*>(&entry), sizeof entry}));
  uint32_t unplaced = index;
  if (index >= slots_.room()) {
    LAKEKIT_CHECK(slots_.reset(index));
    unplaced = 0;
  }
  for (; unplaced <= index; ++unplaced) slots_.insert(hash(entries_.as<Entry>()[unplaced]), unplaced);
  return index;
}

LAKEKIT_DETAIL_ALWAYS_INLINE inline uint32_t BytesDictionary::probe(std::string_view value, const Entry& wanted) const {
  for (auto slot = static_cast<size_t>(hash(wanted) >> slots_.shift());; slot = (slot + 1) & slots_.mask()) {
    const uint32_t index = slots_.data()[slot];
    if (index == Slots::empty) return index;
    const Entry& found = entries_.as<Entry>()[index];
    const bool alike = ((found.head ^ wanted.head) | (found.tail ^ wanted.tail) | (found.size ^ wanted.size)) == 0;
    if (alike && (wanted.size <= 16 || (*this)[index] == value)) return index;
  }
}

LAKEKIT_INLINE Status BytesDictionary::look_up(std::span<const std::string_view> values, uint32_t* out) {
  if (slots_.room() == 0) LAKEKIT_CHECK(slots_.reset(0));
  for (const std::string_view value : values) {
    const Entry wanted = entry_for(value);
    uint32_t index = probe(value, wanted);
    if (index == Slots::empty) {
      LAKEKIT_TRY(index, insert(value, wanted));
    }
    *out++ = index;
  }
  return {};
}

LAKEKIT_INLINE uint32_t BytesDictionary::find(std::string_view value) const {
  return size() == 0 ? Slots::empty : probe(value, entry_for(value));
}

/// Null if there is no memory.
inline uint8_t* RowSpeller::extend(size_t size) {
  if (size > bytes_.size() - used_) {
    if (status_) status_ = bytes_.resize(uint64_t{used_} + size + 1024);
    if (!status_) return nullptr;
  }
  return bytes_.data() + std::exchange(used_, used_ + size);
}

/// The first byte is the length plus one; or 255, and the length follows.
inline void RowSpeller::add_bytes(std::string_view bytes) {
  const bool is_long = bytes.size() >= 254;
  const size_t header = is_long ? 5 : 1;
  uint8_t* const out = extend(header + bytes.size());
  if (!out) return;
  const bool is_null = bytes.empty() && sameness_ == Sameness::partition;
  *out = static_cast<uint8_t>(is_long ? 255 : bytes.size() + !is_null);
  if (is_long) store(out + 1, static_cast<uint32_t>(bytes.size()));
  std::copy_n(as_bytes(bytes).data(), bytes.size(), out + header);
}

inline void RowSpeller::add_real(const Column& column, size_t row) {
  const double number = real_at(column, row);
  const double usual = is_not_a_number(number) ? std::numeric_limits<double>::quiet_NaN() : number == 0 ? 0 : number;
  add_bytes({reinterpret_cast<const char*>(&usual), sizeof usual});
}

/// A value starts with 0 if it is null.
inline void RowSpeller::add(const Column& column, size_t row) {
  const Layout layout = column.type.layout();
  const bool is_null = layout == Layout::none || column.is_null(row);
  if (!is_null && layout == Layout::bytes) return add_bytes(column.bytes_at(row));
  if (!is_null && sameness_ == Sameness::equal && column.type.is_float()) return add_real(column, row);
  const size_t width = is_null ? 0 : layout == Layout::list ? sizeof(uint32_t) : column.type.width();
  uint8_t* const out = extend(1 + width);
  if (!out) return;
  *out = static_cast<uint8_t>(is_null ? 0 : layout == Layout::bits ? 1 + get_bit(column.values.data(), row) : 1);
  if (is_null) return;
  if (column.type.is_nested()) {
    const auto [begin, end] = child_rows(column, row);
    if (layout == Layout::list) store(out + 1, static_cast<uint32_t>(end - begin));
    for (const Column& child : column.children) {
      for (size_t inner = begin; inner < end; ++inner) add(child, inner);
    }
  } else if (width == sizeof(uint64_t)) {  // the usual key, and a fixed size needs no call
    store(out + 1, load<uint64_t>(column.values.data() + row * width));
  } else {
    std::copy_n(column.values.data() + row * width, width, out + 1);
  }
}

LAKEKIT_INLINE Result<std::span<const std::string_view>> RowSpeller::spell(std::span<const Column> columns,
                                                                           size_t start) {
  constexpr size_t most_rows = 256;
  constexpr size_t enough_bytes = 8 << 10;
  size_t ends[most_rows + 1] = {};
  size_t count = 0;
  for (used_ = 0; count < most_rows && start + count < columns[0].length && used_ < enough_bytes;) {
    for (const Column& column : columns) add(column, start + count);
    ends[++count] = used_;
  }
  if (!status_) return status_.error();
  rows_.resize(count);
  for (size_t row = 0; row < count; ++row) rows_[row] = {bytes_.as<char>() + ends[row], ends[row + 1] - ends[row]};
  return std::span<const std::string_view>(rows_);
}

LAKEKIT_INLINE Result<std::span<const uint32_t>> DistinctRows::number(std::span<const Column> columns) {
  const size_t count = columns[0].length;
  LAKEKIT_CHECK(numbers_.reset(uint64_t{count} * sizeof(uint32_t)));
  for (size_t done = 0; done < count;) {
    LAKEKIT_TRY(const auto rows, speller_.spell(columns, done));
    LAKEKIT_CHECK(spellings_.look_up(rows, numbers_.as<uint32_t>() + done));
    done += rows.size();
  }
  return std::span<const uint32_t>(numbers_.as<uint32_t>(), count);
}

LAKEKIT_INLINE Result<std::span<const uint32_t>> DistinctRows::find(std::span<const Column> columns) {
  const size_t count = columns[0].length;
  LAKEKIT_CHECK(numbers_.reset(uint64_t{count} * sizeof(uint32_t)));
  for (size_t done = 0; done < count;) {
    LAKEKIT_TRY(const auto rows, speller_.spell(columns, done));
    for (const std::string_view row : rows) numbers_.as<uint32_t>()[done++] = spellings_.find(row);
  }
  return std::span<const uint32_t>(numbers_.as<uint32_t>(), count);
}

}  // namespace lakekit::detail
