// Telling which group each row is in.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/summarize/group_numbers.hpp"

namespace lakekit::detail::summary {

/// Just the values that `key` has. Their count is `UINT32_MAX` if they are too many, or are no digits.
LAKEKIT_INLINE Result<GroupNumbers::Digit> GroupNumbers::digit_of(const Column& key, Buffer& integers) {
  if (key.null_count == key.length) return Digit{};
  if (key.dictionary) return Digit{.dictionary = key.dictionary, .count = key.dictionary->length};
  if (!fits_int64(key.type.layout())) return Digit{.count = UINT32_MAX};
  LAKEKIT_TRY(integers, as_int64(key));
  const int64_t* const values = integers.as<int64_t>();
  simd::MinMax<int64_t> range = {INT64_MAX, INT64_MIN};
  if (key.null_count == 0) {
    range = simd::min_max(values, key.length);
  } else {
    for_each_set_bit(key.validity.data(), key.length, [&](size_t row) {
      range = {std::min(range.min, values[row]), std::max(range.max, values[row])};
    });
  }
  const auto low = static_cast<uint64_t>(range.min);
  return Digit{.low = low, .count = std::min<uint64_t>(static_cast<uint64_t>(range.max) - low, UINT32_MAX - 1) + 1};
}

/// False if the keys have too many combinations. What is remembered stays for as long as the digits do.
LAKEKIT_INLINE Result<bool> GroupNumbers::choose_digits(std::span<const Column> keys) {
  // Clearing the array must not cost more than hashing the rows would.
  const uint64_t most = std::min(memory_share(1 << 20, 32) / sizeof(uint32_t), 64 * keys[0].length);
  std::vector<Digit> needed;
  integers_.assign(keys.size(), {});
  bool covered = !digits_.empty();
  for (size_t key = 0; key < keys.size(); ++key) {
    LAKEKIT_TRY(const Digit digit, digit_of(keys[key], integers_[key]));
    needed.push_back(digit);
    if (!covered || digit.count == 0) continue;
    const Digit& held = digits_[key];
    covered = digit.dictionary == held.dictionary && digit.count <= held.count &&
              digit.low - held.low <= held.count - digit.count;
  }
  if (covered) return true;
  uint64_t places = 1;
  for (Digit& digit : needed) {
    const uint64_t margin = digit.dictionary ? 0 : digit.count / 8;  // the next batch's range is seldom quite the same
    digit.low -= margin;
    digit.count += 2 * margin;
    places *= digit.count + 1;
    if (places > most) return false;
  }
  digits_ = std::move(needed);
  remembered_.clear();
  LAKEKIT_CHECK(remembered_.grow_to(static_cast<size_t>(places), DistinctRows::none));
  return true;
}

LAKEKIT_INLINE Status GroupNumbers::find_places(std::span<const Column> keys) {
  const size_t rows = keys[0].length;
  LAKEKIT_CHECK(places_.reset(uint64_t{rows} * sizeof(uint32_t)));
  uint32_t* const places = places_.as<uint32_t>();
  std::fill_n(places, rows, 0);
  for (size_t key = 0; key < keys.size(); ++key) {
    const Column& column = keys[key];
    const auto low = static_cast<uint32_t>(digits_[key].low);
    const auto of_null = static_cast<uint32_t>(digits_[key].count);
    const auto add_digits = [&](const auto* values) {
      const auto digit = [values, low](size_t row) { return static_cast<uint32_t>(values[row]) - low; };
      if (column.null_count == 0) {
        for (size_t row = 0; row < rows; ++row) places[row] = places[row] * (of_null + 1) + digit(row);
        return;
      }
      for (size_t row = 0; row < rows; ++row) {
        const bool is_null = column.null_count == rows || column.is_null(row);
        places[row] = places[row] * (of_null + 1) + (is_null ? of_null : digit(row));
      }
    };
    column.dictionary ? add_digits(column.values.as<int32_t>()) : add_digits(integers_[key].as<int64_t>());
  }
  integers_.clear();
  return {};
}

LAKEKIT_INLINE Result<std::span<const uint32_t>> GroupNumbers::hash(std::span<const Column> keys, bool adds) {
  return adds ? groups_.number(keys) : groups_.find(keys);
}

LAKEKIT_INLINE Result<std::span<const uint32_t>> GroupNumbers::number(std::span<const Column> keys, bool adds) {
  LAKEKIT_TRY(const bool has_places, choose_digits(keys));
  if (!has_places) return hash(keys, adds);
  LAKEKIT_CHECK(find_places(keys));
  LAKEKIT_CHECK(numbers_.reset(places_.size()));
  const std::span numbers(numbers_.as<uint32_t>(), keys[0].length);
  const uint32_t* const places = places_.as<uint32_t>();
  uint32_t* const remembered = remembered_.begin();
  uint32_t any_bits = 0;
  for (size_t row = 0; row < numbers.size(); ++row) any_bits |= numbers[row] = remembered[places[row]];
  if (any_bits != DistinctRows::none) return std::span<const uint32_t>(numbers);

  constexpr uint32_t asked = DistinctRows::none - 1;
  std::vector<uint32_t> unknown;
  for (uint32_t row = 0; row < numbers.size(); ++row) {
    if (remembered[places[row]] != DistinctRows::none) continue;
    remembered[places[row]] = asked;
    unknown.push_back(row);
  }
  std::vector<Column> new_keys;
  for (const Column& key : keys) {
    LAKEKIT_TRY(new_keys.emplace_back(), take(key, unknown));
  }
  LAKEKIT_TRY(const auto found, hash(new_keys, adds));
  for (size_t at = 0; at < unknown.size(); ++at) remembered[places[unknown[at]]] = found[at];
  for (size_t row = 0; row < numbers.size(); ++row) numbers[row] = remembered[places[row]];
  return std::span<const uint32_t>(numbers);
}

}  // namespace lakekit::detail::summary
