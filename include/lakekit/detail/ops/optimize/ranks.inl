// Turning the values of a column into evenly spread numbers.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/optimize/ranks.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::optimizing {

inline constexpr uint64_t top_bit = uint64_t{1} << 63;

inline bool ranked_as_word(const Type& type) {
  return type.layout() == Layout::bits || (is_numeric_layout(type.layout()) && type.layout() != Layout::int128);
}

/// An unsigned number in the same order as the value.
template <class T>
uint64_t ordered_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (is_not_a_number(value)) return UINT64_MAX;
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(value) + 0.0);  // the sum makes -0.0 positive
    return bits & top_bit ? ~bits : bits | top_bit;
  } else {
    return static_cast<uint64_t>(value) ^ (std::is_signed_v<T> ? top_bit : 0);
  }
}

inline void ordered_words(const Column& column, uint64_t* out) {
  if (column.type.layout() == Layout::bits) {
    for (size_t row = 0; row < column.length; ++row) out[row] = get_bit(column.values.data(), row);
    return;
  }
  visit_numeric(column.type.layout(), [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::transform(column.values.as<T>(), column.values.as<T>() + column.length, out, ordered_word<T>);
    }
  });
}

/// Bytes in the same order as the value. A wide decimal's are put in `room`.
inline std::string_view ordered_bytes(const Column& column, size_t row, char (&room)[sizeof(Int128)]) {
  if (column.type.layout() != Layout::int128) return column.bytes_at(row).substr(0, ranked_bytes);
  const Int128 value = column.values.as<Int128>()[row];
  store(room, byte_swap64(ordered_word(value.high)));
  store(room + 8, byte_swap64(value.low));
  return {room, sizeof room};
}

/// A step ends where the next value would fall in another rank, and takes the rank of its middle: a common value then
/// stands apart from its neighbours on both sides.
template <class T>
std::vector<T> Ranks::choose_steps(std::vector<T>& sorted, size_t nulls, unsigned bits) {
  std::sort(sorted.begin(), sorted.end());
  const uint64_t total = sorted.size() + nulls;
  const auto rank_at = [&](size_t index) { return static_cast<uint32_t>((uint64_t{nulls + index} << bits) / total); };
  null_rank_ = rank_at(0) / 2;
  std::vector<T> steps;
  size_t start = 0;
  for (size_t index = 1; index <= sorted.size(); ++index) {
    const bool last = index == sorted.size();
    if (!last && (sorted[index] == sorted[index - 1] || rank_at(index) == rank_at(start))) continue;
    step_ranks_.push_back(rank_at((start + index - 1) / 2));
    if (!last) steps.push_back(sorted[index]);
    start = index;
  }
  if (sorted.empty()) step_ranks_.push_back((uint32_t{1} << bits) - 1);
  return steps;
}

LAKEKIT_INLINE Result<Ranks> Ranks::from_sample(const Column& sample, unsigned bits) {
  Ranks ranks;
  if (ranked_as_word(sample.type)) {
    std::vector<uint64_t> words(sample.length);
    ordered_words(sample, words.data());
    size_t kept = 0;
    for (size_t row = 0; row < sample.length; ++row) {
      if (!sample.is_null(row)) words[kept++] = words[row];
    }
    words.resize(kept);
    ranks.word_steps_ = Steps(ranks.choose_steps(words, sample.null_count, bits));
    return ranks;
  }
  std::vector<std::string> values;
  char room[sizeof(Int128)];
  for (size_t row = 0; row < sample.length; ++row) {
    if (!sample.is_null(row)) values.emplace_back(ordered_bytes(sample, row, room));
  }
  ranks.byte_steps_ = ranks.choose_steps(values, sample.null_count, bits);
  return ranks;
}

inline Status Ranks::find_steps(const Column& column, uint32_t* out) {
  if (ranked_as_word(column.type)) {
    LAKEKIT_CHECK(words_.reset(uint64_t{column.length} * sizeof(uint64_t)));
    ordered_words(column, words_.as<uint64_t>());
    word_steps_.count_at_most({words_.as<uint64_t>(), column.length}, out);
    return {};
  }
  if (column.dictionary && (column.dictionary == dictionary_ || column.dictionary->length <= 8 * column.length)) {
    if (column.dictionary != dictionary_) {
      LAKEKIT_CHECK(dictionary_steps_.reset(uint64_t{column.dictionary->length} * sizeof(uint32_t)));
      LAKEKIT_CHECK(find_steps(*column.dictionary, dictionary_steps_.as<uint32_t>()));
      dictionary_ = column.dictionary;
    }
    const uint32_t* indices = column.values.as<uint32_t>();
    for (size_t row = 0; row < column.length; ++row) out[row] = dictionary_steps_.as<uint32_t>()[indices[row]];
    return {};
  }
  char room[sizeof(Int128)];
  for (size_t row = 0; row < column.length; ++row) {
    const std::string_view value = column.is_null(row) ? "" : ordered_bytes(column, row, room);
    out[row] =
        static_cast<uint32_t>(std::upper_bound(byte_steps_.begin(), byte_steps_.end(), value) - byte_steps_.begin());
  }
  return {};
}

LAKEKIT_INLINE Status Ranks::rank(const Column& column, uint32_t* out) {
  if (column.null_count == column.length) {
    std::fill_n(out, column.length, null_rank_);
    return {};
  }
  LAKEKIT_CHECK(find_steps(column, out));
  for (uint32_t& step : std::span(out, column.length)) step = step_ranks_[step];
  for (size_t row = 0; column.null_count > 0 && row < column.length; ++row) {
    if (column.is_null(row)) out[row] = null_rank_;
  }
  return {};
}

}  // namespace lakekit::detail::optimizing
