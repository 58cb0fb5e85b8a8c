// LZ4 decoding, in the framings that Parquet files use.
#pragma once

#include <cstdint>
#include <span>

#include "lakekit/core/buffer.hpp"

namespace lakekit::detail::lz4 {

/// One bare block. False unless `input` is well formed and fills exactly `out`.
[[nodiscard]] bool decompress_raw(Bytes input, std::span<uint8_t> out);

/// Parquet's deprecated LZ4 codec. Writers disagreed on it, so this tries Hadoop's framing, an LZ4 frame, a bare block.
[[nodiscard]] bool decompress_legacy(Bytes input, std::span<uint8_t> out);

}  // namespace lakekit::detail::lz4
