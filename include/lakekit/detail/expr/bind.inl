// Spark's rules for names, types and implicit casts.
#pragma once

#include <algorithm>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/expr/evaluate.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"

namespace lakekit::detail::expr {

inline bool is_null_literal(const NodePtr& node) {
  return node->is_literal() && node->value.is_null();
}

inline NodePtr null_of(const Type& type) {
  return make_literal(Value::null(type));
}

/// A literal, if the operands are. One that fails is left for the rows that reach it.
inline NodePtr folded(const NodePtr& node) {
  for (const NodePtr& operand : node->operands) {
    if (!operand->is_literal()) return node;
  }
  const Result<Column> result = evaluate(*node, {.rows = 1});
  return result ? make_literal(result->value_at(0)) : node;
}

inline NodePtr make_test(Op op, const std::vector<NodePtr>& operands) {
  return folded(make(op, operands, TypeId::boolean));
}

inline NodePtr make_test(Op op, const NodePtr& operand) {
  return make_test(op, std::vector{operand});
}

inline NodePtr make_test(Op op, const NodePtr& left, const NodePtr& right) {
  return make_test(op, std::vector{left, right});
}

inline Result<NodePtr> converted(const NodePtr& node, const Type& type) {
  if (node->type == type) return node;
  LAKEKIT_CHECK(check_cast(node->type, type, CastMode::sql));
  if (!node->is_literal()) return make_cast(Op::cast, node, type);
  LAKEKIT_TRY(Value value, cast(node->value, type, CastMode::sql));
  return make_literal(std::move(value));
}

inline Result<NodePtr> as_test(const NodePtr& node) {
  if (node->type.id() == TypeId::null) return null_of(TypeId::boolean);
  if (node->type.id() == TypeId::boolean) return node;
  return fail(Errc::invalid_argument, "expected a test that is true or false, not a value of type ",
              node->type.to_string());
}

/// As `common_type`, and a string gives way to the other side.
inline Result<Type> combined_type(const Type& a, const Type& b) {
  if (const auto common = common_type(a, b)) return *common;
  const Type& other = a.id() == TypeId::string ? b : a;
  if ((a.id() != TypeId::string && b.id() != TypeId::string) || other.is_nested()) {
    return fail(Errc::invalid_argument, a.to_string(), " and ", b.to_string(), " do not mix; CAST one of them");
  }
  return other.is_integer() ? Type(TypeId::int64) : other.is_numeric() ? Type(TypeId::float64) : other;
}

inline Result<NodePtr> bind_chain(Op op, const std::vector<NodePtr>& operands) {
  const bool decisive = op == Op::disjunction;
  std::vector<NodePtr> links;
  for (const NodePtr& operand : operands) {
    LAKEKIT_TRY(NodePtr test, as_test(operand));
    if (!test->is_literal() || test->value.is_null()) {
      links.push_back(std::move(test));
    } else if ((test->value.integer() != 0) == decisive) {
      return test;
    }
  }
  return links.empty() ? make_truth(!decisive) : make_chain(op, links);
}

inline NodePtr bind_negation(const NodePtr& test) {
  if (test->op == Op::negation) return test->operands[0];
  return is_comparison(test->op) ? make_test(opposite(test->op), test->operands) : make_test(Op::negation, test);
}

/// `subject IN (members)`. With no members it is false, yet null where the subject is.
inline Result<NodePtr> make_membership(const NodePtr& subject, std::vector<Value> members) {
  std::vector<const Value*> sorted;
  for (const Value& member : members) sorted.push_back(&member);
  std::sort(sorted.begin(), sorted.end(), [](const Value* a, const Value* b) { return compare(*a, *b) < 0; });
  ColumnBuilder set(subject->type);
  for (const Value* member : sorted) set.append_value(*member);
  Node node{.op = Op::in, .operands = {subject}, .type = TypeId::boolean};
  LAKEKIT_TRY(node.set, set.finish());
  return folded(make(std::move(node)));
}

/// A literal in another type. No value of that type lies strictly between the two.
struct Neighbour {
  std::optional<Value> value;  ///< Null if the literal is beyond the type's range.
  int order = 0;               ///< Of `value`, or of the whole range, against the literal.
};

inline Result<Neighbour> neighbour_in(const Type& type, Value literal) {
  LAKEKIT_TRY(Type common, combined_type(type, literal.type()));
  if (type.unit() == TimeUnit::millis) {
    common = Type::temporal(type.id(), TimeUnit::micros);  // a string's finer digits must count
  } else if (literal.type().id() == TypeId::string) {
    if (auto same = cast(literal, type)) return Neighbour{*std::move(same)};
  }
  if (literal.type().id() == TypeId::string || common.is_float()) {
    LAKEKIT_TRY(literal, cast(literal, common, CastMode::sql));
  }
  const bool positive = literal.type().is_float() ? !(literal.real() < 0) : literal.wide() > 0;
  Neighbour neighbour{.value = std::nullopt, .order = positive ? -1 : 1};
  LAKEKIT_TRY(Value near, cast(literal, type, CastMode::or_null));
  if (near.is_null()) return neighbour;
  LAKEKIT_TRY(const Value back, cast(near, literal.type(), CastMode::or_null));
  neighbour.order = back.is_null() ? -neighbour.order : compare(back, literal);  // 9.99 rounds to a digit more
  neighbour.value = std::move(near);
  return neighbour;
}

/// The literal moves to the subject's type, so that kernels and statistics see the column as it is stored.
inline Result<NodePtr> compare_to_literal(const NodePtr& subject, Op op, const Value& literal) {
  LAKEKIT_TRY(const Neighbour near, neighbour_in(subject->type, literal));
  if (near.order != 0 && (!near.value || op <= Op::not_equal)) {
    LAKEKIT_TRY(const NodePtr never, make_membership(subject, {}));
    return holds(op, near.order) ? bind_negation(never) : never;
  }
  const bool below = op == Op::less || op == Op::less_equal;
  if (near.order < 0) op = below ? Op::less_equal : Op::greater;
  if (near.order > 0) op = below ? Op::less : Op::greater_equal;
  return make_test(op, subject, make_literal(*near.value));
}

/// True if `neighbour_in` can stand in for a cast of the subject.
inline bool takes_literal(const Node& subject, const Node& literal) {
  if (!literal.is_literal() || subject.type.is_nested()) return false;
  if (subject.type.layout() == Layout::fixed) return subject.type.id() == TypeId::uuid;
  return subject.type.id() == TypeId::string ? literal.type.id() == TypeId::string : subject.type.id() != TypeId::null;
}

inline Result<NodePtr> bind_comparison(const NodePtr& left, Op op, const NodePtr& right) {
  if (left->is_literal() && !right->is_literal()) return bind_comparison(right, mirrored(op), left);
  LAKEKIT_TRY(const Type common, combined_type(left->type, right->type));
  if (op == Op::null_safe_equal && right->is_literal()) {
    const NodePtr missing = make_test(Op::is_null, left);
    if (right->value.is_null()) return missing;
    LAKEKIT_TRY(const NodePtr equal, bind_comparison(left, Op::equal, right));
    return bind_chain(Op::conjunction, {equal, bind_negation(missing)});
  }
  if (is_null_literal(left) || is_null_literal(right)) return null_of(TypeId::boolean);
  if (takes_literal(*left, *right)) return compare_to_literal(left, op, right->value);
  LAKEKIT_TRY(const NodePtr a, converted(left, common));
  LAKEKIT_TRY(const NodePtr b, converted(right, common));
  return make_test(op, a, b);
}

inline Result<NodePtr> bind_in(const std::vector<NodePtr>& operands) {
  const NodePtr& subject = operands[0];
  std::vector<Value> members;
  std::vector<NodePtr> tests;
  for (size_t index = 1; index < operands.size(); ++index) {
    const NodePtr& item = operands[index];
    if (takes_literal(*subject, *item) && !item->value.is_null()) {
      LAKEKIT_TRY(Neighbour near, neighbour_in(subject->type, item->value));
      if (near.order == 0) members.push_back(*std::move(near.value));
    } else {
      LAKEKIT_TRY(tests.emplace_back(), bind_comparison(subject, Op::equal, item));
    }
  }
  if (tests.size() + 1 < operands.size()) {
    LAKEKIT_TRY(tests.emplace_back(), make_membership(subject, std::move(members)));
  }
  return bind_chain(Op::disjunction, tests);
}

inline Result<NodePtr> bind_sorted_in(const NodePtr& subject, const Column& set) {
  LAKEKIT_TRY(const NodePtr typed, converted(subject, set.type));
  return folded(make({.op = Op::in, .operands = {typed}, .type = TypeId::boolean, .set = set}));
}

/// A fixed start becomes a range, which statistics can prune.
inline Result<NodePtr> bind_like(const std::vector<NodePtr>& operands) {
  LAKEKIT_TRY(const NodePtr subject, converted(operands[0], TypeId::string));
  LAKEKIT_TRY(const NodePtr pattern, converted(operands[1], TypeId::string));
  if (is_null_literal(pattern)) return null_of(TypeId::boolean);
  const NodePtr test = make_test(Op::like, subject, pattern);
  if (!pattern->is_literal() || path_of(*subject).empty()) return test;
  const std::string& text = pattern->value.bytes();
  const std::string prefix = text.substr(0, text.find_first_of("%_\\"));
  if (prefix == text) return make_test(Op::equal, subject, pattern);
  if (prefix.empty() || prefix.back() == '\xff') return test;
  std::string after = prefix;
  after.back() = static_cast<char>(after.back() + 1);
  const NodePtr rest = text == prefix + '%' ? make_truth(true) : test;
  return bind_chain(Op::conjunction, {make_test(Op::greater_equal, subject, make_string(prefix)),
                                      make_test(Op::less, subject, make_string(after)), rest});
}

inline Result<NodePtr> make_arithmetic(const NodePtr& left, const Type& left_type, Op op, const NodePtr& right,
                                       const Type& right_type, const Type& result) {
  LAKEKIT_TRY(const NodePtr a, converted(left, left_type));
  LAKEKIT_TRY(const NodePtr b, converted(right, right_type));
  return folded(make(op, {a, b}, result));
}

/// An integer literal has only the digits it needs, which leaves more for the fraction.
inline Type decimal_operand(const Node& node) {
  if (!node.type.is_integer() || !node.is_literal()) return as_decimal(node.type);
  int precision = 1;
  while (!fits_precision(node.value.wide(), precision)) ++precision;
  return Type::decimal(precision, 0);
}

inline Result<NodePtr> bind_arithmetic(const NodePtr& left, Op op, const NodePtr& right) {
  if (op == Op::add && left->type.is_integer() && right->type.id() == TypeId::date) {
    return bind_arithmetic(right, op, left);
  }
  if (left->type.id() == TypeId::date && op <= Op::subtract && right->type.is_integer()) {
    return make_arithmetic(left, TypeId::date, op, right, TypeId::int32, TypeId::date);
  }
  LAKEKIT_TRY(Type type, combined_type(left->type, right->type));
  if (type.id() == TypeId::date && op == Op::subtract) {
    return make_arithmetic(left, type, op, right, type, TypeId::int32);
  }
  if (type.id() == TypeId::null || type.id() == TypeId::string) type = TypeId::float64;
  if (!type.is_numeric() || (op == Op::integer_divide && type.is_float())) {
    return fail(Errc::invalid_argument, quote(symbol_of(op)), " does not apply to ", type.to_string());
  }
  if (op == Op::divide && type.id() != TypeId::decimal) type = TypeId::float64;
  if (type.is_integer()) type = *common_type(type, op == Op::integer_divide ? TypeId::int64 : TypeId::int8);
  if (type.id() != TypeId::decimal) return make_arithmetic(left, type, op, right, type, type);
  const Type a = left->type.is_numeric() ? decimal_operand(*left) : type;
  const Type b = right->type.is_numeric() ? decimal_operand(*right) : type;
  return make_arithmetic(left, a, op, right, b, op == Op::integer_divide ? TypeId::int64 : decimal_result(a, op, b));
}

inline Result<NodePtr> bind_choice(std::vector<NodePtr> operands) {
  const auto is_result = [&](size_t index) { return index % 2 == 1 || index + 1 == operands.size(); };
  Type type;
  for (size_t index = 0; index < operands.size(); ++index) {
    if (!is_result(index)) continue;
    LAKEKIT_TRY(type, combined_type(type, operands[index]->type));
  }
  for (size_t index = 0; index < operands.size(); ++index) {
    LAKEKIT_TRY(operands[index], is_result(index) ? converted(operands[index], type) : as_test(operands[index]));
  }
  return folded(make(Op::choice, std::move(operands), type));
}

inline Result<NodePtr> bind_field(const NodePtr& structure, const std::string& name) {
  const Type& type = structure->type;
  const auto index = type.id() == TypeId::structure ? find_member(type, name) : std::nullopt;
  if (!index) return fail(Errc::invalid_argument, "there is no field ", quote(name), " in ", type.to_string());
  return folded(make({.op = Op::field, .operands = {structure}, .type = type.fields()[*index].type, .index = *index}));
}

inline Result<NodePtr> bind_cast(const Node& node, const NodePtr& operand) {
  LAKEKIT_CHECK(check_cast(operand->type, node.type, CastMode::sql));
  return operand->type == node.type ? operand : folded(make_cast(node.op, operand, node.type));
}

/// The type that a letter of `Function::parameters` or `Function::result` stands for.
inline Result<Type> lettered_type(char letter, const Type& given, const Type& common) {
  constexpr TypeId plain[] = {TypeId::string,    TypeId::int32,   TypeId::float64, TypeId::date,
                              TypeId::timestamp, TypeId::boolean, TypeId::int64};
  if (letter == 'l' && (given.is_float() || given.scale() != 0)) {
    return fail(Errc::invalid_argument, "expected a whole number, not a ", given.to_string(), "; CAST it");
  }
  if (const size_t index = std::string_view("sifdtbl").find(letter); index != std::string_view::npos) {
    return Type(plain[index]);
  }
  if (letter == 'c') return common;
  if (letter == 'm' && given.is_integer()) return *common_type(given, TypeId::int8);
  if (letter == 'n' || letter == 'm') return given.is_numeric() ? given : TypeId::float64;
  if (letter == 'w') {
    if (given.id() != TypeId::decimal) return Type(TypeId::int64);
    return Type::decimal(std::min(given.precision() - given.scale() + 1, 38), 0);
  }
  if (letter == 'r' && given.id() == TypeId::decimal) {
    return Type::decimal(std::min(given.precision() + 1, 38), given.scale());
  }
  if (letter != 'x' && letter != 'k' && letter != 'e') return given;
  if (common.layout() != Layout::list) {
    return fail(Errc::invalid_argument, "expected an array or a map, not ", common.to_string());
  }
  if (letter == 'x') return given;
  const Type& element = common.fields()[0].type;
  if (common.id() == TypeId::map) return element.fields()[letter == 'e'].type;
  return letter == 'e' ? element : TypeId::int32;
}

inline Result<NodePtr> bind_call(const Function& function, std::vector<NodePtr> arguments) {
  std::string letters = function.parameters;
  const size_t fewest = std::min(letters.find_first_of("|*"), letters.size());
  std::erase(letters, '|');
  if (letters.ends_with('*')) {
    letters.pop_back();
    letters.resize(arguments.size(), letters.back());
  }
  if (arguments.size() < fewest || arguments.size() > letters.size()) {
    return fail(Errc::invalid_argument, function.name, "() does not take ", arguments.size(), " argument(s)");
  }
  Type common = arguments[0]->type;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (letters[index] != 'c') continue;
    LAKEKIT_TRY(common, combined_type(common, arguments[index]->type));
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    LAKEKIT_TRY(const Type type, lettered_type(letters[index], arguments[index]->type, common));
    LAKEKIT_TRY(arguments[index], converted(arguments[index], type));
  }
  LAKEKIT_TRY(const Type result, lettered_type(function.result, arguments[0]->type, common));
  return folded(make({.op = Op::call, .operands = std::move(arguments), .type = result, .function = &function}));
}

inline Result<NodePtr> bind_operator(const Node& node, std::vector<NodePtr> operands) {
  if (is_arithmetic(node.op)) return bind_arithmetic(operands[0], node.op, operands[1]);
  switch (node.op) {
    case Op::conjunction:
    case Op::disjunction:
      return bind_chain(node.op, operands);
    case Op::negation: {
      LAKEKIT_TRY(const NodePtr test, as_test(operands[0]));
      return bind_negation(test);
    }
    case Op::is_null:
      return make_test(Op::is_null, operands);
    case Op::in:
      return operands.size() == 1 ? bind_sorted_in(operands[0], node.set) : bind_in(operands);
    case Op::like:
      return bind_like(operands);
    case Op::field:
      return bind_field(operands[0], node.name);
    case Op::cast:
    case Op::try_cast:
      return bind_cast(node, operands[0]);
    case Op::choice:
      return bind_choice(std::move(operands));
    case Op::call:
      return bind_call(*node.function, std::move(operands));
    default:
      return bind_comparison(operands[0], node.op, operands[1]);
  }
}

inline Result<NodePtr> bind_node(const NodePtr& node, std::vector<NodePtr> operands, const Schema& schema) {
  if (node->tick.numerator != 0) {
    return fail(Errc::invalid_argument, node->name,
                " is not compared with a column whose unit is known; a table knows ",
                "those of the duration members that it was made from, and for any other column give a plain number");
  }
  if (node->is_literal()) return node;
  if (node->op == Op::column) {
    LAKEKIT_TRY(const size_t index, schema.index_of(node->name));
    return make({.op = Op::column, .type = schema[index].type, .index = index});
  }
  Result<NodePtr> bound = bind_operator(*node, std::move(operands));
  if (bound && (*bound)->weight > max_weight) return check_size(**bound).error();
  if (bound && (*bound)->can_fail && !(*bound)->source) {
    Node sourced = **bound;
    sourced.source = node;
    return make(std::move(sourced));
  }
  if (bound || bound.error().code() == Errc::out_of_memory) return bound;
  return fail(Errc::invalid_argument, "in ", quote(to_sql(*node)), ": ", bound.error().message());
}

LAKEKIT_INLINE Result<NodePtr> bind(const NodePtr& node, const Schema& schema) {
  return rebuild(node, [&](const NodePtr& part, std::vector<NodePtr> operands) {
    return bind_node(part, std::move(operands), schema);
  });
}

}  // namespace lakekit::detail::expr
