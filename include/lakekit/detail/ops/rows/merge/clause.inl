// Reading a WHEN clause.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/merge.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"
#include "lakekit/detail/ops/rows/merge/plan.hpp"

namespace lakekit {
namespace detail::merging {

inline Error expected_in_clause(std::string_view what) {
  return fail(Errc::invalid_argument, "expected ", what);
}

inline Result<MergeClause::Rows> read_rows_of_clause(std::string_view& sql) {
  expr::take_first(sql, "when");
  const bool negated = expr::take_first(sql, "not");
  if (!expr::take_first(sql, "matched")) return expected_in_clause("MATCHED, NOT MATCHED or NOT MATCHED BY SOURCE");
  if (!negated) return MergeClause::Rows::matched;
  if (!expr::take_first(sql, "by") || expr::take_first(sql, "target")) return MergeClause::Rows::not_matched;
  if (!expr::take_first(sql, "source")) return expected_in_clause("SOURCE or TARGET after BY");
  return MergeClause::Rows::not_matched_by_source;
}

/// Tells the clause's own THEN from that of a CASE.
inline bool starts_with_action(std::string_view sql) {
  if (expr::take_first(sql, "update")) return expr::take_first(sql, "set");
  if (expr::take_first(sql, "insert")) return expr::take_first(sql, "*") || expr::take_first(sql, "(");
  return expr::take_first(sql, "delete") && expr::is_blank(sql);
}

/// Takes all up to the action.
inline Result<Expr> read_condition(std::string_view& sql) {
  const bool conditional = expr::take_first(sql, "and");
  const char* const start = sql.data();
  while (const auto before = expr::take_until(sql, "then")) {
    if (!conditional && !expr::is_blank(*before)) return expected_in_clause("AND or THEN after MATCHED");
    if (!starts_with_action(sql)) continue;
    const auto length = static_cast<size_t>(sql.data() - start) - std::string_view("then").size();
    return conditional ? Expr::parse(trim({start, length})) : Expr();
  }
  return expected_in_clause("THEN UPDATE SET ..., THEN DELETE, THEN INSERT * or THEN INSERT (...) VALUES (...)");
}

inline bool is_star(std::string_view sql) {
  return expr::take_first(sql, "*") && expr::is_blank(sql);
}

inline Status add_assignment(std::vector<Assignment>& set, std::string_view target, std::string_view value) {
  LAKEKIT_TRY(set.emplace_back().target, Expr::parse(target));
  LAKEKIT_TRY(set.back().value, Expr::parse(trim(value)));
  return {};
}

inline Status read_updates(std::string_view sql, std::vector<Assignment>& set) {
  for (std::string_view item : expr::list_items(sql)) {
    const auto target = expr::take_until(item, "=");
    if (!target) return expected_in_clause(concat("COLUMN = VALUE, not ", quote(item)));
    LAKEKIT_CHECK(add_assignment(set, *target, item));
  }
  return {};
}

inline std::vector<std::string_view> take_bracketed(std::string_view& sql) {
  const auto inner = expr::take_first(sql, "(") ? expr::take_until(sql, ")") : std::nullopt;
  return inner ? expr::list_items(*inner) : std::vector<std::string_view>();
}

inline Status read_inserts(std::string_view sql, std::vector<Assignment>& set) {
  const auto columns = take_bracketed(sql);
  const auto values = expr::take_first(sql, "values") ? take_bracketed(sql) : std::vector<std::string_view>();
  if (values.empty() || values.size() != columns.size() || !expr::is_blank(sql)) {
    return expected_in_clause("INSERT * or INSERT (...) VALUES (...), with one value for each column");
  }
  for (size_t at = 0; at < columns.size(); ++at) LAKEKIT_CHECK(add_assignment(set, columns[at], values[at]));
  return {};
}

inline Result<MergeClause> read_clause(std::string_view sql) {
  MergeClause clause;
  LAKEKIT_TRY(clause.rows, read_rows_of_clause(sql));
  LAKEKIT_TRY(clause.condition, read_condition(sql));
  if (expr::take_first(sql, "update") && expr::take_first(sql, "set")) {
    if (!is_star(sql)) LAKEKIT_CHECK(read_updates(sql, clause.set));
  } else if (expr::take_first(sql, "insert")) {
    clause.action = MergeClause::Action::insert;
    if (!is_star(sql)) LAKEKIT_CHECK(read_inserts(sql, clause.set));
  } else {
    clause.action = MergeClause::Action::remove;
  }
  LAKEKIT_CHECK(check_action(clause));
  return clause;
}

}  // namespace detail::merging

LAKEKIT_INLINE Result<MergeClause> MergeClause::parse(std::string_view sql) {
  Result<MergeClause> clause = detail::merging::read_clause(sql);
  if (!clause) return clause.error().at("the clause ", detail::quote(sql));
  return clause;
}

}  // namespace lakekit
