// Parquet's variant encoding, to and from JSON.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/parquet/format/variant.hpp"

namespace lakekit::detail::variant {

using pq::variant::Primitive;

/// Appends the JSON value that a variant holds. Dates, times, binaries and UUIDs become strings.
Status append_json(std::string& out, std::string_view metadata, std::string_view value);

struct Encoded {
  std::string metadata = {};
  std::string value = {};
};

/// Of members with one name, the last counts.
Encoded encode(const json::Node& node);

}  // namespace lakekit::detail::variant
