// ULEB128 integers, and the zigzag mapping of signed ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace lakekit::detail {

/// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
constexpr uint64_t zigzag_encode(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

/// The inverse of `zigzag_encode`.
constexpr int64_t zigzag_decode(uint64_t code) {
  return static_cast<int64_t>((code >> 1) ^ (0 - (code & 1)));
}

inline constexpr size_t max_varint_size = 10;

/// Writes at most `max_varint_size` bytes, and returns their end.
inline uint8_t* write_varint(uint8_t* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<uint8_t>(value | 0x80);
  *out++ = static_cast<uint8_t>(value);
  return out;
}

inline void append_varint(std::string& out, uint64_t value) {
  uint8_t bytes[max_varint_size];
  out.append(reinterpret_cast<const char*>(bytes), static_cast<size_t>(write_varint(bytes, value) - bytes));
}

/// Reads one integer and moves `at` past it. False if it is cut off by `end` or does not fit 64 bits.
[[nodiscard]] inline bool read_varint(const uint8_t*& at, const uint8_t* end, uint64_t& value) {
  value = 0;
  for (unsigned shift = 0; shift < 64 && at != end; shift += 7) {
    const uint64_t byte = *at++;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return shift < 63 || byte < 2;
  }
  return false;
}

}  // namespace lakekit::detail
