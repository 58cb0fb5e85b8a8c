// Hash tables that number distinct values.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/parquet/write/dictionaries.hpp"

namespace lakekit::detail::pq_write {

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

LAKEKIT_INLINE Status BytesDictionary::look_up(std::span<const std::string_view> values, uint32_t* out) {
  if (slots_.room() == 0) LAKEKIT_CHECK(slots_.reset(0));
  for (const std::string_view value : values) {
    const Entry wanted = entry_for(value);
    uint32_t index = Slots::empty;
    for (auto slot = static_cast<size_t>(hash(wanted) >> slots_.shift());; slot = (slot + 1) & slots_.mask()) {
      index = slots_.data()[slot];
      if (index == Slots::empty) break;
      const Entry& found = entries_.as<Entry>()[index];
      const bool alike = ((found.head ^ wanted.head) | (found.tail ^ wanted.tail) | (found.size ^ wanted.size)) == 0;
      if (alike && (wanted.size <= 16 || (*this)[index] == value)) break;
    }
    if (index == Slots::empty) {
      LAKEKIT_TRY(index, insert(value, wanted));
    }
    *out++ = index;
  }
  return {};
}

}  // namespace lakekit::detail::pq_write
