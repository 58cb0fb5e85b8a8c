// The content of one input, decompressed if it is gzip or zstd.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lakekit/detail/codec/compression/stream.hpp"
#include "lakekit/detail/input/text/raw_file.hpp"

namespace lakekit::detail::input {

/// The functions are those of `RawFile`.
class InputFile {
 public:
  InputFile() = default;
  static Result<InputFile> open(std::string_view path, const InputOptions& options);

  const std::string& name() const { return raw_.name(); }
  std::string_view head() const { return is_compressed() ? std::string_view(head_) : raw_.head(); }
  bool is_pipe() const { return raw_.is_pipe(); }
  bool is_compressed() const { return compression_ != Compression::none; }

  Result<bool> wait(Duration timeout);
  Result<size_t> read(std::span<uint8_t> out);
  Status rewind();
  /// Not for a compressed file.
  Result<std::shared_ptr<ReadableFile>> whole() { return raw_.whole(); }

 private:
  /// A decompression under way.
  struct Flow {
    std::unique_ptr<StreamCodec> codec = nullptr;
    Buffer packed = {};
    Buffer plain = {};
    Bytes packed_left = {};
    Bytes plain_left = {};
    bool packed_ended = false;
    bool ended = false;
  };

  explicit InputFile(RawFile raw) : raw_(std::move(raw)), compression_(stream_compression(raw_.head())) {}

  Status start_flow();
  Result<bool> decompress(size_t wanted, std::optional<Duration> timeout);

  RawFile raw_;
  Compression compression_ = Compression::none;
  std::string head_;
  Flow flow_;
};

/// `name` in lower case, without an ending such as `.gz`.
std::string plain_name(std::string_view name);

}  // namespace lakekit::detail::input
