// Building expressions in C++, and rewriting them.
#pragma once

#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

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

inline double count_as_real(const Value& count) {
  return count.type().is_float() ? count.real() : static_cast<double>(count.integer());
}

LAKEKIT_INLINE NodePtr make_interval(Value count, Tick tick) {
  const auto is_it = [&](const NamedTick& named) { return named.tick == tick; };
  const NamedTick* unit = std::find_if(std::begin(named_ticks), std::end(named_ticks), is_it);
  const bool is_named = unit != std::end(named_ticks);
  const double seconds =
      count_as_real(count) * static_cast<double>(tick.numerator) / static_cast<double>(tick.denominator);
  std::string sql =
      concat("INTERVAL '", to_text(is_named ? count : Value(seconds)), "' ", is_named ? unit->name : "SECOND");
  const Type type = count.type();
  return make({.type = type, .value = std::move(count), .name = std::move(sql), .tick = tick});
}

/// The field that a column, or a chain of fields from one, stands for.
inline const Field* field_named(const Node& node, const Schema& schema) {
  if (node.op != Op::column && node.op != Op::field) return nullptr;
  const Field* parent = node.op == Op::field ? field_named(node[0], schema) : nullptr;
  if (node.op == Op::field && !parent) return nullptr;
  const Type& holder = parent ? parent->type : schema.as_type();
  const std::optional<size_t> index = find_member(holder, node.name);
  return index ? &holder.fields()[*index] : nullptr;
}

inline Tick tick_of(const Field* field) {
  if (!field || !field->metadata.contains(mapping::tick_key)) return {};
  const std::string_view json = field->metadata.find(mapping::tick_key)->second;
  const size_t slash = json.find('/');
  Tick tick;
  const bool valid = slash != json.npos && slash > 0 && parse_integer(json.substr(1, slash - 1), tick.numerator) &&
                     parse_integer(json.substr(slash + 1, json.size() - slash - 2), tick.denominator);
  return valid && tick.numerator > 0 && tick.denominator > 0 ? tick : Tick{};
}

/// A duration in `unit`s: an exact integer if it is one, else the nearest double.
inline Value count_in(const Node& span, Tick unit) {
  const int64_t tops = std::gcd(span.tick.numerator, unit.numerator);
  const int64_t bottoms = std::gcd(span.tick.denominator, unit.denominator);
  const int64_t up[] = {span.tick.numerator / tops, unit.denominator / bottoms};
  const int64_t down[] = {unit.numerator / tops, span.tick.denominator / bottoms};
  int64_t count = span.value.integer();
  if (span.type.is_integer() && count % down[0] == 0 && count / down[0] % down[1] == 0 &&
      !multiply_overflows(count / down[0] / down[1], up[0], &count) && !multiply_overflows(count, up[1], &count)) {
    return count;
  }
  return count_as_real(span.value) * static_cast<double>(up[0]) * static_cast<double>(up[1]) /
         (static_cast<double>(down[0]) * static_cast<double>(down[1]));
}

inline NodePtr resolve_column(const NodePtr& column, const Schema& schema) {
  if (!column->may_be_field || schema.find(column->name)) return column;
  const std::vector<std::string_view> names = split(column->name, '.');
  if (!schema.find(names[0])) return column;
  Expr path = col(names[0]);
  for (size_t depth = 1; depth < names.size(); ++depth) path = path.field(names[depth]);
  return path.node();
}

inline NodePtr resolve_node(const NodePtr& node, std::vector<NodePtr> operands, const Schema& schema) {
  if (node->op == Op::column) return resolve_column(node, schema);
  for (size_t side = 0; side < operands.size(); ++side) {
    if (operands[side]->tick.numerator == 0 || (node->op > Op::null_safe_equal && node->op != Op::in)) continue;
    const Tick unit = tick_of(field_named(*operands[side == 0 ? operands.size() - 1 : 0], schema));
    if (unit.numerator != 0) operands[side] = make_literal(count_in(*operands[side], unit));
  }
  return with_operands(node, std::move(operands));
}

}  // namespace expr

LAKEKIT_INLINE Expr resolve_against(const Expr& expression, const Schema& schema) {
  if (expression.empty() || !expr::check_size(*expression.node())) return expression;
  return Expr(*expr::rebuild(expression.node(), [&](const expr::NodePtr& node, std::vector<expr::NodePtr> operands) {
    return expr::resolve_node(node, std::move(operands), schema);
  }));
}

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
  if (expression.empty()) return expression;
  return Expr(*expr::rebuild(expression.node(), [&](const expr::NodePtr& node, std::vector<expr::NodePtr> operands) {
    if (node->op != expr::Op::column) return expr::with_operands(node, std::move(operands));
    return expr::node_of(replacement(node->name).value_or(Expr(node)));
  }));
}

}  // namespace detail

LAKEKIT_INLINE Expr::Expr(Value literal) : node_(detail::expr::make_literal(std::move(literal))) {}

LAKEKIT_INLINE std::string Expr::to_string() const {
  return detail::expr::to_sql(*detail::expr::node_of(*this));
}

LAKEKIT_INLINE Expr col(std::string_view name) {
  using namespace detail::expr;
  return Expr(make({.op = Op::column, .name = std::string(name), .may_be_field = name.find('.') != name.npos}));
}

LAKEKIT_INLINE Expr Expr::Operand::interval(Value count, int64_t numerator, int64_t denominator) {
  return Expr(detail::expr::make_interval(std::move(count), {numerator, denominator}));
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
