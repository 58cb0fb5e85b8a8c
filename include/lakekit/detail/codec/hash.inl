// The one place that includes xxHash.
#pragma once

// Inlined under its own prefix, so it needs no library and does not clash with a program's own use of xxHash.
#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE uint64_t xxh64(Bytes bytes, uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

LAKEKIT_INLINE uint64_t xxh3(Bytes bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

LAKEKIT_INLINE uint32_t crc32(Bytes bytes, uint32_t crc) {
  return simd::write_kernels().crc32(crc, bytes.data(), bytes.size());
}

}  // namespace lakekit::detail
