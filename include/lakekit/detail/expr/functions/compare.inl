// Comparisons and IN.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"

namespace lakekit::detail::expr {

LAKEKIT_INLINE uint64_t valid_word(const Column& column, size_t word) {
  if (column.null_count != 0) return bitmap_word(column.validity.data(), column.length, word);
  const size_t left = column.length - word * 64;
  return left >= 64 ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
}

LAKEKIT_INLINE TruthWord truth_word(const Column& test, size_t word) {
  const uint64_t valid = valid_word(test, word);
  const uint64_t values = bitmap_word(test.values.data(), test.length, word);
  return {values & valid, ~values & valid};
}

/// `holds`, as a shift.
class Acceptance {
 public:
  explicit Acceptance(Op op) : mask_(holds(op, -1) + 2u * holds(op, 0) + 4u * holds(op, 1)) {}
  bool operator()(int order) const { return (mask_ >> ((order > 0) + (order >= 0))) & 1; }

 private:
  unsigned mask_;
};

/// False if no SIMD kernel takes the layout.
inline bool compare_vectors(const Column& column, Op op, const Value& literal, uint8_t* bits) {
  const auto run = [&]<class T>(T operand) {
    simd::compare(column.values.as<T>(), column.length, static_cast<simd::Comparison>(op), operand, bits);
    return true;
  };
  switch (column.type.layout()) {
    case Layout::int32:
      return run(static_cast<int32_t>(literal.integer()));
    case Layout::int64:
      return run(literal.integer());
    case Layout::uint32:
      return run(static_cast<uint32_t>(literal.integer()));
    case Layout::uint64:
      return run(static_cast<uint64_t>(literal.integer()));
    case Layout::float32:
      return run(static_cast<float>(literal.real()));
    case Layout::float64:
      return run(literal.real());
    default:
      return false;
  }
}

/// `Int128`'s own comparison branches, and on these values the branch is a guess.
inline int order_of(Int128 a, Int128 b) {
  return 2 * ((a.high > b.high) - (a.high < b.high)) + (a.low > b.low) - (a.low < b.low);
}

/// As a test of `value - low <= span`, wrapping, like the SIMD kernels.
inline void compare_wide(const Column& column, Op op, Int128 literal, Column& answers) {
  const bool inverted = op == Op::not_equal || op == Op::less || op == Op::greater;
  const Op test = inverted ? opposite(op) : op;
  const Int128 low = test == Op::less_equal ? Int128(INT64_MIN, 0) : literal;
  const Int128 span = (test == Op::greater_equal ? Int128(INT64_MAX, UINT64_MAX) : literal) - low;
  const Int128* const values = column.values.as<Int128>();
  fill_answers(answers, [=, minus_low = -low, span_high = static_cast<uint64_t>(span.high)](size_t row) {
    const Int128 distance = values[row] + minus_low;
    const auto high = static_cast<uint64_t>(distance.high);
    return ((high < span_high) | ((high == span_high) & (distance.low <= span.low))) != inverted;
  });
}

/// Lengths first, since most differ and a branch on them would often be guessed wrong.
inline void compare_equal_bytes(const Column& column, bool inverted, std::string_view wanted, Column& answers) {
  const auto* const offsets = column.offsets.as<uint32_t>();
  fill_answers(answers, [=](size_t row) { return offsets[row + 1] - offsets[row] == wanted.size(); });
  uint8_t* const bits = answers.values.data();
  for_each_set_bit(bits, column.length, [&](size_t row) { set_bit(bits, row, column.bytes_at(row) == wanted); });
  for (size_t word = 0; inverted && word * 64 < column.length; ++word) {
    answers.values.as<uint64_t>()[word] = truth_word(answers, word).no;
  }
}

LAKEKIT_INLINE Result<Column> compare_with(const Column& column, Op op, const Value& literal) {
  LAKEKIT_TRY(Column answers, zeros_like(column, TypeId::boolean));
  if (column.null_count == column.length || compare_vectors(column, op, literal, answers.values.data())) return answers;
  if (fits_int64(column.type.layout())) {
    LAKEKIT_TRY(const Buffer wide, as_int64(column));
    simd::compare(wide.as<int64_t>(), column.length, static_cast<simd::Comparison>(op), literal.integer(),
                  answers.values.data());
  } else if (column.type.layout() == Layout::int128) {
    compare_wide(column, op, literal.wide(), answers);
  } else if (column.type.layout() == Layout::bytes && op <= Op::not_equal && !column.dictionary) {
    compare_equal_bytes(column, op == Op::not_equal, literal.bytes(), answers);
  } else if (column.type.layout() == Layout::bytes) {
    const std::string_view wanted = literal.bytes();
    const Acceptance accepts(op);
    fill_answers(answers, [&](size_t row) { return accepts(column.bytes_at(row).compare(wanted)); });
  } else {
    LAKEKIT_TRY(const Column constant, repeat(literal, column.length));
    return compare_columns(column, op, constant);
  }
  return answers;
}

inline Result<Column> compare_null_safe(const Column& left, const Column& right) {
  LAKEKIT_TRY(const Column equal, compare_columns(left, Op::equal, right));
  LAKEKIT_TRY(Column answers, zeros_like({.length = left.length}, TypeId::boolean));
  for (size_t word = 0; word * 64 < left.length; ++word) {
    const uint64_t both_null = valid_word(answers, word) & ~valid_word(left, word) & ~valid_word(right, word);
    answers.values.as<uint64_t>()[word] = truth_word(equal, word).yes | both_null;
  }
  return answers;
}

LAKEKIT_INLINE Result<Column> compare_columns(const Column& left, Op op, const Column& right) {
  if (op == Op::null_safe_equal) return compare_null_safe(left, right);
  LAKEKIT_TRY(Column answers, zeros_like(left, TypeId::boolean));
  LAKEKIT_TRY(answers, null_unless(std::move(answers), right.null_count != 0 ? right.validity.data() : nullptr));
  const Acceptance accepts(op);
  if (fits_int64(left.type.layout())) {
    LAKEKIT_TRY(const Buffer left_wide, as_int64(left));
    LAKEKIT_TRY(const Buffer right_wide, as_int64(right));
    const int64_t* const a = left_wide.as<int64_t>();
    const int64_t* const b = right_wide.as<int64_t>();
    fill_answers(answers, [=](size_t row) { return accepts((a[row] > b[row]) - (a[row] < b[row])); });
  } else if (left.type.layout() == Layout::int128 && right.type.layout() == Layout::int128) {
    const Int128* const a = left.values.as<Int128>();
    const Int128* const b = right.values.as<Int128>();
    fill_answers(answers, [=](size_t row) { return accepts(order_of(a[row], b[row])); });
  } else if (left.type.is_float()) {
    fill_answers(answers, [&](size_t row) { return accepts(compare_reals(real_at(left, row), real_at(right, row))); });
  } else {
    fill_answers(answers,
                 [&](size_t row) { return !answers.is_null(row) && accepts(compare_rows(left, row, right, row)); });
  }
  return answers;
}

LAKEKIT_INLINE size_t lower_bound_in(const Column& set, const Column& column, size_t row) {
  size_t low = 0;
  for (size_t high = set.length; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (compare_rows(set, middle, column, row) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Answers with `search(row)`, but first rules out most rows by a bitmap of the hashes of the set's members.
template <class HashMember, class HashRow, class Search>
Status sift(size_t members, HashMember hash_member, HashRow hash_row, Search search, Column& answers) {
  constexpr size_t bits_per_member = 64;
  if (members > 4 * answers.length) {  // hashing them would cost more than it saves
    fill_answers(answers, search);
    return {};
  }
  const auto width = static_cast<int>(std::bit_width(members * bits_per_member));
  LAKEKIT_TRY(Buffer sieve, make_bitmap(size_t{1} << width, false));
  const auto slot = [shift = 64 - width](uint64_t hash) { return static_cast<size_t>(hash >> shift); };
  for (size_t member = 0; member < members; ++member) set_bit(sieve.data(), slot(hash_member(member)));
  fill_answers(answers, [=, held = sieve.data()](size_t row) { return get_bit(held, slot(hash_row(row))); });
  uint8_t* const bits = answers.values.data();
  for_each_set_bit(bits, answers.length, [&](size_t row) { set_bit(bits, row, search(row)); });
  return {};
}

inline Status find_integers(const Column& column, const Column& set, Column& answers) {
  LAKEKIT_TRY(const Buffer wide, as_int64(column));
  LAKEKIT_TRY(const Buffer members, as_int64(set));
  const auto hashes_of = [](const Buffer& numbers) {
    return [values = numbers.as<uint64_t>()](size_t row) { return values[row] * 0x9E3779B97F4A7C15; };
  };
  const auto search = [&](size_t row) {
    const int64_t wanted = wide.as<int64_t>()[row];
    const int64_t* first = members.as<int64_t>();
    for (size_t count = set.length; count > 1; count -= count / 2) first += first[count / 2] <= wanted ? count / 2 : 0;
    return *first == wanted;
  };
  return sift(set.length, hashes_of(members), hashes_of(wide), search, answers);
}

inline Status find_others(const Column& column, const Column& set, Column& answers) {
  const auto search = [&](size_t row) {
    const size_t found = column.is_null(row) ? set.length : lower_bound_in(set, column, row);
    return found < set.length && compare_rows(set, found, column, row) == 0;
  };
  if (column.type.layout() != Layout::bytes || column.null_count == column.length) {
    fill_answers(answers, search);
    return {};
  }
  // The ends of a value tell most apart, and a long one costs no more.
  const auto hashes_of = [](const Column& texts) {
    return [&texts](size_t row) {
      constexpr size_t end_size = 32;
      const Bytes bytes = as_bytes(texts.bytes_at(row));
      return bytes.size() <= 4 * end_size ? xxh3(bytes) : xxh3(bytes.last(end_size), xxh3(bytes.first(end_size)));
    };
  };
  return sift(set.length, hashes_of(set), hashes_of(column), search, answers);
}

LAKEKIT_INLINE Result<Column> is_in(const Column& column, const Column& set) {
  constexpr size_t most_passes = 16;  // a SIMD pass for each member beats a search for each row
  LAKEKIT_TRY(Column answers, zeros_like(column, TypeId::boolean));
  if (set.length <= (is_numeric_layout(column.type.layout()) ? most_passes : 1)) {
    for (size_t member = 0; member < set.length; ++member) {
      LAKEKIT_TRY(const Column equal, compare_with(column, Op::equal, set.value_at(member)));
      for (size_t word = 0; word * 64 < column.length; ++word) {
        answers.values.as<uint64_t>()[word] |= equal.values.as<uint64_t>()[word];
      }
    }
  } else if (fits_int64(column.type.layout())) {
    LAKEKIT_CHECK(find_integers(column, set, answers));
  } else {
    LAKEKIT_CHECK(find_others(column, set, answers));
  }
  return answers;
}

}  // namespace lakekit::detail::expr
