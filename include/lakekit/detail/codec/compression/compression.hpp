// Compressing and decompressing pages.
#pragma once

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/core/resources.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace lakekit::detail {

/// What is written when nobody chooses.
inline constexpr Compression default_compression = LAKEKIT_WITH_ZSTD ? Compression::zstd : Compression::snappy;

/// Fails with `Errc::unsupported`, naming the build option, unless this build can write the codec.
Status check_can_compress(Compression codec);

/// How zstd looks for repeats when no level is given.
enum class Search : uint8_t {
  numbers,   ///< Level 1.
  text,      ///< Level 1 with a larger table.
  thorough,  ///< Level 3 with smaller tables.
};

/// What the writer knows of a page. Only zstd uses it.
struct CompressionHints {
  size_t head = 0;  ///< A block ends here, so that levels and values each get their own entropy tables.
  Search search = Search::numbers;
};

/// Keeps its working memory from call to call. One per thread, not one per column.
class Compressor {
 public:
  Compressor() = default;
  Compressor(Compressor&& other) noexcept;
  Compressor& operator=(Compressor&& other) noexcept;
  ~Compressor();

  /// Appends the compressed `input` to `out`. Level 0 is the codec's default, which for zstd is 1.
  Status compress(Compression codec, int level, Bytes input, Buffer& out, CompressionHints hints = {});

 private:
  Status compress_zstd(int level, Bytes input, Buffer& out, CompressionHints hints);
  ZSTD_CCtx_s* zstd_ = nullptr;
  Reservation held_;
};

/// Keeps its working memory from call to call. One per thread, not one per column.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(Decompressor&& other) noexcept;
  Decompressor& operator=(Decompressor&& other) noexcept;
  ~Decompressor();

  /// Fills exactly `out`, or fails with `Errc::corrupt` or `Errc::unsupported`. Neither side needs padding.
  Status decompress(Compression codec, Bytes input, std::span<uint8_t> out);

 private:
  Status decompress_zstd(Bytes input, std::span<uint8_t> out);
  ZSTD_DCtx_s* zstd_ = nullptr;
  Reservation held_;
};

/// The error for data that does not decompress to `size` bytes.
Error damaged_compression(Compression codec, size_t size);

/// The most that `size` compressed bytes can hold. Check a size read from a file against it before allocating.
uint64_t max_decompressed_size(Compression codec, uint64_t size);

}  // namespace lakekit::detail
