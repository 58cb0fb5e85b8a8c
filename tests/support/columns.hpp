// Small columns and batches from literals, and seeded random ones of any type.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/select.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace testing {

using Row = std::vector<lakekit::Value>;

/// `column_of("int", {1, {}, 3})`; `{}` is null.
inline lakekit::Column column_of(std::string_view type, const Row& values) {
  lakekit::ColumnBuilder builder(must(lakekit::Type::parse(type)));
  for (const lakekit::Value& value : values) builder.append_value(value);
  return must(builder.finish());
}

/// `batch_of("id long, name string", {{1, "a"}, {2, {}}})`.
inline lakekit::Batch batch_of(std::string_view schema, const std::vector<Row>& rows) {
  lakekit::BatchBuilder builder(must(lakekit::Schema::parse(schema)));
  for (const Row& row : rows) builder.append_row(row);
  return must(builder.finish());
}

inline Row values_of(const lakekit::Column& column) {
  Row values;
  for (size_t row = 0; row < column.length; ++row) values.push_back(column.value_at(row));
  return values;
}

inline std::vector<Row> rows_of(const lakekit::Batch& batch) {
  std::vector<Row> rows(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    for (const lakekit::Column& column : batch.columns) rows[row].push_back(column.value_at(row));
  }
  return rows;
}

inline std::vector<Row> rows_of(lakekit::BatchSource& source) {
  return rows_of(must(lakekit::detail::read_all(source)));
}

/// Small numbers and extremes as often as evenly spread ones.
inline int64_t random_integer(Random& random, const lakekit::Type& type) {
  const uint64_t bits = random.one_in(3) ? random.below(5) - uint64_t{2} : random.bits();
  if (type.id() == lakekit::TypeId::boolean) return static_cast<int64_t>(bits & 1);
  if (type.id() == lakekit::TypeId::date) return static_cast<int64_t>(bits) % 100'000;
  if (type.id() == lakekit::TypeId::time) {
    return static_cast<int64_t>(bits % static_cast<uint64_t>(86'400 * lakekit::detail::ticks_per_second(type.unit())));
  }
  if (type.is_timestamp()) {
    return static_cast<int64_t>(bits) % (4'000'000'000 * lakekit::detail::ticks_per_second(type.unit()));
  }
  const size_t spare = 64 - 8 * type.width();
  const bool is_unsigned = type.id() >= lakekit::TypeId::uint8;
  return is_unsigned ? static_cast<int64_t>(bits << spare >> spare) : static_cast<int64_t>(bits << spare) >> spare;
}

/// Any type but variant.
inline lakekit::Value random_value(Random& random, const lakekit::Field& field) {
  using lakekit::Layout;
  using lakekit::Value;
  const lakekit::Type& type = field.type;
  if (type.layout() == Layout::none || (field.nullable && random.one_in(5))) return Value::null(type);
  if (type.is_float()) {
    const double odd[] = {0.0, -0.0, std::nan(""), std::numeric_limits<double>::infinity(), -1e30};
    return Value::from_real(type, random.one_in(10) ? odd[random.below(5)] : random.below(20'000) / 100.0 - 100);
  }
  if (type.id() == lakekit::TypeId::decimal) {
    const auto high = static_cast<int64_t>(random.bits());
    const lakekit::Int128 bound = lakekit::detail::power_of_ten(type.precision());
    return Value::from_integer(type, lakekit::detail::divide({high, random.bits()}, bound).remainder);
  }
  if (type.layout() == Layout::bytes || type.layout() == Layout::fixed) {
    const size_t size = type.layout() == Layout::fixed ? type.width() : random.below(random.one_in(8) ? 80 : 4);
    std::string bytes(size, ' ');
    for (char& letter : bytes) letter = static_cast<char>('a' + random.below(4));
    return Value::from_bytes(type, bytes);
  }
  if (!type.is_nested()) return Value::from_integer(type, random_integer(random, type));
  const bool is_list = type.layout() == Layout::list;
  Row parts(is_list ? random.below(4) : type.fields().size());
  for (size_t index = 0; index < parts.size(); ++index) {
    parts[index] = random_value(random, type.fields()[is_list ? 0 : index]);
  }
  return Value::from_children(type, parts);
}

inline lakekit::Batch random_batch(Random& random, const lakekit::Schema& schema, size_t rows) {
  lakekit::BatchBuilder builder(schema);
  for (size_t index = 0; index < schema.size(); ++index) {
    for (size_t row = 0; row < rows; ++row) builder.column(index).append_value(random_value(random, schema[index]));
  }
  return must(builder.finish());
}

}  // namespace testing
