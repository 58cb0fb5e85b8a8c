// The codecs that are built in: Snappy, and LZ4 for reading.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/codec/simd/snappy/moves.hpp"

namespace lakekit::detail::snappy {

/// The room that `compress` needs.
constexpr uint64_t compressed_bound(uint64_t size) {
  return size + size / 6 + 32;
}

/// Returns the end of what it wrote. `input` is under 4 GiB.
uint8_t* compress(Bytes input, uint8_t* out);

/// False unless `input` is well formed and fills exactly `out`.
[[nodiscard]] bool decompress(Bytes input, std::span<uint8_t> out);

struct Cursor {
  const uint8_t* in = nullptr;
  const uint8_t* in_end = nullptr;
  uint8_t* out_start = nullptr;
  uint8_t* out = nullptr;
  uint8_t* out_end = nullptr;
};

/// The kernel that goes with a table of `simd::Kernels`. The portable one has none, and takes elements one by one.
simd::SnappyKernel kernel_for(std::string_view table);

/// Decompresses only as far as it is asked to. It borrows both sides; its methods return false for damaged input.
class Decoder {
 public:
  [[nodiscard]] bool start(Bytes input, std::span<uint8_t> out);
  [[nodiscard]] bool start(Bytes input, std::span<uint8_t> out, simd::SnappyKernel kernel);
  /// Fills the output at least up to `wanted`, which lies in it or at its end.
  [[nodiscard]] bool decode_to(const uint8_t* wanted);
  /// The end of what has been filled.
  const uint8_t* position() const { return at_.out; }

 private:
  Cursor at_;
  simd::SnappyKernel kernel_ = nullptr;
  size_t patience_ = 0;
};

}  // namespace lakekit::detail::snappy

namespace lakekit::detail::lz4 {

/// One bare block. False unless `input` is well formed and fills exactly `out`.
[[nodiscard]] bool decompress_raw(Bytes input, std::span<uint8_t> out);

/// Parquet's deprecated LZ4 codec. Writers disagreed on it, so this tries Hadoop's framing, an LZ4 frame, a bare block.
[[nodiscard]] bool decompress_legacy(Bytes input, std::span<uint8_t> out);

}  // namespace lakekit::detail::lz4
