// What ALP's encoder and decoder must agree on, to the last bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lakekit::detail::alp {

/// The mode, the integer encoding, the logarithm of the vector size, and the count of values.
inline constexpr size_t page_header_size = 7;

template <class Real>
struct Format;

// The format demands these literals: a power that is worked out may be rounded differently.
template <>
struct Format<float> {
  using Word = uint32_t;
  static constexpr unsigned max_exponent = 10;
  static constexpr float powers[] = {1e0f, 1e1f, 1e2f, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f};
  static constexpr float inverses[] = {1e0f, 1e-1f, 1e-2f, 1e-3f, 1e-4f, 1e-5f, 1e-6f, 1e-7f, 1e-8f, 1e-9f, 1e-10f};
};

template <>
struct Format<double> {
  using Word = uint64_t;
  static constexpr unsigned max_exponent = 18;
  static constexpr double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
  static constexpr double inverses[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8, 1e-9,
                                        1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18};
};

template <class Real>
using WordOf = typename Format<Real>::Word;

template <class Real>
using IntegerOf = std::make_signed_t<WordOf<Real>>;

/// The exponent, the factor, the count of exceptions, the frame of reference and the bit width.
template <class Real>
inline constexpr size_t vector_header_size = 4 + sizeof(Real) + 1;

/// An exception is a position and a value.
template <class Real>
inline constexpr size_t exception_size = sizeof(uint16_t) + sizeof(Real);

/// Turns the integers of a vector into its values.
template <class Real>
class Scale {
 public:
  Scale(unsigned exponent, unsigned factor)
      : up_(Format<Real>::powers[factor]), down_(Format<Real>::inverses[exponent]) {}

  Real operator()(IntegerOf<Real> integer) const { return static_cast<Real>(integer) * up_ * down_; }

 private:
  Real up_;
  Real down_;
};

}  // namespace lakekit::detail::alp
