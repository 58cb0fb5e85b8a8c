// Building expressions in C++, and rewriting them.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"

namespace lakekit {
namespace detail {
namespace expr {

inline NodePtr node_of(const Expr& expression) {
  return expression.empty() ? make_truth(true) : expression.node();
}

inline Expr combine(Op op, const Expr& left, const Expr& right) {
  return Expr(make_binary(op, node_of(left), node_of(right)));
}

inline void collect_paths(const Node& node, std::vector<std::vector<std::string>>& paths) {
  std::vector<std::string> path;
  const Node* step = &node;
  for (; step->op == Op::field; step = &(*step)[0]) path.insert(path.begin(), step->name);
  if (step->op == Op::column) {
    path.insert(path.begin(), step->name);
    paths.push_back(std::move(path));
  }
  for (const NodePtr& operand : step->operands) collect_paths(*operand, paths);
}

}  // namespace expr

LAKEKIT_INLINE Expr in_sorted(const Expr& subject, Column values) {
  return Expr(expr::make({.op = expr::Op::in, .operands = {expr::node_of(subject)}, .set = std::move(values)}));
}

LAKEKIT_INLINE std::vector<std::vector<std::string>> referenced_paths(const Expr& expression) {
  std::vector<std::vector<std::string>> paths;
  if (!expression.empty()) expr::collect_paths(*expression.node(), paths);
  return paths;
}

LAKEKIT_INLINE Expr substitute_columns(const Expr& expression,
                                       const std::function<std::optional<Expr>(std::string_view)>& replacement) {
  if (expression.empty() || expression.node()->is_literal()) return expression;
  if (expression.node()->op == expr::Op::column) return replacement(expression.node()->name).value_or(expression);
  expr::Node node = *expression.node();
  for (expr::NodePtr& operand : node.operands) operand = expr::node_of(substitute_columns(Expr(operand), replacement));
  return Expr(expr::make(std::move(node)));
}

}  // namespace detail

LAKEKIT_INLINE Expr::Expr(Value literal) : node_(detail::expr::make_literal(std::move(literal))) {}

LAKEKIT_INLINE std::string Expr::to_string() const {
  return detail::expr::to_sql(*detail::expr::node_of(*this));
}

LAKEKIT_INLINE Expr col(std::string_view name) {
  return Expr(detail::expr::make({.op = detail::expr::Op::column, .name = std::string(name)}));
}

LAKEKIT_INLINE Expr Expr::field(std::string_view name) const {
  using namespace detail::expr;
  return Expr(make({.op = Op::field, .operands = {node_of(*this)}, .name = std::string(name)}));
}

LAKEKIT_INLINE Expr Expr::is_null() const {
  using namespace detail::expr;
  return Expr(make_unary(Op::is_null, node_of(*this)));
}

LAKEKIT_INLINE Expr Expr::in(std::vector<Value> values) const {
  using namespace detail::expr;
  if (values.empty()) return Expr(Value(false));
  std::vector<NodePtr> operands = {node_of(*this)};
  for (Value& value : values) operands.push_back(make_literal(std::move(value)));
  return Expr(make(Op::in, std::move(operands)));
}

LAKEKIT_INLINE Expr Expr::like(std::string_view pattern) const {
  return detail::expr::combine(detail::expr::Op::like, *this, Expr(Value(pattern)));
}

LAKEKIT_INLINE Expr operator==(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::equal, left, right);
}

LAKEKIT_INLINE Expr operator!=(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::not_equal, left, right);
}

LAKEKIT_INLINE Expr operator<(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::less, left, right);
}

LAKEKIT_INLINE Expr operator<=(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::less_equal, left, right);
}

LAKEKIT_INLINE Expr operator>(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::greater, left, right);
}

LAKEKIT_INLINE Expr operator>=(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::greater_equal, left, right);
}

LAKEKIT_INLINE Expr operator+(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::add, left, right);
}

LAKEKIT_INLINE Expr operator-(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::subtract, left, right);
}

LAKEKIT_INLINE Expr operator*(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::multiply, left, right);
}

LAKEKIT_INLINE Expr operator/(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::divide, left, right);
}

LAKEKIT_INLINE Expr operator%(const Expr::Operand& left, const Expr::Operand& right) {
  return detail::expr::combine(detail::expr::Op::modulo, left, right);
}

LAKEKIT_INLINE Expr operator&&(const Expr& left, const Expr& right) {
  using namespace detail::expr;
  if (left.empty() || right.empty()) return left.empty() ? right : left;
  return Expr(make_chain(Op::conjunction, {left.node(), right.node()}));
}

LAKEKIT_INLINE Expr operator||(const Expr& left, const Expr& right) {
  using namespace detail::expr;
  return Expr(make_chain(Op::disjunction, {node_of(left), node_of(right)}));
}

LAKEKIT_INLINE Expr operator!(const Expr& test) {
  using namespace detail::expr;
  return Expr(make_unary(Op::negation, node_of(test)));
}

}  // namespace lakekit
