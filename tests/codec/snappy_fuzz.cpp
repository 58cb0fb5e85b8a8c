// Takes the input as Snappy data, and as data to compress.
#include "compression_fuzz.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  const uint8_t* at = data;
  uint64_t claimed = 0;
  if (detail::read_varint(at, data + size, claimed) && claimed <= 1 << 17) {
    testing::decode(Compression::snappy, {data, size}, claimed);
  }
  std::vector<uint8_t> room(detail::snappy::compressed_bound(size));
  const std::vector<uint8_t> packed(room.data(), detail::snappy::compress({data, size}, room.data()));
  if (testing::decode(Compression::snappy, packed, size) != std::vector<uint8_t>(data, data + size)) std::abort();
  return 0;
}
