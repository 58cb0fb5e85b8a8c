#include "lakekit/detail/codec/simd/bitmaps.hpp"

#include <algorithm>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace bitmaps_test {

using namespace lakekit;
using namespace lakekit::detail;
using Bits = std::vector<bool>;

/// What follows the bits is noise, which the kernels must ignore.
std::vector<uint8_t> padded(const Bits& bits, size_t room) {
  std::vector<uint8_t> bytes(bytes_for_bits(room) + Buffer::padding, 0xa5);
  for (size_t i = 0; i < bits.size(); ++i) set_bit(bytes.data(), i, bits[i]);
  return bytes;
}

Bits first_bits(const std::vector<uint8_t>& bytes, size_t count) {
  Bits bits(count);
  for (size_t i = 0; i < count; ++i) bits[i] = get_bit(bytes.data(), i);
  return bits;
}

void check_kernels(const simd::BitmapKernels& kernels, const Bits& values, const Bits& marks, testing::Random& random) {
  const size_t count = marks.size();
  Bits kept;
  Bits masked(count);
  std::vector<int32_t> ranks;
  std::vector<size_t> clear;
  int32_t rank = 0;
  for (size_t i = 0; i < count; rank += values[i++]) {
    masked[i] = values[i] && marks[i];
    if (!marks[i]) clear.push_back(i);
    if (marks[i]) kept.push_back(values[i]);
    if (marks[i]) ranks.push_back(rank);
  }
  ranks.push_back(rank);

  const std::vector<uint8_t> mask = padded(marks, count);
  CHECK(kernels.count(mask.data(), count) == kept.size());
  std::vector<int32_t> found(ranks.size() + Buffer::padding / sizeof(int32_t));
  std::vector<uint8_t> bytes = padded(values, count);
  kernels.ranks(mask.data(), bytes.data(), count, found.data());
  CHECK(std::equal(ranks.begin(), ranks.end(), found.begin()));
  CHECK(kernels.compress(bytes.data(), mask.data(), count, bytes.data()) == kept.size());
  CHECK((first_bits(bytes, kept.size()) == kept));
  bytes = padded(kept, count);
  kernels.expand(bytes.data(), kept.size(), mask.data(), count);
  CHECK((first_bits(bytes, count) == masked));

  const size_t start = random.below(count + 1);
  std::erase_if(clear, [start](size_t place) { return place < start; });
  const size_t asked = random.below(clear.size() + 3);
  uint64_t wanted = asked;
  CHECK(kernels.pass_clear(mask.data(), start, count, wanted) == (asked < clear.size() ? clear[asked] : count));
  CHECK(wanted == asked - std::min(asked, clear.size()));
}

TEST_CASE("the bitmap kernels of this CPU, and their portable twins, agree with plain loops") {
  testing::Random random(1);
  const auto some_bits = [&](size_t count, uint32_t percent) {
    Bits bits(count);
    for (size_t i = 0; i < count; ++i) bits[i] = random.below(100) < percent;
    return bits;
  };
  for (const size_t count : {0, 1, 7, 63, 64, 65, 128, 1000}) {
    for (const uint32_t marked : {0, 3, 50, 97, 100}) {
      for (const uint32_t set : {0, 50, 99, 100}) {
        INFO(count, " bits, ", marked, "% marked, ", set, "% set");
        const Bits values = some_bits(count, set);
        const Bits marks = some_bits(count, marked);
        check_kernels(simd::bitmap_kernels(), values, marks, random);
        check_kernels(simd::portable_bitmap_kernels(), values, marks, random);
      }
    }
  }
}

}  // namespace bitmaps_test
