// Going over a tree without recursion, so that a deep expression needs no more stack than a flat one.
#pragma once

#include <functional>

#include "lakekit/detail/expr/functions/node.hpp"

namespace lakekit::detail::expr {

/// Says which nodes to take whole, without going into their operands. Null: none.
using IsWhole = std::function<bool(const Node&)>;

/// The nodes below `root`, from left to right, each after its operands.
std::vector<const NodePtr*> descendants(const Node& root, const IsWhole& is_whole = nullptr);

/// Makes a node's replacement, given those of its operands.
using Replace = std::function<Result<NodePtr>(const NodePtr& node, std::vector<NodePtr> operands)>;

/// Replaces every node, operands first. A node that is taken whole is given no operands.
Result<NodePtr> rebuild(const NodePtr& root, const Replace& replace, const IsWhole& is_whole = nullptr);

/// `node` with other operands; itself if they are the same.
NodePtr with_operands(const NodePtr& node, std::vector<NodePtr> operands);

}  // namespace lakekit::detail::expr
