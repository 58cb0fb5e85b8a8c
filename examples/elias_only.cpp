// Packs a sorted list of ids with Elias gamma codes. It links no library at all.

#include <cstdio>
#include <lakekit/codec.hpp>
#include <vector>

namespace lk = lakekit;

lk::Status pack_and_unpack() {
  // Small gaps with a rare jump are where Elias codes beat a fixed width.
  std::vector<uint64_t> ids = {1'000'000};
  for (uint64_t index = 1; index < 10'000; ++index) ids.push_back(ids.back() + (index % 500 == 0 ? 90'000 : index % 3));

  const lk::EliasOptions sorted = {.mapping = lk::EliasMapping::gaps};
  lk::Buffer packed;
  LAKEKIT_CHECK(lk::elias_encode<lk::Elias::gamma>(ids, packed, sorted));

  std::vector<uint64_t> unpacked(ids.size());
  LAKEKIT_CHECK(lk::elias_decode<lk::Elias::gamma>(packed.bytes(), unpacked, sorted));
  std::printf("%zu ids in %zu bytes, read back %s\n", ids.size(), packed.size(), unpacked == ids ? "whole" : "wrong");
  return {};
}

int main() {
  const lk::Status status = pack_and_unpack();
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
