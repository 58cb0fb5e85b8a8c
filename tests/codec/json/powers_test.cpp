// The powers of ten that floats are scaled by.

#include "lakekit/detail/codec/json/powers.hpp"

#include "support/check.hpp"

namespace powers_test {

using namespace lakekit::detail::number;

bool is_exact(int exponent, const BigInteger& power) {
  const Wide bits = leading_bits_of_power(exponent);
  return bits.high == power.leading_word(0) && bits.low == power.leading_word(1);
}

TEST_CASE("every power made from an anchor has the bits of the exact one") {
  BigInteger rising, falling;
  rising.limbs[rising.top = 4] = 1;
  falling.limbs[falling.top = 35] = 1;
  for (int exponent = 0; exponent <= greatest_power || -exponent >= least_power; ++exponent) {
    INFO(exponent);
    CHECK(is_exact(exponent, rising));
    CHECK(is_exact(-exponent, falling));
    rising.multiply_by_five();
    falling.divide_by_five();
  }
}

}  // namespace powers_test
