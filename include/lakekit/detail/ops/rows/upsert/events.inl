// Reading and checking an upsert's input.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::rows {

inline std::optional<size_t> find_unchanged(const Schema& input) {
  const auto index = input.find("_unchanged");
  const bool lists_names = index && input[*index].type == Type::list({.type = TypeId::string});
  return lists_names ? index : std::nullopt;
}

inline std::vector<size_t> data_columns(const Schema& input, const UpsertOptions& options) {
  const auto op = options.op_column.empty() ? std::nullopt : input.find(options.op_column);
  const auto unchanged = find_unchanged(input);
  std::vector<size_t> columns;
  for (size_t index = 0; index < input.size(); ++index) {
    if (index != op && index != unchanged) columns.push_back(index);
  }
  return columns;
}

LAKEKIT_INLINE Schema stored_columns(const Schema& input, const UpsertOptions& options) {
  std::vector<Field> fields;
  for (const size_t index : data_columns(input, options)) fields.push_back(input[index]);
  return fields;
}

inline void flag_column(std::string& bits, size_t column) {
  set_bit(reinterpret_cast<uint8_t*>(bits.data()), column);
}

inline bool any_flag(std::string_view bits) {
  return bits.find_first_not_of('\0') != bits.npos;
}

LAKEKIT_INLINE Result<EventReader> EventReader::make(const Snapshot& table, const Schema& input,
                                                     const UpsertOptions& options) {
  EventReader reader;
  reader.table_ = table.state().definition;
  LAKEKIT_TRY(reader.identity_, Identity::of(*reader.table_));
  if (reader.identity_.key.empty()) {
    return fail(Errc::invalid_argument, table.state().location.path,
                ": the table has no key; name the columns that identify a row (--key)");
  }
  LAKEKIT_TRY(reader.checks_, writing::RowChecks::make(table));
  reader.data_schema_ = stored_columns(input, options);
  reader.data_columns_ = data_columns(input, options);
  reader.unchanged_column_ = find_unchanged(input);
  if (!options.op_column.empty()) {
    reader.op_column_ = input.find(options.op_column);
    const TypeId id = reader.op_column_ ? input[*reader.op_column_].type.id() : TypeId::boolean;
    if (id != TypeId::string && id != TypeId::null) {
      return fail(Errc::invalid_data, "the input has no text column ", quote(options.op_column), " to say I, U or D");
    }
  }
  LAKEKIT_CHECK(reader.check_columns(reader.data_schema_, options));
  const Schema& schema = reader.table_->schema;
  reader.absent_.resize(bytes_for_bits(schema.size()));
  for (size_t column = 0; options.partial && column < schema.size(); ++column) {
    if (!reader.data_schema_.find(schema[column].name)) flag_column(reader.absent_, column);
  }
  return reader;
}

LAKEKIT_INLINE Status EventReader::check_columns(const Schema& input, const UpsertOptions& options) const {
  for (const size_t column : identity_.columns()) {
    const Field& field = table_->schema[column];
    if (input.find(field.name) || field.metadata.contains("delta.generationExpression")) continue;
    return fail(Errc::invalid_data, "the input lacks the ", column == identity_.ordering ? "ordering" : "key",
                " column ", quote(field.name));
  }
  // Deletes and partial rows may leave out a column that is NOT NULL; rows that need it fail one by one.
  std::vector<Field> fields(input.fields().begin(), input.fields().end());
  for (const Field& field : table_->schema.fields()) {
    if ((options.partial || op_column_) && !input.find(field.name)) fields.push_back(field);
  }
  return checks_.check_columns(std::move(fields));
}

LAKEKIT_INLINE Status EventReader::read_operations(const Batch& input, const BatchSource* source,
                                                   Events& events) const {
  LAKEKIT_TRY(events.deletes, zeros_like({.length = input.rows}, TypeId::boolean));
  for (size_t row = 0; op_column_ && row < input.rows; ++row) {
    const Column& ops = input.columns[*op_column_];
    const std::string op = ops.type.id() == TypeId::null || ops.is_null(row) ? "" : to_lower(trim(ops.bytes_at(row)));
    if (op == "d" || op == "delete") {
      set_bit(events.deletes.values.data(), row);
    } else if (op == "k" && unchanged_column_) {
      events.key_changes.push_back(static_cast<uint32_t>(row));
    } else if (op == "t") {
      return delta::row_error(source, row, "a truncation is not applied; delete all rows, and go on after this event");
    } else if (!op.empty() && op != "i" && op != "u" && op != "insert" && op != "update") {
      return delta::row_error(source, row, concat("the operation ", quote(op), " is not I, U or D"));
    }
  }
  return {};
}

LAKEKIT_INLINE Result<Column> EventReader::read_unchanged(const Batch& input, const Column& deletes) const {
  if (!unchanged_column_ && !any_flag(absent_)) return repeat(Value::null(TypeId::binary), input.rows);
  ColumnBuilder masks(TypeId::binary);
  std::string bits;
  for (size_t row = 0; row < input.rows; ++row) {
    bits = absent_;
    if (unchanged_column_ && !input.columns[*unchanged_column_].is_null(row)) {
      const Column& lists = input.columns[*unchanged_column_];
      const Column& names = lists.children[0];
      for (size_t name = lists.offsets.as<uint32_t>()[row]; name < lists.offsets.as<uint32_t>()[row + 1]; ++name) {
        const auto column = names.is_null(name) ? std::nullopt : table_->schema.find(names.bytes_at(name));
        if (column) flag_column(bits, *column);
      }
    }
    if (any_flag(bits) && !get_bit(deletes.values.data(), row)) {
      masks.append_bytes(bits);
    } else {
      masks.append_nulls();
    }
  }
  return masks.finish();
}

LAKEKIT_INLINE Result<Events> EventReader::read(const Batch& input, const BatchSource* source) const {
  Batch data = {data_schema_, {}, input.rows};
  for (const size_t column : data_columns_) data.columns.push_back(input.columns[column]);
  Events events;
  LAKEKIT_TRY(events.rows, checks_.conform(data, source));
  LAKEKIT_CHECK(read_operations(input, source, events));
  LAKEKIT_TRY(events.unchanged, read_unchanged(input, events.deletes));
  return events;
}

/// The places of some of a source's latest rows.
class ChosenPlaces final : public BatchSource {
 public:
  ChosenPlaces(const BatchSource& source, std::span<const uint32_t> rows) : source_(source), rows_(rows) {}

  const Schema& schema() const override { return source_.schema(); }
  Result<const Batch*> next() override { return nullptr; }
  std::string place_of(size_t row) const override { return source_.place_of(rows_[row]); }

 private:
  const BatchSource& source_;
  std::span<const uint32_t> rows_;
};

LAKEKIT_INLINE Status EventReader::check(const Events& events, const BatchSource* source) const {
  const Batch& rows = events.rows;
  LAKEKIT_CHECK(identity_.check_present(*table_, rows, source));
  if (events.unchanged.null_count == rows.rows && count_bits(events.deletes.values.data(), rows.rows) == 0) {
    return checks_.check(rows, source);
  }
  std::vector<uint32_t> whole;
  for (uint32_t row = 0; row < rows.rows; ++row) {
    if (events.unchanged.is_null(row) && !get_bit(events.deletes.values.data(), row)) whole.push_back(row);
  }
  LAKEKIT_TRY(const Batch chosen, take(rows, whole));
  if (!source) return checks_.check(chosen, nullptr);
  const ChosenPlaces places(*source, whole);
  return checks_.check(chosen, &places);
}

}  // namespace lakekit::detail::rows
