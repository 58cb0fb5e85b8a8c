// Morton keys: the bits of several coordinates, interleaved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace lakekit::detail {

/// How many bits of each of 1 to 8 coordinates fit a key.
constexpr unsigned morton_bits(size_t dimensions) {
  return dimensions == 1 ? 32 : static_cast<unsigned>(64 / dimensions);
}

/// `keys[i]` interleaves the low `morton_bits` bits of each `coordinates[d][i]`. At each level, the first coordinate
/// has the most significant bit.
void morton_keys(std::span<const uint32_t* const> coordinates, size_t count, uint64_t* keys);

}  // namespace lakekit::detail
