// Evaluating a column's default.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/bound.hpp"
#include "lakekit/detail/expr/column_default.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE Result<Value> default_of(const Field& field) {
  const auto entry = field.metadata.find(column_default_key);
  if (entry == field.metadata.end()) return Value::null(field.type);
  const auto evaluate = [&]() -> Result<Value> {
    LAKEKIT_TRY(const json::Node sql, json::parse(entry->second));
    LAKEKIT_TRY(const Expr parsed, Expr::parse(sql.text));
    LAKEKIT_TRY(BoundExpr bound, BoundExpr::bind_as(parsed, Schema(), field.type));
    LAKEKIT_TRY(const Column values, bound.evaluate({.rows = 1}));
    return values.value_at(0);
  };
  Result<Value> value = evaluate();
  if (!value) return value.error().at("the default of ", quote(field.name));
  return value;
}

}  // namespace lakekit::detail
