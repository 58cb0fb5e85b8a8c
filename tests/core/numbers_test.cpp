#include <cmath>
#include <vector>

#include "lakekit/api/core/int128.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/half.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace numbers_test {
using namespace lakekit;
using namespace lakekit::detail;

TEST_CASE("bit ranges are copied, filled and counted at any alignment") {
  testing::Random random(1);
  for (int round = 0; round < 300; ++round) {
    const size_t from = random.below(20);
    const size_t to = random.below(20);
    const size_t count = random.below(200);
    std::vector<uint8_t> source(bytes_for_bits(from + count));
    std::vector<uint8_t> target(bytes_for_bits(to + count));
    for (uint8_t& byte : source) byte = static_cast<uint8_t>(random.bits());
    std::vector<uint8_t> expected = target;
    size_t ones = 0;
    for (size_t bit = 0; bit < count; ++bit) {
      set_bit(expected.data(), to + bit, get_bit(source.data(), from + bit));
      ones += get_bit(source.data(), from + bit);
    }
    copy_bits(source.data(), from, target.data(), to, count);
    CHECK(target == expected);
    CHECK(count_bits(target.data(), to + count) == ones);
    fill_bits(target.data(), to, count, true);
    CHECK(count_bits(target.data(), target.size() * 8) == count);
  }
}

TEST_CASE("128-bit arithmetic at its edges") {
  const Int128 least(INT64_MIN, 0);
  CHECK(checked_multiply(power_of_ten(19), power_of_ten(19)) == power_of_ten(38));
  CHECK(!checked_multiply(power_of_ten(38), 2));
  CHECK(!checked_multiply(least, -1));
  CHECK(checked_multiply(Int128(INT64_MIN / 2, 0), 2) == least);
  CHECK(!checked_add(least, -1));
  CHECK(fits_precision(power_of_ten(38) - 1, 38));
  CHECK(!fits_precision(least, 38));
  CHECK(to_double(-power_of_ten(22)) == -1e22);
}

#ifdef __SIZEOF_INT128__
TEST_CASE("128-bit arithmetic agrees with the compiler's") {
  const auto native = [](Int128 value) { return load<__int128_t>(&value); };
  testing::Random random(2);
  const auto any = [&random] {
    const __int128_t value =
        static_cast<__int128_t>(__uint128_t{random.bits()} << 64 | random.bits()) >> random.below(127);
    return Int128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value));
  };
  for (int round = 0; round < 5000; ++round) {
    const Int128 a = any();
    const Int128 b = any();
    __int128_t product = 0;
    const bool overflow = __builtin_mul_overflow(native(a), native(b), &product);
    const auto ours = checked_multiply(a, b);
    CHECK((overflow ? !ours : ours && native(*ours) == product));
    CHECK(to_double(a) == static_cast<double>(native(a)));
    if (b == 0) continue;
    const Division division = divide(a, b);
    CHECK((native(division.quotient) == native(a) / native(b) && native(division.remainder) == native(a) % native(b)));
  }
}
#endif

TEST_CASE("half floats") {
  CHECK(half_to_float(0x3e00) == 1.5f);
  CHECK(half_to_float(0xfbff) == -65504.0f);
  CHECK(half_to_float(0x0001) == 0x1p-24f);
  CHECK(std::signbit(half_to_float(0x8000)));
  CHECK(std::isinf(half_to_float(0x7c00)));
  CHECK(std::isnan(half_to_float(0x7e00)));
}

}  // namespace numbers_test
