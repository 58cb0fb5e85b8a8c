// Reading SQL expressions, by recursive descent.
#pragma once

#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"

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
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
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

/// The first fault is kept and ends the input, so that every rule unwinds without checks of its own.
class Parser {
 public:
  explicit Parser(std::string_view sql) : sql_(sql) { seek(0); }

  Result<Expr> parse() {
    NodePtr root = expression();
    if (token_.kind != Kind::end) expected("an operator");
    LAKEKIT_CHECK(std::move(status_));
    LAKEKIT_CHECK(check_size(*root));
    return Expr(std::move(root));
  }

 private:
  using Kind = Token::Kind;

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

  /// For loops that make the tree deeper without recursing.
  NodePtr limited(const NodePtr& node) {
    const Status fits = check_size(*node);
    return fits ? node : refuse(fits.error().message());
  }

  NodePtr nested(NodePtr (Parser::*rule)()) {
    if (++nesting_ > max_depth + 1) return refuse(concat("the expression nests over ", max_depth, " deep"));
    const NodePtr node = (this->*rule)();
    --nesting_;
    return limited(node);
  }

  NodePtr expression() { return nested(&Parser::disjunction); }
  NodePtr disjunction() { return chain(Op::disjunction, &Parser::conjunction); }
  NodePtr conjunction() { return chain(Op::conjunction, &Parser::negation); }

  NodePtr chain(Op op, NodePtr (Parser::*link)()) {
    std::vector<NodePtr> links;
    do {
      links.push_back((this->*link)());
    } while (accept(symbol_of(op)));
    return make_chain(op, links);
  }

  NodePtr negation() { return accept("not") || accept("!") ? negate_if(true, nested(&Parser::negation)) : predicate(); }

  NodePtr predicate() {
    const NodePtr subject = comparison();
    if (accept("is")) {
      const bool negated = accept("not");
      return negate_if(negated, after_is(subject));
    }
    const bool negated = accept("not");
    if (accept("in")) {
      expect("(");
      if (sees(")")) return expected("a value");
      return negate_if(negated, make(Op::in, list({subject})));
    }
    if (accept("between")) {
      const NodePtr low = make_binary(Op::greater_equal, subject, comparison());
      expect("and");
      return negate_if(negated, make_chain(Op::conjunction, {low, make_binary(Op::less_equal, subject, comparison())}));
    }
    if (accept("like")) return negate_if(negated, make_binary(Op::like, subject, pattern()));
    if (accept("ilike")) {
      return negate_if(negated, make_binary(Op::like, make_call("lower", subject), make_call("lower", pattern())));
    }
    if (accept("rlike") || accept("regexp")) return negate_if(negated, make_call("regexp_like", subject, comparison()));
    return negated ? expected("IN, BETWEEN or LIKE") : subject;
  }

  NodePtr after_is(const NodePtr& subject) {
    if (accept("null") || accept("unknown")) return make_unary(Op::is_null, subject);
    if (sees("true") || sees("false")) return make_binary(Op::null_safe_equal, subject, primary());
    if (!accept("distinct")) return expected("NULL, TRUE, FALSE or DISTINCT FROM");
    expect("from");
    return negate_if(true, make_binary(Op::null_safe_equal, subject, comparison()));
  }

  /// A LIKE pattern, respelled with backslashes if it names another escape.
  NodePtr pattern() {
    NodePtr written = comparison();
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

  NodePtr comparison() {
    NodePtr left = sum();
    while (true) {
      const auto op = accept("==")   ? Op::equal
                      : accept("!=") ? Op::not_equal
                                     : accept_operator(Op::equal, Op::null_safe_equal);
      if (!op) return left;
      left = limited(make_binary(*op, left, sum()));
    }
  }

  NodePtr sum() {
    NodePtr left = product();
    while (true) {
      if (accept("||")) {
        left = limited(make_call("concat", left, product()));
      } else if (const auto op = accept_operator(Op::add, Op::subtract)) {
        left = limited(accept_interval() ? shifted(left, *op == Op::subtract) : make_binary(*op, left, product()));
      } else {
        return left;
      }
    }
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

  NodePtr product() {
    NodePtr left = signed_term();
    while (const auto op = accept_operator(Op::multiply, Op::modulo)) {
      left = limited(make_binary(*op, left, signed_term()));
    }
    return left;
  }

  NodePtr signed_term() {
    if (accept_interval()) return duration();
    if (accept("+")) return nested(&Parser::signed_term);
    if (!accept("-")) return suffixed(primary());
    if (token_.kind != Kind::number) return make_call("negative", nested(&Parser::signed_term));
    return suffixed(constant(number_value('-' + token_.text)));
  }

  NodePtr suffixed(NodePtr node) {
    while (true) {
      if (accept(".")) {
        if (token_.kind != Kind::word && token_.kind != Kind::quoted_name) return expected("a field's name");
        node = limited(Expr(node).field(take()).node());
      } else if (accept("[")) {
        node = limited(make_call("get", node, expression()));
        expect("]");
      } else if (accept("::")) {
        node = limited(make_cast(Op::cast, node, type()));
      } else {
        return node;
      }
    }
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
    if (accept("(")) {
      NodePtr inner = expression();
      expect(")");
      return inner;
    }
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
    const NodePtr subject = sees("when") ? nullptr : expression();
    std::vector<NodePtr> branches;
    do {
      expect("when");
      branches.push_back(subject ? make_binary(Op::equal, subject, expression()) : expression());
      expect("then");
      branches.push_back(expression());
    } while (sees("when"));
    branches.push_back(accept("else") ? expression() : make_null());
    expect("end");
    return make(Op::choice, branches);
  }

  Type type() {
    if (!status_) return {};
    std::string_view rest = sql_.substr(token_.start);
    const Result<Type> parsed = parse_type_prefix(rest);
    if (!parsed) return refuse(parsed.error().message())->type;
    seek(sql_.size() - rest.size());
    return *parsed;
  }

  /// Adds expressions up to the closing bracket.
  std::vector<NodePtr> list(std::vector<NodePtr> items) {
    if (accept(")")) return items;
    do {
      items.push_back(expression());
    } while (accept(","));
    expect(")");
    return items;
  }

  NodePtr call(const std::string& name) {
    if (name == "cast" || name == "try_cast") {
      const NodePtr operand = expression();
      expect("as");
      const Type target = type();
      expect(")");
      return make_cast(name == "cast" ? Op::cast : Op::try_cast, operand, target);
    }
    if (name == "extract") {
      const std::string part = to_lower(take());
      if (part == "timestampadd") return refuse("expected a part of a date, such as YEAR");
      expect("from");
      return named_call(part, list({}));
    }
    const Function* function = find_function(name);
    if (!function || !function->has(Function::unit_first)) return named_call(name, list({}));
    if (token_.kind != Kind::word) return expected("a unit, such as DAY");
    const NodePtr unit = make_string(take());
    expect(",");
    return named_call(name, list({unit}));
  }

  NodePtr named_call(const std::string& name, const std::vector<NodePtr>& arguments) {
    if (NodePtr shorthand = make_shorthand(name, arguments)) return shorthand;
    if (find_function(name)) return make_call(name, arguments);
    return refuse(concat("lakekit has no function ", quote(name), " of ", arguments.size(), " argument(s)"),
                  Errc::unsupported);
  }

  std::string_view sql_;
  Token token_;
  uint32_t nesting_ = 0;
  Status status_;
};

}  // namespace detail::expr

LAKEKIT_INLINE Result<Expr> Expr::parse(std::string_view sql) {
  return detail::expr::Parser(sql).parse();
}

}  // namespace lakekit
