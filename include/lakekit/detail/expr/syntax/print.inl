// Expressions as SQL.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"

namespace lakekit::detail::expr {

inline std::string string_literal(std::string_view text) {
  std::string sql = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') sql += '\\';
    sql += letter;
  }
  return sql + '\'';
}

/// With `compared`, the width of an integer does not matter and is left out.
inline std::string literal_sql(const Value& value, bool compared) {
  const Type& type = value.type();
  if (type.id() == TypeId::null) return "NULL";
  if (value.is_null()) return concat("CAST(NULL AS ", type.to_string(), ")");
  const std::string text = to_text(value);
  const bool micros = type.unit() == TimeUnit::micros;
  if (type.id() == TypeId::boolean) return value.integer() ? "TRUE" : "FALSE";
  if (type.id() == TypeId::string) return string_literal(text);
  if (type.id() == TypeId::binary || type.id() == TypeId::fixed_binary) {
    return concat("X'", to_hex(as_bytes(text)), "'");
  }
  if (type.id() == TypeId::int32 || (compared && type.is_integer())) return text;
  if (type.id() == TypeId::int64) return text + 'L';
  if (type.id() == TypeId::decimal) return type.scale() == 0 ? text + "BD" : text;
  if (type.is_float() && std::isfinite(value.real())) return text + (type.width() == 4 ? 'F' : 'D');
  if (type.id() == TypeId::date) return concat("DATE '", text, "'");
  if (type.id() == TypeId::timestamp && micros) return concat("TIMESTAMP '", text, "'");
  if (type.id() == TypeId::timestamp_ntz && micros) return concat("TIMESTAMP_NTZ '", text, "'");
  return concat("CAST(", string_literal(text), " AS ", type.to_string(), ")");
}

inline std::string name_sql(const std::string& name) {
  return is_reserved(name) ? concat('`', name, '`') : quote_name(name);
}

/// A higher one binds more tightly.
inline int precedence_of(Op op) {
  if (op == Op::disjunction) return 1;
  if (op == Op::conjunction) return 2;
  if (op == Op::negation) return 3;
  if (is_arithmetic(op)) return op <= Op::subtract ? 5 : 6;
  return op <= Op::like ? 4 : 7;
}

/// The SQL of each operand of a node, without brackets around it.
using Spelled = std::span<const std::string>;

inline std::string operand_sql(const Node& parent, Spelled operands, size_t index) {
  const Node& operand = parent[index];
  if (parent.op == Op::field && operand.is_literal()) return concat('(', operands[index], ')');  // `1.a` is one token
  const bool compared = parent.op <= Op::null_safe_equal || parent.op == Op::in;
  if (operand.is_literal() && operand.name.empty()) return literal_sql(operand.value, compared);
  const bool enclosed = parent.op >= Op::cast || (parent.op == Op::in && index > 0);
  const bool chains = (is_arithmetic(parent.op) && index == 0) || parent.op == Op::field;
  const bool bare = enclosed || precedence_of(operand.op) + chains > precedence_of(parent.op);
  return bare ? operands[index] : concat('(', operands[index], ')');
}

inline std::string operands_sql(const Node& node, Spelled operands, size_t first, Label separator) {
  std::string sql;
  for (size_t index = first; index < node.operands.size(); ++index) {
    if (index != first) sql += separator;
    sql += operand_sql(node, operands, index);
  }
  return sql;
}

inline std::string set_sql(const Column& set) {
  std::string sql;
  for (size_t row = 0; row < set.length; ++row) {
    sql += concat(row == 0 ? "" : ", ", literal_sql(set.value_at(row), true));
  }
  return sql;
}

inline std::string choice_sql(const Node& node, Spelled operands) {
  std::string sql = "CASE";
  const size_t last = node.operands.size() - 1;
  for (size_t test = 0; test < last; test += 2) {
    sql += concat(" WHEN ", operand_sql(node, operands, test), " THEN ", operand_sql(node, operands, test + 1));
  }
  return concat(sql, " ELSE ", operand_sql(node, operands, last), " END");
}

inline std::string node_sql(const Node& node, Spelled operands) {
  switch (node.op) {
    case Op::literal:
      return node.name.empty() ? literal_sql(node.value, false) : node.name;
    case Op::column:
      return name_sql(node.name);
    case Op::field:
      return concat(operand_sql(node, operands, 0), '.', name_sql(node.name));
    case Op::negation:
      if (node[0].op == Op::is_null) return operands[0].substr(0, operands[0].rfind(' ')) + " NOT NULL";
      return "NOT " + operand_sql(node, operands, 0);
    case Op::is_null:
      return operand_sql(node, operands, 0) + " IS NULL";
    case Op::in:
      return concat(operand_sql(node, operands, 0), " IN (", operands_sql(node, operands, 1, ", "), set_sql(node.set),
                    ')');
    case Op::like:
      return operands_sql(node, operands, 0, " LIKE ");
    case Op::cast:
    case Op::try_cast:
      return concat(node.op == Op::cast ? "CAST(" : "TRY_CAST(", operands[0], " AS ", node.type.to_string(), ')');
    case Op::choice:
      return choice_sql(node, operands);
    case Op::call:
      if (node.function->has(Function::unit_first)) {
        return concat(node.function->name, '(', node[0].value.bytes(), ", ", operands_sql(node, operands, 1, ", "),
                      ')');
      }
      return concat(node.function->name, '(', operands_sql(node, operands, 0, ", "), ')');
    default:
      return operands_sql(node, operands, 0, concat(' ', symbol_of(node.op), ' '));
  }
}

LAKEKIT_INLINE std::string to_sql(const Node& node) {
  std::vector<std::string> spelled;
  for (const NodePtr* part : descendants(node)) {
    const size_t first = spelled.size() - (*part)->operands.size();
    std::string sql = node_sql(**part, std::span(spelled).subspan(first));
    spelled.resize(first);
    spelled.push_back(std::move(sql));
  }
  return node_sql(node, spelled);
}

}  // namespace lakekit::detail::expr
