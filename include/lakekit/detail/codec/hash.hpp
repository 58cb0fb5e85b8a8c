// Checksums and hashes.
#pragma once

#include <cstdint>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail {

/// XXH64, which Parquet's Bloom filters use with seed 0.
uint64_t xxh64(Bytes bytes, uint64_t seed = 0);

/// The 64-bit XXH3: the faster one on short keys. Pass one part's hash as the next one's seed to cover several parts.
uint64_t xxh3(Bytes bytes, uint64_t seed = 0);

/// zlib's CRC-32, going on from `crc`.
uint32_t crc32(Bytes bytes, uint32_t crc = 0);

}  // namespace lakekit::detail
