// A row of a column as a value.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit {

LAKEKIT_INLINE Value Column::value_at(size_t row) const {
  if (type.layout() == Layout::none || is_null(row)) return Value::null(type);
  std::vector<Value> parts;
  switch (type.layout()) {
    case Layout::float32:
    case Layout::float64:
      return Value::from_real(type, detail::real_at(*this, row));
    case Layout::fixed:
    case Layout::bytes:
      return Value::from_bytes(type, std::string(bytes_at(row)));
    case Layout::structure:
      for (const Column& child : children) parts.push_back(child.value_at(row));
      return Value::from_children(type, std::move(parts));
    case Layout::list:
      for (int32_t item = offsets.as<int32_t>()[row]; item < offsets.as<int32_t>()[row + 1]; ++item) {
        parts.push_back(children[0].value_at(static_cast<size_t>(item)));
      }
      return Value::from_children(type, std::move(parts));
    default:
      return Value::from_integer(type, detail::integer_at(*this, row));
  }
}

}  // namespace lakekit
