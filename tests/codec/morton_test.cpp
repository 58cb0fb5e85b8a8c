#include "lakekit/detail/codec/integers/morton.hpp"

#include <array>
#include <vector>

#include "support/check.hpp"
#include "support/random.hpp"

namespace morton_test {

using namespace lakekit;
using testing::Random;

TEST_CASE("Morton keys interleave the coordinates, the first one highest") {
  Random random(2);
  for (size_t dimensions = 1; dimensions <= 8; ++dimensions) {
    std::vector<std::array<uint32_t, 20>> columns(dimensions);
    std::vector<const uint32_t*> coordinates;
    for (auto& column : columns) {
      for (uint32_t& value : column) value = static_cast<uint32_t>(random.bits());
      coordinates.push_back(column.data());
    }
    std::vector<uint64_t> keys(20, 7);
    detail::morton_keys(coordinates, keys.size(), keys.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      uint64_t expected = 0;
      for (unsigned bit = detail::morton_bits(dimensions); bit-- > 0;) {
        for (const auto& column : columns) expected = expected << 1 | ((column[i] >> bit) & 1);
      }
      CHECK(keys[i] == expected);
    }
  }
}

}  // namespace morton_test
