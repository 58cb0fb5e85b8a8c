// Whether a value is one of its logical type.
#pragma once

#include <string>

#include "lakekit/detail/rules/parquet/leaf.hpp"

namespace lakekit::detail::rules {

/// Why a number or a text is not of the leaf's type; null if it is.
const char* scalar_fault(const Leaf& leaf, std::string_view value);

/// Reports a value that is not of its type, or that the chunk's `geospatial_statistics` leave out. False if it does.
bool check_value(const Leaf& leaf, std::string_view value, const Thrift& geospatial, const Site& site);

/// Why the two do not make a variant; null if they do. Without a `value`, only the metadata is checked.
const char* variant_fault(std::string_view metadata, const std::string_view* value);

}  // namespace lakekit::detail::rules
