// Takes the input as Snappy data, and as data to compress.
#include "compression_fuzz.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"

namespace {

std::optional<std::vector<uint8_t>> decode_with(const char* kernels, lakekit::Bytes input, size_t size) {
  namespace snappy = lakekit::detail::snappy;
  std::vector<uint8_t> out(size);
  snappy::Decoder decoder;
  if (!decoder.start(input, out, snappy::kernel_for(kernels)) || !decoder.decode_to(out.data() + size)) return {};
  return out;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  const uint8_t* at = data;
  uint64_t claimed = 0;
  if (detail::read_varint(at, data + size, claimed) && claimed <= 1 << 17) {
    const auto plain = testing::decode(Compression::snappy, {data, size}, claimed);
    for (const char* name : {"portable", "avx2", "avx512", "neon"}) {
      if (detail::simd::kernels_named(name) && decode_with(name, {data, size}, claimed) != plain) std::abort();
    }
  }
  std::vector<uint8_t> room(detail::snappy::compressed_bound(size));
  const std::vector<uint8_t> packed(room.data(), detail::snappy::compress({data, size}, room.data()));
  if (testing::decode(Compression::snappy, packed, size) != std::vector<uint8_t>(data, data + size)) std::abort();
  return 0;
}
