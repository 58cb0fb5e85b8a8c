// Takes the bytes as an ALP page, which must decode alike whole and in pieces, and as values, which must come back.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "lakekit/detail/codec/alp/alp.hpp"

namespace {

using namespace lakekit;

/// Empty if the page is refused.
std::vector<uint8_t> decode(Bytes page, size_t width, size_t piece) {
  detail::AlpDecoder decoder;
  if (!decoder.open(page, width)) return {};
  const size_t count = std::min<size_t>(decoder.remaining(), 1 << 16);
  std::vector<uint8_t> plain(count * width);
  for (size_t done = 0; done < count; done += piece) {
    if (!decoder.read(plain.data() + done * width, std::min(piece, count - done))) return {};
  }
  return plain;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const size_t width : {sizeof(float), sizeof(double)}) {
    if (decode({data, size}, width, 1 << 16) != decode({data, size}, width, 501)) std::abort();
    const std::vector<uint8_t> plain(data, data + std::min<size_t>(size / width, 1 << 16) * width);
    Buffer encoded;
    if (!detail::alp_encode(plain, width, encoded)) std::abort();
    const std::vector<uint8_t> page(encoded.data(), encoded.data() + encoded.size());
    if (decode(page, width, 13) != plain) std::abort();
  }
  return 0;
}
