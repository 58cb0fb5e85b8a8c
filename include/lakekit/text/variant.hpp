// Parquet's variant encoding, to and from JSON.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/codec/json/node.hpp"

namespace lakekit::detail::variant {

/// In the order of their codes.
enum class Primitive : uint8_t {
  null,
  yes,
  no,
  int8,
  int16,
  int32,
  int64,
  float64,
  decimal4,
  decimal8,
  decimal16,
  date,
  timestamp,
  timestamp_ntz,
  float32,
  binary,
  string,
  time,
  timestamp_nanos,
  timestamp_ntz_nanos,
  uuid,
};

/// Appends the JSON value that a variant holds. Dates, times, binaries and UUIDs become strings.
Status append_json(std::string& out, std::string_view metadata, std::string_view value);

struct Encoded {
  std::string metadata = {};
  std::string value = {};
};

/// Of members with one name, the last counts.
Encoded encode(const json::Node& node);

}  // namespace lakekit::detail::variant
