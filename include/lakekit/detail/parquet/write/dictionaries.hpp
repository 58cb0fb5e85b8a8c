// Numbering the distinct numbers of a column in the order they first come, and keeping them in PLAIN form.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/parquet/write/values.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::pq_write {

/// True if the first `values` of a chunk repeat so seldom that they must come from more than a dictionary should hold.
/// Draws from `n` equally likely values repeat about `values * values / (2 * n)` times.
constexpr bool too_varied(size_t distinct, size_t values) {
  constexpr uint64_t most_useful_entries = 50'000;
  const uint64_t repeats = values - distinct;
  return values >= telling_values && repeats < values / 4 &&
         repeats * 2 * most_useful_entries < uint64_t{values} * values;
}

/// `out[i] = table[keys[i] - low]`, eight at a time, up to the first eight that hold an empty slot. Returns how many
/// are done.
template <class Word>
size_t translate_known(const Word* keys, size_t count, const uint32_t* table, Word low, uint32_t* out) {
  size_t done = 0;
  for (; done + 8 <= count; done += 8) {
    uint32_t found[8];
    uint32_t any_bits = 0;
    LAKEKIT_DETAIL_UNROLL(8)
    for (size_t i = 0; i < 8; ++i) any_bits |= found[i] = table[keys[done + i] - low];
    if (any_bits == Slots::empty) break;
    std::memcpy(out + done, found, sizeof found);
  }
  return done;
}

/// For 32- or 64-bit patterns.
template <class Word>
class NumberDictionary {
 public:
  size_t size() const { return keys_.size() / sizeof(Word); }
  Bytes plain() const { return keys_.bytes(); }
  /// Drops later entries. Only an emptied dictionary takes more.
  void truncate(size_t entries) {
    keys_.truncate(entries * sizeof(Word));
    slots_.clear();
    direct_.truncate(0);
  }

  /// Promises that the next `count` values, less `low` and wrapping, are at most `span`. In a narrow range each value
  /// then has a place of its own, and only its first look-up is hashed.
  Status expect(Word low, Word span, size_t count) {
    const size_t places = direct_.size() / sizeof(uint32_t);
    if (span < places && static_cast<Word>(low - direct_low_) < places - span) return {};
    direct_.truncate(0);
    if (span >= std::min<size_t>(count, 1 << 16)) return {};
    const Word margin = span / 4 + 16;  // the next page's range is seldom quite the same
    direct_low_ = low - margin;
    LAKEKIT_CHECK(direct_.reset((uint64_t{span} + 2 * margin) * sizeof(uint32_t)));
    std::memset(direct_.data(), 0xff, direct_.size());
    return {};
  }

  /// Writes the index of each value. False, part of the way, if that takes more than `max_entries`.
  Result<bool> look_up(std::span<const Word> values, size_t max_entries, uint32_t* out) {
    if (direct_.empty()) return look_up_hashed(values, max_entries, out);
    uint32_t* const direct = direct_.as<uint32_t>();
    for (size_t done = 0; done < values.size();) {
      done += translate_known(values.data() + done, values.size() - done, direct, direct_low_, out + done);
      const auto some = values.subspan(done, std::min<size_t>(values.size() - done, 16));
      LAKEKIT_TRY(const bool fits, look_up_hashed(some, max_entries, out + done));
      if (!fits) return false;
      for (const Word value : some) direct[value - direct_low_] = out[done++];
    }
    return true;
  }

 private:
  Result<bool> look_up_hashed(std::span<const Word> values, size_t max_entries, uint32_t* out) {
    for (size_t done = 0; done < values.size();) {
      if (size() >= slots_.room()) LAKEKIT_CHECK(grow());
      const size_t entries = size();
      LAKEKIT_CHECK(keys_.resize(slots_.room() * sizeof(Word)));
      done += fill(values.subspan(done), entries, out + done);
      if (size() > max_entries) return false;
    }
    return true;
  }

  static uint64_t hash(Word value) {
    // The bits that tell doubles apart may all be high ones.
    if constexpr (sizeof(Word) == 8) value ^= value >> 32;
    return value * golden_multiplier;
  }

  Status grow() {
    LAKEKIT_CHECK(slots_.reset(size()));
    for (uint32_t index = 0; index < size(); ++index) slots_.insert(hash(keys_.as<Word>()[index]), index);
    return {};
  }

  /// Goes on until the table is full, and returns the values done.
  size_t fill(std::span<const Word> values, size_t entries, uint32_t* out) {
    uint32_t* const slots = slots_.data();
    Word* const keys = keys_.as<Word>();
    const size_t mask = slots_.mask();
    const unsigned shift = slots_.shift();
    size_t end = values.size();
    for (size_t i = 0; i < end; ++i) {
      const Word value = values[i];
      auto slot = static_cast<size_t>(hash(value) >> shift);
      uint32_t index = slots[slot];
      while (LAKEKIT_DETAIL_UNLIKELY(index == Slots::empty || keys[index] != value)) {
        if (index == Slots::empty) {
          index = slots[slot] = static_cast<uint32_t>(entries++);
          keys[index] = value;
          if (entries == slots_.room()) end = i + 1;
          break;
        }
        slot = (slot + 1) & mask;
        index = slots[slot];
      }
      out[i] = index;
    }
    keys_.truncate(entries * sizeof(Word));
    return end;
  }

  Buffer keys_;
  Slots slots_;
  Buffer direct_;  // the index of `direct_low_` and of each value after it, once known
  Word direct_low_ = 0;
};

}  // namespace lakekit::detail::pq_write
