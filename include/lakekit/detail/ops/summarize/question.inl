// Reading what a summary asks for.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/field_index.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"
#include "lakekit/detail/ops/summarize/question.hpp"

namespace lakekit::detail::summary {

/// Takes `AS name` from the end of an item. Without it, the name is the item as it is written.
inline Result<std::string> take_name(std::string_view& sql) {
  std::string_view after = sql;
  const auto before = expr::take_until(after, "as");
  if (!before) return std::string(sql);
  const expr::Token name = expr::read_token(after, 0);
  const bool is_name = name.kind == expr::Token::Kind::word || name.kind == expr::Token::Kind::quoted_name;
  if (!is_name || !expr::is_blank(after.substr(name.end))) {
    return fail(Errc::invalid_argument, "expected one name after AS, in `backticks` if it is not a plain word");
  }
  sql = *before;
  return name.text;
}

struct Signature {
  const char* name;
  Function function;
  size_t arguments;
};

inline constexpr Signature signatures[] = {
    {"count", Function::count, 1}, {"sum", Function::sum, 1}, {"avg", Function::avg, 1},
    {"min", Function::min, 1},     {"max", Function::max, 1}, {"min_by", Function::min, 2},
    {"max_by", Function::max, 2},
};

inline Result<Call> read_call(std::string_view sql) {
  Call call;
  LAKEKIT_TRY(call.name, take_name(sql));
  for (const Signature& signature : signatures) {
    if (!expr::take_first(sql, signature.name)) continue;
    const auto inner = expr::take_first(sql, "(") ? expr::take_until(sql, ")") : std::nullopt;
    if (!inner || !expr::is_blank(sql)) break;
    call.function = signature.function;
    if (call.function == Function::count && *inner == "*") return call;
    if (std::string_view rest = *inner; expr::take_first(rest, "distinct") && !expr::is_blank(rest)) {
      return fail(Errc::unsupported, "there is no DISTINCT; group by that column, and count the rows that come out");
    }
    for (const std::string_view argument : expr::list_items(*inner)) {
      LAKEKIT_TRY(call.arguments.emplace_back(), Expr::parse(argument));
    }
    if (call.arguments.size() == signature.arguments) return call;
    return fail(Errc::invalid_argument, signature.name, "() takes ", signature.arguments, " argument(s)");
  }
  return fail(Errc::invalid_argument, "expected one call of count, min, max, sum, avg, min_by or max_by");
}

LAKEKIT_INLINE Result<Call> Call::parse(std::string_view sql) {
  Result<Call> call = read_call(sql);
  if (!call) return call.error().at("computing ", quote(sql));
  return call;
}

inline Result<Field> add_key(Question& question, std::string_view sql) {
  const Schema& source = question.values.source();
  Field field = {.name = std::string(sql)};
  if (!source.find(sql)) {
    LAKEKIT_TRY(field.name, take_name(sql));
  }
  LAKEKIT_TRY(const Expr key, ordering::column_or_sql(sql, source));
  LAKEKIT_TRY(field.type, question.values.add(key));
  const BoundExpr& bound = question.values.values().back();
  if (bound.columns().empty()) return fail(Errc::invalid_argument, "name a column to group by");
  const FieldPath path = expr::path_of(bound.root());
  if (field.name == sql && path.size() == 1) field.name = source[path[0]].name;
  ++question.keys;
  return field;
}

inline Result<Field> add_aggregate(Question& question, const Call& call) {
  question.aggregates.push_back({call, question.values.values().size()});
  std::vector<Type> types;
  for (const Expr& argument : call.arguments) {
    LAKEKIT_TRY(types.emplace_back(), question.values.add(argument));
  }
  if (call.function == Function::count) return Field{call.name, TypeId::int64};
  const Type& type = types[0];
  if (call.function == Function::min || call.function == Function::max) return Field{call.name, type};
  if (!type.is_numeric() && type.id() != TypeId::null) {
    return fail(Errc::invalid_argument, "it needs a number, not a ", type.to_string(), "; CAST it");
  }
  if (call.function == Function::avg || type.is_float()) return Field{call.name, TypeId::float64};
  const bool is_wide = type.id() == TypeId::decimal || type.id() == TypeId::uint64;
  return Field{call.name, is_wide ? Type::decimal(38, type.scale()) : TypeId::int64};
}

LAKEKIT_INLINE Result<Question> Question::make(const Schema& source, const SummaryOptions& options) {
  Question question = {ordering::RowValues(source)};
  std::vector<Field> fields;
  for (const std::string& list : options.by) {
    for (const std::string_view item :
         source.find(list) ? std::vector<std::string_view>{list} : expr::list_items(list)) {
      const Result<Field> field = add_key(question, item);
      if (!field) return field.error().at("grouping by ", quote(item));
      fields.push_back(*field);
    }
  }
  const std::vector<std::string> lists =
      options.compute.empty() ? std::vector<std::string>{"count(*)"} : options.compute;
  for (const std::string& list : lists) {
    for (const std::string_view item : expr::list_items(list)) {
      LAKEKIT_TRY(const Call call, Call::parse(item));
      const Result<Field> field = add_aggregate(question, call);
      if (!field) return field.error().at("computing ", quote(item));
      fields.push_back(*field);
    }
  }
  FieldIndex earlier;
  for (size_t at = 0; at < fields.size(); ++at) {
    if (!earlier.find(std::span(fields).first(at), fields[at].name)) continue;
    return fail(Errc::invalid_argument, "two columns would be called ", quote(fields[at].name), "; name one with AS");
  }
  question.answer = std::move(fields);
  return question;
}

}  // namespace lakekit::detail::summary
