// Block compression, as Parquet pages use it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/resources.hpp"

namespace lakekit {

/// A compression codec. The numbers are Parquet's.
enum class Compression : uint8_t {
  none = 0,        ///< Stored as it is.
  snappy = 1,      ///< Built in.
  gzip = 2,        ///< Needs LAKEKIT_WITH_GZIP.
  lzo = 3,         ///< Refused.
  brotli = 4,      ///< Needs LAKEKIT_WITH_BROTLI.
  lz4_hadoop = 5,  ///< Read only: Hadoop's framing, or what old writers put in its place.
  zstd = 6,        ///< The default. With LAKEKIT_WITH_ZSTD=0 it is refused, and Snappy is the default.
  lz4_raw = 7,     ///< Read only.
};

/// The name of a codec: "zstd", "snappy", "none" and so on.
std::string_view compression_name(Compression codec);

/// The codec of that name, in any case, if this build can write it. The error lists the names, or the build option.
Result<Compression> parse_compression(std::string_view name);

}  // namespace lakekit
