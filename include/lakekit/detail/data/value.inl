// One value of any type.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit {

LAKEKIT_INLINE Value Value::null(Type type) {
  Value value;
  value.type_ = std::move(type);
  return value;
}

LAKEKIT_INLINE Value Value::from_integer(Type type, Int128 number) {
  if (type.id() == TypeId::uint64) number.high = 0;
  Value value = null(std::move(type));
  value.null_ = false;
  value.integer_ = number;
  return value;
}

LAKEKIT_INLINE Value Value::from_real(Type type, double number) {
  Value value = null(std::move(type));
  value.null_ = false;
  value.real_ = value.type_.id() == TypeId::float32 ? static_cast<float>(number) : number;
  return value;
}

LAKEKIT_INLINE Value Value::from_bytes(Type type, std::string bytes) {
  Value value = null(std::move(type));
  value.null_ = false;
  value.bytes_ = std::move(bytes);
  return value;
}

LAKEKIT_INLINE Value Value::from_children(Type type, std::vector<Value> children) {
  Value value = null(std::move(type));
  value.null_ = false;
  value.children_ = std::move(children);
  return value;
}

LAKEKIT_INLINE bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && compare(*this, other) == 0;
}

LAKEKIT_INLINE int compare(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return b.is_null() - a.is_null();
  if (a.type().is_float()) return detail::compare_reals(a.real(), b.real());
  if (a.type().layout() == Layout::bytes || a.type().layout() == Layout::fixed) return a.bytes().compare(b.bytes());
  if (!a.type().is_nested()) return (a.wide() > b.wide()) - (a.wide() < b.wide());

  const std::span<const Value> left = a.children();
  const std::span<const Value> right = b.children();
  for (size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
    if (const int order = compare(left[index], right[index]); order != 0) return order;
  }
  return (left.size() > right.size()) - (left.size() < right.size());
}

}  // namespace lakekit
