// Comparisons, IN and LIKE.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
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

LAKEKIT_INLINE Result<Column> compare_with(const Column& column, Op op, const Value& literal) {
  LAKEKIT_TRY(Column answers, zeros_like(column, TypeId::boolean));
  if (column.null_count == column.length || compare_vectors(column, op, literal, answers.values.data())) return answers;
  if (fits_int64(column.type.layout())) {
    LAKEKIT_TRY(const Buffer wide, as_int64(column));
    simd::compare(wide.as<int64_t>(), column.length, static_cast<simd::Comparison>(op), literal.integer(),
                  answers.values.data());
  } else if (column.type.layout() == Layout::bytes) {
    const std::string_view wanted = literal.bytes();
    const Acceptance accepts(op);
    const bool ordered = op > Op::not_equal;
    fill_answers(answers, [&](size_t row) {
      const std::string_view bytes = column.bytes_at(row);
      return accepts(ordered || bytes.size() == wanted.size() ? bytes.compare(wanted) : 1);
    });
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

inline Status find_integers(const Column& column, const Column& set, Column& answers) {
  LAKEKIT_TRY(const Buffer wide, as_int64(column));
  LAKEKIT_TRY(const Buffer members, as_int64(set));
  fill_answers(answers, [&](size_t row) {
    const int64_t wanted = wide.as<int64_t>()[row];
    const int64_t* first = members.as<int64_t>();
    for (size_t count = set.length; count > 1; count -= count / 2) first += first[count / 2] <= wanted ? count / 2 : 0;
    return *first == wanted;
  });
  return {};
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
    fill_answers(answers, [&](size_t row) {
      const size_t found = column.is_null(row) ? set.length : lower_bound_in(set, column, row);
      return found < set.length && compare_rows(set, found, column, row) == 0;
    });
  }
  return answers;
}

LAKEKIT_INLINE size_t character_size(std::string_view text, size_t at) {
  size_t end = at + 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return end - at;
}

/// The first place from `at` where a part of a pattern that begins with `first` might match.
inline size_t next_start(std::string_view text, size_t at, char first) {
  return first == '%' || first == '_' || first == '\\' ? at : std::min(text.find(first, at), text.size());
}

LAKEKIT_INLINE bool matches_like(std::string_view text, std::string_view pattern) {
  constexpr size_t none = std::string_view::npos;
  size_t at = 0;
  size_t next = 0;
  // Only the latest `%` ever needs to take more text.
  size_t retry_at = 0;
  size_t retry_next = none;
  while (at < text.size()) {
    const bool more = next < pattern.size();
    const bool escaped = next + 1 < pattern.size() && pattern[next] == '\\';
    if (more && pattern[next] == '%') {
      if (++next == pattern.size()) return true;
      retry_next = next;
      at = retry_at = next_start(text, at, pattern[next]);
    } else if (more && pattern[next] == '_') {
      at += character_size(text, at);
      ++next;
    } else if (more && pattern[next + escaped] == text[at]) {
      ++at;
      next += 1 + escaped;
    } else if (retry_next != none) {
      at = retry_at = next_start(text, retry_at + character_size(text, retry_at), pattern[retry_next]);
      next = retry_next;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == none;
}

}  // namespace lakekit::detail::expr
