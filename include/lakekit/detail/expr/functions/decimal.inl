// Exact decimal arithmetic, with Spark's result types.
#pragma once

#include <algorithm>
#include <array>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"

namespace lakekit::detail::expr {

/// A two's complement integer with room for 38 digits times 10^76, for the results that pass through more than 128
/// bits.
class Wide {
 public:
  Wide(Int128 number) {
    limbs_.fill(number < 0 ? ~uint32_t{0} : 0);
    store(limbs_.data(), number);
  }

  bool negative() const { return limbs_.back() >> 31; }
  Wide magnitude() const { return negative() ? -*this : *this; }

  std::optional<Int128> narrow() const {
    const Int128 low(load<int64_t>(&limbs_[2]), load<uint64_t>(&limbs_[0]));
    return Wide(low).limbs_ == limbs_ ? std::optional(low) : std::nullopt;
  }

  Wide operator+(Wide other) const {
    uint64_t carry = 0;
    for (size_t limb = 0; limb < size; ++limb, carry >>= 32) {
      carry += uint64_t{limbs_[limb]} + other.limbs_[limb];
      other.limbs_[limb] = static_cast<uint32_t>(carry);
    }
    return other;
  }

  Wide operator-() const {
    Wide inverted = *this;
    for (uint32_t& limb : inverted.limbs_) limb = ~limb;
    return inverted + Int128(1);
  }

  Wide operator*(const Wide& other) const {
    Wide product = Int128(0);
    for (size_t mine = 0; mine < size; ++mine) {
      uint64_t carry = 0;
      for (size_t limb = mine; limb < size && limbs_[mine] != 0; ++limb, carry >>= 32) {
        carry += uint64_t{limbs_[mine]} * other.limbs_[limb - mine] + product.limbs_[limb];
        product.limbs_[limb] = static_cast<uint32_t>(carry);
      }
    }
    return product;
  }

  Wide times_ten_to(int exponent) const {
    if (exponent <= 0) return *this;
    return (*this * power_of_ten(std::min(exponent, 38))).times_ten_to(exponent - 38);
  }

  /// Divides by `divisor` in place and returns the remainder. Neither is negative.
  Wide divide_by(const Wide& divisor) {
    if (const auto a = narrow(), b = divisor.narrow(); a && b) {
      const Division small = divide(*a, *b);
      *this = small.quotient;
      return small.remainder;
    }
    const Wide minus_divisor = -divisor;
    Wide rest = Int128(0);
    for (size_t bit = 0; bit < 32 * size; ++bit) {
      rest = rest + rest + Int128(negative());
      *this = *this + *this;
      if (const Wide reduced = rest + minus_divisor; !reduced.negative()) {
        rest = reduced;
        limbs_[0] |= 1;
      }
    }
    return rest;
  }

 private:
  static constexpr size_t size = 13;
  std::array<uint32_t, size> limbs_;
};

LAKEKIT_INLINE Type decimal_result(const Type& left, Op op, const Type& right) {
  const int left_whole = left.precision() - left.scale();
  const int right_whole = right.precision() - right.scale();
  int scale = std::max(left.scale(), right.scale());
  int whole = std::max(left_whole, right_whole) + 1;
  if (op == Op::multiply) {
    scale = left.scale() + right.scale();
    whole = left_whole + right_whole + 1;
  } else if (op == Op::divide) {
    scale = std::max(6, left.scale() + right.precision() + 1);
    whole = left_whole + right.scale();
  } else if (op == Op::modulo) {
    whole = std::min(left_whole, right_whole);
  }
  if (whole + scale <= 38) return Type::decimal(std::max(whole + scale, 1), scale);
  return Type::decimal(38, std::max(38 - whole, std::min(scale, 6)));
}

/// The common cases, which need no rounding and stay within 128 bits.
inline std::optional<Int128> calculate_narrow(Int128 left, int left_scale, Op op, Int128 right, int right_scale,
                                              int scale) {
  if (op == Op::multiply && scale == left_scale + right_scale) return checked_multiply(left, right);
  if (op != Op::add || scale != std::max(left_scale, right_scale)) return std::nullopt;
  const auto a = checked_multiply(left, power_of_ten(scale - left_scale));
  const auto b = checked_multiply(right, power_of_ten(scale - right_scale));
  return a && b ? checked_add(*a, *b) : std::nullopt;
}

LAKEKIT_INLINE std::optional<Int128> calculate_decimal(Int128 left, int left_scale, Op op, Int128 right,
                                                       int right_scale, int scale) {
  if (op == Op::subtract) return calculate_decimal(left, left_scale, Op::add, -right, right_scale, scale);
  if (const auto narrow = calculate_narrow(left, left_scale, op, right, right_scale, scale)) return narrow;

  // The exact result is `numerator / denominator`, at `exact_scale`.
  int exact_scale = std::max(left_scale, right_scale);
  Wide numerator = Wide(left).times_ten_to(exact_scale - left_scale);
  Wide denominator = Int128(1);
  const Wide aligned = Wide(right).times_ten_to(exact_scale - right_scale);
  if (op == Op::add) {
    numerator = numerator + aligned;
  } else if (op == Op::multiply) {
    numerator = Wide(left) * right;
    exact_scale = left_scale + right_scale;
  } else if (op == Op::modulo) {
    const Wide rest = numerator.magnitude().divide_by(aligned.magnitude());
    numerator = left < 0 ? -rest : rest;
  } else {
    numerator = left;
    denominator = right;
    exact_scale = left_scale - right_scale;
  }
  const Wide divisor = denominator.magnitude().times_ten_to(exact_scale - scale);
  Wide quotient = numerator.magnitude().times_ten_to(scale - exact_scale);
  const Wide rest = quotient.divide_by(divisor);
  if (op != Op::integer_divide && !(rest + rest + -divisor).negative()) quotient = quotient + Int128(1);
  return (numerator.negative() != denominator.negative() ? -quotient : quotient).narrow();
}

}  // namespace lakekit::detail::expr
