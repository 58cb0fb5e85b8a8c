// The pieces of Parquet's variant encoding.
#pragma once

#include <cstdint>
#include <string_view>

namespace lakekit::detail::pq::variant {

/// The two low bits of a value's first byte.
enum class Kind : uint8_t { primitive, short_string, object, array };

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

/// Takes pieces from the front of some bytes. Past the end they are empty, and `broken` is set.
struct Cursor {
  std::string_view rest;
  bool& broken;

  std::string_view take(uint64_t size) {
    if (size > rest.size()) {
      broken = true;
      return {};
    }
    const std::string_view taken = rest.substr(0, static_cast<size_t>(size));
    rest.remove_prefix(taken.size());
    return taken;
  }
  uint64_t take_unsigned(size_t width) {
    uint64_t number = 0;
    take(width).copy(reinterpret_cast<char*>(&number), width);
    return number;
  }
  int64_t take_signed(size_t width) {
    const size_t spare = 64 - 8 * width;
    return static_cast<int64_t>(take_unsigned(width) << spare) >> spare;
  }
};

}  // namespace lakekit::detail::pq::variant
