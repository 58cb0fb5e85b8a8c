// The values that a question asks of each row.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/order/values.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::ordering {

LAKEKIT_INLINE Result<Expr> column_or_sql(std::string_view text, const Schema& schema) {
  return schema.find(text) ? col(text) : Expr::parse(text);
}

LAKEKIT_INLINE ScanOptions settled(ScanOptions options, const Dataset& dataset) {
  const Snapshot* const table = dataset.as_snapshot();
  return table ? snapshot::with_resources(std::move(options), table->state().resources) : options;
}

LAKEKIT_INLINE Result<Type> RowValues::add(const Expr& value) {
  LAKEKIT_TRY(BoundExpr bound, BoundExpr::bind(value, source_));
  for (const size_t column : bound.columns()) {
    const auto place = std::lower_bound(columns_.begin(), columns_.end(), column);
    if (place == columns_.end() || *place != column) columns_.insert(place, column);
  }
  return values_.emplace_back(std::move(bound)).type();
}

LAKEKIT_INLINE Schema RowValues::schema() const {
  std::vector<Field> fields;
  for (const BoundExpr& value : values_) fields.push_back({.type = value.type()});
  return fields;
}

LAKEKIT_INLINE std::vector<std::string> RowValues::needed() const {
  std::vector<std::string> names;
  for (const size_t column : columns_) names.push_back(source_[column].name);
  if (names.empty() && source_.size() != 0) names.push_back(source_[0].name);
  return names;
}

LAKEKIT_INLINE Status RowValues::evaluate(const Batch& rows, const Schema& schema, const TakeBatch& take) {
  if (rows.rows == 0) return {};
  Batch computed = {schema, {}, rows.rows};
  for (BoundExpr& value : values_) {
    LAKEKIT_TRY(computed.columns.emplace_back(), value.evaluate(rows));
  }
  return take(computed);
}

LAKEKIT_INLINE Status RowValues::read(Scan& scan, const TakeBatch& take) {
  const Schema computed = schema();
  Batch spread = {source_, std::vector<Column>(source_.size())};
  return for_each_batch(scan, [&](const Batch& scanned) {
    spread.rows = scanned.rows;
    for (size_t at = 0; at < columns_.size(); ++at) spread.columns[columns_[at]] = scanned.columns[at];
    Status taken = evaluate(spread, computed, take);
    for (const size_t column : columns_) spread.columns[column] = {};  // so that the scan can refill its buffers
    return taken;
  });
}

LAKEKIT_INLINE Status RowValues::read(BatchSource& rows, const Expr& where, const TakeBatch& take) {
  const Schema computed = schema();
  LAKEKIT_TRY(BoundExpr test, BoundExpr::bind_filter(where, source_));
  return for_each_batch(rows, [&](const Batch& given) -> Status {
    if (given.rows == 0) return {};
    LAKEKIT_TRY(const Buffer wanted, test.select(given));
    LAKEKIT_TRY(const Batch matching, filter(given, wanted.data()));
    return evaluate(matching, computed, take);
  });
}

}  // namespace lakekit::detail::ordering
