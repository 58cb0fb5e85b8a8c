// The streaming interfaces of zlib and zstd.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/compression/stream.hpp"
#include "lakekit/detail/core/resources.hpp"

#if LAKEKIT_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif
#if LAKEKIT_WITH_GZIP
#include <zlib.h>
#endif

namespace lakekit::detail {
namespace streams {

inline Error cut_short(Compression codec) {
  return fail(Errc::invalid_data, "the ", compression_name(codec), " data ends too soon; is the file cut short?");
}

inline Error cannot_start(Compression codec) {
  return fail(Errc::out_of_memory, "there is no memory for ", compression_name(codec));
}

template <class Codec>
Result<std::unique_ptr<StreamCodec>> started() {
  auto codec = std::make_unique<Codec>();
  LAKEKIT_CHECK(codec->start());
  return codec;
}

#if LAKEKIT_WITH_GZIP
inline constexpr int gzip_window_bits = 15 + 16;

/// Runs one step of zlib from `input` to `out`, and cuts both down to what is left.
inline int run_zlib(int (*step)(z_stream*, int), int flush, z_stream& stream, Bytes& input, std::span<uint8_t>& out) {
  constexpr size_t most = size_t{1} << 30;
  stream.next_in = const_cast<uint8_t*>(input.data());
  stream.avail_in = static_cast<uInt>(std::min(input.size(), most));
  stream.next_out = out.data();
  stream.avail_out = static_cast<uInt>(std::min(out.size(), most));
  const int outcome = step(&stream, flush);
  input = input.subspan(static_cast<size_t>(stream.next_in - input.data()));
  out = out.subspan(static_cast<size_t>(stream.next_out - out.data()));
  return outcome;
}

class GzipReader final : public StreamCodec {
 public:
  ~GzipReader() override { inflateEnd(&stream_); }

  Status start() {
    LAKEKIT_CHECK(held_.grow(40 << 10));
    return inflateInit2(&stream_, gzip_window_bits) == Z_OK ? Status() : cannot_start(Compression::gzip);
  }

  Result<size_t> run(Bytes& input, std::span<uint8_t> out, bool last) override {
    const size_t room = out.size();
    do {
      while (between_members_ && !input.empty() && input[0] == 0) input = input.subspan(1);  // a tape's padding
      if (between_members_ && input.empty()) return size_t{0};
      const int outcome = run_zlib(inflate, Z_NO_FLUSH, stream_, input, out);
      between_members_ = outcome == Z_STREAM_END && inflateReset(&stream_) == Z_OK;
      if (!between_members_ && outcome != Z_OK && outcome != Z_BUF_ERROR) {
        return fail(Errc::invalid_data, "the gzip data is damaged: ", stream_.msg ? stream_.msg : "it cannot be read");
      }
    } while (out.size() == room && !input.empty());
    if (out.size() == room && last && !between_members_) return cut_short(Compression::gzip);
    return room - out.size();
  }

 private:
  z_stream stream_ = {};
  Reservation held_;
  bool between_members_ = false;
};

class GzipWriter final : public StreamCodec {
 public:
  ~GzipWriter() override { deflateEnd(&stream_); }

  Status start() {
    LAKEKIT_CHECK(held_.grow(264 << 10));
    const int outcome = deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, 8, 0);
    return outcome == Z_OK ? Status() : cannot_start(Compression::gzip);
  }

  Result<size_t> run(Bytes& input, std::span<uint8_t> out, bool last) override {
    const size_t room = out.size();
    run_zlib(deflate, last ? Z_FINISH : Z_NO_FLUSH, stream_, input, out);
    return room - out.size();
  }

 private:
  z_stream stream_ = {};
  Reservation held_;
};
#endif

#if LAKEKIT_WITH_ZSTD
/// zstd sizes its own state, so the charge follows the allocation.
inline Status follow(Reservation& held, size_t bytes) {
  return bytes > held.bytes() ? held.grow(bytes - held.bytes()) : Status();
}

class ZstdReader final : public StreamCodec {
 public:
  ~ZstdReader() override { ZSTD_freeDCtx(context_); }

  Status start() {
    if (!context_) return cannot_start(Compression::zstd);
    // A file names the window that it needs, which must not be allocated before it is refused.
    const size_t most = std::max<size_t>(memory_share(size_t{1} << 30, 1), 1 << 10);
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, static_cast<int>(std::bit_width(most)) - 1);
    return {};
  }

  Result<size_t> run(Bytes& input, std::span<uint8_t> out, bool last) override {
    ZSTD_inBuffer from = {input.data(), input.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    if (between_frames_ && input.empty()) return size_t{0};
    do {
      const size_t outcome = ZSTD_decompressStream(context_, &to, &from);
      if (ZSTD_getErrorCode(outcome) == ZSTD_error_frameParameter_windowTooLarge) {
        return fail(Errc::out_of_memory, "the zstd data needs a window above the memory limit, or above 1 GiB");
      }
      if (ZSTD_isError(outcome))
        return fail(Errc::invalid_data, "the zstd data is damaged: ", ZSTD_getErrorName(outcome));
      between_frames_ = outcome == 0;
    } while (to.pos == 0 && from.pos != from.size);
    input = input.subspan(from.pos);
    if (to.pos == 0 && last && !between_frames_) return cut_short(Compression::zstd);
    LAKEKIT_CHECK(follow(held_, ZSTD_sizeof_DCtx(context_)));
    return to.pos;
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  Reservation held_;
  bool between_frames_ = false;
};

class ZstdWriter final : public StreamCodec {
 public:
  ~ZstdWriter() override { ZSTD_freeCCtx(context_); }

  Status start() {
    if (!context_) return cannot_start(Compression::zstd);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
    return {};
  }

  Result<size_t> run(Bytes& input, std::span<uint8_t> out, bool last) override {
    if (ended_) return size_t{0};
    ZSTD_inBuffer from = {input.data(), input.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const size_t outcome = ZSTD_compressStream2(context_, &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(outcome)) return cannot_start(Compression::zstd);
    ended_ = last && outcome == 0;
    input = input.subspan(from.pos);
    LAKEKIT_CHECK(follow(held_, ZSTD_sizeof_CCtx(context_)));
    return to.pos;
  }

 private:
  ZSTD_CCtx* context_ = ZSTD_createCCtx();
  Reservation held_;
  bool ended_ = false;
};
#endif

inline Error no_stream(Compression codec) {
  if (Status built_in = check_can_compress(codec); !built_in) return std::move(built_in).error();
  return fail(Errc::unsupported, "text is compressed with gzip or zstd, not with ", compression_name(codec));
}

}  // namespace streams

LAKEKIT_INLINE Compression stream_compression(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return Compression::gzip;
  // pzstd starts with a skippable frame.
  const bool skippable = head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
  return skippable || head.starts_with("\x28\xb5\x2f\xfd") ? Compression::zstd : Compression::none;
}

LAKEKIT_INLINE Result<std::unique_ptr<StreamCodec>> start_decompressing(Compression codec) {
#if LAKEKIT_WITH_GZIP
  if (codec == Compression::gzip) return streams::started<streams::GzipReader>();
#endif
#if LAKEKIT_WITH_ZSTD
  if (codec == Compression::zstd) return streams::started<streams::ZstdReader>();
#endif
  return streams::no_stream(codec);
}

LAKEKIT_INLINE Result<std::unique_ptr<StreamCodec>> start_compressing(Compression codec) {
#if LAKEKIT_WITH_GZIP
  if (codec == Compression::gzip) return streams::started<streams::GzipWriter>();
#endif
#if LAKEKIT_WITH_ZSTD
  if (codec == Compression::zstd) return streams::started<streams::ZstdWriter>();
#endif
  return streams::no_stream(codec);
}

}  // namespace lakekit::detail
