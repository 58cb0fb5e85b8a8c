// Making nodes.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/node.hpp"

namespace lakekit::detail::expr {

LAKEKIT_INLINE Op mirrored(Op op) {
  constexpr Op mirrors[] = {Op::equal, Op::not_equal, Op::greater, Op::greater_equal, Op::less, Op::less_equal};
  return is_comparison(op) ? mirrors[static_cast<size_t>(op)] : op;
}

LAKEKIT_INLINE Op opposite(Op op) {
  constexpr Op opposites[] = {Op::not_equal, Op::equal, Op::greater_equal, Op::greater, Op::less_equal, Op::less};
  return opposites[static_cast<size_t>(op)];
}

LAKEKIT_INLINE bool holds(Op op, int order) {
  constexpr unsigned less = 1, equal = 2, greater = 4;
  constexpr uint8_t accepted[] = {equal, less | greater, less, less | equal, greater, greater | equal};
  return accepted[static_cast<size_t>(op)] & (order < 0 ? less : order == 0 ? equal : greater);
}

LAKEKIT_INLINE std::string_view symbol_of(Op op) {
  static constexpr char symbols[][4] = {"=", "<>", "<", "<=",  ">", ">=",  "<=>", "+",
                                        "-", "*",  "/", "DIV", "%", "AND", "OR"};
  return symbols[static_cast<size_t>(op)];
}

inline bool fails_itself(const Node& node) {
  if (node.op == Op::cast) return !widens_to(node[0].type, node.type);
  return is_arithmetic(node.op) || (node.op == Op::call && node.function->has(Function::fallible));
}

LAKEKIT_INLINE NodePtr make(Node node) {
  node.depth = 1;
  node.weight = node.is_literal() ? 0 : 1;
  node.can_fail = fails_itself(node);
  for (const NodePtr& operand : node.operands) {
    node.depth = std::max(node.depth, operand->depth + 1);
    node.weight = std::min(node.weight + operand->weight, max_weight + 1);
    node.can_fail |= operand->can_fail;
  }
  return std::make_shared<const Node>(std::move(node));
}

LAKEKIT_INLINE NodePtr make(Op op, std::vector<NodePtr> operands, const Type& type) {
  return make({.op = op, .operands = std::move(operands), .type = type});
}

LAKEKIT_INLINE NodePtr make(Op op, const std::vector<NodePtr>& operands) {
  return make(op, operands, {});
}

LAKEKIT_INLINE NodePtr make_unary(Op op, const NodePtr& operand) {
  return make(op, {operand});
}

LAKEKIT_INLINE NodePtr make_binary(Op op, const NodePtr& left, const NodePtr& right) {
  return make(op, {left, right});
}

LAKEKIT_INLINE NodePtr make_cast(Op op, const NodePtr& operand, const Type& type) {
  return make(op, {operand}, type);
}

LAKEKIT_INLINE NodePtr make_literal(Value value) {
  Node node{.type = value.type()};
  node.value = std::move(value);
  return make(std::move(node));
}

LAKEKIT_INLINE NodePtr make_null() {
  return make_literal({});
}

LAKEKIT_INLINE NodePtr make_truth(bool truth) {
  return make_literal(truth);
}

LAKEKIT_INLINE NodePtr make_string(std::string_view text) {
  return make_literal(text);
}

LAKEKIT_INLINE NodePtr make_chain(Op op, const std::vector<NodePtr>& operands) {
  if (operands.size() == 1) return operands[0];
  std::vector<NodePtr> links;
  for (const NodePtr& operand : operands) {
    if (operand->op == op) {
      links.insert(links.end(), operand->operands.begin(), operand->operands.end());
    } else {
      links.push_back(operand);
    }
  }
  return make(op, std::move(links), TypeId::boolean);
}

LAKEKIT_INLINE Status check_size(const Node& node) {
  if (node.depth > max_depth) return fail(Errc::invalid_argument, "the expression nests over ", max_depth, " deep");
  if (node.weight > max_weight) {
    return fail(Errc::invalid_argument, "the expression has over ", max_weight, " operators; use IN for a long list");
  }
  return {};
}

LAKEKIT_INLINE std::vector<size_t> path_of(const Node& node) {
  if (node.op == Op::column) return {node.index};
  if (node.op != Op::field) return {};
  std::vector<size_t> path = path_of(node[0]);
  if (!path.empty()) path.push_back(node.index);
  return path;
}

}  // namespace lakekit::detail::expr
