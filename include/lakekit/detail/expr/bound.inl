// `BoundExpr`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/expr/evaluate.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"
#include "lakekit/detail/expr/syntax/double_quotes.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"

namespace lakekit::detail {
namespace expr {

/// The values that a test allows its one column, if it is made of `=`, IN and OR.
inline std::optional<EqualitySet> allowed_values(const Node& test) {
  if (test.op == Op::disjunction) {
    std::optional<EqualitySet> all;
    for (const NodePtr& operand : test.operands) {
      const auto more = allowed_values(*operand);
      if (!more || (all && all->path != more->path)) return std::nullopt;
      if (!all) all = EqualitySet{.path = more->path};
      all->values.insert(all->values.end(), more->values.begin(), more->values.end());
    }
    return all;
  }
  if (test.op != Op::in && !(test.op == Op::equal && test[1].is_literal())) return std::nullopt;
  EqualitySet set{.path = path_of(test[0])};
  if (set.path.empty() || test[0].type.is_float() || test[0].type.is_nested()) return std::nullopt;
  if (test.op == Op::equal) set.values.push_back(test[1].value);
  for (size_t member = 0; member < test.set.length; ++member) set.values.push_back(test.set.value_at(member));
  return set;
}

}  // namespace expr

LAKEKIT_INLINE BoundExpr::BoundExpr() : root_(expr::make_truth(true)) {}

LAKEKIT_INLINE Result<BoundExpr> BoundExpr::bind(const Expr& expression, const Schema& schema) {
  if (expression.empty()) return BoundExpr();
  LAKEKIT_CHECK(expr::check_size(*expression.node()));
  LAKEKIT_CHECK(expr::check_double_quotes(*expression.node(), schema));
  LAKEKIT_TRY(expr::NodePtr root, expr::bind(resolve_against(expression, schema).node(), schema));
  return BoundExpr(std::move(root));
}

LAKEKIT_INLINE Result<BoundExpr> BoundExpr::bind_filter(const Expr& test, const Schema& schema) {
  // The conjunction checks the type, and turns a bare NULL into a boolean.
  return bind(test.empty() ? test : Expr(expr::make_unary(expr::Op::conjunction, test.node())), schema);
}

LAKEKIT_INLINE Result<BoundExpr> BoundExpr::bind_as(const Expr& expression, const Schema& schema, const Type& type) {
  LAKEKIT_TRY(BoundExpr bound, bind(expression, schema));
  if (bound.type() == type) return bound;
  LAKEKIT_CHECK(check_cast(bound.type(), type));
  return BoundExpr(expr::make_cast(expr::Op::cast, bound.root_, type));
}

LAKEKIT_INLINE const Type& BoundExpr::type() const {
  return root_->type;
}

LAKEKIT_INLINE std::vector<size_t> BoundExpr::columns() const {
  std::vector<size_t> named;
  expr::collect_columns(*root_, named);
  std::vector<size_t> columns;
  for (const size_t column : named) {
    const auto place = std::lower_bound(columns.begin(), columns.end(), column);
    if (place == columns.end() || *place != column) columns.insert(place, column);
  }
  return columns;
}

LAKEKIT_INLINE bool BoundExpr::always_true() const {
  return root_->is_literal() && !never_true();
}

LAKEKIT_INLINE bool BoundExpr::never_true() const {
  return root_->is_literal() && (root_->value.is_null() || root_->value.integer() == 0);
}

LAKEKIT_INLINE std::vector<BoundExpr> BoundExpr::conjuncts() const {
  if (always_true()) return {};
  if (root_->op != expr::Op::conjunction) return {BoundExpr(root_)};
  std::vector<BoundExpr> tests;
  for (const expr::NodePtr& operand : root_->operands) tests.push_back(BoundExpr(operand));
  return tests;
}

LAKEKIT_INLINE bool BoundExpr::can_fail() const {
  return root_->can_fail;
}

LAKEKIT_INLINE std::vector<EqualitySet> BoundExpr::equality_sets() const {
  std::vector<EqualitySet> sets;
  for (const BoundExpr& test : conjuncts()) {
    if (auto set = expr::allowed_values(test.root())) sets.push_back(*std::move(set));
  }
  return sets;
}

LAKEKIT_INLINE Result<Column> BoundExpr::evaluate(const Batch& batch, const uint8_t* wanted) {
  return expr::Evaluator(batch, remembered_).evaluate(*root_, wanted);
}

LAKEKIT_INLINE Result<Buffer> BoundExpr::select(const Batch& batch) {
  LAKEKIT_TRY(Buffer selection, make_bitmap(batch.rows, true));
  LAKEKIT_CHECK(narrow(batch, selection.data()));
  return selection;
}

LAKEKIT_INLINE Status BoundExpr::narrow(const Batch& batch, uint8_t* selection) {
  const bool several = root_->op == expr::Op::conjunction;
  for (const expr::NodePtr& test : several ? std::span(root_->operands) : std::span<const expr::NodePtr>(&root_, 1)) {
    LAKEKIT_TRY(const Column answers, expr::Evaluator(batch, remembered_).evaluate(*test, selection));
    uint64_t any = 0;
    for (size_t word = 0; word * 64 < batch.rows; ++word) {
      const uint64_t kept = bitmap_word(selection, batch.rows, word) & expr::truth_word(answers, word).yes;
      if (const size_t left = batch.rows - word * 64; left >= 64) {
        store(selection + word * 8, kept);
      } else {
        std::memcpy(selection + word * 8, &kept, bytes_for_bits(left));
      }
      any |= kept;
    }
    if (any == 0) break;
  }
  return {};
}

}  // namespace lakekit::detail
