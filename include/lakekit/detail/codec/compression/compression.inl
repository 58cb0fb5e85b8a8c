// Chooses the codec, and wraps the libraries behind zstd, gzip and Brotli.
#pragma once

#include <algorithm>
#include <utility>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"

#if LAKEKIT_WITH_ZSTD
#include <zstd.h>
#endif
#if LAKEKIT_WITH_GZIP
#include <zlib.h>
#endif
#if LAKEKIT_WITH_BROTLI
#include <brotli/decode.h>
#include <brotli/encode.h>
#endif

namespace lakekit {
namespace detail::compression {

inline Status check_can_decompress(Compression codec) {
  if (codec == Compression::zstd && !LAKEKIT_WITH_ZSTD) {
    return fail(Errc::unsupported, "this build has no zstd; build with -Dzstd=true (LAKEKIT_WITH_ZSTD=1 and -lzstd)");
  }
  if (codec == Compression::gzip && !LAKEKIT_WITH_GZIP) {
    return fail(Errc::unsupported, "this build has no gzip; build with -Dgzip=enabled (LAKEKIT_WITH_GZIP=1 and -lz)");
  }
  if (codec == Compression::brotli && !LAKEKIT_WITH_BROTLI) {
    return fail(Errc::unsupported,
                "this build has no Brotli; build with -Dbrotli=enabled (LAKEKIT_WITH_BROTLI=1, -lbrotlidec and "
                "-lbrotlienc)");
  }
  if (codec == Compression::lzo || codec > Compression::lz4_raw) {
    return fail(Errc::unsupported, compression_name(codec), " compression is not supported; use zstd or snappy");
  }
  return {};
}

inline Status check_level(Compression codec, int level, int least, int greatest) {
  if (level >= least && level <= greatest) return {};
  return fail(Errc::invalid_argument, compression_name(codec), " has no level ", level, "; the highest is ", greatest);
}

inline Error no_memory(Compression codec) {
  return fail(Errc::out_of_memory, "there is no memory for ", compression_name(codec), "; try a lower level");
}

#if LAKEKIT_WITH_ZSTD
/// zstd sizes its own state, so the charge follows the allocation.
inline Status hold(Reservation& held, size_t bytes) {
  return bytes > held.bytes() ? held.grow(bytes - held.bytes()) : Status();
}

inline void set_zstd_level(ZSTD_CCtx* context, int level, Search search) {
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level != 0 ? level : search == Search::thorough ? 3 : 1);
  if (level != 0 || search == Search::numbers) return;
  // Tables that stay in the L2 cache, and no search for the shortest matches, are faster at much the same size.
  ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 15);
  ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, 14);
  ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, search == Search::thorough ? 5 : 6);
}

/// Returns the size, or zstd's error code.
inline size_t compress_in_two(ZSTD_CCtx* context, Bytes input, size_t head, ZSTD_outBuffer out) {
  ZSTD_CCtx_setPledgedSrcSize(context, input.size());
  ZSTD_inBuffer in = {input.data(), head, 0};
  size_t outcome = ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush);
  in.size = input.size();
  if (!ZSTD_isError(outcome)) outcome = ZSTD_compressStream2(context, &out, &in, ZSTD_e_end);
  return ZSTD_isError(outcome) ? outcome : out.pos;
}
#endif

#if LAKEKIT_WITH_GZIP
inline Status compress_gzip(int level, Bytes input, Buffer& out) {
  constexpr int gzip_window = 15 + 16;
  LAKEKIT_CHECK(check_level(Compression::gzip, level, 0, Z_BEST_COMPRESSION));
  const size_t start = out.size();
  const uint64_t bound = uint64_t{compressBound(input.size())} + 32;
  LAKEKIT_CHECK(out.resize(start + bound));
  z_stream stream = {};
  if (deflateInit2(&stream, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, 8, 0) != Z_OK) {
    return no_memory(Compression::gzip);
  }
  stream.next_in = const_cast<uint8_t*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = out.data() + start;
  stream.avail_out = static_cast<uInt>(bound);
  const bool done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
  out.truncate(start + stream.total_out);
  deflateEnd(&stream);
  return done ? Status() : no_memory(Compression::gzip);
}

/// Takes a zlib header too, and several gzip members in a row.
inline bool decompress_gzip(Bytes input, std::span<uint8_t> out) {
  constexpr int any_header_window = 15 + 32;
  z_stream stream = {};
  if (inflateInit2(&stream, any_header_window) != Z_OK) return false;
  uint8_t nothing = 0;
  stream.next_in = const_cast<uint8_t*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = out.empty() ? &nothing : out.data();
  stream.avail_out = static_cast<uInt>(out.size());
  int outcome = inflate(&stream, Z_FINISH);
  while (outcome == Z_STREAM_END && stream.avail_in != 0 && inflateReset(&stream) == Z_OK) {
    outcome = inflate(&stream, Z_FINISH);
  }
  inflateEnd(&stream);
  return outcome == Z_STREAM_END && stream.avail_out == 0;
}
#endif

#if LAKEKIT_WITH_BROTLI
inline Status compress_brotli(int level, Bytes input, Buffer& out) {
  constexpr int default_level = 4;
  LAKEKIT_CHECK(check_level(Compression::brotli, level, 0, BROTLI_MAX_QUALITY));
  const size_t start = out.size();
  size_t size = BrotliEncoderMaxCompressedSize(input.size());
  LAKEKIT_CHECK(out.resize(uint64_t{start} + size));
  if (!BrotliEncoderCompress(level ? level : default_level, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, input.size(),
                             input.data(), &size, out.data() + start)) {
    return no_memory(Compression::brotli);
  }
  out.truncate(start + size);
  return {};
}

inline bool decompress_brotli(Bytes input, std::span<uint8_t> out) {
  size_t size = out.size();
  const auto outcome = BrotliDecoderDecompress(input.size(), input.data(), &size, out.data());
  return outcome == BROTLI_DECODER_RESULT_SUCCESS && size == out.size();
}
#endif

inline Status compress_snappy(Bytes input, Buffer& out) {
  const size_t start = out.size();
  LAKEKIT_CHECK(out.resize(start + snappy::compressed_bound(input.size())));
  out.truncate(static_cast<size_t>(snappy::compress(input, out.data() + start) - out.data()));
  return {};
}

/// The codecs that keep no state.
inline bool decompress_plainly(Compression codec, Bytes input, std::span<uint8_t> out) {
  switch (codec) {
    case Compression::snappy:
      return snappy::decompress(input, out);
    case Compression::lz4_raw:
      return lz4::decompress_raw(input, out);
    case Compression::lz4_hadoop:
      return lz4::decompress_legacy(input, out);
#if LAKEKIT_WITH_GZIP
    case Compression::gzip:
      return decompress_gzip(input, out);
#endif
#if LAKEKIT_WITH_BROTLI
    case Compression::brotli:
      return decompress_brotli(input, out);
#endif
    default:
      if (input.size() != out.size()) return false;
      std::copy(input.begin(), input.end(), out.begin());
      return true;
  }
}

}  // namespace detail::compression

LAKEKIT_INLINE std::string_view compression_name(Compression codec) {
  constexpr const char* names[] = {"none", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"};
  return codec <= Compression::lz4_raw ? names[static_cast<size_t>(codec)] : "unknown";
}

LAKEKIT_INLINE Result<Compression> parse_compression(std::string_view name) {
  const std::string lower = detail::to_lower(name);
  if (lower == "uncompressed") return Compression::none;
  for (uint8_t number = 0; number <= static_cast<uint8_t>(Compression::lz4_raw); ++number) {
    const auto codec = static_cast<Compression>(number);
    if (lower != compression_name(codec)) continue;
    LAKEKIT_CHECK(detail::check_can_compress(codec));
    return codec;
  }
  return detail::fail(Errc::invalid_argument, "unknown compression ", detail::quote(name),
                      "; use zstd, snappy, gzip, brotli or none");
}

namespace detail {

LAKEKIT_INLINE Status check_can_compress(Compression codec) {
  if (codec == Compression::lz4_hadoop || codec == Compression::lz4_raw) {
    return fail(Errc::unsupported, "LZ4 is read but not written; use zstd or snappy");
  }
  return compression::check_can_decompress(codec);
}

LAKEKIT_INLINE Error damaged_compression(Compression codec, size_t size) {
  return fail(Errc::corrupt, compression_name(codec), " data is damaged, or does not hold the ", size,
              " bytes that it should");
}

LAKEKIT_INLINE Compressor::Compressor(Compressor&& other) noexcept
    : zstd_(std::exchange(other.zstd_, nullptr)), held_(std::move(other.held_)) {}

LAKEKIT_INLINE Compressor& Compressor::operator=(Compressor&& other) noexcept {
  std::swap(zstd_, other.zstd_);
  std::swap(held_, other.held_);
  return *this;
}

LAKEKIT_INLINE Compressor::~Compressor() {
#if LAKEKIT_WITH_ZSTD
  ZSTD_freeCCtx(zstd_);
#endif
}

LAKEKIT_INLINE Status Compressor::compress(Compression codec, [[maybe_unused]] int level, Bytes input, Buffer& out,
                                           [[maybe_unused]] CompressionHints hints) {
  LAKEKIT_CHECK(check_can_compress(codec));
  if (input.size() > INT32_MAX) return fail(Errc::invalid_argument, "a block over 2 GiB cannot be compressed");
  switch (codec) {
#if LAKEKIT_WITH_ZSTD
    case Compression::zstd:
      return compress_zstd(level, input, out, hints);
#endif
    case Compression::snappy:
      return compression::compress_snappy(input, out);
#if LAKEKIT_WITH_GZIP
    case Compression::gzip:
      return compression::compress_gzip(level, input, out);
#endif
#if LAKEKIT_WITH_BROTLI
    case Compression::brotli:
      return compression::compress_brotli(level, input, out);
#endif
    default:
      return out.append(input);
  }
}

#if LAKEKIT_WITH_ZSTD
LAKEKIT_INLINE Status Compressor::compress_zstd(int level, Bytes input, Buffer& out, CompressionHints hints) {
  LAKEKIT_CHECK(compression::check_level(Compression::zstd, level, ZSTD_minCLevel(), ZSTD_maxCLevel()));
  if (!zstd_) zstd_ = ZSTD_createCCtx();
  if (!zstd_) return compression::no_memory(Compression::zstd);
  const size_t start = out.size();
  const size_t bound = ZSTD_compressBound(input.size()) + 16;
  LAKEKIT_CHECK(out.resize(uint64_t{start} + bound));
  compression::set_zstd_level(zstd_, level, hints.search);
  const size_t size = hints.head == 0 || hints.head >= input.size()
                          ? ZSTD_compress2(zstd_, out.data() + start, bound, input.data(), input.size())
                          : compression::compress_in_two(zstd_, input, hints.head, {out.data() + start, bound, 0});
  if (ZSTD_isError(size)) return compression::no_memory(Compression::zstd);
  out.truncate(start + size);
  return compression::hold(held_, ZSTD_sizeof_CCtx(zstd_));
}
#endif

LAKEKIT_INLINE Decompressor::Decompressor(Decompressor&& other) noexcept
    : zstd_(std::exchange(other.zstd_, nullptr)), held_(std::move(other.held_)) {}

LAKEKIT_INLINE Decompressor& Decompressor::operator=(Decompressor&& other) noexcept {
  std::swap(zstd_, other.zstd_);
  std::swap(held_, other.held_);
  return *this;
}

LAKEKIT_INLINE Decompressor::~Decompressor() {
#if LAKEKIT_WITH_ZSTD
  ZSTD_freeDCtx(zstd_);
#endif
}

LAKEKIT_INLINE Status Decompressor::decompress(Compression codec, Bytes input, std::span<uint8_t> out) {
  LAKEKIT_CHECK(compression::check_can_decompress(codec));
  if (input.empty() && out.empty()) return {};  // Some writers store an empty page as no bytes at all.
#if LAKEKIT_WITH_ZSTD
  if (codec == Compression::zstd) return decompress_zstd(input, out);
#endif
  if (compression::decompress_plainly(codec, input, out)) return {};
  return damaged_compression(codec, out.size());
}

#if LAKEKIT_WITH_ZSTD
LAKEKIT_INLINE Status Decompressor::decompress_zstd(Bytes input, std::span<uint8_t> out) {
  if (!zstd_) zstd_ = ZSTD_createDCtx();
  if (!zstd_) return compression::no_memory(Compression::zstd);
  LAKEKIT_CHECK(compression::hold(held_, ZSTD_sizeof_DCtx(zstd_)));
  if (ZSTD_decompressDCtx(zstd_, out.data(), out.size(), input.data(), input.size()) == out.size()) return {};
  return damaged_compression(Compression::zstd, out.size());
}
#endif

LAKEKIT_INLINE uint64_t max_decompressed_size(Compression codec, uint64_t size) {
  size = std::min<uint64_t>(size, UINT32_MAX);
  switch (codec) {
    case Compression::none:
      return size;
    case Compression::snappy:
      return size * 22;  // 64 bytes from 3
    case Compression::lz4_hadoop:
    case Compression::lz4_raw:
      return size * 255;
    case Compression::gzip:
      return size * 1032;  // 258 bytes from 2 bits
    case Compression::zstd:
      return size << 15;  // 128 KiB from 4 bytes
    default:
      return size << 22;  // Brotli: 16 MiB from a few bytes
  }
}

}  // namespace detail
}  // namespace lakekit
