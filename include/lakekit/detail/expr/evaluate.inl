// The evaluator: a column at a time, and once for each dictionary.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/evaluate.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"

namespace lakekit::detail::expr {

/// True for a test of one subject against constants, which is null just where the subject is.
inline bool tests_constants(const Node& node) {
  return node.op == Op::in || ((is_comparison(node.op) || node.op == Op::like) && node[1].is_literal());
}

inline Result<Column> test_constants(const Node& test, const Column& subject) {
  if (test.op == Op::in) return is_in(subject, test.set);
  if (test.op != Op::like) return compare_with(subject, test.op, test[1].value);
  return like_pattern(subject, test[1].value.bytes());
}

/// NOT, or IS NULL.
inline Result<Column> invert(Op op, const Column& operand) {
  LAKEKIT_TRY(Column answers,
              zeros_like(op == Op::negation ? operand : Column{.length = operand.length}, TypeId::boolean));
  for (size_t word = 0; word * 64 < operand.length; ++word) {
    answers.values.as<uint64_t>()[word] =
        op == Op::negation ? truth_word(operand, word).no : valid_word(answers, word) & ~valid_word(operand, word);
  }
  return answers;
}

LAKEKIT_INLINE Result<Column> apply(const Node& node, std::span<const Column> operands) {
  const Column& first = operands[0];
  if (is_arithmetic(node.op)) return calculate(first, node.op, operands[1], node.type);
  switch (node.op) {
    case Op::negation:
    case Op::is_null:
      return invert(node.op, first);
    case Op::in:
      return is_in(first, node.set);
    case Op::like:
      return like_rows(first, operands[1]);
    case Op::field:
      return field_of(first, node.index);
    case Op::cast:
    case Op::try_cast:
      return cast(first, node.type, node.op == Op::cast ? CastMode::sql : CastMode::or_null);
    case Op::call:
      return call_on_rows(*node.function, operands, node.type, first.length);
    default:
      return compare_columns(first, node.op, operands[1]);
  }
}

LAKEKIT_INLINE Result<Column> Evaluator::evaluate(const Node& node, const uint8_t* wanted) {
  Result<Column> values = compute(node, wanted);
  if (values || !node.source || std::exchange(failure_placed_, true)) return values;
  return values.error().at("in ", quote(to_sql(*node.source)));
}

LAKEKIT_INLINE Result<Column> Evaluator::compute(const Node& node, const uint8_t* wanted) {
  if (node.is_literal()) return repeat(node.value, batch_.rows);
  if (node.op == Op::column) return batch_.columns[node.index];
  if (node.op == Op::conjunction || node.op == Op::disjunction) return evaluate_chain(node, wanted);
  if (node.op == Op::choice) return evaluate_choice(node, wanted);
  if (tests_constants(node)) {
    LAKEKIT_TRY(const Column subject, evaluate(node[0], wanted));
    return subject.dictionary ? test_dictionary(node, subject) : test_constants(node, subject);
  }
  std::vector<Column> operands;
  for (const NodePtr& operand : node.operands) {
    LAKEKIT_TRY(Column values, evaluate(*operand, wanted));
    // A null never fails, so hiding the unwanted rows spares every kernel a mask.
    LAKEKIT_TRY(values, null_unless(std::move(values), node.can_fail ? wanted : nullptr));
    operands.push_back(std::move(values));
  }
  return expr::apply(node, operands);
}

LAKEKIT_INLINE Result<Buffer> Evaluator::copy_of(const uint8_t* wanted) const {
  LAKEKIT_TRY(Buffer bits, make_bitmap(batch_.rows, true));
  for (size_t word = 0; wanted && word * 64 < batch_.rows; ++word) {
    bits.as<uint64_t>()[word] = bitmap_word(wanted, batch_.rows, word);
  }
  return bits;
}

/// A row is open until an operand decides it, by being false for AND or true for OR.
LAKEKIT_INLINE Result<Column> Evaluator::evaluate_chain(const Node& node, const uint8_t* wanted) {
  const bool any = node.op == Op::disjunction;
  const size_t words = (batch_.rows + 63) / 64;
  LAKEKIT_TRY(Buffer open_bits, copy_of(wanted));
  LAKEKIT_TRY(Buffer known_bits, make_bitmap(batch_.rows, true));
  uint64_t* const open = open_bits.as<uint64_t>();
  uint64_t* const known = known_bits.as<uint64_t>();
  for (const NodePtr& operand : node.operands) {
    LAKEKIT_TRY(const Column answers, evaluate(*operand, open_bits.data()));
    uint64_t still_open = 0;
    for (size_t word = 0; word < words; ++word) {
      const TruthWord truth = truth_word(answers, word);
      known[word] &= truth.yes | truth.no;
      still_open |= open[word] &= ~(any ? truth.yes : truth.no);
    }
    if (still_open == 0) break;
  }
  for (size_t word = 0; word < words; ++word) {
    known[word] |= ~open[word];
    if (any) open[word] = ~open[word];
  }
  return null_unless({.type = TypeId::boolean, .length = batch_.rows, .values = open_bits}, known_bits.data());
}

LAKEKIT_INLINE Result<Column> Evaluator::evaluate_choice(const Node& node, const uint8_t* wanted) {
  const size_t rows = batch_.rows;
  LAKEKIT_TRY(Buffer open, copy_of(wanted));
  std::vector<Column> results;
  std::vector<uint32_t> chosen(rows, static_cast<uint32_t>(node.operands.size() / 2));
  for (size_t test = 0; test + 1 < node.operands.size(); test += 2) {
    LAKEKIT_TRY(const Column answers, evaluate(node[test], open.data()));
    LAKEKIT_TRY(Buffer taken, copy_of(open.data()));
    for (size_t word = 0; word * 64 < rows; ++word) {
      open.as<uint64_t>()[word] ^= taken.as<uint64_t>()[word] &= truth_word(answers, word).yes;
    }
    for_each_set_bit(taken.data(), rows, [&](size_t row) { chosen[row] = static_cast<uint32_t>(test / 2); });
    LAKEKIT_TRY(results.emplace_back(), evaluate(node[test + 1], taken.data()));
  }
  LAKEKIT_TRY(results.emplace_back(), evaluate(*node.operands.back(), open.data()));

  ColumnBuilder out(node.type);
  for (size_t start = 0, end = 0; start < rows; start = end) {
    while (end < rows && chosen[end] == chosen[start]) ++end;
    out.append_rows(results[chosen[start]], start, end - start);
  }
  return out.finish();
}

inline Status remember(const Node& test, const std::shared_ptr<const Column>& dictionary,
                       BoundExpr::DictionaryAnswers& memory) {
  LAKEKIT_TRY(const Column answers, test_constants(test, *dictionary));
  memory = {.test = &test, .dictionary = dictionary, .answers = answers.values};
  for_each_set_bit(answers.values.data(), answers.length, [&](size_t entry) {
    if (memory.matches++ == 0) memory.first_match = static_cast<uint32_t>(entry);
    memory.last_match = static_cast<uint32_t>(entry);
  });
  return {};
}

LAKEKIT_INLINE Result<Column> Evaluator::test_dictionary(const Node& test, const Column& subject) {
  auto memory = std::find_if(remembered_.begin(), remembered_.end(), [&](auto& old) { return old.test == &test; });
  if (memory == remembered_.end()) memory = remembered_.emplace(memory);
  if (memory->dictionary != subject.dictionary) LAKEKIT_CHECK(remember(test, subject.dictionary, *memory));

  LAKEKIT_TRY(Column answers, zeros_like(subject, TypeId::boolean));
  if (memory->matches == 0) return answers;
  const uint32_t* const indices = subject.values.as<uint32_t>();
  const uint32_t span = memory->last_match - memory->first_match;
  if (span + 1 == memory->matches) {
    simd::kernels().in_range32(indices, subject.length, memory->first_match, span, answers.values.data());
  } else {
    const uint8_t* const matching = memory->answers.data();
    fill_answers(answers, [=](size_t row) { return get_bit(matching, indices[row]); });
  }
  return answers;
}

LAKEKIT_INLINE Result<Column> evaluate(const Node& node, const Batch& batch) {
  std::vector<BoundExpr::DictionaryAnswers> remembered;
  return Evaluator(batch, remembered).evaluate(node, nullptr);
}

LAKEKIT_INLINE void collect_columns(const Node& node, std::vector<size_t>& columns) {
  if (node.op == Op::column) columns.push_back(node.index);
  for (const NodePtr& operand : node.operands) collect_columns(*operand, columns);
}

}  // namespace lakekit::detail::expr
