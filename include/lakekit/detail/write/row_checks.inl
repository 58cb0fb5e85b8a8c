// Making input rows fit a table.
#pragma once

#include "lakekit/codec/json/node.hpp"
#include "lakekit/core/config.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/data/cast/cast.hpp"
#include "lakekit/data/format/value_text.hpp"
#include "lakekit/data/select.hpp"
#include "lakekit/log/schema_json.hpp"
#include "lakekit/log/state.hpp"
#include "lakekit/table/length_limits.hpp"
#include "lakekit/table/row_checks.hpp"

namespace lakekit::detail::table {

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

  std::shared_ptr<const delta::TableDefinition> table;
  std::vector<Rule> tests;
  std::vector<Rule> generated;
  std::vector<LengthLimit> lengths;

  /// `type` is null for a test.
  Result<BoundExpr> bind(std::string_view what, std::string_view sql, const Type* type) const {
    const auto parsed = Expr::parse(sql);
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

  /// The column for a field that the input lacks. Generated ones are filled in afterwards.
  Result<Column> missing_column(const Field& field, const Batch& rows) const {
    const auto sql = delta::metadata_text(field, delta::default_key);
    if (!sql) return repeat(Value::null(field.type), rows.rows);
    LAKEKIT_TRY(BoundExpr value, bind(concat("the default of ", quote(field.name)), *sql, &field.type));
    if (!value.columns().empty()) return fail(Errc::corrupt, "the default of ", quote(field.name), " names a column");
    return value.evaluate(rows);
  }
};

LAKEKIT_INLINE Error row_error(const BatchSource* source, size_t row, std::string_view cause) {
  const std::string place = source ? source->place_of(row) : std::string();
  const Error error(Errc::invalid_data, cause);
  return place.empty() ? error : error.at(place);
}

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
  return row_error(source, row, concat("the row with ", join(values, ", "), " ", complaint));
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
  }
  for (const Field& field : schema.fields()) {
    const bool computed = field.metadata.contains(delta::generation_key) || field.metadata.contains(delta::default_key);
    if (field.nullable || computed || input.find(field.name)) continue;
    return fail(Errc::invalid_data, "the input lacks the column ", quote(field.name), ", which is NOT NULL");
  }
  return {};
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
                        : rules_->missing_column(field, rows);
    if (!column && given && column.error().code() == Errc::invalid_data) {
      return row_error(source, failed_row, concat("column ", quote(field.name), ": ", column.error().message()));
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

/// For a string column with rows and no dictionary.
inline bool all_utf8(const Column& column) {
  const int32_t* offsets = column.offsets.as<int32_t>();
  const int32_t end = offsets[column.length];
  const char* bytes = column.values.as<char>();
  bool splits_character = false;  // two broken strings can join into a sound one
  for (size_t row = 1; row < column.length && offsets[row] < end; ++row) {
    splits_character |= (bytes[offsets[row]] & 0xc0) == 0x80;
  }
  return !splits_character && is_utf8({bytes + offsets[0], static_cast<size_t>(end - offsets[0])});
}

/// False if no row can break the field's NOT NULL or hold a string that is not UTF-8, at any depth.
inline bool may_hold_fault(const Field& field, const Column& column) {
  if (!field.nullable && column.null_count != 0) return true;
  if (field.type.id() == TypeId::string && column.dictionary) {
    // Every batch comes with the whole dictionary, so a large one is cheaper to check by the rows that use it.
    return column.dictionary->values.size() > 64 * column.length || may_hold_fault(field, *column.dictionary);
  }
  if (field.type.id() == TypeId::string && column.length != 0) return !all_utf8(column);
  for (size_t child = 0; child < column.children.size(); ++child) {
    if (may_hold_fault(field.type.fields()[child], column.children[child])) return true;
  }
  return false;
}

/// What is wrong with one row, after the field's dotted name; empty if nothing is.
inline std::string fault_at(const Field& field, const Column& column, size_t row) {
  if (column.is_null(row)) return field.nullable ? "" : concat(field.name, "' is NOT NULL, and the row has no value");
  if (field.type.id() == TypeId::string && !is_utf8(column.bytes_at(row))) {
    return concat(field.name, "' holds text that is not UTF-8; convert it, or store it as binary");
  }
  const auto [begin, end] = child_rows(column, row);
  for (size_t child = 0; child < column.children.size(); ++child) {
    for (size_t inner = begin; inner < end; ++inner) {
      const std::string fault = fault_at(field.type.fields()[child], column.children[child], inner);
      if (!fault.empty()) return concat(field.name, '.', fault);
    }
  }
  return {};
}

inline Status check_values(const Field& field, const Column& column, bool partitions, const BatchSource* source) {
  if (may_hold_fault(field, column)) {
    for (size_t row = 0; row < column.length; ++row) {
      const std::string fault = fault_at(field, column, row);
      if (!fault.empty()) return row_error(source, row, concat("column '", fault));
    }
  }
  if (!partitions || field.nullable || field.type.layout() != Layout::bytes) return {};
  for (size_t row = 0; row < column.length; ++row) {
    if (!column.bytes_at(row).empty()) continue;
    return row_error(source, row,
                     concat("column ", quote(field.name), " is NOT NULL, and an empty partition value reads as null"));
  }
  return {};
}

LAKEKIT_INLINE Status RowChecks::check(const Batch& rows, const BatchSource* source) const {
  const delta::TableDefinition& table = *rules_->table;
  for (size_t index = 0; index < table.schema.size(); ++index) {
    LAKEKIT_CHECK(check_values(table.schema[index], rows.columns[index], table.is_partition_field(index), source));
  }
  for (const LengthLimit& limit : rules_->lengths) {
    for (size_t row = 0; row < rows.rows; ++row) {
      if (!is_too_long(rows, row, limit)) continue;
      return row_error(source, row,
                       concat("column ", quote(table.schema[limit.path[0]].name), " holds text of more than the ",
                              limit.characters, " characters that its type allows"));
    }
  }
  for (const Rules::Rule& rule : rules_->tests) {
    LAKEKIT_CHECK(require_rows(rule.expression, rows, source, rule.complaint));
  }
  for (const Rules::Rule& rule : rules_->generated) {
    LAKEKIT_TRY(const Column expected, BoundExpr(rule.expression).evaluate(rows));
    for (size_t row = 0; row < rows.rows; ++row) {
      if (compare_rows(expected, row, rows.columns[rule.column], row) != 0)
        return row_error(source, row, rule.complaint);
    }
  }
  return {};
}

}  // namespace lakekit::detail::table
