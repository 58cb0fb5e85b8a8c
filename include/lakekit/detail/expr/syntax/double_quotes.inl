// Strings that may be meant as names.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/syntax/double_quotes.hpp"

namespace lakekit::detail::expr {

/// What a part of an expression holds, and the first string in it that cannot be let pass.
struct Quoting {
  bool has_column = false;
  const Node* quoted = nullptr;
  const Node* doubtful = nullptr;
};

inline Quoting quoting_of(const Node& node, const Schema& schema, bool is_test) {
  Quoting all{.has_column = node.op == Op::column, .quoted = node.double_quoted ? &node : nullptr};
  if (node.double_quoted && schema.find(node.value.bytes())) all.doubtful = &node;
  const bool joins_tests = node.op == Op::conjunction || node.op == Op::disjunction || node.op == Op::negation;
  for (const NodePtr& operand : node.operands) {
    const Quoting part = quoting_of(*operand, schema, joins_tests);
    if (part.doubtful) return part;
    all.has_column |= part.has_column;
    if (!all.quoted) all.quoted = part.quoted;
  }
  is_test |= node.op <= Op::null_safe_equal || node.op == Op::is_null || node.op == Op::in || node.op == Op::like;
  if (is_test && !all.has_column) all.doubtful = all.quoted;
  return all;
}

LAKEKIT_INLINE Status check_double_quotes(const Node& node, const Schema& schema) {
  const Node* doubtful = quoting_of(node, schema, false).doubtful;
  if (!doubtful) return {};
  const std::string& text = doubtful->value.bytes();
  return fail(Errc::invalid_argument, '"', text, "\" may be a column or a string; write `", text,
              "` for a column, and ", quote(text), " for a string");
}

}  // namespace lakekit::detail::expr
