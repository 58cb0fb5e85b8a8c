// The sort orders of parquet.thrift's ColumnOrder.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/half.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/rules/parquet/leaf.hpp"

namespace lakekit::detail::rules {

template <class T>
int sign_between(T a, T b) {
  return (a > b) - (a < b);
}

LAKEKIT_INLINE double real_of(std::string_view value) {
  if (value.size() == 2) return half_to_float(load<uint16_t>(value.data()));
  return value.size() == 4 ? load<float>(value.data()) : load<double>(value.data());
}

LAKEKIT_INLINE int64_t integer_of(std::string_view value) {
  if (value.size() == 2) return load<int16_t>(value.data());
  return value.size() == 4 ? load<int32_t>(value.data()) : load<int64_t>(value.data());
}

inline int compare_signed_bytes(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (in_a == a.end() || in_b == b.end()) return sign_between(a.size(), b.size());
  return sign_between(static_cast<int8_t>(*in_a), static_cast<int8_t>(*in_b));
}

/// Big-endian two's complement numbers of any length.
inline int compare_decimal_bytes(std::string_view a, std::string_view b) {
  const auto is_negative = [](std::string_view number) { return !number.empty() && (number[0] & 0x80) != 0; };
  if (is_negative(a) != is_negative(b)) return is_negative(a) ? -1 : 1;
  const char padding = is_negative(a) ? '\xff' : '\0';
  for (std::string_view* number : {&a, &b}) {
    number->remove_prefix(std::min(number->find_first_not_of(padding), number->size()));
  }
  if (a.size() == b.size()) return a.compare(b);
  return padding == '\0' ? sign_between(a.size(), b.size()) : sign_between(b.size(), a.size());
}

LAKEKIT_INLINE int compare_in(Order order, std::string_view a, std::string_view b) {
  const auto total_key = [](int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; };
  switch (order) {
    case Order::signed_integer:
      return sign_between(integer_of(a), integer_of(b));
    case Order::unsigned_integer:
      return sign_between(static_cast<uint64_t>(integer_of(a)), static_cast<uint64_t>(integer_of(b)));
    case Order::real:
      return sign_between(real_of(a), real_of(b));
    case Order::total_real:
      return sign_between(total_key(integer_of(a)), total_key(integer_of(b)));
    case Order::signed_bytes:
      return compare_signed_bytes(a, b);
    case Order::decimal_bytes:
      return compare_decimal_bytes(a, b);
    case Order::int96:
      if (const int days = sign_between(integer_of(a.substr(8)), integer_of(b.substr(8)))) return days;
      return sign_between(integer_of(a.substr(0, 8)), integer_of(b.substr(0, 8)));
    default:
      return a.compare(b);
  }
}

LAKEKIT_INLINE bool Leaf::is_nan(std::string_view value) const {
  return is_real && std::isnan(real_of(value));
}

LAKEKIT_INLINE std::string Leaf::show(std::string_view value) const {
  constexpr size_t max_shown = 32;
  if (width == 0 || value.size() == width) {
    if (is_real) return to_text(Value(real_of(value)));
    if (physical == pq::Physical::boolean) return value[0] != 0 ? "true" : "false";
    if (old_order == Order::signed_integer) {
      const int64_t number = integer_of(value);
      if (logical.is_signed) return concat(number);
      return concat(width == 4 ? uint64_t{static_cast<uint32_t>(number)} : static_cast<uint64_t>(number));
    }
    if (width == 0 && logical.kind != pq::Logical::decimal && is_utf8(value)) return quote(value);
  }
  return concat("0x", to_hex(as_bytes(value.substr(0, max_shown))), value.size() > max_shown ? "..." : "");
}

inline Order physical_order(pq::Physical physical) {
  static constexpr Order orders[] = {Order::bytes, Order::signed_integer, Order::signed_integer, Order::undefined,
                                     Order::real,  Order::real,           Order::signed_bytes,   Order::signed_bytes};
  return orders[static_cast<size_t>(physical)];
}

inline Order type_order(const Leaf& leaf) {
  using pq::Logical;
  const Logical kind = leaf.logical.kind;
  if (kind == Logical::interval || kind == Logical::geometry || kind == Logical::geography ||
      kind == Logical::unknown) {
    return Order::undefined;
  }
  if (leaf.is_real) return Order::real;
  if (leaf.old_order == Order::signed_integer && !leaf.logical.is_signed) return Order::unsigned_integer;
  if (leaf.old_order != Order::signed_bytes) return leaf.old_order;
  if (kind == Logical::timestamp) return Order::undefined;
  return kind == Logical::decimal ? Order::decimal_bytes : Order::bytes;
}

LAKEKIT_INLINE Leaf leaf_of(const pq_layout::Outline& outline, const pq_layout::Element& element, const Thrift& order) {
  static constexpr size_t widths[] = {1, 4, 8, 12, 4, 8, 0, 0};
  Leaf leaf = {.element = &element, .physical = element.physical(), .logical = element.logical()};
  const bool is_fixed = leaf.physical == pq::Physical::fixed;
  leaf.width = is_fixed ? static_cast<size_t>((*element.stored)["type_length"].number)
                        : widths[static_cast<size_t>(leaf.physical)];
  leaf.old_order = physical_order(leaf.physical);
  leaf.is_real =
      leaf.old_order == Order::real || (is_fixed && leaf.width == 2 && leaf.logical.kind == pq::Logical::float16);
  if (!order || order["TYPE_ORDER"]) leaf.order = type_order(leaf);
  if (order["IEEE_754_TOTAL_ORDER"] && leaf.is_real) leaf.order = Order::total_real;
  if (order["INT96_TIMESTAMP_ORDER"] && leaf.physical == pq::Physical::int96) leaf.order = Order::int96;
  leaf.element_levels.resize(static_cast<size_t>(element.max_repetition) + 1);
  for (const pq_layout::Element* above = &element; above->depth > 0; above = &outline.elements[above->parent]) {
    if (above->repetition() != pq::Repetition::repeated) continue;
    leaf.element_levels[static_cast<size_t>(above->max_repetition)] = static_cast<uint8_t>(above->max_definition);
  }
  return leaf;
}

LAKEKIT_INLINE bool check_structure(const pq_layout::Structure& structure, const Site& site) {
  // In the order of `Defect::Kind`.
  static constexpr Rule rules[] = {"parquet.thrift.required", "parquet.thrift.type", "parquet.thrift.enum",
                                   "parquet.thrift.union", "parquet.thrift.string"};
  if (!structure.fault.empty()) {
    return site.report("parquet.thrift.syntax", "it must be in Thrift's compact protocol", structure.fault);
  }
  for (const pq_layout::Defect& defect : structure.defects) {
    site.at(defect.path).report(rules[static_cast<size_t>(defect.kind)], defect.wanted, defect.found);
  }
  return true;
}

LAKEKIT_INLINE bool expect(const Site& site, Rule rule, const Thrift& claim, int64_t truth, std::string_view name) {
  if (!claim || claim.number == truth) return true;
  return site.report(rule, concat(name.empty() ? claim.name() : name, " is ", claim.number),
                     concat("it should be ", truth));
}

}  // namespace lakekit::detail::rules
