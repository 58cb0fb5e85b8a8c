// Reading SQL expressions, by the precedence of their operators.
#pragma once

#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"
#include "lakekit/detail/platform/clock.hpp"

namespace lakekit {
namespace detail::expr {

inline const Function* find_function(std::string_view lower_name) {
  for (const auto family : {text_functions(), time_functions(), value_functions()}) {
    for (const Function& function : family) {
      if (lower_name == function.name) return &function;
    }
  }
  return nullptr;
}

inline NodePtr make_call(Label name, const std::vector<NodePtr>& arguments) {
  return make({.op = Op::call, .operands = arguments, .function = find_function(name)});
}

inline NodePtr make_call(Label name, const NodePtr& argument) {
  return make_call(name, std::vector{argument});
}

inline NodePtr make_call(Label name, const NodePtr& first, const NodePtr& second) {
  return make_call(name, std::vector{first, second});
}

inline NodePtr negate_if(bool negated, const NodePtr& test) {
  return negated ? make_unary(Op::negation, test) : test;
}

/// The clock is read once, here, so that pruning and filtering agree on the time.
inline NodePtr make_clock_reading(bool date) {
  const Timestamp now = system_now();
  const Value value = date ? Value(std::chrono::floor<std::chrono::days>(now)) : Value(now);
  return make({.type = value.type(), .value = value, .name = date ? "current_date()" : "current_timestamp()"});
}

/// Functions that are other ways to write an operator. Null if `name` with that many arguments is none of them.
inline NodePtr make_shorthand(std::string_view name, const std::vector<NodePtr>& arguments) {
  const size_t count = arguments.size();
  if (count == 0 && (name == "now" || name == "current_timestamp" || name == "current_date")) {
    return make_clock_reading(name == "current_date");
  }
  if (count == 1 && (name == "isnull" || name == "isnotnull")) {
    return negate_if(name == "isnotnull", make(Op::is_null, arguments));
  }
  if (count == 1 && (name == "to_date" || name == "date")) return make_cast(Op::cast, arguments[0], TypeId::date);
  if (count == 1 && (name == "to_timestamp" || name == "timestamp")) {
    return make_cast(Op::cast, arguments[0], TypeId::timestamp);
  }
  if (count == 2 && name == "mod") return make(Op::modulo, arguments);
  if (count == 3 && name == "if") return make(Op::choice, arguments);
  if (count == 2 && name == "nullif") return make(Op::choice, {make(Op::equal, arguments), make_null(), arguments[0]});
  if (count == 0 || (name != "coalesce" && name != "nvl" && name != "ifnull")) return nullptr;
  std::vector<NodePtr> branches;
  for (size_t index = 0; index + 1 < count; ++index) {
    branches.push_back(negate_if(true, make_unary(Op::is_null, arguments[index])));
    branches.push_back(arguments[index]);
  }
  branches.push_back(arguments.back());
  return count == 1 ? arguments[0] : make(Op::choice, branches);
}

/// What waits for an operand is kept in a list, and not in calls, so the stack does not grow with the nesting. A rule
/// that returns null has added to that list, and its operand comes next.
///
/// The first fault is kept and ends the input, so that every rule finishes without checks of its own.
class Parser {
 public:
  explicit Parser(std::string_view sql) : sql_(sql) { seek(0); }

  Result<Expr> parse() {
    NodePtr root = await(Level::disjunction, {.resume = &Parser::close_whole});
    while (!open_.empty()) {
      root = root ? after_operand(root) : first_operand();
      if (root) root = limited(root);
    }
    if (token_.kind != Kind::end) expected("an operator");
    LAKEKIT_CHECK(std::move(status_));
    LAKEKIT_CHECK(check_size(*root));
    return Expr(std::move(root));
  }

 private:
  using Kind = Token::Kind;

  /// How tightly an operator binds, from the loosest.
  enum class Level : uint8_t { disjunction, conjunction, negation, predicate, comparison, sum, product, sign, suffix };

  /// An operator or a bracket whose next operand is being read.
  struct Open {
    NodePtr (Parser::*resume)(Open&) = nullptr;  // is called with that operand added to `parts`
    Level makes = Level::suffix;                 // only an operator this loose may follow what `resume` gives
    Op op = Op::literal;
    bool negated = false;
    std::string name = {};  // of a function
    std::vector<NodePtr> parts = {};
    NodePtr subject = nullptr;           // of CASE
    Level loosest = Level::disjunction;  // of the operators that the operand may hold
  };

  void seek(size_t position) {
    if (!status_) return;
    token_ = read_token(sql_, position);
    if (token_.kind == Kind::malformed) refuse(token_.text);
  }

  std::string take() {
    std::string text = std::move(token_.text);
    seek(token_.end);
    return text;
  }

  NodePtr refuse(Label cause, Errc code = Errc::invalid_argument) {
    if (status_) status_ = fail(code, "expression ", quote(sql_), ", position ", token_.start + 1, ": ", cause);
    token_ = {};
    return make_null();
  }

  NodePtr expected(Label what) {
    if (token_.kind == Kind::end) return refuse(concat("expected ", what, " before the end"));
    return refuse(concat("expected ", what, ", not ", quote(token_.text)));
  }

  bool sees(Label word) const {
    return (token_.kind == Kind::word || token_.kind == Kind::symbol) && equals_ignoring_case(token_.text, word);
  }

  bool accept(Label word) {
    if (!sees(word)) return false;
    take();
    return true;
  }

  void expect(Label word) {
    if (!accept(word)) expected(quote(word));
  }

  NodePtr limited(const NodePtr& node) {
    const Status fits = check_size(*node);
    return fits ? node : refuse(fits.error().message());
  }

  /// True for what can repeat without end before any node is made.
  static bool nests(const Open& open) {
    return open.loosest == Level::disjunction || open.makes == Level::negation || open.makes == Level::sign;
  }

  NodePtr await(Level loosest, Open open) {
    open.loosest = loosest;
    nesting_ += nests(open);
    if (nesting_ > max_depth + 1) refuse(concat("the expression nests over ", max_depth, " deep"));
    open_.push_back(std::move(open));
    return nullptr;
  }

  NodePtr await_expression(Open open) { return await(Level::disjunction, std::move(open)); }

  /// Takes the operator that follows `operand`, or else hands it to what waits for it.
  NodePtr after_operand(const NodePtr& operand) {
    for (auto code = static_cast<int>(made_); code >= static_cast<int>(open_.back().loosest); --code) {
      made_ = static_cast<Level>(code);
      if (std::optional<NodePtr> longer = take_operator(made_, operand)) return *std::move(longer);
    }
    Open open = std::move(open_.back());
    open_.pop_back();
    nesting_ -= nests(open);
    open.parts.push_back(operand);
    made_ = open.makes;
    return (this->*open.resume)(open);
  }

  /// Nothing if no operator of that level is next.
  std::optional<NodePtr> take_operator(Level level, const NodePtr& left) {
    switch (level) {
      case Level::disjunction:
      case Level::conjunction: {
        const Op op = level == Level::disjunction ? Op::disjunction : Op::conjunction;
        if (!accept(symbol_of(op))) return std::nullopt;
        return await_right(level, {.resume = &Parser::close_link, .op = op, .parts = {left}});
      }
      case Level::predicate:
        return predicate(left);
      case Level::comparison:
      case Level::sum:
      case Level::product:
        return binary(level, left);
      case Level::suffix:
        return suffix(left);
      default:
        return std::nullopt;
    }
  }

  /// For the right side of an operator of `level`.
  NodePtr await_right(Level level, Open open) {
    open.makes = level == Level::predicate ? Level::conjunction : level;  // predicates do not chain
    return await(static_cast<Level>(static_cast<int>(level) + 1), std::move(open));
  }

  NodePtr close_whole(Open& open) { return open.parts[0]; }
  NodePtr close_operator(Open& open) { return negate_if(open.negated, make(open.op, open.parts)); }
  NodePtr close_function(Open& open) { return negate_if(open.negated, make_call(open.name, open.parts)); }

  NodePtr close_link(Open& chain) {
    const Level level = chain.makes;
    return accept(symbol_of(chain.op)) ? await_right(level, std::move(chain)) : make_chain(chain.op, chain.parts);
  }

  std::optional<NodePtr> predicate(const NodePtr& subject) {
    made_ = Level::negation;
    if (accept("is")) return after_is(subject);
    const bool negated = accept("not");
    const auto await_operand = [&](NodePtr (Parser::*resume)(Open&), const char* function) {
      return await_right(Level::predicate,
                         {.resume = resume, .negated = negated, .name = function, .parts = {subject}});
    };
    if (accept("in")) {
      expect("(");
      if (sees(")")) return expected("a value");
      return await_expression({.resume = &Parser::close_item,
                               .makes = Level::conjunction,
                               .op = Op::in,
                               .negated = negated,
                               .parts = {subject}});
    }
    if (accept("between")) return await_operand(&Parser::close_between, "");
    if (accept("like")) return await_operand(&Parser::close_like, "");
    if (accept("ilike")) return await_operand(&Parser::close_like, "lower");
    if (accept("rlike") || accept("regexp")) return await_operand(&Parser::close_function, "regexp_like");
    return negated ? std::optional(expected("IN, BETWEEN or LIKE")) : std::nullopt;
  }

  NodePtr after_is(const NodePtr& subject) {
    const bool negated = accept("not");
    if (accept("null") || accept("unknown")) return negate_if(negated, make_unary(Op::is_null, subject));
    if (sees("true") || sees("false")) {
      return negate_if(negated, make_binary(Op::null_safe_equal, subject, constant(Value(sees("true")))));
    }
    if (!accept("distinct")) return expected("NULL, TRUE, FALSE or DISTINCT FROM");
    expect("from");
    return await_right(Level::predicate, {.resume = &Parser::close_distinct, .negated = negated, .parts = {subject}});
  }

  NodePtr close_distinct(Open& open) {
    return negate_if(open.negated, negate_if(true, make(Op::null_safe_equal, open.parts)));
  }

  NodePtr close_between(Open& open) {
    if (open.parts.size() == 2) {
      expect("and");
      return await_right(Level::predicate, std::move(open));
    }
    const NodePtr low = make_binary(Op::greater_equal, open.parts[0], open.parts[1]);
    const NodePtr high = make_binary(Op::less_equal, open.parts[0], open.parts[2]);
    return negate_if(open.negated, make_chain(Op::conjunction, {low, high}));
  }

  /// For ILIKE, both sides go through the function `open.name`.
  NodePtr close_like(Open& open) {
    open.parts[1] = pattern(open.parts[1]);
    for (NodePtr& side : open.parts) side = open.name.empty() ? side : make_call(open.name, side);
    return negate_if(open.negated, make(Op::like, open.parts));
  }

  /// A LIKE pattern, respelled with backslashes if it names another escape.
  NodePtr pattern(const NodePtr& written) {
    if (!accept("escape")) return written;
    if (written->type.id() != TypeId::string || !written->is_literal() || token_.kind != Kind::string ||
        token_.text.size() != 1) {
      return refuse("ESCAPE needs a constant pattern and one character");
    }
    const char escape = take()[0];
    std::string respelled;
    bool escaped = false;
    for (const char letter : written->value.bytes()) {
      if (escaped || (letter == '\\' && escape != '\\')) respelled += '\\';
      escaped = !escaped && letter == escape;
      if (!escaped) respelled += letter;
    }
    return make_string(respelled);
  }

  std::optional<Op> accept_operator(Op first, Op last) {
    for (auto code = static_cast<uint8_t>(first); code <= static_cast<uint8_t>(last); ++code) {
      if (accept(symbol_of(static_cast<Op>(code)))) return static_cast<Op>(code);
    }
    return std::nullopt;
  }

  std::optional<Op> accept_binary(Level level) {
    if (level == Level::product) return accept_operator(Op::multiply, Op::modulo);
    if (level == Level::sum) return accept_operator(Op::add, Op::subtract);
    return accept("==") ? Op::equal : accept("!=") ? Op::not_equal : accept_operator(Op::equal, Op::null_safe_equal);
  }

  std::optional<NodePtr> binary(Level level, const NodePtr& left) {
    if (level == Level::sum && accept("||")) {
      return await_right(level, {.resume = &Parser::close_function, .name = "concat", .parts = {left}});
    }
    const std::optional<Op> op = accept_binary(level);
    if (!op) return std::nullopt;
    if (level == Level::sum && accept_interval()) return shifted(left, *op == Op::subtract);
    return await_right(level, {.resume = &Parser::close_operator, .op = *op, .parts = {left}});
  }

  /// `interval` is a fair name for a column, so it is the keyword only before an amount.
  bool accept_interval() {
    if (!sees("interval")) return false;
    const Kind next = read_token(sql_, token_.end).kind;
    return (next == Kind::number || next == Kind::string) && accept("interval");
  }

  /// After INTERVAL: `7 DAYS`, `'7' DAY` or `'7 days'`.
  NodePtr shifted(const NodePtr& instant, bool backwards) {
    const std::string written = take();
    const size_t space = written.find(' ');
    int64_t amount = 0;
    if (!parse_integer(written.substr(0, space), amount) || !range_of(TypeId::int32).holds(amount)) {
      return refuse("an INTERVAL is a whole number and a unit, such as INTERVAL 7 DAYS");
    }
    if (space != written.npos) {
      return interval_call(trim(std::string_view(written).substr(space)), backwards ? -amount : amount, instant);
    }
    if (token_.kind != Kind::word) return expected("a unit, such as DAYS");
    return interval_call(take(), backwards ? -amount : amount, instant);
  }

  NodePtr interval_call(std::string_view unit, int64_t amount, const NodePtr& instant) {
    std::string singular = to_lower(unit);
    if (singular.ends_with('s')) singular.pop_back();
    if (singular.empty() || singular.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != singular.npos) {
      return refuse("an INTERVAL has one unit; add several, one after the other");
    }
    return make_call("timestampadd", {make_string(singular), make_literal(amount), instant});
  }

  /// After an INTERVAL that stands alone, to be compared with a column of durations.
  NodePtr duration() {
    const std::string amount = take();
    for (const NamedTick& unit : named_ticks) {
      const std::string word = to_lower(unit.name);
      if (!accept(word) && !accept(word + 's')) continue;
      if (int64_t count = 0; parse_integer(amount, count)) return make_interval(count, unit.tick);
      Result<Value> count = parse_value(amount, TypeId::float64);
      return count ? make_interval(*std::move(count), unit.tick) : refuse("an INTERVAL is a number and a unit");
    }
    return expected("a unit, from NANOSECONDS to DAYS");
  }

  /// A value, or an operator that stands before one.
  NodePtr first_operand() {
    if (open_.back().loosest <= Level::negation && (accept("not") || accept("!"))) {
      return await(Level::negation, {.resume = &Parser::close_operator, .makes = Level::negation, .op = Op::negation});
    }
    made_ = Level::sign;
    if (accept_interval()) return duration();
    if (accept("+")) return await(Level::sign, {.resume = &Parser::close_whole, .makes = Level::sign});
    made_ = Level::suffix;
    if (!accept("-")) return primary();
    if (token_.kind == Kind::number) return constant(number_value('-' + token_.text));
    return await(Level::sign, {.resume = &Parser::close_function, .makes = Level::sign, .name = "negative"});
  }

  std::optional<NodePtr> suffix(const NodePtr& node) {
    if (accept("[")) return await_expression({.resume = &Parser::close_subscript, .parts = {node}});
    if (accept("::")) return make_cast(Op::cast, node, type());
    if (!accept(".")) return std::nullopt;
    if (token_.kind != Kind::word && token_.kind != Kind::quoted_name) return expected("a field's name");
    return Expr(node).field(take()).node();
  }

  NodePtr close_subscript(Open& open) {
    expect("]");
    return make_call("get", open.parts);
  }

  NodePtr close_bracket(Open& open) {
    expect(")");
    return open.parts[0];
  }

  /// Takes the token that `value` was read from.
  NodePtr constant(Result<Value> value) {
    if (!value) return refuse(value.error().message());
    take();
    return make_literal(*std::move(value));
  }

  /// Tells the keyword CASE from a column of that name.
  bool value_follows() const {
    const Token next = read_token(sql_, token_.end);
    if (next.kind == Kind::symbol) return next.text == "(" || next.text == "-";
    for (const char* word : {"and", "or", "not", "is", "in", "like", "between", "as"}) {
      if (next.kind == Kind::word && equals_ignoring_case(next.text, word)) return false;
    }
    return next.kind != Kind::end;
  }

  NodePtr primary() {
    if (token_.kind == Kind::number) return constant(number_value(token_.text));
    if (token_.kind == Kind::quoted_name) return make({.op = Op::column, .name = take()});
    if (token_.kind == Kind::string) {
      const bool double_quoted = sql_[token_.start] == '"';
      std::string text;
      while (token_.kind == Kind::string) text += take();
      return make({.type = TypeId::string, .value = std::move(text), .double_quoted = double_quoted});
    }
    if (accept("(")) return await_expression({.resume = &Parser::close_bracket});
    if (accept("null")) return make_null();
    if (sees("true") || sees("false")) return constant(Value(sees("true")));
    if (sees("case") && value_follows() && accept("case")) return choice();
    const bool clock = sees("current_date") || sees("current_timestamp");
    if (token_.kind != Kind::word) return expected("a value");
    if (sees("and") || sees("or") || sees("not")) return expected("a value, or a name in backticks");
    const std::string word = take();
    if (token_.kind == Kind::string) return typed_literal(to_lower(word));
    if (accept("(")) return call(to_lower(word));
    return clock ? make_shorthand(to_lower(word), {}) : col(word).node();
  }

  NodePtr typed_literal(const std::string& prefix) {
    for (const TypeId id : {TypeId::date, TypeId::time, TypeId::timestamp, TypeId::timestamp_ntz}) {
      const bool named = prefix == base_name(id) || (id == TypeId::timestamp && prefix == "timestamp_ltz");
      if (named) return constant(parse_value(token_.text, id));
    }
    if (prefix != "x") return expected("an operator");
    const std::string digits = token_.text.size() % 2 ? '0' + token_.text : token_.text;
    std::string bytes;
    for (size_t at = 0; at < digits.size(); at += 2) {
      if (hex_digit(digits[at]) < 0 || hex_digit(digits[at + 1]) < 0) return expected("hexadecimal digits");
      bytes += static_cast<char>(hex_digit(digits[at]) * 16 + hex_digit(digits[at + 1]));
    }
    return constant(Value::from_bytes(TypeId::binary, std::move(bytes)));
  }

  NodePtr choice() {
    return await_expression({.resume = accept("when") ? &Parser::close_when : &Parser::close_case_subject});
  }

  NodePtr close_case_subject(Open& open) {
    expect("when");
    return await_expression({.resume = &Parser::close_when, .subject = open.parts[0]});
  }

  NodePtr close_when(Open& open) {
    if (open.subject) open.parts.back() = make_binary(Op::equal, open.subject, open.parts.back());
    expect("then");
    open.resume = &Parser::close_then;
    return await_expression(std::move(open));
  }

  NodePtr close_then(Open& open) {
    const bool tests_again = accept("when");
    open.resume = tests_again ? &Parser::close_when : &Parser::close_else;
    if (tests_again || accept("else")) return await_expression(std::move(open));
    open.parts.push_back(make_null());
    return close_else(open);
  }

  NodePtr close_else(Open& open) {
    expect("end");
    return make(Op::choice, open.parts);
  }

  Type type() {
    if (!status_) return {};
    std::string_view rest = sql_.substr(token_.start);
    const Result<Type> parsed = parse_type_prefix(rest);
    if (!parsed) return refuse(parsed.error().message())->type;
    seek(sql_.size() - rest.size());
    return *parsed;
  }

  /// Of IN, or of a function's arguments.
  NodePtr close_item(Open& list) {
    if (accept(",")) return await_expression(std::move(list));
    expect(")");
    return list.op == Op::in ? close_operator(list) : named_call(list.name, list.parts);
  }

  /// Reads the arguments that follow those `given`, up to the closing bracket.
  NodePtr argument_list(const std::string& name, std::vector<NodePtr> given) {
    if (accept(")")) return named_call(name, given);
    return await_expression({.resume = &Parser::close_item, .name = name, .parts = std::move(given)});
  }

  NodePtr close_cast(Open& open) {
    expect("as");
    const Type target = type();
    expect(")");
    return make_cast(open.op, open.parts[0], target);
  }

  NodePtr call(const std::string& name) {
    if (name == "cast" || name == "try_cast") {
      return await_expression({.resume = &Parser::close_cast, .op = name == "cast" ? Op::cast : Op::try_cast});
    }
    if (name == "extract") {
      const std::string part = to_lower(take());
      if (part == "timestampadd") return refuse("expected a part of a date, such as YEAR");
      expect("from");
      return argument_list(part, {});
    }
    const Function* function = find_function(name);
    if (!function || !function->has(Function::unit_first)) return argument_list(name, {});
    if (token_.kind != Kind::word) return expected("a unit, such as DAY");
    const NodePtr unit = make_string(take());
    expect(",");
    return argument_list(name, {unit});
  }

  NodePtr named_call(const std::string& name, const std::vector<NodePtr>& arguments) {
    if (NodePtr shorthand = make_shorthand(name, arguments)) return shorthand;
    if (find_function(name)) return make_call(name, arguments);
    return refuse(concat("lakekit has no function ", quote(name), " of ", arguments.size(), " argument(s)"),
                  Errc::unsupported);
  }

  std::string_view sql_;
  Token token_;
  std::vector<Open> open_;
  Level made_ = Level::suffix;  // the tightest operator that may follow the latest operand
  uint32_t nesting_ = 0;
  Status status_;
};

}  // namespace detail::expr

LAKEKIT_INLINE Result<Expr> Expr::parse(std::string_view sql) {
  return detail::expr::Parser(sql).parse();
}

}  // namespace lakekit
