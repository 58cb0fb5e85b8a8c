// Giving rows of a table new values.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/ops/rows/assigner.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE Result<Assigner> Assigner::make(const Snapshot& table, const std::vector<Assignment>& set,
                                               const Schema& context, CastMode mode) {
  if (set.empty()) return fail(Errc::invalid_argument, "an update needs an assignment");
  Assigner assigner;
  assigner.schema_ = table.schema();
  assigner.assigned_.resize(table.schema().size());
  LAKEKIT_TRY(assigner.checks_, writing::RowChecks::make(table));
  LAKEKIT_TRY(assigner.identity_, Identity::of(*table.state().definition));
  for (const Assignment& assignment : set) {
    const Status added = assigner.add(assignment, context, mode);
    if (!added) return added.error().at("setting ", assignment.target.to_string());
  }
  return assigner;
}

LAKEKIT_INLINE Status Assigner::add(const Assignment& assignment, const Schema& context, CastMode mode) {
  LAKEKIT_TRY(const BoundExpr target, BoundExpr::bind(assignment.target, schema_));
  const FieldPath path = expr::path_of(target.root());
  if (path.empty()) return fail(Errc::invalid_argument, "only a column or a field of a struct can be set");
  if (assignment.value.empty()) return fail(Errc::invalid_argument, "there is no value");
  if (schema_[path[0]].metadata.contains(delta::generation_key)) {
    return fail(Errc::invalid_argument, "it is a generated column; set those it is computed from");
  }
  for (const Rule& rule : assigned_[path[0]] ? std::span(rules_) : std::span<Rule>()) {
    const auto shared = static_cast<ptrdiff_t>(std::min(path.size(), rule.path.size()));
    if (std::equal(path.begin(), path.begin() + shared, rule.path.begin())) {
      return fail(Errc::invalid_argument, "it is set twice");
    }
  }
  LAKEKIT_TRY(BoundExpr value, mode == CastMode::sql ? BoundExpr::bind_as(assignment.value, context, target.type())
                                                     : BoundExpr::bind(assignment.value, context));
  LAKEKIT_CHECK(check_cast(value.type(), target.type()));
  assigned_[path[0]] = true;
  rules_.push_back({assignment.target.to_string(), path, target.type(), std::move(value)});
  return {};
}

LAKEKIT_INLINE std::vector<size_t> Assigner::columns() const {
  std::vector<size_t> needed = identity_.key;
  std::vector<bool> replaced(schema_.size());
  for (const Rule& rule : rules_) {
    replaced[rule.path[0]] = rule.path.size() == 1;
    for (const size_t column : rule.value.columns()) needed.push_back(column);
  }
  for (size_t column = 0; column < schema_.size(); ++column) {
    if (!replaced[column]) needed.push_back(column);
  }
  return needed;
}

inline std::vector<size_t> positions_of(const std::vector<bool>& marked) {
  std::vector<size_t> positions;
  for (size_t position = 0; position < marked.size(); ++position) {
    if (marked[position]) positions.push_back(position);
  }
  return positions;
}

LAKEKIT_INLINE std::vector<size_t> Assigner::targets() const {
  std::vector<bool> changes = assigned_;
  for (size_t column = 0; column < changes.size(); ++column) {
    if (schema_[column].metadata.contains(delta::generation_key)) changes[column] = true;
  }
  return positions_of(changes);
}

LAKEKIT_INLINE std::vector<size_t> Assigner::sources() const {
  std::vector<bool> needed(schema_.size(), !checks_.takes_partial_rows());
  for (const size_t column : identity_.key) needed[column] = true;
  for (const Rule& rule : rules_) {
    if (rule.path.size() > 1) needed[rule.path[0]] = true;
    for (const size_t column : rule.value.columns()) needed[column] = true;
  }
  return positions_of(needed);
}

/// As in Spark, setting a field of a null struct makes a struct whose other fields are null.
inline Status store_at(Column& column, std::span<const size_t> fields, Column values) {
  if (fields.empty()) {
    column = std::move(values);
    return {};
  }
  for (size_t index = 0; index < column.children.size(); ++index) {
    LAKEKIT_TRY(column.children[index], field_of(column, index));
  }
  column.null_count = 0;
  return store_at(column.children[fields[0]], fields.subspan(1), std::move(values));
}

LAKEKIT_INLINE Result<Batch> Assigner::apply(const Batch& context, const BatchSource* places) {
  Batch rows = columns_from(context, 0, schema_);
  for (Rule& rule : rules_) {
    Result<Column> values = rule.value.evaluate(context);
    if (values) values = cast(*values, rule.type);
    if (!values) return values.error().at("setting ", rule.target);
    LAKEKIT_CHECK(store_at(rows.columns[rule.path[0]], std::span(rule.path).subspan(1), *std::move(values)));
  }
  LAKEKIT_CHECK(checks_.regenerate(rows));
  LAKEKIT_CHECK(check_identity(context, rows));
  const KeyPlaces keys(identity_.key, rows);
  LAKEKIT_CHECK(checks_.check(rows, places ? places : &keys));
  return rows;
}

LAKEKIT_INLINE Status Assigner::check_identity(const Batch& old_rows, const Batch& rows) const {
  for (const size_t column : identity_.key) {
    for (size_t row = 0; row < rows.rows; ++row) {
      if (compare_rows(old_rows.columns[column], row, rows.columns[column], row) == 0) continue;
      return fail(Errc::invalid_argument, "an update cannot change the key column ", quote(rows.schema[column].name),
                  ", which could double a key; delete the row and upsert another");
    }
  }
  for (const Rule& rule : rules_) {
    if (rule.path[0] != identity_.ordering || rows.columns[rule.path[0]].null_count == 0) continue;
    return fail(Errc::invalid_data, "the ordering column ", rule.target, " cannot be set to null");
  }
  return {};
}

}  // namespace lakekit::detail::rows
