// Going over a tree without recursion.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"

namespace lakekit::detail::expr {

LAKEKIT_INLINE std::vector<const NodePtr*> descendants(const Node& root, const IsWhole& is_whole) {
  std::vector<const NodePtr*> order;
  std::vector<const NodePtr*> waiting;
  for (const Node* node = &root;; node = order.back()->get()) {
    if (!is_whole || !is_whole(*node)) {
      for (const NodePtr& operand : node->operands) waiting.push_back(&operand);
    }
    if (waiting.empty()) break;
    order.push_back(waiting.back());
    waiting.pop_back();
  }
  std::reverse(order.begin(), order.end());
  return order;
}

LAKEKIT_INLINE Result<NodePtr> rebuild(const NodePtr& root, const Replace& replace, const IsWhole& is_whole) {
  std::vector<const NodePtr*> order = descendants(*root, is_whole);
  order.push_back(&root);
  std::vector<NodePtr> made;
  for (const NodePtr* node : order) {
    const size_t count = is_whole && is_whole(**node) ? 0 : (*node)->operands.size();
    std::vector<NodePtr> operands(made.end() - static_cast<ptrdiff_t>(count), made.end());
    made.resize(made.size() - count);
    LAKEKIT_TRY(made.emplace_back(), replace(*node, std::move(operands)));
  }
  return made.back();
}

LAKEKIT_INLINE NodePtr with_operands(const NodePtr& node, std::vector<NodePtr> operands) {
  if (operands == node->operands) return node;
  Node changed = *node;
  changed.operands = std::move(operands);
  return make(std::move(changed));
}

}  // namespace lakekit::detail::expr
