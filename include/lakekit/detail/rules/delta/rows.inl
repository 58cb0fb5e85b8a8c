// The rules that every row of a table must keep.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"

namespace lakekit::detail::rules {

LAKEKIT_INLINE void RowRules::add_test(std::string_view what, std::string_view sql,
                                       std::optional<size_t> generated_column, const Site& site) {
  const std::string claim = concat(what, " is ", quote(sql));
  const Result<Expr> parsed = Expr::parse(sql);
  if (!parsed) return site.at(what).leave_unchecked(parsed.error().message());
  const std::string spelling = to_lower(sql);
  if (spelling.find("now(") != std::string::npos || spelling.find("current_date") != std::string::npos ||
      spelling.find("current_timestamp") != std::string::npos) {
    return site.at(what).leave_unchecked("it depends on when a row was written");
  }
  for (const std::vector<std::string>& path : referenced_paths(*parsed)) {
    if (table_.schema.find(path[0])) continue;
    site.report("delta.rows.constraint", claim, concat("the table has no column ", quote(path[0])));
    return;
  }
  Result<BoundExpr> bound = generated_column
                                ? BoundExpr::bind_as(*parsed, table_.schema, table_.schema[*generated_column].type)
                                : BoundExpr::bind_filter(*parsed, table_.schema);
  if (!bound) return site.at(what).leave_unchecked(bound.error().message());
  tests_.push_back({*std::move(bound), claim, generated_column});
}

LAKEKIT_INLINE RowRules::RowRules(const delta::Definition& table, const Site& site) : table_(table) {
  for (const auto& [name, sql] : table.metadata.configuration) {
    if (name.starts_with("delta.constraints.")) add_test(quote(name), sql, std::nullopt, site);
  }
  for_each_field(table.schema.fields(), [&](const Field& field) {
    const std::optional<std::string> text = delta::metadata_text(field, delta::invariants_key);
    if (!text) return;
    const Result<Json> invariant = json::parse(*text);
    add_test(concat("the invariant of ", quote(field.name)),
             invariant ? (*invariant)["expression"]["expression"].text : *text, std::nullopt, site);
  });
  for (size_t index = 0; index < table.schema.size(); ++index) {
    const std::optional<std::string> sql = delta::metadata_text(table.schema[index], delta::generation_key);
    if (sql) add_test(concat("the generated column ", quote(table.schema[index].name)), *sql, index, site);
  }
}

LAKEKIT_INLINE Result<size_t> RowRules::Test::rows_kept(const Batch& rows) {
  LAKEKIT_TRY(const Column result, expression.evaluate(rows));
  const auto is_kept = [&](size_t row) {
    if (generated_column) return compare_rows(result, row, rows.columns[*generated_column], row) == 0;
    return !result.is_null(row) && get_bit(result.values.data(), row);
  };
  size_t row = 0;
  while (row < rows.rows && is_kept(row)) ++row;
  return row;
}

// The log does not say in which zone the writer worked out a timestamp's day or hour.
LAKEKIT_INLINE Result<bool> RowRules::Test::is_kept_in_some_zone(const Batch& rows, size_t row) {
  constexpr int64_t quarter_hour = 900'000'000;
  LAKEKIT_TRY(Batch shifted, slice(rows, row, 1));
  for (int64_t offset = -48 * quarter_hour; offset <= 56 * quarter_hour; offset += quarter_hour) {
    for (size_t index = 0; index < rows.columns.size(); ++index) {
      const Column& column = rows.columns[index];
      if (column.type.id() != TypeId::timestamp || column.is_null(row)) continue;
      const Value local = Value::from_integer(column.type, column.value_at(row).wide() + offset);
      LAKEKIT_TRY(shifted.columns[index], repeat(local, 1));
    }
    if (const Result<size_t> kept = rows_kept(shifted); kept && *kept == 1) return true;
  }
  return false;
}

LAKEKIT_INLINE Result<bool> RowRules::holds(Test& test, const Batch& rows, const Site& site) const {
  const Result<size_t> kept = test.rows_kept(rows);
  if (!kept) {
    if (kept.error().code() == Errc::out_of_memory) return kept.error();
    site.leave_unchecked(concat(test.claim, ": ", kept.error().message()));
    return false;
  }
  const size_t row = *kept;
  if (row == rows.rows) return true;
  LAKEKIT_TRY(const bool is_local, test.is_kept_in_some_zone(rows, row));
  if (is_local) {
    site.leave_unchecked(concat(test.claim, ", which holds only if the writer's time zone was not UTC"));
    return false;
  }
  std::vector<size_t> shown = test.expression.columns();
  if (test.generated_column) shown.push_back(*test.generated_column);
  std::vector<std::string> values;
  for (const size_t column : shown) {
    values.push_back(concat(rows.schema[column].name, " = ", quote(to_text(rows.columns[column].value_at(row)))));
  }
  return site.report(test.generated_column ? Rule("delta.rows.generated") : Rule("delta.rows.constraint"), test.claim,
                     concat("a row has ", join(values, ", ")));
}

inline bool forbids_nulls(const Field& field) {
  const std::span<const Field> inner = field.type.fields();
  return !field.nullable ||
         (field.type.id() != TypeId::variant && std::any_of(inner.begin(), inner.end(), forbids_nulls));
}

/// The dotted name of a field that is null in these rows, and may not be.
inline std::optional<std::string> forbidden_null(const Field& field, const Column& column, size_t begin, size_t end) {
  for (size_t row = begin; row < end; ++row) {
    if (column.is_null(row) && !field.nullable) return field.name;
    if (column.is_null(row) || field.type.id() == TypeId::variant) continue;
    const auto [first, last] = child_rows(column, row);
    for (size_t child = 0; child < column.children.size(); ++child) {
      const auto inner = forbidden_null(field.type.fields()[child], column.children[child], first, last);
      if (inner) return concat(field.name, '.', *inner);
    }
  }
  return std::nullopt;
}

inline bool check_identity(const Field& field, const Column& column, const Site& site) {
  const auto setting = [&field](std::string_view name) {
    const auto entry = field.metadata.find(concat("delta.identity.", name));
    return entry == field.metadata.end() ? std::string_view() : entry->second;
  };
  if (field.type.id() != TypeId::int64 || setting("allowExplicitInsert") != "false") return true;
  const int64_t start = parse_int(setting("start")).value_or(1);
  const int64_t step = parse_int(setting("step")).value_or(0);
  const std::optional<int64_t> mark = parse_int(setting("highWaterMark"));
  for (size_t row = 0; row < column.length && step != 0; ++row) {
    if (column.is_null(row)) continue;
    const int64_t value = column.values.as<int64_t>()[row];
    const Division steps = divide(Int128(value) - start, step);
    if (steps.remainder == 0 && steps.quotient >= 0 && mark && (step > 0 ? value <= *mark : value >= *mark)) continue;
    return site.report("delta.rows.identity",
                       concat(quote(field.name), " counts from ", start, " by ", step, " to ", mark.value_or(start)),
                       concat("a row has ", value));
  }
  return true;
}

LAKEKIT_INLINE Status RowRules::check(const Batch& rows, const Site& site) {
  for (size_t index = 0; index < table_.schema.size() && columns_sound_; ++index) {
    const Field& field = table_.schema[index];
    const auto name = forbids_nulls(field) ? forbidden_null(field, rows.columns[index], 0, rows.rows) : std::nullopt;
    if (name) site.report("delta.rows.not-null", concat(quote(*name), " is not nullable"), "a row has null there");
    columns_sound_ = check_identity(field, rows.columns[index], site) && !name;
  }
  for (auto test = tests_.begin(); test != tests_.end();) {
    LAKEKIT_TRY(const bool kept, holds(*test, rows, site));
    test = kept ? test + 1 : tests_.erase(test);
  }
  return {};
}

}  // namespace lakekit::detail::rules
