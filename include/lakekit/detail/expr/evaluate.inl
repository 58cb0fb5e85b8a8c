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
#include "lakekit/detail/expr/syntax/walk.hpp"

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

inline bool is_chain(const Node& node) {
  return node.op == Op::conjunction || node.op == Op::disjunction;
}

/// A node whose operands are being evaluated. Steps wait on the heap, so a deep expression needs no deep stack.
struct Evaluator::Step {
  const Node* node = nullptr;
  const uint8_t* wanted = nullptr;  // of the next operand
  size_t next = 0;
  size_t end = 0;  // of the operands that are needed
  std::vector<Column> operands = {};
  Buffer open = {};   // of AND, OR and CASE: the rows that no operand has decided
  Buffer known = {};  // of AND and OR: the rows for which no operand was null
  Buffer taken = {};  // of CASE: the rows that the latest test chose
  std::vector<uint32_t> chosen = {};
};

LAKEKIT_INLINE Result<Column> Evaluator::evaluate(const Node& node, const uint8_t* wanted) {
  std::vector<Step> steps;
  steps.reserve(node.depth);
  Result<Column> values = run(node, wanted, steps);
  for (; !values && !steps.empty(); steps.pop_back()) {
    if (const NodePtr& source = steps.back().node->source) return values.error().at("in ", quote(to_sql(*source)));
  }
  return values;
}

/// A failure leaves the steps that led to it.
LAKEKIT_INLINE Result<Column> Evaluator::run(const Node& root, const uint8_t* wanted, std::vector<Step>& steps) {
  for (const Node* node = &root;; node = &(*steps.back().node)[steps.back().next]) {
    LAKEKIT_TRY(Step begun, begin(*node, steps.empty() ? wanted : steps.back().wanted));
    steps.push_back(std::move(begun));
    while (steps.back().next == steps.back().end) {
      LAKEKIT_TRY(Column values, finish(steps.back()));
      steps.pop_back();
      if (steps.empty()) return values;
      LAKEKIT_CHECK(take(steps.back(), std::move(values)));
      ++steps.back().next;
    }
  }
}

LAKEKIT_INLINE Result<Buffer> Evaluator::copy_of(const uint8_t* wanted) const {
  LAKEKIT_TRY(Buffer bits, make_bitmap(batch_.rows, true));
  for (size_t word = 0; wanted && word * 64 < batch_.rows; ++word) {
    bits.as<uint64_t>()[word] = bitmap_word(wanted, batch_.rows, word);
  }
  return bits;
}

LAKEKIT_INLINE Result<Evaluator::Step> Evaluator::begin(const Node& node, const uint8_t* wanted) const {
  Step step{.node = &node, .wanted = wanted, .end = tests_constants(node) ? 1 : node.operands.size()};
  if (!is_chain(node) && node.op != Op::choice) return step;
  LAKEKIT_TRY(step.open, copy_of(wanted));
  step.wanted = step.open.data();
  if (is_chain(node)) {
    LAKEKIT_TRY(step.known, copy_of(nullptr));
  } else {
    step.chosen.assign(batch_.rows, static_cast<uint32_t>(node.operands.size() / 2));
  }
  return step;
}

LAKEKIT_INLINE Status Evaluator::take(Step& step, Column operand) const {
  const Node& node = *step.node;
  if (node.op == Op::choice) return take_branch(step, std::move(operand));
  if (!is_chain(node)) {
    // A null never fails, so hiding the unwanted rows spares every kernel a mask.
    const uint8_t* shown = node.can_fail && !tests_constants(node) ? step.wanted : nullptr;
    LAKEKIT_TRY(step.operands.emplace_back(), null_unless(std::move(operand), shown));
    return {};
  }
  // A row is open until an operand decides it, by being false for AND or true for OR.
  const bool any = node.op == Op::disjunction;
  const size_t words = (batch_.rows + 63) / 64;
  uint64_t* const open = step.open.as<uint64_t>();
  uint64_t* const known = step.known.as<uint64_t>();
  uint64_t still_open = 0;
  for (size_t word = 0; word < words; ++word) {
    const TruthWord truth = truth_word(operand, word);
    known[word] &= truth.yes | truth.no;
    still_open |= open[word] &= ~(any ? truth.yes : truth.no);
  }
  if (still_open == 0) step.end = step.next + 1;
  return {};
}

LAKEKIT_INLINE Status Evaluator::take_branch(Step& choice, Column operand) const {
  if (const bool is_result = choice.next % 2 == 1 || choice.next + 1 == choice.end; is_result) {
    choice.operands.push_back(std::move(operand));
    choice.wanted = choice.open.data();
    return {};
  }
  LAKEKIT_TRY(choice.taken, copy_of(choice.open.data()));
  for (size_t word = 0; word * 64 < batch_.rows; ++word) {
    choice.open.as<uint64_t>()[word] ^= choice.taken.as<uint64_t>()[word] &= truth_word(operand, word).yes;
  }
  const auto branch = static_cast<uint32_t>(choice.next / 2);
  for_each_set_bit(choice.taken.data(), batch_.rows, [&](size_t row) { choice.chosen[row] = branch; });
  choice.wanted = choice.taken.data();
  return {};
}

inline Result<Column> chain_answers(Op op, size_t rows, Buffer open_bits, Buffer known_bits) {
  uint64_t* const open = open_bits.as<uint64_t>();
  uint64_t* const known = known_bits.as<uint64_t>();
  for (size_t word = 0; word * 64 < rows; ++word) {
    known[word] |= ~open[word];
    if (op == Op::disjunction) open[word] = ~open[word];
  }
  return null_unless({.type = TypeId::boolean, .length = rows, .values = std::move(open_bits)}, known_bits.data());
}

inline Result<Column> chosen_rows(const Type& type, std::span<const Column> results, std::span<const uint32_t> chosen) {
  ColumnBuilder out(type);
  for (size_t start = 0, end = 0; start < chosen.size(); start = end) {
    while (end < chosen.size() && chosen[end] == chosen[start]) ++end;
    out.append_rows(results[chosen[start]], start, end - start);
  }
  return out.finish();
}

LAKEKIT_INLINE Result<Column> Evaluator::finish(Step& step) {
  const Node& node = *step.node;
  if (node.is_literal()) return repeat(node.value, batch_.rows);
  if (node.op == Op::column) return batch_.columns[node.index];
  if (is_chain(node)) return chain_answers(node.op, batch_.rows, std::move(step.open), std::move(step.known));
  if (node.op == Op::choice) return chosen_rows(node.type, step.operands, step.chosen);
  if (!tests_constants(node)) return expr::apply(node, step.operands);
  const Column& subject = step.operands[0];
  return subject.dictionary ? test_dictionary(node, subject) : test_constants(node, subject);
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
  const auto is_before = [](const auto& old, const Node* sought) { return std::less<>()(old.test, sought); };
  auto memory = std::lower_bound(remembered_.begin(), remembered_.end(), &test, is_before);
  if (memory == remembered_.end() || memory->test != &test) memory = remembered_.insert(memory, {.test = &test});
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
  for (const NodePtr* part : descendants(node)) {
    if ((*part)->op == Op::column) columns.push_back((*part)->index);
  }
}

}  // namespace lakekit::detail::expr
