// Several inputs as one stream.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/durations.hpp"
#include "lakekit/detail/data/field_index.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/column_default.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::input {

class Concatenation final : public BatchSource {
 public:
  Concatenation(std::vector<std::unique_ptr<Input>> inputs, const InputOptions& options)
      : inputs_(std::move(inputs)), options_(options) {}

  /// Settles the schema, and goes to the first row.
  Status start() {
    LAKEKIT_TRY(std::vector<Field> fields, merged_fields());
    batch_ = {.schema = std::move(fields)};
    for (const auto& input : inputs_) {
      LAKEKIT_CHECK(input->adopt(schema()));
      LAKEKIT_CHECK(input->rewind());
    }
    current_ = 0;
    return {};
  }

  const Schema& schema() const override { return batch_.schema; }

  Result<const Batch*> next() override {
    const BudgetScope scope(options_.resources.memory);
    batch_.columns.clear();
    for (; current_ < inputs_.size(); ++current_) {
      const Result<const Batch*> batch = inputs_[current_]->next();
      if (!batch && batch.error().code() == Errc::widened) LAKEKIT_CHECK(start());
      if (!batch) return batch.error();
      if (*batch) return conform(**batch);
      if (options_.widen) {
        LAKEKIT_CHECK(inputs_[current_]->rewind());
      } else {
        inputs_[current_].reset();
      }
    }
    return nullptr;
  }

  std::string place_of(size_t row) const override {
    return current_ < inputs_.size() ? inputs_[current_]->place_of(row) : "";
  }

 private:
  /// A column that no input has a value for is a string, and one whose types have nothing in common is one too.
  Result<std::vector<Field>> merged_fields() const {
    std::vector<Field> fields;
    FieldIndex names;
    std::vector<bool> decided;
    bool lists_unchanged = options_.partial;
    for (const auto& input : inputs_) {
      for (size_t column = 0; column < input->schema().size(); ++column) {
        const Field& field = input->schema()[column];
        if (field.name == unchanged_column) {
          lists_unchanged = true;
          continue;
        }
        const size_t index = names.find(fields, field.name).value_or(fields.size());
        if (index == fields.size()) {
          fields.push_back({field.name, field.type});
          decided.push_back(false);
        }
        if (Status shared = share_duration_units(fields[index], field); !shared) {
          return shared.error().at(input->place_of(0));
        }
        if (input->is_undecided(column)) continue;
        Type& type = fields[index].type;
        type = decided[index] ? common_type(type, field.type).value_or(TypeId::string) : field.type;
        decided[index] = true;
      }
    }
    for (Field& field : fields) {
      if (field.type.is_float() && !fits_double(field.name)) field.type = TypeId::string;
      if (const auto stated = match_field(options_.types.as_type(), field.name))
        field.type = options_.types[*stated].type;
    }
    if (lists_unchanged) fields.push_back(unchanged_field());
    return fields;
  }

  bool fits_double(std::string_view name) const {
    return std::all_of(inputs_.begin(), inputs_.end(), [name](const auto& input) {
      const std::optional<size_t> column = input->schema().find(name);
      return !column || input->schema()[*column].type.is_float() || input->fits_double(*column);
    });
  }

  /// What the batch lists itself, and the columns that its input lacks.
  Result<Column> unchanged_of(const Batch& batch) const {
    std::vector<std::string_view> absent;
    for (const Field& field : schema().fields()) {
      if (options_.partial && field.name != unchanged_column && !batch.schema.find(field.name)) {
        absent.push_back(field.name);
      }
    }
    const std::optional<size_t> own = batch.schema.find(unchanged_column);
    const bool has_own = own && batch.columns[*own].type == unchanged_field().type;
    if (has_own && absent.empty()) return batch.columns[*own];
    ColumnBuilder lists(unchanged_field().type);
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const std::string_view name : absent) lists.child(0).append_bytes(name);
      if (has_own) {
        const int32_t* bounds = batch.columns[*own].offsets.as<int32_t>() + row;
        lists.child(0).append_rows(batch.columns[*own].children[0], static_cast<size_t>(bounds[0]),
                                   static_cast<size_t>(bounds[1] - bounds[0]));
      }
      lists.close_nested();
    }
    return lists.finish();
  }

  /// The table cannot tell that one of the inputs lacked the column, so its default is filled in here.
  Result<Column> absent_column(const Field& field, size_t rows) const {
    const std::optional<size_t> declared = options_.schema ? options_.schema->find(field.name) : std::nullopt;
    LAKEKIT_TRY(const Value given, default_of(declared ? (*options_.schema)[*declared] : field));
    LAKEKIT_TRY(const Value value, given.is_null() ? Value::null(field.type) : cast(given, field.type));
    return repeat(value, rows);
  }

  Result<Column> column_of(const Batch& batch, const Field& field) const {
    if (field.name == unchanged_column) return unchanged_of(batch);
    const std::optional<size_t> index = batch.schema.find(field.name);
    if (!index) return absent_column(field, batch.rows);
    size_t failed_row = 0;
    Result<Column> column = cast(batch.columns[*index], field.type, CastMode::exact, &failed_row);
    if (!column) return column.error().at(place_of(failed_row), ", column ", quote(field.name));
    return column;
  }

  Result<const Batch*> conform(const Batch& batch) {
    batch_.rows = batch.rows;
    for (const Field& field : schema().fields()) {
      LAKEKIT_TRY(batch_.columns.emplace_back(), column_of(batch, field));
    }
    return &batch_;
  }

  std::vector<std::unique_ptr<Input>> inputs_;
  InputOptions options_;
  size_t current_ = 0;
  Batch batch_;
};

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> concatenate(std::vector<std::unique_ptr<Input>> inputs,
                                                                const InputOptions& options) {
  auto all = std::make_unique<Concatenation>(std::move(inputs), options);
  LAKEKIT_CHECK(all->start());
  return all;
}

}  // namespace lakekit::detail::input
