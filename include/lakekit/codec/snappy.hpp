// Snappy's raw block format.
#pragma once

#include <cstdint>
#include <span>

#include "lakekit/core/buffer.hpp"

namespace lakekit::detail::snappy {

/// The room that `compress` needs.
constexpr uint64_t compressed_bound(uint64_t size) {
  return size + size / 6 + 32;
}

/// Returns the end of what it wrote. `input` is under 4 GiB.
uint8_t* compress(Bytes input, uint8_t* out);

/// False unless `input` is well formed and fills exactly `out`.
[[nodiscard]] bool decompress(Bytes input, std::span<uint8_t> out);

}  // namespace lakekit::detail::snappy
