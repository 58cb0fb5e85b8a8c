// Resolving a merge's names, and finding the keys in its condition.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"
#include "lakekit/detail/ops/rows/merge/plan.hpp"

namespace lakekit::detail::merging {

using Action = MergeClause::Action;
using Rows = MergeClause::Rows;

inline const char* name_of(Rows rows) {
  return rows == Rows::matched ? "MATCHED" : rows == Rows::not_matched ? "NOT MATCHED" : "NOT MATCHED BY SOURCE";
}

LAKEKIT_INLINE Status check_action(const MergeClause& clause) {
  if ((clause.rows == Rows::not_matched) != (clause.action == Action::insert)) {
    return fail(Errc::invalid_argument, name_of(clause.rows), " can only ",
                clause.rows == Rows::not_matched ? "INSERT" : "UPDATE or DELETE");
  }
  if (clause.rows == Rows::not_matched_by_source && clause.action == Action::update && clause.set.empty()) {
    return fail(Errc::invalid_argument, "NOT MATCHED BY SOURCE has no input row for *; name the columns to set");
  }
  return {};
}

LAKEKIT_INLINE Schema stored_input(const MergeOptions& options, const Schema& input) {
  std::vector<bool> stored(input.size());
  for (const MergeClause& clause : options.when) {
    if (clause.action != Action::remove && clause.set.empty()) return input;
    for (const Assignment& assignment : clause.set) {
      for (const std::vector<std::string>& path : referenced_paths(assignment.target)) {
        const bool qualified = path.size() > 1 && equals_ignoring_case(path[0], "t");
        if (const auto column = input.find(path[qualified])) stored[*column] = true;
      }
    }
  }
  std::vector<Field> fields;
  for (size_t column = 0; column < input.size(); ++column) {
    if (stored[column]) fields.push_back(input[column]);
  }
  return fields;
}

/// Gives each column of an expression its name in a joint row.
class Qualifier {
 public:
  Qualifier(const Schema& table, const Schema& input, Rows rows) : table_(table), input_(input), rows_(rows) {}

  Result<Expr> qualify(const Expr& expression) const {
    if (expression.empty() || expression.node()->is_literal()) return expression;
    LAKEKIT_CHECK(expr::check_size(*expression.node()));
    const auto is_qualified = [this](const expr::Node& node) {
      return node.op == expr::Op::field && node[0].op == expr::Op::column && is_alias(node[0].name, node.name);
    };
    const auto replace = [&](const expr::NodePtr& node, std::vector<expr::NodePtr> operands) -> Result<expr::NodePtr> {
      if (node->op != expr::Op::column && !is_qualified(*node)) return expr::with_operands(node, std::move(operands));
      LAKEKIT_TRY(const Expr named, is_qualified(*node) ? column_of((*node)[0].name, node->name) : column(node->name));
      return named.node();
    };
    LAKEKIT_TRY(expr::NodePtr qualified, expr::rebuild(expression.node(), replace, is_qualified));
    return Expr(std::move(qualified));
  }

 private:
  const Schema& side(std::string_view alias) const { return equals_ignoring_case(alias, "t") ? table_ : input_; }

  /// A struct may be called `t` or `s` too.
  bool is_alias(std::string_view first, std::string_view second) const {
    if (!equals_ignoring_case(first, "t") && !equals_ignoring_case(first, "s")) return false;
    return side(first).find(second) || (!table_.find(first) && !input_.find(first));
  }

  Result<Expr> column_of(std::string_view alias, std::string_view name) const {
    const bool stored = equals_ignoring_case(alias, "t");
    if (rows_ == (stored ? Rows::not_matched : Rows::not_matched_by_source)) {
      return fail(Errc::invalid_argument, "there is no row of the ", stored ? "table" : "input", " for ", alias, '.',
                  quote_name(name));
    }
    const Result<size_t> index = side(alias).index_of(name);
    if (!index) return index.error().at(stored ? "the table" : "the input");
    return col(concat(stored ? "t." : "s.", side(alias)[*index].name));
  }

  Result<Expr> column(std::string_view name) const {
    const bool stored = rows_ != Rows::not_matched && table_.find(name);
    const bool given = rows_ != Rows::not_matched_by_source && input_.find(name);
    if (stored && given) {
      return fail(Errc::invalid_argument, "both the table and the input have a column ", quote(name), "; write t.",
                  quote_name(name), " or s.", quote_name(name));
    }
    if (stored || given) return column_of(stored ? "t" : "s", name);
    if (const size_t dot = name.rfind('.'); dot != name.npos) {  // as `col("t.id")` has
      return qualify(col(name.substr(0, dot)).field(name.substr(dot + 1)));
    }
    return column_of(rows_ == Rows::not_matched ? "s" : "t", name);
  }

  const Schema& table_;
  const Schema& input_;
  Rows rows_;
};

/// An expression of joint rows that names only the table's columns, in the table's own names.
inline Expr unqualified(const Expr& expression) {
  return substitute_columns(expression, [](std::string_view name) { return col(name.substr(2)); });
}

inline bool names_side(const Expr& qualified, char alias) {
  const auto paths = referenced_paths(qualified);
  return std::any_of(paths.begin(), paths.end(), [&](const auto& path) { return path[0][0] == alias; });
}

inline void add_columns(std::vector<size_t>& ascending, std::span<const size_t> more) {
  ascending.insert(ascending.end(), more.begin(), more.end());
  std::sort(ascending.begin(), ascending.end());
  ascending.erase(std::unique(ascending.begin(), ascending.end()), ascending.end());
}

class Planner {
 public:
  Planner(const Snapshot& table, const Schema& input) : table_(table), input_(input) {
    std::vector<Field> fields;
    for (const Field& field : table.schema().fields()) fields.push_back({"t." + field.name, field.type});
    for (const Field& field : input.fields()) fields.push_back({"s." + field.name, field.type});
    plan_.table = table.schema();
    plan_.joint = std::move(fields);
  }

  Result<Plan> make(const MergeOptions& options) {
    if (options.on.empty() || options.when.empty()) {
      return fail(Errc::invalid_argument, "a merge needs a condition to match rows on, and a WHEN clause");
    }
    LAKEKIT_CHECK(check_names(input_.fields()));
    LAKEKIT_TRY(plan_.checks, writing::RowChecks::make(table_));
    if (const Status bound = bind_on(options.on); !bound) return bound.error().at("ON ", options.on.to_string());
    plan_.by_source_filter = Expr(false);
    for (const MergeClause& clause : options.when) {
      if (const Status added = add_clause(clause); !added) return added.error().at("WHEN ", name_of(clause.rows));
    }
    return std::move(plan_);
  }

 private:
  Result<Expr> qualify(const Expr& expression, Rows rows) const {
    return Qualifier(plan_.table, input_, rows).qualify(expression);
  }

  /// Each side gets its own of `columns`.
  void note(std::vector<size_t> Side::*list, std::span<const size_t> columns) {
    std::vector<size_t> parts[2];
    for (const size_t column : columns) parts[column >= plan_.table.size()].push_back(column);
    add_columns(plan_.target.*list, parts[0]);
    add_columns(plan_.source.*list, parts[1]);
  }

  Status add_key(const Expr& stored, const Expr& given, bool null_matches) {
    LAKEKIT_TRY(plan_.target.keys.emplace_back(), BoundExpr::bind(stored, plan_.joint));
    LAKEKIT_TRY(plan_.source.keys.emplace_back(), BoundExpr::bind(given, plan_.joint));
    note(&Side::key_columns, plan_.target.keys.back().columns());
    note(&Side::key_columns, plan_.source.keys.back().columns());
    plan_.stored_keys.push_back(unqualified(stored));
    plan_.null_matches.push_back(null_matches);
    return {};
  }

  /// True if `test` equates a flat value of the table's row with one of the input's, and so became a key.
  Result<bool> take_as_key(const Expr& test) {
    const expr::Node& node = *test.node();
    if (node.op != expr::Op::equal && node.op != expr::Op::null_safe_equal) return false;
    Expr stored(node.operands[0]);
    Expr given(node.operands[1]);
    if (names_side(stored, 's')) std::swap(stored, given);
    if (names_side(stored, 's') || names_side(given, 't') || !names_side(stored, 't')) return false;
    LAKEKIT_TRY(const BoundExpr bound, BoundExpr::bind(test, plan_.joint));
    if (bound.root().op != node.op) return false;
    const Type& common = bound.root()[0].type;
    if (common.is_nested() || common.id() == TypeId::null) return false;
    const auto as_common = [&](const Expr& side) { return Expr(expr::make_cast(expr::Op::cast, side.node(), common)); };
    LAKEKIT_CHECK(add_key(as_common(stored), as_common(given), node.op == expr::Op::null_safe_equal));
    return true;
  }

  Status bind_on(const Expr& written) {
    LAKEKIT_TRY(const Expr on, qualify(written, Rows::matched));
    LAKEKIT_TRY(const BoundExpr whole, BoundExpr::bind_filter(on, plan_.joint));
    note(&Side::on_columns, whole.columns());
    Expr rest;
    for (const expr::NodePtr& node :
         on.node()->op == expr::Op::conjunction ? on.node()->operands : std::vector{on.node()}) {
      const Expr test(node);
      if (!names_side(test, 's')) {
        plan_.stored_filter = plan_.stored_filter && unqualified(test);
        continue;
      }
      LAKEKIT_TRY(const bool is_key, take_as_key(test));
      if (!is_key) rest = rest && test;
    }
    if (plan_.stored_keys.empty()) LAKEKIT_CHECK(add_key(Expr(1), Expr(1), false));
    LAKEKIT_TRY(plan_.rest, BoundExpr::bind_filter(rest, plan_.joint));
    for (const auto& needed : {whole.columns(), plan_.rest.columns(), plan_.target.key_columns}) {
      note(&Side::columns, needed);
    }
    return {};
  }

  /// Targets in the table's own names, and values in those of a joint row.
  Result<std::vector<Assignment>> assignments_of(const MergeClause& clause) const {
    std::vector<Assignment> set;
    for (const Assignment& assignment : clause.set) {
      LAKEKIT_TRY(const Expr target, qualify(assignment.target, Rows::not_matched_by_source));
      LAKEKIT_TRY(const Expr value, qualify(assignment.value, clause.rows));
      set.push_back({unqualified(target), value});
    }
    if (!set.empty()) return set;
    for (const Field& field : input_.fields()) {
      const auto column = plan_.table.find(field.name);
      if (!column || plan_.table[*column].metadata.contains(delta::generation_key)) continue;
      set.push_back({col(plan_.table[*column].name), col("s." + field.name)});
    }
    if (set.empty()) return fail(Errc::invalid_data, "the input has none of the table's columns for * to take");
    return set;
  }

  Status bind_insert(Step& step, const std::vector<Assignment>& set, CastMode mode) const {
    std::vector<Field> fields;
    for (const Assignment& assignment : set) {
      if (assignment.target.empty() || assignment.target.node()->op != expr::Op::column || assignment.value.empty()) {
        return fail(Errc::invalid_argument, "INSERT takes whole columns, and a value for each");
      }
      LAKEKIT_TRY(const size_t column, plan_.table.index_of(assignment.target.node()->name));
      const Field& field = plan_.table[column];
      auto value = mode == CastMode::sql ? BoundExpr::bind_as(assignment.value, plan_.joint, field.type)
                                         : BoundExpr::bind(assignment.value, plan_.joint);
      if (!value) return value.error().at("column ", quote(field.name));
      fields.push_back({field.name, value->type()});
      step.values.push_back(*std::move(value));
    }
    step.inserted = std::move(fields);
    return plan_.checks.check_columns(step.inserted);
  }

  Status add_clause(const MergeClause& clause) {
    LAKEKIT_CHECK(check_action(clause));
    if (std::exchange(ended_[static_cast<size_t>(clause.rows)], clause.condition.empty())) {
      return fail(Errc::invalid_argument, "an earlier clause takes all these rows; give that one a condition");
    }
    Step step{.action = clause.action};
    LAKEKIT_TRY(const Expr condition, qualify(clause.condition, clause.rows));
    LAKEKIT_TRY(step.condition, BoundExpr::bind_filter(condition, plan_.joint));
    std::vector<size_t> needed = step.condition.columns();
    if (clause.action != Action::remove) {
      LAKEKIT_TRY(const auto set, assignments_of(clause));
      // `*` stores an input's values as a write does, and so refuses what a cast would round.
      const CastMode mode = clause.set.empty() ? CastMode::exact : CastMode::sql;
      if (clause.action == Action::insert) {
        LAKEKIT_CHECK(bind_insert(step, set, mode));
        plan_.not_matched.push_back(std::move(step));
        return {};
      }
      LAKEKIT_TRY(step.assigner, rows::Assigner::make(table_, set, plan_.joint, mode));
      add_columns(needed, step.assigner.columns());
    }
    if (clause.rows == Rows::matched) {
      note(&Side::columns, needed);
      plan_.matched.push_back(std::move(step));
      return {};
    }
    // A condition that can fail must not be tried on rows that are matched.
    plan_.by_source_filter = plan_.by_source_filter || (step.condition.can_fail() ? Expr() : unqualified(condition));
    add_columns(plan_.by_source_columns, needed);
    add_columns(plan_.by_source_columns, plan_.target.on_columns);
    plan_.by_source.push_back(std::move(step));
    return {};
  }

  const Snapshot& table_;
  const Schema& input_;
  Plan plan_;
  bool ended_[3] = {};  // by `Rows`: there has been a clause without a condition
};

LAKEKIT_INLINE Result<Plan> Plan::make(const Snapshot& table, const Schema& input, const MergeOptions& options) {
  return Planner(table, input).make(options);
}

LAKEKIT_INLINE Batch Plan::spread(std::span<const Column> rows, size_t count, std::span<const size_t> columns) const {
  Batch batch = {joint, std::vector<Column>(joint.size()), count};
  for (size_t at = 0; at < columns.size(); ++at) batch.columns[columns[at]] = rows[at];
  return batch;
}

LAKEKIT_INLINE std::vector<std::string> Plan::names(std::span<const size_t> columns) const {
  std::vector<std::string> found;
  for (const size_t column : columns) found.push_back(table[column].name);
  return found;
}

}  // namespace lakekit::detail::merging
