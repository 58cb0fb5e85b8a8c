// Encoding rows for the journal.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/files/row_rules.hpp"
#include "lakekit/detail/delta/journal/payload.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::journal {

/// Only there to name a row in a message.
class RowNumbers final : public BatchSource {
 public:
  RowNumbers(const Schema& schema, size_t start) : schema_(schema), start_(start) {}

  const Schema& schema() const override { return schema_; }
  Result<const Batch*> next() override { return nullptr; }
  std::string place_of(size_t row) const override { return concat("row ", start_ + row + 1); }

 private:
  const Schema& schema_;
  size_t start_;
};

inline void PayloadWriter::put(const void* bytes, size_t size) {
  if (status_ && size != 0) status_ = payload_.append({static_cast<const uint8_t*>(bytes), size});
}

inline void PayloadWriter::put_count(size_t count) {
  const auto stored = static_cast<uint32_t>(count);
  put(&stored, sizeof stored);
}

inline void PayloadWriter::put_text(std::string_view text) {
  put_count(text.size());
  put(text.data(), text.size());
}

/// Writes `given` under its physical names, which outlive a rename.
inline Result<std::vector<Field>> PayloadWriter::describe(std::span<const Field> given, std::span<const Field> logical,
                                                          std::span<const Field> physical) {
  std::vector<Field> fields(given.begin(), given.end());
  put_count(fields.size());
  for (Field& field : fields) {
    const std::optional<size_t> index = find_field(logical, field.name, static_cast<size_t>(&field - fields.data()));
    if (!index) {
      return fail(Errc::invalid_argument, "the table has no column ", quote(field.name),
                  "; to add it, open the Appender with update_table");
    }
    const Type& type = field.type;
    const Type& stored = logical[*index].type;
    const bool other_unit = type.is_timestamp() && type.unit() != TimeUnit::micros;
    if (other_unit || (type.is_nested() && type.id() != stored.id())) {
      return fail(Errc::invalid_argument, "column ", quote(field.name), " is ", stored.to_string(), ", not ",
                  type.to_string(), "; Table converts between types");
    }
    field.nullable &= logical[*index].nullable;
    put_text(physical[*index].name);
    const uint8_t traits[] = {static_cast<uint8_t>(type.id()), field.nullable, static_cast<uint8_t>(type.precision()),
                              static_cast<uint8_t>(type.scale())};
    put(traits, sizeof traits);
    if (type.id() == TypeId::fixed_binary) put_count(type.width());
    if (!type.is_nested()) continue;
    LAKEKIT_TRY(auto children, describe(type.fields(), stored.fields(), physical[*index].type.fields()));
    field.type = type.with_fields(std::move(children));
  }
  return fields;
}

LAKEKIT_INLINE Status PayloadWriter::bind(const Schema& schema, const delta::LogHead& head) {
  const delta::Definition& table = *head.definition;
  if (schema.size() == 0) return fail(Errc::invalid_argument, "the schema has no columns");
  for (const Field& field : table.schema.fields()) {
    if (!field.metadata.contains(delta::default_key) || schema.find(field.name)) continue;
    return fail(Errc::unsupported, "an Appender cannot fill in the default of ", quote(field.name),
                "; give it a value");
  }
  LAKEKIT_TRY(fields_, describe(schema.fields(), table.schema.fields(), table.physical.fields()));
  for (const Field& field : fields_) partitions_.push_back(table.is_partition_field(*table.schema.find(field.name)));
  LAKEKIT_CHECK(status_);
  schema_ = std::exchange(payload_, {});
  // What a flush would refuse is refused now.
  LAKEKIT_CHECK(start(std::nullopt));
  return GatheredRows(head).add(bytes(), 0);
}

LAKEKIT_INLINE Status PayloadWriter::start(const std::optional<TxnId>& txn) {
  status_ = {};
  payload_.truncate(0);
  put_text(txn ? std::string_view(txn->app) : "");
  if (txn) put(&txn->number, sizeof txn->number);
  put(schema_.data(), schema_.size());
  return status_;
}

inline void PayloadWriter::put_value(const Field& field, const Column& column, size_t row) {
  const Layout layout = column.type.layout();
  if (field.nullable) {
    const uint8_t present = !column.is_null(row);
    put(&present, 1);
    if (!present) return;
  }
  if (layout == Layout::bits) {
    const uint8_t bit = get_bit(column.values.data(), row);
    put(&bit, 1);
  } else if (layout == Layout::bytes) {
    put_text(column.bytes_at(row));
  } else if (!column.type.is_nested()) {
    put(column.values.data() + row * column.type.width(), column.type.width());
  } else {
    const auto [begin, end] = child_rows(column, row);
    if (layout == Layout::list) put_count(end - begin);
    for (size_t child = 0; child < column.children.size(); ++child) {
      for (size_t inner = begin; inner < end; ++inner) {
        put_value(field.type.fields()[child], column.children[child], inner);
      }
    }
  }
}

LAKEKIT_INLINE Status PayloadWriter::add(const Batch& rows, size_t start) {
  const RowNumbers numbers(rows.schema, start);
  for (size_t index = 0; index < fields_.size(); ++index) {
    LAKEKIT_CHECK(delta::check_column(fields_[index], rows.columns[index], partitions_[index] != 0, &numbers));
  }
  for (size_t row = 0; row < rows.rows; ++row) {
    for (size_t index = 0; index < fields_.size(); ++index) put_value(fields_[index], rows.columns[index], row);
  }
  return status_;
}

}  // namespace lakekit::detail::journal
