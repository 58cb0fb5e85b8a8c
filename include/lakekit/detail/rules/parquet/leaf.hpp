// A leaf column, and how its values are ordered and shown. A value is its PLAIN bytes, without a length in front; a
// boolean is one byte.
#pragma once

#include <string>
#include <vector>

#include "lakekit/detail/parquet/layout/outline.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit::detail::rules {

using Thrift = pq_layout::Node;

enum class Order : uint8_t {
  undefined,
  signed_integer,
  unsigned_integer,
  real,        ///< The zeros are equal. Not for NaN.
  total_real,  ///< IEEE 754's totalOrder.
  bytes,
  signed_bytes,
  decimal_bytes,
  int96,
};

/// Negative, zero or positive. Numbers have their full width.
int compare_in(Order order, std::string_view a, std::string_view b);
double real_of(std::string_view value);
int64_t integer_of(std::string_view value);

struct Leaf {
  const pq_layout::Element* element = nullptr;
  pq::Physical physical = pq::Physical::boolean;
  pq::LogicalType logical = {};
  size_t width = 0;  ///< 0 for a byte array.
  bool is_real = false;
  Order order = Order::undefined;      ///< Of `min_value` and `max_value`.
  Order old_order = Order::undefined;  ///< Of the deprecated `min` and `max`.
  /// For each repetition level, the definition level at which that list has an element.
  std::vector<uint8_t> element_levels = {};

  int max_definition() const { return element->max_definition; }
  int max_repetition() const { return element->max_repetition; }
  bool is_nan(std::string_view value) const;
  std::string show(std::string_view value) const;
};

/// `order` is the leaf's `ColumnOrder`, which may be missing.
Leaf leaf_of(const pq_layout::Outline& outline, const pq_layout::Element& element, const Thrift& order);

/// Reports the defects of a structure. False if it is not Thrift at all.
bool check_structure(const pq_layout::Structure& structure, const Site& site);

/// Holds a number against the truth, if it is there. `name` defaults to that of the field.
bool expect(const Site& site, Rule rule, const Thrift& claim, int64_t truth, std::string_view name = {});

}  // namespace lakekit::detail::rules
