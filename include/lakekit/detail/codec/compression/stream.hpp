// Whole files in gzip or zstd, a piece at a time.
#pragma once

#include <memory>
#include <span>

#include "lakekit/api/codec/compression.hpp"

namespace lakekit::detail {

/// Compresses or decompresses one stream.
class StreamCodec {
 public:
  StreamCodec() = default;
  StreamCodec(StreamCodec&&) = delete;
  virtual ~StreamCodec() = default;

  /// Takes bytes off the front of `input`, and returns how many it wrote to `out`. With `last` no input follows: call
  /// it until it writes nothing. A compressed stream that ends too soon is `Errc::invalid_data`.
  virtual Result<size_t> run(Bytes& input, std::span<uint8_t> out, bool last) = 0;
};

/// `gzip`, `zstd` or `none`, by the first four bytes of a file.
Compression stream_compression(std::string_view head);

/// `codec` is `gzip` or `zstd`. Several compressed files, one after another, read as one.
Result<std::unique_ptr<StreamCodec>> start_decompressing(Compression codec);
/// `codec` is `gzip` or `zstd`.
Result<std::unique_ptr<StreamCodec>> start_compressing(Compression codec);

}  // namespace lakekit::detail
