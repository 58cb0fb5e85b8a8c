#include "lakekit/detail/codec/roaring/roaring.hpp"

#include <set>

#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace roaring_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

struct Twin {
  RoaringBitmap bitmap;
  std::set<uint64_t> model;

  void add(uint64_t value) {
    bitmap.add(value);
    model.insert(value);
  }
  bool agrees() const {
    return bitmap.values() == std::vector<uint64_t>(model.begin(), model.end()) && bitmap.cardinality() == model.size();
  }
};

/// Sparse, dense and run-like blocks, in two buckets.
Twin random_twin(Random& random) {
  Twin twin;
  for (int block = 0; block < 5; ++block) {
    const uint64_t base = (uint64_t{random.below(2)} << 32) + (uint64_t{random.below(4)} << 16);
    const uint32_t count = random.one_in(2) ? random.below(50) : 4000 + random.below(600);
    const uint32_t run_start = random.one_in(2) ? 1 + random.below(65535) : 0;
    for (uint32_t i = 0; i < count; ++i) twin.add(base + (run_start ? run_start + i : random.below(65536)));
  }
  return twin;
}

std::string serialized(const RoaringBitmap& bitmap) {
  std::string bytes;
  bitmap.serialize(bytes);
  return bytes;
}

TEST_CASE("a Roaring bitmap agrees with a set, also after a round trip") {
  Random random(1);
  for (int round = 0; round < 8; ++round) {
    Twin twin = random_twin(random);
    twin.bitmap = must(RoaringBitmap::parse(as_bytes(serialized(twin.bitmap))));
    twin.add(random.below(1 << 18));
    CHECK(twin.agrees());
    CHECK(twin.bitmap.maximum() == *twin.model.rbegin());

    const uint64_t start = *twin.model.begin() / 2 + random.below(70'000);
    std::vector<uint8_t> bits(10'000);
    twin.bitmap.mark_range(start, 79'999, bits.data(), true);
    std::vector<uint8_t> expected(bits.size());
    for (auto at = twin.model.lower_bound(start); at != twin.model.lower_bound(start + 79'999); ++at) {
      set_bit(expected.data(), *at - start);
    }
    CHECK(bits == expected);
    CHECK(twin.bitmap.count_range(start, 79'999) == count_bits(expected.data(), 80'000));
    for (uint64_t value = start; value < start + 50; ++value)
      CHECK(twin.bitmap.contains(value) == twin.model.contains(value));

    const Twin more = random_twin(random);
    twin.bitmap.add_all(more.bitmap);
    twin.model.insert(more.model.begin(), more.model.end());
    CHECK(twin.agrees());
    const Twin fewer = random_twin(random);
    twin.bitmap.remove_all(fewer.bitmap);
    for (const uint64_t value : fewer.model) twin.model.erase(value);
    CHECK(twin.agrees());
  }
}

TEST_CASE("the portable Roaring bytes are those of the specification") {
  RoaringBitmap sparse;
  for (const uint64_t value : {3, 7}) sparse.add(value);
  CHECK(to_hex(as_bytes(serialized(sparse))) == "0100000000000000000000003a30000001000000000001001000000003000700");
  RoaringBitmap run;
  for (uint64_t value = 5; value < 105; ++value) run.add(value);
  CHECK(to_hex(as_bytes(serialized(run))) == "0100000000000000000000003b3000000100006300010005006300");
}

TEST_CASE("a Roaring bitmap holds the ends of the range") {
  RoaringBitmap bitmap;
  bitmap.add(UINT64_MAX);
  bitmap.add(0);
  const RoaringBitmap again = must(RoaringBitmap::parse(as_bytes(serialized(bitmap))));
  CHECK(again.values() == std::vector<uint64_t>{0, UINT64_MAX});
  CHECK(again.count_range(UINT64_MAX - 1, 10) == 1);
}

TEST_CASE("a cut or disordered Roaring bitmap is refused") {
  RoaringBitmap bitmap;
  for (const uint64_t value : {3, 7, 70'000}) bitmap.add(value);
  std::string bytes = serialized(bitmap);
  for (size_t size = 0; size < bytes.size(); ++size) {
    check_fails(RoaringBitmap::parse(as_bytes(bytes).first(size)), Errc::corrupt, "cut short");
  }
  bytes[bytes.size() - 4] = 2;
  check_fails(RoaringBitmap::parse(as_bytes(bytes)), Errc::corrupt, "out of order");
}

}  // namespace roaring_test
