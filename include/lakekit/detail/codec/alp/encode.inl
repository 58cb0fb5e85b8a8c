// Encoding ALP pages. Each vector takes the scale that suits a sample of it best, out of a few that suit the page.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/alp/alp.hpp"
#include "lakekit/detail/codec/alp/format.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {
namespace alp {

inline constexpr unsigned log_vector_size = 10;
inline constexpr size_t vector_size = size_t{1} << log_vector_size;

struct Powers {
  uint8_t exponent = 0;
  uint8_t factor = 0;
  bool operator==(const Powers&) const = default;
};

/// Finds the integer that stands for a value.
template <class Real>
class Rounder {
 public:
  explicit Rounder(Powers powers)
      : scale_(powers.exponent, powers.factor), multiplier_(Format<double>::powers[powers.exponent - powers.factor]) {}

  /// False for an exception: the integer does not decode to the same bits.
  bool operator()(Real value, IntegerOf<Real>& integer) const {
    constexpr double limit = sizeof(Real) == 4 ? 2147483000.0 : 9e18;
    const double scaled = double{value} * multiplier_;
    // A NaN fails the comparison too.
    integer = static_cast<IntegerOf<Real>>(std::fabs(scaled) < limit ? scaled + std::copysign(0.5, scaled) : 0);
    return std::bit_cast<WordOf<Real>>(scale_(integer)) == std::bit_cast<WordOf<Real>>(value);
  }

 private:
  Scale<Real> scale_;
  double multiplier_;
};

template <class Integer>
unsigned width_between(Integer least, Integer greatest) {
  using Word = std::make_unsigned_t<Integer>;
  const Word span = least < greatest ? static_cast<Word>(greatest) - static_cast<Word>(least) : 0;
  return static_cast<unsigned>(std::bit_width(span));
}

/// The bits that about `sampled` of the values would take.
template <class Real>
size_t sample_cost(std::span<const Real> values, size_t sampled, Powers powers) {
  const Rounder<Real> round(powers);
  auto least = std::numeric_limits<IntegerOf<Real>>::max();
  auto greatest = std::numeric_limits<IntegerOf<Real>>::min();
  size_t count = 0;
  size_t exceptions = 0;
  const size_t step = values.size() / sampled | 1;  // odd, so as not to keep pace with interleaved series
  for (size_t i = 0; i < values.size(); i += step, ++count) {
    IntegerOf<Real> integer = 0;
    const bool exact = round(values[i], integer);
    exceptions += !exact;
    least = exact ? std::min(least, integer) : least;
    greatest = exact ? std::max(greatest, integer) : greatest;
  }
  return count * width_between(least, greatest) + exceptions * 8 * exception_size<Real>;
}

template <class Real>
Powers cheapest(std::span<const Real> values, size_t sampled, std::span<const Powers> candidates) {
  Powers best = candidates[0];
  size_t best_cost = SIZE_MAX;
  for (size_t i = 0; i < candidates.size() && candidates.size() > 1; ++i) {
    const size_t cost = sample_cost(values, sampled, candidates[i]);
    if (cost >= best_cost) continue;
    best = candidates[i];
    best_cost = cost;
  }
  return best;
}

/// A small sample tells how many decimals the values have, and a larger one which of the pairs of powers with that
/// difference rounds the fewest of them wrongly.
template <class Real>
Powers search(std::span<const Real> values) {
  constexpr uint8_t most = Format<Real>::max_exponent;
  Powers pairs[(most + 1) * (most + 2) / 2];
  size_t count = 0;
  for (uint8_t exponent = 0; exponent <= most; ++exponent) {
    for (uint8_t factor = 0; factor <= exponent; ++factor) pairs[count++] = {exponent, factor};
  }
  const Powers rough = cheapest(values, 16, {pairs, count});
  count = 0;
  pairs[count++] = rough;
  for (auto factor = uint8_t{0}; factor + rough.exponent - rough.factor <= most; ++factor) {
    pairs[count++] = {static_cast<uint8_t>(factor + rough.exponent - rough.factor), factor};
  }
  return cheapest(values, 128, {pairs, count});
}

template <class Real>
uint8_t* write_vector(std::span<const Real> values, Powers powers, uint8_t* out) {
  using Word = WordOf<Real>;
  using Integer = IntegerOf<Real>;
  const Rounder<Real> round(powers);
  alignas(64) Integer integers[vector_size];
  uint16_t places[vector_size];
  size_t exceptions = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    places[exceptions] = static_cast<uint16_t>(i);
    exceptions += !round(values[i], integers[i]);
  }
  // An exception's slot repeats an integer of the vector, so that it does not widen the range.
  size_t first_exact = 0;
  while (first_exact < exceptions && places[first_exact] == first_exact) ++first_exact;
  const Integer filler = first_exact < values.size() ? integers[first_exact] : 0;
  for (size_t i = 0; i < exceptions; ++i) integers[places[i]] = filler;

  const simd::MinMax<Integer> range = simd::min_max(integers, values.size());
  const unsigned width = width_between(range.min, range.max);
  auto* const deltas = reinterpret_cast<Word*>(integers);
  for (size_t i = 0; i < values.size(); ++i) deltas[i] -= static_cast<Word>(range.min);

  out[0] = powers.exponent;
  out[1] = powers.factor;
  store(out + 2, static_cast<uint16_t>(exceptions));
  store(out + 4, range.min);
  out += vector_header_size<Real>;
  out[-1] = static_cast<uint8_t>(width);
  if constexpr (sizeof(Word) == 4) {
    simd::write_kernels().pack32(deltas, width, values.size(), out);
  } else {
    simd::write_kernels().pack64(deltas, width, values.size(), out);
  }
  out += bytes_for_bits(values.size() * width);
  std::memcpy(out, places, exceptions * sizeof(uint16_t));
  out += exceptions * sizeof(uint16_t);
  for (size_t i = 0; i < exceptions; ++i, out += sizeof(Real)) std::memcpy(out, &values[places[i]], sizeof(Real));
  return out;
}

template <class Real>
Status encode(Bytes plain, Buffer& out) {
  const std::span values(reinterpret_cast<const Real*>(plain.data()), plain.size() / sizeof(Real));
  const size_t vectors = (values.size() + vector_size - 1) / vector_size;
  const auto vector = [&](size_t index) {
    return values.subspan(index * vector_size, std::min(vector_size, values.size() - index * vector_size));
  };
  constexpr size_t most_searches = 4;
  Powers candidates[most_searches];
  size_t found = 0;
  for (size_t index = 0; index < vectors; index += (vectors + most_searches - 1) / most_searches) {
    const Powers powers = search(vector(index));
    if (std::find(candidates, candidates + found, powers) == candidates + found) candidates[found++] = powers;
  }

  const size_t start = out.size();
  constexpr uint64_t each_vector = sizeof(uint32_t) + vector_header_size<Real>;
  constexpr uint64_t each_value = sizeof(Real) + exception_size<Real>;
  const uint64_t most_bytes = vectors * each_vector + values.size() * each_value;
  LAKEKIT_CHECK(out.resize(start + page_header_size + most_bytes));
  uint8_t* const header = out.data() + start;
  header[0] = header[1] = 0;
  header[2] = log_vector_size;
  store(header + 3, static_cast<uint32_t>(values.size()));
  uint8_t* const offsets = header + page_header_size;
  uint8_t* at = offsets + vectors * sizeof(uint32_t);
  for (size_t index = 0; index < vectors; ++index) {
    store(offsets + index * sizeof(uint32_t), static_cast<uint32_t>(at - offsets));
    at = write_vector(vector(index), cheapest(vector(index), 64, {candidates, found}), at);
  }
  out.truncate(static_cast<size_t>(at - out.data()));
  return {};
}

}  // namespace alp

LAKEKIT_INLINE Status alp_encode(Bytes plain, size_t width, Buffer& out) {
  return width == sizeof(float) ? alp::encode<float>(plain, out) : alp::encode<double>(plain, out);
}

}  // namespace lakekit::detail
