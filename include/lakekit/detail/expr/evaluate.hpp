// Evaluating a bound tree on a batch.
#pragma once

#include "lakekit/detail/expr/bound.hpp"
#include "lakekit/detail/expr/functions/node.hpp"

namespace lakekit::detail::expr {

/// The result of `node` given those of its operands. Not for literals, columns, AND, OR and CASE.
Result<Column> apply(const Node& node, std::span<const Column> operands);

class Evaluator {
 public:
  Evaluator(const Batch& batch, std::vector<BoundExpr::DictionaryAnswers>& remembered)
      : batch_(batch), remembered_(remembered) {}

  /// Rows whose bit in `wanted` is clear cannot fail. Null wants them all.
  Result<Column> evaluate(const Node& node, const uint8_t* wanted);

 private:
  struct Step;

  Result<Column> run(const Node& root, const uint8_t* wanted, std::vector<Step>& steps);
  Result<Step> begin(const Node& node, const uint8_t* wanted) const;
  Status take(Step& step, Column operand) const;
  Status take_branch(Step& choice, Column operand) const;
  Result<Column> finish(Step& step);
  Result<Buffer> copy_of(const uint8_t* wanted) const;
  Result<Column> test_dictionary(const Node& test, const Column& subject);

  const Batch& batch_;
  std::vector<BoundExpr::DictionaryAnswers>& remembered_;
};

/// Evaluates once, remembering nothing.
Result<Column> evaluate(const Node& node, const Batch& batch);

/// Adds the top-level columns that a bound tree reads, with repeats.
void collect_columns(const Node& node, std::vector<size_t>& columns);

/// Resolves names, settles types and folds constants. Comparisons come out with any literal on the right, not null,
/// and of the left side's type.
Result<NodePtr> bind(const NodePtr& node, const Schema& schema);

}  // namespace lakekit::detail::expr
