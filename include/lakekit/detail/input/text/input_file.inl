// Decompressing an input as it is read.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/text/input_file.hpp"

namespace lakekit::detail::input {

LAKEKIT_INLINE Result<InputFile> InputFile::open(std::string_view path, const InputOptions& options) {
  LAKEKIT_TRY(RawFile raw, RawFile::open(path, options));
  InputFile input(std::move(raw));
  if (!input.is_compressed()) return input;
  LAKEKIT_CHECK(input.decompress(4, std::nullopt));
  input.head_ = as_text(input.flow_.plain_left).substr(0, 64);
  return input;
}

LAKEKIT_INLINE Status InputFile::start_flow() {
  Result<std::unique_ptr<StreamCodec>> codec = start_decompressing(compression_);
  if (!codec) return codec.error().at(name());
  const size_t size = std::max<size_t>(memory_share(128 << 10, 64), 1 << 10);
  LAKEKIT_CHECK(flow_.packed.reset(size));
  LAKEKIT_CHECK(flow_.plain.reset(size));
  flow_.codec = *std::move(codec);
  return {};
}

/// Goes on until `wanted` bytes are ready or the input ends. False if a pipe stays silent for `timeout` first.
LAKEKIT_INLINE Result<bool> InputFile::decompress(size_t wanted, std::optional<Duration> timeout) {
  if (!flow_.codec) LAKEKIT_CHECK(start_flow());
  while (flow_.plain_left.size() < wanted && !flow_.ended) {
    const size_t held = flow_.plain_left.size();  // only the head is gathered, and it lies at the front
    const std::span<uint8_t> room(flow_.plain.data() + held, flow_.plain.size() - held);
    const Result<size_t> count = flow_.codec->run(flow_.packed_left, room, flow_.packed_ended);
    if (!count) return count.error().at(name());
    flow_.plain_left = flow_.plain.bytes().first(held + *count);
    if (*count != 0) continue;
    flow_.ended = flow_.packed_ended;
    if (flow_.ended) break;
    LAKEKIT_TRY(const bool ready, timeout ? raw_.wait(*timeout) : Result<bool>(true));
    if (!ready) return false;
    LAKEKIT_TRY(const size_t read, raw_.read({flow_.packed.data(), flow_.packed.size()}));
    flow_.packed_left = flow_.packed.bytes().first(read);
    flow_.packed_ended = read == 0;
  }
  return true;
}

LAKEKIT_INLINE Result<bool> InputFile::wait(Duration timeout) {
  return is_compressed() ? decompress(1, timeout) : raw_.wait(timeout);
}

LAKEKIT_INLINE Result<size_t> InputFile::read(std::span<uint8_t> out) {
  if (!is_compressed()) return raw_.read(out);
  LAKEKIT_CHECK(decompress(1, std::nullopt));
  const size_t count = std::min(out.size(), flow_.plain_left.size());
  std::copy_n(flow_.plain_left.begin(), count, out.begin());
  flow_.plain_left = flow_.plain_left.subspan(count);
  return count;
}

LAKEKIT_INLINE Status InputFile::rewind() {
  LAKEKIT_CHECK(raw_.rewind());
  flow_ = {};
  return {};
}

LAKEKIT_INLINE std::string plain_name(std::string_view name) {
  for (const std::string_view ending : {".gz", ".gzip", ".zst", ".zstd"}) {
    if (to_lower(name).ends_with(ending)) return to_lower(name.substr(0, name.size() - ending.size()));
  }
  return to_lower(name);
}

}  // namespace lakekit::detail::input
