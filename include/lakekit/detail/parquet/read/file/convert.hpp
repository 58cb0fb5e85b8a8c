// From a leaf's stored form to the layout of its type.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// True if a PLAIN value of fixed width is already what a column holds.
bool is_stored_as_held(const Leaf& leaf);

/// Converts `count` PLAIN values of `stored_width` bytes each. For a byte array, give one value and its length.
Status convert_values(const Leaf& leaf, const uint8_t* stored, size_t stored_width, size_t count, uint8_t* out);

/// One PLAIN value, as statistics hold it; null if it is malformed.
Value value_from_plain(const Leaf& leaf, std::string_view plain);

/// The reverse, where a value has only one PLAIN form.
std::optional<std::string> plain_from_value(const Leaf& leaf, const Value& value);

}  // namespace lakekit::detail::pq_read
