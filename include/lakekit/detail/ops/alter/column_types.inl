// Giving columns other types: by Delta's type widening, or by a rewrite.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/ops/alter/column_types.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/stored_rows.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::altering {

LAKEKIT_INLINE Result<Field> retyped(const Field& field, const Field& wanted) {
  if (!wanted.nullable && field.nullable) {
    return fail(Errc::invalid_argument, "only its type can change; for NOT NULL, add a constraint");
  }
  const Field given = txn::added_field({field.name, wanted.type});
  const SettleField take_type = [](Field& stored, const Field& other, const std::string&) -> Status {
    LAKEKIT_CHECK(check_cast(stored.type, other.type));
    if (!(stored.type == other.type)) stored.metadata.erase(delta::declared_type_key);
    stored.type = other.type;
    return {};
  };
  LAKEKIT_TRY(const auto united, unite_fields({&field, 1}, {&given, 1}, NotNull::stays, take_type));
  LAKEKIT_TRY(const auto back, unite_fields({&given, 1}, {&field, 1}, NotNull::stays, take_type));
  if (!(united[0].type == given.type) || !(back[0].type == field.type)) {
    return fail(Errc::invalid_argument, "its fields are ", field.type.to_string(),
                "; name them in that order, and add, drop or rename one on its own");
  }
  return united[0];
}

/// True if `test` holds for some flat type that differs between two types of one shape.
inline bool any_change(const Type& from, const Type& to, bool (*test)(const Type& from, const Type& to)) {
  if (!from.is_nested()) return !(from == to) && test(from, to);
  for (size_t at = 0; at < from.fields().size(); ++at) {
    if (any_change(from.fields()[at].type, to.fields()[at].type, test)) return true;
  }
  return false;
}

/// The protocol allows a little less than `widens_to`.
inline bool is_no_widening(const Type& from, const Type& to) {
  const bool short_decimal = from.is_integer() && to.id() == TypeId::decimal && to.precision() - to.scale() < 10;
  return !widens_to(from, to) || to.id() == TypeId::float32 || short_decimal;
}

inline bool files_can_stay(const delta::Definition& table, const Schema& schema) {
  for (const size_t column : table.partition_fields) {
    // The text of any other partition value would have to change.
    if (!(table.schema[column].type == schema[column].type) && !schema[column].type.is_integer()) return false;
  }
  return table.settings.type_widening && !any_change(table.schema.as_type(), schema.as_type(), is_no_widening);
}

/// Once every file is new, none has an older type.
inline std::vector<Field> without_type_changes(std::span<const Field> given) {
  std::vector<Field> fields(given.begin(), given.end());
  for (Field& field : fields) {
    field.metadata.erase(delta::type_changes_key);
    if (field.type.is_nested()) field.type = field.type.with_fields(without_type_changes(field.type.fields()));
  }
  return fields;
}

/// A cast takes the nearest float, but a whole number may be a key or an id, of which every digit counts.
inline Status check_digits(const Batch& before, const Batch& after, const BatchSource& source) {
  const auto may_round = [](const Type& from, const Type& to) { return from.is_integer() && to.is_float(); };
  for (size_t index = 0; index < before.columns.size(); ++index) {
    const Column& column = before.columns[index];
    if (!any_change(column.type, after.columns[index].type, may_round)) continue;
    LAKEKIT_TRY(const Column back, cast(after.columns[index], column.type, CastMode::or_null));
    for (size_t row = 0; row < before.rows; ++row) {
      if (compare_rows(column, row, back, row) == 0) continue;
      return delta::row_error(&source, row,
                              concat("column ", quote(before.schema[index].name), ": ", to_text(column.value_at(row)),
                                     " would lose digits as a float; change it to a decimal"));
    }
  }
  return {};
}

inline Status stage_schema(txn::Staging& staging, const Schema& schema) {
  delta::Metadata metadata = staging.definition().metadata;
  LAKEKIT_CHECK(delta::set_schema(metadata, schema));
  return txn::stage_metadata(staging, std::move(metadata),
                             {.operation = "CHANGE COLUMN", .parameters = {{"schema", schema.to_string()}}});
}

inline Status rewrite_as(txn::Staging& staging, const Schema& schema) {
  LAKEKIT_TRY(const Snapshot before, staging.view());
  LAKEKIT_TRY(const auto files, staging.read_files({}));
  txn::Change removal = {.metrics = {{"numRemovedFiles", files.size()}}};
  for (const snapshot::MatchedFile& file : files) {
    removal.actions.removes.push_back(delta::removal_of(file.add, staging.now_millis()));
  }
  LAKEKIT_CHECK(staging.stage(std::move(removal)));
  LAKEKIT_CHECK(stage_schema(staging, without_type_changes(schema.fields())));

  LAKEKIT_TRY(const Snapshot after, staging.view());
  LAKEKIT_TRY(const writing::RowChecks checks, writing::RowChecks::make(after));
  LAKEKIT_TRY(writing::DataWriter writer, staging.open_writer());
  LAKEKIT_TRY(Scan scan, before.scan());
  LAKEKIT_CHECK(for_each_batch(scan, [&](const Batch& stored) -> Status {
    LAKEKIT_TRY(const Batch rows, checks.conform(stored, &scan));
    LAKEKIT_CHECK(check_digits(stored, rows, scan));
    LAKEKIT_CHECK(checks.check(rows, &scan));
    return writer.write(rows);
  }));
  txn::Change addition;
  LAKEKIT_TRY(addition.actions.adds, staging.finish_writer(writer));
  addition.metrics = {{"numAddedFiles", addition.actions.adds.size()}};
  return staging.stage(std::move(addition));
}

LAKEKIT_INLINE Status stage_types(txn::Staging& staging, const Schema& schema) {
  const delta::Definition& table = staging.definition();
  if (schema == table.schema) return {};
  if (files_can_stay(table, schema)) {
    return stage_schema(staging, txn::with_type_changes(table.schema.fields(), schema.fields()));
  }
  const auto changes = [&](const std::string& name) {
    const auto column = schema.find(name);
    return column && !(schema[*column].type == table.schema[*column].type);
  };
  const bool new_keys = std::any_of(table.settings.key.begin(), table.settings.key.end(), changes);
  LAKEKIT_CHECK(rewrite_as(staging, schema));
  return new_keys ? txn::check_stored_keys(staging) : Status();  // '07' and '7' become one number
}

}  // namespace lakekit::detail::altering
