// Takes two bytes as the decoded size, and the rest as LZ4 in any framing.
#include "compression_fuzz.hpp"
#include "lakekit/detail/core/bits.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  if (size < 2) return 0;
  const size_t decoded_size = detail::load<uint16_t>(data);
  const auto raw = testing::decode(Compression::lz4_raw, {data + 2, size - 2}, decoded_size);
  const auto legacy = testing::decode(Compression::lz4_hadoop, {data + 2, size - 2}, decoded_size);
  if (raw && !legacy) std::abort();
  return 0;
}
