// Making input rows fit a table.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/durations.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/expr/column_default.hpp"
#include "lakekit/detail/expr/syntax/quoted_names.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/write/length_limits.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::writing {

inline Result<std::optional<std::string>> invariant_of(const Field& field) {
  const auto text = delta::metadata_text(field, delta::invariants_key);
  if (!text) return std::nullopt;
  const auto document = json::parse(*text);
  if (!document) return document.error().at("the invariant of ", quote(field.name));
  return (*document)["expression"]["expression"].text;
}

struct RowChecks::Rules {
  struct Rule {
    BoundExpr expression;
    std::string complaint;
    size_t column = 0;  // of a generated one
  };

  std::shared_ptr<const delta::Definition> table;
  std::vector<Rule> tests;
  std::vector<Rule> generated;
  std::vector<LengthLimit> lengths;

  /// `type` is null for a test.
  Result<BoundExpr> bind(std::string_view what, std::string_view sql, const Type* type) const {
    const auto parsed = Expr::parse(with_backticks(sql, table->schema));
    if (!parsed) return parsed.error().at(what);
    auto bound =
        type ? BoundExpr::bind_as(*parsed, table->schema, *type) : BoundExpr::bind_filter(*parsed, table->schema);
    if (!bound) return bound.error().at(what);
    return bound;
  }

  Status add_test(const std::string& what, std::string_view sql) {
    LAKEKIT_TRY(BoundExpr test, bind(what, sql, nullptr));
    tests.push_back({std::move(test), concat("breaks ", what, " (", sql, ")")});
    return {};
  }

  Status add_invariants(std::span<const Field> fields) {
    for (const Field& field : fields) {
      LAKEKIT_TRY(const auto sql, invariant_of(field));
      if (sql) LAKEKIT_CHECK(add_test(concat("the invariant of ", quote(field.name)), *sql));
      LAKEKIT_CHECK(add_invariants(field.type.fields()));
    }
    return {};
  }

  Status add_generated(size_t index) {
    const Field& field = table->schema[index];
    const auto sql = delta::metadata_text(field, delta::generation_key);
    if (!sql) return {};
    const std::string what = concat("the generated column ", quote(field.name));
    LAKEKIT_TRY(BoundExpr value, bind(what, *sql, &field.type));
    generated.push_back({std::move(value), concat(what, " does not equal ", *sql, "; leave it out"), index});
    return {};
  }
};

LAKEKIT_INLINE Status require_rows(BoundExpr test, const Batch& rows, const BatchSource* source,
                                   std::string_view complaint) {
  LAKEKIT_TRY(const Buffer passed, test.select(rows));
  if (count_bits(passed.data(), rows.rows) == rows.rows) return {};
  size_t row = 0;
  while (get_bit(passed.data(), row)) ++row;
  std::vector<std::string> values;
  for (const size_t column : test.columns()) {
    const Value value = rows.columns[column].value_at(row);
    values.push_back(concat(rows.schema[column].name, " = ", value.is_null() ? "NULL" : quote(to_text(value))));
  }
  return delta::row_error(source, row, concat("the row with ", join(values, ", "), " ", complaint));
}

LAKEKIT_INLINE Result<RowChecks> RowChecks::make(const Snapshot& table) {
  auto rules = std::make_shared<Rules>();
  rules->table = table.state().definition;
  const std::string_view prefix = delta::property::constraint_prefix;
  for (const auto& [name, sql] : rules->table->metadata.configuration) {
    if (!name.starts_with(prefix)) continue;
    LAKEKIT_CHECK(rules->add_test(concat("the constraint ", quote(name.substr(prefix.size()))), sql));
  }
  LAKEKIT_CHECK(rules->add_invariants(rules->table->schema.fields()));
  for (size_t index = 0; index < rules->table->schema.size(); ++index) LAKEKIT_CHECK(rules->add_generated(index));
  rules->lengths = length_limits(rules->table->schema);
  RowChecks checks;
  checks.rules_ = std::move(rules);
  return checks;
}

LAKEKIT_INLINE Status RowChecks::check_columns(const Schema& input) const {
  const Schema& schema = rules_->table->schema;
  LAKEKIT_CHECK(check_names(input.fields()));
  for (const Field& field : input.fields()) {
    const auto index = schema.find(field.name);
    if (!index) {
      return fail(Errc::invalid_data, "the input has a column ", quote(field.name),
                  " that the table lacks; to add it, merge the schemas (--merge-schema)");
    }
    const Status fits = check_cast(field.type, schema[*index].type);
    if (!fits) return fail(Errc::invalid_data, "column ", quote(field.name), ": ", fits.error().message());
    Field stored = schema[*index];
    LAKEKIT_CHECK(share_duration_units(stored, field));
  }
  for (const Field& field : schema.fields()) {
    const bool computed = field.metadata.contains(delta::generation_key) || field.metadata.contains(delta::default_key);
    if (field.nullable || computed || input.find(field.name)) continue;
    return fail(Errc::invalid_data, "the input lacks the column ", quote(field.name), ", which is NOT NULL");
  }
  return {};
}

/// The column for a field that the input lacks. Generated ones are filled in afterwards.
inline Result<Column> missing_column(const Field& field, size_t rows) {
  LAKEKIT_TRY(const Value value, default_of(field));
  return repeat(value, rows);
}

inline Status check_shape(const Batch& batch) {
  bool whole = batch.columns.size() == batch.schema.size();
  for (const Column& column : batch.columns) whole &= column.length == batch.rows;
  if (whole) return {};
  return fail(Errc::invalid_argument, "a batch needs a column of ", batch.rows, " rows for each field of its schema");
}

LAKEKIT_INLINE Result<Batch> RowChecks::conform(const Batch& input, const BatchSource* source) const {
  LAKEKIT_CHECK(check_shape(input));
  const Schema& schema = rules_->table->schema;
  Batch rows = {schema, std::vector<Column>(schema.size()), input.rows};
  for (size_t index = 0; index < schema.size(); ++index) {
    const Field& field = schema[index];
    const bool in_place = index < input.schema.size() && input.schema[index].name == field.name;
    const auto given = in_place ? index : input.schema.find(field.name);
    size_t failed_row = 0;
    auto column = given ? cast(input.columns[*given], field.type, CastMode::exact, &failed_row)
                        : missing_column(field, rows.rows);
    if (!column && given && column.error().code() == Errc::invalid_data) {
      const bool too_narrow = field.type.is_numeric() && input.columns[*given].type.is_numeric();
      return delta::row_error(source, failed_row,
                              concat("column ", quote(field.name), ": ", column.error().message(),
                                     too_narrow ? "; alter --change-column gives it a wider type" : ""));
    }
    LAKEKIT_TRY(rows.columns[index], std::move(column));
  }
  for (const Rules::Rule& rule : rules_->generated) {
    if (input.schema.find(schema[rule.column].name)) continue;
    LAKEKIT_TRY(rows.columns[rule.column], BoundExpr(rule.expression).evaluate(rows));
  }
  return rows;
}

LAKEKIT_INLINE Status RowChecks::regenerate(Batch& rows) const {
  for (const Rules::Rule& rule : rules_->generated) {
    LAKEKIT_TRY(rows.columns[rule.column], BoundExpr(rule.expression).evaluate(rows));
  }
  return {};
}

LAKEKIT_INLINE bool RowChecks::takes_partial_rows() const {
  return rules_->tests.empty() && rules_->generated.empty() && rules_->lengths.empty();
}

LAKEKIT_INLINE Status RowChecks::check(const Batch& rows, const BatchSource* source) const {
  const delta::Definition& table = *rules_->table;
  LAKEKIT_CHECK(delta::check_values(table, rows, source));
  for (const LengthLimit& limit : rules_->lengths) {
    for (size_t row = 0; row < rows.rows; ++row) {
      if (!is_too_long(rows, row, limit)) continue;
      return delta::row_error(
          source, row,
          concat("column ", quote(table.schema[limit.path[0]].name), " holds text of more than the ", limit.characters,
                 " characters that its type allows"));
    }
  }
  for (const Rules::Rule& rule : rules_->tests) {
    LAKEKIT_CHECK(require_rows(rule.expression, rows, source, rule.complaint));
  }
  for (const Rules::Rule& rule : rules_->generated) {
    LAKEKIT_TRY(const Column expected, BoundExpr(rule.expression).evaluate(rows));
    for (size_t row = 0; row < rows.rows; ++row) {
      if (compare_rows(expected, row, rows.columns[rule.column], row) != 0)
        return delta::row_error(source, row, rule.complaint);
    }
  }
  return {};
}

}  // namespace lakekit::detail::writing
