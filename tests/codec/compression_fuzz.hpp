// Decodes any bytes into memory of the exact size, so that a sanitizer sees each stray access.
#pragma once

#include <cstdlib>
#include <optional>
#include <vector>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"

namespace testing {

inline std::optional<std::vector<uint8_t>> decode(lakekit::Compression codec, lakekit::Bytes input, size_t size) {
  std::vector<uint8_t> out(size);
  if (!lakekit::detail::Decompressor().decompress(codec, input, out)) return std::nullopt;
  if (size > lakekit::detail::max_decompressed_size(codec, input.size())) std::abort();
  return out;
}

}  // namespace testing
