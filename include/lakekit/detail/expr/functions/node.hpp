// The tree behind `Expr` and `BoundExpr`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/api/data/column.hpp"
#include "lakekit/api/query/expr.hpp"

namespace lakekit::detail::expr {

/// Operators and brackets nest at most this deep. A chain of AND or OR counts once.
inline constexpr uint32_t max_depth = 200;
/// The most operators in an expression, with BETWEEN and the like written out. Constants do not count.
inline constexpr uint32_t max_weight = 100'000;

enum class Op : uint8_t {
  equal,  // these six are in the order of `simd::Comparison`
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  null_safe_equal,
  add,
  subtract,
  multiply,
  divide,
  integer_divide,
  modulo,
  conjunction,
  disjunction,
  negation,
  is_null,
  in,    // the subject, then the list; once bound, the subject alone and `set`
  like,  // the subject and a pattern whose escape is the backslash
  literal,
  column,
  field,
  cast,
  try_cast,
  choice,  // CASE: pairs of test and result, then the result otherwise
  call,
};

/// What a duration counts: `numerator / denominator` seconds.
struct Tick {
  int64_t numerator = 0;  ///< 0 for what is no duration.
  int64_t denominator = 1;

  bool operator==(const Tick&) const = default;
};

struct NamedTick {
  char name[12];
  Tick tick;
};
inline constexpr NamedTick named_ticks[] = {
    {"NANOSECOND", {1, 1'000'000'000}},
    {"MICROSECOND", {1, 1'000'000}},
    {"MILLISECOND", {1, 1'000}},
    {"SECOND", {1, 1}},
    {"MINUTE", {60, 1}},
    {"HOUR", {3'600, 1}},
    {"DAY", {86'400, 1}},
};

struct Function;
struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  Op op = Op::literal;
  std::vector<NodePtr> operands = {};
  Type type = {};         ///< Of the result. Before binding, only literals and casts have one.
  Value value = {};       ///< Of a literal.
  std::string name = {};  ///< Of a column or field; or the call that a literal stands for, such as `now()`.
  size_t index = 0;       ///< Of a bound column or field.
  const Function* function = nullptr;
  Column set = {};             ///< Of a bound IN, and of `in_sorted`: ascending, without nulls.
  NodePtr source = nullptr;    ///< Of a bound node that can fail: what was written, for the message.
  Tick tick = {};              ///< Of a literal that is a duration, until `resolve_against` makes it a number.
  bool may_be_field = false;   ///< Of a column from `col`: its name may be the path to a field.
  bool double_quoted = false;  ///< Of a string literal, as it was written.

  // `make` works these out.
  uint32_t depth = 1;
  uint32_t weight = 0;
  bool can_fail = false;

  const Node& operator[](size_t operand) const { return *operands[operand]; }
  bool is_literal() const { return op == Op::literal; }
};

constexpr bool is_comparison(Op op) {
  return op <= Op::greater_equal;
}

constexpr bool is_arithmetic(Op op) {
  return op >= Op::add && op <= Op::modulo;
}

/// The comparison that gives the same answer with its sides swapped.
Op mirrored(Op op);
/// The comparison that gives the opposite answer.
Op opposite(Op op);
/// True if `op` holds for two values whose `compare` is `order`.
bool holds(Op op, int order);
/// SQL's spelling of a binary operator.
std::string_view symbol_of(Op op);

NodePtr make(Node node);
NodePtr make(Op op, std::vector<NodePtr> operands, const Type& type);
NodePtr make(Op op, const std::vector<NodePtr>& operands);
NodePtr make_unary(Op op, const NodePtr& operand);
NodePtr make_binary(Op op, const NodePtr& left, const NodePtr& right);
/// `op` is `cast` or `try_cast`.
NodePtr make_cast(Op op, const NodePtr& operand, const Type& type);
NodePtr make_literal(Value value);
/// `count` ticks.
NodePtr make_interval(Value count, Tick tick);
NodePtr make_null();
NodePtr make_truth(bool truth);
NodePtr make_string(std::string_view text);
/// AND or OR, with operands of the same operator spliced in. One operand stands for itself.
NodePtr make_chain(Op op, const std::vector<NodePtr>& operands);

/// Refuses a tree over `max_depth` or `max_weight`.
Status check_size(const Node& node);
/// For a bound column, or a field of one at any depth: its index, then those of the fields. Empty for other nodes.
std::vector<size_t> path_of(const Node& node);
/// SQL for a tree that is not bound.
std::string to_sql(const Node& node);

}  // namespace lakekit::detail::expr
